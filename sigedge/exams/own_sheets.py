"""A site's own ruled sign-in sheet. Its printed IDs say whose each row is.

Where it has none, staff give the order of its rows, and its signatures say which page it is.
"""

from collections import Counter
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sigedge.arrays import Floats, Pixels
from sigedge.casebase import CaseBase
from sigedge.checks.findings import Finding
from sigedge.errors import InvalidInputError, NoSignatureError, SheetError
from sigedge.exams import candidates, pairing
from sigedge.exams.candidates import ExamCandidate
from sigedge.exams.preview import PagePreview
from sigedge.forms.sign_in_sheet import SignInSheet, ways_up
from sigedge.imaging.grid import Grid, RuledPage
from sigedge.imaging.ink import find_inks
from sigedge.imaging.ocr import OcrError
from sigedge.imaging.rows import RowWriting, Written, part_rows
from sigedge.language import N_, _
from sigedge.results import Decision
from sigedge.spreadsheets.formats import File
from sigedge.spreadsheets.roster import read_ids
from sigedge.text import folded, natural_order

_AGREEING, _AMPLE = 3, 6  # signatures that settle where a page lies; two do if none dissents
_NO_TABLE = N_(
    "No corner marks were found, and no ruled table. The picture must show the whole sheet, flat and sharp."
)
_NO_IDS = N_(
    "No corner marks were found, and no column of this sitting's IDs. The picture must show the whole "
    "sheet, flat and sharp. If it has no IDs, say which column is signed."
)
_CUT_OFF = N_("The table is cut off at row %(row)d. Any rows beyond it were left out, so scan those too.")
_UNPLACED = N_(
    "The signatures do not show which page this is. Check the column and the order of the rows, "
    "or read this page alone, upright, and give the ID on its first row."
)
_OUT_OF_STEP = N_(
    "Several signatures belong to neighbouring rows, so the list is not in the sheet's order. "
    "Give the order as a spreadsheet of IDs."
)


class RowOrder(StrEnum):
    SEAT = "seat"
    ID = "id"
    NAME = "name"


@dataclass(frozen=True)
class OwnSheet:
    """What staff say of it. `order` may be a spreadsheet that lists the IDs as the rows do."""

    column: int  # which is signed, from 1 at the left
    order: RowOrder | Path | File = RowOrder.SEAT
    heading_rows: int = 1
    first_id: str | None = (
        None  # of the first page read, held upright, in case its signatures do not place it
    )

    def __post_init__(self) -> None:
        if self.column < 1 or self.heading_rows < 0:
            raise InvalidInputError("columns count from 1, and heading rows from 0")


def _in_order(order: RowOrder | Path | File, known: dict[str, ExamCandidate]) -> list[ExamCandidate]:
    listed = [each for each in known.values() if not each.withdrawn]
    match order:
        case RowOrder.SEAT:
            return sorted(listed, key=candidates.by_seat)
        case RowOrder.ID:
            return sorted(listed, key=lambda each: natural_order(each.person_id))
        case RowOrder.NAME:
            return sorted(listed, key=lambda each: (folded(each.name or ""), each.person_id))
    ids = read_ids(order)
    if unknown := [person_id for person_id in ids if person_id not in known]:
        raise InvalidInputError(
            _(
                "%(order)s has the ID %(unknown)r, which this sitting does not",
                order=order,
                unknown=unknown[0],
            )
        )
    return [known[person_id] for person_id in ids]


class OwnRow(NamedTuple):
    who: ExamCandidate
    box: Floats
    writing: RowWriting


@dataclass(frozen=True)
class OwnPage:
    rows: list[OwnRow]
    darkness: Pixels
    other_cells: list[Floats]
    left_out: list[str] = field(default_factory=list)  # a sentence for each row that could not be entered
    is_by_ids: bool = False

    def preview(self) -> PagePreview:
        return PagePreview.of(self.darkness, [row.box for row in self.rows], self.other_cells)


