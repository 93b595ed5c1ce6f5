"""Part the writing in a column of low rows, where a signature may run over its neighbours.

Lengths are in heights of a row. In a very tall row, they are in heights of a usual one.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple, Self

import cv2
import numpy as np

from sigedge.arrays import Floats, Integers, Mask, Pixels
from sigedge.imaging.absent_marks import is_absence, is_struck, may_be_absence
from sigedge.imaging.grid import flat_cell
from sigedge.imaging.marks import pieces, widened
from sigedge.imaging.tables import EDGE_PIXELS, StrokesInCells, cell_picture, edges_of, inked
from sigedge.imaging.tone import grey_of, local_grain

_CORE = 0.3  # of a stroke's darkness; the fainter rim is blur, which joins strokes that do not touch
_SPECK = 8  # pixels
_ABOVE_GRAIN, _SURELY_INK = 3, 40  # times the paper's grain; and a darkness
_OTHER_PEN = 0.07  # between the hues of two inks
_SLIGHT = 0.5  # of line, which is a speck or the end of a neighbour's stroke
_INTRUDING = 0.35  # of others' line in a row's middle, or one stroke across it: it could be this row's
_CENTRED, _DENSE = 1.25, 6.5  # of line in a row's middle make it signed: of centred strokes, or of any
_LETTERS = 4  # strokes side by side, which are writing and no neighbour's loop
_OFF_CENTRE = 0.35
_TALLEST = 2.4  # a stroke that runs further both ways is more likely two
_ROWS_ACROSS = 13  # a table is about as wide as this many of the tallest usual rows, which are 13 mm
_BREAK = 4  # pixels, by which erasing a rule can shorten each end of a stroke that crosses it
_SHARPENING, _BLUR = 2, 2  # the strength and the radius of the unsharp mask, on the enlarged picture


class Written(Enum):
    NOTHING = auto()
    ABSENCE = auto()  # such as "absent", or a short word between dashes
    SIGNATURE = auto()
    REMARK = auto()  # it may be one, or a signature
    ENTANGLED = auto()  # its ink cannot be told from its neighbours'


class RowWriting(NamedTuple):
    picture: Pixels
    written: Written


def part_rows(darkness: Pixels, boxes: Sequence[Floats], others: Sequence[Floats]) -> list[RowWriting]:
    """`boxes` are the cells to sign in, from the top, and `others` the rest. The rules have been erased."""
    page = StrokesInCells(_ink(grey_of(darkness)), [*boxes, *others])
    owners = page.owners(list(range(1, len(boxes) + 1)))
    other_pens = [_part_by_pen(darkness, owners, number, box) for number, box in enumerate(boxes, 1)]
    usual_height = float(np.ptp(np.concatenate([*boxes, *others])[:, 0])) / _ROWS_ACROSS
    return [
        RowWriting(
            _sharpened(cell_picture(darkness, owners, number, box)),
            _RowInk.of(page, owners, number, box, other_pens[number - 1], usual_height).written(),
        )
        for number, box in enumerate(boxes, 1)
    ]


def _ink(grey: Pixels) -> Mask:
    """The cores of the strokes, without specks and the paper's grain."""
    smooth = cv2.blur(grey, (2, 2))
    is_inked = inked(grey) & (smooth > _CORE * cv2.dilate(grey, np.ones((5, 5), np.uint8)))
    is_dark = is_inked & (smooth > local_grain(grey, _ABOVE_GRAIN).clip(max=_SURELY_INK))
    strokes = pieces(is_inked)
    is_real = np.bincount(strokes[is_dark], minlength=strokes.max() + 1) >= _SPECK
    return np.asarray(is_inked & is_real[strokes])


def _around(box: Floats) -> tuple[slice, slice]:
    (left, top), (right, bottom), height = box.min(axis=0), box.max(axis=0), box[3, 1] - box[0, 1]
    return np.s_[
        max(int(top - 1.5 * height), 0) : int(bottom + 1.5 * height),
        max(int(left - height), 0) : int(right + height),
    ]


def _part_by_pen(darkness: Pixels, owners: Integers, number: int, box: Floats) -> list[int]:
    """A row takes back joined strokes of its own colour. Returns its neighbours who used another pen."""
    own, other_pens = owners[near := _around(box)], []
    if darkness.ndim == 2 or not (own == number).any():
        return []
    smooth = cv2.blur(darkness[near], (5, 5)).astype(np.float32)
    hues = (smooth[..., 0] - smooth[..., 2]) / np.maximum(smooth.sum(axis=2), 1)
    for other in (number - 1, number + 1):
        if other and (own == other).any():
            mine, theirs = np.median(hues[own == number]), np.median(hues[own == other])
            if abs(mine - theirs) > _OTHER_PEN:
                is_like = (own == other) & (abs(hues - mine) < 0.6 * abs(hues - theirs))
                parts = pieces(is_like)
                own[is_like & np.isin(parts, parts[widened(own == number, 6)])] = number
                other_pens.append(other)
    return other_pens


