"""People's grades. What they rest on is cached with each case, so a whole hall's take one query."""

from collections.abc import Iterable, Sequence

import numpy as np
from sqlite_utils import Database

from sigedge.cases import index
from sigedge.features import extraction
from sigedge.features.extraction import Features
from sigedge.matching.case import Case
from sigedge.matching.grading import CaseTraits, forecaster
from sigedge.matching.upkeep import MOST_SPECIMENS
from sigedge.results import Grading, Origin
from sigedge.store import cache


def of(db: Database, person: str) -> Grading | None:
    """None for somebody with no usable specimen."""
    traits = CaseTraits.from_bytes(cache.traits_of(db, person, extraction.VERSION) or b"")
    return forecaster().grading(traits) if traits else None


def traits_by_id(db: Database, ids: Iterable[str]) -> dict[str, CaseTraits]:
    """Of those who have a usable specimen."""
    stored = cache.traits_by_id(db, ids, extraction.VERSION).items()
    return {person_id: traits for person_id, each in stored if (traits := CaseTraits.from_bytes(each))}


def foreseen(db: Database, person: str | None, added: Sequence[Features]) -> Grading | None:
    """With these specimens too. Where that makes too many, the latest stand for those that would be kept."""
    if not added:
        return of(db, person) if person else None
    cases = [case for case in index.cases_of(db, person) if not case.held] if person else []
    specimens = np.concatenate([*(case.specimens for case in cases), np.stack(added)])[-MOST_SPECIMENS:]
    origins = [*(origin for case in cases for origin in case.origins), *[Origin.ENROLLED] * len(added)]
    whole = Case.of([""] * len(specimens), specimens, origins=origins[-MOST_SPECIMENS:])
    return forecaster().grading(CaseTraits.of(whole))
