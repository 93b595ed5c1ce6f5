"""Slips on the record. A cheque is a slip too.

Until one is decided, where it stands follows today's mandate, signatories and rulings.
"""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from decimal import Decimal
from typing import Any

from sqlite_utils import Database

from sigedge.checks.records import Check, Ruling, in_context
from sigedge.confirming import Shown, fingerprint
from sigedge.counter.accounts import BankAccount, today
from sigedge.counter.assessment import (
    SignatureCount,
    SignatureStatus,
    SlipAssessment,
    SlipFlag,
    SlipState,
    count_signatures,
)
from sigedge.counter.figures import plain_reference
from sigedge.errors import InvalidInputError
from sigedge.language import N_
from sigedge.results import Decision
from sigedge.roles import names_in
from sigedge.store import clock, remarks
from sigedge.store.settings import APPROVAL_ABOVE

RECENT = timedelta(days=31)
_FREE_TRIES = 3
_LATEST = 10
_UNDECIDED = "NOT EXISTS (SELECT 1 FROM slip_outcomes WHERE slip = slips.key)"
_SLIPS = """
    SELECT slips.key, account, amount, reference, day, problem, other_marks, copy_of, batch, page, pages,
        slips.device, slips.actor, slips.time, clock_in_doubt
    FROM slips LEFT JOIN mandates ON mandates.key = mandate
"""
# Where two devices decided one slip, a pass comes first, since the money has gone.
_OUTCOMES = """
    SELECT {} FROM slip_outcomes LEFT JOIN slip_notes ON slip_notes.key = note WHERE slip = {}
    ORDER BY outcome != 'passed', outcome != 'refused', rank, device
"""
_OF_THE_DAY = f"""
    WHERE slips.key IN (
        SELECT slip FROM slip_outcomes WHERE day = ?1
        UNION ALL SELECT key FROM slips WHERE day = ?1 AND {_UNDECIDED}
    ) AND coalesce(({_OUTCOMES.format("day", "slips.key")}), day) = ?1
"""


@dataclass(frozen=True)
class SlipOutcome:
    state: SlipState
    day: date
    grounds: dict[str, Any]  # a stored SlipAssessment
    note: str | None  # gone once any of the signatories is erased
    actor: str
    approver: str | None
    time: datetime


@dataclass(frozen=True)
class Slip:
    key: str
    account: str | None  # None where there was no such account, or it was erased with its holder
    amount: Decimal
    reference: str
    day: date
    problem: str | None  # why no signature was checked
    other_marks: int  # handwriting that was taken for nobody's signature
    copy_of: list[str]  # earlier slips that show one of its signatures
    batch: str | None  # the key of its stack
    page: int | None
    pages: int | None
    device: str
    actor: str
    time: datetime
    clock_in_doubt: bool
    outcomes: list[SlipOutcome]  # several where devices decided unknown to each other

    @property
    def outcome(self) -> SlipOutcome | None:
        return next(iter(self.outcomes), None)

    @property
    def passes(self) -> int:
        return sum(outcome.state == SlipState.PASSED for outcome in self.outcomes)


