"""Sign and be identified, or give an ID first and be verified."""

from collections.abc import Callable
from dataclasses import replace

from flask import Blueprint, Response, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from sigedge import CaseBase, NoSignatureError, settings
from sigedge.capture.status import CaptureError, CaptureState, CaptureStatus
from sigedge.checks import service
from sigedge.checks.lockout import CALL_STAFF
from sigedge.language import N_, _
from sigedge.staff import service as staff
from sigedge.text import LONGEST_ID, clean_id
from sigedge_web import access, camera, language
from sigedge_web.language import sentence
from sigedge_web.public.outcome import Outcome, page
from sigedge_web.public.takeover import in_charge
from sigedge_web.state import kiosk

_TAKEN = N_("Staff are using the camera. Please wait.")


def routes(base: CaseBase) -> Blueprint:
    public = Blueprint("public", __name__)

    @public.get("/")
    def start() -> ResponseReturnValue:
        if request.method == "GET":
            access.sign_out("left for the public screen")
        if access.is_staff_display():
            return redirect(url_for("signing_in.form"), 303)
        return render_template(
            "public/start.html",
            title=in_charge().title(base),
            is_unclaimed=staff.is_unclaimed(base),
            view=_view(base, kiosk().capture.look),
            face=_face(base),
            longest_id=LONGEST_ID,
        )

    @public.post("/watch")  # not a GET, because it sets a feeder going
    def watch() -> dict[str, str | None]:
        kiosk().sessions.end_idle()
        return {**_view(base, _status), "face": _face(base)}

    @public.get("/preview.jpg")
    def preview() -> Response:
        return Response(status=204) if _obstacle(base) else camera.frame(veiled=kiosk().has_staffs_paper)

    @public.post("/check")
    def check() -> str:
        outcome = _check(base, request.form.get("person_id", "").strip() or None)
        if outcome.then == "ask_for_id":
            kiosk().capture.withdraw()
        return page(outcome, has_sound=settings.has_sound(base))

    return public


def _view(base: CaseBase, status: Callable[[], CaptureStatus]) -> dict[str, str | None]:
    """Nobody is asked for a signature that cannot be checked. There is then no `kind`."""
    if obstacle := _obstacle(base):
        state, advice = obstacle
        return {"state": state, "kind": None, "advice": advice, "heading": _("Please wait")}
    if closed := in_charge().closed(base):
        return {"state": "closed", "kind": None, "advice": closed.advice, "heading": closed.heading}
    now = status()
    return {
        **camera.described(now),
        "heading": _("Show your signature") if now.kind else _("Out of order"),
    }


def _status() -> CaptureStatus:
    """Paper that staff left behind may be a specimen, and is nobody's turn."""
    status = kiosk().capture.watch()
    kiosk().has_staffs_paper &= status.state == CaptureState.ARRIVED
    return replace(status, state=CaptureState.USED) if kiosk().has_staffs_paper else status


def _face(base: CaseBase) -> str:
    """When staff change any of this from another display, the start screen loads again."""
    return f"{language.current().locale} {staff.is_unclaimed(base)} {in_charge().title(base)}"


def _obstacle(base: CaseBase) -> tuple[str, str] | None:
    """The state and the advice, while the public may not use the camera."""
    if kiosk().staff_at_camera.is_waiting():
        return "taken", _(_TAKEN)
    is_paused = service.is_paused(base, keeps_going=in_charge().never_pauses)
    return ("paused", _(CALL_STAFF)) if is_paused else None


def _check(base: CaseBase, person_id: str | None) -> Outcome:
    person_id, job = person_id and clean_id(person_id), in_charge()
    if obstacle := _obstacle(base):
        raise CaptureError(obstacle[1])
    try:
        picture = kiosk().capture.capture()
        if kiosk().staff_at_camera.is_waiting():  # again, because a capture takes time
            raise CaptureError(_(_TAKEN))
        return job.check(base, picture, person_id or service.id_claimed_by(base, picture))
    except NoSignatureError as advice:
        camera.retake(advice)
        return Outcome("retry", _("Try again"), sentence(advice), then="same_id")
