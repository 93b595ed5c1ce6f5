"""Where the ink runs thick or thin. It follows the pen's speed and pressure, which an imitator cannot see.

Everything is relative to the rest of the same signature, so the pen and the camera cancel out.
"""

import cv2
import numpy as np

from sigedge.arrays import Floats, Integers, Pixels
from sigedge.features.canvas import CELL, by_cell

LENGTH = 3
_NEIGHBOURHOOD = 3.8  # cells


def describe(pixels: Pixels, cells: Integers) -> Floats:
    """For each cell: the weight of its line, that in standard deviations, and that beside its neighbours."""
    ink = cv2.GaussianBlur(pixels.astype(np.float32), (3, 3), 0.6)
    squares, sums = (
        cv2.GaussianBlur(by_cell(image), (3, 3), 0.6)[cells[:, 1], cells[:, 0]] for image in (ink**2, ink)
    )
    weight = np.log((squares + 0.01) / (sums + 0.01))
    weight -= weight.mean()
    local = weight - _mean_nearby(weight, cells, pixels.shape)
    flow = np.column_stack([3 * weight, weight / (weight.std() + 0.02), local / (local.std() + 0.02)])
    return flow.clip(-2.5, 2.5)


def _mean_nearby(values: Floats, cells: Integers, shape: tuple[int, ...]) -> Floats:
    totals = np.zeros((shape[0] // CELL, shape[1] // CELL, 2), np.float32)
    totals[cells[:, 1], cells[:, 0]] = np.column_stack([values, np.ones_like(values)])
    sums, counts = cv2.GaussianBlur(totals, (17, 17), _NEIGHBOURHOOD)[cells[:, 1], cells[:, 0]].T
    return np.asarray(sums / counts)
