"""Find the few cases worth a close look, among the outlines of every specimen."""

from collections.abc import Sequence

import numpy as np

from sigedge.arrays import Floats, Integers
from sigedge.features.capping import Fences
from sigedge.features.outline import LENGTH

_DROPPED = -1
_POOL = 96  # specimens that are capped and ranked again


class Shortlist:
    """Outlines in memory, each under the number of its case."""

    def __init__(self) -> None:
        self._outlines: Floats = np.empty((0, LENGTH), np.float32)
        self._cases: Integers = np.empty(0, np.int64)
        self._used = 0

    def add(self, cases: Integers, outlines: Floats) -> None:
        start, end = self._used, self._used + len(cases)
        if end > len(self._cases):
            self._make_room(len(cases))
            start, end = self._used, self._used + len(cases)
        self._cases[start:end], self._outlines[start:end], self._used = cases, outlines, end

    def drop(self, cases: Sequence[int]) -> None:
        rows = np.flatnonzero(np.isin(self._cases[: self._used], cases))
        self._cases[rows], self._outlines[rows] = _DROPPED, 0

    def nearest(self, outline: Floats, fences: Fences | None, most: int) -> list[int]:
        """Case numbers, nearest first by their capped outlines."""
        cosines = self._outlines[: self._used] @ outline
        cosines[self._cases[: self._used] == _DROPPED] = -np.inf
        pool = np.argpartition(cosines, -_POOL)[-_POOL:] if self._used > _POOL else np.arange(self._used)
        pool = pool[self._cases[pool] != _DROPPED]
        outlines = self._outlines[pool]
        if fences:
            outlines, outline = fences.cap(outlines), fences.cap(outline)
        order = np.argsort(-(outlines @ outline) / np.linalg.norm(outlines, axis=1))
        return list(dict.fromkeys(self._cases[pool[order]].tolist()))[:most]

    def _make_room(self, more: int) -> None:
        kept = np.flatnonzero(self._cases[: self._used] != _DROPPED)
        size = (len(kept) + more) * 3 // 2
        outlines, cases = np.empty((size, LENGTH), np.float32), np.empty(size, np.int64)
        self._outlines.take(kept, axis=0, out=outlines[: len(kept)], mode="clip")
        cases[: len(kept)] = self._cases[kept]
        self._outlines, self._cases, self._used = outlines, cases, len(kept)
