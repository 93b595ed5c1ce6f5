"""Check slips and decide them, one by one or in a stack.

The device advises, so only staff pass a slip. `shown` is `SlipView.shown`, unless a function says otherwise.
"""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from pathlib import Path

from sigedge.casebase import CaseBase
from sigedge.checks import pictures
from sigedge.checks import service as check_service
from sigedge.confirming import Shown, require_unchanged
from sigedge.counter import (
    printed_figures,
    recording,
    slips,
    stacks,
    wording,
)
from sigedge.counter.assessment import SlipFlag, SlipState
from sigedge.counter.figures import DecimalMark, SlipFigures, clean_account, clean_reference, parse_amount
from sigedge.counter.printed_figures import StackRows
from sigedge.counter.service.keeping_accounts import account
from sigedge.counter.signatures import ExaminedSlip, as_paper, examine
from sigedge.counter.slips import Slip, SlipView, StackPlace
from sigedge.counter.stacks import Scan, SlipStack, StackView
from sigedge.errors import InvalidInputError, NotAllowedError, StaleError
from sigedge.imaging.decoding import ImageSource, read_picture
from sigedge.language import N_, _
from sigedge.progress import Progress, silently
from sigedge.roles import Permission, Staff
from sigedge.spreadsheets.formats import File
from sigedge.text import clean_id, clean_note, clean_reason, written_amount

_NOT_CAPTURED = N_("No paper was captured.")
_DECIDED = {
    SlipState.PASSED: N_("this slip has already been passed"),
    SlipState.REFUSED: N_("this slip has already been refused"),
    SlipState.REPLACED: N_("this slip has already been replaced"),
    SlipState.VOIDED: N_("this slip has already been voided"),
}


def slip(base: CaseBase, key: str) -> SlipView:
    with base.reading() as db:
        return slips.get(db, key)


def find_slip(base: CaseBase, key: str) -> Slip | None:
    with base.reading() as db:
        return slips.find(db, key)


def latest_slip(base: CaseBase, number: str, reference: str) -> SlipView:
    with base.reading() as db:
        if found := slips.under_reference(db, clean_account(number), clean_reference(reference)):
            return slips.view_of(db, found[0])
    raise InvalidInputError(
        _(
            "no slip has been checked under the reference %(reference)s on account %(number)s",
            reference=reference,
            number=number,
        )
    )


def passed_slip(base: CaseBase, number: str, reference: str, amount: str | None = None) -> SlipView:
    """The one that stands as passed under the reference. `amount` chooses among several."""
    latest = latest_slip(base, number, reference)
    passed = [each for each in (latest.slip, *latest.recaptures) if each.passes]
    passed = [each for each in passed if amount is None or each.amount == parse_amount(amount)]
    if not passed:
        words = (
            _("no slip is passed under the reference %(reference)s on account %(account)s")
            if amount is None
            else _(
                "no slip is passed for that amount under the reference %(reference)s on account %(account)s"
            )
        )
        raise InvalidInputError(words % {"reference": reference, "account": number})
    if len(amounts := sorted({each.amount for each in passed})) > 1:
        sums = " and ".join(map(written_amount, amounts))
        raise InvalidInputError(
            _("that reference was passed for %(sums)s: say which amount is meant", sums=sums)
        )
    return slip(base, passed[0].key)


def paper_picture(base: CaseBase, key: str) -> bytes:
    """A JPEG of an undecided slip in a stack. It is for staff's eyes only."""
    with base.reading() as db:
        if slips.find(db, key) and (paper := pictures.paper_of(db, key)):
            return paper
    raise InvalidInputError("this device keeps no picture of that slip")


def undecided_slips(base: CaseBase, most: int = -1, skipping: int = 0) -> list[SlipView]:
    with base.reading() as db:
        return [slips.view_of(db, each) for each in slips.undecided(db, most, skipping)]


def slips_on_account(base: CaseBase, number: str) -> list[SlipView]:
    with base.reading() as db:
        return [slips.view_of(db, each) for each in slips.on_account(db, number)]


def read_amount(typed: str) -> Decimal:
    """Raises AmbiguousAmountError where it could be two sums."""
    return parse_amount(typed)


def figures_on(base: CaseBase, image: ImageSource, number: str, amount: str, reference: str) -> SlipFigures:
    """An empty account number or reference is read from the paper. Raises UnreadFigureError if in doubt."""
    number, reference = number.strip(), reference.strip()
    if not (number and reference):
        number, reference = printed_figures.filled_in(base, number, reference, read_picture(image))
    return SlipFigures.of(number, amount, reference)


