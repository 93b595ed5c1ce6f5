"""The report of a day or of several: a PDF to sign off, a spreadsheet, and CSV for a banking system."""

from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from itertools import chain
from typing import NamedTuple

from sqlite_utils import Database

from sigedge.counter import slips, wording
from sigedge.counter.assessment import SlipState
from sigedge.counter.mandates import Period
from sigedge.counter.slips import SlipView
from sigedge.language import N_, _, written_day
from sigedge.reports.pdf import PdfReport
from sigedge.reports.spreadsheet import csv_file, workbook
from sigedge.store import clock
from sigedge.sync.membership import code_of
from sigedge.text import written_amount

_COLUMNS = (
    N_("Captured"),
    N_("Account"),
    N_("Reference"),
    N_("Amount"),
    N_("Outcome"),
    N_("Signatures"),
    N_("Remarks"),
)
_WIDTHS = (2.3, 2.6, 2.1, 2.3, 3.6, 4.6, 6)
_SHEET = (
    *("Captured", "Account", "Reference", "Amount", "State", "Exception", "Rule", "Signatures", "Remarks"),
    *("Captured by", "Decided by", "Approved by", "Decided", "Place in batch", "Device"),
    *("Overrides", "Voided by", "Voided"),
)
_OVERRIDES = (
    N_("Account"),
    N_("Reference"),
    N_("Amount"),
    N_("Signatory"),
    N_("The device's result"),
    N_("Decision"),
    N_("By"),
    N_("Reason"),
)
_OVERRIDE_WIDTHS = (2.6, 2.1, 2.3, 2.3, 5, 2, 3.2, 4)
_REJECTED_AFTERWARDS = N_("Passed earlier, rejected since")
_TOTALLED = (SlipState.PASSED, SlipState.REFUSED, SlipState.VOIDED, SlipState.UNDECIDED, SlipState.REPLACED)
# docs/counter.md promises these. A new one goes at the end.
CSV_COLUMNS = (
    *("slip", "day", "account", "reference", "amount", "state", "exception", "rule", "signatories", "flags"),
    *("overrides", "note", "captured_at", "captured_by", "decided_at", "decided_by", "approved_by"),
    *("voided_at", "voided_by", "void_reason", "corrects", "device"),
)


class SlipTotal(NamedTuple):
    slips: int
    amount: Decimal


def totals_of(db: Database, period: Period) -> dict[SlipState, SlipTotal]:
    totals = dict.fromkeys(_TOTALLED, SlipTotal(0, Decimal(0)))
    for state, amount in slips.amounts_of_period(db, period):
        totals[state] = SlipTotal(totals[state].slips + 1, totals[state].amount + amount)
    return totals


def as_pdf(db: Database, period: Period) -> bytes:
    day, views = period.ends, list(_views(db, period))
    is_one_day = period.starts == day
    report = PdfReport(
        _("End of day"), written_day(day, "EEEE d MMMM y") if is_one_day else wording.days(period), wide=True
    )
    totals = [
        [
            _(wording.STATES[state]),
            _("%(slips)s for %(amount)s", slips=f"{total.slips:,}", amount=written_amount(total.amount)),
            "",
        ]
        for state, total in totals_of(db, period).items()
    ]
    report.table([_("Outcome"), _("Slips"), ""], totals, widths=[2, 2, 7], right=[1])
    report.heading(_("Signed off"))
    report.facts({_("Time of this report"): f"{clock.now().astimezone():%Y-%m-%d %H:%M}"})
    report.blanks([_("Clerk"), _("Signature"), _("Supervisor"), _("Signature")], widths=[2, 3, 2, 3], rows=1)
    rejected = _rejected_afterwards(db, period)
    _section(
        report,
        N_("Need attention"),
        _COLUMNS,
        [_printed(each) for each in views if each.is_exception],
        _WIDTHS,
    )
    if rejected:
        _section(report, _REJECTED_AFTERWARDS, _COLUMNS, list(map(_printed, rejected)), _WIDTHS)
    overrides = [
        [view.slip.account, view.slip.reference, written_amount(view.slip.amount), *ruling]
        for view in views + rejected
        for ruling in wording.overrides(view)
    ]
    _section(report, N_("Overrides and rejections"), _OVERRIDES, overrides, _OVERRIDE_WIDTHS)
    _section(
        report,
        N_("All other slips"),
        _COLUMNS,
        [_printed(each) for each in views if not each.is_exception],
        _WIDTHS,
    )
    return report.finish()


