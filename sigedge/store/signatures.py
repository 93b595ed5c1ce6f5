"""Signatures are slow to verify, and each was good when its chain's checksum took it in."""

import itertools

from sigedge.store import log
from sigedge.store.database import Readable

_AT_ONCE = 2000  # entries to a read


def drift(store: Readable, device: str, last: int, checksum: int) -> int:
    """How far a chain's signatures are from their checksum. That of one from an older release begins at 0."""
    query = """
        SELECT counter, CAST(signature AS BLOB) FROM events WHERE device = ? AND counter > ? AND counter <= ?
        AND typeof(counter) = 'integer' AND signature NOTNULL ORDER BY counter LIMIT ?
    """
    total = reached = 0
    while True:
        with store.reading() as db:
            rows = db.execute(query, [device, reached, last, _AT_ONCE]).fetchall()
        if not rows or rows[-1][0] <= reached:
            return total - checksum
        total, reached = total + sum(itertools.starmap(log.checksum, rows)), rows[-1][0]


def are_unchanged(store: Readable, device: str) -> bool:
    with store.reading() as db:
        last, checksum = db.execute(
            "SELECT counter, checksum FROM chains WHERE device = ?", [device]
        ).fetchone()
    return isinstance(checksum, int) and not drift(store, device, last, checksum)
