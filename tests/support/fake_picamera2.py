"""Stands in for the parts of picamera2 0.3.38 and libcamera that sigedge uses, with their failures."""

import os
import time
from dataclasses import dataclass, field
from types import SimpleNamespace

import numpy as np

FIXED_FOCUS = ("ExposureValue", "AeConstraintMode", "FrameDurationLimits", "NoiseReductionMode")
AUTOFOCUS = (*FIXED_FOCUS, "AfMode", "AfRange")

libcamera = SimpleNamespace(
    controls=SimpleNamespace(
        AfModeEnum=SimpleNamespace(Manual=0, Auto=1, Continuous=2),
        AfRangeEnum=SimpleNamespace(Normal=0, Macro=1, Full=2),
        AeConstraintModeEnum=SimpleNamespace(Normal=0, Highlight=1, Shadows=2),
        draft=SimpleNamespace(NoiseReductionModeEnum=SimpleNamespace(Off=0, Fast=1, HighQuality=2)),
    )
)


@dataclass
class Board:
    """The hardware, which a test can meddle with."""

    scene: np.ndarray
    advertised: tuple = AUTOFOCUS
    connected: bool = True
    busy: bool = False
    loose: bool = False
    configurations: list = field(default_factory=list)
    stalled_closings: int = 0


def picamera2(board):
    class Picamera2(_Camera):
        _board = board

        @staticmethod
        def global_camera_info():
            camera = {"Model": "imx708", "Id": "/base/soc/i2c0mux/i2c@1/imx708@1a", "Num": 0}
            return [camera] if board.connected else []

    return SimpleNamespace(Picamera2=Picamera2)


class _Camera:
    def __init__(self, camera_num=0):
        self.notifyme_r, self.notifyme_w = os.pipe()
        self.notifymeread = os.fdopen(self.notifyme_r, "rb")
        self.is_open = False
        if camera_num >= len(self.global_camera_info()):
            raise RuntimeError(f"No camera number {camera_num} found")  # IndexError in older releases
        if self._board.busy:
            self.notifymeread.close()  # as the garbage collector would; the other end leaks
            raise RuntimeError("Camera __init__ sequence did not complete.")
        self.is_open = self._board.busy = True
        self.sensor_resolution = (4608, 2592)
        self.camera_controls = dict.fromkeys(self._board.advertised)
        self.started, self.camera_config = False, {}
        self._jobs, self._lent, self._queued = 0, 0, self._board.scene

    def create_still_configuration(self, main=None, *, buffer_count=1, controls=None):
        main = {"format": "BGR888", "size": self.sensor_resolution, **(main or {})}
        return {"main": main, "buffer_count": buffer_count, "controls": controls or {}}

    def configure(self, camera_config):
        if self.started:
            raise RuntimeError("Camera must be stopped before configuring")
        for name in camera_config["controls"].keys() - self.camera_controls.keys():
            raise RuntimeError(f"Control {name} is not advertised by libcamera")
        self.camera_config = camera_config
        self._board.configurations.append(camera_config)

    def start(self):
        self.started = True

    def capture_request(self, wait=None, signal_function=None, flush=None):
        if self._board.loose or not self.started or self._lent >= self.camera_config["buffer_count"]:
            assert wait not in (None, True), "this would block for ever"
            self._jobs += 1
            time.sleep(0.05)
            raise TimeoutError
        frame, self._queued = self._board.scene if flush else self._queued, self._board.scene
        self._lent += 1
        order = {"BGR888": 1, "RGB888": -1}[self.camera_config["main"]["format"]]
        return SimpleNamespace(make_array=lambda name: frame[..., ::order].copy(), release=self._release)

    def cancel_all_and_flush(self):
        self._jobs = 0

    def close(self):
        if self._jobs:  # stopping is a job too, and would wait behind these for ever
            self._board.stalled_closings += 1
        if self.is_open:
            self.is_open = self._board.busy = False
            self.notifymeread.close()
            os.close(self.notifyme_w)

    def _release(self):
        self._lent -= 1
