"""Two questions about a signature and a case, each answered in log odds on one scale for all people.

The score asks whether the person wrote it rather than an imitator. The resemblance asks whether it is
their signature rather than somebody else's.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sigedge.arrays import Floats
from sigedge.features.query import Query
from sigedge.matching import copies, outliers, turning
from sigedge.matching.case import Case
from sigedge.matching.comparison import compare
from sigedge.matching.resemblance import resemblances

# What a turn costs. A writer's angle is a habit too, and each further look is another chance for an imitator.
SCORE_CHARGE, _RESEMBLANCE_CHARGE = 1.0, 0.5
_PAIR_ALLOWANCE = 0.5
_MOST_LIFT = 2.5  # about as far as a match is from another person's signature


@dataclass(frozen=True)
class Assessment:
    """How a signature, at one turn, stands against one case."""

    case: Case
    turn: int
    tilt: int  # the further turn that would suit it better
    basis: outliers.Basis
    resemblances: Floats  # to each specimen
    query: Query
    other_score: float | None = None  # of another signature that the signer gave with this one

    @cached_property
    def is_copy(self) -> bool:
        return copies.is_among(self.query, self.case.specimens["imprint"])

    @property
    def cues(self) -> Floats:
        return self.basis.cues

    @property
    def score(self) -> float:
        alone = self.basis.score - SCORE_CHARGE * bool(self.turn) - self.query.charge
        return alone if self.other_score is None else together(alone, self.other_score)

    @property
    def resemblance(self) -> float:
        return float(np.logaddexp.reduce(self.resemblances))


def assess(query: Query, turn: int, case: Case) -> Assessment:
    features = query.at(turn)
    comparison = compare(features, case.specimens)
    return Assessment(
        case,
        turn,
        turning.tilt(features, case.specimens, comparison.pairing),
        outliers.basis_of(case, comparison.evidence),
        resemblances(features, case.specimens, comparison, case.steadiness) - charge(turn) - query.charge,
        query,
    )


def together(score: float, other_score: float) -> float:
    """Two signatures count as their mean, since taking the better would give an imitator two chances.

    A mean strays less than one score does, so it may fall a little short.
    However good this one is, it cannot make up for another that is far off.
    The other never lifts this one: it may have scored well and be in doubt for another reason, as a copy is.
    """
    return min(score, (score + other_score) / 2 + _PAIR_ALLOWANCE, other_score + _MOST_LIFT)


def charge(turn: int) -> float:
    return _RESEMBLANCE_CHARGE if turn else 0
