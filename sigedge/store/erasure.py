"""Remove all that is personal about a subject. With the salts gone, the log's hashes reveal nothing."""

import hashlib
from collections.abc import Iterable

from sqlite_utils import Database

from sigedge.store import aliases, events, log, projection, records, spellings
from sigedge.text import folded

KINDS = (events.PersonErased.kind, events.ListingErased.kind)
# A picture that makes room for another, an old password's hash and a lapsed hash of an ID erase nobody.
_IS_SOMEBODYS = " AND ".join(
    f"""NOT instr(detail, '"{each}":true')""" for each in ("picture", "secret", "id_hash")
)


def forget(db: Database, subject: str) -> None:
    for key in aliases.group(db, subject):
        db.execute("INSERT OR IGNORE INTO erased VALUES (?)", [key])
        projection.clear(db, key)
        for statement in (
            "DELETE FROM personal WHERE event IN (SELECT position FROM events WHERE subject = ?)",
            "DELETE FROM pictures WHERE check_key IN (SELECT check_key FROM pictured WHERE subject = ?)",
            "DELETE FROM cases WHERE person = ?",
        ):
            db.execute(statement, [key])


def forget_specimens(db: Database, keys: Iterable[str]) -> None:
    """So that the same files are known again if they arrive from a device that enrolled them too."""
    db.conn.executemany("INSERT OR IGNORE INTO erased_specimens VALUES (?)", [(key,) for key in keys])


def is_erased_file(db: Database, person_id: str, digest: str) -> bool:
    """Whether this very file was a specimen of the ID, in capitals or not, and was erased."""
    keys = [records.specimen_key(each, digest) for each in (person_id, person_id.upper(), person_id.lower())]
    return db.execute("SELECT 1 FROM erased_specimens WHERE key IN (?, ?, ?)", keys).fetchone() is not None


def tag_of(person_id: str) -> str:
    """It stands for an erased ID, in any letter case."""
    return hashlib.sha256(f"erased {person_id.casefold()}".encode()).hexdigest()[:32]


def forgotten_specimens(db: Database, subject: str) -> list[str]:
    query = """
        SELECT key FROM events CROSS JOIN erased_specimens ON key = json_extract(detail, '$.specimen')
        WHERE subject = ? AND +kind = ?
    """
    return [key for (key,) in db.execute(query, [subject, events.SpecimenAdded.kind])]


def subjects(db: Database) -> set[str]:
    return {subject for (subject,) in db.execute("SELECT subject FROM erased")}


def latest(db: Database) -> int:
    """The position of the last erasure of somebody in this device's copy of the log, or 0."""
    query = f"""
        SELECT max(
            (SELECT coalesce(max(position), 0) FROM events WHERE kind = '{events.PersonErased.kind}'),
            (SELECT coalesce(max(position), 0) FROM events INDEXED BY events_erasing_lists
                WHERE kind = '{events.ListingErased.kind}' AND {_IS_SOMEBODYS})
        )
    """
    return int(db.execute(query).fetchone()[0])


def is_routine(db: Database, subject: str) -> bool:
    """Whether a subject was erased as upkeep, and not because somebody was."""
    query = f"SELECT 1 FROM events WHERE subject = ? AND +kind = ? AND NOT ({_IS_SOMEBODYS})"
    return db.execute(query, [subject, events.ListingErased.kind]).fetchone() is not None


def listings(db: Database, person_id: str) -> list[str]:
    """The subjects, other than people, that name an ID."""
    listed = spellings.listings_of(db, person_id)
    has_the_id = "json_extract(content, '$.person_id') = ?"
    return listed + _set_aside(db, events.PersonAdded.kind, has_the_id, person_id)


def listings_under_former_ids(db: Database, person: str) -> list[str]:
    """Those in a person's name that stayed with an ID which they no longer have, and are not its holder's."""
    said = [
        entry.fields()
        for key in aliases.group(db, person)
        for _, entry in log.about(db, key)
        if entry.event.kind.startswith("person.")
    ]
    ids = {each["person_id"] for each in said if "person_id" in each} - {records.person(db, person).person_id}
    query = """
        SELECT subject, json_extract(content, '$.name') FROM listings CROSS JOIN personal USING (event)
        CROSS JOIN events ON position = event WHERE person_id = ?
    """
    found = set()
    for person_id in ids:
        names = {folded(each["name"]) for each in said if each.get("name")}
        names -= {folded(each.name or "") for each in records.people_with_ids(db, [person_id])}
        found |= {subject for subject, name in db.execute(query, [person_id]) if folded(name or "") in names}
    return sorted(found)


def set_aside_people(db: Database) -> list[str]:
    """Those whom a revoked device enrolled too late to count."""
    return _set_aside(db, events.PersonAdded.kind, "TRUE")


def set_aside_twins(db: Database) -> list[str]:
    """Those among them who were enrolled from an erased person's files."""
    is_erased = "json_extract(detail, '$.specimen') IN (SELECT key FROM erased_specimens)"
    return _set_aside(db, events.SpecimenAdded.kind, is_erased)


def _set_aside(db: Database, kind: str, condition: str, *parameters: str) -> list[str]:
    query = f"""
        SELECT DISTINCT subject FROM chains CROSS JOIN events USING (device)
        CROSS JOIN personal ON event = position
        WHERE events.counter > accepted_until AND +kind = ? AND {condition}
    """
    found = db.execute(query, [kind, *parameters]).fetchall()
    return [subject for (subject,) in found if not records.exists(db, aliases.resolve(db, subject))]
