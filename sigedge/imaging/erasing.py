"""Take print away and leave the strokes that cross it."""

from functools import cache

import cv2
import numpy as np

from sigedge.arrays import Pixels
from sigedge.imaging.masks import pieces, widened

_FAINTEST_PRINT = 8
_DIRECTIONS = 12


def erase(darkness: Pixels, printed: Pixels, thickness: float) -> Pixels:
    """`printed` is the most darkness that print accounts for at each pixel, in lines of this thickness.

    A pixel under print is ink if it is darker than that, or if a stroke runs in at one side and out at
    the other.
    """
    is_bare = printed < _FAINTEST_PRINT
    shows_through = darkness > cv2.convertScaleAbs(printed, alpha=1.08, beta=16)
    kept = darkness * (is_bare | shows_through)
    beside = darkness * (is_bare | (shows_through & (printed < darkness // 2)))
    faint = max(2 * _FAINTEST_PRINT, min(int(beside.max()) // 6, 30))
    reach = min(round(thickness) + 4, 24)
    crossings = widened(widened(beside > faint, 2) & ~is_bare, reach + 4).view(np.uint8)
    for outline in cv2.findContours(crossings, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        left, top, width, height = cv2.boundingRect(outline)
        near = np.s_[top : top + height, left : left + width]
        kept[near] = np.maximum(kept[near], np.minimum(darkness[near], _continued(beside[near], reach)))
    # Slivers, where print was darker than expected, touch no ink beside it.
    labels = pieces(kept > faint)
    is_attached = np.bincount(labels[beside > faint], minlength=labels.max() + 1) > 3
    is_attached[0] = True
    return np.where(is_attached[labels], kept, 0)


def _continued(strokes: Pixels, reach: int) -> Pixels:
    """Strokes carried straight on across gaps."""
    strokes = np.pad(strokes, reach)  # OpenCV takes what is past the border for ink
    continued = np.zeros_like(strokes)
    for step in range(_DIRECTIONS):
        joined = cv2.morphologyEx(strokes, cv2.MORPH_CLOSE, _bar(reach, step))
        # Only a stroke going this way is longer than the gap; two neighbours bridged slantwise are not.
        continued = cv2.max(continued, cv2.morphologyEx(joined, cv2.MORPH_OPEN, _bar(reach + 2, step)))
    return continued[reach:-reach, reach:-reach]


@cache
def _bar(reach: int, step: int) -> Pixels:
    bar = np.zeros((2 * reach + 1, 2 * reach + 1), np.uint8)
    places = np.arange(-reach, reach + 1) * np.exp(1j * np.pi * step / _DIRECTIONS)
    bar[reach + places.imag.round().astype(int), reach + places.real.round().astype(int)] = 1
    return bar
