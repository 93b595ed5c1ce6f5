"""Serve the kiosk to this machine only."""

import logging
import socket
from collections.abc import Callable

from flask import Flask
from waitress.server import create_server

from sigedge import InvalidInputError
from sigedge_web.safety import MOST_UPLOAD_BYTES

LOOPBACK = "127.0.0.1"


def serve(app: Flask, port: int, announce: Callable[[str], object]) -> None:
    """Run until Ctrl-C. `announce` is given the address, which for port 0 has a free port in it."""
    with _listener(port) as listener:
        logging.getLogger("waitress.queue").setLevel(
            logging.ERROR
        )  # a request that waits its turn is no news
        # Above the application's limit, so that an upload a little too large gets a page that explains.
        server = create_server(
            app, sockets=[listener], threads=8, max_request_body_size=4 * MOST_UPLOAD_BYTES
        )
        announce(f"http://{LOOPBACK}:{listener.getsockname()[1]}/")
        server.run()


def _listener(port: int) -> socket.socket:
    try:
        return socket.create_server((LOOPBACK, port))
    except OSError as error:
        cause = (error.strerror or "").partition(" (")[0]
        raise InvalidInputError(
            f"cannot listen on port {port}: {cause}; choose another with --port"
        ) from error
