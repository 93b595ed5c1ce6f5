"""The one interface to every device."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import TypeAlias

from sigedge.arrays import Pixels
from sigedge.capture.status import Kind

Picture: TypeAlias = Pixels | bytes  # RGB pixels, or a file as it arrived


class Source(ABC):
    """An open device. Making one and using one raise CaptureError, and recovery is not their job."""

    kind: Kind
    patience = 3.0  # seconds that one call may take before the device counts as hung
    dropped = 0  # pages that arrived while nobody was waiting

    # A camera keeps these true of its last frame, if it can tell.
    is_adjusting = False  # its exposure or focus is on the move
    reaction_seconds = 0.0  # from a change of scene to the first sign of adjusting

    @abstractmethod
    def read(self) -> Picture | None:
        """A picture begun after this call, or None where a feeder has no page. Only feeders give files."""

    def idle(self) -> None:  # noqa: B027
        """Called in place of `read` while nobody wants a page. Cameras are always read."""

    def close(self) -> None:  # noqa: B027
        """Let go of the device."""


Opener: TypeAlias = Callable[[], Source]
