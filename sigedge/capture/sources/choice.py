"""From the `--source` setting to a device.

The choice is kept as a file in the home folder, so that the daemon need not open the case base.
"""

import shutil
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from sigedge.capture.source import Opener, Source
from sigedge.capture.sources import picamera, usb
from sigedge.capture.sources.files import Replay, WatchedFolder
from sigedge.capture.sources.scanner import Scanner, first_scanner
from sigedge.capture.status import CaptureError
from sigedge.errors import InvalidInputError
from sigedge.files import replacing
from sigedge.language import _, public

_FILE = "capture-source"


def opener(setting: str, scan_options: Sequence[str] = ()) -> Opener:
    """Only the setting is checked here: a device that is missing now may be plugged in later."""
    kind, _colon, place = setting.partition(":")
    match kind:
        case "auto" if not place:
            return partial(_whatever_is_plugged_in, scan_options)
        case "picamera" if not place:
            return picamera.PiCamera
        case "usb":
            return partial(usb.UsbCamera, Path(place) if place else None)
        case "scanner" | "feeder":
            return partial(Scanner, place or None, feeder=kind == "feeder", options=scan_options)
        case "folder" if place:
            return partial(WatchedFolder, Path(place).expanduser())
        case "replay" if place:
            return partial(Replay, Path(place).expanduser())
    raise InvalidInputError(
        _("there is no source %(source)r: choose one that Settings lists", source=setting)
    )


def _whatever_is_plugged_in(scan_options: Sequence[str]) -> Source:
    """It looks afresh after every fault, so one device can be swapped for another."""
    if picamera.is_connected():
        return picamera.PiCamera()
    if camera := usb.first_device():
        return usb.UsbCamera(camera)
    if shutil.which("scanimage") and (scanner := first_scanner()):
        return Scanner(scanner, options=scan_options)
    if picamera.has_sensor():
        return picamera.PiCamera()  # which says what it lacks
    raise CaptureError(public("No camera or scanner was found. Plug one in."))


def chosen_source(home: Path) -> str:
    try:
        return (home / _FILE).read_text(encoding="utf-8").strip() or "auto"
    except FileNotFoundError:
        return "auto"


def choose_source(home: Path, source: str) -> None:
    opener(source)  # refuses what the daemon could not follow
    with replacing(home / _FILE) as file:
        file.write(f"{source}\n".encode())


class SourceChoice:
    """Opens whichever source is chosen, and notices when another is."""

    def __init__(self, home: Path, scan_options: Sequence[str] = ()) -> None:
        self._home, self._scan_options, self._opened = home, scan_options, ""

    def open(self) -> Source:
        self._opened = chosen_source(self._home)
        return opener(self._opened, self._scan_options)()

    def is_outdated(self) -> bool:
        return chosen_source(self._home) != self._opened
