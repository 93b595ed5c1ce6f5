"""Every failure as one plain line, on a page that leads somewhere."""

from collections.abc import Iterator
from contextlib import contextmanager

from flask import Flask, Response, current_app, flash, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_wtf.csrf import CSRFError
from werkzeug.datastructures import ImmutableMultiDict
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge, SecurityError, Unauthorized

from sigedge import SigedgeError, StorageError
from sigedge.capture.status import CaptureError
from sigedge.checks.lockout import PausedError
from sigedge.errors import NotAllowedError, StaleError
from sigedge.language import _, public
from sigedge_web import access
from sigedge_web.language import sentence
from sigedge_web.public.outcome import Outcome, page

RESCUE_SWITCH = "sigedge.switch"  # in the environment of a request, under `sigedge serve`


def explain(app: Flask) -> None:
    app.register_error_handler(SigedgeError, _refused)
    app.register_error_handler(StorageError, _out_of_order)
    app.register_error_handler(HTTPException, _bad_request)
    app.register_error_handler(Unauthorized, _not_signed_in)
    app.register_error_handler(SecurityError, _wrong_host)
    app.after_request(_with_status_of_refusal)


@contextmanager
def as_notice(file: str = "") -> Iterator[None]:
    """A refusal ends the block and becomes a notice, on the form shown again or wherever you redirect."""
    try:
        yield
    except StorageError:
        raise
    except SigedgeError as error:
        flash(sentence(error, file), "problem")
        g.refusal = _status(error)


@contextmanager
def starting_again() -> Iterator[None]:
    """An edit form that is out of date is shown again with what is there now, and not what was typed."""
    try:
        yield
    except StaleError:
        request.form = ImmutableMultiDict()
        raise


def _with_status_of_refusal(response: Response) -> Response:
    if response.status_code == 200:
        response.status_code = g.get("refusal", 200)
    return response


def _status(error: SigedgeError) -> int:
    return (
        403
        if isinstance(error, NotAllowedError)
        else 409
        if isinstance(error, CaptureError | PausedError | StaleError)
        else 400
    )


def _refused(error: SigedgeError) -> ResponseReturnValue:
    return _page(sentence(error)), _status(error)


def _out_of_order(error: StorageError) -> ResponseReturnValue:
    if (switch := request.environ.get(RESCUE_SWITCH)) and switch.takes_over(error):
        return redirect(url_for("public.start"), 303)
    current_app.logger.error("%s", error)
    # The error names folders, which the public need not see.
    advice = _(public("The records cannot be used. Please tell a member of staff."))
    return page(
        Outcome("retry", _(public("Out of order")), sentence(error) if g.get("visit") else advice)
    ), 503


def _bad_request(error: HTTPException) -> ResponseReturnValue:
    if request.blueprint == "signing_in":  # a staff display may have stood open across a restart
        flash(_explanation(error), "problem")
        return redirect(url_for("signing_in.form"), 303)
    return _page(_explanation(error)), error.code or 500


def _explanation(error: HTTPException) -> str:
    if isinstance(error, CSRFError):
        return _(public("This page was open for too long, so nothing was done."))
    if isinstance(error, RequestEntityTooLarge) and g.get("visit"):
        megabytes = (request.max_content_length or 0) // 10**6
        return _(public("An upload can be at most %(size)d MB, in at most 1,000 files."), size=megabytes)
    return (
        _(public("This page does not exist.")) if error.code == 404 else _(public("That could not be done."))
    )


def _not_signed_in(error: Unauthorized) -> ResponseReturnValue:
    if "polling" in request.args:
        return "", 401
    access.sign_out("idle")  # what the cookie still holds, such as a notice, is not for whoever comes next
    return redirect(url_for("signing_in.form"), 303)


def _wrong_host(error: SecurityError) -> Response:
    return Response("The kiosk answers only as localhost or 127.0.0.1.\n", 400, mimetype="text/plain")


def _page(advice: str) -> str:
    if g.get("visit"):
        return render_template("problem.html", advice=advice)
    return page(Outcome("retry", _(public("Try again")), advice))
