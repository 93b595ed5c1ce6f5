"""The door between the public screen and the staff pages."""

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from sigedge import InvalidInputError
from sigedge.appliance.service import is_appliance
from sigedge.language import _
from sigedge.staff import service
from sigedge_web import access, problems
from sigedge_web.state import case_base


def routes() -> Blueprint:
    signing_in = Blueprint("signing_in", __name__, url_prefix="/staff")

    @signing_in.get("/display")
    def staff_display() -> ResponseReturnValue:
        """A second display starts here, and from then on never shows the public screen."""
        response = redirect(url_for("home.menu"), 303)
        response.set_cookie(access.STAFF_DISPLAY, "yes", httponly=True, samesite="Strict")
        return response

    @signing_in.get("/sign-in")
    def form() -> str:
        if service.is_unclaimed(case_base()):
            return render_template("signing_in/first_admin.html")
        has_accounts = bool(service.everyone(case_base()))
        awaits_fleet = not has_accounts and service.was_set_up_by_stick(case_base())
        if is_appliance() and not (has_accounts or awaits_fleet):
            return render_template("signing_in/first_admin.html", has_records=True)
        return render_template("signing_in/form.html", has_accounts=has_accounts, awaits_fleet=awaits_fleet)

    @signing_in.post("/sign-in")
    def sign_in() -> ResponseReturnValue:
        with problems.as_notice():
            access.sign_in(service.authenticate(case_base(), request.form["name"], request.form["password"]))
            return redirect(url_for("home.menu"), 303)
        return form()

    @signing_in.post("/first-admin")
    def first_admin() -> ResponseReturnValue:
        with problems.as_notice():
            name, passphrase = request.form["name"], request.form.get("passphrase")
            access.sign_in(service.add_first_admin(case_base(), name, new_password(), passphrase))
            return redirect(url_for("home.menu"), 303)
        return form()

    @signing_in.post("/sign-out")
    def sign_out() -> ResponseReturnValue:
        access.sign_out("asked")
        return redirect(url_for("public.start"), 303)

    return signing_in


def new_password() -> str:
    """What the macro `new_password` sent."""
    if request.form["password"] != request.form["password_again"]:
        raise InvalidInputError(_("The two passwords are not the same."))
    return request.form["password"]
