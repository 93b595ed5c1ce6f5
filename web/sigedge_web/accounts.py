"""Staff accounts: an admin looks after all of them, and everybody after their own password."""

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import BadRequest

from sigedge.language import _
from sigedge.roles import Permission, Role
from sigedge.staff import service
from sigedge.sync.service import is_admins_device
from sigedge_web import access, problems
from sigedge_web.access import requires, shown, signed_in
from sigedge_web.signing_in import new_password
from sigedge_web.state import case_base


def routes() -> Blueprint:
    blueprint = Blueprint("accounts", __name__, url_prefix="/staff/accounts")

    @blueprint.get("")
    @requires(Permission.MANAGE_STAFF)
    def everyone() -> str:
        return render_template(
            "accounts/everyone.html",
            everyone=service.listed(case_base()),
            is_admins=is_admins_device(case_base()),
        )

    @blueprint.post("")
    @requires(Permission.MANAGE_STAFF)
    def add() -> ResponseReturnValue:
        with problems.as_notice():
            added = service.add(
                case_base(),
                signed_in(),
                request.form["name"],
                _role(),
                new_password(),
                for_fleet="fleet" in request.form,
            )
            return _done(_("%(name)s can sign in now.", name=added.name))
        return everyone()

    @blueprint.get("/one")
    @requires(Permission.MANAGE_STAFF)
    def one() -> str:
        account = service.get(case_base(), request.args.get("name", signed_in().name))
        return render_template(
            "accounts/one.html",
            member=account.staff,
            facts=account.shown,
            is_the_fleets=account.is_the_fleets,
            is_admins=is_admins_device(case_base()),
        )

    @blueprint.post("/one")
    @requires(Permission.MANAGE_STAFF)
    def change() -> ResponseReturnValue:
        name = request.args["name"]
        with problems.as_notice():
            if "role" in request.form:
                service.set_role(case_base(), signed_in(), name, _role(), shown())
                return _done(_("The role of %(name)s is saved.", name=name))
            if "share" in request.form:
                service.share(case_base(), signed_in(), name, shown())
                return _done(_("%(name)s can sign in on each device after its next sync.", name=name))
            if "sure" in request.form:
                removal = service.remove(case_base(), signed_in(), name, shown())
                for warning in removal.warnings():
                    flash(warning, "doubt")
                if removal.was_the_fleets:
                    return _done(_("%(name)s is removed here. Now sync the other devices.", name=name))
                return _done(_("%(name)s is removed.", name=name))
            service.reset_password(case_base(), signed_in(), name, new_password())
            return _done(_("%(name)s has a new password.", name=name))
        return redirect(url_for(".one", name=name), 303)

    return blueprint


def own_routes() -> Blueprint:
    blueprint = Blueprint("password", __name__, url_prefix="/staff/password")

    @blueprint.get("")
    def form() -> str:
        return render_template("accounts/password.html")

    @blueprint.post("")
    def change() -> ResponseReturnValue:
        with problems.as_notice():
            account = service.change_own_password(
                case_base(), signed_in(), request.form["present"], new_password()
            )
            access.sign_in(account)  # every other sign-in of theirs has just ended
            flash(_("Your password is changed."), "done")
            return redirect(url_for("home.menu"), 303)
        return form()

    return blueprint


def _role() -> Role:
    if request.form["role"] not in list(Role):
        raise BadRequest
    return Role(request.form["role"])


def _done(words: str) -> ResponseReturnValue:
    flash(words, "done")
    return redirect(
        url_for(".everyone" if request.args.get("name") != signed_in().name else "home.menu"), 303
    )
