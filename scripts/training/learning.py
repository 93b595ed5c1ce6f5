"""What the learned tables share: gradient descent, and saving."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
import torch

from sigedge.arrays import Floats
from sigedge.features import learned

Tables: TypeAlias = dict[str, Floats]


def descend(
    model: torch.nn.Module, loss: Callable[[], torch.Tensor], steps: int, rate: float, decay: float
) -> None:
    optimiser = torch.optim.AdamW(model.parameters(), rate, weight_decay=decay)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, rate, total_steps=steps, pct_start=0.1)
    losses = []
    for step in range(1, steps + 1):
        optimiser.zero_grad()
        value = loss()
        value.backward()
        optimiser.step()
        schedule.step()
        losses.append(value.item())
        if step % 2000 == 0:
            print(f"  step {step} of {steps}: loss {np.mean(losses[-2000:]):.3f}", flush=True)


def layer_tables(name: str, weight: torch.Tensor, bias: torch.Tensor) -> Tables:
    return {name: weight.detach().numpy().T, f"{name}_bias": bias.detach().numpy()}


def save(name: str, tables: Tables) -> None:
    halved = {key: table.astype(np.float16) for key, table in tables.items()}
    np.savez(learned.FOLDER / f"{name}.npz", allow_pickle=False, **halved)
    learned.tables.cache_clear()
