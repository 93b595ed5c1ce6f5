"""Check-in at the door of a hall, where several papers may be sat at once.

No doubt keeps anybody out. Genuine signatures are often doubted, so a candidate may give a second.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import timedelta
from enum import StrEnum

from sqlite_utils import Database

from sigedge.casebase import CaseBase
from sigedge.checks import service as check_service
from sigedge.checks.findings import Finding, examine, weighed_with
from sigedge.checks.records import Check, Ruling
from sigedge.confirming import Shown
from sigedge.errors import InvalidInputError
from sigedge.exams import attendance, candidates, register, sittings
from sigedge.exams.attendance import MOST_TRIES, THE_DEVICE, AttendanceFlag, EntryKind, RegisterLine
from sigedge.exams.sittings import Sitting
from sigedge.features.query import Query
from sigedge.language import N_
from sigedge.matching.one_to_one import is_copy
from sigedge.reasons import Reason
from sigedge.results import Decision
from sigedge.roles import Role, Staff
from sigedge.store import clock, spellings
from sigedge.store.changes import Changes
from sigedge.store.settings import EXAM_DOOR, LEARNING

INVITATION = timedelta(minutes=3)  # for the second signature
_DEVICE = Staff(THE_DEVICE, Role.SUPERVISOR)  # sheets may be read after closing
_WRONG_ID = N_("It was signed under the wrong ID, by a candidate who then checked in for their own seat.")
_IN_DOUBT_SINCE = """
    SELECT entry.key, entry.person_id FROM attendance AS entry JOIN checks ON checks.key = check_key
    WHERE sitting = ? AND entry.time >= ? AND entry.person_id != ? AND way IN ('door', 'again')
        AND ruling IS NULL AND decision != 'match'
"""


class DoorOutcome(StrEnum):
    SEATED = "seated"
    ONCE_MORE = "once_more"  # admitted and flagged, unless this signature and the next match together
    FLAGGED = "flagged"
    ALREADY_IN = "already_in"
    ELSEWHERE = "elsewhere"
    UNLISTED = "unlisted"
    GIVE_ID = "give_id"


@dataclass(frozen=True)
class Admission:
    """All that the public may see. Only `SEATED` has a name. For `ELSEWHERE`, the place is the right one."""

    outcome: DoorOutcome
    sitting: Sitting | None = None
    seat: str | None = None
    name: str | None = None
    minutes_late: int | None = None


@dataclass(frozen=True)
class DoorPlan:
    """What starting check-in would do."""

    starting: list[Sitting]
    others: list[Sitting]  # that this device is checking in now

    @property
    def shown(self) -> Shown:
        starting, others = ("; ".join(map(str, each)) for each in (self.starting, self.others))
        return {N_("choice of papers"): starting, N_("other check-in at this door"): others}


class CheckInClosedError(InvalidInputError):
    """This device is checking in no sitting."""


def sittings_at(db: Database) -> list[Sitting]:
    """Those that this device is checking in."""
    chosen = (sittings.lookup(db, key) for key in EXAM_DOOR.of(db))
    return [sitting for sitting in chosen if sitting and sitting.is_open]


def set_sittings(changes: Changes, chosen: Iterable[Sitting]) -> None:
    changes.set_setting(EXAM_DOOR, " ".join(sitting.key for sitting in chosen))


def plan(db: Database, keys: Iterable[str], whole_room: bool) -> DoorPlan:
    chosen = [sittings.get(db, key) for key in keys]
    for sitting in chosen:
        sittings.require_open(sitting)
    if whole_room:
        places = {(each.room.casefold(), each.start) for each in chosen}
        chosen += [
            each
            for each in sittings.every(db)
            if each.is_open and (each.room.casefold(), each.start) in places
        ]
    return DoorPlan(list(dict.fromkeys(chosen)), [each for each in sittings_at(db) if each not in chosen])


def check_in(base: CaseBase, finding: Finding) -> Admission:
    """For what `examine_discreetly` found.

    That compares a signature with everybody enrolled, not with the list: otherwise somebody from the next
    room could be taken for the nearest candidate of this one.
    """
    with base.changing() as changes:
        return _Door(base, changes).admit(for_a_candidate(finding))


class _Door:
    def __init__(self, base: CaseBase, changes: Changes) -> None:
        self._base, self._changes, self._db = base, changes, changes.db
        self._sittings = sittings_at(self._db)
        if not self._sittings:
            raise CheckInClosedError(N_("Check-in is not open. Please wait for the invigilator."))

    def admit(self, finding: Finding) -> Admission:
        sitting = self._sitting_for(finding.person_id)
        line = register.line_of(self._db, sitting, finding.person_id) if finding.person_id else None
        doubted = _invited_after(self._db, line) if line else None
        if line and finding.resembles and (doubted or (line.candidate.withdrawn and not line.elsewhere)):
            # The ID's owner has walked on and this is the next in the queue, or the ID was mistyped.
            return self.admit(examine(self._base, finding.ink))
        if doubted and not doubted.resembles:  # that one was somebody else's, and stays flagged
            finding = weighed_with(self._base, finding, doubted.score)
        check = check_service.record(self._base, finding, sitting.key)
        if line is None or not (check.claimed or _needs_no_id(check, line)):
            set_aside(self._base, check, N_("An ID was asked for."))
            return Admission(DoorOutcome.GIVE_ID)
        if doubted and repeats(self._base, finding, doubted):
            set_aside(self._base, check, N_("The same paper was captured again."))
            return self._admission(sitting, line)
        if doubted:
            set_aside(self._base, doubted, N_("A second signature was given."))
        return self._enter(finding, check, sitting, line, is_invited=bool(doubted))

    def _enter(
        self, finding: Finding, check: Check, sitting: Sitting, before: RegisterLine, is_invited: bool
    ) -> Admission:
        who = before.candidate
        if is_invited or (before.signings and before.signings[-1].ruling == Ruling.TRY_AGAIN):
            attendance.add_entry(self._changes, sitting, who, EntryKind.AGAIN, check)
        else:
            same = [each for each in before.failed_tries[-1:] if repeats(self._base, finding, each)]
            late = self._minutes_late(sitting)
            attendance.add_entry(
                self._changes, sitting, who, EntryKind.DOOR, check, minutes_late=late, settles=same
            )
        if not who.withdrawn:
            self._take_back_wrong_ids(finding)
        return self._admission(sitting, register.line_of(self._db, sitting, who.person_id))

    def _take_back_wrong_ids(self, finding: Finding) -> None:
        """Whoever has just checked in for their own seat may have signed under another ID a moment ago."""
        since = (clock.now() - INVITATION).isoformat(timespec="seconds")
        for sitting in self._sittings:
            for key, person_id in self._db.execute(
                _IN_DOUBT_SINCE, [sitting.key, since, finding.person_id]
            ).fetchall():
                line = register.line_of(self._db, sitting, person_id)
                for entry in line.signings:
                    if entry.key == key and entry.check and self._is_theirs(finding, entry.check, line):
                        with self._base.changing(_DEVICE) as changes:
                            check_service.rule(
                                self._base, _DEVICE, entry.check.key, Ruling.TRY_AGAIN, _WRONG_ID
                            )
                            attendance.add_entry(
                                changes,
                                sitting,
                                line.candidate,
                                EntryKind.ABSENT,
                                settles=[entry],
                                reason=_WRONG_ID,
                            )

    def _is_theirs(self, finding: Finding, earlier: Check, line: RegisterLine) -> bool:
        """The same paper is not enough where it may be a listed candidate's, left under the camera."""
        if earlier.resembles:
            return earlier.resembles == finding.person_id
        may_be_theirs = finding.decision == Decision.MATCH or (
            line.candidate.withdrawn and earlier.score is None
        )
        return may_be_theirs and repeats(self._base, finding, earlier)

    def _admission(self, sitting: Sitting, line: RegisterLine) -> Admission:
        candidate = line.candidate
        if candidate.withdrawn:
            place = candidates.expected_elsewhere(self._db, sitting, candidate.person_id)
            return (
                Admission(DoorOutcome.ELSEWHERE, place[0], place[1].seat)
                if place
                else Admission(DoorOutcome.UNLISTED)
            )
        if AttendanceFlag.SECOND_CHECK_IN in line.flags:
            return Admission(DoorOutcome.ALREADY_IN, sitting, candidate.seat)
        if line.flags:
            outcome = DoorOutcome.ONCE_MORE if _invited_after(self._db, line) else DoorOutcome.FLAGGED
            return Admission(outcome, sitting, candidate.seat, None, line.minutes_late)
        name = candidate.name or line.checks[-1].name or candidate.person_id
        return Admission(DoorOutcome.SEATED, sitting, candidate.seat, name, line.minutes_late)

    def _sitting_for(self, person_id: str | None) -> Sitting:
        """Of those that list them, the nearest in time. Anybody else is entered in the nearest of all."""
        ids = spellings.spellings_of(self._db, person_id or "")
        theirs = [
            place
            for each in ids
            for place, _ in candidates.timetable(self._db, each)
            if place in self._sittings
        ]
        return min(
            theirs or self._sittings, key=lambda sitting: abs(sitting.start.astimezone() - clock.now())
        )

    def _minutes_late(self, sitting: Sitting) -> int | None:
        minutes = (clock.now() - sitting.start.astimezone()) // timedelta(minutes=1)
        return minutes if minutes > 0 and not clock.doubt(self._db) else None


