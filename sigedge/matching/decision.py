"""From scores to one of the four decisions, with its reason."""

from sigedge.matching.scoring import Assessment
from sigedge.results import Decision, Strictness

_MATCH = {Strictness.LENIENT: -1.0, Strictness.STANDARD: 0.0, Strictness.STRICT: 1.0}
_NO_MATCH = -4.0
_LEAD = 0.05

Verdict = tuple[Decision, str]

NOBODY_ENROLLED = (Decision.NO_MATCH, "Nobody is enrolled yet.")


def one_to_one(assessment: Assessment, strictness: Strictness, always_review: bool) -> Verdict:
    if assessment.is_copy:
        return Decision.REVIEW, "It looks like a copy of a stored specimen, and nobody signs twice alike."
    if assessment.score < _NO_MATCH:
        if always_review:
            return Decision.REVIEW, "It is not like the specimens, but this person's note asks for a review."
        return Decision.NO_MATCH, "It is not like the specimens."
    if assessment.held:
        return Decision.REVIEW, "It resembles a specimen that staff have yet to confirm."
    if assessment.score < _MATCH[strictness]:
        return Decision.REVIEW, "It resembles the specimens, but not closely enough to be sure."
    return Decision.MATCH, "It agrees with the specimens."


def one_to_many(best: Assessment, lead: float, strictness: Strictness, always_review: bool) -> Verdict:
    decision, reason = one_to_one(best, strictness, always_review)
    if decision == Decision.NO_MATCH:
        return decision, "It is not like anybody's specimens."
    if decision == Decision.MATCH and lead < _LEAD:
        return Decision.REVIEW, "It resembles more than one person's specimens."
    return decision, reason