@dataclass(frozen=True)
class SlipView:
    """A slip, with all that bears on it."""

    slip: Slip
    account: BankAccount | None
    checks: list[Check]
    assessment: SlipAssessment  # as it was when the slip was decided, if it has been
    recaptures: list[Slip]  # the others under this account and reference
    copies: list[Slip]  # those under other references that show the same signing
    flags_now: tuple[SlipFlag, ...]
    failed_before: bool  # one of the recaptures had a signature that did not match

    @property
    def state(self) -> SlipState:
        return self.slip.outcome.state if self.slip.outcome else self.assessment.state

    @property
    def flags_since(self) -> list[SlipFlag]:
        """What has come to light after it was passed."""
        serious = (SlipFlag.COPY, SlipFlag.ALREADY_PASSED, SlipFlag.REJECTED)
        new = [flag for flag in serious if flag in self.flags_now and flag not in self.assessment.flags]
        return new if self.state == SlipState.PASSED else []

    @property
    def is_exception(self) -> bool:
        """Anything but a slip passed on its first signatures alone, or replaced with nothing amiss."""
        if self.state == SlipState.REPLACED:
            return bool(self.assessment.flags)
        is_plain = not (self.assessment.is_override or self.flags_since or self.failed_before)
        return not (self.state == SlipState.PASSED and is_plain)

    @property
    def outsiders(self) -> list[Check]:
        """Signatures of people whom the mandate lists, but not for this amount or this day."""
        listed = {line.person_id for line in self.assessment.count.lines}
        return [check for check in self.checks if check.person_id not in listed]

    @property
    def shown(self) -> Shown:
        """What a decision rests on. A slip's figures never change."""
        rulings = [check.shown for check in self.checks]
        return {
            N_("state"): self.state.replace("_", " "),
            N_("list of flags"): ", ".join(self.assessment.flags),
            N_("rule"): self.assessment.rule or "",
            N_("count of the signatures"): fingerprint((self.assessment.count, rulings)),
        }

    def checks_of(self, person_id: str | None) -> list[Check]:
        return [check for check in self.checks if check.person_id == person_id]

    def name_of(self, person_id: str | None) -> str | None:
        named = (check.name for check in self.checks_of(person_id))
        return (self.account and self.account.name_of(person_id)) or next(named, None)


def find(db: Database, key: str) -> Slip | None:
    return next(iter(_select(db, "WHERE slips.key = ?", key)), None)


def get(db: Database, key: str) -> SlipView:
    if slip := find(db, key):
        return view_of(db, slip)
    raise InvalidInputError("there is no such slip")


def under_reference(db: Database, account: str, reference: str) -> list[Slip]:
    """The latest first."""
    clause = "WHERE account = ? AND plain_reference = ? ORDER BY slips.rank DESC, slips.device"
    return _select(db, clause, account, plain_reference(reference))


def undecided(db: Database, most: int, skipping: int) -> list[Slip]:
    """Those captured within RECENT, the latest first."""
    clause = f"WHERE day >= ? AND {_UNDECIDED} ORDER BY day DESC, slips.rank DESC LIMIT ? OFFSET ?"
    return _select(db, clause, (today(db) - RECENT).isoformat(), most, skipping)


def on_account(db: Database, number: str) -> list[Slip]:
    """The latest few."""
    return _select(db, "WHERE account = ? ORDER BY slips.rank DESC LIMIT ?", number, _LATEST)


def in_stack(db: Database, stack: str) -> list[Slip]:
    return _select(db, "WHERE batch = ? ORDER BY page", stack)


def heading_stacks(db: Database) -> list[Slip]:
    """The first slip of each of the latest few stacks."""
    clause = "WHERE day >= ? AND page = 1 ORDER BY day DESC, slips.rank DESC LIMIT ?"
    return _select(db, clause, (today(db) - RECENT).isoformat(), _LATEST)


def of_day(db: Database, day: date, most: int, skipping: int) -> list[Slip]:
    """A slip belongs to the day on which it was decided, or until then captured."""
    clause = f"{_OF_THE_DAY} ORDER BY slips.rank, slips.device LIMIT ?2 OFFSET ?3"
    return _select(db, clause, day.isoformat(), most, skipping)


def amounts_of_day(db: Database, day: date) -> list[tuple[str | None, Decimal]]:
    """Each with its slip's outcome."""
    query = f"SELECT ({_OUTCOMES.format('outcome', 'slips.key')}), amount FROM slips {_OF_THE_DAY}"
    return [(outcome, Decimal(amount)) for outcome, amount in db.execute(query, [day.isoformat()])]


def view_of(db: Database, slip: Slip) -> SlipView:
    account = BankAccount.of(db, slip.account, today(db)) if slip.account else None
    checks, copies = in_context(db, slip.key), _sharing_a_picture(db, slip)
    others = [
        each for each in under_reference(db, slip.account or "", slip.reference) if each.key != slip.key
    ]
    earlier = [check for other in others for check in in_context(db, other.key)]
    flags = (*_paper_flags(slip, others, copies, checks + earlier), *_mandate_flags(account, clock.doubt(db)))
    if slip.outcome:
        assessment = SlipAssessment.restored(
            slip.outcome.grounds, account.history.listings if account else {}
        )
    else:
        assessment = _assessed(slip, account, checks, flags, slip.amount > APPROVAL_ABOVE.of(db))
    failed = any(check.decision in (Decision.REVIEW, Decision.NO_MATCH) for check in earlier)
    return SlipView(slip, account, checks, assessment, others, copies, flags, failed)


