"""From scores to one of the four decisions, with its reason."""

from typing import TypeAlias

from sigedge.matching.assessment import Assessment
from sigedge.matching.fitted import fitted
from sigedge.matching.simplicity import caution
from sigedge.reasons import Reason
from sigedge.results import Decision, Strictness

LEAST_LEAD = 3.0  # in resemblance: twenty times as likely as the runner-up

Verdict: TypeAlias = tuple[Decision, Reason]

NOBODY_ENROLLED = (Decision.NO_MATCH, Reason.NOBODY_ENROLLED)
NO_SPECIMEN = (Decision.REVIEW, Reason.NO_SPECIMEN)
_BY_NOTE = (Decision.REVIEW, Reason.NOTE)


def one_to_one(assessment: Assessment, strictness: Strictness, always_review: bool) -> Verdict:
    if assessment.is_copy:
        return Decision.REVIEW, Reason.COPY
    # A low score alone is not enough: another pen, or another day, can give one.
    if assessment.resemblance < fitted().other_hand and not _reaches(assessment, "no_match"):
        return _BY_NOTE if always_review else (Decision.NO_MATCH, Reason.UNLIKE)
    if assessment.case.held:
        return Decision.REVIEW, Reason.HELD_SPECIMEN
    if not _passes(assessment, strictness):
        return Decision.REVIEW, Reason.NOT_CLOSE_ENOUGH
    return Decision.MATCH, Reason.AGREES


def one_to_many(leader: Assessment, lead: float, strictness: Strictness, always_review: bool) -> Verdict:
    decision, reason = one_to_one(leader, strictness, always_review)
    # Among many people somebody is always a little alike, but then so is the runner-up.
    is_chance = lead < LEAST_LEAD and not (
        leader.is_copy or is_same_design(leader) or _reaches(leader, "no_match")
    )
    if decision == Decision.NO_MATCH or is_chance:
        return _BY_NOTE if always_review else (Decision.NO_MATCH, Reason.UNLIKE_ANYBODY)
    if decision == Decision.MATCH and lead < LEAST_LEAD:
        return Decision.REVIEW, Reason.SEVERAL_PEOPLE
    if decision == Decision.MATCH and not is_same_design(leader):
        return Decision.REVIEW, Reason.NOT_CLOSE_ENOUGH
    return decision, reason


def is_match(assessment: Assessment) -> bool:
    """At the standard strictness, whatever the device's."""
    return one_to_one(assessment, Strictness.STANDARD, False)[0] == Decision.MATCH


def is_convincing(assessment: Assessment) -> bool:
    """It settles the matter at any strictness, so there is no need to look further."""
    return is_same_design(assessment) and (_passes(assessment, Strictness.STRICT) or assessment.is_copy)


def is_same_design(assessment: Assessment) -> bool:
    """It is this person's signature, whoever wrote it."""
    return assessment.resemblance >= fitted().same_design


def could_pass_for(assessment: Assessment) -> bool:
    """It is a specimen's copy, or would be a match at some strictness."""
    return assessment.is_copy or _passes(assessment, Strictness.LENIENT)


def shortfall(assessment: Assessment, strictness: Strictness) -> float:
    """How much more score a match would take."""
    return _threshold(assessment, strictness) + caution(assessment.basis.case.specimens) - assessment.score


def _passes(assessment: Assessment, strictness: Strictness) -> bool:
    return (
        shortfall(assessment, strictness) <= 0
        and assessment.resemblance >= assessment.basis.least_resemblance
    )


def _reaches(assessment: Assessment, threshold: str) -> bool:
    return assessment.score >= _threshold(assessment, threshold)


def _threshold(assessment: Assessment, name: str) -> float:
    return fitted().threshold(name, len(assessment.basis.case.keys))
