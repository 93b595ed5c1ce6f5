"""Put an examined slip on the record, with a check for each signature."""

from dataclasses import replace
from typing import NamedTuple

from sigedge.casebase import CaseBase
from sigedge.checks import pictures
from sigedge.checks import service as check_service
from sigedge.checks.findings import Finding
from sigedge.counter import copies, slips
from sigedge.counter.account import Account
from sigedge.counter.calendar import today
from sigedge.counter.examining import Examined
from sigedge.counter.ledger import Ledger
from sigedge.counter.names import plain_reference
from sigedge.counter.outcomes import settle
from sigedge.counter.slips import State
from sigedge.features.query import Query
from sigedge.reasons import Reason
from sigedge.results import Decision
from sigedge.roles import Staff
from sigedge.store import events, log, records


class Place(NamedTuple):
    batch: str
    page: int
    pages: int


def record(base: CaseBase, examined: Examined, by: Staff, place: Place | None = None) -> str:
    """Returns the slip's key. It replaces any undecided capture under the same account and reference."""
    base, entry, key = base.acting_as(by.name), examined.entry, log.new_key()
    with base.reading() as db:
        recaptures = {slip.key for slip in slips.under_reference(db, entry.account, entry.reference)}
    signatures = [(finding, Query(finding.ink)) for finding in examined.findings]
    copied = [copies.slips_with(base, query, each.person_id or "", recaptures) for each, query in signatures]
    with base.changing() as changes:
        account = Account.of(changes.db, entry.account, day := today(changes.db))
        for earlier in slips.under_reference(changes.db, entry.account, entry.reference):
            if not earlier.outcome:
                settle(base, Ledger(base).of(earlier), State.REPLACED, by)
        checked = events.SlipChecked(
            mandate=account.version.key if account else None,
            day=day.isoformat(),
            problem=examined.problem,
            other_marks=examined.other_marks,
            copy_of=sorted(set().union(*copied)) or None,
            amount=str(entry.amount),
            reference=entry.reference,
            plain_reference=plain_reference(entry.reference),
            **(place._asdict() if place else {}),
        )
        changes.record(key, checked)
        for (finding, query), is_copy in zip(signatures, copied, strict=True):
            if account and finding.person_id in account.people:  # they may have been erased meanwhile
                check = check_service.record(base, _as_copy(finding) if is_copy else finding, key)
                copies.keep_print(changes.db, check.key, copies.print_of(query))
                if finding.decision != Decision.MATCH:  # it may be another signatory's, or several together
                    keys = [records.key_of(changes.db, each) for each in account.people]
                    pictures.ascribe(changes.db, check.key, keys)
    return key


def _as_copy(finding: Finding) -> Finding:
    decision = Decision.REVIEW if finding.decision == Decision.MATCH else finding.decision
    return replace(finding, decision=decision, reason=Reason.REUSED)
