"""Who is listed for a sitting, in which seat, and whether their signature can be checked."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum

from natsort import natsort_keygen, ns
from sqlite_utils import Database

from sigedge.exams import sittings
from sigedge.exams.sittings import Sitting
from sigedge.results import Person
from sigedge.store import events, log, records
from sigedge.store.changes import Changes

ENOUGH_SPECIMENS = 3
natural_order = natsort_keygen(alg=ns.IGNORECASE)  # A9 comes before A10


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


class ReadinessProblem(StrEnum):
    """The worst first. With any but the last, the candidate is sure to be flagged."""

    NOT_ENROLLED = "not_enrolled"
    NO_SPECIMENS = "no_specimens"
    SUSPENDED = "suspended"
    DISPUTED = "disputed"
    FEW_SPECIMENS = "few_specimens"


def unready(db: Database, sitting: str) -> list[tuple[ExamCandidate, ReadinessProblem]]:
    """The worst first, then in order of seat."""
    on_list = listed(db, sitting)
    ids = [each.person_id for each in on_list]
    enrolled = records.people_with_ids(db, ids)
    people = {person.person_id: person for person in enrolled}
    lacking = [(each, lack) for each in on_list if (lack := _lack(people.get(each.person_id)))]
    return sorted(lacking, key=lambda pair: list(ReadinessProblem).index(pair[1]))


def _lack(person: Person | None) -> ReadinessProblem | None:
    if person is None:
        return ReadinessProblem.NOT_ENROLLED
    usable = person.specimens - person.held
    if not usable:
        return ReadinessProblem.NO_SPECIMENS
    if person.suspended:
        return ReadinessProblem.SUSPENDED
    if person.disputed:
        return ReadinessProblem.DISPUTED
    return ReadinessProblem.FEW_SPECIMENS if usable < ENOUGH_SPECIMENS else None