def _assessed(
    slip: Slip, account: BankAccount | None, checks: list[Check], flags: tuple[SlipFlag, ...], is_large: bool
) -> SlipAssessment:
    if not account or not (term := account.mandate.term_for(slip.amount, account.day)):
        return SlipAssessment(None, "", SignatureCount(0, ()), flags, is_large)
    signatures = [(check.person_id, _status(check)) for check in checks if check.person_id]
    count = count_signatures(term, signatures, account.ineligible, account.day)
    return SlipAssessment(term.spelt_rule, term.scope, count, flags, is_large)


def _status(check: Check) -> SignatureStatus:
    if check.is_accepted:
        return SignatureStatus.ACCEPTED if check.is_override else SignatureStatus.MATCHED
    if check.ruling:
        return SignatureStatus.REJECTED if check.ruling == Ruling.REJECTED else SignatureStatus.NO
    return SignatureStatus.DOUBTFUL if check.decision == Decision.REVIEW else SignatureStatus.UNLIKE


def _paper_flags(
    slip: Slip, others: list[Slip], copies: list[Slip], checks: list[Check]
) -> Iterator[SlipFlag]:
    if copies or any(each.copy_of for each in (slip, *others)):  # the original's picture may since have gone
        yield SlipFlag.COPY
    if slip.passes > 1 or any(other.passes for other in others):
        yield SlipFlag.ALREADY_PASSED
    if any(other.outcome and other.outcome.state == SlipState.REFUSED for other in others):
        yield SlipFlag.REFUSED_BEFORE
    if any(check.ruling == Ruling.REJECTED for check in checks):
        yield SlipFlag.REJECTED
    if len(others) >= _FREE_TRIES:
        yield SlipFlag.MANY_TRIES


def _mandate_flags(account: BankAccount | None, clock_doubt: str | None) -> Iterator[SlipFlag]:
    if account and clock_doubt and account.has_dates:
        yield SlipFlag.CLOCK
    if account and account.rivals:
        yield SlipFlag.RIVAL_MANDATE
    if account and account.history.is_outdated:
        yield SlipFlag.OUTDATED_MANDATE


def _sharing_a_picture(db: Database, slip: Slip) -> list[Slip]:
    """Later ones too: whichever was captured first may be the copy."""
    query = (
        "SELECT key FROM slips INDEXED BY slips_with_copies WHERE copy_of IS NOT NULL AND instr(copy_of, ?)"
    )
    keys = [*slip.copy_of, *(key for (key,) in db.execute(query, [slip.key]))]
    return [found for key in keys if (found := find(db, key))]


def _select(db: Database, clause: str, *parameters: object) -> list[Slip]:
    return [_slip(db, row) for row in list(db.query(_SLIPS + clause, parameters))]


def _slip(db: Database, row: dict[str, Any]) -> Slip:
    row["amount"], row["copy_of"] = Decimal(row["amount"]), json.loads(row["copy_of"] or "[]")
    row["day"], row["time"] = date.fromisoformat(row["day"]), datetime.fromisoformat(row["time"])
    row["clock_in_doubt"] = bool(row["clock_in_doubt"])
    query = _OUTCOMES.format("outcome, day, grounds, words, actor, approver, time", "?")
    return Slip(**row, outcomes=[_outcome(db, *each) for each in db.execute(query, [row["key"]])])


def _outcome(
    db: Database,
    state: str,
    day: str,
    grounds: str,
    note: str | None,
    actor: str,
    approver: str | None,
    time: str,
) -> SlipOutcome:
    when, first = datetime.fromisoformat(time), names_in(actor)[0]
    return SlipOutcome(
        SlipState(state),
        date.fromisoformat(day),
        json.loads(grounds),
        remarks.text(db, note),
        first,
        approver,
        when,
    )
