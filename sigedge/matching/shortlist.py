"""Find the few cases worth a close look, among the short vectors of every specimen."""

from collections.abc import Sequence

import numpy as np

from sigedge.arrays import Floats, Integers
from sigedge.features import compass, outline
from sigedge.features.capping import Fences
from sigedge.features.extraction import Features

WIDTH = outline.LENGTH + compass.LENGTH
OUTLINE, COMPASS = slice(outline.LENGTH), slice(outline.LENGTH, WIDTH)
_DROPPED = -1
_POOL = 8  # specimens that are capped and ranked again, for each case asked for
_BLOCK = 8192  # rows whose products fit the processor's cache


def vectors_of(specimens: Features) -> Floats:
    return np.hstack([specimens["outline"], specimens["compass"]])


class Shortlist:
    """The vectors in memory, each under the number of its case."""

    def __init__(self) -> None:
        self._vectors: Floats = np.empty((0, WIDTH), np.float32)
        self._cases: Integers = np.empty(0, np.int64)
        self._used = 0

    def add(self, cases: Integers, vectors: Floats) -> None:
        if self._used + len(cases) > len(self._cases):
            self._make_room(len(cases))
        rows = slice(self._used, self._used + len(cases))
        self._cases[rows], self._vectors[rows], self._used = cases, vectors, rows.stop

    def drop(self, cases: Sequence[int]) -> None:
        rows = np.flatnonzero(np.isin(self._cases[: self._used], cases))
        self._cases[rows], self._vectors[rows] = _DROPPED, 0

    def nearest(self, query: Floats, fences: Fences | None, most: int) -> list[int]:
        """Case numbers, nearest first by their capped outlines."""
        cosines = self._vectors[: self._used, OUTLINE] @ query
        cosines[self._cases[: self._used] == _DROPPED] = -np.inf
        size = _POOL * most
        pool = np.argpartition(cosines, -size)[-size:] if self._used > size else np.arange(self._used)
        pool = pool[self._cases[pool] != _DROPPED]
        outlines = self._vectors[pool, OUTLINE]
        if fences:
            outlines, query = fences.cap(outlines), fences.cap(query)
        order = np.argsort(-(outlines @ query) / np.linalg.norm(outlines, axis=1))
        return list(dict.fromkeys(self._cases[pool[order]].tolist()))[:most]

    def agreement(self, compasses: Floats) -> Floats:
        """For each compass, its greatest cosine with any specimen's."""
        stored = self._vectors[: self._used, COMPASS]
        blocks = (stored[start : start + _BLOCK] for start in range(0, self._used, _BLOCK))
        return np.asarray(np.max([(compasses @ block.T).max(axis=1) for block in blocks], axis=0))

    def _make_room(self, more: int) -> None:
        kept = np.flatnonzero(self._cases[: self._used] != _DROPPED)
        size = (len(kept) + more) * 3 // 2
        vectors, cases = np.empty((size, WIDTH), np.float32), np.empty(size, np.int64)
        self._vectors.take(kept, axis=0, out=vectors[: len(kept)], mode="clip")  # "raise" would make a copy
        cases[: len(kept)] = self._cases[kept]
        self._vectors, self._cases, self._used = vectors, cases, len(kept)
