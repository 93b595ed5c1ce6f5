"""What staff can do at the counter. The device advises, so no slip is passed but by `pass_slip`."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from pathlib import Path
from typing import Any, NamedTuple

from sigedge import exports
from sigedge.casebase import CaseBase
from sigedge.checks import pictures
from sigedge.checks import service as check_service
from sigedge.confirming import Shown, require_unchanged
from sigedge.counter import (
    accounts,
    mandate_rows,
    mandates,
    printed_figures,
    recording,
    report,
    slips,
    stacks,
    wording,
)
from sigedge.counter.accounts import BankAccount, MandateHistory, today
from sigedge.counter.assessment import SlipFlag, SlipState
from sigedge.counter.figures import DecimalMark, SlipFigures, clean_account, clean_reference, parse_amount
from sigedge.counter.mandates import Mandate, Period
from sigedge.counter.printed_figures import StackRows
from sigedge.counter.report import SlipTotal
from sigedge.counter.signatures import ExaminedSlip, as_paper, examine
from sigedge.counter.slips import Slip, SlipView, StackPlace
from sigedge.counter.stacks import Scan, SlipStack, StackView
from sigedge.errors import InvalidInputError, NotAllowedError, StaleError
from sigedge.imaging.decoding import ImageSource, read_picture
from sigedge.language import N_, _
from sigedge.progress import Progress, silently
from sigedge.roles import Permission, Staff
from sigedge.spreadsheets.dates import read_date
from sigedge.spreadsheets.formats import File
from sigedge.spreadsheets.headings import Column
from sigedge.store import events, policy
from sigedge.store.settings import APPROVAL_ABOVE, LARGE_DOUBTS, Setting
from sigedge.text import clean_id, clean_note, clean_reason, written_amount

_NOT_CAPTURED = "No paper was captured."


# Accounts


def account(base: CaseBase, number: str) -> BankAccount:
    with base.reading() as db:
        return accounts.get(db, clean_account(number))


def account_of_version(base: CaseBase, key: str) -> BankAccount:
    """By the key of any version of its mandate, which gives nothing away in an address."""
    with base.reading() as db:
        return accounts.of_version(db, key)


def find_accounts(base: CaseBase, words: str = "", most: int = -1, skipping: int = 0) -> list[BankAccount]:
    """Those whose number begins so, or that have ever had a signatory with this ID or name."""
    with base.reading() as db:
        return accounts.find(db, words, most, skipping)


def rows_of_mandate(mandate: Mandate) -> list[dict[Column, str]]:
    """As a spreadsheet would have them."""
    return list(mandate_rows.rows_of(mandate))


def mandate_of_rows(rows: Mapping[int, Mapping[Column, str]]) -> Mandate:
    """The rows come by their numbers."""
    granted = []
    for number, row in rows.items():
        try:
            granted += mandate_rows.grants_in(row)
        except InvalidInputError as error:
            raise InvalidInputError(f"row {number}: {error}") from error
    if not granted:
        raise InvalidInputError(_("A mandate needs at least one row."))
    return mandates.draft(granted)


def open_account(base: CaseBase, by: Staff, number: str, mandate: Mandate) -> BankAccount:
    with base.changing(by, Permission.SET_MANDATE) as changes:
        if MandateHistory.of(changes.db, clean_account(number)).current:
            raise InvalidInputError(f"there is already an account {clean_account(number)}")
        return set_mandate(base, by, number, mandate)


def set_mandate(
    base: CaseBase, by: Staff, number: str, mandate: Mandate, shown: Shown | None = None
) -> BankAccount:
    """`shown` is `BankAccount.shown`."""
    with base.changing(by, Permission.SET_MANDATE) as changes:
        mandate.require_sound()
        if shown is not None:
            require_unchanged(shown, account(base, number).shown)
        history = MandateHistory.of(changes.db, clean_account(number))
        mandate = mandate.respelt(lambda each: each if each in history.suspended else base.id_meant(each))
        if not history.holds(mandate):
            history.add(changes, mandate)
        return account(base, number)


def close_account(base: CaseBase, by: Staff, number: str, shown: Shown | None = None) -> BankAccount:
    """No slip can be passed until a mandate is set again."""
    return set_mandate(base, by, account(base, number).number, Mandate(), shown)


def suspend_signatory(
    base: CaseBase, by: Staff, number: str, person_id: str, suspended: bool = True
) -> BankAccount:
    """On this account alone. It outlasts any import or correction."""
    with base.changing(by, Permission.SUSPEND_SIGNATORY) as changes:
        history, person_id = account(base, number).history, clean_id(person_id)
        person_id = person_id if person_id in history.keys_by_id else base.id_meant(person_id)
        if person_id not in history.keys_by_id:
            raise InvalidInputError(f"{person_id} is not a signatory of account {history.number}")
        history.suspend(changes, person_id, suspended)
        return account(base, number)


# This device's settings for the counter


class ApprovalLimit(NamedTuple):
    amount: Decimal  # above it, a second member of staff approves, and a match must be a strict one
    doubts: str  # who may pass anything less above it: "supervisor" or "clerk"
    is_the_fleets: bool = False

    @property
    def shown(self) -> Shown:
        return {
            N_("amount"): written_amount(self.amount),
            N_("role that passes a doubt"): self.doubts,
            N_("reach"): "fleet" if self.is_the_fleets else "device",
        }


def approval_limit(base: CaseBase) -> ApprovalLimit:
    with base.reading() as db:
        return ApprovalLimit(
            APPROVAL_ABOVE.of(db), LARGE_DOUBTS.of(db), APPROVAL_ABOVE.name in policy.settings(db)
        )


def set_approval_limit(
    base: CaseBase,
    by: Staff,
    amount: str | None,
    doubts: str | None = None,
    shown: Shown | None = None,
    *,
    for_fleet: bool | None = None,
) -> None:
    """None leaves a setting as it is. On the admin's device, `for_fleet` says if all devices have both."""
    with base.changing(by, Permission.SET_APPROVAL_AMOUNT) as changes:
        require_unchanged(shown, (now := approval_limit(base)).shown)
        figure = now.amount if amount is None else parse_amount(amount)
        wanted: dict[Setting[Any], str] = {
            APPROVAL_ABOVE: str(now.amount if figure == now.amount else figure),
            LARGE_DOUBTS: doubts or now.doubts,
        }
        for setting, value in wanted.items():
            if for_fleet is not None:
                changes.set_for_fleet(setting, value if for_fleet else None)
            if value != setting.text(changes.db):
                changes.set_setting(setting, value)


