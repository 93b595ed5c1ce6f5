"""Confirm the clock, or set it."""

from datetime import datetime

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from sigedge import InvalidInputError
from sigedge.appliance import time_zone
from sigedge.doctor import timekeeping
from sigedge.language import _
from sigedge.store import clock as store_clock
from sigedge_web import problems
from sigedge_web.access import acting, signed_in


def add_routes(status: Blueprint) -> None:
    @status.get("/clock")
    def clock() -> str:
        with acting().reading() as db:
            doubt = store_clock.doubt(db)
        return render_template(
            "health/clock.html", now=store_clock.now().astimezone(), zone=time_zone.current(), doubt=doubt
        )

    @status.post("/clock/confirm")
    def confirm_clock() -> ResponseReturnValue:
        with problems.shown():
            timekeeping.confirm(acting(), signed_in())
            flash(_("The clock is confirmed."), "done")
            return redirect(url_for(".page"), 303)
        return redirect(url_for(".clock"), 303)

    @status.post("/clock")
    def set_clock() -> ResponseReturnValue:
        with problems.shown():
            timekeeping.set_to(acting(), _typed_moment(), signed_in())
            flash(_("The clock is set."), "done")
            return redirect(url_for(".page"), 303)
        return clock()


def _typed_moment() -> datetime:
    """A field for each part, so that nobody has to guess the order of day and month."""
    try:
        year, month, day, hour, minute = (
            int(request.form[part]) for part in ("year", "month", "day", "hour", "minute")
        )
        return datetime(year, month, day, hour, minute).astimezone()
    except (ValueError, OverflowError) as error:
        raise InvalidInputError(_("There is no such date and time.")) from error
