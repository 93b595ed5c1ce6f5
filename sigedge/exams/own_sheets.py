"""A site's own ruled sign-in sheet. With no code, its signatures say which page it is, and which way up."""

from collections import Counter
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from sigedge.arrays import Pixels
from sigedge.casebase import CaseBase
from sigedge.checks.findings import Finding
from sigedge.errors import InvalidInputError, NoSignatureError, SheetError
from sigedge.exams import candidates
from sigedge.exams.candidates import ExamCandidate
from sigedge.imaging.ink import find_inks
from sigedge.imaging.tables import Grid, split_rows
from sigedge.results import Decision
from sigedge.spreadsheets.formats import File
from sigedge.spreadsheets.roster import read_ids
from sigedge.text import folded

MOST_CELLS = 1000
_AGREEING, _AMPLE = 3, 6  # signatures that settle where a page lies; two do if none dissents
_NO_TABLE = "No ruled table was found. Show the whole sheet, flat and in focus."
_UNPLACED = (
    "The signatures do not show which page this is. Check the column and the order of the rows, "
    "or read this page alone, upright, and give the ID on its first row."
)
_OUT_OF_STEP = (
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

    def in_order(self, known: dict[str, ExamCandidate]) -> list[ExamCandidate]:
        listed = [each for each in known.values() if not each.withdrawn]
        match self.order:
            case RowOrder.SEAT:
                return sorted(listed, key=candidates.by_seat)
            case RowOrder.ID:
                return sorted(listed, key=lambda each: candidates.natural_order(each.person_id))
            case RowOrder.NAME:
                return sorted(listed, key=lambda each: (folded(each.name or ""), each.person_id))
        ids = read_ids(self.order)
        if unknown := [person_id for person_id in ids if person_id not in known]:
            raise InvalidInputError(f"{self.order} has the ID {unknown[0]!r}, which this sitting does not")
        return [known[person_id] for person_id in ids]


class OwnSheetReader:
    def __init__(self, base: CaseBase, sheet: OwnSheet, known: dict[str, ExamCandidate]) -> None:
        self._base, self._sheet, self._order = base, sheet, sheet.in_order(known)
        self._places = {each.person_id: at for at, each in enumerate(self._order)}
        if sheet.first_id is not None and sheet.first_id not in self._places:
            raise InvalidInputError(f"the ID {sheet.first_id!r} is not on the list")
        self._first_start = self._places.get(sheet.first_id or "")

    def cut(self, picture: Pixels) -> list[tuple[ExamCandidate, list[Pixels]]]:
        """Each row's candidate and its one box. Raises NoSignatureError, saying what to do."""
        given, self._first_start = self._first_start, None
        grid = Grid.find(picture)
        if grid is None or grid.shape[0] * grid.shape[1] > MOST_CELLS:
            raise SheetError(_NO_TABLE)
        for turned in self._ways_up(grid):
            boxes = self._column(turned)
            if (start := self._start(boxes)) is not None:
                return self._paired(start, boxes)
        if given is None or self._sheet.column > grid.shape[1]:
            raise SheetError(_UNPLACED)
        return self._paired(given, self._column(grid))

    def require_in_step(self, findings: list[tuple[ExamCandidate, Finding]]) -> None:
        """A row that the list lacks, or the reverse, would give every row below it to a neighbour."""
        shifts = Counter(
            self._places[finding.resembles] - self._places[who.person_id]
            for who, finding in findings
            if finding.resembles in self._places
        )
        if max(shifts.values(), default=0) >= _AGREEING:
            raise SheetError(_OUT_OF_STEP)

    def _paired(self, start: int, boxes: list[Pixels]) -> list[tuple[ExamCandidate, list[Pixels]]]:
        return [(self._order[at], [box]) for at, box in enumerate(boxes, start) if 0 <= at < len(self._order)]

    def _ways_up(self, grid: Grid) -> list[Grid]:
        """Those with cells wider than they are high. The likelier has the wider column to sign in."""
        ways, column = [], self._sheet.column
        for _ in range(4):
            across, down = abs(grid.crossings[-1, -1] - grid.crossings[0, 0]) / grid.shape[::-1]
            if across > down and column <= grid.shape[1]:
                ways.append(grid)
            grid = grid.turned()
        return sorted(ways, key=lambda way: way.crossings[0, column - 1, 0] - way.crossings[0, column, 0])

    def _column(self, grid: Grid) -> list[Pixels]:
        rows, columns = grid.shape
        wanted = [row * columns + self._sheet.column - 1 for row in range(self._sheet.heading_rows, rows)]
        return split_rows(grid.darkness, grid.cells, wanted)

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
