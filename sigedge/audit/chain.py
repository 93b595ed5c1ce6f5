"""Find what has been altered, removed or reordered in the audit trail.

Checks and erasures go on meanwhile: every read is short. No message holds anything personal.
"""

import json
import sqlite3
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from sqlite_utils import Database

from sigedge.audit import tables
from sigedge.errors import StorageError
from sigedge.store import erasure, log, mending, signatures
from sigedge.store.database import Readable, Store, connect, local_backups, reading_leniently
from sigedge.store.log import Entry
from sigedge.sync.membership import code_of

RUN_LENGTH = 2000  # entries to a read
_ERASURES = f"""
    SELECT coalesce(person, subject) FROM {{}} LEFT JOIN aliases ON alias = subject
    WHERE kind IN ({", ".join("?" * len(erasure.KINDS))})
"""

_ERASED = "SELECT coalesce(person, subject) FROM erased LEFT JOIN aliases ON alias = subject"


class _Head(NamedTuple):
    """Where a chain is said to end."""

    device: str
    counter: int
    hash: str | None
    checksum: int = 0


class _Link(NamedTuple):
    position: int
    entry: Entry
    stored_hash: str
    has_file: bool
    is_erased: bool
    is_set_aside: bool

    def __str__(self) -> str:
        return _entry_named(self.entry.event.device, self.entry.event.counter)


def faults(store: Store) -> Iterator[str]:
    """One line for each. There are none after an erasure, a sync or a recovery."""
    yield from record_faults(store)
    yield from map(picture_fault, mending.damaged(store))


def picture_fault(picture: mending.DamagedPicture) -> str:
    fault = "has lost its picture without an erasure" if picture.is_missing else "has had its picture altered"
    return f"{_entry_named(picture.device, picture.counter)} {fault}"


def record_faults(store: Readable, erased_since: Collection[str] = ()) -> Iterator[str]:
    """All but those of pictures, which can be mended one by one. A copy's log lacks its later erasures."""
    heads, misplaced = _ends(store)
    yield from misplaced
    for head in heads:
        chain = _ChainWalk(store, head)
        for run in _runs(store, head):
            yield from chain.follow(run)
            yield from (f"{link} {fault}" for link in run if (fault := _content_fault(link)))
        yield from chain.finish()
    yield from _erasure_faults(store, erased_since)
    yield from tables.faults(store)


# A chain cannot show that it has been cut short or taken out: other records must.


def _ends(store: Readable) -> tuple[list[_Head], list[str]]:
    """The ends, and what is amiss with them."""
    copies = local_backups(store.home) if isinstance(store, Store) else []
    witnessed = [head for copy in copies for head in _heads_in(copy)]
    with reading_leniently(store) as db:
        query = """
            SELECT device, counter, hash, coalesce(CAST(checksum AS INTEGER), 0) FROM chains
            WHERE typeof(counter) = 'integer' ORDER BY device
        """
        heads = [_Head(*row) for row in db.execute(query)]
        return heads, [*_unaccounted(db, heads), *_cut_short(db, witnessed)]


def _unaccounted(db: Database, heads: list[_Head]) -> Iterator[str]:
    counted = "SELECT count(*) FROM events WHERE device = ? AND counter BETWEEN 1 AND ?"
    in_chains = sum(db.execute(counted, head[:2]).fetchone()[0] for head in heads)
    [held] = db.execute("SELECT count(*) FROM events").fetchone()
    [places] = db.execute("SELECT coalesce(max(position), 0) FROM events").fetchone()
    if held > in_chains:
        yield f"{held - in_chains} of the log's entries belong to no chain"
    if places > max(held, sum(head.counter for head in heads)):
        yield f"{places - held} of the log's places are empty: a chain is missing, or entries have moved"


def _cut_short(db: Database, witnessed: list[_Head]) -> Iterator[str]:
    """Only the chain still in use is compared: going back to a backup ends a chain, and begins another."""
    in_use = {device for (device,) in db.execute("SELECT device FROM identities WHERE board IS NOT NULL")}
    query = "SELECT 1 FROM events WHERE device = ? AND counter = ? AND hash = ?"
    for head in sorted({head for head in witnessed if head.device in in_use}, key=str):
        if not db.execute(query, head[:3]).fetchone():
            yield f"{_entry_named(head.device, head.counter)} is in a local backup, but no longer in the log"


def _heads_in(copy: Path) -> list[_Head]:
    try:
        with connect(copy) as db:
            return [
                _Head(*row) for row in db.execute("SELECT device, counter, hash FROM chains WHERE counter")
            ]
    except sqlite3.DatabaseError:  # a damaged backup is no witness
        return []


# Each entry is as it was signed, and comes straight after the one before.


