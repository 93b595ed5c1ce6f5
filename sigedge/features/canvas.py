"""Draw ink at a standard size and weight, and pick the places on its strokes that are described."""

from dataclasses import dataclass

import cv2
import numpy as np

from sigedge.arrays import Floats, Integers, Pixels
from sigedge.imaging.ink import Ink

SPREAD = 32  # pixels to one standard deviation of the ink
CELL = 4  # pixels to a side
_LINE_WEIGHT = 1.3  # every pen is made to lay down as much ink as one this many pixels wide
_WIDEST_PEN = 2.4  # pixels; a wider line fills the loops
_LONGEST_SIDE = 24 * SPREAD  # one stray mark must not make the canvas enormous


@dataclass(frozen=True)
class Canvas:
    """Ink in whole cells, with an empty cell all round."""

    pixels: Pixels
    centre: Floats  # of the ink, as (x, y)
    scale: float  # canvas pixels to one pixel of the ink
    line_length: float  # in standard deviations

    @classmethod
    def of(cls, ink: Ink) -> "Canvas":
        moments = cv2.moments(ink.pixels)
        x, y, xx, yy, xy = (moments[name] / moments["m00"] for name in ("m10", "m01", "mu20", "mu02", "mu11"))
        # The geometric mean gives long and round signatures alike about the same area.
        spread = max(max(xx * yy - xy**2, 1) ** 0.25, 0.5 * ((xx + yy) / 2) ** 0.5)
        scale = min(SPREAD / spread, _LONGEST_SIDE / max(ink.pixels.shape))
        ink = _thinned(ink, _WIDEST_PEN / scale)
        size = [max(1, round(side * scale)) for side in ink.pixels.shape[::-1]]
        manner = cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR_EXACT  # the same on ARM as on x86
        pixels = cv2.resize(ink.pixels, size, interpolation=manner)
        pixels = cv2.convertScaleAbs(pixels, alpha=min(_LINE_WEIGHT / (ink.pen_width * scale), 4))
        below, right = (CELL + -side % CELL for side in pixels.shape)
        pixels = cv2.copyMakeBorder(pixels, CELL, below, CELL, right, cv2.BORDER_CONSTANT)
        return cls(
            pixels, np.array([x, y], np.float32) * scale + CELL, scale, ink.line_length * scale / SPREAD
        )

    def inked_cells(self, count: int) -> Integers:
        """Exactly `count` cells as (column, row), evenly along the strokes. Too few are repeated."""
        ink = by_cell(self.pixels).T
        cells = np.argwhere(ink >= 0.45 * ink[ink >= min(5, ink.max())].mean())
        picked: Integers = cells[np.linspace(0, len(cells) - 1, count).round().astype(int)]
        return picked

    def places(self, cells: Integers) -> Floats:
        """Where cells lie, in standard deviations from the centre of the ink."""
        return np.asarray((cells * CELL + (CELL - 1) / 2 - self.centre) / SPREAD, np.float32)


def by_cell(image: Floats) -> Floats:
    """The mean of each cell."""
    return cv2.resize(image, None, fx=1 / CELL, fy=1 / CELL, interpolation=cv2.INTER_AREA)


def turned(ink: Ink, degrees: float) -> Ink:
    """The ink turned clockwise."""
    height, width = ink.pixels.shape
    turn = cv2.getRotationMatrix2D((0, 0), -degrees, 1)
    corners = np.array([[0, 0], [width, 0], [0, height], [width, height]]) @ turn[:, :2].T
    turn[:, 2] = 1 - corners.min(axis=0)
    pixels = cv2.warpAffine(ink.pixels, turn, (np.ptp(corners, axis=0).astype(int) + 2).tolist())
    left, top, width, height = cv2.boundingRect(pixels)
    return Ink(pixels[top : top + height, left : left + width], ink.pen_width, ink.line_length)


def _thinned(ink: Ink, widest: float) -> Ink:
    """As a finer pen would have written it. Nearly half of the line always stays."""
    radius = round(min(ink.pen_width - widest, 0.55 * ink.pen_width) / 2)
    if radius < 1:
        return ink
    nib = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * radius + 1,) * 2)
    pixels = cv2.erode(ink.pixels, nib, borderValue=0)
    left = cv2.sumElems(pixels)[0] / cv2.sumElems(ink.pixels)[0]
    # Lines that were faint rather than wide would vanish.
    return Ink(pixels, left * ink.pen_width, ink.line_length) if left > 0.2 else ink
