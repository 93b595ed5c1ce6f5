"""Which picture answers a request: one rule for a stream of frames, another for single pages."""

import math
import time
from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from sigedge.arrays import Pixels
from sigedge.capture.attention import Attention
from sigedge.capture.history import History
from sigedge.capture.source import Picture, Source
from sigedge.capture.status import CaptureError, Kind, State
from sigedge.capture.view import View
from sigedge.language import public

STILL_SECONDS = 0.2
SETTLING_SECONDS = 5.0  # how long a capture waits for the paper to lie still


class Desk(ABC):
    """Times are monotonic. The caller keeps threads apart."""

    def __init__(self, source: Source, history: History) -> None:
        self.source, self._history = source, history

    @abstractmethod
    def wants_picture(self) -> bool: ...

    @abstractmethod
    def receive(self, picture: Picture | None, begun: float) -> None: ...

    @abstractmethod
    def state(self) -> State: ...

    @abstractmethod
    def take(self, asked: float) -> Picture | None:
        """The picture for a request made at `asked`, or None while it is still to come."""

    def view(self) -> View | None:
        return None


class _Frame(NamedTuple):
    pixels: Pixels
    view: View
    begun: float


class CameraDesk(Desk):
    def __init__(self, source: Source, history: History) -> None:
        super().__init__(source, history)
        self._latest: _Frame | None = None
        self._last_movement: _Frame | None = None
        self._state = State.MOVING
        self._has_settled = False

    def wants_picture(self) -> bool:
        return True

    def receive(self, picture: Picture | None, begun: float) -> None:
        if not isinstance(picture, np.ndarray):
            raise TypeError("a camera gives pixels")
        self._latest = frame = _Frame(picture, View(picture), begun)
        if self._last_movement is None or frame.view.differs_from(self._last_movement.view):
            self._last_movement, self._state = frame, State.MOVING
        elif self._state == State.MOVING and begun - self._last_movement.begun >= STILL_SECONDS:
            self._state = self._judge(frame.view)

    def state(self) -> State:
        return self._state

    def take(self, asked: float) -> Picture | None:
        if self._latest and self._latest.begun >= asked and self._state != State.MOVING:
            self._history.use(self._latest.view)
            self._state = State.USED
            return self._latest.pixels
        if self._state == State.MOVING and time.monotonic() - asked > SETTLING_SECONDS:
            raise CaptureError(public("The paper is moving. Lay it flat and let go of it."))
        return None

    def view(self) -> View | None:
        return self._latest.view if self._latest else None

    def _judge(self, view: View) -> State:
        if not self._has_settled:  # nobody knows whose paper lay here before the camera opened
            self._has_settled = True
            self._history.ignore(view)
        if self._history.is_used(view):
            return State.USED
        self._history.may_be_in_view = False
        return State.ARRIVED if view.holds_paper() and not self._history.is_useless(view) else State.WAITING


class PageDesk(Desk):
    """A feeder is read while a client waits for paper, and a flatbed only for a capture."""

    def __init__(self, source: Source, history: History, attention: Attention) -> None:
        super().__init__(source, history)
        self._attention = attention
        self._page: Picture | None = None
        self._asked = self._last_read = -math.inf

    def wants_picture(self) -> bool:
        is_awaited = self.source.kind == Kind.FEEDER and self._attention.is_held()
        return self.state() == State.WAITING and (is_awaited or self._asked > self._last_read)

    def receive(self, picture: Picture | None, begun: float) -> None:
        self._page, self._last_read = picture, begun

    def state(self) -> State:
        if self._last_read < self._attention.since or not self._attention.is_held():
            self._page = None  # whoever it was meant for has gone
        return State.WAITING if self._page is None else State.ARRIVED

    def take(self, asked: float) -> Picture | None:
        if self.state() == State.WAITING:
            if self._last_read >= asked:
                raise CaptureError(public("No paper has arrived. Feed it in and try again."))
            self._asked = asked
            return None
        page, self._page, self._asked = self._page, None, -math.inf
        if self.source.kind == Kind.FLATBED and isinstance(page, np.ndarray):
            self._history.use(View(page))
        return page
