"""What is personal in an entry is as it was signed, and has gone if and only if its subject was erased."""

import hashlib
import json
from collections.abc import Iterator

from sigedge.audit.runs import Link, reading_leniently
from sigedge.store import erasure, log
from sigedge.store.database import Store

_ERASURES = f"""
    SELECT coalesce(person, subject) FROM {{}} LEFT JOIN aliases ON alias = subject
    WHERE kind IN ({", ".join("?" * len(erasure.KINDS))})
"""
_ERASED = "SELECT coalesce(person, subject) FROM erased LEFT JOIN aliases ON alias = subject"


def faults(store: Store, run: list[Link]) -> Iterator[str]:
    for link in run:
        if fault := _fault(store, link):
            yield f"{link} {fault}"


def erasure_faults(store: Store) -> Iterator[str]:
    with reading_leniently(store) as db:
        unlogged = db.execute(f"{_ERASED} EXCEPT {_ERASURES.format('events')}", erasure.KINDS).fetchall()
        undone = db.execute(
            f"{_ERASURES.format('accepted_events')} EXCEPT {_ERASED}", erasure.KINDS
        ).fetchall()
    for (subject,) in unlogged:
        yield f"record {subject!s:.8} is marked as erased, but the log holds no such erasure"
    for (subject,) in undone:
        yield f"record {subject!s:.8} was erased, but is no longer marked so"


def _fault(store: Store, link: Link) -> str | None:
    event, _, salt, content = link.entry
    if content is None:  # a revoked device's erasure is set aside with the entries that it emptied
        is_lost = link.entry.is_blanked and not link.is_erased and not link.is_set_aside
        return "has lost its personal details without an erasure" if is_lost else None
    is_well_formed = isinstance(salt, bytes) and isinstance(content, str)
    if not is_well_formed or log.salted(salt or b"", content) != event.personal_hash:
        return "has had its personal details altered"
    if link.is_erased:
        return "still holds personal details, although they were erased"
    digest = json.loads(content).get("file") if '"file":' in content else None
    if digest:
        return _picture_fault(store, link.position, digest)
    return "has a picture that it was not signed with" if link.has_file else None


def _picture_fault(store: Store, position: int, digest: str) -> str | None:
    query = "SELECT CAST(file AS BLOB) FROM personal LEFT JOIN files USING (event) WHERE event = ?"
    with store.reading() as db:
        row = db.execute(query, [position]).fetchone()
    if row is None:  # erased this very moment
        return None
    if row[0] is None:
        return "has lost its picture without an erasure"
    return None if hashlib.sha256(row[0]).hexdigest() == digest else "has had its picture altered"
