"""Train the filter bank of `sigedge.features.strokes` to find each place again in another signing."""

import numpy as np
import torch
from torch import nn

from sigedge.arrays import Floats
from sigedge.features import strokes
from sigedge.features.canvas import CELL, SPREAD
from sigedge.imaging.ink import INK_LEVEL
from training.learning import Tables, descend, layer_tables
from training.samples import GENUINE, IMITATED, Sample

FILTERS = ((6, 2), (4, 2), (3, 1))  # side and stride of each layer; the strides multiply to one cell
REACH = 1  # cells
AROUND = REACH * np.array([(x, y) for y in (-1, 0, 1) for x in (-1, 0, 1)])
CHANNELS = (1, 16, 32, 48)
PATTERNS = 128
WRITERS_A_STEP = 3
TEMPERATURE = 0.1
SAME_PLACE, OTHER_PLACE = 4.5 / SPREAD, 10 / SPREAD
IMITATION_WEIGHT = 10  # among the wrong answers, beside other places and other writers


class FilterBank(nn.Module):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self.filters = nn.ModuleList(
            nn.Conv2d(CHANNELS[layer], CHANNELS[layer + 1], side, stride, (side - stride) // 2)
            for layer, (side, stride) in enumerate(FILTERS)
        )
        self.patterns = nn.Linear(len(AROUND) * CHANNELS[-1], PATTERNS)
        self.balance = nn.BatchNorm1d(PATTERNS)
        self.descriptors = nn.Linear(PATTERNS, strokes.LENGTH)
        for layer in self.filters:
            nn.init.kaiming_normal_(layer.weight)
            nn.init.zeros_(layer.bias)

    def forward(self, writers: list[list[Sample]], rng: np.random.Generator) -> torch.Tensor:
        """Descriptors by writer, sample and point."""
        patterns = torch.stack([self.patterns(self._contexts(samples, rng)) for samples in writers])
        descriptors = self.descriptors(self.balance(patterns.flatten(0, 2)).relu())
        return nn.functional.normalize(descriptors).reshape(*patterns.shape[:3], -1)

    def tables(self) -> Tables:
        tables: Tables = {}
        for number, layer in enumerate(self.filters):
            tables |= layer_tables(f"filter{number}", layer.weight.permute(0, 2, 3, 1).flatten(1), layer.bias)
        gain = self.balance.weight / (self.balance.running_var + self.balance.eps).sqrt()
        bias = (self.patterns.bias - self.balance.running_mean) * gain + self.balance.bias
        tables |= layer_tables("patterns", self.patterns.weight * gain[:, None], bias)
        return tables | layer_tables("descriptors", self.descriptors.weight, self.descriptors.bias)

    def _contexts(self, samples: list[Sample], rng: np.random.Generator) -> torch.Tensor:
        # Few distinct shapes let torch reuse its convolution kernels.
        size = -(-np.max([sample.canvas.pixels.shape for sample in samples], axis=0) // 16) * 16
        pixels = np.zeros((len(samples), *size), np.float32)
        for page, sample in zip(pixels, samples, strict=True):
            page[: sample.canvas.pixels.shape[0], : sample.canvas.pixels.shape[1]] = sample.canvas.pixels
        cells = np.array([sample.cells for sample in samples], np.int64)
        for axis in np.flatnonzero(rng.random(2) < [0.15, 0.25]).tolist():  # a mirrored writer is a new one
            pixels = np.flip(pixels, axis + 1)
            cells[..., 1 - axis] = size[axis] // CELL - 1 - cells[..., 1 - axis]
        responses = torch.from_numpy(pixels / INK_LEVEL)[:, None].contiguous(
            memory_format=torch.channels_last
        )
        for layer in self.filters:
            responses = layer(responses).relu()
        responses = nn.functional.pad(responses.permute(0, 2, 3, 1), (0, 0, *[REACH] * 4))
        columns, rows = np.moveaxis(cells[:, :, None] + AROUND + REACH, -1, 0)
        flat = np.ravel_multi_index(
            (np.arange(len(samples))[:, None, None], rows, columns), responses.shape[:3]
        )
        return (
            responses.flatten(0, 2)
            .index_select(0, torch.from_numpy(flat.ravel()))
            .reshape(*cells.shape[:2], -1)
        )


def fit(writers: list[list[Sample]], steps: int) -> Tables:
    torch.manual_seed(0)
    bank, rng = FilterBank(), np.random.default_rng(0)

    def loss() -> torch.Tensor:
        batch = [writers[index] for index in rng.choice(len(writers), WRITERS_A_STEP, replace=False)]
        return _contrast(bank(batch, rng), batch)

    descend(bank, loss, steps, rate=4e-3, decay=0.05)
    return by_cell(bank.tables())


def by_cell(tables: Tables) -> Tables:
    """The first two layers as `strokes.LAYERS` reads them: a cell has four places of the first layer."""
    side, stride = FILTERS[0]
    first = np.zeros((2 * CELL, 2 * CELL, 2, 2, CHANNELS[1]), np.float32)
    for down, across in np.ndindex(2, 2):
        window = first[stride * down :, stride * across :, down, across][:side, :side]
        window[:] = tables["filter0"].reshape(side, side, -1)
    return tables | {
        "filter0": first.reshape(2, CELL, 2, CELL, -1).swapaxes(1, 2).reshape(4 * CELL**2, -1),
        "filter0_bias": np.tile(tables["filter0_bias"], 4),
        "filter1": tables["filter1"].reshape(2, 2, 2, 2, -1).swapaxes(1, 2).reshape(tables["filter1"].shape),
    }


def _contrast(descriptors: torch.Tensor, batch: list[list[Sample]]) -> torch.Tensor:
    """InfoNCE: each point must pick its own place in the next signing, out of everything else."""
    following = (np.arange(GENUINE) + 1) % GENUINE
    imitations = GENUINE + np.arange(GENUINE) % IMITATED
    apart = torch.from_numpy(
        np.array(
            [
                [_apart(samples[one], samples[other]) for one, other in enumerate(following)]
                for samples in batch
            ]
        )
    )

    def affinity(others: torch.Tensor) -> torch.Tensor:
        return torch.exp((descriptors[:, :GENUINE] / TEMPERATURE) @ others.mT)

    own = affinity(descriptors[:, following])
    right = (own * (apart < SAME_PLACE)).sum(-1)
    wrong = (own * (apart > OTHER_PLACE)).sum(-1) + affinity(descriptors[:, :GENUINE].roll(1, 0)).sum(-1)
    wrong = wrong + IMITATION_WEIGHT * affinity(descriptors[:, imitations]).sum(-1)
    return torch.log1p(wrong[right > 0] / right[right > 0]).mean()


def _apart(one: Sample, other: Sample) -> Floats:
    """From where each point of one signing fell in the other, to each of the other's points."""
    return np.asarray(abs(other.path[one.ticks, None] - other.places))
