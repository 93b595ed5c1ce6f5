"""Look people up, by key or by any parts of their ID and name.

Pages name a person by their random key, which a browser's history may keep.
"""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlite_utils import Database

from sigedge.cases import grades
from sigedge.confirming import Shown
from sigedge.errors import UnknownPersonError
from sigedge.language import N_
from sigedge.people.consent import Consent, consent_of
from sigedge.people.wording import PeopleFilter
from sigedge.results import DETAILS, Grading, Person
from sigedge.store import aliases, clock, records
from sigedge.store.settings import RENEWAL_YEARS
from sigedge.text import clean_name, folded, folded_words

MOST_WORDS = 12
_YEAR = timedelta(days=365, hours=6)
_GONE = N_("There is no such person. They may have been erased.")

# Each reads an index in order. Probing one at random for every person takes several times as long.
_CONDITIONS = {
    None: "1",
    PeopleFilter.HELD: "+key IN (SELECT person FROM specimens WHERE status = 'held')",
    PeopleFilter.RENEWAL_DUE: "+key IN"
    " (SELECT person FROM specimens WHERE status = 'active' GROUP BY person HAVING max(time) < :oldest)",
    PeopleFilter.SUSPENDED: "suspended",
    PeopleFilter.DISPUTED: "(person_id IN"
    " (SELECT person_id FROM people GROUP BY person_id HAVING count(*) > 1)"
    " OR person_id COLLATE NOCASE IN (SELECT person_id FROM erased_id_disputes))",
    PeopleFilter.NO_CONSENT: "+key NOT IN (SELECT +person FROM consents)",
}


@dataclass(frozen=True)
class Profile:
    key: str
    person: Person
    consent: Consent | None
    renewal_at: datetime | None  # only a reminder: it changes no decision
    grading: Grading | None  # None while they have no usable specimen

    @property
    def is_renewal_due(self) -> bool:
        return self.renewal_at is not None and self.renewal_at < clock.now()

    @property
    def shown(self) -> Shown:
        """Who this is, and how they stand."""
        return {
            N_("ID"): self.person.person_id,
            N_("name"): self.person.name or "",
            N_("suspension"): "in force" * self.person.suspended,
            N_("consent"): self.consent.means.replace("_", " ") if self.consent else "",
        }

    @property
    def editable(self) -> Shown:
        """The details, as a form holds them."""
        return {name: as_text(getattr(self.person, name)) for name in DETAILS}


def as_text(detail: str | bool | None) -> str:
    return "on" if detail is True else detail or ""


def profile(db: Database, key: str) -> Profile:
    key = aliases.resolve(db, key)
    if not records.exists(db, key):
        raise UnknownPersonError(_GONE)
    return _profile(db, key, RENEWAL_YEARS.of(db))


def _profile(db: Database, key: str, renewal_years: int) -> Profile:
    # Renewal counts from the latest active specimen, so there is no date while all are held.
    query = "SELECT max(time) FROM specimens WHERE person = ? AND status = 'active'"
    [latest] = db.execute(query, [key]).fetchone()
    renewal_at = datetime.fromisoformat(latest) + renewal_years * _YEAR if latest else None
    return Profile(key, records.person(db, key), consent_of(db, key), renewal_at, grades.of(db, key))


def undisputed(db: Database, key: str) -> Profile:
    """Somebody who may be changed, since devices do not disagree about their ID."""
    found = profile(db, key)
    records.undisputed_key_of(db, found.person.person_id)
    return found


def search(
    db: Database, text: str = "", only: PeopleFilter | None = None, most: int = -1, skipping: int = 0
) -> list[Profile]:
    """In the order of their IDs, except that the very ID comes first. With no text, everybody."""
    years = RENEWAL_YEARS.of(db)
    return [_profile(db, key, years) for key, _, _ in _found(db, text, only, most, skipping)]


def names_found(db: Database, text: str, only: PeopleFilter | None) -> dict[str, str | None]:
    return {person_id: name for _, person_id, name in _found(db, text, only)}


def due_for_renewal(db: Database, ids: Iterable[str]) -> set[str]:
    """Those of these IDs whose latest usable specimen is older than the renewal period."""
    query = """
        SELECT person_id FROM people WHERE person_id IN (SELECT value FROM json_each(?))
        AND (SELECT max(time) FROM specimens WHERE person = key AND status = 'active') < ?
    """
    return {person_id for (person_id,) in db.execute(query, [json.dumps(list(ids)), _oldest(db)])}


def _oldest(db: Database) -> str:
    return (clock.now() - RENEWAL_YEARS.of(db) * _YEAR).isoformat(timespec="seconds")


def _found(
    db: Database, text: str, only: PeopleFilter | None, most: int = -1, skipping: int = 0
) -> list[tuple[str, str, str | None]]:
    """Each one's key, ID and name."""
    text = clean_name(text) or ""
    words = list(dict.fromkeys(folded_words(text) or folded(text).split()))[:MOST_WORDS]
    values = {f"word{number}": word for number, word in enumerate(words)}
    found = [f"(instr(person_id_folded, :{name}) OR instr(name_folded, :{name}))" for name in values]
    conditions = " AND ".join([*found, _CONDITIONS[only]])
    order = "person_id_folded != :whole, person_id, key" if words else "person_id, key"
    query = f"SELECT key, person_id, name FROM people WHERE {conditions} ORDER BY {order}"
    values |= {"whole": folded(text), "oldest": _oldest(db)}
    return list(db.execute(f"{query} LIMIT {most:d} OFFSET {skipping:d}", values))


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
