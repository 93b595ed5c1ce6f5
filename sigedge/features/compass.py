"""Which way a signature's strokes run, and where: cheap enough to work out for every turn of the paper."""

import cv2
import numpy as np

from sigedge.arrays import Floats, Integers, Pixels
from sigedge.features.canvas import CELL
from sigedge.features.learned import embedded

LENGTH = 64
DIRECTIONS = 12
STEP = 180 // DIRECTIONS  # degrees
UPRIGHT, ALL_TURNS = np.arange(1), np.arange(2 * DIRECTIONS)
_COLUMNS = np.linspace(-1.8, 1.8, 8, dtype=np.float32)  # in standard deviations of the ink
_ROWS = np.linspace(-1.8, 1.8, 6, dtype=np.float32)


def describe(pixels: Pixels, turns: Integers) -> Floats:
    """One unit vector for each turn of a canvas, given in steps clockwise."""
    return embedded(direction_grids(pixels, turns), "compass", "compass")


def direction_grids(pixels: Pixels, turns: Integers) -> Floats:
    """For each turn, the square root of the share of the edges in each column, row and direction."""
    places, edges = _edges_by_cell(pixels)
    share = edges.sum(axis=1) / edges.sum()
    places = np.exp(1j * np.radians(STEP * turns)).astype(np.complex64)[:, None] * (places - share @ places)
    across, down = _nearness(places.real, share, _COLUMNS), _nearness(places.imag, share, _ROWS)
    grids = (across[:, :, None] * down[:, None]).reshape(len(turns), -1, len(share)) @ edges
    rolled = [
        np.roll(grid, turn, axis=1).ravel() / grid.sum() for grid, turn in zip(grids, turns, strict=True)
    ]
    return np.asarray(np.sqrt(rolled))


def _nearness(positions: Floats, share: Floats, centres: Floats) -> Floats:
    standard = positions / (np.sqrt(positions**2 @ share)[:, None] + 0.01)
    distances = (standard[:, None] - centres[:, None]) / (0.6 * (centres[1] - centres[0]))
    return np.asarray(np.exp(-0.5 * np.minimum(distances**2, 30)))  # beyond that, slow subnormal numbers


def _edges_by_cell(pixels: Pixels) -> tuple[Floats, Floats]:
    """The cells that hold an edge, as column + i·row, and how much of it runs in each direction."""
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
    places = cells % width + 1j * (cells // width)
    return places.astype(np.complex64), edges.reshape(-1, DIRECTIONS)[cells].astype(np.float32)