def check_slip(
    base: CaseBase, by: Staff, figures: SlipFigures, image: ImageSource, layout: str | None = None
) -> SlipView:
    """Raises NoSignatureError in place of `retry`, and then records nothing."""
    examined = examine(base, figures, image, layout)
    if (
        earlier := _undecided_under(base, figures)
    ) and earlier.place:  # it takes that one's place in its stack
        examined = _in_place_of(base, earlier, replace(examined, paper=as_paper(image)))
    return slip(base, recording.record(base, by, examined))


def enter_unsigned(base: CaseBase, by: Staff, figures: SlipFigures) -> SlipView:
    """For a customer who cannot sign, or paper that cannot be captured. `vouch` does the rest."""
    account(base, figures.account)
    return slip(base, recording.record(base, by, ExaminedSlip(figures, problem=_NOT_CAPTURED)))


def correct_slip(
    base: CaseBase, by: Staff, key: str, figures: SlipFigures, shown: Shown | None = None
) -> SlipView:
    """A new slip with the same signatures replaces it. What staff accepted for the old figures lapses."""
    view = _undecided(base, key, shown)
    if view.account and figures == SlipFigures(view.account.number, view.slip.amount, view.slip.reference):
        raise InvalidInputError("nothing was changed")
    account(base, figures.account)
    examined = _in_place_of(base, view.slip, recording.examined_again(base, view, figures))
    with base.changing(by):
        _undecided(base, key, view.shown)
        if (other := _undecided_under(base, figures)) and other.key != key:
            raise InvalidInputError("another undecided slip has that account and reference: decide it first")
        return slip(base, recording.record(base, by, examined, correcting=view.slip))


def vouch(
    base: CaseBase, by: Staff, key: str, person_id: str, means: str, shown: Shown | None = None
) -> SlipView:
    """A signatory has agreed to this slip, and was checked by other means. It is an override."""
    with base.changing(by, Permission.COUNT_BY_OTHER_MEANS):
        lines = {line.person_id: line for line in _undecided(base, key, shown).assessment.count.lines}
        if not (line := lines.get(person_id := clean_id(person_id))):
            raise InvalidInputError(_("%(id)s is not a signatory for this amount", id=person_id))
        if line.ineligibility:
            raise NotAllowedError(
                _(
                    "%(id)s cannot count, even by override: %(ineligibility)s",
                    id=person_id,
                    ineligibility=line.ineligibility,
                )
            )
        check_service.by_other_means(base, by, person_id, means, key)
        return slip(base, key)


def pass_slip(
    base: CaseBase,
    by: Staff,
    key: str,
    overriding: Collection[SlipFlag] = (),
    reason: str = "",
    shown: Shown | None = None,
) -> SlipView:
    """Any second approval is `by.approver`. `overriding` names the flags that staff have seen."""
    passed = _pass(base, by, key, overriding, reason, shown)
    check_service.learn_from(base, passed.checks)
    return passed


def _pass(
    base: CaseBase, by: Staff, key: str, overriding: Collection[SlipFlag], reason: str, shown: Shown | None
) -> SlipView:
    with base.changing(by):
        view = _undecided(base, key, shown)
        assessment = view.assessment
        if not assessment.is_met:
            raise NotAllowedError(_("the mandate is not met. %(view)s", view=wording.shortfall(view)))
        if unseen := [flag for flag in assessment.flags if flag not in overriding]:
            raise NotAllowedError(
                _("it has the flag '%(unseen)s'. %(flags)s", unseen=unseen[0], flags=wording.FLAGS[unseen[0]])
            )
        if by.approver is None and assessment.state != SlipState.CLEAR:
            raise NotAllowedError(
                _("an override needs the approval of a second member of staff")
                if assessment.is_override
                else _("this amount needs the approval of a second member of staff")
            )
        if assessment.flags:
            by.require(Permission.OVERRIDE_FLAG)
        if assessment.needs_supervisor:
            by.require(Permission.PASS_LARGE_DOUBT)
        note = clean_reason(reason) if assessment.flags else clean_note(reason)
        recording.settle(base, by, view, SlipState.PASSED, note)
        return slip(base, key)


def refuse_slip(base: CaseBase, by: Staff, key: str, reason: str, shown: Shown | None = None) -> SlipView:
    with base.changing(by):
        recording.settle(base, by, _undecided(base, key, shown), SlipState.REFUSED, clean_reason(reason))
        return slip(base, key)


