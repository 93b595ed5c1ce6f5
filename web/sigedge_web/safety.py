"""What guards every route."""

import secrets

from flask import Flask, Response
from flask_wtf import CSRFProtect

MOST_UPLOAD_BYTES = 40_000_000

_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": (
        "default-src 'none'; img-src 'self'; script-src 'self'; style-src 'self'; connect-src 'self'; "
        "form-action 'self'; frame-ancestors 'none'; base-uri 'none'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def protect(app: Flask) -> None:
    app.config.update(
        SECRET_KEY=secrets.token_bytes(32),  # nothing in a session needs to outlive the process
        SESSION_COOKIE_NAME="sigedge",
        SESSION_COOKIE_SAMESITE="Strict",
        TRUSTED_HOSTS=["127.0.0.1", "localhost"],
        MAX_CONTENT_LENGTH=MOST_UPLOAD_BYTES,
        MAX_FORM_PARTS=20,
        WTF_CSRF_TIME_LIMIT=None,  # a page may stand open all day
    )
    CSRFProtect(app)
    app.after_request(_with_headers)


def _with_headers(response: Response) -> Response:
    response.headers.update(_HEADERS)
    return response
