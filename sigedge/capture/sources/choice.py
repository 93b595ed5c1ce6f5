"""From the `--source` setting to a device."""

import shutil
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from sigedge.capture.source import Opener, Source
from sigedge.capture.sources import picamera, scanimage, usb
from sigedge.capture.sources.folder import WatchedFolder
from sigedge.capture.sources.replay import Replay
from sigedge.capture.sources.scanner import Scanner
from sigedge.capture.status import CaptureError
from sigedge.errors import InvalidInputError
from sigedge.language import public


def opener(setting: str, scan_options: Sequence[str] = ()) -> Opener:
    """Only the setting is checked here: a device that is missing now may be plugged in later."""
    kind, _, place = setting.partition(":")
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
    raise InvalidInputError(f"there is no source {setting!r}: `sigedge capture --help` lists them")


def _whatever_is_plugged_in(scan_options: Sequence[str]) -> Source:
    """It looks afresh after every fault, so one device can be swapped for another."""
    if picamera.is_connected():
        return picamera.PiCamera()
    if camera := usb.first_device():
        return usb.UsbCamera(camera)
    if shutil.which("scanimage") and (scanners := scanimage.devices()):
        return Scanner(scanners[0], options=scan_options)
    raise CaptureError(public("No camera or scanner was found. Plug one in."))
