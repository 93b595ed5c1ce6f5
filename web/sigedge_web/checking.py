"""A check that staff make themselves: of a signature, or by other means for somebody who cannot sign."""

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from sigedge import InvalidInputError
from sigedge.checks import service
from sigedge.checks.records import Check
from sigedge.jobs import Job
from sigedge.language import _
from sigedge_web import camera, problems
from sigedge_web.access import only_for, signed_in
from sigedge_web.state import case_base


def routes() -> Blueprint:
    checking = Blueprint("checking", __name__, url_prefix="/staff/check")

    @checking.get("")
    def form() -> str:
        last = service.get(case_base(), key) if (key := request.args.get("last")) else None
        return render_template("checking/form.html", last=last)

    @checking.post("")
    def check() -> ResponseReturnValue:
        person_id = request.form.get("person_id", "").strip() or None
        with problems.as_notice(), camera.retaking():
            if person_id:
                case_base().person(person_id)  # before the paper is used up on a mistyped ID
            picture, *others = camera.pictures()
            if others:
                raise InvalidInputError(_("Choose one file."))
            person_id = person_id or service.id_claimed_by(case_base(), picture)
            return _onwards(service.check(case_base(), signed_in(), picture, person_id))
        return form()

    @checking.get("/other-means")
    def other_means(warning: str | None = None) -> str:
        return render_template("checking/other_means.html", warning=warning)

    @checking.post("/other-means")
    def record_other_means() -> ResponseReturnValue:
        means = request.form.get("own_words", "").strip() or request.form.get("means", "")
        person_id, warning = request.form["person_id"], None
        with problems.as_notice():
            warning = service.warning_about(case_base(), person_id)
            if warning in (None, request.form.get("heeded")) or not means:
                return _onwards(service.by_other_means(case_base(), signed_in(), person_id, means))
        return other_means(warning)

    return only_for(Job.GENERAL, checking)


def _onwards(check: Check) -> ResponseReturnValue:
    here = url_for(".form", last=check.key)
    return redirect(url_for("reviewing.case", key=check.key, then=here) if check.is_waiting else here, 303)
