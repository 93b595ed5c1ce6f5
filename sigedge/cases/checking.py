"""Identify and verify. Nothing here changes the case base."""

from dataclasses import replace
from itertools import islice

from sqlite_utils import Database

from sigedge.cases.index import Recall, cases_of
from sigedge.errors import InvalidInputError
from sigedge.features.query import Query
from sigedge.imaging.decoding import encode_png
from sigedge.imaging.ink import read_ink
from sigedge.matching import bands, decision
from sigedge.matching.assessment import Assessment, assess
from sigedge.matching.fitted import fitted
from sigedge.matching.one_to_many import Search
from sigedge.matching.one_to_one import best_look, best_of
from sigedge.matching.overlay import overlay
from sigedge.reasons import Reason
from sigedge.results import Candidate, Decision, Identification, Person, Strictness, Verification
from sigedge.store import cache, records
from sigedge.store.settings import STRICTNESS

CANDIDATES = 5
_LOST_UNDER_PRINT = 1.5  # in resemblance
_MIRRORED = Decision.REVIEW, Reason.MIRRORED


def identify(recall: Recall, query: Query) -> Identification:
    if not (ranking := Search(query, recall).thorough()):
        return Identification(*_given_backlog(decision.NOBODY_ENROLLED, recall.db))
    mirrored = (
        None
        if ranking.leader.resemblance > fitted().same_design
        else Search(_mirrored(query), recall).quick()
    )
    if is_mirrored := bool(mirrored and _is_mirror_image(mirrored.leader)):
        ranking = mirrored or ranking
    people = {key: records.person(recall.db, key) for key in islice(ranking.scores, CANDIDATES)}
    first = next(iter(people.values()))
    verdict = decision.one_to_many(
        ranking.leader, ranking.lead, STRICTNESS.of(recall.db), first.always_review
    )
    candidates = (Candidate(p.person_id, p.name, ranking.scores[key], p.note) for key, p in people.items())
    verdict = _MIRRORED if is_mirrored else _given_print(verdict, ranking.leader)
    verdict = _given_backlog(_given_standing(verdict, first, query), recall.db)
    band = bands.band_of(*verdict, bands.by_score(ranking.leader))
    return Identification(*verdict, tuple(candidates), band=band)


def verify(
    db: Database,
    person_id: str,
    query: Query,
    level: Strictness | None = None,
    other_score: float | None = None,
    leaving_out: str | None = None,
) -> Verification:
    """`other_score` is that of another signature which the signer gave with this one."""
    level = level or STRICTNESS.of(db)
    person = records.person(db, records.key_of(db, person_id))
    if not (best := assess_person(db, person_id, query, level, leaving_out)):
        return Verification(*decision.NO_SPECIMEN, note=person.note)
    if other_score is not None:
        best = replace(best, other_score=other_score)
    verdict = _given_print(decision.one_to_one(best, level, person.always_review), best)
    verdict = _given_standing(verdict, person, query)
    if verdict[0] == Decision.NO_MATCH and _is_mirror_image(assess(_mirrored(query), 0, best.case)):
        verdict = _MIRRORED
    return Verification(*verdict, best.score, person.note, band=bands.band_of(*verdict, bands.by_score(best)))


def explain(db: Database, person_id: str, query: Query) -> bytes:
    records.key_of(db, person_id)
    if not (best := assess_person(db, person_id, query, STRICTNESS.of(db))):
        raise InvalidInputError("this person has no usable specimen")
    nearest = int(best.resemblances.argmax())
    specimen = read_ink(records.image(db, best.case.keys[nearest]))
    return encode_png(overlay(query.ink_at(best.turn), specimen, best.case.specimens, nearest))


def resemblance_to(db: Database, person: str, query: Query) -> float | None:
    """Of a signature to one record, by its key. None where that has no usable specimen."""
    return max((best_look(query, case).resemblance for case in cases_of(db, person)), default=None)


def record_most_like(db: Database, person_id: str, query: Query) -> tuple[str | None, bool]:
    """Among a disputed ID's, unless it is like none, and whether it is clearly like that one alone."""
    found = {key: resemblance_to(db, key, query) for key in records.keys_of(db, person_id)}
    ranked = sorted(((each, key) for key, each in found.items() if each is not None), reverse=True)
    if not ranked or ranked[0][0] < fitted().other_hand:
        return None, False
    return ranked[0][1], all(ranked[0][0] - each >= decision.LEAST_LEAD for each, _ in ranked[1:])


def assess_person(
    db: Database, person_id: str, query: Query, level: Strictness, leaving_out: str | None = None
) -> Assessment | None:
    cases = [case for key in records.keys_of(db, person_id) for case in cases_of(db, key)]
    if leaving_out:
        cases = [rest for case in cases if (rest := case.without(leaving_out))]
    looks = [best_look(query, case) for case in cases]
    if len(looks) > 1:  # a held specimen that is nearer still must not spoil a match
        matches = [look for look in looks if decision.one_to_one(look, level, False)[0] == Decision.MATCH]
        looks = matches + [look for look in looks if look.is_copy] or looks
    return best_of(looks) if looks else None


def _mirrored(query: Query) -> Query:
    ink = query.ink_at(0)
    return Query(replace(ink, pixels=ink.pixels[:, ::-1].copy()))


def _is_mirror_image(mirrored: Assessment) -> bool:
    """More than the same design is asked, because this look is one more chance for a stranger."""
    return mirrored.resemblance >= fitted().same_design + decision.LEAST_LEAD


def _given_print(verdict: decision.Verdict, nearest: Assessment) -> decision.Verdict:
    """Taking out print costs a signature some strokes, so more is needed to call it unlike."""
    is_near = nearest.resemblance > fitted().other_hand - _LOST_UNDER_PRINT
    if verdict[0] == Decision.NO_MATCH and is_near and nearest.query.is_overprinted:
        return Decision.REVIEW, Reason.NOT_CLOSE_ENOUGH
    return verdict


def _given_standing(verdict: decision.Verdict, person: Person, query: Query) -> decision.Verdict:
    if verdict[0] == Decision.MATCH and query.is_contradicted:
        return Decision.REVIEW, Reason.OTHER_PAGE
    if verdict[0] == Decision.MATCH and person.disputed:
        return Decision.REVIEW, Reason.DISPUTED
    if verdict[0] == Decision.MATCH and person.suspended:
        return Decision.REVIEW, Reason.SUSPENDED
    return verdict


def _given_backlog(verdict: decision.Verdict, db: Database) -> decision.Verdict:
    if verdict[0] == Decision.NO_MATCH and cache.lacks_somebody(db):
        return Decision.REVIEW, Reason.STILL_MEASURING
    return verdict
