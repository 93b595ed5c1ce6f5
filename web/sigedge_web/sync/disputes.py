"""Compare the records of an ID that two devices disagree about, and settle it."""

from flask import Blueprint, Response, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import NotFound

from sigedge.errors import UnknownPersonError
from sigedge.language import _, ngettext
from sigedge.people import service as people
from sigedge.roles import Permission
from sigedge.sync import service, wording
from sigedge_web import problems
from sigedge_web.access import requires, shown, signed_in
from sigedge_web.state import case_base


def routes() -> Blueprint:
    pages = Blueprint("disputes", __name__, url_prefix="/staff/fleet/disputes/<key>")

    @pages.get("")
    @requires(Permission.SETTLE_DISPUTE)
    def compare(key: str) -> str:
        return render_template("sync/dispute.html", key=key, dispute=_dispute(key), wording=wording)

    @pages.get("/merge")
    @requires(Permission.SETTLE_DISPUTE)
    def merging(key: str) -> ResponseReturnValue:
        if not (dispute := _dispute(key)).merges:
            return redirect(url_for(".compare", key=key), 303)
        return render_template("sync/merge.html", key=key, dispute=dispute, wording=wording)

    @pages.post("")
    @requires(Permission.SETTLE_DISPUTE)
    def settle(key: str) -> ResponseReturnValue:
        base, by, form, person_id = case_base(), signed_in(), request.form, _dispute(key).person_id
        with problems.as_notice():
            if "new_id" in form:
                _part(person_id)
            elif form.get("erased") in ("keep", "erase"):
                keep = form["erased"] == "keep"
                service.settle_erased_id(base, by, person_id, keep=keep, code=form["code"], shown=shown())
            else:
                service.settle_as_one(base, by, person_id, form.get("main"), shown())
            if rest := service.disputed_ids(base, by).get(person_id):
                flash(_("That is done. There is more to decide about this ID."), "doubt")
                return redirect(url_for(".compare", key=rest), 303)
            flash(_("That is decided. The other devices will follow at their next sync."), "done")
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
