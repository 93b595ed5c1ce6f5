"""Prepare a set-up stick on the admin's device, and bring a new device into the fleet from it."""

from contextlib import suppress

from flask import Blueprint, flash, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import BadRequest, Unauthorized

from sigedge import InvalidInputError
from sigedge.jobs import Job
from sigedge.language import _
from sigedge.roles import Permission
from sigedge.staff import service as staff
from sigedge.sync import service, wording
from sigedge.sync.sticks import StickError
from sigedge_web import problems
from sigedge_web.access import requires, signed_in
from sigedge_web.state import case_base, kiosk
from sigedge_web.sync.plugging_in import named_stick, start_sync

_HAS_SET_IT_UP = "has_set_it_up"


def routes() -> Blueprint:
    pages = Blueprint("setting_up", __name__, url_prefix="/staff")

    @pages.post("/fleet/prepare")
    @requires(Permission.MANAGE_FLEET)
    def prepare() -> ResponseReturnValue:
        form = request.form
        if form["job"] not in list(Job):
            raise BadRequest
        with problems.as_notice():
            if form["passphrase"] != form["again"]:
                raise InvalidInputError(_("The two passphrases are not the same."))
            stick = named_stick(form["stick"])
            service.prepare_setup(
                case_base(), signed_in(), stick, form["new_name"], Job(form["job"]), form["passphrase"]
            )
            flash(_("When the sync has finished, take the stick to %(name)s.", name=form["new_name"]), "info")
            start_sync(kiosk(), signed_in(), stick)
            return redirect(url_for("fleet.work"), 303)
        return redirect(url_for("fleet.overview"), 303)

    @pages.post("/fleet/set-up")
    @requires(Permission.MANAGE_FLEET)
    def take() -> ResponseReturnValue:
        with problems.as_notice():
            service.take_setup(case_base(), signed_in(), opened := _opened())
            start_sync(kiosk(), signed_in(), opened.stick.root)
            return redirect(url_for("fleet.work"), 303)
        return redirect(url_for("fleet.overview"), 303)

    @pages.route("/set-up", methods=["GET", "POST"])
    def empty_device() -> ResponseReturnValue:
        """Nobody can sign in until the accounts have come, so whoever began it follows it here."""
        if _HAS_SET_IT_UP in session and (task := kiosk().syncer.task):
            return render_template("sync/setting_up.html", task=task, wording=wording)
        if not staff.is_unclaimed(case_base()):
            raise Unauthorized
        if request.method == "POST":
            with problems.as_notice():
                by = staff.set_up_unclaimed(case_base(), opened := _opened())
                session[_HAS_SET_IT_UP] = True
                start_sync(kiosk(), by, opened.stick.root)
                return redirect(url_for(".empty_device"), 303)
        return render_template("sync/empty_device.html", setups=on_sticks())

    return pages


def on_sticks() -> dict[str, str]:
    """The names of the devices that can be set up, by the value that a form sends."""
    found: dict[str, str] = {}
    for stick in kiosk().sticks():
        with suppress(StickError):
            found |= {f"{stick.name}/{name}": name for name in service.setups_on(stick)}
    return found


def _opened() -> service.OpenedSetup:
    stick, _slash, name = request.form["setup"].partition("/")
    return service.open_setup(named_stick(stick), name, request.form["its_passphrase"])
