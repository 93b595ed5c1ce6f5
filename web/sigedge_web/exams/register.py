"""The live register, and one person's line in it."""

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import BadRequest

from sigedge.checks.records import Check
from sigedge.exams import corrections, door, sittings
from sigedge.exams import register as registers
from sigedge.exams.entries import Way
from sigedge.exams.line import Line
from sigedge.exams.missing import missing
from sigedge.exams.sittings import Sitting
from sigedge.jobs import Job
from sigedge.language import _
from sigedge_web import problems
from sigedge_web.access import acting, acting_staff, scratch
from sigedge_web.paging import page_of
from sigedge_web.state import kiosk

_SOUGHT = "exams.sought"  # kept out of the address, and so out of the browser's history


def place_of(check: Check) -> tuple[Sitting, Line] | None:
    """For the review page: the line that a check belongs to, if this device shows registers."""
    if not (check.context and check.person_id and kiosk().job() == Job.EXAMS):
        return None
    with acting().reading() as db:
        sitting = sittings.lookup(db, check.context)
        line = sitting and registers.line_of(db, sitting, check.person_id)
    return (sitting, line) if sitting and line and line.entries else None


def add_routes(exams: Blueprint) -> None:
    @exams.get("/<key>")
    def register(key: str) -> str:
        shown, sought = (
            request.args.get("show"),
            scratch().get(_SOUGHT, "") if "found" in request.args else "",
        )
        with acting().reading() as db:
            found = registers.of(db, key)
            at_door, gap = door.sittings_at(db), missing(db, found.sitting.key)
        lines = found.search(sought) if sought else found.showing(shown)
        return render_template(
            "exams/register.html",
            sitting=found.sitting,
            register=found,
            page=page_of(lambda most, skipping: lines[skipping:][:most]),
            shown=shown,
            sought=sought,
            at_door=at_door,
            gap=gap,
        )

    @exams.post("/<key>/find")
    def find(key: str) -> ResponseReturnValue:
        scratch()[_SOUGHT] = request.form.get("sought", "")[:200]
        return redirect(url_for(".register", key=key, found=1), 303)

    @exams.get("/<key>/line/<line_key>")
    def line(key: str, line_key: str) -> str:
        with acting().reading() as db:
            sitting = sittings.get(db, key)
            found = registers.line_at(db, sitting, line_key)
        return render_template(
            "exams/line.html", sitting=sitting, line=found, possible=corrections.possible(found)
        )

    @exams.post("/<key>/line/<line_key>")
    def correct(key: str, line_key: str) -> ResponseReturnValue:
        if (way := request.form["way"]) not in list(Way):
            raise BadRequest
        with problems.shown():
            with acting().reading() as db:
                person_id = registers.line_at(db, sittings.get(db, key), line_key).candidate.person_id
            corrections.correct(
                acting(), key, person_id, Way(way), request.form.get("reason", ""), acting_staff()
            )
            flash(_("The correction is on the register."), "done")
            return redirect(url_for(".line", key=key, line_key=line_key), 303)
        return line(key, line_key)
