"""A Raspberry Pi camera, through picamera2."""

import importlib
import math
import os
import re
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from sigedge.arrays import Pixels
from sigedge.capture.source import Source
from sigedge.capture.status import CaptureError, Kind
from sigedge.language import public

I2C_DEVICES = Path("/sys/bus/i2c/devices")
_WIDEST = 2400  # pixels; the usual modules have a binned mode under this that sees the whole scene
_FRAME_SECONDS = 2.0
_EXPOSURE_DRIFT = 0.05  # of the whole; automatic exposure closes a fifth of its error in each frame
_LENS_DRIFT = 0.1  # dioptres, about half the depth of field
_EXPOSURE_LAG, _FOCUS_LAG = 5, 12  # frames, until a change of scene shows in the metadata


class PiCamera(Source):
    kind = Kind.CAMERA

    def __init__(self) -> None:
        camera_class, controls = _libraries()
        if not is_connected():
            raise CaptureError(public("No Pi camera was found. Switch off and check its ribbon cable."))
        self._focus_states = controls.AfStateEnum
        self._exposure = self._lens = 0.0  # as they were when they last moved
        self._camera = camera = _acquire(camera_class)
        with ExitStack() as on_failure:
            on_failure.callback(camera.close)
            width, height = camera.sensor_resolution
            binning = 1 if width <= _WIDEST else 2
            # libcamera names formats by their bits, so the bytes of BGR888 lie in the order R, G, B.
            stream = {"format": "BGR888", "size": (width // binning, height // binning)}
            offered = {name: value for name, value in _for_paper(controls) if name in camera.camera_controls}
            self._can_focus = "AfMode" in offered
            camera.configure(camera.create_still_configuration(stream, buffer_count=3, controls=offered))
            camera.start()
            on_failure.pop_all()

    def read(self) -> Pixels:
        try:
            # Without `wait`, a loose cable blocks for ever. `flush` skips frames exposed before now.
            request = self._camera.capture_request(wait=_FRAME_SECONDS, flush=True)
        except TimeoutError as error:
            self._camera.cancel_all_and_flush()  # or closing would queue behind the capture
            raise CaptureError(public("The camera has stopped sending pictures. Check its cable.")) from error
        try:
            frame: Pixels = request.make_array("main")
            self._follow(request.get_metadata())
            return frame
        finally:
            request.release()

    def close(self) -> None:
        self._camera.close()

    def _follow(self, metadata: dict[str, Any]) -> None:
        """A bare mat is exposed for far longer than paper, and gives autofocus nothing to hold."""
        exposure = math.prod(
            metadata.get(name, 1) for name in ("ExposureTime", "AnalogueGain", "DigitalGain")
        )
        lens, focus = metadata.get("LensPosition", 0), metadata.get("AfState")
        self.is_adjusting = (
            focus == self._focus_states.Scanning
            or abs(lens - self._lens) > _LENS_DRIFT
            or abs(exposure - self._exposure) > _EXPOSURE_DRIFT * exposure
        )
        if self.is_adjusting:
            self._exposure, self._lens = exposure, lens
        is_unfocused = self._can_focus and focus != self._focus_states.Focused
        frames = _FOCUS_LAG if is_unfocused else _EXPOSURE_LAG
        self.reaction_seconds = frames * metadata.get("FrameDuration", 0) / 1e6


def is_connected() -> bool:
    """libcamera lists USB cameras too, after the Pi's own."""
    try:
        return any("/usb" not in camera["Id"] for camera in _libraries()[0].global_camera_info())
    except CaptureError:
        return False


def has_sensor() -> bool:
    """The kernel knows of a camera on the ribbon even where picamera2 is missing."""
    with suppress(OSError):
        return any(re.match(r"imx\d|ov\d", name.read_text()) for name in I2C_DEVICES.glob("*/name"))
    return False


def _libraries() -> tuple[Any, Any]:
    try:
        return importlib.import_module("picamera2").Picamera2, importlib.import_module("libcamera").controls
    except (ImportError, ValueError) as error:  # ValueError: it was built against another numpy
        raise CaptureError(
            public("The software for the Pi camera (picamera2) is missing or broken.")
        ) from error


def _acquire(camera_class: Any) -> Any:
    """A constructor that fails may still hold the camera, which no retry could then have, or else a pipe."""
    camera = camera_class.__new__(camera_class)
    try:
        camera.__init__()
    except Exception as error:
        if getattr(camera, "is_open", False):
            with suppress(Exception):  # it lets go of the camera before it meets what was never made
                camera.close()
            raise CaptureError(public("The camera will not start. Switch off and on again.")) from error
        if hasattr(camera, "notifyme_w"):
            os.close(camera.notifyme_w)
        raise CaptureError(public("The camera is in use by another program.")) from error
    return camera


def _for_paper(controls: Any) -> list[tuple[str, object]]:
    return [
        ("AfMode", controls.AfModeEnum.Continuous),
        ("AfRange", controls.AfRangeEnum.Macro),  # the paper is near
        ("ExposureValue", 0.7),  # or white paper is exposed to grey
        ("AeConstraintMode", controls.AeConstraintModeEnum.Highlight),  # but not so far that pencil is lost
        ("FrameDurationLimits", (33_333, 100_000)),  # microseconds; longer exposures smear
        ("NoiseReductionMode", controls.draft.NoiseReductionModeEnum.Fast),  # the best one slows the stream
    ]
