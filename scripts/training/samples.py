"""Synthetic writers as the matcher sees them, with the pen's true path."""

from contextlib import suppress
from dataclasses import dataclass
from multiprocessing import Pool

import cv2
import numpy as np

from sigedge.arrays import Floats, Integers
from sigedge.errors import NoSignatureError
from sigedge.features.canvas import SPREAD, Canvas
from sigedge.features.extraction import POINTS
from sigedge.imaging.ink import find_ink
from sigedge.synthetic import Writer
from sigedge.synthetic.movement import Path
from sigedge.synthetic.pen import draw
from training.wear import worn

GENUINE, IMITATED = 3, 2  # samples a writer, in this order
FIRST_SEED = 10**9  # far from the writers of the tests, the demo and the benchmarks


@dataclass(frozen=True)
class Sample:
    canvas: Canvas
    cells: Integers
    path: Floats  # complex, in the units of `Canvas.places`
    ticks: Integers  # for each cell, the nearest point of the path

    @property
    def places(self) -> Floats:
        return self.canvas.places(self.cells).view(np.complex64)[:, 0]


def synthetic_writers(count: int) -> list[list[Sample]]:
    with Pool() as pool:
        return [
            samples
            for samples in pool.imap(_samples_of, range(FIRST_SEED, FIRST_SEED + count), 50)
            if samples
        ]


def _samples_of(seed: int) -> list[Sample]:
    writer, rng = Writer(seed), np.random.default_rng(seed)
    paths = [*map(writer.signing, range(GENUINE)), *map(writer.imitation, range(IMITATED))]
    with suppress(NoSignatureError):
        return [_sample(path, rng) for path in paths]
    return []


def _sample(path: Path, rng: np.random.Generator) -> Sample:
    grey, points = draw(path, rng)
    canvas = Canvas.of(find_ink(worn(grey, rng)))
    # The picture's ink and the canvas's have the same centre, which ties the path to the canvas.
    moments = cv2.moments(cv2.subtract(~grey, np.full_like(grey, (255 - grey.min()) // 5)))
    centre = np.array([moments["m10"], moments["m01"]]) / moments["m00"]
    points = ((points - centre) * canvas.scale / SPREAD).astype(np.float32)
    cells = np.ascontiguousarray(canvas.inked_cells(POINTS), np.int16)
    written = np.flatnonzero(path.pressures > 0.05)
    nearest = ((points[written] ** 2).sum(axis=1) - 2 * canvas.places(cells) @ points[written].T).argmin(
        axis=1
    )
    return Sample(canvas, cells, points.view(np.complex64)[:, 0], written[nearest].astype(np.int16))
