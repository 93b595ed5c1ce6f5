"""Fit the weights of the resemblance, by picking each signer out of a line-up of lookalikes."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch

from sigedge.matching.fitted import Fitted
from training.trials import LineUp

NOBODY_WEIGHT = 0.3  # of also saying whether the signer is in the line-up at all
RESTRAINT = 3e-4  # on the weights; few signers are ever mistaken, so there is little to learn from
LOOKALIKES_MATCHED = 0.002


def fit(line_ups: Sequence[LineUp], start: Fitted) -> Fitted:
    sizes = np.array([[len(case) for case in line_up.cues] for line_up in line_ups])
    is_there = np.arange(sizes.max()) < sizes[..., None]
    rows = np.vstack([case for line_up in line_ups for case in line_up.cues])
    scale = np.sqrt((rows**2).mean(axis=0))
    cues = np.zeros((*is_there.shape, len(scale)))
    cues[is_there] = rows / scale
    weights = torch.zeros(len(scale), dtype=torch.float64, requires_grad=True)

    def resemblances() -> torch.Tensor:
        return (
            (torch.from_numpy(cues) @ weights).masked_fill(torch.from_numpy(~is_there), -1e9).logsumexp(dim=2)
        )

    def loss() -> torch.Tensor:
        weights.grad, found, softplus = None, resemblances(), torch.nn.functional.softplus
        among_them = found.logsumexp(dim=1) - found[:, 0]
        or_nobody = softplus(found.logsumexp(dim=1)) - found[:, 0] + softplus(found[:, 1:].logsumexp(dim=1))
        total = (among_them + NOBODY_WEIGHT * or_nobody).mean() + RESTRAINT * weights @ weights
        total.backward()
        return total

    torch.optim.LBFGS([weights], max_iter=300, line_search_fn="strong_wolfe").step(loss)
    found = resemblances().detach().numpy()
    outlines = np.array([line_up.outlines for line_up in line_ups])
    return replace(
        start,
        by_outline=np.polyfit(outlines[:, 1:].ravel(), found[:, 1:].ravel(), 1).round(3).tolist(),
        resemblance=(weights.detach().numpy() / scale).round(3).tolist(),
        same_design=round(float(np.quantile(found[:, 1:], 1 - LOOKALIKES_MATCHED)), 3),
    )
