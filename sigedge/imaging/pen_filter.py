"""Tell a pen's strokes from print, stamps, logos, photographs, codes, rules and dirt, pixel by pixel.

It is a small U-Net (Ronneberger, Fischer and Brox, 2015), which `scripts/train` fits on made-up pages.
"""

from functools import cache
from pathlib import Path

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from sigedge.arrays import Floats, Pixels

FILE = Path(__file__).with_name("pen_filter.npz")
WIDE_LAYERS = 3
PEN_WEIGHT = 2  # in training, of handwriting against all else, which is commoner
_COARSEST = 16  # pixels to one cell of the innermost layers
_BLANK, _DARKEST = 0.12, 1.5  # times the ink's level
_CELLS_AT_ONCE = 2048  # so that their neighbourhoods stay in the processor's cache


def pen_odds(darkness: Pixels, level: float, zoom: float) -> Floats:
    """For each square of two by two pixels, once zoomed, the log odds that its ink is handwriting.

    `level` is the darkness of full ink. It was trained on signatures from 75 to 450 pixels long.
    """
    size = [max(2, 2 * round(side * zoom / 2)) for side in darkness.shape[::-1]]
    seen = cv2.resize(darkness, size, interpolation=cv2.INTER_AREA if zoom < 1 else cv2.INTER_LINEAR)
    padded = np.pad(seen, [(0, -side % _COARSEST) for side in seen.shape])
    odds = np.zeros((len(padded) // 2, padded.shape[1] // 2), np.float32)
    # Much of a page is blank, so the bands between its paragraphs are left out.
    is_marked = padded.reshape(len(padded) // _COARSEST, -1).max(axis=1) > _BLANK * level
    if (rows := np.convolve(is_marked, np.ones(3))[1:-1].repeat(_COARSEST) > 0).any():
        shares = np.minimum(padded[rows] * np.float32(1 / level), np.float32(_DARKEST))
        odds[rows[::2]] = _log_odds(shares[..., None])[..., 0] - np.log(PEN_WEIGHT)
    return odds[: size[1] // 2, : size[0] // 2]


def _log_odds(darkness: Floats) -> Floats:
    seen = {1: darkness}
    for step in (2, 4, 8, 16):
        seen[step] = _rectified(_convolved(seen[step // 2], f"down{step}", stride=2))
    context = seen[_COARSEST]
    for number in range(WIDE_LAYERS):
        context = context + _rectified(_convolved(context, f"wide{number}"))
    for step in (8, 4, 2):
        rows, columns, _ = context.shape
        fine = seen[step].reshape(rows, 2, 2 * columns, -1)
        fine += _convolved(context, f"up{step}").repeat(2, axis=1)[:, None]
        context = _rectified(_convolved(_rectified(seen[step]), f"mix{step}"))
    return _convolved(context, "verdict")


def _convolved(cells: Floats, layer: str, stride: int = 1) -> Floats:
    weights = _tables()[layer]
    side, outputs = len(weights), weights.shape[-1]
    padded = np.pad(cells, ((1, 1), (1, 1), (0, 0))) if side > 1 else cells
    windows = sliding_window_view(padded, weights.shape[:3])[::stride, ::stride, 0]
    result = np.empty((*windows.shape[:2], outputs), np.float32)
    rows, matrix = _CELLS_AT_ONCE // windows.shape[1] + 1, weights.reshape(-1, outputs)
    biases = np.tile(_tables()[f"{layer}_bias"], (windows.shape[1], 1))
    for top in range(0, len(result), rows):
        strip = result[top : top + rows]
        np.matmul(windows[top : top + rows].reshape(-1, len(matrix)), matrix, out=strip.reshape(-1, outputs))
        strip += biases
    return result


def _rectified(cells: Floats) -> Floats:
    rows = cells.reshape(len(cells), -1)
    cv2.threshold(rows, 0, 0, cv2.THRESH_TOZERO, rows)
    return cells


@cache
def _tables() -> dict[str, Floats]:
    with np.load(FILE) as file:
        return {name: np.ascontiguousarray(table, np.float32) for name, table in file.items()}
