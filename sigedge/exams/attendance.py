"""The entries of a register, and the line that they and the rulings on their checks come to for one person.

No entry is ever changed: a correction is one more.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from enum import StrEnum
from functools import cached_property
from typing import Any

from sqlite_utils import Database

from sigedge.checks.records import Check, Ruling, RulingMade, rulings_on
from sigedge.confirming import Shown, fingerprint
from sigedge.exams.candidates import ExamCandidate, names_differ
from sigedge.exams.sittings import Closing, Sitting
from sigedge.language import N_
from sigedge.results import Band, Decision
from sigedge.store import events, log, remarks
from sigedge.store.changes import Changes

MOST_TRIES = 2  # signatures, for a match that is not flagged
THE_DEVICE = "the device"  # who makes an entry or a ruling that no member of staff made


class EntryKind(StrEnum):
    DOOR = "door"
    AGAIN = "again"  # a further signature at the door, which the device or staff asked for
    PAPER = "paper"
    PRESENT = "present"  # this and the rest are corrections by staff
    ABSENT = "absent"
    CLEARED = "cleared"

    @property
    def is_at_the_door(self) -> bool:
        return self in (EntryKind.DOOR, EntryKind.AGAIN)

    @property
    def is_correction(self) -> bool:
        return self in (EntryKind.PRESENT, EntryKind.ABSENT, EntryKind.CLEARED)


@dataclass(frozen=True)
class AttendanceEntry:
    key: str
    person_id: str
    kind: EntryKind
    check: Check | None
    minutes_late: int | None
    settles: list[str]
    reason: str | None  # of a correction, or why a row on paper is unclear
    after_closing: bool
    actor: str
    time: datetime
    clock_in_doubt: bool
    rank: int
    device: str
    name_differs: bool  # between the list and the enrolment, when it was made
    rulings: list[RulingMade]  # on its check
    takes_back: bool = False  # it undoes the entries of a page

    @property
    def ruling(self) -> Ruling | None:
        return self.check.ruling if self.check else None

    @property
    def is_checked(self) -> bool:
        """It has a check, which has not been set aside."""
        return self.check is not None and self.ruling != Ruling.TRY_AGAIN

    @property
    def is_unclear(self) -> bool:
        """What is written in the row may be no signature, or a neighbour's."""
        is_vouched_for = self.check is not None and self.check.is_accepted
        return self.kind == EntryKind.PAPER and self.reason is not None and not is_vouched_for

    def as_at(self, closing: Closing) -> "AttendanceEntry":
        rulings = [each for each in self.rulings if closing.saw(each.rank, each.device)]
        if not self.check or rulings == self.rulings:
            return self
        at_first = None if self.check.decision else Ruling.ACCEPTED
        check = replace(self.check, ruling=rulings[-1].ruling if rulings else at_first)
        return replace(self, check=check, rulings=rulings)


def add_entry(
    changes: Changes,
    sitting: Sitting,
    candidate: ExamCandidate,
    kind: EntryKind,
    check: Check | None = None,
    *,
    minutes_late: int | None = None,
    settles: Sequence[AttendanceEntry | Check] = (),
    reason: str | None = None,
    takes_back: bool = False,
) -> None:
    """A correction names the entries that it `settles`, so that it cannot undo one from another door unseen.

    A check-in settles an earlier check of the very same signing, which is then no separate try.
    """
    event = events.AttendanceCorrected if kind.is_correction else events.AttendanceEntered
    noted = event(
        sitting=sitting.key,
        way=kind,
        minutes_late=minutes_late,
        settles=[each.key for each in settles],
        after_closing=sitting.closing is not None,
        person_id=candidate.person_id,
        name_differs=bool(check and check.decision and names_differ(candidate.name, check.name)),
        check_key=check.key if check else None,
        reason=reason,
        takes_back=takes_back,
    )
    changes.record(log.new_key(), noted)


def has_entries(db: Database, sitting: str) -> bool:
    return db.execute("SELECT 1 FROM attendance WHERE sitting = ?", [sitting]).fetchone() is not None


def entries_of(
    db: Database, checks: Mapping[str, Check], sitting: str, person_id: str | None = None
) -> list[AttendanceEntry]:
    """A sitting's, or one person's among those, in the order of the log. `checks` holds theirs, by key."""
    whose = "?2 IS NULL" if person_id is None else "person_id = ?2"
    query = f"SELECT * FROM attendance WHERE sitting = ?1 AND {whose} ORDER BY rank, device"
    rulings = rulings_on(db, checks.values())
    return [
        _entry(db, row, checks, rulings.get(row["check_key"], []))
        for row in db.query(query, [sitting, person_id])
    ]


