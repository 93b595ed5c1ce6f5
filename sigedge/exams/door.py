"""Check-in at the door of a hall, where several papers may be sat at once. No doubt keeps anybody out."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import timedelta
from enum import StrEnum

from sqlite_utils import Database

from sigedge.casebase import CaseBase
from sigedge.checks import service as check_service
from sigedge.checks.findings import Finding, examine
from sigedge.checks.records import Check, Ruling
from sigedge.errors import InvalidInputError
from sigedge.exams import candidates, entries, register, sittings, tries
from sigedge.exams.entries import Way
from sigedge.exams.line import MOST_TRIES, Flag, Line
from sigedge.exams.sittings import Sitting
from sigedge.language import N_
from sigedge.results import Decision
from sigedge.store import clock
from sigedge.store.changes import Changes
from sigedge.store.settings import EXAM_DOOR

INVITATION = timedelta(minutes=3)  # for the second signature


class Outcome(StrEnum):
    SEATED = "seated"
    ONCE_MORE = "once_more"  # admitted and flagged, unless the next signature matches
    FLAGGED = "flagged"
    ALREADY_IN = "already_in"
    ELSEWHERE = "elsewhere"
    UNLISTED = "unlisted"
    GIVE_ID = "give_id"


@dataclass(frozen=True)
class Admission:
    """All that the public may see. Only `SEATED` has a name. For `ELSEWHERE`, the place is the right one."""

    outcome: Outcome
    sitting: Sitting | None = None
    seat: str | None = None
    name: str | None = None
    minutes_late: int | None = None


def sittings_at(db: Database) -> list[Sitting]:
    """Those that this device is checking in."""
    chosen = (sittings.lookup(db, key) for key in EXAM_DOOR.of(db))
    return [sitting for sitting in chosen if sitting and sitting.is_open]


def set_sittings(changes: Changes, keys: Iterable[str]) -> None:
    """With none, check-in stops."""
    chosen = [sittings.get(changes.db, key) for key in keys]
    if closed := [sitting for sitting in chosen if not sitting.is_open]:
        raise InvalidInputError(f"{closed[0]} is closed")
    changes.set_setting(EXAM_DOOR, " ".join(dict.fromkeys(sitting.key for sitting in chosen)))


def alongside(db: Database, sitting: Sitting) -> list[Sitting]:
    """It, and the other papers that start with it in the same room."""
    place = (sitting.room.casefold(), sitting.start)
    others = (each for each in sittings.every(db) if each.is_open and each.key != sitting.key)
    return [sitting, *(each for each in others if (each.room.casefold(), each.start) == place)]


def check_in(base: CaseBase, finding: Finding) -> Admission:
    """For what `examine_discreetly` found.

    That compares a signature with everybody enrolled, not with the list: otherwise somebody from the next
    room could be taken for the nearest candidate of this one.
    """
    with base.changing() as changes:
        return _Door(base, changes).admit(tries.for_a_candidate(finding))


class _Door:
    def __init__(self, base: CaseBase, changes: Changes) -> None:
        self._base, self._changes, self._db = base, changes, changes.db
        self._sittings = sittings_at(self._db)
        if not self._sittings:
            raise InvalidInputError(N_("Check-in is not open. Please wait for the invigilator."))

    def admit(self, finding: Finding) -> Admission:
        sitting = self._sitting_for(finding.person_id)
        line = register.line_of(self._db, sitting, finding.person_id) if finding.person_id else None
        if line is None or not (finding.claimed or _needs_no_id(finding, line)):
            self._pass_over(finding, sitting, "An ID was asked for.")
            return Admission(Outcome.GIVE_ID)
        doubted = _invited_after(line)
        if finding.resembles and (doubted or (line.candidate.withdrawn and not line.elsewhere)):
            # The ID's owner has walked on and this is the next in the queue, or the ID was mistyped.
            return self.admit(examine(self._base, finding.ink))
        if doubted and tries.repeats(self._base, finding, doubted):
            self._pass_over(finding, sitting, "The same paper was captured again.")
            return self._admission(sitting, line)
        if doubted:
            tries.set_aside(self._base, doubted, "A second signature was given.")
        return self._enter(finding, sitting, line, is_invited=bool(doubted))

    def _enter(self, finding: Finding, sitting: Sitting, before: Line, is_invited: bool) -> Admission:
        person_id, check = before.candidate.person_id, check_service.record(self._base, finding, sitting.key)
        last = before.signings[-1].check if before.signings else None
        if is_invited or (last and last.ruling == Ruling.TRY_AGAIN):
            entries.add(self._changes, sitting, person_id, Way.AGAIN, check)
            return self._admission(sitting, register.line_of(self._db, sitting, person_id))
        same = [each for each in before.failed_tries[-1:] if tries.repeats(self._base, finding, each)]
        late = self._minutes_late(sitting)
        entries.add(self._changes, sitting, person_id, Way.DOOR, check, minutes_late=late, settles=same)
        return self._admission(sitting, register.line_of(self._db, sitting, person_id))

    def _pass_over(self, finding: Finding, sitting: Sitting, why: str) -> None:
        tries.set_aside(self._base, check_service.record(self._base, finding, sitting.key), why)

    def _admission(self, sitting: Sitting, line: Line) -> Admission:
        candidate = line.candidate
        if candidate.withdrawn:
            place = candidates.expected_elsewhere(self._db, sitting, candidate.person_id)
            return (
                Admission(Outcome.ELSEWHERE, place[0], place[1].seat)
                if place
                else Admission(Outcome.UNLISTED)
            )
        if Flag.SECOND_CHECK_IN in line.flags:
            return Admission(Outcome.ALREADY_IN, sitting, candidate.seat)
        if line.flags:
            outcome = Outcome.ONCE_MORE if _invited_after(line) else Outcome.FLAGGED
            return Admission(outcome, sitting, candidate.seat, None, line.minutes_late)
        name = candidate.name or line.checks[-1].name or candidate.person_id
        return Admission(Outcome.SEATED, sitting, candidate.seat, name, line.minutes_late)

    def _sitting_for(self, person_id: str | None) -> Sitting:
        """Of those that list them, the nearest in time. Anybody else is entered in the nearest of all."""
        theirs = [
            place for place, _ in candidates.timetable(self._db, person_id or "") if place in self._sittings
        ]
        return min(
            theirs or self._sittings, key=lambda sitting: abs(sitting.start.astimezone() - clock.now())
        )

    def _minutes_late(self, sitting: Sitting) -> int | None:
        minutes = (clock.now() - sitting.start.astimezone()) // timedelta(minutes=1)
        return minutes if minutes > 0 and not clock.doubt(self._db) else None


def _needs_no_id(finding: Finding, line: Line) -> bool:
    return finding.decision == Decision.MATCH and len(line.failed_tries) < MOST_TRIES


def _invited_after(line: Line) -> Check | None:
    """Their one signature so far, if it is in doubt and was given a moment ago."""
    match line.signings:
        case [entry] if entry.way == Way.DOOR and entry.check and not line.candidate.withdrawn:
            has_a_try_left = len(line.failed_tries) + 1 < MOST_TRIES and tries.deserves_another(entry.check)
            if has_a_try_left and entry.check.is_waiting and abs(clock.now() - entry.time) < INVITATION:
                return entry.check
    return None
