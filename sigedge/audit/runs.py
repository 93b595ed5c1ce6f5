"""Read a device's chain a run of entries at a time, whatever state it is in."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple

from sqlite_utils import Database

from sigedge.store import log
from sigedge.store.database import Store
from sigedge.store.log import Entry
from sigedge.sync import codes

LENGTH = 2000


class Head(NamedTuple):
    """Where a chain is said to end."""

    device: str
    counter: int
    hash: str | None


class Link(NamedTuple):
    position: int
    entry: Entry
    stored_hash: str
    has_file: bool
    is_erased: bool
    is_set_aside: bool

    def __str__(self) -> str:
        return entry_named(self.entry.event.device, self.entry.event.counter)


def runs(store: Store, head: Head) -> Iterator[list[Link]]:
    beside = """
        SELECT hash, position IN (SELECT event FROM files), subject IN (SELECT subject FROM erased),
            counter > (SELECT coalesce(accepted_until, counter) FROM chains WHERE device = events.device)
        FROM events WHERE device = ? AND counter > ? AND counter <= ? ORDER BY counter LIMIT ?
    """
    reached = 0
    while True:
        bounds = head.device, reached, head.counter, LENGTH
        with reading_leniently(store) as db:
            found = zip(log.of_chain(db, *bounds), db.execute(beside, bounds), strict=True)
            run = [Link(*placed, *rest) for placed, rest in found]
        # A damaged index may give rows that were not asked for.
        run = [link for link in run if _is_after(link.entry.event.counter, reached)]
        if not run:
            return
        yield run
        reached = run[-1].entry.event.counter


def _is_after(counter: object, reached: int) -> bool:
    return isinstance(counter, int) and counter > reached


@contextmanager
def reading_leniently(store: Store) -> Iterator[Database]:
    """Damaged text reads as other text. SQLite's own complaint would stop the search, and quote it."""
    with store.reading() as db:
        db.conn.text_factory = partial(str, encoding="utf-8", errors="replace")
        try:
            yield db
        finally:
            db.conn.text_factory = str


def entry_named(device: str, counter: int) -> str:
    return f"entry {counter} of {device_named(device)}"


def entries_are(device: str, first: int, last: int) -> str:
    if first == last:
        return f"{entry_named(device, first)} is"
    return f"entries {first} to {last} of {device_named(device)} are"


def device_named(device: str) -> str:
    return f"device {codes.of(str(device))}"
