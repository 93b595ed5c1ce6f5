"""Keep one device working, whatever befalls it, and answer requests from other threads."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import closing

from sigedge.capture.attention import Attention
from sigedge.capture.desks import CameraDesk, Desk, PageDesk
from sigedge.capture.history import History
from sigedge.capture.preview import encode_preview
from sigedge.capture.source import Opener, Picture, Source
from sigedge.capture.status import CaptureError, Kind, State, Status
from sigedge.language import public

FRAME_SECONDS = 1 / 15
FIRST_RETRY_SECONDS, LONGEST_RETRY_SECONDS = 0.25, 2.0
_log = logging.getLogger(__name__)


class Station:
    def __init__(
        self,
        open_source: Opener,
        frame_seconds: float = FRAME_SECONDS,
        is_outdated: Callable[[], bool] = lambda: False,
    ) -> None:
        """Once `is_outdated` says so, the source is closed and `open_source` is called again."""
        self._is_outdated = is_outdated
        self._open_source, self._frame_seconds = open_source, frame_seconds
        self._changed = threading.Condition()
        self._history, self._attention = History(), Attention()
        self._stop = threading.Event()
        self._desk: Desk | None = None
        self._fault: str | None = public("Looking for the camera or scanner.")
        self._last_progress = time.monotonic()

    def run(self, stop: threading.Event) -> None:
        """The recovery loop: after any failure, close the device, wait a little and open it again."""
        self._stop, delay = stop, FIRST_RETRY_SECONDS
        while not stop.is_set():
            try:
                with closing(self._open_source()) as source:
                    self._attend(source)
            except Exception as error:  # drivers raise whatever they like
                delay = min(2 * delay, LONGEST_RETRY_SECONDS) if self._fault else FIRST_RETRY_SECONDS
                self._report(error)
                stop.wait(delay)

    def watch(self) -> Status:
        with self._changed:
            self._attention.renew()
            return self.look()

    def look(self) -> Status:
        with self._changed:
            try:
                desk = self._working_desk()
            except CaptureError as fault:
                return Status(State.FAULT, fault=str(fault))
            return Status(desk.state(), desk.source.kind)

    def capture(self) -> Picture:
        asked = time.monotonic()
        with self._changed:
            while True:
                self._attention.renew()
                if (picture := self._working_desk().take(asked)) is not None:
                    return picture
                self._changed.wait(0.25)

    def withdraw(self) -> None:
        with self._changed:
            self._history.withdraw_last()

    def preview(self, veiled: bool) -> bytes:
        """Captured paper may have become a specimen, so it stays veiled until it has left."""
        with self._changed:
            desk = self._working_desk()
            if (view := desk.view()) is None:
                raise CaptureError(public("This device has no preview."))
            veiled = veiled or self._history.may_be_in_view or desk.state() == State.USED
        return encode_preview(view, veiled)

    def seconds_overdue(self) -> float:
        """How much longer than it should the device has been taking over one call."""
        desk = self._desk
        return time.monotonic() - self._last_progress - (desk.source if desk else Source).patience

    def _attend(self, source: Source) -> None:
        desk = (
            CameraDesk(source, self._history)
            if source.kind == Kind.CAMERA
            else PageDesk(source, self._history, self._attention)
        )
        with self._changed:
            self._desk = desk
        while True:
            self._last_progress = begun = time.monotonic()
            self._step(desk, begun)
            if self._stop.wait(max(0.0, begun + self._frame_seconds - time.monotonic())):
                return
            if self._is_outdated():
                raise CaptureError(public("Changing to another source."))

    def _step(self, desk: Desk, begun: float) -> None:
        with self._changed:
            is_wanted = desk.wants_picture()
        picture = desk.source.read() if is_wanted else None
        if not is_wanted:
            desk.source.idle()
        with self._changed:
            if is_wanted:
                desk.receive(picture, begun)
            if self._fault:
                _log.info("The %s is ready.", desk.source.kind)
            self._fault = None
            self._changed.notify_all()

    def _working_desk(self) -> Desk:
        if self._stop.is_set():
            raise CaptureError(public("The capture service has stopped."))
        if self._fault or self._desk is None:
            raise CaptureError(self._fault)
        if self.seconds_overdue() > 0:
            raise CaptureError(public("The camera or scanner is not responding. Check its cable."))
        return self._desk

    def _report(self, error: Exception) -> None:
        is_expected = isinstance(error, CaptureError)
        fault = str(error) if is_expected else public("The camera or scanner failed. Check its cable.")
        with self._changed:
            if fault != self._fault:
                cause = error.__cause__ if is_expected else error
                _log.warning("%s%s", fault, f" ({cause!r})" if cause else "")
            self._desk, self._fault, self._last_progress = None, fault, time.monotonic()
            self._changed.notify_all()
