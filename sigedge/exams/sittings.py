"""A sitting: one paper, in one room, at one time."""

import hashlib
import re
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from sqlite_utils import Database

from sigedge.errors import InvalidInputError
from sigedge.roles import Permission, Staff
from sigedge.store import clock
from sigedge.store.log import canonical

SHORT_KEY = 6  # characters, which commands show and accept
_NEAR = timedelta(hours=6)  # a start this close counts as today, even across midnight
_LONGEST_IN_FILE_NAME = 80  # bytes, of the paper and of the room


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
        now = clock.now().astimezone()
        return self.start.date() == now.date() or abs(self.start.astimezone() - now) < _NEAR

    @property
    def has_begun(self) -> bool:
        return self.start.astimezone() <= clock.now()

    @property
    def when(self) -> str:
        return f"{self.start:%Y-%m-%d %H:%M}"

    def file_name(self, what: str, ending: str) -> str:
        """The key tells apart sittings whose names are cut short, or differ only in punctuation."""
        names = (
            each.encode()[:_LONGEST_IN_FILE_NAME].decode(errors="ignore") for each in (self.paper, self.room)
        )
        words = f"{what} {self.start:%Y-%m-%d %H%M} {' '.join(names)} {self.short_key}"
        return " ".join(re.sub(r'[<>:"/\\|?*.]', " ", words).split()) + ending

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


def to_amend(db: Database, key: str, by: Staff) -> Sitting:
    sitting = get(db, key)
    if sitting.closing:
        by.require(Permission.CHANGE_CLOSED_REGISTER)
    return sitting


def require_open(sitting: Sitting) -> None:
    if not sitting.is_open:
        raise InvalidInputError(f"{sitting} {'is closed already' if sitting.closing else 'has been removed'}")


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
