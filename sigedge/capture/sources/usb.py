"""A USB camera, through OpenCV's Video4Linux back end."""

import os
import time
from pathlib import Path

import cv2

from sigedge.arrays import Pixels
from sigedge.capture.source import Source
from sigedge.capture.status import CaptureError, Kind
from sigedge.language import public

BY_ID = Path("/dev/v4l/by-id")
_BUFFERS = 4
_SETTINGS = {  # the driver takes the nearest that the camera has
    cv2.CAP_PROP_FOURCC: cv2.VideoWriter.fourcc(*"MJPG"),  # USB 2 cannot carry full HD uncompressed
    cv2.CAP_PROP_FRAME_WIDTH: 1920,
    cv2.CAP_PROP_FRAME_HEIGHT: 1080,
    cv2.CAP_PROP_BUFFERSIZE: _BUFFERS,
    cv2.CAP_PROP_AUTOFOCUS: 1,
}
_STOPPED = public("The camera has stopped sending pictures. Check its cable.")


class UsbCamera(Source):
    kind = Kind.CAMERA

    def __init__(self, device: Path | None = None) -> None:
        device = device or first_device()
        if device is None or not device.exists():
            raise CaptureError(public("No USB camera was found. Check that it is plugged in."))
        if not os.access(device, os.R_OK | os.W_OK):
            raise CaptureError(
                public("This user is not allowed to use the camera: add it to the group video.")
            )
        os.environ.setdefault("OPENCV_VIDEOIO_V4L_SELECT_TIMEOUT", "3")  # seconds, in place of 10
        self._camera = cv2.VideoCapture(str(device), cv2.CAP_V4L2)
        for setting, value in _SETTINGS.items():
            self._camera.set(setting, value)
        if not self._camera.grab():  # some kernels let a busy camera be opened, but not started
            self.close()
            raise CaptureError(public("The camera is in use by another program, or will not start."))

    def read(self) -> Pixels:
        # The driver queues frames, so the first few may show the previous person's paper.
        asked = time.monotonic()
        for _ in range(_BUFFERS + 2):  # enough even where the timestamps are of no use
            if not self._camera.grab():
                raise CaptureError(_STOPPED)
            if asked <= self._camera.get(cv2.CAP_PROP_POS_MSEC) / 1000 <= time.monotonic():
                break
        is_whole, frame = self._camera.retrieve()
        if not is_whole:
            raise CaptureError(_STOPPED)
        return cv2.cvtColor(frame, cv2.COLOR_BGR2RGB)

    def close(self) -> None:
        self._camera.release()


def first_device() -> Path | None:
    """By udev's names, which leave out a camera's metadata node and a Pi's codecs."""
    return min(BY_ID.glob("usb-*-video-index0"), default=None)
