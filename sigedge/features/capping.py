"""The feature case base of Sanyal et al.: each feature is capped at its quartile fences."""

from dataclasses import dataclass

import numpy as np

from sigedge.arrays import Floats

WHISKER = 1.5


@dataclass(frozen=True)
class Fences:
    """Q1 − 1.5·IQR and Q3 + 1.5·IQR of each feature."""

    lower: Floats
    upper: Floats

    @classmethod
    def of(cls, samples: Floats) -> "Fences":
        """From one row a specimen. A feature with IQR = 0 is left open: capping would make it constant."""
        first, third = np.quantile(samples, [0.25, 0.75], axis=0)
        reach = np.where(third > first, WHISKER * (third - first), np.inf)
        return cls(first - reach, third + reach)

    def cap(self, features: Floats) -> Floats:
        capped: Floats = np.clip(features, self.lower, self.upper)
        return capped