# Slips. `shown` is `SlipView.shown`.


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
    raise InvalidInputError(f"no slip has been checked under the reference {reference} on account {number}")


def passed_slip(base: CaseBase, number: str, reference: str, amount: str | None = None) -> SlipView:
    """The one that stands as passed under the reference. `amount` chooses among several."""
    latest = latest_slip(base, number, reference)
    passed = [each for each in (latest.slip, *latest.recaptures) if each.passes]
    passed = [each for each in passed if amount is None or each.amount == parse_amount(amount)]
    if not passed:
        which = "" if amount is None else " for that amount"
        raise InvalidInputError(
            f"no slip stands as passed{which} under the reference {reference} on account {number}"
        )
    if len(amounts := sorted({each.amount for each in passed})) > 1:
        sums = " and ".join(map(written_amount, amounts))
        raise InvalidInputError(f"that reference was passed for {sums}: say which amount is meant")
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
        raise InvalidInputError("those are the figures that it has")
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
            raise InvalidInputError(f"{person_id} is not a signatory for this amount")
        if line.ineligibility:
            raise NotAllowedError(f"{person_id} cannot count, even by override: {line.ineligibility}")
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
            raise NotAllowedError(f"the mandate is not met. {wording.shortfall(view)}")
        if unseen := [flag for flag in assessment.flags if flag not in overriding]:
            raise NotAllowedError(f"it has the flag '{unseen[0]}'. {wording.FLAGS[unseen[0]]}")
        if by.approver is None and assessment.state != SlipState.CLEAR:
            cause = "an override" if assessment.is_override else "this amount"
            raise NotAllowedError(f"{cause} takes the approval of a second member of staff")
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
            raise InvalidInputError("only a slip that stands as passed can be voided")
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
        raise InvalidInputError(f"this slip has already been {view.state}")
    return view


# Stacks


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
        raise InvalidInputError(f"there is no other slip {number} in this stack")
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


# The end of the day


def chosen_period(base: CaseBase, first: str | None = None, last: str | None = None) -> Period:
    """From typed dates. With no last it ends today, and with no first it is one day."""
    with base.reading() as db:
        ends = read_date(last) if last else today(db)
    return Period(read_date(first) if first else ends, ends)


def period_totals(base: CaseBase, period: Period) -> dict[SlipState, SlipTotal]:
    with base.reading() as db:
        return report.totals_of(db, period)


def period_slips(
    base: CaseBase, period: Period, most: int = -1, skipping: int = 0, *, undecided_only: bool = False
) -> list[SlipView]:
    """While the period lasts, an undecided slip says where it stands now."""
    with base.reading() as db:
        until = period.ends if period.ends < today(db) else None
        found = slips.of_period(db, period, undecided_only, most, skipping)
        return [slips.view_of(db, each, until) for each in found]


def export_report(
    base: CaseBase, by: Staff, period: Period, form: str, to: exports.Destination
) -> exports.Delivery:
    """`form` is one of `report.FORMATS`."""
    with base.reading() as db:  # one view, so that the totals are those of the slips
        content, days = report.FORMATS[form](db, period), wording.days(period)
    name, entry = (
        f"end-of-day-{days.replace(' ', '-')}.{form}",
        (days, events.CounterReportExported(format=form)),
    )
    return exports.deliver(base, by, to, exports.Document(name, content, [entry]))[0]