def _entry(
    db: Database, row: dict[str, Any], checks: Mapping[str, Check], rulings: list[RulingMade]
) -> AttendanceEntry:
    return AttendanceEntry(
        row["key"],
        row["person_id"],
        EntryKind(row["way"]),
        checks.get(row["check_key"]),
        row["minutes_late"],
        json.loads(row["settles"]),
        remarks.text(db, row["reason"]),
        bool(row["after_closing"]),
        row["actor"],
        datetime.fromisoformat(row["time"]),
        bool(row["clock_in_doubt"]),
        row["rank"],
        row["device"],
        bool(row["name_differs"]),
        rulings,
        bool(row["takes_back"]),
    )


class Attendance(StrEnum):
    PRESENT = "present"
    FLAGGED = "flagged"  # present, with a doubt
    UNCLEAR = "unclear"  # their row may or may not be signed, until staff have looked at the paper
    REJECTED = "rejected"  # somebody signed, and staff found that it was not the candidate
    ABSENT = "absent"


class AttendanceFlag(StrEnum):
    OTHER_PERSON = "other_person"
    REJECTED = "rejected"
    SIGNATURE = "signature"
    NO_SPECIMENS = "no_specimens"
    UNREADABLE = "unreadable"
    SECOND_CHECK_IN = "second_check_in"
    MANY_TRIES = "many_tries"
    OTHER_NAME = "other_name"
    ELSEWHERE = "elsewhere"
    UNLISTED = "unlisted"

    @property
    def takes_a_ruling(self) -> bool:
        """Staff settle it by ruling on the signature. The others they clear on the register."""
        return self in (
            AttendanceFlag.OTHER_PERSON,
            AttendanceFlag.SIGNATURE,
            AttendanceFlag.NO_SPECIMENS,
        )


