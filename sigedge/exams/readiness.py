"""Before the day: whose signature could not be checked, or not well."""

from enum import StrEnum

from sqlite_utils import Database

from sigedge.exams import candidates
from sigedge.exams.candidates import Candidate
from sigedge.results import Person
from sigedge.store import records

ENOUGH_SPECIMENS = 3


class Lack(StrEnum):
    """The worst first. With any but the last, the candidate is sure to be flagged."""

    NOT_ENROLLED = "not_enrolled"
    NO_SPECIMENS = "no_specimens"
    SUSPENDED = "suspended"
    DISPUTED = "disputed"
    FEW_SPECIMENS = "few_specimens"


def unready(db: Database, sitting: str) -> list[tuple[Candidate, Lack]]:
    """The worst first, then in order of seat."""
    listed = candidates.listed(db, sitting)
    ids = [each.person_id for each in listed]
    enrolled = records.people_with_ids(db, ids)
    people = {person.person_id: person for person in enrolled}
    lacking = [(each, lack) for each in listed if (lack := _lack(people.get(each.person_id)))]
    return sorted(lacking, key=lambda pair: list(Lack).index(pair[1]))


def _lack(person: Person | None) -> Lack | None:
    if person is None:
        return Lack.NOT_ENROLLED
    usable = person.specimens - person.held
    if not usable:
        return Lack.NO_SPECIMENS
    if person.suspended:
        return Lack.SUSPENDED
    if person.disputed:
        return Lack.DISPUTED
    return Lack.FEW_SPECIMENS if usable < ENOUGH_SPECIMENS else None