def void_slip(base: CaseBase, by: Staff, key: str, reason: str, shown: Shown | None = None) -> SlipView:
    """Take back a pass. The reference can then be checked again."""
    with base.changing(by, Permission.VOID_SLIP) as changes:
        require_unchanged(shown, (view := slip(base, key)).shown)
        if view.state != SlipState.PASSED:
            raise InvalidInputError("only a passed slip can be voided")
        recording.void(changes, view, clean_reason(reason))
        return slip(base, key)


def _in_place_of(base: CaseBase, earlier: Slip, examined: ExaminedSlip) -> ExaminedSlip:
    """In a stack, its printed reference is held against the list, so that no mending hides a wrong place."""
    if not (place := earlier.place):
        return examined
    with base.reading() as db:
        rows = {each.page or 0: each.figures for each in slips.in_stack(db, place.batch)}
    return StackRows({**rows, place.page: examined.figures}).checked(examined, place.page)


def _undecided_under(base: CaseBase, figures: SlipFigures) -> Slip | None:
    with base.reading() as db:
        found = slips.under_reference(db, figures.account, figures.reference)
    return next((each for each in found if not each.outcome), None)


def _undecided(base: CaseBase, key: str, shown: Shown | None) -> SlipView:
    view = slip(base, key)
    require_unchanged(shown, view.shown)
    if view.slip.outcome:
        raise InvalidInputError(_(_DECIDED[view.state]))
    return view


def begin_stack(
    listing: Path | File, mark: DecimalMark | None = None, layout: str | None = None, has_backs: bool = False
) -> SlipStack:
    return SlipStack(stacks.read_list(listing, mark), layout, has_backs=has_backs)


def feed_page(base: CaseBase, stack: SlipStack, page: ImageSource, before: str | None = None) -> None:
    stack.feed(base, page, before)


def check_stack(
    base: CaseBase,
    by: Staff,
    stack: SlipStack,
    scans: Sequence[Scan] = (),
    progress: Progress = silently,
    without: Collection[int] = (),
) -> None:
    """From the scans, `without` the pages of those numbers, or else from the pages that were fed."""
    examined = (
        stack.examine_scans(base, scans, progress, without) if scans else stack.examine_fed(base, progress)
    )
    examined = printed_figures.in_their_places(base, examined, progress)
    for number, each in enumerate(progress(examined, N_("Recording the slips")), 1):
        recording.record(base, by, each, StackPlace(stack.key, number, len(examined)))


def require_fed(stack: SlipStack, shown: Shown) -> None:
    """Before `check_stack` goes to the background. `shown` is `SlipStack.shown`."""
    require_unchanged(shown, stack.shown)
    stack.require_pages(len(stack.pages))


def swap_slips(base: CaseBase, by: Staff, key: str, number: int, shown: Shown | None = None) -> SlipView:
    """The slip's paper changed places with that at `number` in its stack. Each gets the other's row."""
    one = _undecided(base, key, shown)
    with base.reading() as db:
        others = [each for each in slips.in_stack(db, one.slip.batch or "") if each.page == number]
    if not others or others[0].key == key:
        raise InvalidInputError(_("there is no other slip %(number)s in this stack", number=number))
    pair = one, _undecided(base, others[0].key, None)
    moves = [
        (view, _in_place_of(base, to.slip, recording.examined_again(base, view, to.slip.figures)))
        for view, to in zip(pair[::-1], pair, strict=True)
    ]
    with base.changing(by):
        for view in pair:
            _undecided(base, view.slip.key, view.shown)
        keys = [
            recording.record(base, by, examined, to.slip.place, view.slip)
            for (view, examined), to in zip(moves, pair, strict=True)
        ]
        return slip(base, keys[0])


def checked_stack(base: CaseBase, key: str) -> StackView:
    with base.reading() as db:
        return StackView(key, [slips.view_of(db, each) for each in slips.in_stack(db, key)])


def recent_stacks(base: CaseBase) -> list[Slip]:
    """The first slip of each."""
    with base.reading() as db:
        return list(slips.heading_stacks(db))


def pass_stack(base: CaseBase, by: Staff, key: str, shown: Shown | None = None) -> int:
    """Pass those of its slips that one clerk may, and say how many. `shown` is `StackView.shown`.

    Each is a transaction of its own, so that the counter does not wait for a thousand.
    Their signatures are left to `checks.service.learn`.
    """
    stack, passed = checked_stack(base, key), 0
    require_unchanged(shown, stack.shown)
    for seen in stack.ready:
        with suppress(StaleError):
            _pass(base, by, seen.slip.key, (), "", seen.shown)
            passed += 1
    return passed
