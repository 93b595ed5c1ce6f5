"""Leave only handwriting: take out rules, printed text, the paper's pattern and show-through."""

import cv2
import numpy as np

from sigedge.arrays import Pixels
from sigedge.imaging.erasing import erase
from sigedge.imaging.lettering import find_lettering
from sigedge.imaging.lines import Line
from sigedge.imaging.marks import Marks
from sigedge.imaging.masks import widened
from sigedge.imaging.rules import find_rules, has_rules, printed_by

_CROWDED = 45  # strokes and loops; more than nearly any signature has
_TILES = 7


def handwriting(darkness: Pixels) -> Marks | None:
    """Each step runs only where a quick look finds something for it to do. None where nothing is left."""
    marks = Marks.of(darkness)
    if marks and (_is_crowded(marks) or has_rules(darkness, marks)):
        rules = find_rules(darkness, max(marks.pixels.shape))
        marks = Marks.of(_without_pattern(without_rules(darkness, rules)))
    for _ in range(2):  # with black print gone, pencil and grey print come into view
        if not marks or not (is_print := find_lettering(marks)).any():
            break
        marks = Marks.of(marks.without(is_print))
    return marks


def without_rules(darkness: Pixels, rules: list[Line]) -> Pixels:
    if not rules:
        return darkness
    return erase(
        darkness, printed_by(rules, darkness.shape), float(np.median([rule.width for rule in rules]))
    )


def _is_crowded(marks: Marks) -> bool:
    return (
        marks.is_stroke.sum() + sum(len(hole) > 16 for hole in marks.holes) > _CROWDED
        or len(marks.outlines) > 8 * _CROWDED
    )


def _without_pattern(darkness: Pixels) -> Pixels:
    """A pattern, or print on the other side, is fainter than the ink and about as dark everywhere."""
    smooth = cv2.blur(darkness, (3, 3))
    tiles = [tile for row in np.array_split(smooth, _TILES) for tile in np.array_split(row, _TILES, axis=1)]
    peaks = np.array([tile.max() for tile in tiles])
    ink = np.median(smooth[smooth >= 0.6 * peaks.max()])
    is_covered = np.array([np.mean(tile > peak / 2) > 0.08 for tile, peak in zip(tiles, peaks, strict=True)])
    faint = peaks[is_covered & (peaks < 0.75 * ink) & (peaks > 0.15 * ink)]
    if len(faint) < len(peaks) / 4:
        return darkness
    return np.where(widened(smooth > np.percentile(faint, 75) + 2, 1), darkness, 0)
