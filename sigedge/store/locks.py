"""Locks that a loop of short transactions cannot keep to itself.

A plain lock goes back to whoever has just let go, before a waiter has even woken. So a waiter stands in a
gate, which the next comer must pass first.
"""

import fcntl
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sigedge.errors import StorageError
from sigedge.files import locked

GATE, SYNC_LOCK = "gate.lock", "sync.lock"


class ThreadTurns:
    """The thread whose turn it is may enter again."""

    def __init__(self) -> None:
        self._gate, self._turn = threading.Lock(), threading.Lock()
        self._thread: int | None = None
        self._depth = 0

    def __enter__(self) -> None:
        if self._thread != threading.get_ident():
            with self._gate:
                self._turn.acquire()
                self._thread = threading.get_ident()
        self._depth += 1

    def __exit__(self, *exception: object) -> None:
        self._depth -= 1
        if not self._depth:
            self._thread = None
            self._turn.release()


@contextmanager
def turn_at(home: Path, descriptor: int) -> Iterator[None]:
    """Among processes and connections. `descriptor` is of the home folder, which is the lock itself."""
    with locked(home / GATE):
        fcntl.flock(descriptor, fcntl.LOCK_EX)
    try:
        yield
    finally:
        fcntl.flock(descriptor, fcntl.LOCK_UN)


@contextmanager
def between_syncs(home: Path) -> Iterator[None]:
    """A sync is many transactions, and trusts that the roll and the case base stay the same between them."""
    with locked(home / SYNC_LOCK, wait=False) as is_alone:
        if not is_alone:
            raise StorageError("a sync is running on this device: try again when it has finished")
        yield
