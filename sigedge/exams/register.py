"""A sitting's register, from whatever this device and the others have entered so far."""

from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from functools import cached_property

from sqlite_utils import Database

from sigedge.checks.records import Check, in_context
from sigedge.confirming import Shown, fingerprint
from sigedge.errors import InvalidInputError
from sigedge.exams import attendance, candidates, sittings
from sigedge.exams.attendance import Attendance, AttendanceEntry, AttendanceFlag, RegisterLine
from sigedge.exams.candidates import ExamCandidate
from sigedge.exams.printing import MissingSheets, missing_sheets
from sigedge.exams.sittings import Closing, Reopening, Sitting
from sigedge.language import N_
from sigedge.results import Band
from sigedge.store import spellings
from sigedge.text import clean_id, folded

_OFF_THE_LISTS = """
    SELECT DISTINCT sitting, person_id FROM attendance
    WHERE sitting IN (SELECT key FROM sittings WHERE key != ? AND date(start) = ?) AND NOT EXISTS (
        SELECT 1 FROM candidates
        WHERE sitting = attendance.sitting AND person_id = attendance.person_id AND NOT withdrawn
    )
"""


@dataclass(frozen=True)
class Register:
    sitting: Sitting
    listed: list[RegisterLine]  # in order of seat
    off_list: list[RegisterLine]  # whoever else signed here
    missing: MissingSheets | None
    history: list[Closing | Reopening]

    @property
    def visitors(self) -> list[RegisterLine]:
        """Who came, but are not on the list."""
        return [line for line in self.off_list if line.attendance != Attendance.ABSENT]

    @property
    def dismissed(self) -> list[RegisterLine]:
        """Who were sent to another hall, and IDs that were mistyped. They count nowhere."""
        return [line for line in self.off_list if line.attendance == Attendance.ABSENT]

    @property
    def lines(self) -> list[RegisterLine]:
        return self.listed + self.visitors

    @cached_property
    def counts(self) -> dict[str, int]:
        """Of each attendance, which add up to those listed, and of the visitors."""
        counted = Counter(line.attendance for line in self.listed)
        return {**{each.value: counted[each] for each in Attendance}, "unlisted": len(self.visitors)}

    @property
    def flagged(self) -> list[RegisterLine]:
        """With the unclear, who wait for staff too."""
        return [line for line in self.lines if line.attendance in (Attendance.FLAGGED, Attendance.UNCLEAR)]

    @property
    def cases(self) -> list[RegisterLine]:
        """The lines that get a page of evidence."""
        return [e for e in self.listed + self.off_list if e.attendance == Attendance.FLAGGED or e.rejections]

    @property
    def has_begun(self) -> bool:
        """Until then nobody is absent."""
        return self.sitting.has_begun or not self.is_removable

    def at_closing(self, line: RegisterLine) -> Attendance | None:
        return line.as_at(self.sitting.closing).attendance if self.sitting.closing else None

    @property
    def is_removable(self) -> bool:
        return not self.sitting.closing and not any(line.entries for line in self.listed + self.off_list)

    @property
    def shown(self) -> Shown:
        """What is signed off."""
        counts = {f"number {what}": str(count) for what, count in self.counts.items()}
        lines = [(line.candidate, line.shown) for line in self.lines]
        return {**counts, N_("register"): fingerprint((lines, self.sitting.closing))}

    def showing(self, what: str | None) -> list[RegisterLine]:
        """The listed who have an attendance, or all of them; or else the "visitors"."""
        if what == "visitors":
            return self.visitors + self.dismissed
        lines = [line for line in self.listed if what in (None, line.attendance)]
        if what == Attendance.FLAGGED:  # the worst first, in the order of the review queue
            lines.sort(key=lambda line: [Band.SERIOUS, Band.MODERATE, None, Band.MILD].index(line.band))
        return lines

    def search(self, text: str) -> list[RegisterLine]:
        """The lines with that very seat or ID or, failing those, whose seat, ID and name hold each word."""
        words, exact, near = folded(text).split(), [], []
        for line in self.listed + self.off_list:
            who = line.candidate
            seat, person_id, name = (folded(each or "") for each in (who.seat, who.person_id, who.name))
            if " ".join(words) in (seat, person_id):
                exact.append(line)
            elif all(word in f"{seat} {person_id} {name}" for word in words):
                near.append(line)
        return exact or near


