"""Slow down whoever guesses at a password. The count is on the disk, so a restart does not help them."""

import math
import zlib
from datetime import datetime

from sqlite_utils import Database

from sigedge.errors import NotAllowedError
from sigedge.language import _
from sigedge.store import clock

FREE_TRIES = 3
FIRST_WAIT_SECONDS, LONGEST_WAIT_SECONDS = 5, 300
_DECOYS = 256


def decoy(name: str) -> str:
    """A name with no account is slowed like any other, but is not stored: it may be a misplaced password."""
    return f"({zlib.crc32(name.encode(errors='replace')) % _DECOYS})"


def admit(db: Database, target: str) -> int:
    """Count a try as a failure in advance, so that tries made at once all count. Returns the count."""
    row = db.execute("SELECT failures, time FROM guesses WHERE target = ?", [target]).fetchone()
    failures: int = row[0] if row else 0
    if failures >= FREE_TRIES:
        waited = abs((clock.now() - datetime.fromisoformat(row[1])).total_seconds())  # clocks go back too
        wait = min(FIRST_WAIT_SECONDS * 2 ** (failures - FREE_TRIES), LONGEST_WAIT_SECONDS)
        if waited < wait:
            raise NotAllowedError(
                _("too many wrong passwords: try again in %(wait)s s", wait=math.ceil(wait - waited))
            )
    db.execute("REPLACE INTO guesses VALUES (?, ?, ?)", [target, failures + 1, clock.now().isoformat()])
    return failures + 1


def forgive(db: Database, target: str) -> None:
    db.execute("DELETE FROM guesses WHERE target = ?", [target])
