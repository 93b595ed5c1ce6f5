"""What the device makes of a slip, before anything is recorded."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from sigedge.casebase import CaseBase
from sigedge.checks import findings
from sigedge.checks.findings import Finding
from sigedge.counter.accounts import Accounts
from sigedge.counter.signers import Mark, find_marks, writings_on
from sigedge.counter.slips import Entry
from sigedge.errors import NoSignatureError
from sigedge.imaging.decoding import ImageSource
from sigedge.reasons import Reason
from sigedge.results import Decision


@dataclass(frozen=True)
class Examined:
    entry: Entry
    findings: list[Finding] = field(default_factory=list)  # each for one signatory
    other_marks: int = 0
    problem: str | None = None


def examine(base: CaseBase, entry: Entry, image: ImageSource, layout: str | None = None) -> Examined:
    """Changes nothing. Raises NoSignatureError, saying what to do, and UnknownAccountError."""
    account = Accounts(base).get(entry.account)
    term = account.mandate.term_for(entry.amount, account.day)
    able = [each.person_id or "" for each in term.signatories if not account.bar(each)] if term else []
    needed = term.needed if term else 0
    marks = find_marks(base, writings_on(base, image, layout), list(account.people), able, needed)
    if not marks:
        raise NoSignatureError(Reason.NO_SIGNATURE)
    taken = list(_recognised(marks))
    unsigned = set(able) - {person_id for person_id, _ in taken}
    missing = needed - (len(able) - len(unsigned))
    taken += _unrecognised([mark for mark in marks if not mark.signer], unsigned, missing)
    return Examined(entry, [_finding(base, *each) for each in taken], len(marks) - len(taken))


def _recognised(marks: list[Mark]) -> Iterator[tuple[str, Mark]]:
    """Each signer's best. A further one is of no use to staff, but a match is kept in case it is copied."""
    for signer in sorted({mark.signer for mark in marks if mark.signer}):
        own = [mark for mark in marks if mark.signer == signer]
        best, *others = sorted(own, key=lambda mark: (mark.is_sure, mark.merit(signer)), reverse=True)
        yield from ((signer, mark) for mark in (best, *(other for other in others if other.is_sure)))


def _unrecognised(marks: list[Mark], unsigned: set[str], missing: int) -> list[tuple[str, Mark]]:
    """Where signatures are missing, the likest marks go before staff as the likest signatories'."""
    pairs = [(person_id, mark) for mark in marks for person_id in sorted(unsigned & mark.results.keys())]
    taken: dict[str, Mark] = {}
    for person_id, mark in sorted(pairs, key=lambda pair: pair[1].merit(pair[0]), reverse=True):
        if len(taken) < missing and person_id not in taken and mark not in taken.values():
            taken[person_id] = mark
    return list(taken.items())


def _finding(base: CaseBase, person_id: str, mark: Mark) -> Finding:
    finding = findings.examine(base, mark.query, person_id)
    ink = replace(finding.ink, pixels=finding.ink.pixels.copy())  # a stack must not hold on to its pages
    if finding.decision == Decision.MATCH and not mark.is_sure:
        return replace(finding, ink=ink, decision=Decision.REVIEW, reason=Reason.SEVERAL_SIGNATORIES)
    return replace(finding, ink=ink)
