"""Staff vouch for the clock, or set it. Either ends a doubt."""

from datetime import datetime

from sigedge.appliance.clock import set_system_clock
from sigedge.casebase import CaseBase
from sigedge.errors import InvalidInputError
from sigedge.roles import Permission, Staff
from sigedge.store import clock, events

_SUBJECT = "clock"
_EARLIEST_YEAR = 2025  # sigedge is no older


def confirm(base: CaseBase, by: Staff) -> None:
    _require_allowed(base, by)
    if clock.now().year < _EARLIEST_YEAR:
        raise InvalidInputError(f"the clock says {clock.now().year}, which cannot be right: set it")
    with base.changing(by) as changes:
        changes.record(_SUBJECT, events.ClockConfirmed())


def set_to(base: CaseBase, moment: datetime, by: Staff) -> None:
    """On a box only. A moment without a time zone is local time."""
    _require_allowed(base, by)
    was = clock.now().isoformat(timespec="seconds")
    set_system_clock(moment)
    with base.changing(by) as changes:
        changes.record(_SUBJECT, events.ClockConfirmed(was=was))


def _require_allowed(base: CaseBase, by: Staff) -> None:
    """After a power cut, whoever is there must be able to put the clock right."""
    with base.reading() as db:
        if not clock.doubt(db):
            by.require(Permission.CHANGE_SOUND_CLOCK)
