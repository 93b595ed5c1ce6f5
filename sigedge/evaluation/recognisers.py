"""The default matcher and the papers' methods behind one interface, trained on pictures."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import lru_cache
from tempfile import TemporaryDirectory

import numpy as np

from sigedge.arrays import Floats
from sigedge.casebase import CaseBase
from sigedge.errors import InvalidInputError, NoSignatureError
from sigedge.evaluation.dataset import SignatureFile, Signatures
from sigedge.evaluation.methods.catalogue import Examples, Method
from sigedge.evaluation.methods.neighbours import Merge
from sigedge.evaluation.trial import ClaimResult, RankedPeople
from sigedge.imaging.ink import Ink, read_ink
from sigedge.progress import Progress
from sigedge.results import Decision, Identification

DEFAULT = "default"


def ranking_of(found: Identification) -> RankedPeople:
    scores = {candidate.person_id: candidate.score for candidate in found.candidates}
    return RankedPeople(scores, found.candidates[0].person_id if found.decision == Decision.MATCH else None)


class DefaultRecogniser:
    """Only `match` accepts. Writers are enrolled under numbers, as a folder's name need not be a valid ID."""

    def __init__(self, base: CaseBase, training: Mapping[str, Signatures], progress: Progress) -> None:
        self._base = base
        self._ids: dict[str, str] = {}
        for number, writer in enumerate(progress(list(training), f"{DEFAULT}: enrolling")):
            with suppress(NoSignatureError):
                base.enrol(str(number), [picture.load() for picture in training[writer].genuine])
                self._ids[writer] = str(number)
        self._writers = {person_id: writer for writer, person_id in self._ids.items()}

    def rank(self, picture: SignatureFile) -> RankedPeople:
        scores, named = ranking_of(self._base.identify(picture.load()))
        by_writer = {self._writers[person_id]: score for person_id, score in scores.items()}
        return RankedPeople(by_writer, named and self._writers[named])

    def check(self, person: str, picture: SignatureFile) -> ClaimResult:
        if person not in self._ids:
            return ClaimResult()
        checked = self._base.verify(self._ids[person], picture.load())
        return (
            ClaimResult()
            if checked.score is None
            else ClaimResult(checked.score, checked.decision == Decision.MATCH)
        )

    def dendrogram(self) -> None:
        """It does not cluster."""


@contextmanager
def default_recogniser(training: Mapping[str, Signatures], progress: Progress) -> Iterator[DefaultRecogniser]:
    """On a throwaway case base; the device's own is not touched."""
    with TemporaryDirectory(prefix="sigedge-evaluation-") as home, CaseBase(home) as base:
        yield DefaultRecogniser(base, training, progress)


class FeatureCache:
    """Methods that share features extract them once, yet each is charged the time on `clock`."""

    def __init__(self) -> None:
        self._known: dict[tuple[Callable[[Ink], Floats], SignatureFile], tuple[Floats | None, float]] = {}
        self._saved_seconds = 0.0

    def clock(self) -> float:
        return time.perf_counter() + self._saved_seconds

    def features(self, method: Method, picture: SignatureFile) -> Floats | None:
        """None where the picture holds no usable signature."""
        key = method.describe, picture
        if key in self._known:
            features, seconds = self._known[key]
            self._saved_seconds += seconds
            return features
        start = time.perf_counter()
        try:
            features = method.describe(read_ink(picture.load()))
        except NoSignatureError:
            features = None
        self._known[key] = features, time.perf_counter() - start
        return features


class PaperRecogniser:
    """The first paper's methods have no threshold, so they accept a claim only for their first candidate."""

    def __init__(
        self, method: Method, training: Mapping[str, Signatures], cache: FeatureCache, progress: Progress
    ) -> None:
        self._method, self._cache = method, cache
        self._examples = {
            person: examples
            for person in progress(list(training), f"{method.name}: enrolling")
            if (examples := self._describe(training[person]))
        }
        if not self._examples:
            raise InvalidInputError(f"{method.name} found no usable signature to learn from")
        self._score = method.train(list(self._examples.values()))
        self.rank = lru_cache(maxsize=1)(self._rank)  # a picture's checks follow its ranking

    def check(self, person: str, picture: SignatureFile) -> ClaimResult:
        ranking = self.rank(picture)
        if person not in ranking.scores:
            return ClaimResult()
        score = ranking.scores[person]
        return ClaimResult(score, score >= 0 if self._method.verifies else ranking.named == person)

    def dendrogram(self) -> list[Merge] | None:
        cases = np.vstack([examples.genuine for examples in self._examples.values()])
        return self._method.dendrogram(cases) if self._method.dendrogram else None

    def rank_features(self, features: Floats) -> RankedPeople:
        people, scores = list(self._examples), self._score(features)
        order = np.argsort(-scores, kind="stable")
        accepted = not self._method.verifies or scores[order[0]] >= 0
        candidates = {people[index]: float(scores[index]) for index in order if scores[index] > -np.inf}
        return RankedPeople(candidates, people[order[0]] if accepted else None)

    def _rank(self, picture: SignatureFile) -> RankedPeople:
        features = self._cache.features(self._method, picture)
        return RankedPeople({}) if features is None else self.rank_features(features)

    def _describe(self, signatures: Signatures) -> Examples | None:
        genuine = self._rows(signatures.genuine)
        forged = self._rows(signatures.forged) if self._method.needs_forgeries else genuine[:0]
        is_enough = len(genuine) and (len(forged) or not self._method.needs_forgeries)
        return Examples(genuine, forged) if is_enough else None

    def _rows(self, pictures: Sequence[SignatureFile]) -> Floats:
        rows = (self._cache.features(self._method, picture) for picture in pictures)
        return np.array([row for row in rows if row is not None])