@dataclass(frozen=True)
class RegisterLine:
    candidate: ExamCandidate  # withdrawn, for anybody who is not on the list
    entries: list[AttendanceEntry]
    other_checks: list[Check]  # that concern this person, but checked nobody in
    elsewhere: Sitting | None = None  # where somebody who is not on the list is expected that day
    strayed_to: Sitting | None = None  # where somebody who is absent here signed, off its list
    sat_there: bool = False  # and was not just sent away at that door
    entries_elsewhere: Sequence[tuple[Sitting, AttendanceEntry]] = ()  # where they are not on the list
    signed_for: ExamCandidate | None = None  # whose line has a signature that matches this absentee's

    @property
    def key(self) -> str:
        """Stands for the person in an address, where an ID would be kept by the browser."""
        return self.candidate.key or self.entries[0].key

    @cached_property
    def rejections(self) -> list[AttendanceEntry]:
        """Only another ruling takes one away, so that no correction loses the evidence."""
        return [entry for entry in self.entries if entry.ruling == Ruling.REJECTED]

    @cached_property
    def signings(self) -> list[AttendanceEntry]:
        """What says that they came. A rejection takes with it the tries that it had replaced."""
        void = self._settled_by(EntryKind.ABSENT)
        found: list[AttendanceEntry] = []
        for entry in self.entries:
            if entry.ruling == Ruling.REJECTED:
                found = [each for each in found if each.is_checked]
            elif entry.kind not in (EntryKind.ABSENT, EntryKind.CLEARED) and entry.key not in void:
                found.append(entry)
        return found

    @property
    def on_paper(self) -> list[AttendanceEntry]:
        """From the pages that have not been taken back."""
        undone = {key for entry in self.entries if entry.takes_back for key in entry.settles}
        return [entry for entry in self.entries if entry.kind == EntryKind.PAPER and entry.key not in undone]

    @cached_property
    def attendance(self) -> Attendance:
        if self.signings and all(entry.is_unclear for entry in self.signings):
            return Attendance.UNCLEAR
        if self.signings:
            return Attendance.FLAGGED if self.flags else Attendance.PRESENT
        dismissed = self._settled_by(EntryKind.ABSENT) if self.candidate.withdrawn else set()
        is_rejected = any(entry.key not in dismissed for entry in self.rejections)
        return Attendance.REJECTED if is_rejected else Attendance.ABSENT

    def as_at(self, closing: Closing) -> "RegisterLine":
        """As it was signed off."""
        return replace(
            self, entries=[e.as_at(closing) for e in self.entries if closing.saw(e.rank, e.device)]
        )

    @property
    def enrolled_name(self) -> str | None:
        return next((check.name for check in self.checks), None)

    @property
    def arrival(self) -> datetime | None:
        """A sheet's time is only when it was read."""
        return next((e.time for e in self.signings if e.kind.is_at_the_door and not e.clock_in_doubt), None)

    @property
    def minutes_late(self) -> int | None:
        return self.signings[0].minutes_late if self.signings else None

    @property
    def checks(self) -> list[Check]:
        return self.other_checks + [entry.check for entry in self.entries if entry.check]

    @property
    def failed_tries(self) -> list[Check]:
        """Signatures with no ID that were like this person's, but not enough."""
        repeated = self._settled_by(EntryKind.DOOR)
        return [check for check in self.other_checks if not check.claimed and check.key not in repeated]

    @property
    def resembles(self) -> list[str]:
        """The IDs of others whose specimens a signature for this person matched."""
        return sorted(
            {e.check.resembles for e in self.signings + self.rejections if e.check and e.check.resembles}
        )

    @property
    def has_refusal(self) -> bool:
        """A signature for them was unlike the specimens, or rejected, even if it has been set aside since."""
        checks = (entry.check for entry in self.entries if entry.check and not entry.check.is_accepted)
        return any(each.decision == Decision.NO_MATCH or each.ruling == Ruling.REJECTED for each in checks)

    @cached_property
    def flags(self) -> list[AttendanceFlag]:
        if not self.signings:
            return [AttendanceFlag.REJECTED] if self.attendance == Attendance.REJECTED else []
        found = {self._doubt(entry.check) for entry in self.signings if entry.check} | self._circumstances()
        return [flag for flag in AttendanceFlag if flag in found]

    @property
    def band(self) -> Band | None:
        """Of the gravest signature that is still in doubt."""
        return Band.worst(e.check.band for e in self.signings if e.check and self._doubt(e.check))

    @property
    def corrections(self) -> list[EntryKind]:
        """Those that would change this line."""
        is_unchecked = not any(entry.is_checked for entry in self.signings)
        fits = {
            EntryKind.PRESENT: is_unchecked,
            EntryKind.CLEARED: not is_unchecked and any(not flag.takes_a_ruling for flag in self.flags),
            EntryKind.ABSENT: bool(self.signings or (self.candidate.withdrawn and self.flags)),
        }
        return [kind for kind, does_fit in fits.items() if does_fit]

    @property
    def shown(self) -> Shown:
        """What a correction rests on."""
        entries = [(each.key, each.check and each.check.shown) for each in self.entries]
        return {
            N_("attendance"): self.attendance.value,
            N_("list of entries and flags"): fingerprint((entries, self.flags)),
        }

    def _doubt(self, check: Check) -> AttendanceFlag | None:
        if check.is_accepted:
            return None
        if check.ruling == Ruling.TRY_AGAIN and any(entry.is_checked for entry in self.signings):
            return None
        if check.resembles:
            return AttendanceFlag.OTHER_PERSON
        return AttendanceFlag.NO_SPECIMENS if check.score is None else AttendanceFlag.SIGNATURE

    def _circumstances(self) -> set[AttendanceFlag]:
        settled = self._settled_by(EntryKind.CLEARED) | self._settled_by(EntryKind.PRESENT)
        fresh = [
            entry for entry in self.signings if entry.key not in settled and entry.kind != EntryKind.PRESENT
        ]
        if not fresh:
            return set()
        at_door = any(entry.kind == EntryKind.DOOR for entry in fresh)
        holds = {
            AttendanceFlag.REJECTED: bool(self.rejections),
            AttendanceFlag.OTHER_NAME: any(entry.name_differs for entry in fresh),
            AttendanceFlag.UNREADABLE: not any(entry.check for entry in self.signings),
            AttendanceFlag.SECOND_CHECK_IN: at_door
            and sum(entry.kind == EntryKind.DOOR for entry in self.signings) > 1,
            AttendanceFlag.MANY_TRIES: at_door and len(self.failed_tries) >= MOST_TRIES,
            AttendanceFlag.ELSEWHERE if self.elsewhere else AttendanceFlag.UNLISTED: self.candidate.withdrawn,
        }
        return {flag for flag, is_so in holds.items() if is_so}

    def _settled_by(self, kind: EntryKind) -> set[str]:
        return {key for entry in self.entries if entry.kind == kind for key in entry.settles}
