"""What one step of training sees: a few writers, each with specimens, further signings and imitations."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TypeVar

import cv2
import numpy as np

from sigedge.arrays import Floats
from sigedge.features import compass
from sigedge.features.canvas import CELL, Canvas
from training.writers import AS_SCANNED, SMALL, SYNTHETIC, Hand

SPECIMENS, GENUINE, FORGED = 2, 2, 2  # pictures of each writer, in this order
PICTURES = SPECIMENS + GENUINE + FORGED
SYNTHETIC_SHARE = 0.12
_LOOKALIKES = 6
_MIRRORED_ONLY_SHARE = 0.2  # of the couples, so that some lines stay as crisp as a real canvas's
_LATER_SHARE = 0.8  # of the genuine queries, where a set has another day's
_AS_SCANNED_SHARE, _SMALL_SHARE = 0.45, 0.12  # of the episodes; in the others, each picture is worn by chance
_Item = TypeVar("_Item")


@dataclass(frozen=True)
class Pupil:
    """A `Hand` on canvases, which take a tenth of the memory."""

    dataset: str
    genuine: list[list[Canvas]]
    later: list[list[Canvas]]
    forged: list[list[Canvas]]

    @classmethod
    def of(cls, hand: Hand) -> "Pupil":
        kinds = (hand.genuine, hand.later, hand.forged)
        return cls(hand.dataset, *([list(map(Canvas.of, inks)) for inks in kind] for kind in kinds))


class Episodes:
    def __init__(self, pupils: Iterable[Pupil], rng: np.random.Generator) -> None:
        self._rng = rng
        self._pupils = [
            pupil for pupil in pupils if len(pupil.genuine) >= SPECIMENS + 1 and len(pupil.forged) >= FORGED
        ]
        datasets = np.array([pupil.dataset for pupil in self._pupils])
        sizes, is_real = Counter(datasets), datasets != SYNTHETIC
        chances = np.array([sizes[name] ** -0.5 for name in datasets])  # a large set counts for a little more
        if is_real.any():
            chances[~is_real] = chances[is_real].sum() * SYNTHETIC_SHARE / max(sizes[SYNTHETIC], 1)
        self._chances = chances / chances.sum()
        grids = np.vstack(
            [compass.direction_grids(p.genuine[0][AS_SCANNED].pixels, compass.UPRIGHT) for p in self._pupils]
        )
        nearness = grids @ grids.T + (datasets == datasets[:, None])
        self._lookalikes = np.argsort(-nearness)[:, 1 : 1 + _LOOKALIKES]

    def couple(self) -> list[Canvas]:
        """The pictures of a writer and then of a lookalike, all reshaped alike to make two new writers."""
        first = self._rng.choice(len(self._pupils), p=self._chances)
        pupils = self._pupils[first], self._pupils[self._rng.choice(self._lookalikes[first])]
        reshaped = _Reshaping.random(self._rng)
        return [reshaped(canvas) for pupil in pupils for canvas in self._pictures(pupil)]

    def _pictures(self, pupil: Pupil) -> list[Canvas]:
        rng = self._rng

        def shuffled(items: list[_Item]) -> list[_Item]:
            return [items[index] for index in rng.permutation(len(items))]

        days = (
            shuffled([pupil.genuine, pupil.later]) if len(pupil.later) >= SPECIMENS else [pupil.genuine, []]
        )
        first, second = shuffled(days[0]), shuffled(days[1])
        specimens, rest = first[:SPECIMENS], first[SPECIMENS:]
        queries = 2 * (second + rest if rng.random() < _LATER_SHARE else rest + second)
        signatures = specimens + queries[:GENUINE] + shuffled(pupil.forged)[:FORGED]
        luck, renderings = rng.random(), np.full(len(signatures), AS_SCANNED)
        if luck < _SMALL_SHARE:
            renderings[:SPECIMENS] = SMALL
        elif luck > _SMALL_SHARE + _AS_SCANNED_SHARE:
            renderings = rng.integers(len(signatures[0]), size=len(signatures))
            renderings[(renderings == SMALL) & (rng.random(len(signatures)) < 0.7)] = AS_SCANNED
        return [signature[rendering] for signature, rendering in zip(signatures, renderings, strict=True)]


@dataclass(frozen=True)
class _Reshaping:
    """A mirror, turn, slant and stretch about the ink's centre, and then a gentle wave."""

    affine: Floats
    waves: Floats  # the height, rate and phase, for x and for y, of a wave along each

    @classmethod
    def random(cls, rng: np.random.Generator) -> "_Reshaping":
        mirror = np.diag(np.where(rng.random(2) < [0.35, 0.2], -1.0, 1.0))
        if rng.random() < _MIRRORED_ONLY_SHARE:
            return cls(mirror, np.zeros((3, 2, 2)))
        turn, slant, stretch, zoom = rng.normal(0, [0.15, 0.15, 0.1, 0.07])
        turning = np.array([[np.cos(turn), -np.sin(turn)], [np.sin(turn), np.cos(turn)]])
        affine = turning @ [[np.exp(zoom + stretch), slant], [0, np.exp(zoom - stretch)]] @ mirror
        waves = rng.uniform([0, 0.025, 0], [CELL, 0.06, 2 * np.pi], (2, 2, 3))
        return cls(affine, waves.transpose(2, 0, 1))

    def __call__(self, canvas: Canvas) -> Canvas:
        height, width = canvas.pixels.shape
        corners = (
            np.array([[0, 0], [width, 0], [0, height], [width, height]]) - canvas.centre
        ) @ self.affine.T
        moved = self.affine @ canvas.centre
        centre = moved + np.rint(2 * CELL - corners.min(axis=0) - moved)  # by whole pixels, to blur no mirror
        size = (np.ptp(corners, axis=0).astype(int) // CELL + 5) * CELL
        x, y = (np.arange(side) - middle for side, middle in zip(size, centre, strict=True))
        back, (heights, rates, phases) = np.linalg.inv(self.affine), self.waves

        def source(axis: int) -> Floats:
            across, down = (
                back[axis, i] * along + heights[axis, i] * np.sin(rates[axis, i] * along + phases[axis, i])
                for i, along in enumerate((x, y))
            )
            return np.asarray(np.add(across + canvas.centre[axis], down[:, None], dtype=np.float32))

        pixels = cv2.remap(canvas.pixels, source(0), source(1), cv2.INTER_CUBIC)
        return Canvas(pixels, centre, canvas.scale, canvas.line_length)
