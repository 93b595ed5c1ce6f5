"""The staff's first page, and the pulse by which every staff page learns what needs them."""

from flask import Blueprint, flash, redirect, render_template, url_for
from flask.typing import ResponseReturnValue

from sigedge.checks import service
from sigedge.language import _
from sigedge_web.access import polling, signed_in, visit
from sigedge_web.state import case_base
from sigedge_web.sync.plugging_in import sync_in_hand


def calls() -> service.Calls:
    return service.calls(case_base())


def routes() -> Blueprint:
    home = Blueprint("home", __name__, url_prefix="/staff")

    @home.get("")
    def menu() -> str:
        return render_template("home.html", sync=sync_in_hand())

    @home.get("/pulse")
    @polling
    def pulse() -> dict[str, float]:
        return {**calls()._asdict(), "seconds_left": visit().seconds_left()}

    @home.post("/pulse")
    def stay() -> tuple[str, int]:
        """Somebody touched the screen or a key."""
        return "", 204

    @home.post("/resume")
    def resume() -> ResponseReturnValue:
        service.resume_screen(case_base(), signed_in())
        flash(_("The public screen is working again."), "done")
        return redirect(url_for(".menu"), 303)

    return home
