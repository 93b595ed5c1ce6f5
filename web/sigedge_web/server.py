"""Serve the kiosk to this machine only."""

import logging
import socket
from collections.abc import Callable
from contextlib import closing
from http.client import HTTPConnection
from wsgiref.types import WSGIApplication

from waitress.server import create_server

from sigedge import InvalidInputError, watchdog
from sigedge.appliance.service import is_appliance
from sigedge_web.access import MOST_BULK_BYTES
from sigedge_web.appliance import screen

LOOPBACK = "127.0.0.1"
_LONGEST_JOB_SECONDS = 4 * 3600  # a sync or a restore keeps the case base to itself


def serve(app: WSGIApplication, port: int, announce: Callable[[str], object]) -> None:
    """Run until Ctrl-C. `announce` is given the address, which for port 0 has a free port in it."""
    with _listener(port) as listener:
        logging.getLogger("waitress.queue").setLevel(
            logging.ERROR
        )  # a request that waits its turn is no news
        # Above the application's limit, so that an upload a little too large gets a page that explains.
        server = create_server(
            screen.fitted(app) if is_appliance() else app,
            sockets=[listener],
            threads=8,
            max_request_body_size=2 * MOST_BULK_BYTES,
        )
        port = listener.getsockname()[1]
        announce(f"http://{LOOPBACK}:{port}/")
        with watchdog.watching(lambda: _ask_for_start_page(port), busy_seconds=_LONGEST_JOB_SECONDS):
            server.run()


def _ask_for_start_page(port: int) -> None:
    """Any answer will do: a page that explains a fault is the server working."""
    with closing(HTTPConnection(LOOPBACK, port)) as connection:
        connection.request("HEAD", "/")
        connection.getresponse()


def _listener(port: int) -> socket.socket:
    try:
        return socket.create_server((LOOPBACK, port))
    except OSError as error:
        cause = (error.strerror or "").partition(" (")[0]
        raise InvalidInputError(
            f"cannot listen on port {port}: {cause}; choose another with --port"
        ) from error
