"""Guided enrolment: who it is, their signatures, their consent. Nothing is stored before the last step."""

from flask import Blueprint, Response, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import NotFound

from sigedge import InvalidInputError
from sigedge.checks.pictures import drawn
from sigedge.forms.sheets import enrolment_sheets
from sigedge.language import _
from sigedge.people.draft import FEWEST, MOST, Draft
from sigedge.people.profiles import profile_by_id
from sigedge.roles import Role
from sigedge.text import LONGEST_ID, LONGEST_NAME
from sigedge_web import camera, files, problems
from sigedge_web.access import acting, scratch, signed_in, with_colleague
from sigedge_web.language import sentence
from sigedge_web.people.forms import given_consent, whose
from sigedge_web.people.wording import means_of_consent

_DRAFT = "enrolment"


def routes() -> Blueprint:
    enrolling = Blueprint("enrolling", __name__, url_prefix="/staff/enrol")

    @enrolling.get("")
    def who() -> str:
        lengths = {"longest_id": LONGEST_ID, "longest_name": LONGEST_NAME}
        return render_template("enrolling/who.html", draft=scratch().get(_DRAFT), **lengths)

    @enrolling.post("")
    def begin() -> ResponseReturnValue:
        with problems.shown():
            with acting().reading() as db:
                taken = profile_by_id(db, request.form["person_id"])
            if taken:
                return redirect(url_for(".adding", key=taken.key), 303)
            scratch()[_DRAFT] = Draft(
                acting(), request.form["person_id"], request.form.get("name"), signed_in()
            )
            return _to("signatures")
        return who()

    @enrolling.get("/adding/<key>")
    def adding(key: str) -> str:
        return render_template("enrolling/adding.html", found=whose(key))

    @enrolling.post("/adding/<key>")
    def begin_adding(key: str) -> ResponseReturnValue:
        with problems.shown():
            by = signed_in() if signed_in().is_at_least(Role.SUPERVISOR) else with_colleague()
            scratch()[_DRAFT] = Draft(acting(), whose(key).person.person_id, None, by)
            return _to("signatures")
        return adding(key)

    @enrolling.get("/signatures")
    def signatures() -> str:
        return render_template("enrolling/signatures.html", draft=_draft(), fewest=FEWEST, most=MOST)

    @enrolling.post("/signatures")
    def add() -> ResponseReturnValue:
        draft = _draft()
        with problems.shown():
            for picture in camera.pictures():
                with problems.shown(), camera.retaking():
                    for advice in draft.add(picture):
                        flash(sentence(advice), "doubt")
        return _to("signatures")

    @enrolling.get("/signatures/<int:number>.png")
    def picture(number: int) -> Response:
        if not (offer := _draft().offers.get(number)):
            raise NotFound
        return Response(drawn(offer.query.ink_at(0)), mimetype="image/png")

    @enrolling.post("/signatures/<int:number>")
    def retake(number: int) -> ResponseReturnValue:
        _draft().remove(number)
        return _to("signatures")

    @enrolling.post("/sheet")
    def sheet() -> ResponseReturnValue:
        return files.hand_out("enrolment-sheet.pdf", enrolment_sheets([(_draft().person_id, _draft().name)]))

    @enrolling.get("/consent")
    def consent() -> str:
        return render_template("enrolling/consent.html", draft=_draft(), means=means_of_consent())

    @enrolling.post("/consent")
    def save() -> ResponseReturnValue:
        draft = _draft()
        with problems.shown():
            enrolment = draft.save(given_consent())
            scratch().pop(_DRAFT, None)
            saved = url_for(".done", key=draft.key, added=enrolment.added, addition=enrolment.addition)
            return redirect(saved, 303)
        return consent()

    @enrolling.get("/done/<key>")
    def done(key: str) -> str:
        return render_template("enrolling/done.html", found=whose(key))

    @enrolling.post("/cancel")
    def cancel() -> ResponseReturnValue:
        scratch().pop(_DRAFT, None)
        return _to("who")

    return enrolling


def _draft() -> Draft:
    if not isinstance(draft := scratch().get(_DRAFT), Draft):
        raise InvalidInputError(_("No enrolment is under way."))
    return draft


def _to(page: str) -> ResponseReturnValue:
    return redirect(url_for(f".{page}"), 303)
