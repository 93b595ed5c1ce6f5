"""Describe the strokes around a place, with a small filter bank learned from synthetic writers.

It was trained to give the same description to the same place in two signings by one writer, whatever
the pen, and a different one to every other place.
"""

import numpy as np
from numpy.lib.stride_tricks import as_strided

from sigedge.arrays import Floats, Integers, Pixels
from sigedge.features.learned import tables

LENGTH = 48
FILTERS = ((6, 2), (4, 2), (3, 1))  # side and stride of each layer; the strides multiply to one cell
REACH = 2  # cells
AROUND = REACH * np.array([(x, y) for y in (-1, 0, 1) for x in (-1, 0, 1)])


def describe(pixels: Pixels, cells: Integers) -> Floats:
    """One unit vector for each cell of a canvas."""
    weights = tables("strokes")
    responses = pixels[..., None] * np.float32(1 / 128)
    for layer, (side, stride) in enumerate(FILTERS):
        windows = _windows(responses, side, stride)
        responses = _rectified(windows, weights, f"filter{layer}")
    places = cells[:, None] + AROUND + REACH
    context = _padded(responses, REACH)[places[..., 1], places[..., 0]].reshape(len(cells), -1)
    descriptors: Floats = _rectified(context, weights, "hidden") @ weights["output"] + weights["output_bias"]
    descriptors /= np.linalg.norm(descriptors, axis=1, keepdims=True)
    return descriptors


def _rectified(inputs: Floats, weights: dict[str, Floats], layer: str) -> Floats:
    outputs = inputs.reshape(-1, inputs.shape[-1]) @ weights[layer]
    outputs += weights[f"{layer}_bias"]
    return np.maximum(outputs, 0, out=outputs).reshape(*inputs.shape[:-1], -1)


def _windows(image: Floats, side: int, stride: int) -> Floats:
    """Each window of an image as one vector, so that filtering is a single matrix product."""
    height, width, channels = image.shape
    padded = _padded(image, (side - stride) // 2)
    row, column, item = padded.strides
    shape = (height // stride, width // stride, side, side * channels)
    return as_strided(padded, shape, (row * stride, column * stride, row, item)).reshape(*shape[:2], -1)


def _padded(image: Floats, margin: int) -> Floats:
    height, width, channels = image.shape
    padded = np.zeros((height + 2 * margin, width + 2 * margin, channels), np.float32)
    padded[margin:-margin, margin:-margin] = image
    return padded
