"""A sitting: one paper, in one room, at one time."""

import hashlib
import json
import re
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any

from sqlite_utils import Database

from sigedge.errors import InvalidInputError
from sigedge.language import _
from sigedge.roles import Permission, Staff
from sigedge.store import clock, events, log
from sigedge.store.changes import Changes
from sigedge.store.log import canonical

SHORT_KEY = 6  # characters, which commands show and accept
_NEAR = timedelta(hours=6)  # a start this close counts as today, even across midnight
_LONGEST_IN_FILE_NAME = 80  # bytes, of the paper and of the room


@dataclass(frozen=True)
class Closing:
    rank: int
    actor: str
    time: datetime
    counts: dict[str, int] = field(compare=False)  # as `Register.counts` then were
    seen: dict[str, int] | None = field(compare=False)  # the first release did not record it

    def saw(self, rank: int, device: str) -> bool:
        """Whether an event was signed off. One from another door may be earlier, and yet have come later."""
        return rank <= self.seen.get(device, 0) if self.seen else rank < self.rank


@dataclass(frozen=True)
class Reopening:
    rank: int
    actor: str
    time: datetime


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
        raise InvalidInputError(
            _(
                "%(key)s could be %(items)s: give more of it",
                key=key,
                items=" or ".join(each.key for each in found),
            )
        )
    if not found:
        raise InvalidInputError(_("there is no sitting %(key)r", key=key))
    return found[0]


def to_amend(db: Database, key: str, by: Staff) -> Sitting:
    sitting = get(db, key)
    if sitting.closing:
        by.require(Permission.CHANGE_CLOSED_REGISTER)
    return sitting


def close(changes: Changes, sitting: Sitting, counts: dict[str, int], tally: object) -> None:
    """The first closing's `tally` stands, because the cases have since learned those very signatures."""
    entries = (entry for _position, entry in log.projected_about(changes.db, [sitting.key]))
    if first := next((each for each in entries if each.event.kind == events.SittingClosed.kind), None):
        tally = first.fields().get("tally")
    seen = dict(changes.db.execute("SELECT device, rank FROM chains").fetchall())
    changes.record(sitting.key, events.SittingClosed(**counts, seen=seen, tally=tally))


def latest_tallies(db: Database, most: int) -> list[object]:
    query = "SELECT tally FROM closings WHERE json_valid(tally) ORDER BY rank DESC LIMIT ?"
    return [json.loads(tally) for (tally,) in db.execute(query, [most])]


def history(db: Database, key: str) -> list[Closing | Reopening]:
    """In the order of the log, so a closing comes first."""
    found: list[Closing | Reopening] = []
    for _position, entry in log.projected_about(db, [key]):
        event = entry.event
        if event.kind == events.SittingClosed.kind:
            found.append(_closing({**event._asdict(), **entry.fields()}))
        elif event.kind == events.SittingReopened.kind:
            found.append(Reopening(event.rank, event.actor, datetime.fromisoformat(event.time)))
    return found


def require_open(sitting: Sitting) -> None:
    if not sitting.is_open:
        words = _("%(sitting)s is closed already") if sitting.closing else _("%(sitting)s has been removed")
        raise InvalidInputError(words % {"sitting": sitting})


def _select(db: Database, clause: str, *parameters: str, keep_removed: bool = True) -> list[Sitting]:
    rows = db.query(
        "SELECT key, paper, room, start, closings.*,"
        " removed AND NOT EXISTS (SELECT 1 FROM attendance WHERE sitting = sittings.key) AS removed"
        f" FROM sittings LEFT JOIN closings ON closings.sitting = key {clause}",
        parameters,
    )
    return [_sitting(row) for row in rows if keep_removed or not row["removed"]]


def _sitting(row: dict[str, Any]) -> Sitting:
    closing = row["sitting"] and _closing({**row, "seen": json.loads(row["seen"] or "null")})
    start = datetime.fromisoformat(row["start"])
    return Sitting(row["key"], row["paper"], row["room"], start, bool(row["removed"]), closing)


def _closing(fields: dict[str, Any]) -> Closing:
    names = ("present", "flagged", "unclear", "rejected", "absent", "unlisted")
    counts = {name: fields.get(name) or 0 for name in names}
    return Closing(
        fields["rank"], fields["actor"], datetime.fromisoformat(fields["time"]), counts, fields.get("seen")
    )
