"""Thin strokes to lines one pixel wide, and find where the lines end and cross."""

import cv2
import numpy as np

from sigedge.arrays import Integers, Mask, Pixels

# One bit for each neighbour, anticlockwise from the east, so that a byte describes a neighbourhood.
_NEIGHBOUR_BITS = np.array([[8, 4, 2], [16, 0, 1], [32, 64, 128]], np.float32)
_NEIGHBOURS = (np.arange(256)[:, None] >> np.arange(8) & 1).astype(bool)


def _removable(neighbours: Mask) -> Pixels:
    """Guo and Hall's three conditions, for each of the 256 neighbourhoods."""
    side, corner = neighbours[:, 0::2], neighbours[:, 1::2]
    next_side = np.roll(side, -1, axis=1)
    keeps_connection = (~side & (corner | next_side)).sum(axis=1) == 1
    thickness = np.minimum((side | corner).sum(axis=1), (corner | next_side).sum(axis=1))
    faces_away = (corner[:, 0] | side[:, 1] | ~corner[:, 3]) & side[:, 0]
    removable: Mask = keeps_connection & (thickness >= 2) & (thickness <= 3) & ~faces_away
    return removable.astype(np.uint8)


_REMOVABLE_FROM_EACH_SIDE = (_removable(_NEIGHBOURS), _removable(np.roll(_NEIGHBOURS, 4, axis=1)))


def skeletonise(strokes: Mask) -> Mask:
    """Parallel thinning in two sub-iterations (Guo and Hall, 1989), which keeps every loop and component."""
    lines: Pixels = strokes.astype(np.uint8)
    while True:
        before = cv2.countNonZero(lines)
        for removable in _REMOVABLE_FROM_EACH_SIDE:
            lines = cv2.subtract(lines, cv2.LUT(_neighbourhoods(lines), removable))
        if cv2.countNonZero(lines) == before:
            return lines.astype(bool)


def count_neighbours(mask: Mask) -> Integers:
    """How many of each ink pixel's eight neighbours are ink; 0 on paper."""
    pixels = mask.astype(np.uint8)
    return cv2.LUT(_neighbourhoods(pixels), _NEIGHBOURS.sum(axis=1).astype(np.uint8)) * pixels


def _neighbourhoods(pixels: Pixels) -> Pixels:
    return cv2.filter2D(pixels, -1, _NEIGHBOUR_BITS, borderType=cv2.BORDER_CONSTANT)
