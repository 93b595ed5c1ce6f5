"""The review queue: a signature beside and over the specimens, for staff to rule on."""

from functools import partial

from flask import Blueprint, Response, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import BadRequest

from sigedge.checks import service
from sigedge.checks.records import Check, Ruling
from sigedge.language import _
from sigedge_web import problems
from sigedge_web.access import acting_staff, shown, signed_in
from sigedge_web.paging import page_of
from sigedge_web.state import case_base

_ON_A_GRID = 12


def routes() -> Blueprint:
    reviewing = Blueprint("reviewing", __name__, url_prefix="/staff/review")
    reviewing.context_processor(lambda: {"takes_a_supervisor": _takes_a_supervisor})

    @reviewing.get("")
    def queue() -> str:
        latest_first = request.args.get("order") == "latest"
        page = page_of(partial(service.waiting, case_base(), latest_first=latest_first))
        return render_template("reviewing/queue.html", page=page, view="latest" if latest_first else "worst")

    @reviewing.get("/mild")
    def grid() -> str:
        page = page_of(partial(service.routine, case_base()), _ON_A_GRID)
        evidence = service.view_evidence_of_many(case_base(), signed_in(), page.rows)
        return render_template(
            "reviewing/grid.html", page=page, evidence=evidence, shown=service.shown_of(page.rows)
        )

    @reviewing.post("/mild")
    def rule_on_many() -> ResponseReturnValue:
        (ruling, reason), keys = _ruling(), request.form.getlist("key")
        with problems.as_notice():
            ruled = service.rule_on_many(
                case_base(),
                acting_staff(),
                keys,
                ruling,
                reason,
                shown(),
                on_proof="on_proof" in request.form,
            )
            flash(_("%(ruling)s: %(count)d.", ruling=ruling.words, count=len(ruled)), "done")
            return redirect(url_for(".grid", page=request.args.get("page", type=int)), 303)
        return grid()

    @reviewing.get("/<key>")
    def case(key: str) -> str:
        check = service.get(case_base(), key)
        return render_template(
            "reviewing/case.html",
            check=check,
            evidence=service.view_evidence(case_base(), signed_in(), key),
            then=_then(),
        )

    @reviewing.post("/<key>")
    def rule(key: str) -> ResponseReturnValue:
        ruling, reason = _ruling()
        with problems.as_notice():
            service.rule(
                case_base(), acting_staff(), key, ruling, reason, shown(), on_proof="on_proof" in request.form
            )
            if not _then():  # the page that sent them shows the ruling itself
                flash(_("Your decision is saved."), "done")
            return redirect(_then() or url_for(".queue"), 303)
        return case(key)

    @reviewing.post("/<key>/again")
    def check_again(key: str) -> ResponseReturnValue:
        with problems.as_notice():
            key = service.check_again(case_base(), signed_in(), key, request.form["person_id"]).key
        return redirect(url_for(".case", key=key, then=_then()), 303)

    @reviewing.get("/<key>/signature.png")
    def signature(key: str) -> Response:
        return _png(service.signature_picture(case_base(), key))

    @reviewing.get("/<key>/overlay.png")
    def overlay(key: str) -> Response:
        return _png(service.overlay_picture(case_base(), signed_in(), key))

    @reviewing.get("/<key>/specimen-<int:place>.png")
    def specimen(key: str, place: int) -> Response:
        return _png(service.specimen_picture(case_base(), signed_in(), key, place))

    return reviewing


def _ruling() -> tuple[Ruling, str]:
    if (ruling := request.form["ruling"]) not in list(Ruling):
        raise BadRequest
    return Ruling(ruling), request.form.get("other_reason", "").strip() or request.form.get("reason", "")


def _takes_a_supervisor(checks: list[Check], ruling: Ruling) -> bool:
    return not all(signed_in().may(each) for check in checks for each in check.permissions_to(ruling))


def _then() -> str | None:
    """The staff page that sent them here."""
    then = request.args.get("then", "")
    return then if then.startswith("/staff") and then.isprintable() else None


def _png(picture: bytes) -> Response:
    return Response(picture, mimetype="image/png")
