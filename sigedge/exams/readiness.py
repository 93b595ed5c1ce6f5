"""Before the day: how many of a hall will be flagged, and who most needs seeing to."""

import json
import re
import string
from collections import Counter
from dataclasses import dataclass
from enum import StrEnum

from sqlite_utils import Database

from sigedge.cases import grades
from sigedge.exams import sittings
from sigedge.exams.candidates import ExamCandidate, by_seat, ever_listed, names_differ
from sigedge.exams.register import Register
from sigedge.matching.grading import ENOUGH_SPECIMENS, FlagRange, forecaster
from sigedge.people.profiles import due_for_renewal
from sigedge.reasons import Reason
from sigedge.results import Decision, Grade, Grading, Person
from sigedge.store import records
from sigedge.store.settings import STRICTNESS
from sigedge.text import folded, folded_words

_SITTINGS_RECALLED = 10
_SLIGHT = f"0 {string.punctuation}".encode() + bytes(range(128, 256))  # all that `_loosely` might drop
_NOT_THE_INK = (Reason.SUSPENDED, Reason.DISPUTED)


class ReadinessProblem(StrEnum):
    """The worst first."""

    NOT_ENROLLED = "not_enrolled"
    OTHER_NAME = "other_name"
    NO_SPECIMENS = "no_specimens"
    SUSPENDED = "suspended"
    DISPUTED = "disputed"
    FEW_SPECIMENS = "few_specimens"
    POOR_SPECIMENS = "poor_specimens"
    OLD_SPECIMENS = "old_specimens"

    @property
    def is_sure_to_flag(self) -> bool:
        return self not in _LIKELIER


_LIKELIER = {ReadinessProblem.FEW_SPECIMENS, ReadinessProblem.POOR_SPECIMENS, ReadinessProblem.OLD_SPECIMENS}
_MENDED_BY_SIGNING = {ReadinessProblem.NOT_ENROLLED, ReadinessProblem.NO_SPECIMENS, *_LIKELIER}
_PLACES = {problem: place for place, problem in enumerate(ReadinessProblem)}


@dataclass(frozen=True)
class UnreadyCandidate:
    candidate: ExamCandidate
    problem: ReadinessProblem
    enrolled_as: tuple[str, str | None] | None  # the ID and the name that the list means, or has wrong
    grading: Grading | None
    name: str | None  # as enrolled, or else as listed

    @property
    def can_be_enrolled(self) -> bool:
        """Signing would mend it."""
        return self.problem in _MENDED_BY_SIGNING


@dataclass(frozen=True)
class HallReadiness:
    candidates: int
    flags: FlagRange  # if everybody comes, is who they say, and signs twice when asked
    grades: Counter[Grade]  # of those who are not sure to be flagged
    unready: list[UnreadyCandidate]  # those who are sure to be flagged, and then the likeliest first
    is_from_experience: bool  # the forecast goes by sittings that have been closed

    @property
    def sure(self) -> int:
        return self.candidates - self.grades.total()

    @property
    def needing_sheets(self) -> dict[str, str | None]:
        """Their names, by ID. A near miss needs a corrected list instead."""
        wanted = (each for each in self.unready if each.can_be_enrolled and not each.enrolled_as)
        return {each.candidate.person_id: each.name for each in wanted}


def readiness_of(db: Database, sitting: str) -> HallReadiness:
    on_list = [each for each in ever_listed(db, sitting).values() if not each.withdrawn]
    ids = [each.person_id for each in on_list]
    people = {each.person_id: each for each in records.people_with_ids(db, ids)}
    traits, old = grades.traits_by_id(db, ids), due_for_renewal(db, ids)
    meant = _near_misses(db, [each for each in on_list if each.person_id not in people])
    unready, hall, counts = [], [], Counter[Grade]()
    for each in on_list:
        person, own = people.get(each.person_id), traits.get(each.person_id)
        grading = forecaster().grading(own) if own else None
        problem = _problem(each, person, grading, each.person_id in old)
        if own and grading and not (problem and problem.is_sure_to_flag):
            hall.append(own)
            counts[grading.grade] += 1
        if problem:
            known = (person.person_id, person.name) if person else meant.get(each.person_id)
            is_in_question = problem in (ReadinessProblem.NOT_ENROLLED, ReadinessProblem.OTHER_NAME)
            name = (person and person.name) or each.name
            unready.append(UnreadyCandidate(each, problem, known if is_in_question else None, grading, name))
    sure = len(on_list) - len(hall)
    past = [
        row for each in sittings.latest_tallies(db, _SITTINGS_RECALLED) for row in forecaster().rows_of(each)
    ]
    flags = FlagRange(*(sure + count for count in forecaster().flags(hall, STRICTNESS.of(db), past)))
    return HallReadiness(len(on_list), flags, counts, sorted(unready, key=_need), bool(past))


