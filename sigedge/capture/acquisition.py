"""Keep one camera or scanner working, whatever befalls it, and choose the picture for each request."""

import logging
import math
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import closing
from typing import NamedTuple

import numpy as np

from sigedge.arrays import Pixels
from sigedge.capture.frames import CapturedPaper, FrameView, encode_preview
from sigedge.capture.source import Opener, Picture, Source
from sigedge.capture.status import CaptureError, CaptureState, CaptureStatus, Kind
from sigedge.language import public

LAPSE_SECONDS = 5.0  # long enough to check one signature and load the next page

STILL_SECONDS = 0.2
SETTLING_SECONDS = 5.0  # how long a capture waits for the paper to lie still
ADJUSTING_SECONDS = 7.0  # a focus scan of 60 frames in dim light. After that, a camera is only hunting

FRAME_SECONDS = 1 / 15
FIRST_RETRY_SECONDS, LONGEST_RETRY_SECONDS = 0.25, 2.0
_log = logging.getLogger(__name__)


class WaitingClient:
    """Whether a client is waiting for paper, and since when."""

    def __init__(self) -> None:
        self.since = self._renewed = -math.inf

    def renew(self) -> None:
        now = time.monotonic()
        if not self.is_waiting():
            self.since = now
        self._renewed = now

    def release(self) -> None:
        self._renewed = -math.inf

    def is_waiting(self) -> bool:
        return time.monotonic() - self._renewed < LAPSE_SECONDS


class Trigger(ABC):
    """Which picture answers a request. Times are monotonic, and the caller keeps threads apart."""

    def __init__(self, source: Source, captured: CapturedPaper) -> None:
        self.source, self._captured = source, captured

    @abstractmethod
    def wants_picture(self) -> bool: ...

    @abstractmethod
    def receive(self, picture: Picture | None, begun: float) -> None: ...

    @abstractmethod
    def state(self) -> CaptureState: ...

    @abstractmethod
    def take(self, asked: float) -> Picture | None:
        """The picture for a request made at `asked`, or None while it is still to come."""

    def view(self) -> FrameView | None:
        return None


class _Frame(NamedTuple):
    pixels: Pixels
    view: FrameView
    begun: float


class CameraTrigger(Trigger):
    def __init__(self, source: Source, captured: CapturedPaper) -> None:
        super().__init__(source, captured)
        self._latest: _Frame | None = None
        self._last_movement: _Frame | None = None
        self._state = CaptureState.MOVING
        self._has_settled = False
        self._last_change = -math.inf  # of the view, the exposure or the focus

    def wants_picture(self) -> bool:
        return True

    def receive(self, picture: Picture | None, begun: float) -> None:
        if not isinstance(picture, np.ndarray):
            raise TypeError("a camera gives pixels")
        self._latest = frame = _Frame(picture, FrameView(picture), begun)
        if self._last_movement is None or frame.view.differs_from(self._last_movement.view):
            self._last_movement = frame
        still_for = begun - self._last_movement.begun
        if self._last_movement is frame or (self.source.is_adjusting and still_for < ADJUSTING_SECONDS):
            self._last_change, self._state = begun, CaptureState.MOVING
        elif self._state == CaptureState.MOVING and begun - self._last_change >= max(
            STILL_SECONDS, self.source.reaction_seconds
        ):
            self._state = self._judge(frame.view)

    def state(self) -> CaptureState:
        return self._state

    def take(self, asked: float) -> Picture | None:
        if self._latest and self._latest.begun >= asked and self._state != CaptureState.MOVING:
            self._captured.use(self._latest.view)
            self._state = CaptureState.USED
            return self._latest.pixels
        if self._last_movement and self._last_movement.begun - asked > SETTLING_SECONDS:
            raise CaptureError(public("The paper is moving. Lay it flat and let go of it."))
        return None

    def view(self) -> FrameView | None:
        return self._latest.view if self._latest else None

    def _judge(self, view: FrameView) -> CaptureState:
        if not self._has_settled:  # nobody knows whose paper lay here before the camera opened
            self._has_settled = True
            self._captured.ignore(view)
        if self._captured.is_used(view):
            return CaptureState.USED
        self._captured.may_be_in_view = False
        return (
            CaptureState.ARRIVED
            if view.holds_paper() and not self._captured.is_useless(view)
            else CaptureState.WAITING
        )


class PageTrigger(Trigger):
    """A feeder is read while a client waits for paper, and a flatbed only for a capture."""

    def __init__(self, source: Source, captured: CapturedPaper, client: WaitingClient) -> None:
        super().__init__(source, captured)
        self._client = client
        self._page: Picture | None = None
        self._asked = self._last_read = -math.inf

    def wants_picture(self) -> bool:
        is_awaited = self.source.kind == Kind.FEEDER and self._client.is_waiting()
        return self.state() == CaptureState.WAITING and (is_awaited or self._asked > self._last_read)

    def receive(self, picture: Picture | None, begun: float) -> None:
        self._page, self._last_read = picture, begun

    def state(self) -> CaptureState:
        if self._page is not None and (self._last_read < self._client.since or not self._client.is_waiting()):
            self._page = None  # whoever it was meant for has gone
            self.source.dropped += 1
        return CaptureState.WAITING if self._page is None else CaptureState.ARRIVED

    def take(self, asked: float) -> Picture | None:
        if self.state() == CaptureState.WAITING:
            if self._last_read >= asked:
                raise CaptureError(public("No paper has arrived. Feed it in and try again."))
            self._asked = asked
            return None
        page, self._page, self._asked = self._page, None, -math.inf
        if self.source.kind == Kind.FLATBED and isinstance(page, np.ndarray):
            self._captured.use(FrameView(page))
        return page


