"""Serve a source on a Unix socket that only the owner of the home folder can reach."""

import fcntl
import os
import socket
import socketserver
import threading
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from sigedge import watchdog
from sigedge.capture import protocol
from sigedge.capture.acquisition import Acquisition
from sigedge.capture.source import Picture
from sigedge.capture.status import CaptureError

_CLIENT_SECONDS = 10
_STUCK_SECONDS = 60
_CLOSING_SECONDS = 3


def serve(home: Path, acquisition: Acquisition, stop: threading.Event) -> None:
    """Run until `stop` is set or an exception, such as Ctrl-C's, interrupts."""
    with _listening(home, acquisition) as server, watchdog.watching(lambda: _ping(home)):
        device = threading.Thread(target=acquisition.run, args=[stop], daemon=True)
        device.start()
        try:
            while not stop.is_set():
                server.handle_request()
                if acquisition.seconds_overdue() > _STUCK_SECONDS:  # only ending the process frees the device
                    raise CaptureError("the device's driver is stuck: start the capture daemon again")
        finally:
            stop.set()
            device.join(_CLOSING_SECONDS)


def _ping(home: Path) -> None:
    """Unlike the client, it takes a missing camera for an answer, and silence for none."""
    with socket.socket(socket.AF_UNIX) as connection, protocol.socket_address(home) as address:
        connection.connect(address)
        protocol.send(connection, {"do": "look"})
        protocol.receive(connection)


class _Server(socketserver.UnixStreamServer):
    request_queue_size = 64
    timeout = 0.1

    def __init__(self, address: str, acquisition: Acquisition) -> None:
        self._workers = ThreadPoolExecutor(16)  # a new thread for each request leaks a little inside OpenCV
        super().__init__(address, socketserver.BaseRequestHandler)
        self._acquisition = acquisition

    def process_request(self, request: Any, client_address: object) -> None:
        # Asking for the result logs a failure that the pool would otherwise swallow.
        self._workers.submit(self._handle, request).add_done_callback(Future.result)

    def server_close(self) -> None:
        super().server_close()
        self._workers.shutdown(wait=False)

    def _handle(self, request: socket.socket) -> None:
        request.settimeout(_CLIENT_SECONDS)
        with request, suppress(OSError):  # the client has gone
            try:
                protocol.send(request, *self._answer(protocol.receive(request)[0]))
            except CaptureError as error:
                protocol.send(request, {"error": str(error)})

    def _answer(self, request: dict[str, Any]) -> tuple[dict[str, Any], Picture]:
        match request:
            case {"do": "watch"}:
                return asdict(self._acquisition.watch()), b""
            case {"do": "look"}:
                return asdict(self._acquisition.look()), b""
            case {"do": "capture"}:
                return {}, self._acquisition.capture()
            case {"do": "preview", "veiled": bool(veiled)}:
                return {}, self._acquisition.preview(veiled)
            case {"do": "withdraw"}:
                self._acquisition.withdraw()
                return {}, b""
        raise CaptureError(protocol.OTHER_VERSION)


@contextmanager
def _listening(home: Path, acquisition: Acquisition) -> Iterator[_Server]:
    with ExitStack() as stack:
        try:
            lock = _private_folder(home)
            stack.callback(os.close, lock)
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            address = Path(stack.enter_context(protocol.socket_address(home)))
            address.unlink(missing_ok=True)  # left by a daemon that was killed
            server = stack.enter_context(_Server(str(address), acquisition))
            stack.callback(address.unlink, missing_ok=True)
        except BlockingIOError as error:
            raise CaptureError(f"a capture daemon is already running for {home}") from error
        except OSError as error:
            raise CaptureError(f"cannot make the capture socket in {home}: {error.strerror}") from error
        yield server


def _private_folder(home: Path) -> int:
    folder = protocol.socket_folder(home)
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder.mkdir(mode=0o700, exist_ok=True)
    folder.chmod(0o700)
    return os.open(folder, os.O_RDONLY)
