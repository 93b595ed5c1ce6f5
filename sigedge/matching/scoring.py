"""Two questions about a signature and a case, each answered in log odds on one scale for all people.

The score asks whether the person wrote it rather than an imitator. The resemblance asks whether it is
their signature rather than somebody else's.
"""

from dataclasses import dataclass

import numpy as np

from sigedge.arrays import Floats
from sigedge.features.extraction import plainness
from sigedge.features.query import Query
from sigedge.matching import copies, turning
from sigedge.matching.case import Case
from sigedge.matching.comparison import DESIGN, compare
from sigedge.matching.fitted import fitted
from sigedge.matching.resemblance import resemblances

TURN_CHARGE = 0.5  # a writer's angle is a habit too, and each further look is another chance for an imitator


@dataclass(frozen=True)
class Assessment:
    """How a signature, at one turn, stands against one case."""

    case: Case
    turn: int
    tilt: int  # the further turn that would suit it better
    cues: Floats
    resemblances: Floats  # to each specimen
    is_copy: bool

    @property
    def score(self) -> float:
        return float(self.cues @ fitted().score) - charge(self.turn)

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
        score_cues(case, comparison.evidence),
        resemblances(features, case.specimens, comparison, case.steadiness) - charge(turn),
        copies.is_among(query, turn, case.specimens, comparison),
    )


def charge(turn: int) -> float:
    return TURN_CHARGE if turn else 0


def score_cues(case: Case, evidence: Floats) -> Floats:
    """As specimens are added, the weight moves to how alike this person's own signatures are."""
    alone = 1 / len(evidence)
    cues = [*evidence.mean(axis=0), plainness(case.specimens).mean(), 1]
    with_one = [*cues, np.log(case.specimens["line_length"]).mean()]
    with_many = [*cues, evidence[:, DESIGN].max(), *case.kinship.mean(axis=0)]
    return np.concatenate([alone * np.array(with_one), (1 - alone) * np.array(with_many)])