def _runs(store: Readable, head: _Head) -> Iterator[list[_Link]]:
    beside = """
        SELECT hash, position IN (SELECT event FROM files), subject IN (SELECT subject FROM erased),
            counter > (SELECT coalesce(accepted_until, counter) FROM chains WHERE device = events.device)
        FROM events WHERE device = ? AND counter > ? AND counter <= ? ORDER BY counter LIMIT ?
    """
    reached = 0
    while True:
        bounds = head.device, reached, head.counter, RUN_LENGTH
        with reading_leniently(store) as db:
            found = zip(log.of_chain(db, *bounds), db.execute(beside, bounds), strict=True)
            run = [_Link(*placed, *rest) for placed, rest in found]
        # A damaged index may give rows that were not asked for.
        run = [link for link in run if _is_after(link.entry.event.counter, reached)]
        if not run:
            return
        yield run
        reached = run[-1].entry.event.counter


def _is_after(counter: object, reached: int) -> bool:
    return isinstance(counter, int) and counter > reached


class _ChainWalk:
    def __init__(self, store: Readable, head: _Head) -> None:
        self._store, self._head = store, head
        self._counter = self._position = 0
        self._hash: str | None = None
        self._drift, self._is_sound = signatures.drift(store, head.device, head.counter, head.checksum), True

    def follow(self, run: list[_Link]) -> Iterator[str]:
        altered = self._altered(run)
        for link in run:
            event = link.entry.event
            is_next = event.counter <= self._counter + 1
            if not is_next:
                yield f"{_entries_are(event.device, self._counter + 1, event.counter - 1)} missing"
            if link.position in altered:
                yield f"{link} has been altered"
            elif is_next and event.previous_hash != self._hash:
                yield f"{link} does not follow from the entry before it"
            if link.position < self._position:
                yield f"{link} is out of order"
            self._counter, self._position, self._hash = event.counter, link.position, link.stored_hash

    def finish(self) -> Iterator[str]:
        device, counter, last_hash, _ = self._head
        if self._counter < counter:
            yield f"{_entries_are(device, self._counter + 1, counter)} missing"
        elif self._hash != last_hash:
            yield f"{_entry_named(device, counter)} is not the one that ended its chain"
        elif self._drift and self._is_sound and isinstance(self._store, Store):
            query = "UPDATE chains SET checksum = checksum + ? WHERE device = ?"
            with suppress(StorageError, OverflowError), self._store.writing() as db:  # that only costs time
                db.execute(query, [self._drift, device])

    def _altered(self, run: list[_Link]) -> set[int]:
        """Signatures are slow to verify, and each was good when the chain's checksum took it in.

        That sum need not be trusted: a run's last signature is always verified, and covers the hashes.
        """
        altered = {link.position for link in run if not _has_its_hash(link)}
        unverified = run if self._drift else run[-1:]
        altered |= {
            link.position for link in unverified if link.position not in altered and not _is_signed(link)
        }
        self._is_sound &= not altered
        return altered


def _has_its_hash(link: _Link) -> bool:
    try:
        return link.entry.event.hash() == link.stored_hash
    except TypeError:  # a field has become a blob
        return False


def _is_signed(link: _Link) -> bool:
    device, signature = link.entry.event.device, link.entry.signature
    return isinstance(signature, bytes) and log.is_signed(device, signature, bytes.fromhex(link.stored_hash))


# What is personal is as it was signed, and has gone if and only if its subject was erased.


def _erasure_faults(store: Readable, erased_since: Collection[str]) -> Iterator[str]:
    with reading_leniently(store) as db:
        unlogged = db.execute(f"{_ERASED} EXCEPT {_ERASURES.format('events')}", erasure.KINDS).fetchall()
        undone = db.execute(
            f"{_ERASURES.format('accepted_events')} EXCEPT {_ERASED}", erasure.KINDS
        ).fetchall()
    for (subject,) in unlogged:
        if subject not in erased_since:
            yield f"record {subject!s:.8} is marked as erased, but the log holds no such erasure"
    for (subject,) in undone:
        yield f"record {subject!s:.8} was erased, but is no longer marked so"


def _content_fault(link: _Link) -> str | None:
    event, _, salt, content = link.entry
    if content is None:  # a revoked device's erasure is set aside with the entries that it emptied
        is_lost = link.entry.is_blanked and not link.is_erased and not link.is_set_aside
        return "has lost its personal details without an erasure" if is_lost else None
    is_well_formed = isinstance(salt, bytes) and isinstance(content, str)
    if not is_well_formed or log.salted(salt or b"", content) != event.personal_hash:
        return "has had its personal details altered"
    if link.is_erased:
        return "still holds personal details, although they were erased"
    is_signed_with_one = '"file":' in content and json.loads(content).get("file")
    return "has a picture that it was not signed with" if link.has_file and not is_signed_with_one else None


def _entry_named(device: str, counter: int) -> str:
    return f"entry {counter} of device {code_of(str(device))}"


def _entries_are(device: str, first: int, last: int) -> str:
    if first == last:
        return f"{_entry_named(device, first)} is"
    return f"entries {first} to {last} of device {code_of(str(device))} are"