def of(db: Database, sitting_key: str) -> Register:
    sitting = sittings.get(db, sitting_key)
    people = candidates.ever_listed(db, sitting.key)
    checks = {check.key: check for check in in_context(db, sitting.key)}
    entered, checked = defaultdict(list), defaultdict(list)
    for entry in attendance.entries_of(db, checks, sitting.key):
        entered[entry.person_id].append(entry)
    by_case = {each.casefold(): each for each in people}  # a list may be older than the enrolment
    for check in checks.values():
        whose = check.person_id or ""
        checked[whose if whose in people or whose in entered else by_case.get(whose.casefold())].append(check)
    listed = sorted((each for each in people.values() if not each.withdrawn), key=candidates.by_seat)
    on_list = [each.person_id for each in listed]
    off_list = sorted(entered.keys() - on_list)
    lines, visitors = (
        [_line(db, sitting, each, people.get(each), entered[each], checked[each]) for each in ids]
        for ids in (on_list, off_list)
    )
    missing, history = missing_sheets(db, sitting.key), sittings.history(db, sitting.key)
    return Register(sitting, _with_traces(db, sitting, lines), visitors, missing, history)


def line_of(db: Database, sitting: Sitting, person_id: str) -> RegisterLine:
    """Anybody's, listed or not."""
    ids = spellings.spellings_of(db, clean_id(person_id))
    on_list = candidates.ever_listed(db, sitting.key) if ids[1:] else {}
    person_id = min(ids, key=lambda each: (each not in on_list, each in on_list and on_list[each].withdrawn))
    checks = {check.key: check for each in ids for check in in_context(db, sitting.key, each)}
    entered = attendance.entries_of(db, checks, sitting.key, person_id)
    listings = {place.key: candidate for place, candidate in candidates.timetable(db, person_id)}
    candidate = listings.get(sitting.key) or candidates.ever_listed(db, sitting.key).get(person_id)
    return _line(db, sitting, person_id, candidate, entered, list(checks.values()))


def line_at(db: Database, sitting: Sitting, key: str) -> RegisterLine:
    """By `RegisterLine.key`."""
    query = " UNION ".join(f"SELECT person_id FROM {t} WHERE key = ?1" for t in ("candidates", "attendance"))
    if row := db.execute(query, [key]).fetchone():
        traced = (line for line in of(db, sitting.key).listed if line.candidate.person_id == row[0])
        return next(traced, None) or line_of(db, sitting, row[0])
    raise InvalidInputError("this register has no such line: its person may have been erased")


def _line(
    db: Database,
    sitting: Sitting,
    person_id: str,
    candidate: ExamCandidate | None,
    entered: list[AttendanceEntry],
    checks: list[Check],
) -> RegisterLine:
    used = {entry.check.key for entry in entered if entry.check}
    others = [check for check in checks if check.key not in used]
    if candidate and not candidate.withdrawn:
        return RegisterLine(candidate, entered, others)
    place = candidates.expected_elsewhere(db, sitting, person_id)
    name = place[1].name if place else next((check.name for check in checks), None)
    return RegisterLine(
        candidate or ExamCandidate(person_id, name, None, withdrawn=True), entered, others, place and place[0]
    )


def _with_traces(db: Database, sitting: Sitting, listed: list[RegisterLine]) -> list[RegisterLine]:
    """The same lines, with each absentee's saying where they seem to have signed instead."""
    lines = {line.candidate.person_id: line for line in listed}
    absent = {person_id for person_id, line in lines.items() if not line.signings}
    for line in listed:
        for person_id in absent.intersection(line.resembles):
            lines[person_id] = replace(lines[person_id], signed_for=line.candidate)
    for key, person_id in db.execute(_OFF_THE_LISTS, [sitting.key, sitting.start.date().isoformat()]):
        if person_id not in lines:
            continue
        line = line_of(db, there := sittings.get(db, key), person_id)
        if line.elsewhere == sitting:
            entries = [*lines[person_id].entries_elsewhere, *((there, each) for each in line.entries)]
            lines[person_id] = replace(lines[person_id], entries_elsewhere=entries)
            if line.signings and person_id in absent:
                sat = AttendanceFlag.ELSEWHERE not in line.flags or not line.signings[0].kind.is_at_the_door
                lines[person_id] = replace(lines[person_id], strayed_to=there, sat_there=sat)
    return list(lines.values())
