"""Read slips as they stand. Until one is decided, that follows today's mandate, signatories and rulings."""

from collections.abc import Iterator
from datetime import timedelta

from sigedge.casebase import CaseBase
from sigedge.checks.records import Check, Ruling, in_context
from sigedge.counter import slips
from sigedge.counter.account import Account
from sigedge.counter.approval import approval_above
from sigedge.counter.calendar import today
from sigedge.counter.grounds import Flag, Grounds
from sigedge.counter.slips import Slip, State
from sigedge.counter.standing import Standing
from sigedge.counter.tally import Signed, Tally, count
from sigedge.results import Decision
from sigedge.store import clock

RECENT = timedelta(days=31)
_FREE_TRIES = 3
_LATEST = 10


class Ledger:
    def __init__(self, base: CaseBase) -> None:
        self._base = base

    def get(self, key: str) -> Standing:
        with self._base.reading() as db:
            return self.of(slips.get(db, key))

    def latest(self, account: str, reference: str) -> Standing | None:
        with self._base.reading() as db:
            return next(map(self.of, slips.under_reference(db, account, reference)), None)

    def undecided(self, most: int = -1, skipping: int = 0) -> list[Standing]:
        """Those captured within RECENT, the latest first."""
        clause = f"WHERE day >= ? AND {slips.UNDECIDED} ORDER BY day DESC, slips.rank DESC LIMIT ? OFFSET ?"
        with self._base.reading() as db:
            return self.select(clause, (today(db) - RECENT).isoformat(), most, skipping)

    def on_account(self, number: str) -> list[Standing]:
        """The latest few."""
        return self.select("WHERE account = ? ORDER BY slips.rank DESC LIMIT ?", number, _LATEST)

    def recent_batches(self) -> list[Slip]:
        """The first slip of each of the latest few."""
        clause = "WHERE day >= ? AND page = 1 ORDER BY day DESC, slips.rank DESC LIMIT ?"
        with self._base.reading() as db:
            return slips.select(db, clause, [(today(db) - RECENT).isoformat(), _LATEST])

    def in_batch(self, batch: str) -> list[Standing]:
        return self.select("WHERE batch = ? ORDER BY page", batch)

    def select(self, clause: str, *parameters: object) -> list[Standing]:
        with self._base.reading() as db:
            found = slips.select(db, clause, parameters)
        return [self.of(slip) for slip in found]

    def of(self, slip: Slip) -> Standing:
        with self._base.reading() as db:
            account = Account.of(db, slip.account, today(db)) if slip.account else None
            checks, copies = in_context(db, slip.key), slips.sharing_a_picture(db, slip)
            others = slips.under_reference(db, slip.account or "", slip.reference)
            others = [other for other in others if other.key != slip.key]
            earlier = [check for other in others for check in in_context(db, other.key)]
            flags = (
                *_paper_flags(slip, others, copies, checks + earlier),
                *_mandate_flags(account, clock.doubt(db)),
            )
            if slip.outcome:
                grounds = Grounds.restored(slip.outcome.grounds, account.history.listings if account else {})
            else:
                grounds = _grounds(slip, account, checks, flags, slip.amount > approval_above(db))
        failed = any(check.decision in (Decision.REVIEW, Decision.NO_MATCH) for check in earlier)
        return Standing(slip, account, checks, grounds, others, copies, flags, failed)


def _signed(check: Check) -> Signed:
    if check.is_accepted:
        return Signed.ACCEPTED if check.is_override else Signed.MATCHED
    if check.ruling:
        return Signed.REJECTED if check.ruling == Ruling.REJECTED else Signed.NO
    return Signed.DOUBTFUL if check.decision == Decision.REVIEW else Signed.UNLIKE


def _grounds(
    slip: Slip, account: Account | None, checks: list[Check], flags: tuple[Flag, ...], is_large: bool
) -> Grounds:
    if not account or not (term := account.mandate.term_for(slip.amount, account.day)):
        return Grounds(None, "", Tally(0, ()), flags, is_large)
    signatures = [(check.person_id, _signed(check)) for check in checks if check.person_id]
    tally = count(term, signatures, account.bars, account.day)
    return Grounds(term.spelt_rule, term.scope, tally, flags, is_large)


def _paper_flags(slip: Slip, others: list[Slip], copies: list[Slip], checks: list[Check]) -> Iterator[Flag]:
    if copies or any(each.copy_of for each in (slip, *others)):  # the original's picture may since have gone
        yield Flag.COPY
    if slip.passes > 1 or any(other.passes for other in others):
        yield Flag.ALREADY_PASSED
    if any(other.outcome and other.outcome.state == State.REFUSED for other in others):
        yield Flag.REFUSED_BEFORE
    if any(check.ruling == Ruling.REJECTED for check in checks):
        yield Flag.REJECTED
    if len(others) >= _FREE_TRIES:
        yield Flag.MANY_TRIES


def _mandate_flags(account: Account | None, clock_doubt: str | None) -> Iterator[Flag]:
    if account and clock_doubt and account.has_dates:
        yield Flag.CLOCK
    if account and account.rivals:
        yield Flag.RIVAL_MANDATE
