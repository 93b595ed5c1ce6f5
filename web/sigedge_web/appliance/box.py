"""The admin's page for the box itself: upgrades, the keys to its volume, its time zone and its power."""

from pathlib import Path
from typing import Literal

from flask import Blueprint, flash, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import NotFound

from sigedge.appliance import service
from sigedge.confirming import Shown
from sigedge.language import _
from sigedge.roles import Permission
from sigedge.staff import service as staff
from sigedge_web import files, problems
from sigedge_web.access import PUBLIC, requires, shown, signed_in
from sigedge_web.state import case_base, kiosk

_KNOWS_PASSPHRASE = "knows the box's passphrase"  # in the session, which leaving the staff pages empties
_BEFORE_CLAIMING = ("box.claim", "signing_in.staff_display", "signing_in.sign_out")


def routes() -> Blueprint:
    box = Blueprint("box", __name__, url_prefix="/staff/box", template_folder="templates")

    @box.before_request
    def only_on_a_box() -> None:
        if not service.is_appliance():
            raise NotFound

    @box.before_app_request
    def keep_a_new_box_for_its_owner() -> ResponseReturnValue | None:
        """Anybody may make or restore an empty device's first admin. A box asks for its passphrase first."""
        is_a_way_in = request.endpoint in PUBLIC and request.path.startswith("/staff")
        if not is_a_way_in or request.endpoint in _BEFORE_CLAIMING or _KNOWS_PASSPHRASE in session:
            return None
        if service.is_appliance() and staff.is_unclaimed(case_base()):
            return render_template("appliance/claim.html"), 403 if request.method == "POST" else 200
        return None

    @box.post("/claim")
    def claim() -> ResponseReturnValue:
        if staff.is_unclaimed(case_base()):
            with problems.as_notice():
                service.check_passphrase(request.form["passphrase"])
                session[_KNOWS_PASSPHRASE] = True
        return redirect(url_for("signing_in.form"), 303)

    @box.get("")
    @requires(Permission.MANAGE_BOX)
    def page() -> str:
        return render_template(
            "appliance/box.html",
            box=service.status(signed_in(), kiosk().sticks()),
            zones={zone: zone.replace("_", " ") for zone in service.time_zones()},
            shortest=service.SHORTEST_PASSPHRASE,
        )

    @box.post("/<any(trust_key, key_stick, passphrase, time_zone, rotation):what>")
    @requires(Permission.MANAGE_BOX)
    def change(what: str) -> ResponseReturnValue:
        with problems.as_notice():
            flash(_change(what), "done")
        return redirect(url_for(".page"), 303)

    @box.post("/<any(restart, switch_off):how>")
    @requires(Permission.MANAGE_BOX)
    def power(how: str) -> str:
        heading = _("Restarting…") if how == "restart" else _("Switching off…")
        return _waiting(heading, url_for(".shut_down", how=how))

    @box.post("/upgrade")
    @requires(Permission.MANAGE_BOX)
    def prepare_upgrade() -> ResponseReturnValue:
        with problems.as_notice():
            version, facts = service.prepare_upgrade(
                signed_in(), Path(str(files.one_chosen("package").source))
            )
            heading = _("Upgrading to %(version)s…", version=version)
            advice = _("Leave the box switched on. The screen will go dark for a moment.")
            return _waiting(heading, url_for(".start_upgrade"), advice, facts)
        return redirect(url_for(".page"), 303)

    # These two stop the server, so the waiting page asks for them once it has loaded.

    @box.post("/now/start_upgrade")
    @requires(Permission.MANAGE_BOX)
    def start_upgrade() -> ResponseReturnValue:
        with problems.as_notice():
            service.start_upgrade(case_base(), signed_in(), shown())
            return "", 204
        return "", 409

    @box.post("/now/<any(restart, switch_off):how>")
    @requires(Permission.MANAGE_BOX)
    def shut_down(how: Literal["restart", "switch_off"]) -> ResponseReturnValue:
        with problems.as_notice():
            service.shut_down(case_base(), signed_in(), how)
            return "", 204
        return "", 409

    return box


def _change(what: str) -> str:
    base, by, form = case_base(), signed_in(), request.form
    match what:
        case "trust_key":
            service.trust_key(base, by, form["key"], form["passphrase"], shown())
            return _("The box now accepts upgrades signed with that key, and no other.")
        case "key_stick":
            service.replace_key_stick(base, by, form["stick"], form["passphrase"])
            if form["stick"]:
                return _("That is now the key stick. Any earlier one no longer works.")
            return _("No key stick works now. The box will ask for its passphrase at every start.")
        case "passphrase":
            service.change_passphrase(base, by, form["passphrase"], form["new"], form["again"])
            return _("The passphrase is changed.")
        case "rotation":
            service.set_rotation(base, by, form["rotation"], shown())
            return _("The screen will go dark for a moment, and come back turned.")
    service.set_time_zone(base, by, form["zone"], shown())
    return _("The time zone is changed.")


def _waiting(heading: str, action: str, advice: str = "", facts: Shown | None = None) -> str:
    return render_template(
        "appliance/waiting.html", heading=heading, action=action, advice=advice, facts=facts or {}
    )
