"""Pick the signature to check from a file with several pieces of handwriting, or several signed pages.

Each further look is another chance for a stranger or an imitator, so whatever is picked is charged for them.
"""

from dataclasses import dataclass

import numpy as np

from sigedge.cases import checking
from sigedge.cases.index import Recall
from sigedge.errors import NoSignatureError
from sigedge.features.query import Query
from sigedge.imaging.ink import Writing
from sigedge.matching import decision
from sigedge.matching.assessment import Assessment
from sigedge.matching.one_to_many import Search
from sigedge.matching.readings import charged_queries
from sigedge.reasons import Reason
from sigedge.results import Decision
from sigedge.store import records
from sigedge.store.settings import STRICTNESS


@dataclass(frozen=True)
class _Tried:
    query: Query
    person_id: str | None = None
    assessment: Assessment | None = None  # None where there is no specimen

    @property
    def resemblance(self) -> float:
        return self.assessment.resemblance if self.assessment else -np.inf

    @property
    def is_same_design(self) -> bool:
        return bool(self.assessment and decision.is_same_design(self.assessment))


def pick(recall: Recall, pages: list[Writing], person_id: str | None) -> Query:
    """Raises NoSignatureError where bare paper holds several signatures."""
    looks = [_best_on(page, recall, person_id) for page in pages]
    best = max(looks, key=lambda look: look.resemblance)
    if pages[looks.index(best)].is_parted and not (pages[looks.index(best)].joined and best.is_same_design):
        raise NoSignatureError(Reason.SEVERAL_SIGNATURES)
    others = [(page, look) for page, look in zip(pages, looks, strict=True) if look is not best]
    best.query.is_contradicted = not all(
        not (page.is_parted and not page.joined) and _matches(recall, look.query, best.person_id)
        for page, look in others
    )
    return best.query


def _best_on(page: Writing, recall: Recall, person_id: str | None) -> _Tried:
    looks = [_look(query, recall, person_id) for query in charged_queries(page.readings)]
    best = max(looks, key=lambda look: look.resemblance)
    # Several tries at one signature count as their mean, or an imitator could fill the page with them.
    tries = [
        look.assessment.score
        for look in looks[: len(page.pieces)]
        if look.assessment and look.person_id == best.person_id and look.is_same_design
    ]
    if best.assessment and len(tries) > 1:
        best.query.charge += max(best.assessment.score - float(np.mean(tries)), 0)
    return best


def _look(query: Query, recall: Recall, person_id: str | None) -> _Tried:
    if person_id:
        return _Tried(
            query, person_id, checking.assess_person(recall.db, person_id, query, STRICTNESS.of(recall.db))
        )
    if not (ranking := Search(query, recall).quick()):
        return _Tried(query)
    return _Tried(query, records.person(recall.db, next(iter(ranking.scores))).person_id, ranking.leader)


def _matches(recall: Recall, query: Query, person_id: str | None) -> bool:
    level = STRICTNESS.of(recall.db)
    found = person_id and checking.assess_person(recall.db, person_id, query, level)
    return bool(found and decision.one_to_one(found, level, False)[0] == Decision.MATCH)
