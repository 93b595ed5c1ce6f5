"""The learned tables, which `scripts/train` writes, and how they are applied."""

from functools import cache
from pathlib import Path

import cv2
import numpy as np

from sigedge.arrays import Floats

FOLDER = Path(__file__).with_name("tables")


@cache
def tables(name: str) -> dict[str, Floats]:
    with np.load(FOLDER / f"{name}.npz") as file:
        return {key: np.ascontiguousarray(table, np.float32) for key, table in file.items()}


def linear(inputs: Floats, name: str, layer: str) -> Floats:
    """An affine map of the last axis."""
    weights = tables(name)
    outputs: Floats = inputs.reshape(-1, inputs.shape[-1]) @ weights[layer]
    outputs += weights[f"{layer}_bias"]
    return outputs.reshape(*inputs.shape[:-1], -1)


def rectified(inputs: Floats, name: str, layer: str) -> Floats:
    return rectify(linear(inputs, name, layer))


def rectify(values: Floats) -> Floats:
    """The negative ones made zero, in place. OpenCV does it five times as fast as numpy."""
    rows = values.reshape(-1, values.shape[-1])
    return cv2.threshold(rows, 0, 0, cv2.THRESH_TOZERO, rows)[1].reshape(values.shape)


def embedded(inputs: Floats, name: str, layer: str) -> Floats:
    """Unit vectors, to be compared by their dot products."""
    outputs = linear(inputs, name, layer)
    outputs /= np.linalg.norm(outputs, axis=-1, keepdims=True)
    return outputs
