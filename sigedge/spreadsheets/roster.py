"""A roster: IDs and the names that go with them."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from sigedge.errors import InvalidInputError
from sigedge.spreadsheets.headings import CANDIDATE_ID
from sigedge.spreadsheets.remarks import Remark
from sigedge.spreadsheets.tables import ID, NAME, File, Record, read_records
from sigedge.text import clean_id, clean_name


class RosterError(InvalidInputError):
    """The message gives the first of the rows that could be misread, and `remarks` gives them all."""

    def __init__(self, file: Path | File, remarks: list[Remark]) -> None:
        more = f" (and {len(remarks) - 1} more to correct)" if len(remarks) > 1 else ""
        super().__init__(f"cannot use the roster {file}: {remarks[0]}{more}")
        self.remarks = remarks


@dataclass(frozen=True)
class Roster:
    names: dict[str, str | None]  # by ID
    rows: dict[str, str] = field(default_factory=dict)  # where each ID is, such as "row 7"
    rows_without_id: list[str] = field(default_factory=list)
    file: str | None = None

    @property
    def warnings(self) -> list[str]:
        return [f"{row} of the roster has no ID, and is left out" for row in self.rows_without_id]

    def nearly(self, person_id: str) -> str | None:
        """A listed ID that is this one, leading zeros and letter case aside."""
        return self._by_loose_spelling.get(_loosely(person_id))

    @cached_property
    def _by_loose_spelling(self) -> dict[str, str]:
        return {_loosely(person_id): person_id for person_id in self.names}


def read_roster(file: Path | File) -> Roster:
    """From CSV or xlsx. Raises `InvalidInputError` rather than guess at anything."""
    roster, faults = Roster({}, file=file.name), []
    for record in _records(file):
        try:
            _list(record, roster)
        except InvalidInputError as error:
            faults.append(Remark("", str(error), record.place, is_error=True))
    if faults:
        raise RosterError(file, faults)
    if not roster.names:
        raise InvalidInputError(f"cannot use the roster {file}: it has no IDs under its header")
    return roster


def read_ids(file: Path | File) -> list[str]:
    """In the order of the rows."""
    try:
        return [
            clean_id(record[CANDIDATE_ID])
            for record in read_records(file, [CANDIDATE_ID])
            if record[CANDIDATE_ID]
        ]
    except InvalidInputError as error:
        raise InvalidInputError(f"cannot take the order of the rows from {file}: {error}") from error


def _records(file: Path | File) -> list[Record]:
    try:
        records = read_records(file, [ID, NAME])
        for record in records:
            if NAME not in record and sum(map(bool, record.header)) > 1:
                raise NAME.missing_from(record.header)
    except InvalidInputError as error:
        raise InvalidInputError(f"cannot use the roster {file}: {error}") from error
    return records


def _list(record: Record, roster: Roster) -> None:
    if not record[ID]:
        roster.rows_without_id.append(record.place)
        return
    person_id, name = clean_id(record[ID]), clean_name(record[NAME])
    first = roster.rows.setdefault(person_id, record.place)
    if roster.names.setdefault(person_id, name) != name:
        raise InvalidInputError(f"this and {first} give the ID {person_id!r} different names")


def _loosely(person_id: str) -> str:
    return person_id.casefold().lstrip("0")
