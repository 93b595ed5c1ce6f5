"""The filter as it is trained. `sigedge.imaging.pen_filter` runs the same layers in numpy."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import groupby
from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from sigedge.errors import NoSignatureError
from sigedge.imaging import pen_filter
from sigedge.imaging.ink import Ink, find_ink
from sigedge.synthetic import Writer, scribbles
from training import learning
from training.paper.pages import Pages
from training.pens import Pen
from training.writers import read_signature

_BATCH, _RATE, _MOMENTUM = 8, 0.025, 0.9
_OF_A_SET, _SYNTHETIC = 450, 500  # signatures
_WIDTHS = (16, 24, 40, 56)  # channels, at a half, a quarter, an eighth and a sixteenth of the size


class Network(nn.Module):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        half, quarter, eighth, sixteenth = _WIDTHS
        shapes = {
            "down2": (1, half, 4),
            "down4": (half, quarter, 4),
            "down8": (quarter, eighth, 4),
            "down16": (eighth, sixteenth, 4),
            **{f"wide{number}": (sixteenth, sixteenth, 3) for number in range(pen_filter.WIDE_LAYERS)},
            "up8": (sixteenth, eighth, 1),
            "mix8": (eighth, eighth, 3),
            "up4": (eighth, quarter, 1),
            "mix4": (quarter, quarter, 3),
            "up2": (quarter, half, 1),
            "mix2": (half, half // 2, 3),
        }
        self.layers = nn.ModuleDict(
            {
                name: nn.Sequential(
                    nn.Conv2d(inputs, outputs, side, 2 if side == 4 else 1, min(side - 1, 1), bias=False),
                    nn.BatchNorm2d(outputs),
                )
                for name, (inputs, outputs, side) in shapes.items()
            }
        )
        self.verdict = nn.Conv2d(half // 2, 1, 1)

    def forward(self, darkness: torch.Tensor) -> torch.Tensor:
        seen = {1: darkness}
        for step in (2, 4, 8, 16):
            seen[step] = self.layers[f"down{step}"](seen[step // 2]).relu_()
        context = seen[16]
        for number in range(pen_filter.WIDE_LAYERS):
            context = context + self.layers[f"wide{number}"](context).relu_()
        for step in (8, 4, 2):
            enlarged = functional.interpolate(self.layers[f"up{step}"](context), scale_factor=2)
            context = self.layers[f"mix{step}"]((enlarged + seen[step]).relu_()).relu_()
        return self.verdict(context)[:, 0]

    def tables(self) -> learning.Tables:
        """Each layer's weights by row, column, input and output, with its normalisation folded in."""
        self.eval()
        fused = {name: nn.utils.fuse_conv_bn_eval(*layer) for name, layer in self.layers.items()}
        tables = {}
        for name, layer in (fused | {"verdict": self.verdict}).items():
            tables[name] = layer.weight.detach().permute(2, 3, 1, 0).numpy()
            tables[f"{name}_bias"] = layer.bias.detach().numpy()
        return tables


def hands(writers: Sequence[Path], share: float, rng: np.random.Generator) -> list[Ink]:
    """As many signatures from each set of real writers, and some synthetic ones."""
    pictures = [Writer(seed).sign(0) for seed in range(1000, 1001 + int(share * _SYNTHETIC))]
    pictures += [
        scribbles.scribble(kind, person, 0) for kind in scribbles.KINDS for person in range(100, 108)
    ]
    for _, own in groupby(writers, key=lambda folder: folder.parent):
        files = sorted(file for folder in own for file in folder.glob("*/*"))
        chosen = rng.permutation(len(files))[: 1 + int(share * _OF_A_SET)]
        pictures += [read_signature(files[number], Pen.random(rng), rng)[0] for number in chosen]
    inks = []
    for picture in pictures:
        with suppress(NoSignatureError):
            inks.append(find_ink(picture))
    return inks


def fit(pages: Pages, steps: int) -> learning.Tables:
    """By Muon (Jordan et al., 2024), which needs far fewer steps than Adam. Adam moves the rest."""
    torch.manual_seed(0)
    network = Network().to(memory_format=torch.channels_last)
    kernels = {layer[0].weight: torch.zeros_like(layer[0].weight) for layer in network.layers.values()}
    adam = torch.optim.Adam([each for each in network.parameters() if each not in kernels])
    losses = []
    for step in range(steps):
        pace = min((step + 1) / 30, 1 - step / steps)
        adam.param_groups[0]["lr"] = 0.01 * pace
        network.zero_grad()
        (loss := _loss(network, pages)).backward()
        adam.step()
        with torch.no_grad():
            for kernel, momentum in kernels.items():
                ahead = kernel.grad + _MOMENTUM * momentum.mul_(_MOMENTUM).add_(kernel.grad)
                kernel *= min(kernel.flatten(1).shape) ** 0.5 / kernel.norm()
                kernel -= _RATE * pace * _orthogonalised(ahead.flatten(1)).view(kernel.shape)
        losses.append(loss.item())
        if len(losses) % 200 == 0:
            print(f"  step {len(losses)} of {steps}: loss {np.mean(losses[-200:]):.3f}", flush=True)
    tables: learning.Tables = network.tables()
    return tables


def _loss(network: Network, pages: Pages) -> torch.Tensor:
    patches = zip(*(pages.patch() for _ in range(_BATCH)), strict=True)
    darkness, shares, amounts = (torch.from_numpy(np.stack(each)).float() for each in patches)
    # A patch of dense print must not outweigh one with a single thin signature.
    weights = amounts / (amounts.sum(dim=(1, 2), keepdim=True) + 100).sqrt()
    weights *= 1 + (pen_filter.PEN_WEIGHT - 1) * shares
    odds = network(darkness[:, None].contiguous(memory_format=torch.channels_last))
    return functional.binary_cross_entropy_with_logits(odds, shares, weights, reduction="sum") / weights.sum()


def _orthogonalised(matrix: torch.Tensor) -> torch.Tensor:
    """Roughly, by Newton and Schulz's iteration."""
    matrix = matrix / (matrix.norm() + 1e-12)
    for _ in range(5):
        square = matrix @ matrix.T
        matrix = 3.4445 * matrix + (2.0315 * square @ square - 4.775 * square) @ matrix
    return matrix
