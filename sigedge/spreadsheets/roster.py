"""A roster: IDs and the names that go with them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from sigedge.errors import InvalidInputError
from sigedge.language import N_, _
from sigedge.spreadsheets.formats import File
from sigedge.spreadsheets.headings import CANDIDATE_ID, ID, NAME
from sigedge.spreadsheets.questions import Answers
from sigedge.spreadsheets.tables import Record, Remark, footers, is_total, read_records
from sigedge.store.spellings import is_same, loosely
from sigedge.text import clean_id, clean_name


class RosterError(InvalidInputError):
    """The message gives the first of the rows that could be misread, and `remarks` gives them all."""

    def __init__(self, file: Path | File, remarks: list[Remark]) -> None:
        more = _(" (and %(count)s more to correct)", count=len(remarks) - 1) if len(remarks) > 1 else ""
        super().__init__(
            _(
                "cannot use the list of names %(file)s: %(remarks)s%(more)s",
                file=file,
                remarks=remarks[0],
                more=more,
            )
        )
        self.remarks = remarks


@dataclass(frozen=True)
class Roster:
    names: dict[str, str | None]  # by ID
    rows: dict[str, str] = field(default_factory=dict)  # where each ID is, such as "row 7"
    left_out: list[Remark] = field(default_factory=list)  # rows that are nobody
    file: str | None = None

    @property
    def warnings(self) -> list[str]:
        return [
            _("%(row)s of the list of names: %(words)s", row=each.row, words=_(each.words))
            for each in self.left_out
        ]

    def meant(self, person_id: str) -> str:
        """As it is listed, where only one listed ID is this one in some letter case."""
        alike = [
            each for each in self._by_loose_spelling.get(loosely(person_id), ()) if is_same(each, person_id)
        ]
        return alike[0] if len(alike) == 1 else person_id

    def nearly(self, person_id: str) -> str | None:
        """A listed ID that is this one, leading zeros and letter case aside."""
        return next(iter(self._by_loose_spelling.get(loosely(person_id), ())), None)

    @cached_property
    def _by_loose_spelling(self) -> dict[str, list[str]]:
        return _by_loose_spelling(self.names)


def read_roster(file: Path | File, answers: Answers | None = None) -> Roster:
    """Raises `InvalidInputError` rather than guess at anything."""
    try:
        records = read_records(file, [ID, NAME], answers, expected=[NAME])
    except InvalidInputError as error:
        raise InvalidInputError(
            _("cannot use the list of names %(file)s: %(error)s", file=file, error=error)
        ) from error
    return roster_of(file, records)


def roster_of(file: Path | File, records: list[Record]) -> Roster:
    roster, faults, notes = Roster({}, file=file.name), [], footers(records, ID, [NAME])
    for record in records:
        try:
            if record.place in notes or is_total(record[ID]):
                roster.left_out.append(
                    Remark("", N_("it is a total or a footer, and is left out"), record.place)
                )
            else:
                _list(record, roster)
        except InvalidInputError as error:
            faults.append(Remark("", str(error), record.place, is_error=True))
    if faults:
        raise RosterError(file, faults)
    if not roster.names:
        raise InvalidInputError(
            _("cannot use the list of names %(file)s: it has no IDs under its header", file=file)
        )
    return roster


def read_ids(file: Path | File) -> list[str]:
    """In the order of the rows."""
    try:
        records = read_records(file, [CANDIDATE_ID])
        notes = footers(records, CANDIDATE_ID, [])
        ids = (record[CANDIDATE_ID] for record in records if record.place not in notes)
        return [clean_id(each) for each in ids if each and not is_total(each)]
    except InvalidInputError as error:
        raise InvalidInputError(
            _("cannot take the order of the rows from %(file)s: %(error)s", file=file, error=error)
        ) from error


def _list(record: Record, roster: Roster) -> None:
    if not record[ID]:
        roster.left_out.append(Remark("", N_("it has no ID, and is left out"), record.place))
        return
    person_id, name = clean_id(record[ID]), clean_name(record[NAME])
    first = roster.rows.setdefault(person_id, record.place)
    if roster.names.setdefault(person_id, name) != name:
        raise InvalidInputError(
            _("this and %(first)s give the ID %(id)r different names", first=first, id=person_id)
        )


def twins(ids: Iterable[str]) -> Iterator[Remark]:
    """Warnings of the IDs in one file that are easily taken for each other."""
    for alike in _by_loose_spelling(ids).values():
        if len(alike) > 1:
            yield Remark(" and ".join(alike), N_("these differ only in leading zeros or letter case"))


def _by_loose_spelling(ids: Iterable[str]) -> dict[str, list[str]]:
    found = defaultdict(list)
    for person_id in dict.fromkeys(ids):
        found[loosely(person_id)].append(person_id)
    return found
