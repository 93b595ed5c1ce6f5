"""From the `--source` setting to a device."""

from functools import partial
from pathlib import Path

from sigedge.capture.source import Opener
from sigedge.capture.sources.picamera import PiCamera
from sigedge.capture.sources.replay import Replay
from sigedge.errors import InvalidInputError


def opener(setting: str) -> Opener:
    """Only the setting is checked here: a device that is missing now may be plugged in later."""
    match setting.split(":", 1):
        case ["picamera"]:
            return PiCamera
        case ["replay", path] if path:
            return partial(Replay, Path(path).expanduser())
    raise InvalidInputError(f"a source is picamera or replay:PATH, not {setting!r}")
