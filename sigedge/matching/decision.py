"""From scores to one of the four decisions, with its reason."""

from typing import TypeAlias

import numpy as np

from sigedge.matching.assessment import Assessment
from sigedge.matching.case import Case
from sigedge.matching.fitted import fitted
from sigedge.results import Decision, Strictness

LEAST_LEAD = 3.0  # in resemblance: twenty times as likely as the runner-up
_AMPLE_LINE = 23  # standard deviations of the ink
_CAUTION = 6

Verdict: TypeAlias = tuple[Decision, str]

NOBODY_ENROLLED = (Decision.NO_MATCH, "Nobody is enrolled yet.")
NO_SPECIMEN = (Decision.REVIEW, "This person has no usable specimen.")
_BY_NOTE = (Decision.REVIEW, "It is not like the specimens, but this person's note asks for a review.")


def one_to_one(assessment: Assessment, strictness: Strictness, always_review: bool) -> Verdict:
    if assessment.is_copy:
        return Decision.REVIEW, "It looks like a copy of a stored specimen, and nobody signs twice alike."
    # A low score alone is not enough: another pen, or another day, can give one.
    if assessment.resemblance < fitted().other_hand and not _reaches(assessment, "no_match"):
        return _BY_NOTE if always_review else (Decision.NO_MATCH, "It is not like the specimens.")
    if assessment.case.held:
        return Decision.REVIEW, "It resembles a specimen that staff have yet to confirm."
    if not _passes(assessment, strictness):
        return Decision.REVIEW, "It resembles the specimens, but not closely enough to be sure."
    return Decision.MATCH, "It agrees with the specimens."


def one_to_many(leader: Assessment, lead: float, strictness: Strictness, always_review: bool) -> Verdict:
    decision, reason = one_to_one(leader, strictness, always_review)
    # Among many people somebody is always a little alike, but then so is the runner-up.
    is_chance = lead < LEAST_LEAD and not (
        leader.is_copy or is_same_design(leader) or _reaches(leader, "no_match")
    )
    if decision == Decision.NO_MATCH or is_chance:
        return _BY_NOTE if always_review else (Decision.NO_MATCH, "It is not like anybody's specimens.")
    if decision == Decision.MATCH and lead < LEAST_LEAD:
        return Decision.REVIEW, "It resembles more than one person's specimens."
    return decision, reason


def is_convincing(assessment: Assessment) -> bool:
    """It settles the matter at any strictness, so there is no need to look further."""
    return assessment.is_copy or _passes(assessment, Strictness.STRICT)


def is_same_design(assessment: Assessment) -> bool:
    """It is this person's signature, whoever wrote it."""
    return assessment.resemblance >= fitted().same_design


def could_pass_for(assessment: Assessment) -> bool:
    """It is a specimen's copy, or would be a match at some strictness."""
    return assessment.is_copy or _passes(assessment, Strictness.LENIENT)


def caution(case: Case) -> float:
    """The extra score that a match takes where the signature is short, as those are imitated best."""
    return _CAUTION * max(0, float(np.log(_AMPLE_LINE / case.specimens["line_length"]).mean()))


def _passes(assessment: Assessment, strictness: Strictness) -> bool:
    return _reaches(assessment, strictness, caution(assessment.case)) and is_same_design(assessment)


def _reaches(assessment: Assessment, threshold: str, margin: float = 0) -> bool:
    return assessment.score - margin >= fitted().threshold(threshold, len(assessment.case.keys))
