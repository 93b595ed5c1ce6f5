"""The camera or scanner on staff pages. While staff use it, the public screen cannot."""

from collections.abc import Iterator
from contextlib import contextmanager

from flask import Blueprint, Response, flash, request
from flask.typing import ResponseReturnValue

from sigedge import NoSignatureError
from sigedge.appliance import service as appliance
from sigedge.capture.source import Picture
from sigedge.capture.status import CaptureError, CaptureState, CaptureStatus, Kind
from sigedge.language import _, public
from sigedge_web import files, problems
from sigedge_web.access import polling, signed_in
from sigedge_web.language import sentence
from sigedge_web.state import case_base, kiosk

_WHERE_PAPER_GOES = {
    Kind.CAMERA: public("Put the signed paper under the camera."),
    Kind.FEEDER: public("Feed the signed paper into the scanner."),
    Kind.FLATBED: public("Lay the signed paper on the glass and press Capture."),
}
_ADVICE = {
    CaptureState.MOVING: public("Lay the paper flat and let go."),
    CaptureState.ARRIVED: public("The paper is in place."),
    CaptureState.USED: public("Ready for the next paper."),
}


def routes() -> Blueprint:
    camera = Blueprint("camera", __name__, url_prefix="/staff/camera")

    @camera.post("/watch")  # not a GET, because it sets a feeder going
    @polling
    def watch() -> dict[str, str | None]:
        kiosk().staff_at_camera.renew()
        status = kiosk().capture.watch()
        kiosk().has_staffs_paper = (status.kind, status.state) == (Kind.CAMERA, CaptureState.ARRIVED)
        shown = described(status)
        if count := status.newly_dropped:
            dropped = _("Scans lost because no screen was waiting for them: %(count)d.", count=count)
            shown["advice"] = f"{shown['advice']} {dropped}"
        return shown

    @camera.get("/preview.jpg")
    @polling
    def preview() -> Response:
        return frame(veiled="veiled" in request.args)

    @camera.post("/restart")
    def restart() -> ResponseReturnValue:
        with problems.as_notice():
            appliance.restart_camera(case_base(), signed_in())
            flash(_("The camera is restarting. This takes a few seconds."), "done")
        return files.back_to_the_page()

    return camera


def pictures() -> list[Picture]:
    return [picture for _name, picture in named_pictures()]


def named_pictures() -> list[tuple[str, Picture]]:
    """What the macro `capture_panel` sent: the chosen files, or else one capture, whose name is empty."""
    if chosen := files.chosen("picture"):
        return [(file.name, file.read()) for file in chosen]
    kiosk().staff_at_camera.renew()
    picture = kiosk().capture.capture()
    kiosk().staff_at_camera.renew()  # a scan can outlast the hold
    kiosk().has_staffs_paper = False
    return [("", picture)]


@contextmanager
def retaking(*faults: type[Exception]) -> Iterator[None]:
    """If the block finds no signature, or raises one of these, the paper may be moved and captured again."""
    faults += (NoSignatureError,)
    try:
        yield
    except faults as fault:
        if not files.chosen("picture"):
            retake(fault)
        raise


def retake(fault: Exception) -> None:
    """The same paper is welcome again. Under a camera, the advice says how to hold it."""
    kiosk().capture.withdraw()
    if isinstance(fault, NoSignatureError):
        fault.is_at_camera = kiosk().capture.look().kind == Kind.CAMERA


def described(status: CaptureStatus) -> dict[str, str | None]:
    if status.kind is None:
        return {"state": status.state, "kind": None, "advice": sentence(status.fault or "")}
    advice = _ADVICE.get(status.state, _WHERE_PAPER_GOES[status.kind])
    return {"state": status.state, "kind": status.kind, "advice": _(advice)}


def frame(*, veiled: bool = False) -> Response:
    try:
        return Response(kiosk().capture.preview(veiled=veiled), mimetype="image/jpeg")
    except CaptureError as fault:
        return Response(str(fault), 503, mimetype="text/plain")
