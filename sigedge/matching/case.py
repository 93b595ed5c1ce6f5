"""A case: the specimens of one person that are compared together, and how alike they are."""

from dataclasses import dataclass

import numpy as np

from sigedge.arrays import Floats
from sigedge.features.extraction import RECORD, Features
from sigedge.matching.comparison import DESIGN, KINDS_OF_EVIDENCE, compare

_STORED = np.dtype(
    [("key", "S32"), ("held", bool), ("features", RECORD), ("kinship", np.float32, KINDS_OF_EVIDENCE)],
    align=True,
)


@dataclass(frozen=True)
class Case:
    keys: list[str]
    held: bool  # a person's held specimens form a case of their own, which gives no match
    specimens: Features
    kinship: Floats  # each specimen's mean evidence against the others

    @classmethod
    def of(cls, keys: list[str], specimens: Features, held: bool = False) -> "Case":
        totals = np.zeros((len(keys), KINDS_OF_EVIDENCE), np.float32)
        for later in range(1, len(keys)):
            evidence = compare(specimens[later, ...], specimens[:later]).evidence
            totals[later] += evidence.sum(axis=0)
            totals[:later] += evidence
        return cls(keys, held, specimens, totals / max(len(keys) - 1, 1))

    @classmethod
    def from_bytes(cls, stored: bytes) -> "Case":
        rows = np.frombuffer(stored, _STORED)
        return cls(
            [key.decode() for key in rows["key"]], bool(rows["held"][0]), rows["features"], rows["kinship"]
        )

    def to_bytes(self) -> bytes:
        rows = np.zeros(len(self.keys), _STORED)
        rows["key"], rows["held"] = self.keys, self.held
        rows["features"], rows["kinship"] = self.specimens, self.kinship
        return rows.tobytes()

    @property
    def steadiness(self) -> Floats:
        """For each specimen: how much is known of how alike this person signs, and that times how alike."""
        known = 1 - 1 / len(self.keys)
        return np.tile([known, known * self.kinship[:, DESIGN].mean()], (len(self.keys), 1))

    def without(self, key: str | None) -> "Case | None":
        """The case as if one specimen had never been enrolled."""
        if key not in self.keys:
            return self
        others = [i for i, own in enumerate(self.keys) if own != key]
        return Case.of([self.keys[i] for i in others], self.specimens[others], self.held) if others else None
