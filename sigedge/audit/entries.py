"""An entry as people read it: when, who did what, to whom, and on which device."""

import json
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cache, partial
from typing import Any

from sqlite_utils import Database

from sigedge.audit.search import REFERENCE
from sigedge.language import N_, _
from sigedge.store import registry, remarks
from sigedge.sync import devices

_KEY = re.compile("[0-9a-f]{32}")

_POINTERS = ("context", "sitting", "slip")

_RECORDS = {
    N_("%(paper)s in %(room)s, %(start)s"): """
        SELECT paper, room, replace(substr(start, 1, 16), 'T', ' ') AS start FROM sittings WHERE key = ?
    """,
    N_("Slip %(reference)s on account %(account)s"): """
        SELECT reference, coalesce(account, '?') AS account
        FROM slips LEFT JOIN mandates ON mandates.key = mandate WHERE slips.key = ?
    """,
    N_("Account %(account)s"): """
        SELECT account FROM mandates WHERE key IN (?1, (SELECT mandate FROM signatories WHERE key = ?1))
    """,
}


_ENTRIES = """
    SELECT position, events.device, events.counter, events.hash, kind, subject, actor, time, clock_in_doubt,
        detail, content, events.counter > accepted_until AS is_set_aside,
        coalesce(aliases.person, subject) AS key, subject IN (SELECT subject FROM erased) AS is_erased,
        people.person_id, people.name
    FROM json_each(?) AS wanted CROSS JOIN events ON position = wanted.value
    LEFT JOIN chains USING (device)
    LEFT JOIN personal ON event = position
    LEFT JOIN aliases ON alias = subject
    LEFT JOIN people ON people.key = coalesce(aliases.person, subject)
"""
_LISTED = """
    SELECT DISTINCT person_id, (SELECT name FROM people WHERE people.person_id = listings.person_id)
    FROM events JOIN listings ON event = position WHERE subject = ?
"""


@dataclass(frozen=True)
class AuditEntry:
    position: int
    time: datetime | None  # None only where the entry is damaged
    clock_in_doubt: bool
    actor: str
    kind: str
    words: str
    concerning: str | None  # a sitting, an account or a slip
    reason: str | None  # as staff typed it
    person_id: str | None
    name: str | None
    erased: str | None  # the reference that is all that remains of an erased person
    device: str
    counter: int
    hash: str
    is_set_aside: bool


def at(db: Database, positions: Sequence[int]) -> list[AuditEntry]:
    device, record = cache(partial(devices.name_of, db)), cache(partial(_record_named, db))
    return [_entry(db, row, device, record) for row in db.query(_ENTRIES, [json.dumps(positions)])]


def _entry(
    db: Database, row: dict[str, Any], device: Callable[[str], str], record: Callable[[str], str | None]
) -> AuditEntry:
    kind, subject = str(row["kind"]), str(row["subject"])
    known = registry.KINDS.get(kind, registry.Payload)
    try:
        time = datetime.fromisoformat(row["time"]).astimezone()
        fields = {**json.loads(row["detail"]), **json.loads(row["content"] or "{}")}
        words = registry.describe(kind, device(subject) if known.subject_is == "device" else subject, fields)
    except (ValueError, TypeError, ArithmeticError):
        time, fields, words = None, {}, _("This entry is damaged. Make a full check, on the Status page")
    person_id, name = (row["person_id"], row["name"]) if row["person_id"] else _listed(db, subject, fields)
    own = subject if known.subject_is == "record" else None
    key = next((fields[name] for name in _POINTERS if _is_key(fields.get(name))), own)
    return AuditEntry(
        position=row["position"],
        time=time,
        clock_in_doubt=bool(row["clock_in_doubt"]),
        actor=str(row["actor"]),
        kind=kind,
        words=words,
        concerning=record(key) if key else None,
        reason=next(
            (
                remarks.text(db, str(fields[name]))
                for name, each in known.fields.items()
                if each.is_remark and fields.get(name)
            ),
            None,
        ),
        person_id=person_id,
        name=name,
        erased=row["key"][:REFERENCE] if row["is_erased"] else None,
        device=device(str(row["device"])),
        counter=row["counter"],
        hash=str(row["hash"]),
        is_set_aside=bool(row["is_set_aside"]),
    )


def _listed(db: Database, subject: str, fields: dict[str, Any]) -> tuple[str | None, str | None]:
    """The ID and name of somebody whose entry this is, though its subject is no enrolled person."""
    query = "SELECT name FROM people WHERE person_id = ?"
    if person_id := fields.get("person_id"):
        return person_id, (db.execute(query, [person_id]).fetchone() or [fields.get("name")])[0]
    return db.execute(_LISTED, [subject]).fetchone() or (None, None) if _is_key(subject) else (None, None)


def _is_key(value: object) -> bool:
    return isinstance(value, str) and _KEY.fullmatch(value) is not None


def _record_named(db: Database, key: str) -> str | None:
    for name, query in _RECORDS.items():
        for values in db.query(query, [key]):
            return _(name, **values)
    return None
