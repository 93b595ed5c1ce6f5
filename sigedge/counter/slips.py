"""Slips on the record. A cheque is a slip too.

Until one is decided, where it stands follows today's mandate, signatories and rulings. Given `until`, a slip
is read as it stood at the end of that day, which nothing that staff do later can change.
"""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from decimal import Decimal
from functools import partial
from typing import Any, NamedTuple

from sqlite_utils import Database

from sigedge.checks import pictures
from sigedge.checks.records import Check, Ruling, RulingMade, in_context, rejected_contexts, rulings_on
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
from sigedge.counter.figures import SlipFigures, plain_reference
from sigedge.counter.mandates import Mandate, Period
from sigedge.errors import InvalidInputError
from sigedge.language import N_
from sigedge.results import Band, Decision
from sigedge.roles import names_in
from sigedge.store import clock, remarks
from sigedge.store.settings import APPROVAL_ABOVE, LARGE_DOUBTS

_FREE_TRIES = 3
_LATEST = 10
_RECENT = timedelta(days=31)
_SLIPS = """
    SELECT slips.key, coalesce(account, unknown_account) AS account, mandate, amount, reference, day, problem,
        other_marks, copy_of, corrects, is_strict, layout, batch, page, pages, is_misplaced, other_place,
        slips.device, slips.actor, slips.time, clock_in_doubt
    FROM slips LEFT JOIN mandates ON mandates.key = mandate
"""
# Where two devices decided one slip, a pass comes first, since the money has gone.
_OUTCOMES = """
    SELECT {columns} FROM slip_outcomes AS made
    LEFT JOIN slip_voids AS void ON void.slip = made.slip AND passed_on = device AND void.day <= :until
    WHERE made.slip = {slip} AND made.day <= :until
    ORDER BY outcome != 'passed', outcome != 'refused', void.day DESC NULLS FIRST, made.day, rank, device
"""
_STATE = "iif(void.day IS NULL, outcome, 'voided')"
_NOTE = "(SELECT words FROM slip_notes WHERE key = {}.note)"
_OUTCOMES_OF_ONE = _OUTCOMES.format(
    columns=f"""{_STATE}, made.day, grounds, {_NOTE.format("made")}, made.actor, approver, made.time, device,
        void.day, {_NOTE.format("void")}, void.actor, void.time""",
    slip=":slip",
)
_ENDED_AS = f"({_OUTCOMES.format(columns=_STATE, slip='slips.key')})"
_ENDED_ON = f"({_OUTCOMES.format(columns='coalesce(void.day, made.day)', slip='slips.key')})"
# Those that were decided or voided in a period, and those that were still undecided at its end.
_OF_PERIOD = f"""
    WHERE slips.key IN (
        SELECT slip FROM slip_outcomes WHERE day BETWEEN :since AND :until
        UNION ALL SELECT slip FROM slip_voids WHERE day BETWEEN :since AND :until
        UNION ALL SELECT slip FROM carried_slips WHERE decided_on > :until
    ) AND coalesce({_ENDED_ON} >= :since, day <= :until)
"""
_UNDER_REFERENCE = """
    WHERE slips.key IN (
        SELECT slips.key FROM mandates JOIN slips ON mandate = mandates.key
        WHERE account = :account AND plain_reference = :reference
        UNION ALL SELECT key FROM slips
        WHERE mandate IS NULL AND plain_reference = :reference AND unknown_account = :account
    ) AND day <= :until ORDER BY slips.rank DESC, slips.device
"""


class StackPlace(NamedTuple):
    batch: str  # the stack's key
    page: int
    pages: int


@dataclass(frozen=True)
class SlipVoid:
    day: date
    reason: str | None  # gone once any of the signatories is erased, as a note is
    actor: str
    time: datetime


@dataclass(frozen=True)
class SlipOutcome:
    state: SlipState
    day: date
    grounds: dict[str, Any]  # a stored SlipAssessment
    note: str | None
    actor: str
    approver: str | None
    time: datetime
    device: str
    void: SlipVoid | None


