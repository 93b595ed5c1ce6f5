"""Read a user's CSV or xlsx file by named columns, whatever order they are in and whatever they are called.

ACCOUNT = Column("Account", "account(no|number)", required=True)
for record in read_records(path, [ACCOUNT, NAME]):
    with record.at_fault():
        account, name = clean_id(record[ACCOUNT]), clean_name(record[NAME])
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from openpyxl.cell.cell import ERROR_CODES

from sigedge.errors import InvalidInputError
from sigedge.spreadsheets.formats import File, Row, Table, read_tables
from sigedge.spreadsheets.headings import ID, NAME, Column

__all__ = ["ID", "NAME", "Column", "File", "Record", "is_total", "read_records"]

_ROUNDED_NUMBER = re.compile(r"\d([.,]\d+)?E\+\d\d")
_TEXT_FORMULA = re.compile(r'^="(.*)"$')  # how exports keep a spreadsheet from dropping leading zeros
_TOTAL = re.compile(r"(grand |sub-?)?totals?([ :].*)?|sum:?", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Record:
    """One row. `column in record` says whether its table has that column."""

    place: str  # where the user will find it, such as "row 7"
    header: list[str]
    _cells: dict[Column, list[str]]

    def __contains__(self, column: Column) -> bool:
        return column in self._cells

    def __getitem__(self, column: Column) -> str:
        """Empty where there is no such column. Raises for a cell that a spreadsheet has spoilt."""
        cells = self._cells.get(column, [])
        for cell in cells:
            if cell in ERROR_CODES:
                raise InvalidInputError(f"a formula has failed with {cell}")
            if _ROUNDED_NUMBER.fullmatch(cell):
                raise InvalidInputError(
                    f"a spreadsheet has rounded the {column.heading} to {cell}: "
                    "format the column as text and refill it"
                )
        return " ".join(_TEXT_FORMULA.sub(r"\1", cell) for cell in cells if cell)

    @contextmanager
    def at_fault(self) -> Iterator[None]:
        """Put this row's place before any complaint raised inside the block."""
        try:
            yield
        except InvalidInputError as error:
            raise type(error)(f"{self.place}: {error}") from error


def read_records(
    file: Path | File, columns: Sequence[Column], *, captions: Sequence[Column] = ()
) -> list[Record]:
    """The rows of every visible sheet. The header is the first row that names the first of `columns`.

    One of `captions` may instead be given by a line such as "Room: Hall A", for all the rows below it.
    """
    tables = read_tables(file, lambda cells: bool(columns[0].matches(cells)))
    if not tables:
        wanted = [repr(column.heading) for column in columns if column.required or column is NAME]
        raise InvalidInputError(f"it has no header: put {' and '.join(wanted)} above the columns")
    return [record for table in tables for record in _records(table, [*columns, *captions], captions)]


def is_total(cell: str) -> bool:
    """Whether it is the label of a row of totals."""
    return bool(_TOTAL.fullmatch(cell))


def _records(table: Table, columns: Sequence[Column], captions: Sequence[Column]) -> Iterator[Record]:
    header = table.header.cells
    places = {column: found for column in columns if (found := column.find(header))}
    captions = [column for column in captions if column not in places]
    captioned = {column: [text] for row in table.titles for column, text in _captions(row, captions)}
    for row in table.rows:
        if caption := {column: [text] for column, text in _captions(row, captions)}:
            captioned |= caption
        else:
            cells = {column: [row.cell(at) for at in where] for column, where in places.items()}
            yield Record(row.place, header, captioned | cells)


def _captions(row: Row, columns: Sequence[Column]) -> Iterator[tuple[Column, str]]:
    """The value follows the colon, in the same cell or the next."""
    for at, cell in enumerate(row.cells):
        label, colon, text = cell.partition(":")
        if colon:
            text = text.strip() or row.cell(at + 1)
            yield from ((column, text) for column in columns if column.matches([label]))
