"""Identify and verify. Nothing here changes the case base."""

import numpy as np
from sqlite_utils import Database

from sigedge.features.extraction import Features
from sigedge.matching import decision
from sigedge.matching.elastic import compare
from sigedge.matching.scoring import assess
from sigedge.reasoning.memory import Memory, cases_of
from sigedge.results import Candidate, Decision, Identification, Strictness, Verification
from sigedge.store import records

SHORTLIST = 12
CANDIDATES = 5


def strictness(db: Database) -> Strictness:
    return Strictness(records.setting(db, "strictness", Strictness.STANDARD))


def identify(db: Database, memory: Memory, query: Features, leaving_out: str | None = None) -> Identification:
    nearest = memory.nearest(db, query["outline"], SHORTLIST)
    shortlist = [(person, rest) for person, case in nearest if (rest := case.without(leaving_out))]
    if not shortlist:
        return Identification(*decision.NOBODY_ENROLLED)
    closest = [
        case.specimens[(case.specimens["outline"] @ query["outline"]).argmax(), ...] for _, case in shortlist
    ]
    likeness = compare(query, np.stack(closest)).likeness
    scores: dict[str, float] = {}
    for i in np.argsort(-likeness):
        scores.setdefault(shortlist[i][0], float(likeness[i]))
    people = [(records.person(db, key), score) for key, score in list(scores.items())[:CANDIDATES]]
    lead = people[0][1] - (people[1][1] if len(people) > 1 else 0)
    best = assess(query, shortlist[likeness.argmax()][1])
    verdict = decision.one_to_many(best, lead, strictness(db), people[0][0].always_review)
    return Identification(
        *verdict, tuple(Candidate(p.person_id, p.name, score, p.note) for p, score in people)
    )


def verify(db: Database, key: str, query: Features) -> Verification:
    person = records.person(db, key)
    assessments = [assess(query, case) for case in cases_of(db, key)]
    if not assessments:
        return Verification(Decision.REVIEW, "This person has no usable specimen.", note=person.note)
    best = max(assessments, key=lambda assessment: assessment.score)
    return Verification(
        *decision.one_to_one(best, strictness(db), person.always_review), best.score, person.note
    )
