"""The end-of-day report."""

from datetime import timedelta

from flask import Blueprint, render_template, request
from werkzeug.wrappers import Response

from sigedge.counter import report
from sigedge.counter.calendar import today
from sigedge.counter.day import Day
from sigedge.spreadsheets.dates import read_date
from sigedge_web import files
from sigedge_web.access import acting
from sigedge_web.paging import page_of


def routes() -> Blueprint:
    days = Blueprint("days", __name__, url_prefix="/day")

    @days.get("")
    def day() -> str:
        chosen = _chosen()
        return render_template(
            "counter/day.html",
            date=chosen.date,
            eve=chosen.date - timedelta(days=1),
            totals=chosen.totals(),
            page=page_of(chosen.slips),
        )

    @days.post("/<any(pdf, xlsx):kind>")
    def export(kind: str) -> Response:
        chosen = _chosen()
        content = report.as_pdf(chosen) if kind == "pdf" else report.as_spreadsheet(chosen)
        return files.hand_out(f"end-of-day-{chosen.date}.{kind}", content)

    return days


def _chosen() -> Day:
    with acting().reading() as db:
        return Day(acting(), read_date(asked) if (asked := request.values.get("date")) else today(db))
