"""Time a check, from pixels to decision, in turn with one forward pass of SigNet."""

import time
from collections.abc import Callable, Iterable, Iterator
from functools import partial

import numpy as np

from benchmarks.signers import Signer, enrolled
from benchmarks.tables import table

SPECIMENS = 5


def measure(signers: list[Signer]) -> Iterator[str]:
    signet = signet_pass()
    rows = []
    with enrolled(signers, SPECIMENS) as base:
        for signer in signers:
            first, second = signer.queries(SPECIMENS, 2)
            rows.append(
                milliseconds(
                    [signet, partial(base.verify, signer.person_id, first), partial(base.identify, second)]
                )
            )
    medians, slowest = np.quantile(rows, [0.5, 0.95], axis=0)
    figures = (
        [name, f"{median:.1f}", f"{median / medians[0]:.2f}", f"{slow / medians[0]:.2f}"]
        for name, median, slow in zip(("SigNet", "`verify`", "`identify`"), medians, slowest, strict=True)
    )
    yield from table(["", "Median, ms", "Over SigNet's median", "95th percentile over it"], figures)


def milliseconds(calls: Iterable[Callable[[], object]]) -> list[float]:
    taken = []
    for call in calls:
        start = time.perf_counter()
        call()
        taken.append(1000 * (time.perf_counter() - start))
    return taken


def signet_pass() -> Callable[[], object]:
    """The layers of SigNet (Hafemann, Sabourin and Oliveira, 2017), untrained: good for timing alone."""
    import torch  # here, so that it adds nothing to the memory that the scale benchmark reports
    from torch.nn import Conv2d, Flatten, Linear, MaxPool2d, ReLU, Sequential

    torch.set_num_threads(1)
    network = Sequential(
        *(Conv2d(1, 96, 11, stride=4), ReLU(), MaxPool2d(3, 2)),
        *(Conv2d(96, 256, 5, padding=2), ReLU(), MaxPool2d(3, 2)),
        *(Conv2d(256, 384, 3, padding=1), ReLU(), Conv2d(384, 384, 3, padding=1), ReLU()),
        *(Conv2d(384, 256, 3, padding=1), ReLU(), MaxPool2d(3, 2), Flatten()),
        *(Linear(3840, 2048), ReLU(), Linear(2048, 2048), ReLU()),
    ).requires_grad_(False)
    return partial(network, torch.rand(1, 1, 150, 220))