@dataclass(frozen=True)
class Slip:
    key: str
    account: str | None  # None where it was erased with its holder
    mandate: str | None  # the version then in force; None where there was no such account
    amount: Decimal
    reference: str
    day: date
    problem: str | None  # why no signature was checked
    other_marks: int  # handwriting that was taken for nobody's signature
    copy_of: list[str]  # earlier slips that show one of its signatures
    corrects: str | None  # the slip with the same paper and the wrong figures
    is_strict: bool  # its matches met the strict threshold
    layout: str | None
    batch: str | None  # the key of its stack
    page: int | None
    pages: int | None
    is_misplaced: bool  # by the printed references, its paper may belong to another row of the stack
    other_place: int | None  # that row's, or else the place from which its paper was moved
    device: str
    actor: str
    time: datetime
    clock_in_doubt: bool
    outcomes: list[SlipOutcome]  # several where devices decided unknown to each other

    @property
    def outcome(self) -> SlipOutcome | None:
        return next(iter(self.outcomes), None)

    @property
    def place(self) -> StackPlace | None:
        return StackPlace(self.batch, self.page or 0, self.pages or 0) if self.batch else None

    @property
    def figures(self) -> SlipFigures:
        return SlipFigures(self.account or "", self.amount, self.reference)

    @property
    def passes(self) -> int:
        return sum(outcome.state == SlipState.PASSED for outcome in self.outcomes)


@dataclass(frozen=True)
class SlipView:
    """A slip, with all that bears on it."""

    slip: Slip
    account: BankAccount | None
    checks: list[Check]
    rulings: dict[str, list[RulingMade]]  # by check, the earliest first
    state: SlipState
    assessment: SlipAssessment  # as it was when the slip was decided, if it has been
    recaptures: list[Slip]  # the others under this account and reference, and what any of them corrects
    copies: list[Slip]  # those under other references that show the same signing
    flags_now: tuple[SlipFlag, ...]
    failed_before: bool  # one of the recaptures had a signature that did not match
    has_paper: bool

    @property
    def corrected(self) -> Slip | None:
        return next((each for each in self.recaptures if each.key == self.slip.corrects), None)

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
        is_plain = not (
            self.assessment.is_override or self.flags_since or self.failed_before or self.corrected
        )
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
            N_("count of the signatures"): fingerprint((self.assessment.count, rulings, self.slip.passes)),
        }

    def checks_of(self, person_id: str | None) -> list[Check]:
        return [check for check in self.checks if check.person_id == person_id]

    def band_of(self, person_id: str | None) -> Band | None:
        """Of a person's gravest signature, while it waits. A report has none, since it must not change."""
        checks = self.checks_of(person_id)
        if (
            self.slip.outcome
            or self.state == SlipState.UNDECIDED
            or any(check.is_accepted for check in checks)
        ):
            return None
        return Band.worst(check.band for check in checks if check.is_waiting)

    def name_of(self, person_id: str | None) -> str | None:
        named = (check.name for check in self.checks_of(person_id))
        return (self.account and self.account.name_of(person_id)) or next(named, None)


def find(db: Database, key: str, until: date = date.max) -> Slip | None:
    return next(_select(db, "WHERE slips.key = :key", until, key=key), None)


def get(db: Database, key: str) -> SlipView:
    if slip := find(db, key):
        return view_of(db, slip)
    raise InvalidInputError("there is no such slip")


def under_reference(db: Database, account: str, reference: str, until: date = date.max) -> list[Slip]:
    """The latest first."""
    return list(_select(db, _UNDER_REFERENCE, until, account=account, reference=plain_reference(reference)))


def with_corrected(db: Database, slips: Iterable[Slip], until: date = date.max) -> list[Slip]:
    """These, and all whose figures they correct, so that a new reference leaves no history behind."""
    found = {slip.key: slip for slip in slips}
    for slip in (pending := list(found.values())):
        if slip.corrects and slip.corrects not in found and (wrong := find(db, slip.corrects, until)):
            found[wrong.key] = wrong
            pending.append(wrong)
    return list(found.values())


def undecided(db: Database, most: int, skipping: int) -> Iterator[Slip]:
    """The latest first."""
    clause = """
        WHERE slips.key IN (SELECT slip FROM carried_slips WHERE decided_on = 'never')
        ORDER BY +day DESC, slips.rank DESC LIMIT :most OFFSET :skipping
    """
    return _select(db, clause, most=most, skipping=skipping)


def on_account(db: Database, number: str) -> Iterator[Slip]:
    """The latest few."""
    return _select(db, f"WHERE account = :number ORDER BY slips.rank DESC LIMIT {_LATEST}", number=number)


def in_stack(db: Database, stack: str) -> list[Slip]:
    """The latest capture in each of its places."""
    captures = _select(db, "WHERE batch = :stack ORDER BY page, slips.rank, slips.device", stack=stack)
    return list({slip.page: slip for slip in captures}.values())


def heading_stacks(db: Database) -> Iterator[Slip]:
    """The first slip of each of the latest few stacks."""
    clause = f"WHERE day >= :since AND page = 1 GROUP BY +batch ORDER BY min(slips.rank) DESC LIMIT {_LATEST}"
    return _select(db, clause, since=(today(db) - _RECENT).isoformat())


