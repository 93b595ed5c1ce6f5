"""A sync is many transactions, and trusts that the roll and the case base stay the same between them."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sigedge.errors import StorageError
from sigedge.files import locked

SYNC_LOCK = "sync.lock"


@contextmanager
def between_syncs(home: Path) -> Iterator[None]:
    with locked(home / SYNC_LOCK, wait=False) as is_alone:
        if not is_alone:
            raise StorageError("a sync is running on this device: try again when it has finished")
        yield
