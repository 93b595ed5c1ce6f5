"""Draw ink at a standard size, and pick the places on its strokes that are described."""

from dataclasses import dataclass

import cv2
import numpy as np

from sigedge.arrays import Floats, Integers, Pixels
from sigedge.imaging.ink import Ink

SPREAD = 32  # pixels to one standard deviation of the ink
CELL = 4  # pixels to a side
_LONGEST_SIDE = 24 * SPREAD  # one stray mark must not make the canvas enormous


@dataclass(frozen=True)
class Canvas:
    """Ink from 0 to 255, in whole cells, with an empty cell all round."""

    pixels: Pixels
    centre: Floats  # of the ink, as (x, y)
    scale: float  # canvas pixels to one pixel of the ink

    @classmethod
    def of(cls, ink: Ink) -> "Canvas":
        moments = cv2.moments(ink.pixels)
        x, y, xx, yy, xy = (moments[name] / moments["m00"] for name in ("m10", "m01", "mu20", "mu02", "mu11"))
        # The geometric mean gives long and round signatures alike about the same area.
        spread = max(max(xx * yy - xy**2, 1) ** 0.25, 0.5 * ((xx + yy) / 2) ** 0.5)
        scale = min(SPREAD / spread, _LONGEST_SIDE / max(ink.pixels.shape))
        method = cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR
        size = [max(1, round(side * scale)) for side in ink.pixels.shape[::-1]]
        pixels = cv2.resize(cv2.add(ink.pixels, ink.pixels), size, interpolation=method)
        below, right = (CELL + -side % CELL for side in pixels.shape)
        pixels = cv2.copyMakeBorder(pixels, CELL, below, CELL, right, cv2.BORDER_CONSTANT)
        return cls(pixels, np.array([x, y], np.float32) * scale + CELL, scale)

    def inked_cells(self, count: int) -> Integers:
        """Exactly `count` cells as (column, row), evenly along the strokes, repeated if there are too few."""
        ink = cv2.resize(self.pixels, None, fx=1 / CELL, fy=1 / CELL, interpolation=cv2.INTER_AREA)
        cells = np.argwhere(ink.T >= 0.45 * ink[ink >= min(5, ink.max())].mean())
        picked: Integers = cells[np.linspace(0, len(cells) - 1, count).round().astype(int)]
        return picked

    def places(self, cells: Integers) -> Floats:
        """Where cells lie, in standard deviations from the centre of the ink."""
        return ((cells * CELL + (CELL - 1) / 2 - self.centre) / SPREAD).astype(np.float32)
