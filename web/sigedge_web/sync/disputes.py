"""Compare the records of an ID that two devices enrolled, and say whether they are one person."""

from flask import Blueprint, Response, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import NotFound

from sigedge.errors import UnknownPersonError
from sigedge.language import _, ngettext
from sigedge.people import service as people
from sigedge.roles import Permission
from sigedge.sync import service
from sigedge_web import problems
from sigedge_web.access import requires, shown, signed_in
from sigedge_web.state import case_base


def routes() -> Blueprint:
    pages = Blueprint("disputes", __name__, url_prefix="/staff/fleet/disputes/<key>")

    @pages.get("")
    @requires(Permission.SETTLE_DISPUTE)
    def compare(key: str) -> str:
        return render_template("sync/dispute.html", key=key, dispute=_dispute(key))

    @pages.post("")
    @requires(Permission.SETTLE_DISPUTE)
    def settle(key: str) -> ResponseReturnValue:
        with problems.shown():
            if "new_id" in request.form:
                _part(_dispute(key).person_id)
            else:
                service.settle_as_one(case_base(), signed_in(), _dispute(key).person_id, shown())
            flash(_("That is settled. The other devices will follow at their next sync."), "done")
            return redirect(url_for("fleet.overview"), 303)
        return compare(key)

    @pages.get("/<specimen>.png")
    @requires(Permission.SETTLE_DISPUTE)
    def specimen(key: str, specimen: str) -> Response:
        return Response(
            people.specimen_picture(case_base(), signed_in(), key, specimen), mimetype="image/png"
        )

    return pages


def _part(person_id: str) -> None:
    record, new_id = request.form["record"], request.form["new_id"]
    if count := service.settle_as_two(case_base(), signed_in(), person_id, record, new_id, shown()):
        words = ngettext(
            "The ID is suspended on %(num)d account, until a supervisor says which of them it meant.",
            "The ID is suspended on %(num)d accounts, until a supervisor says which of them they meant.",
            count,
        )
        flash(words, "doubt")


def _dispute(key: str) -> service.Dispute:
    try:
        return service.dispute_about(case_base(), signed_in(), key)
    except UnknownPersonError as error:
        raise NotFound from error
