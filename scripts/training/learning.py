"""What the learned tables share: gradient descent, and saving."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeAlias

import numpy as np
import torch

from sigedge.arrays import Floats
from sigedge.features import learned

Tables: TypeAlias = dict[str, Floats]
_REPORTED = 500  # steps


def descend(
    model: torch.nn.Module, loss: Callable[[], torch.Tensor], steps: int, rate: float, decay: float
) -> None:
    optimiser = torch.optim.AdamW(model.parameters(), rate, weight_decay=decay)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, rate, total_steps=steps, pct_start=0.1)

    def learn(_: int) -> float:
        optimiser.zero_grad()
        value = loss()
        value.backward()
        optimiser.step()
        schedule.step()
        return float(value.item())

    reporting(learn, steps)


def reporting(learn: Callable[[int], float], steps: int) -> None:
    """Take the steps, counted from 1, and print the loss now and then."""
    losses = []
    for step in range(1, steps + 1):
        losses.append(learn(step))
        if step % _REPORTED == 0:
            print(f"  step {step} of {steps}: loss {np.mean(losses[-_REPORTED:]):.3f}", flush=True)


def layer_tables(name: str, weight: torch.Tensor, bias: torch.Tensor) -> Tables:
    return {name: weight.detach().numpy().T, f"{name}_bias": bias.detach().numpy()}


def save(name: str, tables: Tables, folder: Path = learned.FOLDER) -> None:
    halved = {key: table.astype(np.float16) for key, table in tables.items()}
    np.savez(folder / f"{name}.npz", allow_pickle=False, **halved)
    learned.tables.cache_clear()
