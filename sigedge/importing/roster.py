"""A roster: IDs and the names that go with them."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from openpyxl.cell.cell import ERROR_CODES

from sigedge.errors import InvalidInputError
from sigedge.importing import headings
from sigedge.importing.spreadsheets import Row, Table, read_tables
from sigedge.text import clean_id, clean_name

_ROUNDED_NUMBER = re.compile(r"\d([.,]\d+)?E\+\d\d")
_TEXT_FORMULA = re.compile(r'^="(.*)"$')  # how exports keep a spreadsheet from dropping leading zeros


@dataclass(frozen=True)
class Roster:
    names: dict[str, str | None]  # by ID
    warnings: list[str] = field(default_factory=list)


def read_roster(path: Path) -> Roster:
    """From CSV or xlsx. Raises `InvalidInputError` rather than guess at anything."""
    try:
        return _roster_of(read_tables(path, headings.is_header))
    except InvalidInputError as error:
        raise InvalidInputError(f"cannot use the roster {path}: {error}") from error


def _roster_of(tables: list[Table]) -> Roster:
    if not tables:
        raise InvalidInputError("it has no header: put 'ID' and 'Name' above those two columns")
    roster = Roster({})
    places: dict[str, str] = {}
    for table in tables:
        id_column = headings.id_column(table.header.cells)
        name_columns = headings.name_columns(table.header.cells)
        for row in table.rows:
            if not row.cell(id_column):
                roster.warnings.append(f"{row.place} of the roster has no ID, and is left out")
                continue
            person_id, name = _person_in(row, id_column, name_columns)
            places.setdefault(person_id, row.place)
            if roster.names.setdefault(person_id, name) != name:
                raise InvalidInputError(
                    f"{places[person_id]} and {row.place} give the ID {person_id!r} different names"
                )
    if not roster.names:
        raise InvalidInputError("it has no IDs under its header")
    return roster


def _person_in(row: Row, id_column: int, name_columns: list[int]) -> tuple[str, str | None]:
    person_id, *parts = cells = [row.cell(column) for column in (id_column, *name_columns)]
    try:
        if _ROUNDED_NUMBER.fullmatch(person_id):
            raise InvalidInputError(
                f"a spreadsheet has rounded the ID to {person_id}: format the column as text and refill it"
            )
        if failures := [cell for cell in cells if cell in ERROR_CODES]:
            raise InvalidInputError(f"a formula has failed with {failures[0]}")
        return clean_id(_TEXT_FORMULA.sub(r"\1", person_id)), clean_name(" ".join(parts))
    except InvalidInputError as error:
        raise InvalidInputError(f"{row.place}: {error}") from error
