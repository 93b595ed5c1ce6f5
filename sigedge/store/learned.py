"""Learned specimens in the log.

A person's events are erased all together, so each learned picture is a subject of its own, under the
specimen's key. It can then be erased alone, and a case does not grow on the disk. The picture names the ID,
so that a device of release 0.1.0 takes it for a listing, and erases it with the person.
"""

from collections.abc import Iterable
from datetime import date
from enum import StrEnum

from sqlite_utils import Database

from sigedge.results import Origin, Status
from sigedge.store import events, log, projection, records
from sigedge.store.changes import Changes

_PICTURES = """
    SELECT json_extract(detail, '$.specimen') AS picture FROM events
    WHERE subject IN ({}) AND +kind = ? AND picture NOT IN (SELECT subject FROM erased)
"""


class Withdrawal(StrEnum):
    DISPLACED = "displaced"  # to make room
    DISCREDITED = "discredited"  # its check was rejected, or its slip voided
    UNSUPPORTED = "unsupported"  # it had matched a specimen that is no longer in use
    LOST = "lost"  # its picture has been erased


def add(
    changes: Changes,
    person: str,
    file: bytes,
    *,
    digest: str,
    origin: Origin,
    signed_on: date,
    resolution: float,
    check_key: str | None,
) -> str:
    key, person_id = log.new_key(), records.person(changes.db, person).person_id
    changes.record(key, events.SignatureStored(person_id=person_id, holder=person), file)
    learned = events.SignatureLearned(
        specimen=key,
        status=Status.ACTIVE,
        origin=origin,
        digest=digest,
        signed_on=signed_on.isoformat(),
        resolution=round(float(resolution), 2),
        check_key=check_key,
    )
    changes.record(person, learned)
    return key


def withdraw(changes: Changes, person: str, specimen: str, cause: Withdrawal) -> None:
    changes.record(person, events.SignatureWithdrawn(specimen=specimen, cause=cause))
    if not projection.is_erased(changes.db, specimen):
        changes.erase_picture(specimen)


def pictures_of(db: Database, keys: Iterable[str]) -> list[str]:
    """The subjects that hold what has been learned of a person, by all of that person's keys."""
    query, kind = _PICTURES.format("?"), events.SignatureLearned.kind
    return [picture for key in keys for (picture,) in db.execute(query, [key, kind])]


def left_behind(db: Database) -> list[str]:
    """The pictures that arrived after their person had been erased."""
    query = _PICTURES.format("SELECT subject FROM erased")
    return [picture for (picture,) in db.execute(query, [events.SignatureLearned.kind])]


def lost(db: Database) -> list[tuple[str, str]]:
    """Each person and specimen whose picture alone has been erased, as in a backup that is now in use."""
    query = "SELECT person, specimen FROM erased CROSS JOIN specimens ON specimen = subject"
    return list(db.execute(query))


def discredited(db: Database, check_key: str | None = None) -> list[tuple[str, str]]:
    """Each person and specimen that came from a check which staff have since turned down."""
    query = f"""
        SELECT DISTINCT person, specimen FROM discredited_checks CROSS JOIN specimens ON check_key = key
        WHERE (status != 'retired' OR origin != 'first_sitting') {"AND key = ?" if check_key else ""}
    """
    return list(db.execute(query, [check_key] if check_key else []))


def from_check(db: Database, check_key: str) -> list[str]:
    """The keys of the specimens that it gave."""
    return [key for (key,) in db.execute("SELECT specimen FROM specimens WHERE check_key = ?", [check_key])]


def is_discredited(db: Database, check_key: str) -> bool:
    return db.execute("SELECT 1 FROM discredited_checks WHERE key = ?", [check_key]).fetchone() is not None


def resolutions(db: Database, person: str) -> dict[str, float]:
    """By the key of each learned specimen."""
    query = "SELECT specimen, resolution FROM specimens WHERE person = ? AND resolution NOTNULL"
    return dict(db.execute(query, [person]))
