"""A case: the specimens of one person that are compared together, and how alike they are."""

from dataclasses import dataclass

import numpy as np

from sigedge.arrays import Floats
from sigedge.features.extraction import RECORD, Features
from sigedge.matching.elastic import compare

_STORED = np.dtype(
    [("key", "S32"), ("held", bool), ("features", RECORD), ("kinship", np.float32)], align=True
)


@dataclass(frozen=True)
class Case:
    keys: list[str]
    held: bool  # a person's held specimens form a case of their own, which gives no match
    specimens: Features
    kinship: Floats  # each specimen's mean likeness to the others

    @classmethod
    def of(cls, keys: list[str], specimens: Features, held: bool = False) -> "Case":
        kinship = [
            compare(specimens[i, ...], np.delete(specimens, i)).likeness.mean() if len(keys) > 1 else 0
            for i in range(len(keys))
        ]
        return cls(keys, held, specimens, np.array(kinship, np.float32))

    @classmethod
    def from_bytes(cls, stored: bytes) -> "Case":
        rows = np.frombuffer(stored, _STORED)
        return cls(
            [key.decode() for key in rows["key"]], bool(rows["held"][0]), rows["features"], rows["kinship"]
        )

    def to_bytes(self) -> bytes:
        rows = np.zeros(len(self.keys), _STORED)
        rows["key"], rows["held"], rows["features"], rows["kinship"] = (
            self.keys,
            self.held,
            self.specimens,
            self.kinship,
        )
        return rows.tobytes()

    def without(self, key: str | None) -> "Case | None":
        """The case as if one specimen had never been enrolled."""
        if key not in self.keys:
            return self
        others = [i for i, own in enumerate(self.keys) if own != key]
        return Case.of([self.keys[i] for i in others], self.specimens[others], self.held) if others else None
