"""What one row of a signed sheet comes to."""

from dataclasses import dataclass, field

from sigedge.arrays import Pixels
from sigedge.casebase import CaseBase
from sigedge.checks.findings import Finding, examine_discreetly
from sigedge.errors import NoSignatureError
from sigedge.exams import tries
from sigedge.imaging.absent_words import is_written_in, means_absent
from sigedge.imaging.ink import find_inks
from sigedge.reasons import Reason
from sigedge.results import Decision

_NO_SIGNATURE = (Reason.NO_SIGNATURE, Reason.TOO_SHORT)
_NOT_A_SIGNATURE = "Something is written, but it cannot be read as a signature."


@dataclass
class Reading:
    """With neither a finding nor advice, the row is unsigned."""

    findings: list[Finding] = field(default_factory=list)  # the last one stands
    advice: str | None = None  # why what is written cannot be checked
    is_marked_absent: bool = False


def read_row(base: CaseBase, person_id: str, boxes: list[Pixels]) -> Reading:
    """A second box is looked at only if the first is empty or in doubt."""
    reading = Reading()
    for box in boxes:
        if reading.findings and not tries.deserves_another(reading.findings[-1]):
            break
        try:
            finding = tries.for_a_candidate(examine_discreetly(base, find_inks(box)[0], person_id))
        except NoSignatureError as advice:
            if advice.reason_code not in _NO_SIGNATURE:
                reading.advice = str(advice)
            elif is_written_in(box):
                reading.advice = _NOT_A_SIGNATURE
            continue
        if _is_a_remark(finding):
            reading.is_marked_absent = True
        else:
            reading.findings.append(finding)
    return reading


def _is_a_remark(finding: Finding) -> bool:
    """Whatever matches somebody's specimens is a signature, however like a word it looks."""
    if finding.decision == Decision.MATCH or finding.resembles:
        return False
    return means_absent(finding.ink, plainly=finding.decision != Decision.NO_MATCH)
