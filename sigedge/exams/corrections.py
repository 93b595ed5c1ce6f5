"""What staff do to a register: correct a line, close the sitting, reopen it or remove it."""

from collections.abc import Iterator
from contextlib import contextmanager

from sigedge.casebase import CaseBase
from sigedge.checks import service as check_service
from sigedge.checks.records import Ruling
from sigedge.errors import InvalidInputError
from sigedge.exams import entries, register, sittings
from sigedge.exams.entries import Way
from sigedge.exams.line import Attendance, Line
from sigedge.exams.sittings import Sitting
from sigedge.roles import Permission, Staff
from sigedge.store import events
from sigedge.store.changes import Changes
from sigedge.text import clean_reason


@contextmanager
def amending(base: CaseBase, sitting_key: str, by: Staff) -> Iterator[tuple[Changes, Sitting]]:
    with base.changing(by) as changes:
        sitting = sittings.get(changes.db, sitting_key)
        if sitting.closing:
            by.require(Permission.CHANGE_CLOSED_REGISTER)
        yield changes, sitting


def possible(line: Line) -> list[Way]:
    """The corrections that would change this line."""
    is_unchecked = not any(e.check and e.check.ruling != Ruling.TRY_AGAIN for e in line.signings)
    fits = {
        Way.PRESENT: is_unchecked,
        Way.CLEARED: not is_unchecked and any(not flag.takes_a_ruling for flag in line.flags),
        Way.ABSENT: line.attendance != Attendance.ABSENT,
    }
    return [way for way, does_fit in fits.items() if does_fit]


def correct(base: CaseBase, sitting_key: str, person_id: str, way: Way, reason: str, by: Staff) -> Line:
    """For `PRESENT`, the reason says how staff made sure who it was. The person need not be on the list."""
    reason = clean_reason(reason)
    with amending(base, sitting_key, by) as (changes, sitting):
        line = register.line_of(changes.db, sitting, person_id)
        person_id = line.candidate.person_id
        if way not in possible(line):
            advice = ": rule on the signature in the review queue" if line.flags else " already"
            raise InvalidInputError(f"{person_id} is {line.attendance}{advice}")
        if way == Way.PRESENT and line.has_refusal:
            by.require(Permission.SEAT_REFUSED)
        check = (
            check_service.by_other_means(base, by, person_id, reason, sitting.key)
            if way == Way.PRESENT
            else None
        )
        for entry in line.signings:
            if way == Way.ABSENT and entry.check and entry.check.is_waiting:
                check_service.rule(base, by, entry.check.key, Ruling.REJECTED, reason)
        entries.add(changes, sitting, person_id, way, check, settles=line.signings, reason=reason)
        return register.line_of(changes.db, sitting, person_id)


def close(base: CaseBase, sitting_key: str, by: Staff) -> None:
    """Check-in stops, and whatever follows is shown as a change after closing."""
    with base.changing(by) as changes:
        signed_off = register.of(changes.db, sitting_key)
        if not signed_off.sitting.is_open:
            raise InvalidInputError(f"{signed_off.sitting} is closed already")
        changes.record(signed_off.sitting.key, events.SittingClosed(**signed_off.counts))


def reopen(base: CaseBase, sitting_key: str, by: Staff) -> None:
    with amending(base, sitting_key, by) as (changes, sitting):
        if not sitting.closing:
            raise InvalidInputError(f"{sitting} is not closed")
        changes.record(sitting.key, events.SittingReopened())


def remove(base: CaseBase, sitting_key: str, by: Staff) -> None:
    """For one that was cancelled, or imported by mistake. Importing it again brings it back."""
    by.require(Permission.REMOVE_SITTING)
    with amending(base, sitting_key, by) as (changes, sitting):
        if sitting.closing or entries.exist(changes.db, sitting.key):
            raise InvalidInputError(f"{sitting} has a register, so it cannot be removed")
        changes.record(sitting.key, events.SittingRemoved(removed=True))
