"""Describe the strokes around a place, with a small bank of learned filters.

It was trained to give the same description to the same place in two signings by one writer, whatever
the pen, and a different one to every other place and to the same place in an imitation.
"""

import cv2
import numpy as np

from sigedge.arrays import Floats, Integers, Pixels
from sigedge.features.canvas import CELL
from sigedge.features.learned import embedded, linear, rectified
from sigedge.imaging.ink import INK_LEVEL

LENGTH = 48
MANNER_LENGTH = 13
# Each layer reads a square of the cells of the one before: these, counted from its own, across and down.
LAYERS = {"filter0": (-1, 0), "filter1": (0, 1), "filter2": (-1, 0, 1), "patterns": (-1, 0, 1)}
_MARGIN = 3  # cells that the layers reach together
_AROUND = np.ones((3, 3), np.uint8)


def respond(pixels: Pixels, cells: Integers) -> Floats:
    """How strongly each learned pattern is present around each cell of a canvas."""
    responses, readings = needs(pixels, cells)
    for layer, rows in zip(LAYERS, readings, strict=True):
        responses = rectified(responses.take(rows, axis=0).reshape(len(rows), -1), "strokes", layer)
    return responses


def needs(pixels: Pixels, cells: Integers) -> tuple[Floats, list[Integers]]:
    """The ink of the cells that matter, one a row, and for each layer the rows that each output reads.

    Most of a canvas is bare paper, so the filters are worked out only beside the strokes.
    """
    height, width = (side // CELL for side in pixels.shape)
    grid = np.zeros((height + 2 * _MARGIN, width + 2 * _MARGIN, CELL, CELL), np.uint8)
    grid[_MARGIN:-_MARGIN, _MARGIN:-_MARGIN] = (
        _evened(pixels).reshape(height, CELL, width, CELL).swapaxes(1, 2)
    )
    row, size = grid.shape[1], grid.size // CELL**2
    wanted, readings = (cells[:, 1] + _MARGIN) * row + cells[:, 0] + _MARGIN, []
    for steps in reversed(LAYERS.values()):
        around = wanted[:, None] + [down * row + across for down in steps for across in steps]
        is_wanted, numbers = np.zeros(size, bool), np.empty(size, np.intp)
        is_wanted[around] = True
        wanted = np.flatnonzero(is_wanted)
        numbers[wanted] = np.arange(len(wanted))
        readings.append(numbers.take(around))
    return grid.reshape(size, -1).take(wanted, axis=0) * np.float32(1 / INK_LEVEL), readings[::-1]


def describe(responses: Floats) -> Floats:
    """One unit vector for each cell."""
    return embedded(responses, "strokes", "descriptors")


def manner(responses: Floats) -> Floats:
    """For each cell, what tells one hand from another but does not help to find the place again."""
    return linear(responses, "strokes", "manner")


def _evened(pixels: Pixels) -> Pixels:
    """Hairlines and pale, wide lines made nearly as dark as the rest. `flow` keeps how the weight varies."""
    darkest = cv2.blur(cv2.dilate(pixels, _AROUND), _AROUND.shape)
    return cv2.divide(pixels, cv2.convertScaleAbs(darkest, alpha=0.75, beta=25), scale=120)
