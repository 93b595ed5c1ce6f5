"""The cases and the feature case base, kept in step with the specimens and with other processes."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from sqlite_utils import Database

from sigedge.arrays import Floats
from sigedge.errors import InvalidInputError, NoSignatureError, StorageError, UnreadableImageError
from sigedge.features import extraction
from sigedge.features.capping import Fences
from sigedge.features.extraction import Features
from sigedge.features.query import Query
from sigedge.imaging.ink import read_ink
from sigedge.matching.case import Case
from sigedge.matching.grading import CaseTraits
from sigedge.matching.shortlist import OUTLINE, WIDTH, Shortlist, vectors_of
from sigedge.results import Status
from sigedge.store import cache, records

_FEWEST_FOR_FENCES = 12  # cases; the quartiles of fewer describe those people, not the features
_FENCE_SAMPLE = 512
_RELEARN_GROWTH = 1.25


class CaseIndex:
    """One process's shortlist, which follows the database."""

    def __init__(self) -> None:
        self._shortlist = Shortlist()
        self._seen = (0, 0)
        self._db: Database | None = None

    def recall(self, db: Database, leaving_out: str | None = None) -> "Recall":
        """The cases as they are in the caller's transaction, as if one specimen had never been enrolled."""
        stored = _statistics(db).fences
        self._catch_up(db)
        fences = Fences(*np.frombuffer(stored, np.float32).reshape(2, -1)) if stored else None
        return Recall(db, self._shortlist, fences, leaving_out)

    def _catch_up(self, db: Database) -> None:
        if db is not self._db:  # the first call, or the first since a backup was restored
            self._db, self._shortlist, self._seen = db, Shortlist(), (0, 0)
        newest = cache.newest(db)
        if newest == self._seen:
            return
        last_case, last_drop = self._seen
        if last_case and newest[1] > last_drop:
            self._shortlist.drop(cache.dropped_after(db, last_drop))
        for batch in cache.outlines_after(db, extraction.VERSION, last_case):
            numbers, stored = zip(*batch, strict=True)
            counts = [len(vectors) // (2 * WIDTH) for vectors in stored]
            self._shortlist.add(np.repeat(numbers, counts), _vectors(b"".join(stored)))
        self._seen = newest


@dataclass(frozen=True)
class Recall:
    """The stored cases, as a one-to-many search asks for them."""

    db: Database
    shortlist: Shortlist
    fences: Fences | None
    leaving_out: str | None

    def nearest(self, outline: Floats, most: int) -> list[tuple[str, Case]]:
        rows = (cache.case(self.db, number) for number in self.shortlist.nearest(outline, self.fences, most))
        return [
            (person, case) for person, row in rows if (case := Case.from_bytes(row).without(self.leaving_out))
        ]

    def agreement(self, compasses: Floats) -> Floats:
        return self.shortlist.agreement(compasses)


def cases_of(db: Database, person: str) -> list[Case]:
    """Whoever is still waiting to be measured, as after a sync, is measured for this call."""
    stored = stored_cases_of(db, person)
    return _cases(db, person, features_of(stored)) if cache.is_unmeasured(db, person) else stored


def stored_cases_of(db: Database, person: str) -> list[Case]:
    _statistics(db)
    return [Case.from_bytes(stored) for stored in cache.cases_of(db, person, extraction.VERSION)]


def features_of(cases: list[Case]) -> dict[str, Features]:
    return {key: case.specimens[i, ...] for case in cases for i, key in enumerate(case.keys)}


def build_cases(db: Database, person: str, known: Mapping[str, Features]) -> list[Case]:
    store_cases(db, person, cases := _cases(db, person, known))
    return cases


def _cases(db: Database, person: str, known: Mapping[str, Features]) -> list[Case]:
    """Specimens that are not `known` are measured from their images."""
    groups: dict[Status, dict[str, Features]] = {Status.ACTIVE: {}, Status.HELD: {}}
    origins = {}
    for specimen in records.specimens(db, person):
        origins[specimen.key] = specimen.origin
        if specimen.status in groups:
            # Another version may have taken it, or a learned picture may have just been erased.
            with suppress(NoSignatureError, UnreadableImageError, InvalidInputError):
                groups[specimen.status][specimen.key] = _features(db, specimen.key, known)
    return [
        Case.of(
            list(group),
            np.stack(list(group.values())),
            status == Status.HELD,
            [origins[key] for key in group],
        )
        for status, group in groups.items()
        if group
    ]


def store_cases(db: Database, person: str, cases: list[Case]) -> None:
    stored = [
        cache.StoredCase(
            case.to_bytes(),
            vectors_of(case.specimens).astype(np.float16).tobytes(),
            None if case.held else CaseTraits.of(case).to_bytes(),
        )
        for case in cases
    ]
    cache.replace_cases(db, person, extraction.VERSION, stored)


def revise(db: Database, person: str, known: Mapping[str, Features]) -> list[Case]:
    """Follow a change to a person's specimens."""
    cache.drop_other_versions(db, extraction.VERSION, person)  # an upgrade under way must redo this person
    cases = build_cases(db, person, known)
    if cache.newest(db)[0] >= _RELEARN_GROWTH * _statistics(db).learned_at_case:
        learn_fences(db)
    return cases


def learn_fences(db: Database) -> None:
    sample = cache.spread_of_outlines(db, extraction.VERSION, _FENCE_SAMPLE)
    stored = None
    if len(sample) >= _FEWEST_FOR_FENCES:
        fences = Fences.of(_vectors(b"".join(sample))[:, OUTLINE].astype(np.float32))
        stored = np.array([fences.lower, fences.upper], np.float32).tobytes()
    cache.set_statistics(db, cache.Statistics(extraction.VERSION, cache.newest(db)[0], stored))


def _features(db: Database, specimen: str, known: Mapping[str, Features]) -> Features:
    if specimen in known:
        return known[specimen]
    return Query(read_ink(records.image(db, specimen))).as_specimen()


def _vectors(stored: bytes) -> Floats:
    return np.frombuffer(stored, np.float16).reshape(-1, WIDTH)


def _statistics(db: Database) -> cache.Statistics:
    statistics = cache.statistics(db)
    if statistics is None or statistics.version != extraction.VERSION:
        raise StorageError("another version of sigedge has taken over the database: restart this program")
    return statistics
