"""The admin's page for the box itself: upgrades, the keys to its volume, its time zone and its power."""

import time
from contextlib import suppress

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import NotFound

from sigedge.appliance import candidate, disk, luks, time_zone, trust, upgrade
from sigedge.appliance.asking import ask, is_appliance
from sigedge.language import _
from sigedge.roles import Role
from sigedge.store import events
from sigedge_web import files, problems
from sigedge_web.access import acting, requires
from sigedge_web.appliance.forms import new_passphrase
from sigedge_web.state import kiosk

_MOST_KEYS = 5


def routes() -> Blueprint:
    box = Blueprint("box", __name__, url_prefix="/staff/box", template_folder="templates")

    @box.before_request
    def only_on_a_box() -> None:
        if not is_appliance():
            raise NotFound

    @box.get("")
    @requires(Role.ADMIN)
    def page() -> str:
        return render_template(
            "appliance/box.html",
            version=candidate.running_version(),
            last_upgrade=upgrade.last_outcome(),
            trusted=trust.trusted_key(),
            keys=_keys_on_sticks(),
            zones={zone: zone.replace("_", " ") for zone in time_zone.choices()},
            zone=time_zone.current(),
            shortest=luks.SHORTEST_PASSPHRASE,
            is_read_only=disk.is_overlaid(),
        )

    @box.post("/<any(trust_key, key_stick, passphrase, time_zone):what>")
    @requires(Role.ADMIN)
    def change(what: str) -> ResponseReturnValue:
        with problems.shown():
            flash(_change(what), "done")
            _record(what)
        return redirect(url_for(".page"), 303)

    @box.post("/<any(restart, switch_off):action>")
    @requires(Role.ADMIN)
    def power(action: str) -> str:
        _record(action)
        return _waiting(_("Restarting…") if action == "restart" else _("Switching off…"), action)

    @box.post("/upgrade")
    @requires(Role.ADMIN)
    def begin_upgrade() -> ResponseReturnValue:
        with problems.shown():
            version = ask("prepare_upgrade", package=str(files.one_chosen("package").source))
            _record("upgrade", version=version)
            advice = _("Leave the box switched on. The screen will go dark for a moment.")
            return _waiting(_("Upgrading to %(version)s…", version=version), "start_upgrade", advice)
        return redirect(url_for(".page"), 303)

    @box.post("/now/<any(start_upgrade, restart, switch_off):action>")
    @requires(Role.ADMIN)
    def now(action: str) -> ResponseReturnValue:
        """These stop the server, so the waiting page asks for them once it has loaded."""
        return ask(action), 204

    return box


def _change(what: str) -> str:
    form = request.form
    match what:
        case "trust_key":
            ask("trust_key", passphrase=form["passphrase"], key=form["key"])
            return _("The box now accepts upgrades signed with that key, and no other.")
        case "key_stick":
            ask("replace_key_stick", passphrase=form["passphrase"], stick=form["stick"])
            if form["stick"]:
                return _("That is now the key stick. Any earlier one no longer works.")
            return _("No key stick works now. The box will ask for its passphrase at every start.")
        case "passphrase":
            ask("change_passphrase", passphrase=form["passphrase"], new=new_passphrase())
            return _("The passphrase is changed.")
    ask("set_time_zone", zone=form["zone"])
    time.tzset()
    return _("The time zone is changed.")


def _record(what: str, **detail: str) -> None:
    with acting().changing() as changes:
        changes.record("box", events.BoxChanged(what=what, **detail))


def _waiting(heading: str, action: str, advice: str = "") -> str:
    return render_template("appliance/waiting.html", heading=heading, action=action, advice=advice)


def _keys_on_sticks() -> list[str]:
    with suppress(OSError):  # a stick that is being pulled out
        found = [file for stick in kiosk().sticks() for file in stick.glob("*.pub") if file.is_file()]
        return sorted({key for file in found if (key := trust.key_in(file))})[:_MOST_KEYS]
    return []
