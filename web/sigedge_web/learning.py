"""The page on which a supervisor confirms what clerks have proposed as specimens."""

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import BadRequest

from sigedge.checks import service
from sigedge.language import _
from sigedge.roles import Permission
from sigedge_web import problems
from sigedge_web.access import requires, shown, signed_in
from sigedge_web.paging import page_of
from sigedge_web.state import case_base

_ON_A_PAGE = 60


def routes() -> Blueprint:
    learning = Blueprint("learning", __name__, url_prefix="/staff/proposals")

    @learning.get("")
    @requires(Permission.CONFIRM_PROPOSALS)
    def proposals() -> str:
        waiting = service.proposals(case_base())
        page = page_of(lambda most, skipping: waiting[skipping:][:most], _ON_A_PAGE)
        evidence = service.view_evidence_of_many(case_base(), signed_in(), page.rows)
        return render_template(
            "learning/proposals.html", page=page, evidence=evidence, shown=service.shown_of(page.rows)
        )

    @learning.post("")
    @requires(Permission.CONFIRM_PROPOSALS)
    def settle() -> ResponseReturnValue:
        if (do := request.form["do"]) not in ("confirm", "decline"):
            raise BadRequest
        keys = request.form.getlist("key")
        with problems.as_notice():
            if do == "confirm":
                kept = service.confirm_proposals(case_base(), signed_in(), keys, shown())
                flash(_("Kept as specimens: %(kept)d of %(count)d.", kept=kept, count=len(keys)), "done")
                if kept < len(keys):
                    flash(
                        _(
                            "The others were not kept. A person gets one new specimen a day at most, "
                            "and never a copy."
                        ),
                        "info",
                    )
            else:
                service.decline_proposals(case_base(), signed_in(), keys, shown())
                flash(_("Declined: %(count)d.", count=len(keys)), "done")
            return redirect(url_for(".proposals"), 303)
        return proposals()

    return learning
