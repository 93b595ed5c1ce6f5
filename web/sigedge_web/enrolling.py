"""Guided enrolment: who it is, their signatures, their consent. Nothing is stored before the last step.

Each draft has a token of its own in the address, so that two tabs never share one.
"""

import secrets

from flask import Blueprint, Response, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import NotFound

from sigedge import InvalidInputError
from sigedge.checks.printed_ids import PaperIds
from sigedge.language import _
from sigedge.people import service
from sigedge.people.enrolment import MOST, Draft
from sigedge.text import LONGEST_ID, LONGEST_NAME
from sigedge_web import camera, files, problems
from sigedge_web.access import acting_staff, scratch, shown, signed_in
from sigedge_web.language import sentence
from sigedge_web.people import given_consent, translated_means
from sigedge_web.state import case_base

_MOST_DRAFTS = 8  # each holds its pictures in memory


def routes() -> Blueprint:
    enrolling = Blueprint("enrolling", __name__, url_prefix="/staff/enrol")

    @enrolling.get("")
    def who(printed: PaperIds | None = None) -> str:
        read = {each: each for each in printed.known or printed.unlisted} if printed else {}
        lengths = {"longest_id": LONGEST_ID, "longest_name": LONGEST_NAME}
        return render_template("enrolling/who.html", drafts=_drafts(), printed=printed, read=read, **lengths)

    @enrolling.get("/from-card")
    def from_card() -> str:
        return render_template("enrolling/from_card.html")

    @enrolling.post("/from-card")
    def read_id() -> str:
        """It only fills in the field, which staff compare with the card."""
        with problems.as_notice(), camera.retaking(InvalidInputError):
            return who(service.ids_on_card(case_base(), camera.pictures()[0]))
        return from_card()

    @enrolling.post("")
    def begin() -> ResponseReturnValue:
        person_id, name = request.form["person_id"], request.form.get("name")
        with problems.as_notice():
            if taken := service.holder_of(case_base(), person_id, name):
                return redirect(url_for(".adding", key=taken.key), 303)
            return _begun(service.begin_draft(case_base(), signed_in(), person_id, name))
        return who()

    @enrolling.get("/adding/<key>")
    def adding(key: str) -> str:
        return render_template("enrolling/adding.html", found=service.profile(case_base(), key))

    @enrolling.post("/adding/<key>")
    def begin_adding(key: str) -> ResponseReturnValue:
        with problems.as_notice():
            return _begun(service.begin_adding(case_base(), acting_staff(), key, shown()))
        return adding(key)

    @enrolling.get("/<token>/signatures")
    def signatures(token: str) -> str:
        return render_template(
            "enrolling/signatures.html",
            token=token,
            draft=_draft(token),
            most=MOST,
            similar=_draft(token).similar_ids,
        )

    @enrolling.post("/<token>/signatures")
    def add(token: str) -> ResponseReturnValue:
        draft = _draft(token)
        with problems.as_notice():
            for name, picture in camera.named_pictures():
                with problems.as_notice(name), camera.retaking():
                    for advice in draft.add(picture):
                        flash(sentence(advice, name), "doubt")
        return _to_signatures(token)

    @enrolling.get("/<token>/signatures/<int:number>.png")
    def picture(token: str, number: int) -> Response:
        if number not in _draft(token).offers:
            raise NotFound
        return Response(_draft(token).picture(number), mimetype="image/png")

    @enrolling.post("/<token>/signatures/<int:number>")
    def retake(token: str, number: int) -> ResponseReturnValue:
        _draft(token).remove(number)
        return _to_signatures(token)

    @enrolling.post("/<token>/signatures/<int:number>/<any(yes, no):answer>")
    def answer(token: str, number: int, answer: str) -> ResponseReturnValue:
        with problems.as_notice():
            _draft(token).answer(number, answer == "yes")
        return _to_signatures(token)

    @enrolling.post("/<token>/sheet")
    def sheet(token: str) -> ResponseReturnValue:
        names = {_draft(token).person_id: _draft(token).name}
        return files.handed_out(service.print_sheets(case_base(), signed_in(), names, files.destination()))

    @enrolling.get("/<token>/consent")
    def consent(token: str) -> str:
        return render_template(
            "enrolling/consent.html",
            token=token,
            draft=_draft(token),
            means=translated_means(),
            similar=_draft(token).similar_ids,
        )

    @enrolling.post("/<token>/consent")
    def save(token: str) -> ResponseReturnValue:
        draft = _draft(token)
        with problems.as_notice():
            saved = service.save_draft(case_base(), signed_in(), draft, given_consent(), shown())
            _drafts().pop(token, None)
            added, addition = saved.enrolment.added, saved.enrolment.addition
            return redirect(url_for(".done", key=saved.key, added=added, addition=addition), 303)
        return consent(token)

    @enrolling.get("/done/<key>")
    def done(key: str) -> str:
        found, history = service.profile(case_base(), key), service.specimen_history(case_base(), key)
        return render_template("enrolling/done.html", found=found, history=history)

    @enrolling.post("/<token>/cancel")
    def cancel(token: str) -> ResponseReturnValue:
        _drafts().pop(token, None)
        return redirect(url_for(".who"), 303)

    return enrolling


def _drafts() -> dict[str, Draft]:
    drafts: dict[str, Draft] = scratch().setdefault("enrolments", {})
    for token, draft in list(drafts.items()):
        if draft.outlives_an_erasure() and drafts.pop(token, None) is not None:
            flash(
                _("An enrolment that was not saved has been discarded, because somebody was erased."), "doubt"
            )
    return drafts


def _draft(token: str) -> Draft:
    if not (draft := _drafts().get(token)):
        raise InvalidInputError(_("No enrolment is open."))
    return draft


def _begun(draft: Draft) -> ResponseReturnValue:
    """Going back and beginning again takes the place of a draft that has no signature yet."""
    drafts = _drafts()
    empty = {each.person_id: token for token, each in drafts.items() if not each.offers}
    drafts[token := empty.get(draft.person_id) or secrets.token_hex(16)] = draft
    if len(drafts) > _MOST_DRAFTS:
        del drafts[next(iter(empty.values()), token)]
    if token not in drafts:
        raise InvalidInputError(_("Too many enrolments are open. Save or discard some of them."))
    return _to_signatures(token)


def _to_signatures(token: str) -> ResponseReturnValue:
    return redirect(url_for(".signatures", token=token), 303)
