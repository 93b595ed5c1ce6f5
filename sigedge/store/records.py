"""Read people and their specimens."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from dataclasses import fields
from datetime import date, datetime
from typing import Any, get_type_hints

from sqlite_utils import Database

from sigedge.errors import InvalidInputError, UnknownPersonError, UnreadableImageError
from sigedge.language import _
from sigedge.results import Origin, Person, Specimen, Status
from sigedge.store import events, remarks, spellings

# Every other field of a Person is a column.
_WORKED_OUT = {
    "specimens": "(SELECT count(*) FROM specimens WHERE person = people.key AND status != 'retired')",
    "held": "(SELECT count(*) FROM specimens WHERE person = people.key AND status = 'held')",
    "disputed": "EXISTS (SELECT 1 FROM people AS o WHERE person_id = people.person_id AND key != people.key)"
    " OR person_id COLLATE NOCASE IN (SELECT person_id FROM erased_id_disputes)",
}
_PEOPLE = f"SELECT {', '.join(_WORKED_OUT.get(each.name, each.name) for each in fields(Person))} FROM people "
_IS_FLAG = [hint is bool for hint in get_type_hints(Person).values()]
_TYPED = {name for name, each in events.PersonEdited.fields.items() if each.is_note or each.is_remark}
_IS_TYPED = [each.name in _TYPED for each in fields(Person)]


def find_key(db: Database, person_id: str) -> str | None:
    """The random key that stands for this person in the log and in the other tables."""
    return next(iter(keys_of(db, person_id)), None)


def keys_of(db: Database, person_id: str) -> list[str]:
    """Several only while the ID is disputed."""
    rows = db.execute("SELECT key FROM people WHERE person_id = ? ORDER BY key", [person_id])
    return [key for (key,) in rows]


def key_of(db: Database, person_id: str) -> str:
    if key := find_key(db, person_id):
        return key
    raise UnknownPersonError(_("nobody is enrolled with the ID %(id)r", id=person_id))


def undisputed_key_of(db: Database, person_id: str) -> str:
    if len(keys_of(db, person_id)) > 1:
        raise InvalidInputError(
            _("two devices enrolled the ID %(id)r: an admin must decide which is right", id=person_id)
        )
    key = key_of(db, person_id)
    if db.execute(
        "SELECT 1 FROM erased_id_disputes WHERE person_id = ? COLLATE NOCASE", [person_id]
    ).fetchone():
        raise InvalidInputError(
            _(
                "one device erased the ID %(id)r while another used it: an admin must decide which is right",
                id=person_id,
            )
        )
    return key


def is_guarded(db: Database, person_id: str) -> bool:
    """Whether a job asks that only a supervisor enrol this ID, in any letter case that could be theirs."""
    query = "SELECT 1 FROM guarded_ids WHERE person_id = ?"
    return any(db.execute(query, [each]).fetchone() for each in spellings.spellings_of(db, person_id))


def exists(db: Database, key: str) -> bool:
    return db.execute("SELECT 1 FROM people WHERE key = ?", [key]).fetchone() is not None


def person(db: Database, key: str) -> Person:
    return _select_people(db, "WHERE key = ?", [key])[0]


def people_with_ids(db: Database, ids: Iterable[str]) -> list[Person]:
    return _select_people(db, "WHERE person_id IN (SELECT value FROM json_each(?))", [json.dumps(list(ids))])


def people(db: Database) -> list[Person]:
    return _select_people(db, "ORDER BY person_id, key", [])


def head_count(db: Database) -> int:
    return db.table("people").count


def specimens(db: Database, person: str) -> list[Specimen]:
    """Oldest first, by the order of their events: the clock may have been wrong."""
    query = "SELECT specimen, status, time, origin, signed_on FROM specimens WHERE person = ? ORDER BY rowid"
    return [
        Specimen(
            key, Status(status), datetime.fromisoformat(time), Origin(origin), day and date.fromisoformat(day)
        )
        for key, status, time, origin, day in db.execute(query, [person])
    ]


def unshared_specimens(db: Database, person: str) -> list[str]:
    """The keys of those that nobody else has, as two people parted after a dispute may."""
    query = """
        SELECT specimen FROM specimens AS own WHERE person = ?1
        AND NOT EXISTS (SELECT 1 FROM specimens WHERE specimen = own.specimen AND person != ?1)
    """
    return [key for (key,) in db.execute(query, [person])]


def specimen_key(person_id: str, digest: str, erasures: int = 0) -> str:
    """`erasures` counts the times that this file has been erased under this ID."""
    return hashlib.sha256(f"{erasures} {digest} {person_id}".encode()).hexdigest()[:32]


def digests(db: Database, person: str) -> set[str]:
    return {digest for (digest,) in db.execute("SELECT digest FROM specimens WHERE person = ?", [person])}


def image(db: Database, specimen: str) -> bytes:
    query = """
        SELECT file FROM specimens JOIN files USING (event) WHERE specimen = ?1
        UNION ALL SELECT file FROM specimens CROSS JOIN events ON subject = specimen
        CROSS JOIN files ON files.event = position WHERE specimen = ?1
    """
    if row := db.execute(query, [specimen]).fetchone():
        return bytes(row[0])
    if db.execute("SELECT 1 FROM specimens WHERE specimen = ?", [specimen]).fetchone():
        raise UnreadableImageError("this specimen's picture was damaged, or has not reached this device yet")
    raise InvalidInputError(_("there is no specimen %(specimen)r", specimen=specimen))


def _select_people(db: Database, clause: str, parameters: Sequence[object]) -> list[Person]:
    return [_person(db, row) for row in db.execute(_PEOPLE + clause, parameters)]


def _person(db: Database, row: Sequence[Any]) -> Person:
    values: list[Any] = [
        bool(value) if is_flag else remarks.text(db, value) if is_typed else value
        for value, is_flag, is_typed in zip(row, _IS_FLAG, _IS_TYPED, strict=True)
    ]
    return Person(*values)
