"""A sitting: one paper, in one room, at one time."""

import hashlib
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlite_utils import Database

from sigedge.errors import InvalidInputError
from sigedge.store import clock
from sigedge.store.log import canonical

SHORT_KEY = 6  # characters, which commands show and accept


@dataclass(frozen=True)
class Closing:
    rank: int
    actor: str
    time: datetime
    present: int
    absent: int
    flagged: int


@dataclass(frozen=True)
class Sitting:
    key: str
    paper: str
    room: str
    start: datetime  # by the hall's clock, with no time zone
    removed: bool = False
    closing: Closing | None = None

    @classmethod
    def of(cls, paper: str, room: str, start: datetime) -> "Sitting":
        named = canonical(["sitting", paper.casefold(), room.casefold(), start.isoformat()])
        return cls(hashlib.sha256(named.encode()).hexdigest()[:32], paper, room, start)

    @property
    def short_key(self) -> str:
        return self.key[:SHORT_KEY]

    @property
    def is_open(self) -> bool:
        return not self.removed and not self.closing

    @property
    def is_today(self) -> bool:
        return self.start.date() == clock.now().astimezone().date()

    @property
    def when(self) -> str:
        return f"{self.start:%Y-%m-%d %H:%M}"

    def __str__(self) -> str:
        return f"{self.paper}, {self.room}, {self.when}"


def every(db: Database) -> list[Sitting]:
    """In order of time. One that was removed here stays if another device checked anybody in."""
    return _select(db, "ORDER BY start, room, paper", keep_removed=False)


def lookup(db: Database, key: str) -> Sitting | None:
    return next(iter(_select(db, "WHERE key = ?", key)), None)


def get(db: Database, key: str) -> Sitting:
    """By its key, or enough of the start of it."""
    key = key.strip().lower()
    found = _select(db, "WHERE key BETWEEN ? AND ?", key, key + "g") if len(key) >= SHORT_KEY else []
    if len(found) > 1:
        raise InvalidInputError(f"{key} could be {' or '.join(each.key for each in found)}: give more of it")
    if not found:
        raise InvalidInputError(f"there is no sitting {key!r}")
    return found[0]


def _select(db: Database, clause: str, *parameters: str, keep_removed: bool = True) -> list[Sitting]:
    rows = db.query(
        "SELECT key, paper, room, start, closings.*,"
        " removed AND NOT EXISTS (SELECT 1 FROM attendance WHERE sitting = sittings.key) AS removed"
        f" FROM sittings LEFT JOIN closings ON closings.sitting = key {clause}",
        parameters,
    )
    return [_sitting(row) for row in rows if keep_removed or not row["removed"]]


def _sitting(row: dict[str, Any]) -> Sitting:
    counts = (row["present"], row["absent"], row["flagged"])
    closing = row["sitting"] and Closing(
        row["rank"], row["actor"], datetime.fromisoformat(row["time"]), *counts
    )
    start = datetime.fromisoformat(row["start"])
    return Sitting(row["key"], row["paper"], row["room"], start, bool(row["removed"]), closing)
