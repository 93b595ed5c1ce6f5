"""One signature in eight is doubted though it is genuine, so a candidate may give a second."""

from dataclasses import replace

from sigedge.casebase import CaseBase
from sigedge.checks import service as check_service
from sigedge.checks.findings import Finding
from sigedge.checks.records import Check, Ruling
from sigedge.features.query import Query
from sigedge.matching.one_to_one import is_copy
from sigedge.results import Decision
from sigedge.roles import Role, Staff

_DEVICE = Staff("the device", Role.SUPERVISOR)  # sheets may be read after closing


def for_a_candidate(finding: Finding) -> Finding:
    """One who was never enrolled is for an invigilator to check, unless they sign as somebody who is."""
    is_unknown = finding.claimed and finding.score is None and not finding.resembles
    return replace(finding, decision=Decision.REVIEW) if is_unknown else finding


def deserves_another(first: Check | Finding) -> bool:
    """Another signature cannot help where there is nothing to compare it with."""
    return first.decision != Decision.MATCH and first.score is not None


def repeats(base: CaseBase, finding: Finding, earlier: Check) -> bool:
    """The same paper has been captured again."""
    return earlier.has_picture and is_copy(Query(finding.ink), Query(check_service.ink(base, earlier.key)))


def set_aside(base: CaseBase, check: Check, why: str) -> None:
    """It stays on the record, but leaves the review queue. Somebody else's signature never does."""
    if check.is_waiting and not check.resembles:
        check_service.rule(base, _DEVICE, check.key, Ruling.TRY_AGAIN, why)