def of_period(db: Database, period: Period, undecided_only: bool, most: int, skipping: int) -> Iterator[Slip]:
    """As they stood at its end, in the order in which they were captured."""
    clause = f"{_OF_PERIOD} AND {_ENDED_AS} IS NULL" if undecided_only else _OF_PERIOD
    clause += " ORDER BY slips.rank, slips.device LIMIT :most OFFSET :skipping"
    return _select(db, clause, period.ends, since=period.starts.isoformat(), most=most, skipping=skipping)


def amounts_of_period(db: Database, period: Period) -> Iterator[tuple[SlipState, Decimal]]:
    days = {"since": period.starts.isoformat(), "until": period.ends.isoformat()}
    for state, amount in db.execute(f"SELECT {_ENDED_AS}, amount FROM slips {_OF_PERIOD}", days):
        yield SlipState(state or SlipState.UNDECIDED), Decimal(amount)


def rejected_afterwards(db: Database, period: Period) -> Iterator[Slip]:
    """Those passed before the period, on which staff rejected a signature during it."""
    for context in rejected_contexts(db, period.starts, period.ends):
        slip = find(db, context, period.ends)
        if slip and slip.outcome and slip.passes and slip.outcome.day < period.starts:
            yield slip


def view_of(db: Database, slip: Slip, until: date | None = None) -> SlipView:
    """`until` is the day as of which the slip was read."""
    last = until or date.max
    account = BankAccount.of(db, slip.account, today(db)) if slip.account and slip.mandate else None
    (checks, rulings), copies = _checks_on(db, slip, last), _sharing_a_picture(db, slip, last)
    family = with_corrected(db, [slip, *under_reference(db, slip.account or "", slip.reference, last)], last)
    others, corrected = family[1:], {each.corrects for each in family}
    earlier = [check for other in others for check in _checks_on(db, other, last)[0]]
    tries = {other.key for other in others} - corrected
    failed = any(check.context in tries and check.decision not in (None, Decision.MATCH) for check in earlier)
    flags = tuple(_paper_flags(slip, others, copies, checks + earlier, len(tries)))
    if slip.outcome:
        assessment = SlipAssessment.restored(
            slip.outcome.grounds, account.history.listings if account else {}
        )
        state = slip.outcome.state
    elif until:
        assessment, state = _as_captured(slip, account, checks, flags), SlipState.UNDECIDED
    else:
        assessment = _assessed(db, slip, account, checks, rulings, (*flags, *_mandate_flags(db, account)))
        state = assessment.state
    has_paper = bool(slip.batch) and pictures.has_paper(db, slip.key)
    return SlipView(
        slip, account, checks, rulings, state, assessment, others, copies, flags, failed, has_paper
    )


def _checks_on(db: Database, slip: Slip, until: date) -> tuple[list[Check], dict[str, list[RulingMade]]]:
    """And their rulings, as both stood at the end of that day."""
    checks = [check for check in in_context(db, slip.key) if check.decision or _day_of(check.time) <= until]
    made = rulings_on(db, checks, with_other_means=True) if any(check.ruling for check in checks) else {}
    rulings = {
        each.key: [one for one in made.get(each.key, []) if _day_of(one.time) <= until] for each in checks
    }
    if until < date.max:
        checks = [
            replace(each, ruling=then[-1].ruling if (then := rulings[each.key]) else None) for each in checks
        ]
    return checks, rulings


def _day_of(time: datetime) -> date:
    return time.astimezone().date()


def _assessed(
    db: Database,
    slip: Slip,
    account: BankAccount | None,
    checks: list[Check],
    rulings: dict[str, list[RulingMade]],
    flags: tuple[SlipFlag, ...],
) -> SlipAssessment:
    is_large = slip.amount > APPROVAL_ABOVE.of(db)
    if not account or not (term := account.mandate.term_for(slip.amount, account.day)):
        return SlipAssessment(None, "", SignatureCount(0, ()), flags, is_large)
    count = partial(count_signatures, term, ineligible=account.ineligible, day=account.day)
    sound = [check for check in checks if _is_beyond_doubt(slip, check, rulings[check.key])]
    needs_supervisor = (
        is_large and LARGE_DOUBTS.of(db) == "supervisor" and bool(count(_signed(sound)).missing)
    )
    return SlipAssessment(
        term.spelt_rule, term.scope, count(_signed(checks)), flags, is_large, needs_supervisor
    )


