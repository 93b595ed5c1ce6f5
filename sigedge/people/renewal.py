"""Signatures drift, so specimens grow old. Being due is a reminder, and changes no decision."""

from datetime import datetime, timedelta

from sqlite_utils import Database

from sigedge.store import clock
from sigedge.store.changes import Changes
from sigedge.store.settings import RENEWAL_YEARS

_YEAR = timedelta(days=365, hours=6)


def years(db: Database) -> int:
    return RENEWAL_YEARS.of(db)


def set_years(changes: Changes, count: int) -> None:
    changes.set_setting(RENEWAL_YEARS, str(count))


def due_at(db: Database, person: str) -> datetime | None:
    """It counts from the latest active specimen, so there is no date while all are held."""
    query = "SELECT max(time) FROM specimens WHERE person = ? AND status = 'active'"
    [latest] = db.execute(query, [person]).fetchone()
    return datetime.fromisoformat(latest) + years(db) * _YEAR if latest else None


def oldest_current(db: Database) -> str:
    """The time, as the tables write it, before which a specimen is too old."""
    return (clock.now() - years(db) * _YEAR).isoformat(timespec="seconds")
