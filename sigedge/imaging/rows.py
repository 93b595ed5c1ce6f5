"""Part the writing in a column of low rows, where a signature may run over its neighbours.

Lengths are in heights of a row.
"""

from collections.abc import Sequence
from enum import Enum, auto
from itertools import combinations
from typing import NamedTuple

import cv2
import numpy as np

from sigedge.arrays import Floats, Integers, Mask, Pixels
from sigedge.imaging.absent_words import is_written_in, spells_absent
from sigedge.imaging.grid import flat_cell
from sigedge.imaging.marks import pieces, widened
from sigedge.imaging.tables import StrokesInCells, cell_picture, inked
from sigedge.imaging.tone import grey_of

_CORE = 0.3  # of a stroke's darkness; the fainter rim is blur, which joins strokes that do not touch
_SPECK = 8  # pixels
_OTHER_PEN = 0.07  # between the hues of two inks
_SLIGHT = 0.5  # of line, which is a speck or the end of a neighbour's stroke
_CROWDED = 2.0  # of other rows' line in a row's middle, which could hide a small signature
_WORD_HEIGHT = 1.05  # a remark is seldom written higher
_DASH, _WIDEST_WORD = 0.3, 3.5
_LONGEST_DASH = 2.2  # a longer one underlines a signature, or heads its letters
_SHARPENING, _BLUR = 3, 2  # the strength and the radius of the unsharp mask, on the enlarged picture

_Dash = tuple[int, int, float]  # its start, its end and its height in the cell


class Written(Enum):
    NOTHING = auto()
    ABSENCE = auto()  # a short word between dashes
    LITTLE = auto()  # a small signature, a remark or a dash
    SOMETHING = auto()  # higher than a remark usually is
    UNCLEAR = auto()  # its ink cannot be told from its neighbours'


class RowWriting(NamedTuple):
    picture: Pixels
    written: Written

    @property
    def is_signed(self) -> bool:
        """To judge by its ink alone."""
        return self.written in (Written.LITTLE, Written.SOMETHING) and is_written_in(self.picture)


def part_rows(darkness: Pixels, boxes: Sequence[Floats], others: Sequence[Floats]) -> list[RowWriting]:
    """`boxes` are the cells to sign in, from the top, and `others` the rest. The rules have been erased."""
    grey = grey_of(darkness)
    is_inked = inked(grey) & (cv2.blur(grey, (2, 2)) > _CORE * cv2.dilate(grey, np.ones((5, 5), np.uint8)))
    page = StrokesInCells(_without_specks(is_inked), [*boxes, *others])
    owners = page.owners(list(range(1, len(boxes) + 1)))
    if darkness.ndim == 3:
        _part_by_pen(darkness, owners, boxes)
    return [
        RowWriting(
            _sharpened(cell_picture(darkness, owners, number, box)), _written(page, owners, number, box)
        )
        for number, box in enumerate(boxes, 1)
    ]


def _without_specks(is_inked: Mask) -> Mask:
    strokes = pieces(is_inked)
    return np.asarray(is_inked & (np.bincount(strokes[is_inked], minlength=1) >= _SPECK)[strokes])


def _around(box: Floats) -> tuple[slice, slice]:
    (left, top), (right, bottom), height = box.min(axis=0), box.max(axis=0), box[3, 1] - box[0, 1]
    return np.s_[
        max(int(top - 1.5 * height), 0) : int(bottom + 1.5 * height),
        max(int(left - height), 0) : int(right + height),
    ]


def _part_by_pen(darkness: Pixels, owners: Integers, boxes: Sequence[Floats]) -> None:
    """A row takes back from its neighbours whatever is in its own colour, and joined to its own strokes."""
    for number, box in enumerate(boxes, 1):
        near = _around(box)
        smooth, own = cv2.blur(darkness[near], (5, 5)).astype(np.float32), owners[near]
        hues = (smooth[..., 0] - smooth[..., 2]) / np.maximum(smooth.sum(axis=2), 1)
        for other in (number - 1, number + 1):
            if not (1 <= other <= len(boxes) and (own == number).any() and (own == other).any()):
                continue
            mine, theirs = np.median(hues[own == number]), np.median(hues[own == other])
            if abs(mine - theirs) > _OTHER_PEN:
                is_like = (own == other) & (abs(hues - mine) < 0.6 * abs(hues - theirs))
                parts = pieces(is_like)
                own[is_like & np.isin(parts, parts[widened(own == number, 6)])] = number


def _written(page: StrokesInCells, owners: Integers, number: int, box: Floats) -> Written:
    near, height = _around(box), float(np.linalg.norm(box[3] - box[0]))
    is_own, in_band = owners[near] == number, page.bands[near] == number
    is_inked = page.strokes[near] > 0
    own, own_in_band = _line(is_own, is_inked) / height, _line(is_own & in_band, is_inked) / height
    if own_in_band < _SLIGHT / 2 and own < 2 * _SLIGHT:
        return Written.UNCLEAR if _line(is_inked & in_band, is_inked) / height > _CROWDED else Written.NOTHING
    corner = (near[1].start, near[0].start)
    if remark := _with_dashes(flat_cell(is_own.view(np.uint8), box - corner) > 0):
        return remark
    # A signature that touches no other is all in one row's hands, and stands across that row's middle.
    is_cut = np.isin(page.strokes[near], page.strokes[near][is_inked & ~is_own]) & is_own
    if _line(is_own & in_band & ~is_cut, is_inked) / height < _SLIGHT and own_in_band < _CROWDED:
        return Written.UNCLEAR if is_cut.any() or own > 2 * _CROWDED else Written.LITTLE
    rows = np.nonzero(is_own)[0]
    return (
        Written.SOMETHING if np.ptp(np.percentile(rows, [1, 99])) > _WORD_HEIGHT * height else Written.LITTLE
    )


