"""The filters and the judge in PyTorch, layer for layer as the matcher has them in numpy."""

from typing import NamedTuple

import numpy as np
import torch
from torch import nn
from torch.nn.functional import normalize, pad

from sigedge.arrays import Floats, Integers
from sigedge.features import flow, strokes
from sigedge.features.canvas import Canvas
from sigedge.features.extraction import DESCRIPTOR_NORM, POINTS, RECORD, UNIT
from sigedge.matching import comparison
from training.learning import Tables

FINDINGS, WHOLE = 64, 32
GAIN = 4  # a mean of many findings varies little, so the last layer must move quickly
_WIDTH = RECORD["strokes"].shape[1]
_HAS_HALF_FLOATS = torch.cpu.get_capabilities().get("avx512_bf16", False)  # without, they are slower


class Pairs(NamedTuple):
    """One row a comparison. The points are numbered through all the pictures of a step."""

    own: Integers
    partners: Integers
    traits: Floats
    layouts: Floats
    parts: Floats  # the weights that average over the whole signature, and then over each part of it


class Filters(nn.Module):  # type: ignore[misc]
    """`sigedge.features.strokes`. The first layer stays fixed."""

    def __init__(self, start: Tables) -> None:
        super().__init__()
        names = (*strokes.LAYERS, "descriptors")
        self.layers = nn.ModuleDict({name: nn.Linear(*start[name].shape) for name in names})
        for name, layer in self.layers.items():
            layer.weight.data.copy_(torch.tensor(start[name].T))
            layer.bias.data.copy_(torch.tensor(start[f"{name}_bias"]))
        self.layers["manner"] = nn.Linear(len(start["descriptors"]), strokes.MANNER_LENGTH)
        self.layers["filter0"].requires_grad_(False)

    def forward(self, canvases: list[Canvas], cells: list[Integers]) -> torch.Tensor:
        """The numbers of `RECORD["strokes"]`, by canvas and point."""
        inks, readings = zip(*map(strokes.needs, (canvas.pixels for canvas in canvases), cells), strict=True)
        responses, inputs = torch.from_numpy(np.vstack(inks)), inks
        for name, wanted in zip(strokes.LAYERS, zip(*readings, strict=True), strict=True):
            starts = np.cumsum([0, *map(len, inputs[:-1])])
            rows = np.vstack([start + each for start, each in zip(starts, wanted, strict=True)])
            with torch.autocast("cpu", enabled=_HAS_HALF_FLOATS):
                responses, inputs = self.layers[name](_rows(responses, rows).flatten(1)).relu_(), wanted
        responses = responses.float()
        flows = np.vstack([flow.describe(c.pixels, own) for c, own in zip(canvases, cells, strict=True)])
        described = [
            DESCRIPTOR_NORM * normalize(self.layers["descriptors"](responses)),
            self.layers["manner"](responses).clamp(-127 / UNIT, 127 / UNIT),
            torch.from_numpy(flows).float(),
        ]
        return torch.hstack(described).reshape(len(canvases), POINTS, -1)

    def tables(self) -> Tables:
        return _tables_of(self.layers)


class Judge(nn.Module):  # type: ignore[misc]
    """`sigedge.matching.comparison`."""

    def __init__(self) -> None:
        super().__init__()
        whole = FINDINGS + comparison.LAYOUT_TRAITS
        self.layers = nn.ModuleDict(
            {
                "difference": nn.Linear(_WIDTH, FINDINGS, bias=False),
                "pair": nn.Linear(comparison.PAIR_TRAITS, FINDINGS, bias=False),
                "query": nn.Linear(_WIDTH, FINDINGS),
                "specimen": nn.Linear(_WIDTH, FINDINGS, bias=False),
                "whole": nn.Linear(whole, WHOLE),
                "verdict": nn.Linear(whole + WHOLE, 2),
            }
        )
        # What kind of place it is counts only as the examples come to show that it should.
        for name in ("query", "specimen", "verdict"):
            self.layers[name].weight.data *= 0.2

    def forward(self, pictures: torch.Tensor, pairs: Pairs) -> torch.Tensor:
        """The verdicts, by comparison and part."""
        points, own, partners = pictures.flatten(0, 1), pairs.own, pairs.partners
        traits, layouts, parts = map(torch.from_numpy, (pairs.traits, pairs.layouts, pairs.parts))
        differences = (_rows(points, own) - _rows(points, partners)).square()
        slopes = _slope(
            differences[..., : strokes.LENGTH].sum(dim=2, keepdim=True) / (-2 * DESCRIPTOR_NORM**2)
        )
        traits = traits + pad(comparison.COSINE_GAIN * slopes, (0, comparison.PAIR_TRAITS - 1))
        findings = self.layers["difference"](differences) + self.layers["pair"](traits)
        findings += _rows(self.layers["query"](points), own)
        findings += _rows(self.layers["specimen"](points), partners)

        cosines = parts @ traits[..., :1] / comparison.COSINE_GAIN
        fits = comparison.FIT_GAIN * (cosines - cosines[:, :1].detach())  # each part has its own
        plainness = pictures[..., : strokes.LENGTH].mean(dim=1).norm(dim=1) / DESCRIPTOR_NORM
        both = _slope(plainness[np.column_stack([own[:, 0], partners[:, 0]]) // POINTS])
        layouts = layouts + pad(comparison.PLAINNESS_GAIN * both, (1, comparison.LAYOUT_TRAITS - 3))
        layouts = layouts[:, None] + pad(fits, (0, comparison.LAYOUT_TRAITS - 1))
        whole = torch.cat([parts @ findings.relu(), layouts], dim=2)
        return GAIN * self.layers["verdict"](torch.cat([whole, self.layers["whole"](whole).relu()], dim=2))

    def tables(self) -> Tables:
        tables = _tables_of(self.layers)
        return tables | {name: GAIN * tables[name] for name in ("verdict", "verdict_bias")}


def _slope(values: torch.Tensor) -> torch.Tensor:
    """Zeros with the gradient of `values`, to add to a trait that was worked out in numpy."""
    return values - values.detach()


def _rows(table: torch.Tensor, rows: Integers) -> torch.Tensor:
    return table.index_select(0, torch.from_numpy(rows.ravel())).reshape(*rows.shape, -1)


def _tables_of(layers: nn.ModuleDict) -> Tables:
    return {
        name if kind == "weight" else f"{name}_bias": table.detach().numpy().T.copy()
        for name, layer in layers.items()
        for kind, table in layer.named_parameters()
    }
