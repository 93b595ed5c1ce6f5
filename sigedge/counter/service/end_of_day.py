"""A period's totals, slips and report."""

from sigedge import exports
from sigedge.casebase import CaseBase
from sigedge.counter import (
    report,
    slips,
    wording,
)
from sigedge.counter.accounts import today
from sigedge.counter.assessment import SlipState
from sigedge.counter.mandates import Period
from sigedge.counter.report import SlipTotal
from sigedge.counter.slips import SlipView
from sigedge.roles import Staff
from sigedge.spreadsheets.dates import read_date
from sigedge.store import events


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
