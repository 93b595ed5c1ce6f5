"""Put a slip on the record, and what is decided on it. Whether staff may do so is the service's business."""

from dataclasses import replace
from typing import Any

from sqlite_utils import Database

from sigedge.casebase import CaseBase
from sigedge.checks import learning, pictures
from sigedge.checks import service as check_service
from sigedge.checks.records import Ruling, originals_of
from sigedge.counter import slips
from sigedge.counter.accounts import BankAccount, today
from sigedge.counter.assessment import SlipState
from sigedge.counter.figures import SlipFigures, plain_reference
from sigedge.counter.signatures import ExaminedSlip, examine_inks, examine_page
from sigedge.counter.slips import Slip, SlipView, StackPlace
from sigedge.errors import InvalidInputError
from sigedge.language import N_
from sigedge.results import Decision
from sigedge.roles import Staff
from sigedge.store import events, log, records
from sigedge.store.changes import Changes

_ENDINGS: dict[SlipState, tuple[type[events.SlipSettled], str]] = {
    SlipState.PASSED: (events.SlipPassed, N_("The slip was passed without this signature.")),
    SlipState.REFUSED: (events.SlipRefused, N_("The slip was refused.")),
    SlipState.REPLACED: (events.SlipReplaced, N_("The slip was captured again, or corrected.")),
}


def record(
    base: CaseBase,
    by: Staff,
    examined: ExaminedSlip,
    place: StackPlace | None = None,
    correcting: Slip | None = None,
) -> str:
    """Returns the slip's key.

    It replaces any undecided capture under the same account and reference, and takes its place in a stack.
    """
    figures, key = examined.figures, log.new_key()
    with base.changing(by) as changes:
        db = changes.db
        account = BankAccount.of(db, figures.account, day := today(db))
        for earlier in _earlier(db, figures, correcting):
            if not earlier.outcome:
                place = place or earlier.place
                settle(base, by, slips.view_of(db, earlier), SlipState.REPLACED)
        signatories = list(account.people) if account else []
        recaptures = [slip.key for slip in slips.with_corrected(db, _earlier(db, figures, correcting))]
        copied: set[str] = set()
        for finding in examined.findings:
            if finding.person_id in signatories:  # they may have been erased meanwhile
                check = check_service.record(base, finding, key, recaptures)
                copied.update(each.context for each in originals_of(db, check) if each.context)
                if finding.decision != Decision.MATCH:  # it may be another signatory's, or several together
                    pictures.ascribe(db, check.key, [records.key_of(db, each) for each in signatories])
        checked = events.SlipChecked(
            mandate=account.version.key if account else None,
            day=day.isoformat(),
            problem=examined.problem,
            other_marks=examined.other_marks,
            copy_of=sorted(each for each in copied if slips.find(db, each)) or None,
            amount=str(figures.amount),
            reference=figures.reference,
            plain_reference=plain_reference(figures.reference),
            corrects=correcting.key if correcting else None,
            is_strict=examined.is_strict,
            layout=examined.layout,
            is_misplaced=examined.is_misplaced,
            other_place=examined.other_place,
            **(place._asdict() if place else {}),
            **({} if account else _unknown(db, figures.account)),
        )
        changes.record(key, checked)
        if place:
            _keep_paper(db, key, examined, signatories)
    return key


def examined_again(base: CaseBase, view: SlipView, figures: SlipFigures) -> ExaminedSlip:
    """A recorded slip against other figures, from what this device keeps of it."""
    slip, signed = view.slip, [check for check in view.checks if check.decision]
    with base.reading() as db:
        paper = pictures.paper_of(db, slip.key)
        inks = [pictures.ink_of(db, check.key) for check in signed if check.has_picture]
    # Another account may part its writing otherwise, and a match's ink is purged before the paper.
    if paper and (figures.account != slip.account or not signed or len(inks) < len(signed)):
        return examine_page(base, figures, paper, slip.layout, paper)
    if len(inks) < len(signed) or not slip.mandate:
        raise InvalidInputError("this device keeps no picture of that slip: capture it again")
    examined = examine_inks(base, figures, inks)
    others = examined.other_marks + slip.other_marks
    return replace(examined, other_marks=others, problem=slip.problem, layout=slip.layout, paper=paper)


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
        pictures.drop_paper(changes.db, view.slip.key)
        for check in view.checks:
            if check.is_waiting:
                check_service.rule(base, by, check.key, Ruling.TRY_AGAIN, no_longer_waiting)


def void(changes: Changes, view: SlipView, reason: str) -> None:
    """Each pass of the slip that this device knows of."""
    note = _noted(changes, reason, sorted(view.account.history.keys_by_id) if view.account else [])
    for passed in (each for each in view.slip.outcomes if each.state == SlipState.PASSED):
        day = max(today(changes.db), passed.day).isoformat()  # the other device's clock may be ahead
        changes.record(view.slip.key, events.SlipVoided(passed_on=passed.device, day=day, note=note))
    learning.take_back(changes, view.checks)


def _earlier(db: Database, figures: SlipFigures, correcting: Slip | None) -> list[Slip]:
    found = slips.under_reference(db, figures.account, figures.reference)
    if correcting and all(each.key != correcting.key for each in found):
        found += filter(None, [slips.find(db, correcting.key)])
    return found


def _unknown(db: Database, number: str) -> dict[str, Any]:
    """Where a list gave somebody's ID for the account, the slip is erased with them."""
    holder = next(
        ({"person_id": each} for each in (number, number.lower()) if records.find_key(db, each)), {}
    )
    return {"unknown_account": number, **holder}


def _keep_paper(db: Database, key: str, examined: ExaminedSlip, signatories: list[str]) -> None:
    """Erasing anybody who may have signed it erases it, even while it was on its way here."""
    named = (
        each for found in examined.findings for each in (found.person_id, found.resembles, found.nearest)
    )
    writers = [records.keys_of(db, each) for each in (*signatories, *examined.writers, *filter(None, named))]
    if examined.paper and all(writers):
        pictures.keep_paper(db, key, examined.paper, [key, *(each for keys in writers for each in keys)])


def _noted(changes: Changes, words: str, person_ids: list[str]) -> str:
    """The note is listed under every signatory, since it may name any of them."""
    key = log.new_key()
    changes.record(key, events.SlipNoted(words=words))
    for person_id in person_ids:
        changes.record(key, events.SlipNoteListed(person_id=person_id))
    return key
