"""Staff accounts: an admin looks after all of them, and everybody after their own password."""

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import BadRequest

from sigedge import CaseBase
from sigedge.language import _
from sigedge.roles import Role
from sigedge.staff.accounts import Accounts
from sigedge_web import access, problems
from sigedge_web.access import requires, signed_in
from sigedge_web.signing_in import new_password


def routes(base: CaseBase) -> Blueprint:
    blueprint, accounts = Blueprint("accounts", __name__, url_prefix="/staff/accounts"), Accounts(base)

    @blueprint.get("")
    @requires(Role.ADMIN)
    def everyone() -> str:
        return render_template("accounts/everyone.html", everyone=accounts.everyone())

    @blueprint.post("")
    @requires(Role.ADMIN)
    def add() -> ResponseReturnValue:
        with problems.shown():
            added = accounts.add(request.form["name"], _role(), new_password(), signed_in())
            return _done(_("%(name)s can sign in now.", name=added.name))
        return everyone()

    @blueprint.get("/one")
    @requires(Role.ADMIN)
    def one() -> str:
        member = accounts.get(request.args.get("name", signed_in().name)).staff
        return render_template("accounts/one.html", member=member)

    @blueprint.post("/one")
    @requires(Role.ADMIN)
    def change() -> ResponseReturnValue:
        name = request.args["name"]
        with problems.shown():
            if "role" in request.form:
                accounts.set_role(name, _role(), signed_in())
                return _done(_("The role of %(name)s is saved.", name=name))
            if "sure" in request.form:
                accounts.remove(name, signed_in())
                return _done(_("%(name)s is removed.", name=name))
            accounts.set_password(name, new_password(), signed_in())
            return _done(_("%(name)s has a new password.", name=name))
        return one()

    return blueprint


def own_routes(base: CaseBase) -> Blueprint:
    blueprint, accounts = Blueprint("password", __name__, url_prefix="/staff/password"), Accounts(base)

    @blueprint.get("")
    def form() -> str:
        return render_template("accounts/password.html")

    @blueprint.post("")
    def change() -> ResponseReturnValue:
        name = signed_in().name
        with problems.shown():
            accounts.authenticate(name, request.form["present"])
            accounts.set_password(name, new_password(), signed_in())
            access.sign_in(accounts.get(name))  # every other sign-in of theirs has just ended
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
