"""How grave a doubt is. `scripts/benchmark review` chooses the edges, and measures the bands."""

from sigedge.matching.assessment import Assessment
from sigedge.matching.decision import shortfall
from sigedge.reasons import Reason
from sigedge.results import Band, Decision, Strictness

# By how much the score falls short of a standard match, so that a band means the same at every strictness.
MILD_UP_TO, SERIOUS_FROM = 1.8, 3.7

_NOTHING_TO_COMPARE = {Reason.NO_SPECIMEN, Reason.UNKNOWN_ID, Reason.NOBODY_ENROLLED, Reason.STILL_MEASURING}
_ONLY_THE_SCORE = {Reason.NOT_CLOSE_ENOUGH, Reason.LARGE_AMOUNT}
_COPIES = {Reason.COPY, Reason.REUSED}


def by_score(assessment: Assessment) -> Band:
    short = shortfall(assessment, Strictness.STANDARD)
    return Band.MILD if short <= MILD_UP_TO else Band.MODERATE if short < SERIOUS_FROM else Band.SERIOUS


def band_of(decision: Decision, reason: Reason, least: Band | None) -> Band | None:
    """`least` is the band that the signature had earned before this reason. A match has none."""
    if decision == Decision.MATCH or reason in _NOTHING_TO_COMPARE:
        return None
    if decision == Decision.NO_MATCH or reason in _COPIES or least == Band.SERIOUS:
        return Band.SERIOUS
    return (least or Band.MILD) if reason in _ONLY_THE_SCORE else Band.MODERATE
