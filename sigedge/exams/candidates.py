"""Who is listed for a sitting, in which seat, and under what name."""

import json
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field

from sqlite_utils import Database

from sigedge.exams import sittings
from sigedge.exams.sittings import Sitting
from sigedge.store import events, log
from sigedge.store.changes import Changes
from sigedge.text import folded_words, natural_order


@dataclass(frozen=True)
class ExamCandidate:
    """Two are equal where they say the same, whichever device listed them."""

    person_id: str
    name: str | None
    seat: str | None
    withdrawn: bool = False
    key: str = field(default="", compare=False)
    revision: int = field(default=0, compare=False)


def ever_listed(db: Database, sitting: str) -> dict[str, ExamCandidate]:
    """By ID, the withdrawn included."""
    return {each.person_id: each for _, each in _select(db, "sitting = ?", sitting)}


def listed(db: Database, sitting: str) -> list[ExamCandidate]:
    """In order of seat."""
    return sorted((each for each in ever_listed(db, sitting).values() if not each.withdrawn), key=by_seat)


def head_count(db: Database, sitting: str) -> int:
    """With `max`, SQLite takes a group's other columns from the row that has it."""
    standing = (
        "SELECT withdrawn, max(printf('%09d %015d %s', revision, rank, device))"
        " FROM candidates WHERE sitting = ? GROUP BY person_id"
    )
    return int(db.execute(f"SELECT total(NOT withdrawn) FROM ({standing})", [sitting]).fetchone()[0])


def timetable(db: Database, person_id: str) -> list[tuple[Sitting, ExamCandidate]]:
    """Wherever this person is listed."""
    standing = dict(_select(db, "person_id = ?", person_id))
    places = [(sittings.lookup(db, key), each) for key, each in standing.items() if not each.withdrawn]
    return [(sitting, each) for sitting, each in places if sitting and not sitting.removed]


def expected_elsewhere(
    db: Database, sitting: Sitting, person_id: str
) -> tuple[Sitting, ExamCandidate] | None:
    """Their place on the same day, at the nearest time."""
    places = [each for each in timetable(db, person_id) if each[0].start.date() == sitting.start.date()]
    return min(places, key=lambda place: abs(place[0].start - sitting.start), default=None)


def by_keys(db: Database, keys: Iterable[str]) -> dict[str, ExamCandidate]:
    """Without those who have been erased."""
    found = _select(db, "key IN (SELECT value FROM json_each(?))", json.dumps(list(keys)))
    return {each.key: each for _, each in found}


def put(changes: Changes, sitting: str, candidate: ExamCandidate, replacing: ExamCandidate | None) -> None:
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


def by_seat(candidate: ExamCandidate) -> tuple[object, ...]:
    return candidate.seat is None, natural_order(candidate.seat or ""), candidate.person_id


def _select(db: Database, condition: str, value: str) -> list[tuple[str, ExamCandidate]]:
    """With their sittings. The row that stands comes after any others for the same person."""
    rows = db.execute(
        "SELECT sitting, person_id, name, seat, withdrawn, key, revision FROM candidates"
        f" WHERE {condition} ORDER BY revision, rank, device",
        [value],
    )
    return [
        (sitting, ExamCandidate(person_id, name, seat, bool(withdrawn), key, revision))
        for sitting, person_id, name, seat, withdrawn, key, revision in rows
    ]


def names_differ(one: str | None, other: str | None) -> bool:
    """Lists drop middle names and use initials. Names in different scripts cannot be compared."""
    if one == other:
        return False
    fewer, more = sorted((folded_words(one or ""), folded_words(other or "")), key=len)
    if "".join(fewer) == "".join(more) or _scripts(fewer).isdisjoint(_scripts(more)):
        return False
    for word in sorted(fewer, key=len, reverse=True):
        if not (
            fitting := [each for each in more if each == word]
            or [each for each in more if _is_initial(word, each)]
        ):
            return True
        more.remove(fitting[0])
    return False


def _is_initial(one: str, other: str) -> bool:
    return one[0].isalpha() and (one == other[0] or other == one[0])


def _scripts(words: list[str]) -> set[str]:
    return {unicodedata.name(word[0], "?").split()[0] for word in words if word[0].isalpha()}
