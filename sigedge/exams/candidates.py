"""Who is listed for a sitting, and in which seat."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from sqlite_utils import Database

from sigedge.exams import sittings
from sigedge.exams.sittings import Sitting
from sigedge.store import events, log
from sigedge.store.changes import Changes


@dataclass(frozen=True)
class Candidate:
    """Two are equal where they say the same, whichever device listed them."""

    person_id: str
    name: str | None
    seat: str | None
    withdrawn: bool = False
    key: str = field(default="", compare=False)
    revision: int = field(default=0, compare=False)


def ever_listed(db: Database, sitting: str) -> dict[str, Candidate]:
    """By ID, the withdrawn included."""
    return {each.person_id: each for _, each in _select(db, "sitting = ?", sitting)}


def listed(db: Database, sitting: str) -> list[Candidate]:
    """In order of seat."""
    return sorted((each for each in ever_listed(db, sitting).values() if not each.withdrawn), key=by_seat)


def head_count(db: Database, sitting: str) -> int:
    """With `max`, SQLite takes a group's other columns from the row that has it."""
    standing = (
        "SELECT withdrawn, max(printf('%09d %015d %s', revision, rank, device))"
        " FROM candidates WHERE sitting = ? GROUP BY person_id"
    )
    return int(db.execute(f"SELECT total(NOT withdrawn) FROM ({standing})", [sitting]).fetchone()[0])


def timetable(db: Database, person_id: str) -> list[tuple[Sitting, Candidate]]:
    """Wherever this person is listed."""
    standing = dict(_select(db, "person_id = ?", person_id))
    places = [(sittings.lookup(db, key), each) for key, each in standing.items() if not each.withdrawn]
    return [(sitting, each) for sitting, each in places if sitting and not sitting.removed]


def expected_elsewhere(db: Database, sitting: Sitting, person_id: str) -> tuple[Sitting, Candidate] | None:
    """Their place on the same day, at the nearest time."""
    places = [each for each in timetable(db, person_id) if each[0].start.date() == sitting.start.date()]
    return min(places, key=lambda place: abs(place[0].start - sitting.start), default=None)


def by_keys(db: Database, keys: Iterable[str]) -> dict[str, Candidate]:
    """Without those who have been erased."""
    found = _select(db, "key IN (SELECT value FROM json_each(?))", json.dumps(list(keys)))
    return {each.key: each for _, each in found}


def put(changes: Changes, sitting: str, candidate: Candidate, replacing: Candidate | None) -> None:
    key, revision = (replacing.key, replacing.revision + 1) if replacing else (log.new_key(), 1)
    kind = events.CandidateWithdrawn if candidate.withdrawn else events.CandidateListed
    changes.record(
        key,
        kind(
            sitting=sitting,
            withdrawn=candidate.withdrawn,
            revision=revision,
            person_id=candidate.person_id,
            name=candidate.name,
            seat=candidate.seat,
        ),
    )


def by_seat(candidate: Candidate) -> tuple[bool, list[str | int], str]:
    return candidate.seat is None, naturally(candidate.seat or ""), candidate.person_id


def naturally(text: str) -> list[str | int]:
    """A key by which A9 comes before A10."""
    return [int(part) if at % 2 else part for at, part in enumerate(re.split(r"(\d+)", text.casefold()))]


def _select(db: Database, condition: str, value: str) -> list[tuple[str, Candidate]]:
    """With their sittings. The row that stands comes after any others for the same person."""
    rows = db.execute(
        "SELECT sitting, person_id, name, seat, withdrawn, key, revision FROM candidates"
        f" WHERE {condition} ORDER BY revision, rank, device",
        [value],
    )
    return [
        (sitting, Candidate(person_id, name, seat, bool(withdrawn), key, revision))
        for sitting, person_id, name, seat, withdrawn, key, revision in rows
    ]
