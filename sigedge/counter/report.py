"""The end-of-day report, as a PDF to sign off and as a spreadsheet."""

from datetime import date
from decimal import Decimal
from typing import NamedTuple

from sqlite_utils import Database

from sigedge.counter import slips, wording
from sigedge.counter.assessment import SlipState
from sigedge.counter.slips import SlipView
from sigedge.language import N_
from sigedge.reports.pdf import PdfReport
from sigedge.reports.spreadsheet import workbook
from sigedge.store import clock
from sigedge.sync import codes
from sigedge.text import written_amount

_COLUMNS = ("Captured", "Account", "Reference", "Amount", "Outcome", "Signatures", "Remarks")
_WIDTHS = (2.3, 2.6, 2.1, 2.3, 3.6, 4.6, 6)
_SHEET = (
    *("Captured", "Account", "Reference", "Amount", "State", "Exception", "Rule", "Signatures", "Remarks"),
    *("Captured by", "Decided by", "Approved by", "Decided", "Place in batch", "Device"),
)


class SlipTotal(NamedTuple):
    slips: int
    amount: Decimal


def totals_of(db: Database, day: date) -> dict[str, SlipTotal]:
    """By the words for each outcome."""
    rows = slips.amounts_of_day(db, day)
    amounts = {
        wording.STATES[state] if state else N_("Undecided"): [amount for end, amount in rows if end == state]
        for state in (SlipState.PASSED, SlipState.REFUSED, None, SlipState.REPLACED)
    }
    return {label: SlipTotal(len(each), sum(each, Decimal(0))) for label, each in amounts.items()}


def as_pdf(day: date, totals: dict[str, SlipTotal], views: list[SlipView]) -> bytes:
    report = PdfReport("End of day", f"{day:%A} {day.day} {day:%B %Y}", wide=True)
    report.facts(
        {label: f"{total.slips:,} for {written_amount(total.amount)}" for label, total in totals.items()}
    )
    for heading, wanted in (("Exceptions", True), ("All other slips", False)):
        report.heading(heading)
        if rows := [_printed(each) for each in views if each.is_exception == wanted]:
            report.table(_COLUMNS, rows, _WIDTHS)
        else:
            report.text("None.")
    report.heading("Signed off")
    report.facts({"Made": f"{clock.now().astimezone():%Y-%m-%d %H:%M}", "Clerk": "", "Supervisor": ""})
    return report.finish()


def as_spreadsheet(day: date, totals: dict[str, SlipTotal], views: list[SlipView]) -> bytes:
    sums = [(day, label, *total) for label, total in totals.items()]
    return workbook(
        {"Slips": [_SHEET, *map(_cells, views)], "Totals": [("Day", "Outcome", "Slips", "Amount"), *sums]}
    )


FORMATS = {"pdf": as_pdf, "xlsx": as_spreadsheet}


def _printed(view: SlipView) -> list[object]:
    slip, rule = view.slip, view.assessment.rule
    return [
        f"{slip.time.astimezone():%d %b %H:%M}",
        slip.account,
        slip.reference,
        written_amount(slip.amount),
        f"{wording.STATES[view.state]}. {wording.summary(view)}",
        (f"{rule.capitalize()}. " if rule else "") + "; ".join(wording.signatures(view)),
        " ".join(wording.remarks(view)),
    ]


def _cells(view: SlipView) -> list[object]:
    slip, outcome = view.slip, view.slip.outcome
    unmet = [wording.shortfall(view)] if view.state in (SlipState.WAITING, SlipState.NOT_MET) else []
    return [
        *(slip.time, slip.account, slip.reference, slip.amount),
        wording.STATES[view.state],
        view.is_exception,
        view.assessment.rule,
        "; ".join(wording.signatures(view)),
        " ".join([*unmet, *wording.remarks(view)]),
        slip.actor,
        *((outcome.actor, outcome.approver, outcome.time) if outcome else (None, None, None)),
        slip.page,
        codes.of(slip.device),
    ]
