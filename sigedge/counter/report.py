"""The end-of-day report, as a PDF to sign off and as a spreadsheet."""

from sigedge.counter import wording
from sigedge.counter.day import Day, Total, is_exception
from sigedge.counter.slips import State
from sigedge.counter.standing import Standing
from sigedge.reports.pdf import PdfReport
from sigedge.reports.spreadsheet import workbook
from sigedge.store import clock, events
from sigedge.sync import codes
from sigedge.text import written_amount

_COLUMNS = ("Captured", "Account", "Reference", "Amount", "Outcome", "Signatures", "Remarks")
_WIDTHS = (2.3, 2.6, 2.1, 2.3, 3.6, 4.6, 6)
_SHEET = (
    *("Captured", "Account", "Reference", "Amount", "State", "Exception", "Rule", "Signatures", "Remarks"),
    *("Captured by", "Decided by", "Approved by", "Decided", "Place in batch", "Device"),
)


def as_pdf(day: Day) -> bytes:
    totals, slips = _exported(day, "pdf")
    report = PdfReport("End of day", f"{day.date:%A} {day.date.day} {day.date:%B %Y}", wide=True)
    report.facts(
        {label: f"{total.slips:,} for {written_amount(total.amount)}" for label, total in totals.items()}
    )
    for heading, wanted in (("Exceptions", True), ("All other slips", False)):
        report.heading(heading)
        if rows := [_printed(each) for each in slips if is_exception(each) == wanted]:
            report.table(_COLUMNS, rows, _WIDTHS)
        else:
            report.text("None.")
    report.heading("Signed off")
    report.facts({"Made": f"{clock.now().astimezone():%Y-%m-%d %H:%M}", "Clerk": "", "Supervisor": ""})
    return report.finish()


def as_spreadsheet(day: Day) -> bytes:
    totals, slips = _exported(day, "xlsx")
    sums = [(day.date, label, *total) for label, total in totals.items()]
    return workbook(
        {"Slips": [_SHEET, *map(_cells, slips)], "Totals": [("Day", "Outcome", "Slips", "Amount"), *sums]}
    )


def labelled_totals(day: Day) -> dict[str, Total]:
    return {wording.STATES[state] if state else "Undecided": each for state, each in day.totals().items()}


def _exported(day: Day, kind: str) -> tuple[dict[str, Total], list[Standing]]:
    with day.base.changing() as changes:
        changes.record(day.date.isoformat(), events.CounterReportExported(format=kind))
    with day.base.reading():  # one view, so that the totals are those of the slips
        return labelled_totals(day), day.slips()


def _printed(standing: Standing) -> list[object]:
    slip, rule = standing.slip, standing.grounds.rule
    return [
        f"{slip.time.astimezone():%d %b %H:%M}",
        slip.account,
        slip.reference,
        written_amount(slip.amount),
        f"{wording.STATES[standing.state]}. {wording.summary(standing)}",
        (f"{rule.capitalize()}. " if rule else "") + "; ".join(wording.signatures(standing)),
        " ".join(wording.remarks(standing)),
    ]


def _cells(standing: Standing) -> list[object]:
    slip, outcome = standing.slip, standing.slip.outcome
    unmet = [wording.shortfall(standing)] if standing.state in (State.WAITING, State.NOT_MET) else []
    return [
        *(slip.time, slip.account, slip.reference, slip.amount),
        wording.STATES[standing.state],
        is_exception(standing),
        standing.grounds.rule,
        "; ".join(wording.signatures(standing)),
        " ".join([*unmet, *wording.remarks(standing)]),
        slip.actor,
        *((outcome.actor, outcome.approver, outcome.time) if outcome else (None, None, None)),
        slip.page,
        codes.of(slip.device),
    ]