@dataclass(frozen=True)
class _RowInk:
    """The ink in and around one row, less that of neighbours who used another pen."""

    is_inked: Mask
    is_own: Mask
    in_band: Mask
    box: Floats
    unit: float  # of length, in pixels

    @classmethod
    def of(
        cls,
        page: StrokesInCells,
        owners: Integers,
        number: int,
        box: Floats,
        other_pens: list[int],
        usual_height: float,
    ) -> Self:
        near = _around(box)
        is_inked = (page.strokes[near] > 0) & ~np.isin(owners[near], other_pens)
        unit = min(float(np.linalg.norm(box[3] - box[0])), usual_height)
        box = box - (near[1].start, near[0].start)
        return cls(is_inked, owners[near] == number, page.bands[near] == number, box, unit)

    def written(self) -> Written:
        if self._line(self.is_own & self.in_band) < _SLIGHT / 2 and self._line(self.is_own) < 2 * _SLIGHT:
            return Written.ENTANGLED if self._line(self.in_band) > _INTRUDING else Written.NOTHING
        strokes = self._mended_strokes()
        shared = np.bincount(strokes[self._is_edge & ~self.is_own], minlength=strokes.max() + 1)
        is_apart = self.is_own & (shared < _SLIGHT * EDGE_PIXELS * self.unit)[strokes]
        own, apart = self._cell(self.is_own), self._cell(is_apart)
        if is_struck(own) and self._line(~self.is_own & self.in_band) < _INTRUDING:
            return Written.NOTHING
        if is_absence(own):
            return Written.ABSENCE
        if not self._is_signed(strokes):
            return Written.ENTANGLED
        if may_be_absence(own) or (own.sum() / 4 < apart.sum() < own.sum() and may_be_absence(apart)):
            return Written.REMARK
        return Written.SIGNATURE

    def _is_signed(self, strokes: Integers) -> bool:
        """However tall a signature is, it is centred on its own row, so half of one does not count here."""
        tops, bottoms = self._extents(strokes)
        is_centred = abs(tops + bottoms) / 2 < _OFF_CENTRE
        is_chain = (tops < -_TALLEST / 2) & (bottoms > _TALLEST / 2)  # as when two neighbours' meet here
        own = self.is_own & self.in_band
        return (
            self._line(own & (is_centred & ~is_chain)[strokes]) > _CENTRED
            or self._line(own) > _DENSE
            or self._crossings() >= _LETTERS
        )

    def _crossings(self) -> float:
        """How many of its strokes cross nearly every level of the row's middle."""
        cell = self._cell(self.is_own)
        middle = cell[len(cell) // 4 : 3 * len(cell) // 4]
        return float(np.percentile((middle[:, 1:] & ~middle[:, :-1]).sum(axis=1), 15))

    def _extents(self, strokes: Integers) -> tuple[Floats, Floats]:
        """Each stroke's top and bottom, from the middle of the row."""
        y, x = np.nonzero(self._is_edge)
        middle = np.interp(x, *((self.box[:2] + self.box[:1:-1]) / 2).T)
        levels = (y - middle) / self._height
        tops, bottoms = (np.full(strokes.max() + 1, start) for start in (levels.max(), levels.min()))
        np.minimum.at(tops, strokes[y, x], levels)
        np.maximum.at(bottoms, strokes[y, x], levels)
        return tops, bottoms

    def _mended_strokes(self) -> Integers:
        rules = np.zeros(self.is_inked.shape, np.uint8)
        cv2.polylines(rules, [self.box.astype(np.int32)], True, 1, 2 * _BREAK + 3)
        return pieces(self.is_inked | (rules.view(bool) & widened(self.is_inked, _BREAK)))

    def _cell(self, is_chosen: Mask) -> Mask:
        return self._whole_cell(is_chosen)[self._written_band]

    def _whole_cell(self, is_chosen: Mask) -> Mask:
        return flat_cell(is_chosen.view(np.uint8), self.box) > 0

    @cached_property
    def _written_band(self) -> slice:
        """Measured against the whole of a very tall row, a signature would be as small as a remark."""
        cell, spare = self._whole_cell(self.is_own), round(self._height - self.unit)
        _left, top, _width, height = cv2.boundingRect(cell.view(np.uint8))
        above = min(max(top + (height + spare - len(cell)) // 2, 0), spare)
        return slice(above, len(cell) - spare + above)

    def _line(self, is_chosen: Mask) -> float:
        return int(np.count_nonzero(is_chosen & self._is_edge)) / (EDGE_PIXELS * self.unit)

    @cached_property
    def _is_edge(self) -> Mask:
        return edges_of(self.is_inked)

    @property
    def _height(self) -> float:
        return float(np.linalg.norm(self.box[3] - self.box[0]))


def _sharpened(picture: Pixels) -> Pixels:
    """A whole page leaves each signature few pixels, and blur fills its loops as no specimen's are."""
    darkness = cv2.resize(
        255 - grey_of(picture).astype(np.float32), None, fx=2, fy=2, interpolation=cv2.INTER_CUBIC
    )
    sharp = cv2.addWeighted(
        darkness, 1 + _SHARPENING, cv2.GaussianBlur(darkness, (0, 0), _BLUR), -_SHARPENING, 0
    )
    return np.asarray(255 - sharp.clip(0) * min(1, 240 / max(sharp.max(), 1)), np.uint8)
