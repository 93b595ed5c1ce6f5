"""Two questions about a signature and a case, each answered in log odds on one scale for all people.

The score asks whether the person wrote it rather than an imitator. The resemblance asks whether it is
their signature rather than somebody else's.
"""

from dataclasses import dataclass

import numpy as np

from sigedge.arrays import Floats
from sigedge.features import strokes
from sigedge.features.extraction import DESCRIPTOR_NORM, POINTS, UNIT, Features
from sigedge.features.query import Query
from sigedge.matching import copies, turning
from sigedge.matching.case import Case
from sigedge.matching.comparison import DESIGN, Comparison, compare
from sigedge.matching.fitted import fitted

TURN_CHARGE = 0.7  # a writer's angle is a habit too, and each further look is another chance for an imitator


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
        score_cues(features, case, comparison.evidence),
        resemblances(features, case.specimens, comparison) - charge(turn),
        copies.is_among(query, turn, case.specimens, comparison),
    )


def charge(turn: int) -> float:
    return TURN_CHARGE if turn else 0


def resemblances(query: Features, specimens: Features, comparison: Comparison) -> Floats:
    return np.asarray(resemblance_cues(query, specimens, comparison) @ fitted().resemblance)


def resemblance_cues(query: Features, specimens: Features, comparison: Comparison) -> Floats:
    outlines = specimens["outline"] @ query["outline"]
    return np.column_stack([comparison.evidence, outlines, _plainness(specimens), np.ones(len(specimens))])


def score_cues(query: Features, case: Case, evidence: Floats) -> Floats:
    """As specimens are added, the weight moves to how alike this person's own signatures are."""
    alone = 1 / len(evidence)
    cues = [*evidence.mean(axis=0), _plainness(case.specimens).mean(), 1]
    with_one = [*cues, np.log(case.specimens["line_length"]).mean()]
    unevenness = abs(_unevenness(query) - _unevenness(case.specimens).mean())
    with_many = [*cues, evidence[:, DESIGN].max(), unevenness, *case.kinship.mean(axis=0)]
    return np.concatenate([alone * np.array(with_one), (1 - alone) * np.array(with_many)])


def _unevenness(signatures: Features) -> Floats:
    """How much the weight of the line varies. Slow, careful drawing makes it even."""
    return np.asarray(np.log(signatures["strokes"][..., strokes.LENGTH].std(axis=-1) + 1))


def _plainness(specimens: Features) -> Floats:
    """The length of the mean descriptor. Strokes that all look alike are easily matched by chance."""
    mean = np.full(POINTS, 1 / POINTS, np.float32) @ specimens["strokes"].astype(np.float32)
    return np.asarray(np.linalg.norm(mean[:, : strokes.LENGTH], axis=1) / (UNIT * DESCRIPTOR_NORM))
