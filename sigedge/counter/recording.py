"""Put a slip on the record, and what is decided on it. Whether staff may do so is the service's business."""

from dataclasses import replace
from typing import NamedTuple

from sigedge.casebase import CaseBase
from sigedge.checks import pictures
from sigedge.checks import service as check_service
from sigedge.checks.findings import Finding
from sigedge.checks.records import Ruling
from sigedge.counter import copies, slips
from sigedge.counter.accounts import BankAccount, today
from sigedge.counter.assessment import SlipState
from sigedge.counter.figures import plain_reference
from sigedge.counter.signatures import ExaminedSlip
from sigedge.counter.slips import SlipView
from sigedge.features.query import Query
from sigedge.reasons import Reason
from sigedge.results import Decision
from sigedge.roles import Staff
from sigedge.store import events, log, records
from sigedge.store.changes import Changes

_ENDINGS: dict[SlipState, tuple[type[events.SlipSettled], str]] = {
    SlipState.PASSED: (events.SlipPassed, "The slip was passed without this signature."),
    SlipState.REFUSED: (events.SlipRefused, "The slip was refused."),
    SlipState.REPLACED: (events.SlipReplaced, "The slip was captured again."),
}


class StackPlace(NamedTuple):
    batch: str
    page: int
    pages: int


def record(base: CaseBase, by: Staff, examined: ExaminedSlip, place: StackPlace | None = None) -> str:
    """Returns the slip's key. It replaces any undecided capture under the same account and reference."""
    figures, key = examined.figures, log.new_key()
    with base.reading() as db:
        recaptures = {slip.key for slip in slips.under_reference(db, figures.account, figures.reference)}
    signatures = [(finding, Query(finding.ink)) for finding in examined.findings]
    copied = [copies.slips_with(base, query, each.person_id or "", recaptures) for each, query in signatures]
    with base.changing(by) as changes:
        db = changes.db
        account = BankAccount.of(db, figures.account, day := today(db))
        for earlier in slips.under_reference(db, figures.account, figures.reference):
            if not earlier.outcome:
                settle(base, by, slips.view_of(db, earlier), SlipState.REPLACED)
        checked = events.SlipChecked(
            mandate=account.version.key if account else None,
            day=day.isoformat(),
            problem=examined.problem,
            other_marks=examined.other_marks,
            copy_of=sorted(set().union(*copied)) or None,
            amount=str(figures.amount),
            reference=figures.reference,
            plain_reference=plain_reference(figures.reference),
            **(place._asdict() if place else {}),
        )
        changes.record(key, checked)
        for (finding, query), is_copy in zip(signatures, copied, strict=True):
            if account and finding.person_id in account.people:  # they may have been erased meanwhile
                check = check_service.record(base, _as_copy(finding) if is_copy else finding, key)
                copies.keep_print(db, check.key, copies.print_of(query))
                if finding.decision != Decision.MATCH:  # it may be another signatory's, or several together
                    pictures.ascribe(db, check.key, [records.key_of(db, each) for each in account.people])
    return key


def settle(base: CaseBase, by: Staff, view: SlipView, state: SlipState, note: str | None = None) -> None:
    """Its signatures leave the review queue, neither accepted nor rejected."""
    keys_by_id = view.account.history.keys_by_id if view.account else {}
    kind, no_longer_waiting = _ENDINGS[state]
    with base.changing(by) as changes:
        settled = kind(
            outcome=state,
            day=today(changes.db).isoformat(),
            grounds=view.assessment.stored(keys_by_id),
            approver=by.approver.name if by.approver else None,
            note=note and _noted(changes, note, sorted(keys_by_id)),
        )
        changes.record(view.slip.key, settled)
        for check in view.checks:
            if check.is_waiting:
                check_service.rule(base, by, check.key, Ruling.TRY_AGAIN, no_longer_waiting)


def _noted(changes: Changes, words: str, person_ids: list[str]) -> str:
    """The note is listed under every signatory, since it may name any of them."""
    key = log.new_key()
    changes.record(key, events.SlipNoted(words=words))
    for person_id in person_ids:
        changes.record(key, events.SlipNoteListed(person_id=person_id))
    return key


def _as_copy(finding: Finding) -> Finding:
    decision = Decision.REVIEW if finding.decision == Decision.MATCH else finding.decision
    return replace(finding, decision=decision, reason=Reason.REUSED)
