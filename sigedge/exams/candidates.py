"""Who is listed for a sitting, in which seat, and whether their signature can be checked."""

import json
import re
import unicodedata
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
from sigedge.text import folded, folded_words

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
    OTHER_NAME = "other_name"
    NO_SPECIMENS = "no_specimens"
    SUSPENDED = "suspended"
    DISPUTED = "disputed"
    FEW_SPECIMENS = "few_specimens"


@dataclass(frozen=True)
class UnreadyCandidate:
    candidate: ExamCandidate
    problem: ReadinessProblem
    enrolled_as: (
        tuple[str, str | None] | None
    )  # the ID and the name that the list probably means, or has wrong


def unready(db: Database, sitting: str) -> list[UnreadyCandidate]:
    """The worst first, then in order of seat."""
    on_list = listed(db, sitting)
    people = {
        each.person_id: each for each in records.people_with_ids(db, [each.person_id for each in on_list])
    }
    meant = _near_misses(db, [each for each in on_list if each.person_id not in people])
    found = []
    for each in on_list:
        problem = _problem(each, person := people.get(each.person_id))
        if person and problem == ReadinessProblem.OTHER_NAME:
            found.append(UnreadyCandidate(each, problem, (person.person_id, person.name)))
        elif problem:
            found.append(UnreadyCandidate(each, problem, meant.get(each.person_id)))
    return sorted(found, key=lambda each: list(ReadinessProblem).index(each.problem))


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


def _near_misses(db: Database, unknown: list[ExamCandidate]) -> dict[str, tuple[str, str | None]]:
    """By the listed ID: who is enrolled under much the same ID or, failing that, under the same name."""
    everybody = db.execute("SELECT person_id, name FROM people").fetchall() if unknown else []
    by_id = {_loosely(row[0]): row for row in everybody}
    by_name = {folded(row[1]): row for row in everybody if row[1]}
    return {
        each.person_id: row
        for each in unknown
        if (row := by_id.get(_loosely(each.person_id)) or by_name.get(folded(each.name or "")))
    }


def _loosely(person_id: str) -> str:
    """Without case, punctuation or leading zeros, which spreadsheets and typists drop."""
    return re.sub(r"(?<!\d)0+(?=\d)", "", "".join(folded_words(person_id)))


def _problem(candidate: ExamCandidate, person: Person | None) -> ReadinessProblem | None:
    if person is None:
        return ReadinessProblem.NOT_ENROLLED
    if names_differ(candidate.name, person.name):
        return ReadinessProblem.OTHER_NAME
    usable = person.specimens - person.held
    if not usable:
        return ReadinessProblem.NO_SPECIMENS
    if person.suspended:
        return ReadinessProblem.SUSPENDED
    if person.disputed:
        return ReadinessProblem.DISPUTED
    return ReadinessProblem.FEW_SPECIMENS if usable < ENOUGH_SPECIMENS else None
