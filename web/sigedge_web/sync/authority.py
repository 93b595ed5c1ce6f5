"""Hand the fleet's authority to another device, replace it, or accept its replacement."""

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from sigedge.language import _
from sigedge.roles import Permission
from sigedge.sync import service, wording
from sigedge_web import problems
from sigedge_web.access import requires, shown, signed_in
from sigedge_web.state import case_base, kiosk
from sigedge_web.sync.plugging_in import named_stick, start_sync


def routes() -> Blueprint:
    pages = Blueprint("authority", __name__, url_prefix="/staff/fleet")

    @pages.get("/hand-over")
    @requires(Permission.MANAGE_FLEET)
    def handing_over() -> ResponseReturnValue:
        with problems.as_notice():
            name = service.heir_named(case_base(), signed_in(), code := request.args["heir"])
            return render_template("sync/hand_over.html", name=name, code=code)
        return _back()

    @pages.post("/hand-over")
    @requires(Permission.MANAGE_FLEET)
    def hand_over() -> ResponseReturnValue:
        with problems.as_notice():
            service.hand_over(case_base(), signed_in(), request.form["heir"], shown())
            flash(_("Sync this device, then that one, then this one again."), "done")
        return _back()

    @pages.get("/take-over")
    @requires(Permission.MANAGE_FLEET)
    def taking_over() -> ResponseReturnValue:
        with problems.as_notice():
            planned = service.preview_take_over(case_base(), signed_in())
            return render_template("sync/take_over.html", planned=planned, effects=wording.take_over(planned))
        return _back()

    @pages.post("/take-over")
    @requires(Permission.MANAGE_FLEET)
    def take_over() -> ResponseReturnValue:
        with problems.as_notice():
            service.take_over(case_base(), signed_in(), shown())
            flash(_("This is now the admin's device. Sync it, and back it up."), "done")
        return _back()

    @pages.post("/accept")
    @requires(Permission.MANAGE_FLEET)
    def accept() -> ResponseReturnValue:
        with problems.as_notice():
            stick = named_stick(request.form["stick"])
            service.accept_authority(case_base(), signed_in(), stick, request.form["authority"])
            flash(_("This device now accepts the new admin's device."), "done")
            start_sync(kiosk(), signed_in(), stick)
            return redirect(url_for("fleet.work"), 303)
        return _back()

    return pages


def _back() -> ResponseReturnValue:
    return redirect(url_for("fleet.overview"), 303)
