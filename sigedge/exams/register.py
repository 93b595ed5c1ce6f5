"""A sitting's register, from whatever this device and the others have entered so far."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property

from sqlite_utils import Database

from sigedge.checks.records import Check, in_context
from sigedge.errors import InvalidInputError
from sigedge.exams import candidates, entries, sittings, strays
from sigedge.exams.candidates import Candidate
from sigedge.exams.entries import Entry
from sigedge.exams.line import Attendance, Line
from sigedge.exams.sittings import Sitting
from sigedge.text import clean_id, folded


@dataclass(frozen=True)
class Register:
    sitting: Sitting
    listed: list[Line]  # in order of seat
    visitors: list[Line]  # who signed here, but are not on the list

    @property
    def lines(self) -> list[Line]:
        return self.listed + self.visitors

    @cached_property
    def counts(self) -> dict[str, int]:
        """Of each attendance, among those listed."""
        counted = Counter(line.attendance for line in self.listed)
        return {attendance.value: counted[attendance] for attendance in Attendance}

    @property
    def flagged(self) -> list[Line]:
        return [line for line in self.lines if line.attendance == Attendance.FLAGGED]

    def showing(self, what: str | None) -> list[Line]:
        """The listed who have an attendance, or all of them; or else the "visitors"."""
        if what == "visitors":
            return self.visitors
        return [line for line in self.listed if what in (None, line.attendance)]

    def search(self, text: str) -> list[Line]:
        """The lines whose seat, ID and name hold every word of it."""
        words = folded(text).split()
        said = (
            (line, f"{line.candidate.seat or ''} {line.candidate.person_id} {line.candidate.name or ''}")
            for line in self.lines
        )
        return [line for line, label in said if all(map(folded(label).__contains__, words))]


def of(db: Database, sitting_key: str) -> Register:
    sitting = sittings.get(db, sitting_key)
    people = candidates.ever_listed(db, sitting.key)
    checks = {check.key: check for check in in_context(db, sitting.key)}
    entered, checked = defaultdict(list), defaultdict(list)
    for entry in entries.select(db, checks, "sitting = ?", sitting.key):
        entered[entry.person_id].append(entry)
    for check in checks.values():
        checked[check.person_id].append(check)
    listed = sorted((each for each in people.values() if not each.withdrawn), key=candidates.by_seat)
    on_list = [each.person_id for each in listed]
    off_list = sorted(entered.keys() - on_list)
    lines, visitors = (
        [_line(db, sitting, each, people.get(each), entered[each], checked[each]) for each in ids]
        for ids in (on_list, off_list)
    )
    return Register(sitting, strays.traced(db, sitting, lines), visitors)


def line_of(db: Database, sitting: Sitting, person_id: str) -> Line:
    """Anybody's, listed or not."""
    person_id = clean_id(person_id)
    checks = {check.key: check for check in in_context(db, sitting.key, person_id)}
    entered = entries.select(db, checks, "sitting = ? AND person_id = ?", sitting.key, person_id)
    listings = {place.key: candidate for place, candidate in candidates.timetable(db, person_id)}
    candidate = listings.get(sitting.key) or candidates.ever_listed(db, sitting.key).get(person_id)
    return _line(db, sitting, person_id, candidate, entered, list(checks.values()))


def line_at(db: Database, sitting: Sitting, key: str) -> Line:
    """By `Line.key`."""
    query = " UNION ".join(f"SELECT person_id FROM {t} WHERE key = ?1" for t in ("candidates", "attendance"))
    if row := db.execute(query, [key]).fetchone():
        traced = (line for line in of(db, sitting.key).listed if line.candidate.person_id == row[0])
        return next(traced, None) or line_of(db, sitting, row[0])
    raise InvalidInputError("this register has no such line: its person may have been erased")


def _line(
    db: Database,
    sitting: Sitting,
    person_id: str,
    candidate: Candidate | None,
    entered: list[Entry],
    checks: list[Check],
) -> Line:
    used = {entry.check.key for entry in entered if entry.check}
    others = [check for check in checks if check.key not in used]
    if candidate and not candidate.withdrawn:
        return Line(candidate, entered, others)
    place = candidates.expected_elsewhere(db, sitting, person_id)
    name = place[1].name if place else next((check.name for check in checks), None)
    return Line(
        candidate or Candidate(person_id, name, None, withdrawn=True), entered, others, place and place[0]
    )
