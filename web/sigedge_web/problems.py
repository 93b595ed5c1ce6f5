"""Every failure as one plain line, on a page that leads back to the start."""

from flask import Flask, Response, current_app, render_template
from flask.typing import ResponseReturnValue
from flask_wtf.csrf import CSRFError
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge, SecurityError

from sigedge import SigedgeError, StorageError
from sigedge.capture.status import CaptureError
from sigedge_web.safety import MOST_UPLOAD_BYTES

_EXPLANATIONS = {
    CSRFError: "This page had expired, so nothing was done.",
    RequestEntityTooLarge: f"An upload can be at most {MOST_UPLOAD_BYTES // 10**6} MB.",
}


def explain(app: Flask) -> None:
    app.register_error_handler(SigedgeError, _refused)
    app.register_error_handler(StorageError, _out_of_order)
    app.register_error_handler(HTTPException, _bad_request)
    app.register_error_handler(SecurityError, _wrong_host)


def sentence(error: SigedgeError) -> str:
    """The library words its errors for a terminal."""
    text = str(error).rstrip(".")
    return f"{text[:1].upper()}{text[1:]}."


def _refused(error: SigedgeError) -> ResponseReturnValue:
    return _page("Try again", sentence(error)), 409 if isinstance(error, CaptureError) else 400


def _out_of_order(error: StorageError) -> ResponseReturnValue:
    current_app.logger.error("%s", error)  # it names folders, which the public need not see
    return _page("Out of order", "The records cannot be used. Please tell a member of staff."), 503


def _bad_request(error: HTTPException) -> ResponseReturnValue:
    return _page("Try again", _EXPLANATIONS.get(type(error), f"{error.name}.")), error.code or 500


def _wrong_host(error: SecurityError) -> Response:
    return Response("The kiosk answers only as localhost or 127.0.0.1.\n", 400, mimetype="text/plain")


def _page(heading: str, advice: str) -> str:
    return render_template("result.html", outcome="retry", heading=heading, advice=advice)
