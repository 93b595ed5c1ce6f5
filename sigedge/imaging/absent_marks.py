"""What an invigilator puts in an absentee's row: a dash, a word, or a word between dashes, as in "— ab —".

Each function takes the ink of one cell, and lengths are in heights of that cell.
"""

from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

import cv2
import numpy as np

from sigedge.arrays import Mask
from sigedge.imaging.absent_words import spells_absent
from sigedge.imaging.marks import widened
from sigedge.imaging.tables import EDGE_PIXELS, edges_of

_SHORTEST_DASH, _THICKEST = 0.25, 0.25
_STEEPEST = 0.3  # a dash's slope
_SMALL = (1.8, 0.72)  # across and down: little but a remark is written so small
_WIDEST_WORD, _WIDEST_ABBREVIATION = 3.5, 2
_LEAST_LINE, _MOST_LINE = 0.5, 6  # in an abbreviation


class _Dash(NamedTuple):
    left: int
    right: int
    level: float
    is_free: bool  # it is a stroke of its own


def is_struck(cell: Mask) -> bool:
    """There is a long dash, and nothing else."""
    dashes = [each for each in _dashes(cell) if each.is_free and each.right - each.left > len(cell) / 2]
    return bool(dashes) and _line(_without(cell, dashes)) < _LEAST_LINE


def is_absence(cell: Mask) -> bool:
    """Beyond doubt."""
    dashes = _dashes(cell)
    if any(_hold_a_word(cell, *pair) for pair in combinations(dashes, 2)):
        return True
    is_whole = not cell[[0, -1]].any()  # a slice of a signature can be like anything
    return is_whole and _spells(_without(cell, dashes), plainly=True)


def may_be_absence(cell: Mask) -> bool:
    """A neighbour's stroke can spoil the word, so a dash that stands beside any writing makes it doubtful."""
    dashes, height = _dashes(cell), len(cell)
    word = _without(cell, dashes)
    long = [each for each in dashes if each.right - each.left > 0.6 * height]
    return (
        _is_small(word)
        or (any(each.is_free for each in long) and _line(cell) < 1.5 * _MOST_LINE)
        or any(each.is_free and _stands_beside(cell, each) for each in long)
        or any(
            _are_in_line(one, other, height) and (one.is_free or other.is_free or {one, other} <= {*long})
            for one, other in combinations(dashes, 2)
        )
        or _spells(word, plainly=False)
    )


def _stands_beside(cell: Mask, dash: _Dash) -> bool:
    """At the level of the writing, and not over or under it as an underline is."""
    is_covered = _without(cell, [dash])[:, dash.left : dash.right].any(axis=0)
    return 0.3 < dash.level / len(cell) < 0.7 and bool(is_covered.mean() < 0.5)


def _is_small(cell: Mask) -> bool:
    size = np.array(cv2.boundingRect(cell.view(np.uint8))[2:]) / len(cell)
    return bool((size < _SMALL).all() and _line(cell) > _LEAST_LINE and not cell[[0, -1]].any())


def _spells(word: Mask, *, plainly: bool) -> bool:
    return _line(word) > _LEAST_LINE and spells_absent(word, plainly=plainly)


def _line(cell: Mask) -> float:
    return np.count_nonzero(edges_of(cell)) / (EDGE_PIXELS * len(cell))


def _without(cell: Mask, dashes: list[_Dash]) -> Mask:
    rest = cell.copy()
    for dash in dashes:
        if dash.is_free:
            rest[_around(dash.level, 0.25 * len(cell)), max(dash.left - 3, 0) : dash.right + 3] = False
    return rest


def _around(level: float, reach: float) -> slice:
    return slice(max(round(level - reach), 0), round(level + reach))


def _are_in_line(one: _Dash, other: _Dash, height: int) -> bool:
    """With room for a word between them."""
    gap = (other.left - one.right) / height
    return _SHORTEST_DASH < gap < _WIDEST_WORD and abs(one.level - other.level) < 0.3 * height


def _hold_a_word(cell: Mask, one: _Dash, other: _Dash) -> bool:
    """With little else in the row. Many a signature begins and ends in a level stroke, but joined to it."""
    height, middle = len(cell), cell[_around(one.level, 0.25 * len(cell))]
    if not _are_in_line(one, other, height) or middle[:, one.left : other.right].sum() < 0.85 * middle.sum():
        return False
    word = np.ascontiguousarray(cell[:, one.right : other.left])
    is_short = word.shape[1] < _WIDEST_ABBREVIATION * height and _LEAST_LINE < _line(word) < _MOST_LINE
    if one.is_free and other.is_free and is_short:
        return True
    return _spells(word, plainly=not (one.is_free or other.is_free))


def _dashes(cell: Mask) -> list[_Dash]:
    """From the left. One at the very top or bottom is more likely the remains of a rule."""
    height, rest = len(cell), cell.copy()
    found = []
    for stroke, left, width, level in _strokes(cell):
        if width > _SHORTEST_DASH * height and _is_straight(stroke[:, left : left + width]):
            found.append(_Dash(left, left + width, level, is_free=True))
            rest &= ~stroke
    return sorted(each for each in [*found, *_joined_dashes(rest)] if 0.1 < each.level / height < 0.9)


def _is_straight(stroke: Mask) -> bool:
    """And level, and thin all along. A flat signature has a kink or a loop somewhere."""
    y, x = np.nonzero(stroke)
    slope, level = np.polyfit(x, y, 1)
    is_thin = np.ptp(y - slope * x - level) < _THICKEST * len(stroke)
    return bool(is_thin and abs(slope) < _STEEPEST and not stroke[[0, -1]].any())


def _joined_dashes(cell: Mask) -> Iterator[_Dash]:
    """Each level part of a stroke, if it is alone in its stretch of the row."""
    height = len(cell)
    length = max(round(1.2 * _SHORTEST_DASH * height), 3) | 1
    thick = cv2.dilate(cell.view(np.uint8), np.ones((5, 1), np.uint8))  # a dash may slope
    flat = cv2.morphologyEx(thick, cv2.MORPH_OPEN, np.ones((1, length), np.uint8))
    for stroke, left, width, level in _strokes(flat.view(bool)):
        beside = np.s_[_around(level, 0.25 * height), left : left + width]
        alone = left + np.flatnonzero(~(cell & ~widened(stroke, 1))[beside].any(axis=0))
        if stroke.sum() / width < 0.3 * height and len(alone) >= max(length, 0.55 * width):
            yield _Dash(int(alone[0]), int(alone[-1]) + 1, level, is_free=False)


def _strokes(cell: Mask) -> Iterator[tuple[Mask, int, int, float]]:
    """Each with its left end, its width and its level."""
    count, strokes, stats, middles = cv2.connectedComponentsWithStats(cell.view(np.uint8))
    for number in range(1, count):
        left, _, width, *_ = stats[number].tolist()
        yield strokes == number, left, width, float(middles[number, 1])
