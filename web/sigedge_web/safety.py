"""What guards every route against other pages, other hosts and the browser's own memory."""

import secrets
from typing import Any

from flask import Flask, Request, Response, request
from flask.sessions import SecureCookieSession, SecureCookieSessionInterface
from flask_wtf import CSRFProtect
from itsdangerous import BadSignature

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; img-src 'self'; script-src 'self'; style-src 'self'; connect-src 'self'; "
        "form-action 'self'; frame-ancestors 'none'; base-uri 'none'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class _UndatedSessions(SecureCookieSessionInterface):
    """Flask voids a cookie that seems 31 days old, or to come from the future, as after setting a clock."""

    def open_session(self, app: Flask, request: Request) -> SecureCookieSession:
        serializer = self.get_signing_serializer(app)
        assert serializer
        try:
            return self.session_class(serializer.loads(request.cookies.get(self.get_cookie_name(app), "")))
        except BadSignature:
            return self.session_class()


def protect(app: Flask) -> None:
    app.session_interface = _UndatedSessions()
    app.config.update(
        SECRET_KEY=secrets.token_bytes(32),  # nothing in a session needs to outlive the process
        SESSION_COOKIE_NAME="sigedge",
        SESSION_COOKIE_SAMESITE="Strict",
        TRUSTED_HOSTS=["127.0.0.1", "localhost"],
        WTF_CSRF_TIME_LIMIT=None,  # a page may stand open all day
    )
    CSRFProtect(app)
    app.after_request(_with_headers)
    run = secrets.token_hex(4)

    @app.url_defaults
    def outdate_static_files_at_a_restart(endpoint: str, values: dict[str, Any]) -> None:
        if endpoint == "static":
            values["run"] = run


def _with_headers(response: Response) -> Response:
    response.headers.update(_HEADERS)
    if request.endpoint != "static":
        response.headers["Cache-Control"] = "no-store"
    elif "run" in request.args:
        response.headers["Cache-Control"] = "max-age=86400"
    return response
