"""A method of the papers, trained on pictures and answering by name."""

import time
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache

import numpy as np

from sigedge.arrays import Floats
from sigedge.errors import InvalidInputError, NoSignatureError
from sigedge.evaluation.dataset import Picture, Signatures
from sigedge.evaluation.trial import Check, Ranking
from sigedge.imaging.ink import Ink, read_ink
from sigedge.methods.clustering import Merge
from sigedge.methods.method import Examples, Method
from sigedge.progress import Progress


class FeatureCache:
    """Methods that share features extract them once, yet each is charged the time on `clock`."""

    def __init__(self) -> None:
        self._known: dict[tuple[Callable[[Ink], Floats], Picture], tuple[Floats | None, float]] = {}
        self._saved_seconds = 0.0

    def clock(self) -> float:
        return time.perf_counter() + self._saved_seconds

    def features(self, method: Method, picture: Picture) -> Floats | None:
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

    def check(self, person: str, picture: Picture) -> Check:
        ranking = self.rank(picture)
        if person not in ranking.scores:
            return Check()
        score = ranking.scores[person]
        return Check(score, score >= 0 if self._method.verifies else ranking.named == person)

    def dendrogram(self) -> list[Merge] | None:
        cases = np.vstack([examples.genuine for examples in self._examples.values()])
        return self._method.dendrogram(cases) if self._method.dendrogram else None

    def rank_features(self, features: Floats) -> Ranking:
        people, scores = list(self._examples), self._score(features)
        order = np.argsort(-scores, kind="stable")
        accepted = not self._method.verifies or scores[order[0]] >= 0
        candidates = {people[index]: float(scores[index]) for index in order if scores[index] > -np.inf}
        return Ranking(candidates, people[order[0]] if accepted else None)

    def _rank(self, picture: Picture) -> Ranking:
        features = self._cache.features(self._method, picture)
        return Ranking({}) if features is None else self.rank_features(features)

    def _describe(self, signatures: Signatures) -> Examples | None:
        genuine = self._rows(signatures.genuine)
        forged = self._rows(signatures.forged) if self._method.needs_forgeries else genuine[:0]
        is_enough = len(genuine) and (len(forged) or not self._method.needs_forgeries)
        return Examples(genuine, forged) if is_enough else None

    def _rows(self, pictures: Sequence[Picture]) -> Floats:
        rows = (self._cache.features(self._method, picture) for picture in pictures)
        return np.array([row for row in rows if row is not None])
