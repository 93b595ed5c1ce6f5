"""How each paper brings features to one range. Both learn from stored cases only."""

from dataclasses import dataclass

import numpy as np

from sigedge.arrays import Floats
from sigedge.features.capping import Fences

LEVELS = 100  # the paper's D, which it does not give


@dataclass(frozen=True)
class MinMax:
    """Saikia et al., section VI: (f - lowest) / (highest - lowest). A constant feature is only shifted."""

    lowest: Floats
    highest: Floats

    @classmethod
    def of(cls, cases: Floats) -> "MinMax":
        return cls(cases.min(axis=0), cases.max(axis=0))

    def scale(self, features: Floats) -> Floats:
        spans = np.where(self.highest > self.lowest, self.highest - self.lowest, 1)
        return np.asarray((features - self.lowest) / spans)


class FeatureCaseBase:
    """Sanyal et al., section 4.2.2: DAV = (A - TL) / (TU - TL) × D, to the nearest whole level.

    The paper's TU = Q3 - 1.5·IQR is a misprint for +. Where IQR = 0 its formula divides by zero, so the
    least and the greatest stored values stand in for TL and TU.
    """

    def __init__(self, cases: Floats, capped: bool = True) -> None:
        fences, seen = Fences.of(cases), MinMax.of(cases)
        self._limits = Fences(
            np.where(np.isfinite(fences.lower), fences.lower, seen.lowest),
            np.where(np.isfinite(fences.upper), fences.upper, seen.highest),
        )
        self._capped = capped

    def discretise(self, features: Floats) -> Floats:
        """Levels from 0 to LEVELS, or beyond them where not capped."""
        values = self._limits.cap(features) if self._capped else features
        return np.round(MinMax(self._limits.lower, self._limits.upper).scale(values) * LEVELS)
