"""A case: the specimens of one person that are compared together, and how alike they are."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np

from sigedge.arrays import Floats
from sigedge.features.extraction import RECORD, Features
from sigedge.matching.comparison import DESIGN, KINDS_OF_EVIDENCE, compare
from sigedge.results import Origin

_ORIGINS = list(Origin)
_COUNT = 4  # bytes at the end, which say how many specimens there are


@dataclass(frozen=True)
class Case:
    keys: list[str]
    held: bool  # a person's held specimens form a case of their own, which gives no match
    specimens: Features
    pairs: Floats  # the evidence between each specimen and each other
    origins: list[Origin]

    @classmethod
    def of(
        cls, keys: list[str], specimens: Features, held: bool = False, origins: Sequence[Origin] = ()
    ) -> "Case":
        pairs = np.zeros((len(keys), len(keys), KINDS_OF_EVIDENCE), np.float32)
        for later in range(1, len(keys)):
            evidence = compare(specimens[later, ...], specimens[:later]).evidence
            pairs[later, :later] = pairs[:later, later] = evidence
        return cls(keys, held, specimens, pairs, list(origins) or [Origin.ENROLLED] * len(keys))

    @classmethod
    def from_bytes(cls, stored: bytes) -> "Case":
        count = int.from_bytes(stored[-_COUNT:], "little")
        rows = np.frombuffer(stored, _stored(count), count)
        keys, origins = [key.decode() for key in rows["key"]], [_ORIGINS[each] for each in rows["origin"]]
        return cls(keys, bool(rows["held"][0]), rows["features"], rows["pairs"], origins)

    def to_bytes(self) -> bytes:
        rows = np.zeros(len(self.keys), _stored(len(self.keys)))
        rows["key"], rows["held"], rows["origin"] = self.keys, self.held, [*map(_ORIGINS.index, self.origins)]
        rows["features"], rows["pairs"] = self.specimens, self.pairs
        return rows.tobytes() + len(rows).to_bytes(_COUNT, "little")

    @cached_property
    def kinship(self) -> Floats:
        """Each specimen's mean evidence against the others."""
        return np.asarray(self.pairs.sum(axis=1) / max(len(self.keys) - 1, 1))

    @property
    def steadiness(self) -> Floats:
        """For each specimen: how much is known of how alike this person signs, and that times how alike."""
        known = 1 - 1 / len(self.keys)
        return np.tile([known, known * self.kinship[:, DESIGN].mean()], (len(self.keys), 1))

    def only(self, places: Sequence[int]) -> "Case":
        """The case that these specimens would make by themselves."""
        if len(places := list(places)) == len(self.keys):
            return self
        keys, origins = [self.keys[i] for i in places], [self.origins[i] for i in places]
        return Case(keys, self.held, self.specimens[places], self.pairs[places][:, places], origins)

    def without(self, key: str | None) -> "Case | None":
        """The case as if one specimen had never been enrolled."""
        others = [i for i, own in enumerate(self.keys) if own != key]
        return self.only(others) if others else None


@cache
def _stored(count: int) -> np.dtype[Any]:
    pairs = ("pairs", np.float32, (count, KINDS_OF_EVIDENCE))
    return np.dtype(
        [("key", "S32"), ("held", bool), ("origin", np.uint8), ("features", RECORD), pairs], align=True
    )