def tally_of(db: Database, register: Register) -> object:
    """Of those whose own signature was compared with their specimens, as far as staff know."""
    flagged = {}
    for line in register.listed:
        scored = [each.check for each in line.signings if each.check and each.check.score is not None]
        if scored and not (line.rejections or line.resembles) and scored[-1].reason_code not in _NOT_THE_INK:
            flagged[line.candidate.person_id] = scored[-1].decision != Decision.MATCH
    seats = [(traits, flagged[person_id]) for person_id, traits in grades.traits_by_id(db, flagged).items()]
    return forecaster().tally(seats, STRICTNESS.of(db)) if seats else None


def _need(unready: UnreadyCandidate) -> tuple[object, ...]:
    """Seats are slow to put in order, so that is done only where nothing else tells two apart."""
    if unready.problem.is_sure_to_flag or not unready.grading:
        return _PLACES[unready.problem], by_seat(unready.candidate)
    return len(_PLACES), -unready.grading.chance, unready.candidate.person_id


def _problem(
    candidate: ExamCandidate, person: Person | None, grading: Grading | None, is_old: bool
) -> ReadinessProblem | None:
    if person is None:
        return ReadinessProblem.NOT_ENROLLED
    if names_differ(candidate.name, person.name):
        return ReadinessProblem.OTHER_NAME
    if grading is None:
        return ReadinessProblem.NO_SPECIMENS
    if person.suspended:
        return ReadinessProblem.SUSPENDED
    if person.disputed:
        return ReadinessProblem.DISPUTED
    if person.specimens - person.held < ENOUGH_SPECIMENS:
        return ReadinessProblem.FEW_SPECIMENS
    if grading.grade == Grade.POOR:
        return ReadinessProblem.POOR_SPECIMENS
    return ReadinessProblem.OLD_SPECIMENS if is_old else None


def _near_misses(db: Database, unknown: list[ExamCandidate]) -> dict[str, tuple[str, str | None]]:
    """By the listed ID: who is enrolled under much the same ID or, failing that, under the same name."""
    near = _roughly_like(db, unknown) if unknown else []
    by_id = {_loosely(row[0]): row for row in near}
    by_name = {folded(row[1]): row for row in near if row[1]}
    return {
        each.person_id: row
        for each in unknown
        if (row := by_id.get(_loosely(each.person_id)) or by_name.get(folded(each.name or "")))
    }


def _roughly_like(db: Database, listed: list[ExamCandidate]) -> list[tuple[str, str | None]]:
    """IDs and names. Everybody's ID is sifted as one text, since one at a time takes a second at 100,000."""
    ids = (
        db.execute("SELECT group_concat(person_id_folded, char(10)) FROM people").fetchone()[0] or ""
    ).encode()
    wanted = {folded(each.person_id).encode().translate(None, _SLIGHT) for each in listed}
    pairs = zip(ids.split(b"\n"), ids.translate(None, _SLIGHT).split(b"\n"), strict=True)
    alike = [whole.decode() for whole, sifted in pairs if sifted in wanted]
    query = """
        SELECT person_id, name FROM people WHERE person_id_folded IN (SELECT value FROM json_each(?))
        OR name_folded IN (SELECT value FROM json_each(?))
    """
    names = [folded(each.name) for each in listed if each.name]
    return list(db.execute(query, [json.dumps(alike), json.dumps(names)]))


def _loosely(person_id: str) -> str:
    """Without case, punctuation or leading zeros, which spreadsheets and typists drop."""
    return re.sub(r"(?<!\d)0+(?=\d)", "", "".join(folded_words(person_id)))
