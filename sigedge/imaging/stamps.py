"""Separate inks by colour, and take away those that hold no handwriting: stamps, and print."""

import cv2
import numpy as np

from sigedge.arrays import Floats, Mask, Pixels
from sigedge.imaging.cleaning import handwriting
from sigedge.imaging.erasing import erase
from sigedge.imaging.grouping import groups_of
from sigedge.imaging.marks import FAINTEST_INK, Marks
from sigedge.imaging.masks import widened
from sigedge.imaging.tone import grey_of

_MOST_INKS = 3
_MOST_INKED = 0.4  # of a picture; more is not writing, and takes long to sort
_DISTINCT = 0.13  # between the hues of two inks
_BORDERED = 0.7  # the share of a stamp's circumference that is inked


def without_stamps(darkness: Pixels) -> Pixels:
    """Grey darkness from that of each colour."""
    if darkness.ndim == 2:
        return darkness
    grey = grey_of(darkness)
    is_inked = grey > max(FAINTEST_INK, 0.3 * cv2.blur(grey, (3, 3)).max())
    if is_inked.mean() > _MOST_INKED:
        return grey
    # Cameras and JPEG keep colour less sharply than tone.
    smooth = cv2.blur(darkness, (3, 3))
    inks = _inks(_hues(smooth[is_inked]))
    if len(inks) < 2:
        return grey
    is_marked = grey > FAINTEST_INK // 2
    labels = np.full(grey.shape, -1, np.int8)
    labels[is_marked] = np.linalg.norm(_hues(smooth[is_marked])[:, None] - inks, axis=2).argmin(axis=1)
    layers = [grey * (labels == number) for number in range(len(inks))]
    written, marked = np.array([_lengths(layer) for layer in layers]).T
    is_print = (written < 0.4 * written.max()) & (written < 0.4 * marked)
    is_print &= marked < 12 * written.max()  # a ringed signature must not give way to crumbs of print
    if not is_print.any():
        return grey
    is_printed = np.isin(labels, np.flatnonzero(is_print))
    # The edge of a stroke often has another hue than its middle, and is not another ink.
    near_writing = widened(is_inked & ~is_printed, 2)
    if near_writing[is_printed & is_inked].mean() > 0.6:
        return grey
    return erase(grey, grey * is_printed, 3)


def _hues(colours: Pixels) -> Floats:
    """The share of its darkness that is in each channel, which does not change as an ink fades."""
    hues: Floats = colours / np.maximum(colours.sum(axis=1, keepdims=True, dtype=np.float32), 1)
    return hues


def _inks(hues: Floats) -> Floats:
    """The most crowded hue, then the most crowded that is unlike it, and so on."""
    hues = hues[:: len(hues) // 400 + 1]
    distances = np.linalg.norm(hues[:, None] - hues, axis=2)
    crowds = (distances < _DISTINCT / 3).mean(axis=1) if len(hues) else np.zeros(0)
    inks: list[int] = []
    while len(inks) < _MOST_INKS and crowds.max(initial=0) > 0.05:
        inks.append(int(crowds.argmax()))
        crowds[distances[inks[-1]] < _DISTINCT] = 0
    return hues[inks]


def _lengths(layer: Pixels) -> tuple[float, float]:
    """Of one ink's free strokes, which a stamp's letters and border are not, and of all its marks."""
    whole = Marks.of(layer)
    if not whole:
        return 0, 0
    marks, written = handwriting(layer), 0.0
    if marks and (groups := groups_of(marks)) and not _is_bordered(marks, groups[0]):
        written = marks.lengths[groups[0] & (marks.sizes > 6 * marks.pen_width)].sum()
    return written, whole.lengths.sum()


def _is_bordered(marks: Marks, group: Mask) -> bool:
    hull = cv2.convexHull(np.concatenate([marks.outlines[i] for i in np.flatnonzero(group)]))
    rim = cv2.polylines(np.zeros_like(marks.pixels), [hull], True, 1)
    return cv2.mean(cv2.dilate(marks.pixels, np.ones((7, 7), np.uint8)).clip(max=1), rim)[0] > _BORDERED
