"""Compare the records of an ID that two devices enrolled, and say whether they are one person."""

from flask import Blueprint, Response, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import NotFound

from sigedge.language import _, ngettext
from sigedge.people import service as people
from sigedge.roles import Role
from sigedge.store import records
from sigedge.sync import disputes
from sigedge_web import problems
from sigedge_web.access import acting, requires, signed_in


def routes() -> Blueprint:
    pages = Blueprint("disputes", __name__, url_prefix="/staff/fleet/disputes/<key>")

    @pages.get("")
    @requires(Role.ADMIN)
    def compare(key: str) -> str:
        with acting().reading() as db:
            found = disputes.records_of(db, person_id := _id_of(key))
        return render_template("sync/dispute.html", key=key, person_id=person_id, records=found)

    @pages.post("")
    @requires(Role.ADMIN)
    def settle(key: str) -> ResponseReturnValue:
        with problems.shown():
            if "new_id" in request.form:
                _part(key)
            else:
                disputes.one_person(acting(), _id_of(key), request.form["seen"].split())
            flash(_("That is settled. The other devices will follow at their next sync."), "done")
            return redirect(url_for("fleet.overview"), 303)
        return compare(key)

    @pages.get("/<specimen>.png")
    @requires(Role.ADMIN)
    def specimen(key: str, specimen: str) -> Response:
        return Response(people.specimen_picture(acting(), signed_in(), key, specimen), mimetype="image/png")

    return pages


def _part(key: str) -> None:
    if count := disputes.two_people(acting(), _id_of(key), request.form["record"], request.form["new_id"]):
        words = ngettext(
            "The ID is suspended on %(num)d account, until a supervisor says which of them it meant.",
            "The ID is suspended on %(num)d accounts, until a supervisor says which of them they meant.",
            count,
        )
        flash(words, "doubt")


def _id_of(key: str) -> str:
    with acting().reading() as db:
        if not records.exists(db, key):
            raise NotFound
        return records.person(db, key).person_id
