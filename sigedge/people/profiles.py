"""A person as staff look them up. Pages name them by their random key, which a browser's history may keep."""

from dataclasses import dataclass
from datetime import datetime

from sqlite_utils import Database

from sigedge.errors import UnknownPersonError
from sigedge.language import N_
from sigedge.people import renewal
from sigedge.people.consent import Consent, consent_of
from sigedge.results import Person
from sigedge.store import aliases, clock, records
from sigedge.text import clean_id

_GONE = N_("There is no such person. They may have been erased.")


@dataclass(frozen=True)
class Profile:
    key: str
    person: Person
    consent: Consent | None
    renewal_at: datetime | None

    @property
    def is_renewal_due(self) -> bool:
        return self.renewal_at is not None and self.renewal_at < clock.now()


def profile(db: Database, key: str) -> Profile:
    key = aliases.resolve(db, key)
    if not records.exists(db, key):
        raise UnknownPersonError(_GONE)
    return Profile(key, records.person(db, key), consent_of(db, key), renewal.due_at(db, key))


def profile_by_id(db: Database, person_id: str) -> Profile | None:
    key = records.find_key(db, clean_id(person_id))
    return profile(db, key) if key else None


def id_behind(db: Database, key: str) -> str:
    """The ID of a person, or the one that a listing names: a list may hold somebody who is not enrolled."""
    rows = db.execute(
        "SELECT person_id FROM people WHERE key = ?1 UNION"
        " SELECT person_id FROM events JOIN listings ON event = position WHERE subject = ?1",
        [aliases.resolve(db, key)],
    ).fetchall()
    if len(rows) != 1:
        raise UnknownPersonError(_GONE)
    return str(rows[0][0])


def sole_listing(db: Database, person_id: str) -> str | None:
    """For an ID that is not enrolled: the key of a listing that names it and no other, to stand for it."""
    if records.find_key(db, person_id):
        return None
    row = db.execute(
        "SELECT subject FROM listings JOIN events AS own ON event = position WHERE person_id = ?1"
        " AND NOT EXISTS (SELECT 1 FROM events JOIN listings ON event = position"
        " WHERE subject = own.subject AND person_id != ?1)",
        [person_id],
    ).fetchone()
    return row[0] if row else None
