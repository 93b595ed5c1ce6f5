"""Is it them? One score, on one scale for all people."""

from dataclasses import dataclass

from sigedge.features.extraction import Features
from sigedge.matching.case import Case
from sigedge.matching.elastic import compare

COPY_LIKENESS = 0.93
OTHER_HAND_LIKENESS = 0.4


@dataclass(frozen=True)
class Assessment:
    """How a signature stands against one case."""

    score: float
    likeness: float
    is_copy: bool
    held: bool


def assess(query: Features, case: Case) -> Assessment:
    likeness = compare(query, case.specimens).likeness
    count = len(likeness)
    blended = float(0.25 * likeness.max() + 0.75 * likeness.mean())
    consistency = (case.kinship.mean() * (count - 1) + 0.7) / count
    score = 25 * (blended - 0.8 * consistency - 0.05) - 2 / count
    return Assessment(float(score), blended, likeness.max() > COPY_LIKENESS, case.held)
