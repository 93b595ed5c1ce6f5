"""The entries from which a register is worked out. None is ever changed: a correction is one more."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlite_utils import Database

from sigedge.checks.records import Check
from sigedge.exams.sittings import Sitting
from sigedge.store import events, log
from sigedge.store.changes import Changes


class Way(StrEnum):
    DOOR = "door"
    AGAIN = "again"  # a further signature at the door, which the device or staff asked for
    PAPER = "paper"
    PRESENT = "present"  # this and the rest are corrections by staff
    ABSENT = "absent"
    CLEARED = "cleared"

    @property
    def is_at_the_door(self) -> bool:
        return self in (Way.DOOR, Way.AGAIN)

    @property
    def is_correction(self) -> bool:
        return self in (Way.PRESENT, Way.ABSENT, Way.CLEARED)


@dataclass(frozen=True)
class Entry:
    key: str
    person_id: str
    way: Way
    check: Check | None
    minutes_late: int | None
    settles: list[str]
    reason: str | None  # of a correction, or why a row on paper could not be checked
    after_closing: bool
    actor: str
    time: datetime
    clock_in_doubt: bool


def add(
    changes: Changes,
    sitting: Sitting,
    person_id: str,
    way: Way,
    check: Check | None = None,
    *,
    minutes_late: int | None = None,
    settles: Sequence[Entry | Check] = (),
    reason: str | None = None,
) -> None:
    """A correction names the entries that it `settles`, so that it cannot undo one from another door unseen.

    A check-in settles an earlier check of the very same signing, which is then no separate try.
    """
    kind = events.AttendanceCorrected if way.is_correction else events.AttendanceEntered
    noted = kind(
        sitting=sitting.key,
        way=way,
        minutes_late=minutes_late,
        settles=[each.key for each in settles],
        after_closing=sitting.closing is not None,
        person_id=person_id,
        check_key=check.key if check else None,
        reason=reason,
    )
    changes.record(log.new_key(), noted)


def exist(db: Database, sitting: str) -> bool:
    return db.execute("SELECT 1 FROM attendance WHERE sitting = ?", [sitting]).fetchone() is not None


def select(db: Database, checks: Mapping[str, Check], condition: str, *parameters: str) -> list[Entry]:
    """In the order of the log. `checks` holds theirs, by key."""
    rows = db.query(f"SELECT * FROM attendance WHERE {condition} ORDER BY rank, device", parameters)
    return [_entry(row, checks) for row in rows]


def _entry(row: dict[str, Any], checks: Mapping[str, Check]) -> Entry:
    return Entry(
        row["key"],
        row["person_id"],
        Way(row["way"]),
        checks.get(row["check_key"]),
        row["minutes_late"],
        json.loads(row["settles"]),
        row["reason"],
        bool(row["after_closing"]),
        row["actor"],
        datetime.fromisoformat(row["time"]),
        bool(row["clock_in_doubt"]),
    )