def as_spreadsheet(db: Database, period: Period) -> bytes:
    day = period.ends if period.starts == period.ends else wording.days(period)
    sums = [(day, wording.STATES[state], *total) for state, total in totals_of(db, period).items()]
    sheets: dict[str, Iterable[Sequence[object]]] = {
        "Slips": chain([_SHEET], map(_cells, _views(db, period))),
        "Totals": [("Day", "Outcome", "Slips", "Amount"), *sums],
    }
    if rejected := _rejected_afterwards(db, period):
        sheets[_REJECTED_AFTERWARDS] = [_SHEET, *map(_cells, rejected)]
    return workbook(sheets)


def as_csv(db: Database, period: Period) -> bytes:
    return csv_file(chain([CSV_COLUMNS], map(_fields, _views(db, period))))


FORMATS = {"pdf": as_pdf, "xlsx": as_spreadsheet, "csv": as_csv}


def _views(db: Database, period: Period) -> Iterator[SlipView]:
    return (slips.view_of(db, each, period.ends) for each in slips.of_period(db, period, False, -1, 0))


def _rejected_afterwards(db: Database, period: Period) -> list[SlipView]:
    """Their own days' reports are signed, so this one tells of it. They are in none of its totals."""
    return [slips.view_of(db, each, period.ends) for each in slips.rejected_afterwards(db, period)]


def _section(
    report: PdfReport,
    heading: str,
    columns: Sequence[str],
    rows: Sequence[Sequence[object]],
    widths: Sequence[float],
) -> None:
    report.heading(_(heading))
    if rows:
        report.table([_(column) for column in columns], rows, widths, right=[columns.index("Amount")])
    else:
        report.text(_("None"))


def _printed(view: SlipView) -> list[object]:
    slip, rule, time = view.slip, view.assessment.rule, view.slip.time.astimezone()
    return [
        f"{written_day(time, 'dd MMM')} {time:%H:%M}",
        slip.account,
        slip.reference,
        written_amount(slip.amount),
        f"{_(wording.STATES[view.state])}. {wording.summary(view)}",
        (f"{wording.in_words(rule).capitalize()}. " if rule else "") + "; ".join(wording.signatures(view)),
        " ".join(wording.remarks(view)),
    ]


def _cells(view: SlipView) -> list[object]:
    slip, outcome = view.slip, view.slip.outcome
    void = outcome.void if outcome else None
    return [
        *(slip.time, slip.account, slip.reference, slip.amount),
        wording.STATES[view.state],
        view.is_exception,
        view.assessment.rule,
        "; ".join(wording.signatures(view)),
        " ".join(wording.remarks(view)),
        slip.actor,
        *((outcome.actor, outcome.approver, outcome.time) if outcome else (None, None, None)),
        slip.page,
        code_of(slip.device),
        _overrides(view),
        *((void.actor, void.time) if void else (None, None)),
    ]


def _fields(view: SlipView) -> list[object]:
    slip, outcome, assessment = view.slip, view.slip.outcome, view.assessment
    void = outcome.void if outcome else None
    counted = [
        line.person_id for line in assessment.count.lines if outcome and line.counts and line.person_id
    ]
    return [
        *(
            slip.key,
            (void or outcome or slip).day,
            slip.account,
            slip.reference,
            wording.plain_amount(slip.amount),
        ),
        *(view.state, view.is_exception, assessment.rule, ";".join(counted)),
        ";".join([*assessment.flags, *view.flags_since]),
        *(_overrides(view), outcome and outcome.note, slip.time, slip.actor),
        *((outcome.time, outcome.actor, outcome.approver) if outcome else (None, None, None)),
        *((void.time, void.actor, void.reason) if void else (None, None, None)),
        *(slip.corrects, code_of(slip.device)),
    ]


def _overrides(view: SlipView) -> str:
    return " | ".join(map(str, wording.overrides(view)))
