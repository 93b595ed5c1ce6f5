"""What the daemon tells its clients. Every message is fit for the public screen."""

from dataclasses import dataclass
from enum import StrEnum

from sigedge.errors import SigedgeError


class CaptureError(SigedgeError):
    """No picture can be had just now. The message says why."""


class Kind(StrEnum):
    CAMERA = "camera"  # a stream of frames, in which paper comes and goes
    FEEDER = "feeder"  # pages that arrive one by one, each of them once
    FLATBED = "flatbed"  # a page whenever it is asked, of whatever lies on the glass


class CaptureState(StrEnum):
    FAULT = "fault"
    WAITING = "waiting"
    MOVING = "moving"
    ARRIVED = "arrived"  # new paper is ready: a hands-free client captures now
    USED = "used"  # the paper in view has been captured already


@dataclass(frozen=True)
class CaptureStatus:
    """There is a `kind` unless there is a `fault`."""

    state: CaptureState
    kind: Kind | None = None
    fault: str | None = None
    dropped: int = 0  # pages that nobody was waiting for, since the daemon started
    newly_dropped: int = 0  # those of them since the last capture
