"""Describe the strokes around a place, with a small filter bank learned from synthetic writers.

It was trained to give the same description to the same place in two signings by one writer, whatever
the pen, and a different one to every other place and to the same place in an imitation.
"""

import numpy as np
from numpy.lib.stride_tricks import as_strided

from sigedge.arrays import Floats, Integers, Pixels
from sigedge.features.learned import embedded, rectified
from sigedge.imaging.ink import INK_LEVEL

LENGTH = 48
FILTERS = ((6, 2), (4, 2), (3, 1))  # side and stride of each layer; the strides multiply to one cell
REACH = 1  # cells
AROUND = REACH * np.array([(x, y) for y in (-1, 0, 1) for x in (-1, 0, 1)])


def respond(pixels: Pixels, cells: Integers) -> Floats:
    """How strongly each learned pattern is present around each cell of a canvas."""
    responses = pixels[..., None] * np.float32(1 / INK_LEVEL)
    *early, last = FILTERS
    for layer, shape in enumerate(early):
        windows = _windows(responses, *shape)
        responses = rectified(windows.reshape(*windows.shape[:2], -1), "strokes", f"filter{layer}")
    # The last layer costs the most, so it is worked out only beside the strokes.
    columns, rows = (cells[:, None] + AROUND).reshape(-1, 2).T
    around = np.ravel_multi_index((rows, columns), responses.shape[:2], mode="clip")
    needed, repeats = np.unique(around, return_inverse=True)
    windows = _windows(responses, *last)[np.unravel_index(needed, responses.shape[:2])]
    responses = rectified(windows.reshape(len(needed), -1), "strokes", f"filter{len(early)}")
    return rectified(responses.take(repeats, axis=0).reshape(len(cells), -1), "strokes", "patterns")


def describe(responses: Floats) -> Floats:
    """One unit vector for each cell."""
    return embedded(responses, "strokes", "descriptors")


def _windows(image: Floats, side: int, stride: int) -> Floats:
    """A view of each window of an image, so that filtering is a single matrix product."""
    height, width, channels = image.shape
    margin = (side - stride) // 2
    padded = np.zeros((height + 2 * margin, width + 2 * margin, channels), np.float32)
    padded[margin:-margin, margin:-margin] = image
    row, column, item = padded.strides
    shape = (height // stride, width // stride, side, side * channels)
    return as_strided(padded, shape, (row * stride, column * stride, row, item))
