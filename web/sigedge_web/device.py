"""The camera or scanner, as the page's script follows it."""

from flask import Blueprint, Response, request

from sigedge.capture.client import CaptureClient
from sigedge.capture.status import CaptureError, Kind, State

_WHERE_PAPER_GOES = {
    Kind.CAMERA: "Put the signed paper under the camera.",
    Kind.FEEDER: "Feed the signed paper into the scanner.",
    Kind.FLATBED: "Lay the signed paper on the glass and press Capture.",
}
_ADVICE = {
    State.MOVING: "Lay the paper flat and let go.",
    State.ARRIVED: "The paper is in place.",
    State.USED: "Ready for the next paper.",
}


def routes(capture: CaptureClient) -> Blueprint:
    device = Blueprint("device", __name__)

    @device.post("/watch")  # not a GET, because it sets a feeder going
    def watch() -> dict[str, str | None]:
        status = capture.watch()
        advice = _ADVICE.get(status.state, _WHERE_PAPER_GOES[status.kind]) if status.kind else status.fault
        return {"state": status.state, "kind": status.kind, "advice": advice}

    @device.get("/preview.jpg")
    def preview() -> Response:
        try:
            return Response(capture.preview(veiled="veiled" in request.args), mimetype="image/jpeg")
        except CaptureError as fault:
            return Response(str(fault), 503, mimetype="text/plain")

    return device
