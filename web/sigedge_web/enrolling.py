"""Enrol a new person: their ID, then their signatures. Nothing is stored before the last step."""

import threading

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from sigedge import CaseBase, Decision, InvalidInputError, SigedgeError, StorageError
from sigedge.capture.client import CaptureClient
from sigedge.reasoning.righting import same_way_up
from sigedge.results import Concern
from sigedge.text import LONGEST_ID, LONGEST_NAME, clean_id, clean_name
from sigedge_web.drafts import Draft, Drafts
from sigedge_web.pictures import presented
from sigedge_web.problems import sentence

FEWEST, MOST = 3, 5

# The library's warnings may name other people, so the screen shows only wording of its own.
_PUBLIC_WARNINGS = {
    Concern.TOO_SIMPLE: "This signature is so simple that it would be easy to imitate.",
    Concern.REPEATED: "A signature that repeated another was left out.",
    Concern.HELD: "A signature that disagrees with the others is held until staff confirm it.",
}
_OTHER_WARNING = "Please ask a member of staff to look at this enrolment."


def routes(base: CaseBase, capture: CaptureClient) -> Blueprint:
    enrolling = Blueprint("enrolling", __name__, url_prefix="/enrol")
    drafts, saving = Drafts(), threading.Lock()
    enrolling.before_app_request(drafts.expire)

    @enrolling.get("")
    def who() -> str:
        return _who_form()

    @enrolling.post("")
    def begin() -> ResponseReturnValue:
        try:
            person_id, name = clean_id(request.form["person_id"]), clean_name(request.form.get("name"))
            base.require_free(person_id)
        except InvalidInputError as error:
            return _who_form(sentence(error)), 400
        drafts.begin(person_id, name)
        return redirect(url_for(".signatures"), 303)

    @enrolling.get("/signatures")
    def signatures() -> str:
        draft = drafts.current()
        return render_template(
            "enrol_signatures.html",
            who=draft.name or draft.person_id,
            count=len(draft.pictures),
            fewest=FEWEST,
            most=MOST,
        )

    @enrolling.post("/signatures")
    def add() -> ResponseReturnValue:
        draft = drafts.current()
        try:
            _add_pictures(base, capture, draft)
        except StorageError:
            raise
        except SigedgeError as error:
            flash(sentence(error))
        return redirect(url_for(".signatures"), 303)

    @enrolling.post("/save")
    def save() -> str:
        with saving:
            draft = drafts.current()
            if len(draft.pictures) < FEWEST:
                raise InvalidInputError(f"an enrolment needs at least {FEWEST} signatures")
            # Anybody can reach this page, and adding to someone's case would be taking their identity.
            enrolment = base.enrol(draft.person_id, same_way_up(draft.pictures), draft.name, only_new=True)
            drafts.end()
        return render_template(
            "enrol_done.html",
            who=draft.name or draft.person_id,
            added=enrolment.added,
            warnings=sorted({_PUBLIC_WARNINGS.get(warning.concern, _OTHER_WARNING) for warning in enrolment}),
        )

    @enrolling.post("/cancel")
    def cancel() -> ResponseReturnValue:
        drafts.end()
        return redirect(url_for("checking.start"), 303)

    return enrolling


def _who_form(problem: str | None = None) -> str:
    return render_template(
        "enrol_who.html", problem=problem, longest_id=LONGEST_ID, longest_name=LONGEST_NAME
    )


def _add_pictures(base: CaseBase, capture: CaptureClient, draft: Draft) -> None:
    if len(draft.pictures) >= MOST:
        raise InvalidInputError(f"{MOST} signatures are enough")
    for picture, found in presented(base, capture):
        if found.decision == Decision.RETRY:
            flash(found.reason)
        elif len(draft.pictures) < MOST:
            draft.pictures.append(picture)
        else:
            raise InvalidInputError(f"only the first {MOST} signatures were kept")