def _is_beyond_doubt(slip: Slip, check: Check, rulings: list[RulingMade]) -> bool:
    """A strict match, or one that has a supervisor's word."""
    if check.decision in (None, Decision.NO_MATCH):  # nobody else can accept these
        return True
    is_strict_match = check.decision == Decision.MATCH and slip.is_strict
    return is_strict_match or bool(rulings and rulings[-1].by_supervisor)


def _as_captured(
    slip: Slip, account: BankAccount | None, checks: list[Check], flags: tuple[SlipFlag, ...]
) -> SlipAssessment:
    """Under the mandate of that time. Who could sign on a past day is not on record, so it is left out."""
    then = (
        each.mandate for each in (account.history.versions if account else []) if each.key == slip.mandate
    )
    if not (term := next(then, Mandate()).term_for(slip.amount, slip.day)):
        return SlipAssessment(None, "", SignatureCount(0, ()), flags, False)
    count = count_signatures(term, _signed(checks), {}, slip.day)
    return SlipAssessment(term.spelt_rule, term.scope, count, flags, False)


def _signed(checks: list[Check]) -> list[tuple[str, SignatureStatus]]:
    return [(check.person_id, _status(check)) for check in checks if check.person_id]


def _status(check: Check) -> SignatureStatus:
    if check.is_accepted:
        return SignatureStatus.ACCEPTED if check.is_override else SignatureStatus.MATCHED
    if check.ruling:
        return SignatureStatus.REJECTED if check.ruling == Ruling.REJECTED else SignatureStatus.NO
    return SignatureStatus.DOUBTFUL if check.decision == Decision.REVIEW else SignatureStatus.UNLIKE


def _paper_flags(
    slip: Slip, others: list[Slip], copies: list[Slip], checks: list[Check], tries: int
) -> Iterator[SlipFlag]:
    if copies or any(each.copy_of for each in (slip, *others)):  # the original's picture may since have gone
        yield SlipFlag.COPY
    if slip.passes > 1 or any(other.passes for other in others):
        yield SlipFlag.ALREADY_PASSED
    if any(other.outcome and other.outcome.state == SlipState.REFUSED for other in others):
        yield SlipFlag.REFUSED_BEFORE
    if any(check.ruling == Ruling.REJECTED for check in checks):
        yield SlipFlag.REJECTED
    if slip.is_misplaced:
        yield SlipFlag.MISPLACED
    if tries >= _FREE_TRIES:
        yield SlipFlag.MANY_TRIES


def _mandate_flags(db: Database, account: BankAccount | None) -> Iterator[SlipFlag]:
    if account and account.has_dates and clock.doubt(db):
        yield SlipFlag.CLOCK
    if account and account.rivals:
        yield SlipFlag.RIVAL_MANDATE
    if account and account.history.is_outdated:
        yield SlipFlag.OUTDATED_MANDATE


def _sharing_a_picture(db: Database, slip: Slip, until: date) -> list[Slip]:
    """Later ones too: whichever was captured first may be the copy."""
    query = (
        "SELECT key FROM slips INDEXED BY slips_with_copies WHERE copy_of IS NOT NULL AND instr(copy_of, ?)"
    )
    keys = [*slip.copy_of, *(key for (key,) in db.execute(query, [slip.key]))]
    return [found for key in keys if (found := find(db, key, until)) and found.day <= until]


def _select(db: Database, clause: str, until: date = date.max, **parameters: object) -> Iterator[Slip]:
    as_of = {"until": until.isoformat()}
    for row in list(db.query(_SLIPS + clause, {**as_of, **parameters})):
        row["amount"], row["copy_of"] = Decimal(row["amount"]), json.loads(row["copy_of"] or "[]")
        row["day"], row["time"] = date.fromisoformat(row["day"]), datetime.fromisoformat(row["time"])
        row |= {name: bool(row[name]) for name in ("clock_in_doubt", "is_strict", "is_misplaced")}
        outcomes = db.execute(_OUTCOMES_OF_ONE, {**as_of, "slip": row["key"]})
        yield Slip(**row, outcomes=[_outcome(db, each) for each in outcomes])


def _outcome(db: Database, row: Sequence[Any]) -> SlipOutcome:
    state, day, grounds, note, actor, approver, time, device, void_day, reason, voider, void_time = row
    void = void_day and SlipVoid(
        date.fromisoformat(void_day), remarks.text(db, reason), voider, datetime.fromisoformat(void_time)
    )
    who, when = names_in(actor)[0], datetime.fromisoformat(time)
    return SlipOutcome(
        SlipState(state),
        date.fromisoformat(day),
        json.loads(grounds),
        remarks.text(db, note),
        who,
        approver,
        when,
        device,
        void,
    )
