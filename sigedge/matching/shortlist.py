"""Find the few cases worth a close look, among the short vectors of every specimen."""

from collections.abc import Sequence

import cv2
import numpy as np

from sigedge.arrays import Floats, Integers
from sigedge.features import compass, outline
from sigedge.features.capping import Fences
from sigedge.features.extraction import Features

WIDTH = outline.LENGTH + compass.LENGTH
OUTLINE, COMPASS = slice(outline.LENGTH), slice(outline.LENGTH, WIDTH)
_DROPPED = -1
_LIKELY = 1000  # specimens whose outlines are compared in full
_FEW = 4 * _LIKELY  # up to here, comparing them all is quicker than choosing
_POOL = 8  # specimens that are capped and ranked again, for each case asked for
_BLOCK = 8192  # rows whose products fit the processor's cache


def vectors_of(specimens: Features) -> Floats:
    return np.hstack([specimens["outline"], specimens["compass"]])


class Shortlist:
    """The vectors in memory, each under the number of its case."""

    def __init__(self) -> None:
        self._vectors: Floats = np.empty((0, WIDTH), np.float32)
        self._signs: Integers = _signs_of(self._vectors)
        self._cases: Integers = np.empty(0, np.int64)
        self._used = 0

    def add(self, cases: Integers, vectors: Floats) -> None:
        if self._used + len(cases) > len(self._cases):
            self._make_room(len(cases))
        rows = slice(self._used, self._used + len(cases))
        self._cases[rows], self._vectors[rows], self._used = cases, vectors, rows.stop
        self._signs[rows] = _signs_of(self._vectors[rows])

    def drop(self, cases: Sequence[int]) -> None:
        rows = np.flatnonzero(np.isin(self._cases[: self._used], cases))
        self._cases[rows], self._vectors[rows], self._signs[rows] = _DROPPED, 0, 0

    def nearest(self, query: Floats, fences: Fences | None, most: int) -> list[int]:
        """Case numbers, nearest first by their capped outlines."""
        rows, cosines = self._likely_rows(query)
        rows = rows[np.argsort(-cosines)]
        rows = rows[self._cases[rows] != _DROPPED][: _POOL * most]
        outlines = self._vectors[rows, OUTLINE]
        if fences:
            outlines, query = fences.cap(outlines), fences.cap(query)
        order = np.argsort(-(outlines @ query) / np.linalg.norm(outlines, axis=1))
        return list(dict.fromkeys(self._cases[rows[order]].tolist()))[:most]

    def agreement(self, compasses: Floats) -> Floats:
        """For each compass, its greatest cosine with any specimen's."""
        stored = self._vectors[: self._used, COMPASS]
        blocks = (stored[start : start + _BLOCK] for start in range(0, self._used, _BLOCK))
        return np.asarray(np.max([(compasses @ block.T).max(axis=1) for block in blocks], axis=0))

    def _likely_rows(self, query: Floats) -> tuple[Integers, Floats]:
        """Those whose outlines share the most signs with the query's, and their cosines.

        The signs are a thirtieth of the reading.
        """
        if self._used <= _FEW:
            return np.arange(self._used), self._vectors[: self._used, OUTLINE] @ query
        signs, wanted = self._signs[: self._used], _signs_of(query[None])
        _, rows = cv2.batchDistance(wanted, signs, cv2.CV_32S, normType=cv2.NORM_HAMMING, K=_LIKELY)
        return rows[0], self._vectors[rows[0], OUTLINE] @ query

    def _make_room(self, more: int) -> None:
        kept = np.flatnonzero(self._cases[: self._used] != _DROPPED)
        size = (len(kept) + more) * 3 // 2
        self._vectors, self._signs, self._cases = (
            _with_room(array, kept, size) for array in (self._vectors, self._signs, self._cases)
        )
        self._used = len(kept)


def _signs_of(vectors: Floats) -> Integers:
    return np.packbits(vectors[:, OUTLINE] > 0, axis=1)


def _with_room(array: Floats, kept: Integers, size: int) -> Floats:
    larger = np.empty((size, *array.shape[1:]), array.dtype)
    array.take(kept, axis=0, out=larger[: len(kept)], mode="clip")  # "raise" would go through a copy
    return larger
