"""The coarse look of a whole signature as one short vector: which way its strokes run, and where."""

import cv2
import numpy as np

from sigedge.arrays import Floats, Pixels
from sigedge.features.canvas import CELL
from sigedge.features.learned import tables

LENGTH = 128
DIRECTIONS = 12
_COLUMNS = np.linspace(-1.9, 1.9, 12, dtype=np.float32)  # in standard deviations of the ink
_ROWS = np.linspace(-1.9, 1.9, 7, dtype=np.float32)


def outline(pixels: Pixels) -> Floats:
    """A unit vector, in which the ways that one writer's signings differ are scaled down."""
    weights = tables("outline")
    vector: Floats = (direction_grid(pixels).ravel() - weights["mean"]) @ weights["projection"]
    return vector / np.linalg.norm(vector)


def direction_grid(pixels: Pixels) -> Floats:
    """Columns by rows by directions, each the square root of its share of the edges."""
    places, edges = _edges_by_cell(pixels)
    share = edges.sum(axis=1) / edges.sum()
    places = places - share @ places
    places /= np.sqrt(share @ places**2) + 0.01
    across = np.exp(-0.5 * ((places[:, :1] - _COLUMNS) / 0.22) ** 2)
    down = np.exp(-0.5 * ((places[:, 1:] - _ROWS) / 0.4) ** 2)
    grid = across.T @ (down[:, :, None] * edges[:, None]).reshape(len(places), -1)
    shares: Floats = np.sqrt(grid / grid.sum()).reshape(len(_COLUMNS), len(_ROWS), DIRECTIONS)
    return shares


def _edges_by_cell(pixels: Pixels) -> tuple[Floats, Floats]:
    """The cells that hold an edge, as (column, row), and how much of it runs in each direction."""
    smooth = cv2.GaussianBlur(pixels.astype(np.float32), (5, 5), 0.8)
    strength, angle = cv2.cartToPolar(cv2.Sobel(smooth, -1, 1, 0), cv2.Sobel(smooth, -1, 0, 1))
    on_edge = np.flatnonzero(strength >= 0.2 * strength.max())
    strength, direction = strength.ravel()[on_edge], angle.ravel()[on_edge] * (DIRECTIONS / np.pi)
    rows, columns = np.divmod(on_edge, pixels.shape[1])
    width = pixels.shape[1] // CELL
    first_bin, size = (
        (rows // CELL * width + columns // CELL) * DIRECTIONS,
        pixels.size // CELL**2 * DIRECTIONS,
    )
    lower = direction.astype(int)
    upper_part = strength * (direction - lower)
    edges = np.bincount(first_bin + lower % DIRECTIONS, strength - upper_part, size)
    edges += np.bincount(first_bin + (lower + 1) % DIRECTIONS, upper_part, size)
    cells = np.flatnonzero(np.bincount(first_bin // DIRECTIONS))
    places = np.column_stack([cells % width, cells // width])
    return places.astype(np.float32), edges.reshape(-1, DIRECTIONS)[cells].astype(np.float32)
