"""Identify and verify. Nothing here changes the case base."""

from itertools import islice

from sqlite_utils import Database

from sigedge.errors import InvalidInputError
from sigedge.features.query import Query
from sigedge.imaging.decoding import encode_png
from sigedge.imaging.ink import read_ink
from sigedge.matching import decision
from sigedge.matching.assessment import Assessment
from sigedge.matching.one_to_many import Search
from sigedge.matching.one_to_one import best_look, best_of
from sigedge.matching.overlay import overlay
from sigedge.reasoning.memory import Recall, cases_of
from sigedge.results import Candidate, Identification, Strictness, Verification
from sigedge.store import records

CANDIDATES = 5


def identify(recall: Recall, query: Query) -> Identification:
    if not (ranking := Search(query, recall).thorough()):
        return Identification(*decision.NOBODY_ENROLLED)
    people = {key: records.person(recall.db, key) for key in islice(ranking.scores, CANDIDATES)}
    first = next(iter(people.values()))
    verdict = decision.one_to_many(ranking.leader, ranking.lead, strictness(recall.db), first.always_review)
    candidates = (Candidate(p.person_id, p.name, ranking.scores[key], p.note) for key, p in people.items())
    return Identification(*verdict, tuple(candidates))


def verify(db: Database, key: str, query: Query) -> Verification:
    person = records.person(db, key)
    if not (best := _assess(db, key, query)):
        return Verification(*decision.NO_SPECIMEN, note=person.note)
    return Verification(
        *decision.one_to_one(best, strictness(db), person.always_review), best.score, person.note
    )


def explain(db: Database, key: str, query: Query) -> bytes:
    if not (best := _assess(db, key, query)):
        raise InvalidInputError("this person has no usable specimen")
    specimen = read_ink(records.image(db, best.case.keys[best.resemblances.argmax()]))
    return encode_png(overlay(query.ink_at(best.turn), specimen))


def _assess(db: Database, key: str, query: Query) -> Assessment | None:
    looks = [best_look(query, case) for case in cases_of(db, key)]
    return best_of(looks) if looks else None


def strictness(db: Database) -> Strictness:
    return Strictness(records.setting(db, "strictness", Strictness.STANDARD))
