"""Leave only handwriting: take out rules, printed text, the paper's pattern and show-through."""

import cv2
import numpy as np

from sigedge.arrays import Floats, Pixels
from sigedge.imaging.erasing import erase
from sigedge.imaging.lettering import Row, find_lettering
from sigedge.imaging.lines import Line, points_of
from sigedge.imaging.marks import Marks
from sigedge.imaging.masks import widened
from sigedge.imaging.rules import find_rules, has_rules, printed_by

_CROWDED = 45  # strokes and loops; more than nearly any signature has
_TILES = 7


def handwriting(darkness: Pixels) -> Marks | None:
    """Costs little unless a quick look finds print. None where nothing is left."""
    marks = Marks.of(darkness)
    if not marks:
        return None
    # Print seldom comes alone, so lettering is a reason to look harder for rules.
    if not (_is_crowded(marks) or has_rules(darkness, marks) or find_lettering(marks)):
        return marks
    rules = find_rules(darkness, max(marks.pixels.shape))
    marks = Marks.of(_without_pattern(without_rules(darkness, rules)))
    for _ in range(3):  # with black print gone, pencil and grey print come into view
        if not marks or not (rows := find_lettering(marks)):
            break
        marks = Marks.of(_without_lettering(marks, rows))
    return marks


def _without_lettering(marks: Marks, rows: list[Row]) -> Pixels:
    boxes = (marks.box(row.chosen) for row in rows)
    levels = [int(marks.pixels[top:bottom, left:right].max()) for left, top, right, bottom in boxes]
    # Beside black print, pencil breaks into crumbs that can pass for a row.
    rows = [row for row, level in zip(rows, levels, strict=True) if level > 0.6 * max(levels)]
    darkness = marks.without(np.any([row.chosen for row in rows], axis=0))
    bands = [row.band + complex(*marks.origin) for row in rows if row.band is not None]
    return _without_caught_letters(darkness, marks.darkness, bands) if bands else darkness


def _without_caught_letters(darkness: Pixels, with_letters: Pixels, bands: list[Floats]) -> Pixels:
    """Letters that a signature runs into are left behind. A row is thickly inked there, unlike where a
    stroke merely crosses it."""
    in_row, in_line = np.zeros_like(darkness), np.zeros_like(darkness)
    for band in bands:
        onward = 10 * (band[3] - band[0]) * -1j * np.array([-1, 1, 1, -1])
        cv2.fillPoly(in_row, [points_of(band)], 1)
        cv2.fillPoly(in_line, [points_of(band + onward)], 1)
    height = round(np.median([abs(band[3] - band[0]) for band in bands]))
    left_over, room = (
        cv2.boxFilter(layer, cv2.CV_32F, (height, height)) for layer in (darkness * in_line, in_line)
    )
    is_caught = (left_over > cv2.mean(with_letters, in_row)[0] * room) & (in_line > 0)
    if not is_caught.any():
        return darkness
    return erase(darkness, 255 * in_line * widened(is_caught, height // 3), height)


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