class OwnSheetReader:
    def __init__(self, base: CaseBase, sheet: OwnSheet | None, known: dict[str, ExamCandidate]) -> None:
        self._base, self._sheet, self._known = base, sheet, known
        self._order = _in_order(sheet.order if sheet else RowOrder.SEAT, known)
        self._places = {each.person_id: at for at, each in enumerate(self._order)}
        first_id = sheet and sheet.first_id
        if first_id is not None and first_id not in self._places:
            raise InvalidInputError(_("the ID %(first_id)r is not on the list", first_id=first_id))
        self._first_start = self._places.get(first_id or "")

    def cut(self, picture: Pixels) -> OwnPage:
        """Raises NoSignatureError, saying what to do."""
        given, self._first_start = self._first_start, None
        if (page := RuledPage.find(picture)) is None or not any(ways_up(page)):
            raise SheetError(_NO_TABLE)
        printed = None
        try:
            if printed := SignInSheet.find(
                page, self._known, self._sheet.column - 1 if self._sheet else None
            ):
                return self._by_ids(printed)
            raise SheetError(_NO_IDS)
        except (SheetError, OcrError) as doubt:
            if not self._sheet:
                raise SheetError(str(doubt)) from doubt
        found = self._by_order(page, self._sheet, given)
        if printed:
            _require_agreement(found, printed)
        return found

    def require_in_step(self, findings: list[tuple[ExamCandidate, Finding]]) -> None:
        """A row that the list lacks, or the reverse, would give every row below it to a neighbour."""
        shifts = Counter(
            self._places[finding.resembles] - self._places[who.person_id]
            for who, finding in findings
            if finding.resembles in self._places
        )
        if max(shifts.values(), default=0) >= _AGREEING:
            raise SheetError(_OUT_OF_STEP)

    def _by_ids(self, sheet: SignInSheet) -> OwnPage:
        orders = [self._order, *(_in_order(order, self._known) for order in RowOrder)]
        ids = pairing.paired(sheet.rows, [[each.person_id for each in order] for order in orders])
        writings = part_rows(sheet.page.written, [row.box for row in sheet.rows], sheet.other_cells)
        rows, left_out = [], []
        for row, person_id, writing in zip(sheet.rows, ids, writings, strict=True):
            if person_id:
                _require_in_sight(sheet.page, row.box, row.number)
                rows.append(OwnRow(self._known[person_id], row.box, writing))
            elif writing.written in (Written.SIGNATURE, Written.REMARK):
                words = (
                    _("Row %(row)d was left out. It is signed, but the ID %(id)s is not on the list.")
                    if row.printed.is_clear
                    else _(
                        "Row %(row)d was left out. It is signed, but has no printed ID that is on the list."
                    )
                )
                left_out.append(words % {"row": row.number, "id": row.printed.text})
            if person_id and row.is_at_open_end:
                left_out.append(_(_CUT_OFF, row=row.number))
        return OwnPage(rows, sheet.page.darkness, sheet.other_cells, left_out, is_by_ids=True)

    def _by_order(self, page: RuledPage, sheet: OwnSheet, given: int | None) -> OwnPage:
        """Of two ways up, the likelier has the wider column to sign in."""
        column = sheet.column - 1
        ways = [(way, way.tables()[0]) for way in ways_up(page)]
        ways = [
            (way, grid) for way, grid in ways if sheet.heading_rows < grid.shape[0] and column < grid.shape[1]
        ]
        for way, grid in sorted(ways, key=lambda each: -np.ptp(each[1].cell(0, column)[:, 0])):
            boxes, writings = _column(way, grid, sheet)
            if (start := self._start([each.picture for each in writings])) is not None:
                return self._from(start, way, grid, boxes, writings)
        if given is None or not ways or ways[0][0] is not page:
            raise SheetError(_UNPLACED)
        return self._from(given, *ways[0], *_column(*ways[0], sheet))

    def _from(
        self, start: int, page: RuledPage, grid: Grid, boxes: list[Floats], writings: list[RowWriting]
    ) -> OwnPage:
        rows = enumerate(zip(boxes, writings, strict=True), start)
        paired = [OwnRow(self._order[at], *row) for at, row in rows if 0 <= at < len(self._order)]
        for number, row in enumerate(paired, 1 + max(-start, 0)):
            _require_in_sight(page, row.box, number)
        return OwnPage(paired, page.darkness, grid.cells)

    def _start(self, boxes: list[Pixels]) -> int | None:
        """Where in the order the first row comes, by the vote of the signatures that are recognised."""
        votes: Counter[int] = Counter()
        for row, box in sorted(enumerate(boxes), key=lambda pair: pair[0] % 4):  # from all over the page
            if max(votes.values(), default=0) < _AMPLE and (place := self._place_of_signer(box)) is not None:
                votes[place - row] += 1
        match votes.most_common(1):
            case [(start, count)] if count == votes.total() > 1 or count >= max(
                _AGREEING, 0.7 * votes.total()
            ):
                return start
        return None

    def _place_of_signer(self, box: Pixels) -> int | None:
        try:
            found = self._base.identify(find_inks(box)[0])
        except NoSignatureError:
            return None
        return (
            None if found.decision == Decision.NO_MATCH else self._places.get(found.candidates[0].person_id)
        )


def _require_in_sight(page: RuledPage, box: Floats, number: int) -> None:
    if not page.is_in_sight(box):
        raise SheetError(
            _(
                "Row %(number)s is hidden, too bright or outside the picture. Scan the page again.",
                number=number,
            )
        )


def _column(page: RuledPage, grid: Grid, sheet: OwnSheet) -> tuple[list[Floats], list[RowWriting]]:
    signed = [(row, sheet.column - 1) for row in range(sheet.heading_rows, grid.shape[0])]
    boxes = [grid.cell(*place) for place in signed]
    others = [grid.cell(*place) for place in np.ndindex(grid.shape) if place not in signed]
    return boxes, part_rows(page.written, boxes, others)


def _require_agreement(found: OwnPage, printed: SignInSheet) -> None:
    """Some IDs could not be read, but those that could must be on the rows that the order gives them."""
    boxes = {row.printed.person_id: row.box for row in printed.rows}
    agree = [
        np.array_equal(row.box, boxes[row.who.person_id]) for row in found.rows if row.who.person_id in boxes
    ]
    if not (agree and all(agree)):
        raise SheetError(
            "The printed IDs are not in the order that was given. Scan the page again, with more detail."
        )
