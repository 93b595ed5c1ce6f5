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

TURN_CHARGE = 0.5  # a writer's angle is a habit too, and each further look is another chance for an imitator


@dataclass(frozen=True)
class Assessment:
    """How a signature, at one turn, stands against one case."""

    case: Case
    turn: int
    tilt: int  # the further turn that would suit it better
    basis: outliers.Basis
    resemblances: Floats  # to each specimen
    query: Query

    @cached_property
    def is_copy(self) -> bool:
        return copies.is_among(self.query, self.case.specimens["imprint"])

    @property
    def cues(self) -> Floats:
        return self.basis.cues

    @property
    def score(self) -> float:
        return self.basis.score - charge(self.turn)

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
        resemblances(features, case.specimens, comparison, case.steadiness) - charge(turn),
        query,
    )


def charge(turn: int) -> float:
    return TURN_CHARGE if turn else 0
