"""The kiosk: a Flask application over a case base and a capture client, with no rules of its own."""

from sigedge_web.app import create_app

__all__ = ["create_app"]
