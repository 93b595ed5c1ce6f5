"""Who may reach a route. Each is closed to all but signed-in staff, unless it is listed here."""

import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeVar

from flask import Blueprint, Flask, current_app, g, request, session
from werkzeug.exceptions import NotFound, Unauthorized

from sigedge.confirming import Shown
from sigedge.errors import NotAllowedError, StaleError
from sigedge.jobs import Job
from sigedge.language import _
from sigedge.people import service as people
from sigedge.roles import Permission, Staff
from sigedge.staff import service as staff
from sigedge.staff.accounts import Account
from sigedge_web.sessions import Visit
from sigedge_web.state import case_base, kiosk

PUBLIC = {
    "static",
    "public.start",
    "public.watch",
    "public.preview",
    "public.check",
    "signing_in.form",
    "signing_in.sign_in",
    "signing_in.sign_out",
    "signing_in.first_admin",
    "signing_in.staff_display",
    "box.claim",
    "backups.empty_device",
    "backups.replacing",
    "setting_up.empty_device",
    "demo.put_down",
    "demo.choose_job",
}
STAFF_DISPLAY = "sigedge-staff-display"
MOST_PUBLIC_BYTES, MOST_UPLOAD_BYTES, MOST_BULK_BYTES = 8_000, 40_000_000, 500_000_000
MOST_FILES = 1000

View = TypeVar("View", bound=Callable[..., Any])


def requires(permission: Permission) -> Callable[[View], View]:
    """Refuse before the request's body is read. Like the two below, it goes under the route's decorator."""
    return lambda view: _marked(view, permission=permission)


def polling(view: View) -> View:
    """A script calls this by itself, so it does not keep anybody signed in."""
    return _marked(view, is_polling=True)


def bulk_uploads(view: View) -> View:
    return _marked(view, most_bytes=MOST_BULK_BYTES)


def only_for(job: Job, blueprint: Blueprint) -> Blueprint:
    """On a device that is set to another job, the blueprint's pages do not exist."""

    @blueprint.before_request
    def require_job() -> None:
        if kiosk().job() != job:
            raise NotFound

    return blueprint


def signed_in() -> Staff:
    return visit().account.staff


@dataclass(frozen=True)
class Quotation:
    """Wraps what is not text but may name anybody all the same, so that `scratch` drops it likewise."""

    content: Any


def scratch() -> dict[str, Any]:
    """Memory for work under way. It is this sign-in's alone, and goes when that ends.

    Plain text in it, such as the words of a search, may name anybody, so it goes at any erasure too.
    """
    held = visit()
    if held.latest_erasure != (latest := people.latest_erasure(case_base())):
        held.latest_erasure = latest
        _drop_text(held.scratch)
    return held.scratch


def _drop_text(memory: dict[str, Any]) -> None:
    for key, value in list(memory.items()):
        if isinstance(value, str | Quotation):
            memory.pop(key, None)
        elif isinstance(value, dict):
            _drop_text(value)


def with_colleague() -> Staff:
    """Whoever is signed in, approved by whoever filled in the macro `second_member`."""
    name, password = request.form.get("second_name", ""), request.form.get("second_password", "")
    if not name.strip():
        raise NotAllowedError("a second member of staff must give their name and password")
    return staff.with_approval(case_base(), signed_in(), name, password)


def acting_staff() -> Staff:
    """Whoever is signed in, with any colleague whom they called over."""
    return with_colleague() if request.form.get("second_name") else signed_in()


def shown() -> Shown:
    """The facts that the page gave to the macro `shown`."""
    with suppress(ValueError, RecursionError):
        facts = json.loads(request.form.get("shown", ""))
        if isinstance(facts, dict) and all(isinstance(each, str) for each in facts.values()):
            return facts
    raise StaleError(_("This page was out of date, so nothing was done. Look at it again."))


def visit() -> Visit:
    found: Visit | None = g.get("visit")
    if found is None:
        raise Unauthorized
    return found


def sign_in(account: Account) -> None:
    sign_out("signed in again")
    session["visit"] = kiosk().sessions.begin(account)


def sign_out(cause: str) -> None:
    token = session.get("visit")
    for name in set(session) - {"csrf_token"}:
        del session[name]
    if token:
        kiosk().staff_at_camera.release()
        kiosk().sessions.end(token, cause)


def is_staff_display() -> bool:
    """It has a cookie of its own, because a restart voids the session. It grants nothing."""
    return STAFF_DISPLAY in request.cookies


def permission_for(endpoint: str) -> Permission | None:
    return getattr(current_app.view_functions[endpoint], "permission", None)


def may_open(endpoint: str) -> bool:
    return (permission := permission_for(endpoint)) is None or signed_in().may(permission)


def guard(app: Flask) -> None:
    """Before anything reads the body of a request."""
    app.config["MAX_CONTENT_LENGTH"] = MOST_PUBLIC_BYTES
    app.config["MAX_FORM_PARTS"] = MOST_FILES + 100  # the form's other fields count too
    app.before_request(_admit)


def _admit() -> None:
    if request.endpoint in PUBLIC:
        return
    g.visit = kiosk().sessions.find(session.get("visit", ""))
    if request.endpoint is None:
        return
    view = current_app.view_functions[request.endpoint]
    by = signed_in()
    if permission := permission_for(request.endpoint):
        by.require(permission)
    request.max_content_length = getattr(view, "most_bytes", MOST_UPLOAD_BYTES)
    if not (getattr(view, "is_polling", False) or "polling" in request.args):
        visit().renew()


def _marked(view: View, **marks: object) -> View:
    vars(view).update(marks)
    return view
