"""Thin strokes to lines one pixel wide, and find where the lines end and cross."""

import cv2
import numpy as np

from sigedge.arrays import Integers, Mask, Pixels

# One bit for each neighbour, anticlockwise from the east, so that a byte describes a neighbourhood.
_NEIGHBOUR_BITS = np.array([[8, 4, 2], [16, 0, 1], [32, 64, 128]], np.uint8)
_NEIGHBOURS = (np.arange(256)[:, None] >> np.arange(8) & 1).astype(bool)


def _removable(neighbours: Mask) -> Mask:
    """Guo and Hall's three conditions, for each of the 256 neighbourhoods."""
    side, corner = neighbours[:, 0::2], neighbours[:, 1::2]
    next_side = np.roll(side, -1, axis=1)
    keeps_connection = (~side & (corner | next_side)).sum(axis=1) == 1
    thickness = np.minimum((side | corner).sum(axis=1), (corner | next_side).sum(axis=1))
    faces_away = (corner[:, 0] | side[:, 1] | ~corner[:, 3]) & side[:, 0]
    return np.asarray(keeps_connection & (thickness >= 2) & (thickness <= 3) & ~faces_away)


_REMOVABLE_FROM_EACH_SIDE = (_removable(_NEIGHBOURS), _removable(np.roll(_NEIGHBOURS, 4, axis=1)))


def skeletonise(strokes: Mask) -> Mask:
    """Parallel thinning in two sub-iterations (Guo and Hall, 1989), which keeps every loop and component."""
    lines = np.pad(strokes, 1)
    codes, ink = _neighbourhoods(lines).ravel(), np.flatnonzero(lines)
    # A removed pixel clears one bit in each neighbour's byte, so the paper is never scanned again.
    offsets = (np.arange(-1, 2)[:, None] * lines.shape[1] + np.arange(-1, 2)).ravel()
    count_before = 0
    while len(ink) != count_before:
        count_before = len(ink)
        for removable in _REMOVABLE_FROM_EACH_SIDE:
            goes = removable.take(codes[ink])
            removed, ink = ink[goes], ink[~goes]
            lines.put(removed, False)
            for offset, bit in zip(offsets, _NEIGHBOUR_BITS.flat, strict=True):
                codes[removed - offset] -= bit
    return lines[1:-1, 1:-1]


def count_neighbours(mask: Mask) -> Integers:
    """How many of each ink pixel's eight neighbours are ink; 0 on paper."""
    return cv2.LUT(_neighbourhoods(mask), _NEIGHBOURS.sum(axis=1).astype(np.uint8)) * mask


def _neighbourhoods(mask: Mask) -> Pixels:
    return cv2.filter2D(
        mask.astype(np.uint8), -1, _NEIGHBOUR_BITS.astype(np.float32), borderType=cv2.BORDER_CONSTANT
    )