def _line(is_chosen: Mask, is_inked: Mask) -> float:
    """In pixels, from the length of its two edges."""
    is_edge = is_inked & ~cv2.erode(is_inked.view(np.uint8), np.ones((3, 3), np.uint8)).view(bool)
    return np.count_nonzero(is_chosen & is_edge) / 2.5


def _with_dashes(cell: Mask) -> Written | None:
    """A neighbour's stroke may spoil a remark, so a dash that stands apart makes any writing doubtful."""
    if _is_between_dashes(cell, dashes := _dashes(cell)):
        return Written.ABSENCE
    height, rest = len(cell), cell.copy()
    reach = round(0.12 * height)
    dashes = [each for each in dashes if 0.6 < (each[1] - each[0]) / height < _LONGEST_DASH]
    if any(_are_in_line(*pair, height) for pair in combinations(dashes, 2)):
        return Written.UNCLEAR
    for left, right, level in dashes:
        is_bare = np.count_nonzero(cell[max(round(level) - reach, 0) : round(level) + reach], axis=0) == 0
        beyond = is_bare[max(left - reach, 0) : left + 1], is_bare[right - 1 : right + reach]
        if all(each.any() for each in beyond):
            rest[:, max(left - 3, 0) : right + 3] = False
    if np.array_equal(rest, cell) or _line(rest, rest) < _SLIGHT * height:
        return None
    return Written.ABSENCE if spells_absent(rest, plainly=True) else Written.UNCLEAR


def _are_in_line(one: _Dash, other: _Dash, height: int) -> bool:
    """With room for a word between them."""
    return 0.3 < (other[0] - one[1]) / height < _WIDEST_WORD and abs(one[2] - other[2]) < 0.3 * height


def _is_between_dashes(cell: Mask, dashes: list[_Dash]) -> bool:
    """Two level dashes in line, with a short word between them and little else in the row."""
    height = len(cell)
    for one, other in combinations(dashes, 2):
        if not _are_in_line(one, other, height):
            continue
        (left, start, level), (end, right, _) = one, other
        middle = cell[max(round(level - 0.25 * height), 0) : round(level + 0.25 * height)]
        if np.count_nonzero(middle[:, left:right]) < 0.85 * np.count_nonzero(middle):
            continue
        word = cell[:, start:end]
        gaps = np.flatnonzero(~middle[:, start:end].any(axis=0))
        is_apart = len(gaps) and gaps[0] < 0.15 * height and gaps[-1] > end - start - 0.15 * height
        is_short = end - start < 2 * height and _line(word, word) < 6 * height
        if word.any() and ((is_apart and is_short) or spells_absent(word)):
            return True
    return False


def _dashes(cell: Mask) -> list[_Dash]:
    """Each level stroke that is alone in its stretch of the row's middle."""
    height = len(cell)
    length = max(round(_DASH * height), 3) | 1
    level = cv2.morphologyEx(
        cv2.dilate(cell.view(np.uint8), np.ones((3, 1), np.uint8)),
        cv2.MORPH_OPEN,
        np.ones((1, length), np.uint8),
    )
    _, strokes, stats, middles = cv2.connectedComponentsWithStats(level)
    found = []
    for number, ((left, _, width, _, area), (_, y)) in enumerate(zip(stats[1:], middles[1:], strict=True), 1):
        beside = np.s_[max(round(y - 0.25 * height), 0) : round(y + 0.25 * height), left : left + width]
        is_alone = ~(cell[beside] & ~widened(strokes[beside] == number, 1)).any(axis=0)
        if (
            0.15 < y / height < 0.85
            and area / width < 0.25 * height
            and is_alone.sum() >= max(length, 0.55 * width)
        ):
            alone = left + np.flatnonzero(is_alone)
            found.append((int(alone[0]), int(alone[-1]) + 1, float(y)))
    return sorted(found)


def _sharpened(picture: Pixels) -> Pixels:
    """A whole page leaves each signature few pixels, and blur fills its loops as no specimen's are."""
    darkness = cv2.resize(
        255 - grey_of(picture).astype(np.float32), None, fx=2, fy=2, interpolation=cv2.INTER_CUBIC
    )
    sharp = cv2.addWeighted(
        darkness, 1 + _SHARPENING, cv2.GaussianBlur(darkness, (0, 0), _BLUR), -_SHARPENING, 0
    )
    return np.asarray(255 - sharp.clip(0) * min(1, 240 / max(sharp.max(), 1)), np.uint8)