class Acquisition:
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
        self._captured, self._client = CapturedPaper(), WaitingClient()
        self._stop = threading.Event()
        self._trigger: Trigger | None = None
        self._fault: str | None = public("Looking for the camera or scanner.")
        self._last_progress = time.monotonic()
        self._dropped = self._newly_dropped = self._counted = 0

    def run(self, stop: threading.Event) -> None:
        """The recovery loop: after any failure, close the device, wait a little and open it again."""
        self._stop, delay = stop, FIRST_RETRY_SECONDS
        while not stop.is_set():
            try:
                with closing(self._open_source()) as source:
                    self._read_from(source)
            except Exception as error:  # drivers raise whatever they like
                delay = min(2 * delay, LONGEST_RETRY_SECONDS) if self._fault else FIRST_RETRY_SECONDS
                self._report(error)
                stop.wait(delay)

    def watch(self) -> CaptureStatus:
        with self._changed:
            self._client.renew()
            return self.look()

    def look(self) -> CaptureStatus:
        with self._changed:
            try:
                trigger = self._working_trigger()
            except CaptureError as fault:
                return CaptureStatus(CaptureState.FAULT, None, str(fault), self._dropped, self._newly_dropped)
            return CaptureStatus(
                trigger.state(), trigger.source.kind, None, self._dropped, self._newly_dropped
            )

    def capture(self) -> Picture:
        asked = time.monotonic()
        with self._changed:
            while True:
                self._client.renew()
                if (picture := self._working_trigger().take(asked)) is not None:
                    self._newly_dropped = 0
                    return picture
                self._changed.wait(0.25)

    def withdraw(self) -> None:
        with self._changed:
            self._captured.withdraw_last()

    def preview(self, veiled: bool) -> bytes:
        """Captured paper may have become a specimen, so it stays veiled until it has left."""
        with self._changed:
            trigger = self._working_trigger()
            if (view := trigger.view()) is None:
                raise CaptureError(public("This device has no preview."))
            veiled = veiled or self._captured.may_be_in_view or trigger.state() == CaptureState.USED
        return encode_preview(view, veiled)

    def seconds_overdue(self) -> float:
        """How much longer than it should the device has been taking over one call."""
        trigger = self._trigger
        return time.monotonic() - self._last_progress - (trigger.source if trigger else Source).patience

    def _read_from(self, source: Source) -> None:
        trigger = (
            CameraTrigger(source, self._captured)
            if source.kind == Kind.CAMERA
            else PageTrigger(source, self._captured, self._client)
        )
        with self._changed:
            self._trigger, self._counted = trigger, source.dropped
        while True:
            self._last_progress = begun = time.monotonic()
            self._step(trigger, begun)
            if self._stop.wait(max(0.0, begun + self._frame_seconds - time.monotonic())):
                return
            if self._is_outdated():
                raise CaptureError(public("Changing to another camera or scanner."))

    def _step(self, trigger: Trigger, begun: float) -> None:
        with self._changed:
            is_wanted = trigger.wants_picture()
        picture = trigger.source.read() if is_wanted else None
        if not is_wanted:
            trigger.source.idle()
        with self._changed:
            if is_wanted:
                trigger.receive(picture, begun)
            self._count_dropped(trigger.source)
            if self._fault:
                _log.info("The %s is ready.", trigger.source.kind)
            self._fault = None
            self._changed.notify_all()

    def _count_dropped(self, source: Source) -> None:
        """The totals outlast the source, which is opened again after every fault."""
        if more := source.dropped - self._counted:
            self._counted = source.dropped
            self._dropped += more
            self._newly_dropped += more
            _log.warning("Nobody was waiting for a scan, so it was dropped (%d so far).", self._dropped)

    def _working_trigger(self) -> Trigger:
        if self._stop.is_set():
            raise CaptureError(public("The camera program has stopped."))
        if self._fault or self._trigger is None:
            raise CaptureError(self._fault)
        if self.seconds_overdue() > 0:
            raise CaptureError(public("The camera or scanner is not responding. Check its cable."))
        return self._trigger

    def _report(self, error: Exception) -> None:
        is_expected = isinstance(error, CaptureError)
        fault = str(error) if is_expected else public("The camera or scanner failed. Check its cable.")
        with self._changed:
            if fault != self._fault:
                cause = error.__cause__ if is_expected else error
                _log.warning("%s%s", fault, f" ({cause!r})" if cause else "")
            self._trigger, self._fault, self._last_progress = None, fault, time.monotonic()
            self._changed.notify_all()
