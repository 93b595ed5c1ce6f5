"""Ask the capture daemon for pictures."""

import os
import socket
from contextlib import suppress
from pathlib import Path
from typing import Any

from sigedge.capture import protocol
from sigedge.capture.source import Picture
from sigedge.capture.status import CaptureError, CaptureState, CaptureStatus, Kind
from sigedge.language import public

_ANSWER_SECONDS = 3
_CAPTURE_SECONDS = 180  # longer than the daemon lets a scan take


class CaptureClient:
    """Each call is a connection of its own, so either side can restart, and threads may share a client."""

    def __init__(self, home: str | os.PathLike[str]) -> None:
        self._home = Path(home).expanduser()

    def watch(self) -> CaptureStatus:
        """Say that paper is awaited, and learn whether it has arrived. A missing daemon is a fault too."""
        return self._status("watch")

    def look(self) -> CaptureStatus:
        """As `watch`, but nothing is awaited, so a feeder takes in no page."""
        return self._status("look")

    def capture(self) -> Picture:
        """A whole picture of still paper that has not been captured yet. Raises CaptureError."""
        return self._ask({"do": "capture"}, _CAPTURE_SECONDS)[1]

    def withdraw(self) -> None:
        """The last capture held no usable signature: let the same paper be captured again."""
        with suppress(CaptureError):  # a daemon that restarts has forgotten the paper anyway
            self._ask({"do": "withdraw"})

    def preview(self, *, veiled: bool = False) -> bytes:
        """A small JPEG of what the camera sees. A veiled one shows the paper but not the strokes."""
        return bytes(self._ask({"do": "preview", "veiled": veiled})[1])

    def _status(self, request: str) -> CaptureStatus:
        try:
            answer = self._ask({"do": request})[0]
            state, kind = CaptureState(answer["state"]), answer["kind"] and Kind(answer["kind"])
            return CaptureStatus(state, kind, answer["fault"], answer["dropped"], answer["newly_dropped"])
        except CaptureError as fault:
            return CaptureStatus(CaptureState.FAULT, fault=str(fault))
        except (KeyError, ValueError):
            return CaptureStatus(CaptureState.FAULT, fault=protocol.OTHER_VERSION)

    def _ask(
        self, request: dict[str, Any], seconds: float = _ANSWER_SECONDS
    ) -> tuple[dict[str, Any], Picture]:
        try:
            with socket.socket(socket.AF_UNIX) as connection, protocol.socket_address(self._home) as address:
                connection.settimeout(seconds)
                connection.connect(address)
                protocol.send(connection, request)
                answer, picture = protocol.receive(connection)
        except TimeoutError as error:
            raise CaptureError(public("The camera program is not responding.")) from error
        except OSError as error:
            raise CaptureError(public("The camera program is not running.")) from error
        if "error" in answer:
            raise CaptureError(answer["error"])
        return answer, picture
