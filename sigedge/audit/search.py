"""Find entries of the audit trail, the latest first.

Those of one second are in the order in which this device made or received them.
"""

import json
import re
from dataclasses import dataclass
from datetime import UTC, date, datetime, time

from sqlite_utils import Database

from sigedge.errors import InvalidInputError
from sigedge.language import _
from sigedge.people import profiles as people
from sigedge.roles import names_in
from sigedge.store import aliases, erasure, records, registry, spellings
from sigedge.text import clean_name, folded
from sigedge.topics import Topic

MOST_PEOPLE = 100
REFERENCE = 8  # how many characters of an erased person's key stand for them
_YEARS = range(1970, 3000)
_OVERRIDING = """instr(detail, '"ruling":"accepted"') AND NOT instr(detail, '"decision":"match"')"""
_SET_ASIDE = """position IN (
    SELECT position FROM chains CROSS JOIN events USING (device) WHERE events.counter > accepted_until
)"""


@dataclass(frozen=True)
class AuditSearch:
    """Whatever is given must all hold. Days are local, and both ends count."""

    person: str = ""  # an ID, words of a name, or the reference of somebody erased
    staff: str = ""
    topic: Topic | None = None
    since: date | None = None
    until: date | None = None

    def __post_init__(self) -> None:
        if any(day and day.year not in _YEARS for day in (self.since, self.until)):
            raise InvalidInputError(
                _("a year must be from %(years)s to %(years2)s", years=_YEARS[0], years2=_YEARS[-1])
            )
        if self.since and self.until and self.since > self.until:
            raise InvalidInputError("the first day is after the last")


def positions(db: Database, search: AuditSearch, most: int = -1, skipping: int = 0) -> list[int]:
    """A search by person reads their entries alone. Any other is at worst one pass over an index."""
    conditions: list[tuple[str, list[str]]] = []
    index = "events_for_search"
    if search.topic and search.topic != Topic.SET_ASIDE:
        conditions.append(
            _among(
                "kind", [kind for kind in _distinct(db, "kind") if search.topic in registry.topics_of(kind)]
            )
        )
    if search.topic == Topic.OVERRIDES:
        index = "events_overriding"
        conditions.append((_OVERRIDING, []))
    if search.topic == Topic.SET_ASIDE:
        conditions.append((_SET_ASIDE, []))
    if staff := clean_name(search.staff):
        conditions.append(
            _among(
                "actor",
                [each for each in _distinct(db, "actor") if folded(staff) in map(folded, names_in(each))],
            )
        )
    if search.since:
        conditions.append(("time >= ?", [_in_utc(search.since, time.min)]))
    if search.until:
        conditions.append(("time <= ?", [_in_utc(search.until, time.max)]))
    if person := clean_name(search.person):
        index = "events_by_subject"
        conditions.append(
            ("subject IN (SELECT value FROM json_each(?))", [json.dumps(_subjects(db, person))])
        )
    rows = db.execute(
        f"SELECT position FROM events INDEXED BY {index}"
        f" WHERE {' AND '.join(sql for sql, _ in conditions) or 1}"
        " ORDER BY time DESC, position DESC LIMIT ? OFFSET ?",
        [*(value for _, values in conditions for value in values), most, skipping],
    )
    return [position for (position,) in rows]


def actors(db: Database) -> list[str]:
    """Everybody who has an entry, on any device."""
    return sorted({name for each in _distinct(db, "actor") for name in names_in(each)}, key=folded)


def _subjects(db: Database, text: str) -> list[str]:
    """An ID that is known is that person alone, however many other IDs it is part of."""
    if subjects := _of_id(db, spellings.id_meant(db, text)) or _erased(db, text):
        return subjects
    found = people.search(db, text, most=MOST_PEOPLE + 1)
    if len(found) > MOST_PEOPLE:
        raise InvalidInputError(
            _("that matches more than %(most)s people: give an ID, or more of the name", most=MOST_PEOPLE)
        )
    return [subject for profile in found for subject in _of_id(db, profile.person.person_id)]


def _of_id(db: Database, person_id: str) -> list[str]:
    keys = [key for person in records.keys_of(db, person_id) for key in aliases.group(db, person)]
    return keys + erasure.listings(db, person_id)


def _erased(db: Database, text: str) -> list[str]:
    if not re.fullmatch(f"[0-9a-f]{{{REFERENCE}}}", start := text.lower()):
        return []
    rows = db.execute("SELECT subject FROM erased WHERE subject BETWEEN ?1 AND ?1 || 'g'", [start]).fetchall()
    return [key for (subject,) in rows for key in aliases.group(db, subject)]


def _among(column: str, values: list[str]) -> tuple[str, list[str]]:
    """SQLite reduces a whole WHERE to false at an empty list, and then refuses a partial index."""
    return f"{column} IN ({', '.join('?' * len(values)) or 'NULL'})", values


def _distinct(db: Database, column: str) -> list[str]:
    """By leaps through the column's index, where DISTINCT would read all of it."""
    rows = db.execute(f"""
        WITH found (value) AS (
            SELECT min({column}) FROM events
            UNION ALL
            SELECT (SELECT min({column}) FROM events WHERE {column} > value) FROM found WHERE value NOTNULL
        ) SELECT value FROM found WHERE typeof(value) = 'text'
    """)
    return [value for (value,) in rows]


def _in_utc(day: date, moment: time) -> str:
    return datetime.combine(day, moment).astimezone(UTC).isoformat(timespec="seconds")
