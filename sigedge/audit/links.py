"""Follow one device's chain: each entry is as it was signed, and comes straight after the one before."""

import hashlib
from collections.abc import Iterator
from contextlib import suppress

from sigedge.audit import runs
from sigedge.audit.runs import Head, Link, entries_are
from sigedge.errors import StorageError
from sigedge.store import log
from sigedge.store.database import Store


class Chain:
    def __init__(self, store: Store, head: Head) -> None:
        self._store, self._head = store, head
        self._counter = self._position = 0
        self._hash: str | None = None

    def follow(self, run: list[Link]) -> Iterator[str]:
        altered = self._altered(run)
        for link in run:
            event = link.entry.event
            is_next = event.counter <= self._counter + 1
            if not is_next:
                yield f"{entries_are(event.device, self._counter + 1, event.counter - 1)} missing"
            if link.position in altered:
                yield f"{link} has been altered"
            elif is_next and event.previous_hash != self._hash:
                yield f"{link} does not follow from the entry before it"
            if link.position < self._position:
                yield f"{link} is out of order"
            self._counter, self._position, self._hash = event.counter, link.position, link.stored_hash

    def finish(self) -> Iterator[str]:
        device, counter, last_hash = self._head
        if self._counter < counter:
            yield f"{entries_are(device, self._counter + 1, counter)} missing"
        elif self._hash != last_hash:
            yield f"{runs.entry_named(device, counter)} is not the one that ended its chain"

    def _altered(self, run: list[Link]) -> set[int]:
        """Signatures are slow to verify, so a full run that was good is known again by its digest.

        That digest need not be trusted: a run's last signature is always verified, and covers the hashes.
        """
        altered = {link.position for link in run if not _has_its_hash(link)}
        digest = hashlib.sha256(
            repr([(link.stored_hash, link.entry.signature) for link in run]).encode()
        ).digest()
        with self._store.reading() as db:
            is_known = db.execute("SELECT 1 FROM verified_runs WHERE digest = ?", [digest]).fetchone()
        unverified = run[-1:] if is_known else run
        altered |= {
            link.position for link in unverified if link.position not in altered and not _is_signed(link)
        }
        if len(run) == runs.LENGTH and not altered and not is_known:
            with suppress(StorageError), self._store.writing() as db:  # a full disk only costs time
                db.execute("INSERT OR IGNORE INTO verified_runs VALUES (?)", [digest])
        return altered


def _has_its_hash(link: Link) -> bool:
    try:
        return link.entry.event.hash() == link.stored_hash
    except TypeError:  # a field has become a blob
        return False


def _is_signed(link: Link) -> bool:
    device, signature = link.entry.event.device, link.entry.signature
    return isinstance(signature, bytes) and log.is_signed(device, signature, bytes.fromhex(link.stored_hash))
