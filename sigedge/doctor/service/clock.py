"""Staff vouch for the clock or set it, and either ends a doubt."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from sigedge.appliance.service import set_system_clock, time_zone
from sigedge.casebase import CaseBase
from sigedge.confirming import Shown, require_unchanged
from sigedge.doctor import examination
from sigedge.doctor.diagnosis import Diagnosis
from sigedge.errors import InvalidInputError
from sigedge.language import N_, _
from sigedge.roles import Permission, Staff
from sigedge.store import clock, events
from sigedge.text import written_minute

_EARLIEST_YEAR = 2025  # sigedge is no older
_READING_MINUTES = 10  # between seeing the clock and vouching for it
_CLOCK, _LAST_CONFIRMED = N_("clock"), N_("last confirmation of the clock")


@dataclass(frozen=True)
class ClockReading:
    now: datetime
    zone: str
    doubt: str | None
    shown: Shown


def read_clock(base: CaseBase) -> ClockReading:
    now = clock.now().astimezone()
    with base.reading() as db:
        query = "SELECT actor, time FROM events JOIN identities USING (device) WHERE kind = ?"
        last = db.execute(f"{query} ORDER BY position DESC", [events.ClockConfirmed.kind]).fetchone()
        confirmed = f"{last[0]}, {written_minute(datetime.fromisoformat(last[1]))}" if last else ""
        return ClockReading(
            now, time_zone(), clock.doubt(db), {_CLOCK: written_minute(now), _LAST_CONFIRMED: confirmed}
        )


def clock_finding(base: CaseBase) -> Diagnosis:
    return examination.clock(base.store)


def confirm_clock(base: CaseBase, by: Staff, shown: Shown | None = None) -> None:
    with base.changing(by) as changes:
        reading = _clock_to_change(base, by, shown)
        if reading.now.year < _EARLIEST_YEAR:
            raise InvalidInputError(
                _("the clock says %(year)s, which cannot be right: set it", year=reading.now.year)
            )
        lately = (reading.now - timedelta(minutes=past) for past in range(_READING_MINUTES))
        if shown is not None and shown.get(_CLOCK) not in set(map(written_minute, lately)):
            require_unchanged(shown, reading.shown)
        changes.record("clock", events.ClockConfirmed())


def set_clock(base: CaseBase, by: Staff, moment: datetime, shown: Shown | None = None) -> None:
    """On a box only. A moment without a time zone is local time."""
    with base.changing(by) as changes:
        _clock_to_change(base, by, shown)
        was = clock.now().isoformat(timespec="seconds")
        set_system_clock(moment)
        changes.record("clock", events.ClockConfirmed(was=was))


def _clock_to_change(base: CaseBase, by: Staff, shown: Shown | None) -> ClockReading:
    """After a power cut, whoever is there must be able to put the clock right."""
    reading = read_clock(base)
    require_unchanged(shown, {_LAST_CONFIRMED: reading.shown[_LAST_CONFIRMED]})
    if not reading.doubt:
        by.require(Permission.CHANGE_SOUND_CLOCK)
    return reading