def _needs_no_id(check: Check, line: RegisterLine) -> bool:
    return check.decision == Decision.MATCH and len(line.failed_tries) < MOST_TRIES


def _invited_after(db: Database, line: RegisterLine) -> Check | None:
    """Their one signature so far, if it is in doubt and was given a moment ago."""
    match line.signings:
        case [entry] if entry.kind == EntryKind.DOOR and entry.check and not line.candidate.withdrawn:
            has_a_try_left = len(line.failed_tries) + 1 < MOST_TRIES and _deserves_another(db, entry.check)
            if has_a_try_left and entry.check.is_waiting and abs(clock.now() - entry.time) < INVITATION:
                return entry.check
    return None


def for_a_candidate(finding: Finding) -> Finding:
    """One who was never enrolled is for an invigilator to check, unless they sign as somebody who is."""
    is_unknown = finding.claimed and finding.score is None and not finding.resembles
    return replace(finding, decision=Decision.REVIEW) if is_unknown else finding


def _deserves_another(db: Database, first: Check) -> bool:
    """Where there is nothing to compare it with, another signature helps only to enrol them."""
    if first.score is None:
        return first.reason_code == Reason.UNKNOWN_ID and not first.resembles and LEARNING.of(db)
    return first.decision != Decision.MATCH


def repeats(base: CaseBase, finding: Finding, earlier: Check) -> bool:
    """The same paper has been captured again."""
    return earlier.has_picture and is_copy(Query(finding.ink), Query(check_service.ink(base, earlier.key)))


def set_aside(base: CaseBase, check: Check, why: str) -> None:
    """It stays on the record, but leaves the review queue. Somebody else's signature waits for staff."""
    if check.is_waiting and not check.resembles:
        check_service.rule(base, _DEVICE, check.key, Ruling.TRY_AGAIN, why)
