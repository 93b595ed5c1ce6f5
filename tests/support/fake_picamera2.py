"""Stands in for the parts of picamera2 0.3.38 and libcamera that sigedge uses, with their failures."""

import os
import time
from dataclasses import dataclass, field
from types import SimpleNamespace

import cv2
import numpy as np

FIXED_FOCUS = ("ExposureValue", "AeConstraintMode", "FrameDurationLimits", "NoiseReductionMode")
AUTOFOCUS = (*FIXED_FOCUS, "AfMode", "AfRange")
STEADY = {
    "ExposureTime": 20_000,
    "AnalogueGain": 1.0,
    "AfState": 2,
    "LensPosition": 4.0,
    "FrameDuration": 33_333,
}

libcamera = SimpleNamespace(
    controls=SimpleNamespace(
        AfModeEnum=SimpleNamespace(Manual=0, Auto=1, Continuous=2),
        AfRangeEnum=SimpleNamespace(Normal=0, Macro=1, Full=2),
        AfStateEnum=SimpleNamespace(Idle=0, Scanning=1, Focused=2, Failed=3),
        AeConstraintModeEnum=SimpleNamespace(Normal=0, Highlight=1, Shadows=2),
        draft=SimpleNamespace(NoiseReductionModeEnum=SimpleNamespace(Off=0, Fast=1, HighQuality=2)),
    )
)


class Optics:
    """Automatic exposure and focus, with the lags of libcamera's. It is given well-exposed scenes.

    Exposure closes a fifth of its error in each frame, four frames late. Paper that gives autofocus something
    to hold starts a scan ten frames later.
    """

    MAT_EXPOSURE = 3.0  # against paper's

    def __init__(self, frame_seconds, scan_frames):
        self.frame_seconds, self.has_paper = frame_seconds, False
        self._scan_frames, self._paper_frames = scan_frames, 0
        self._exposures = [self.MAT_EXPOSURE] * 4

    def tick(self):
        target = 1 if self.has_paper else self.MAT_EXPOSURE
        self._exposures = [*self._exposures[1:], 0.8 * self._exposures[-1] + 0.2 * target]
        self._paper_frames = self._paper_frames + 1 if self.has_paper else 0

    @property
    def over_exposure(self):
        return self._exposures[0] / (1 if self.has_paper else self.MAT_EXPOSURE)

    @property
    def focus(self):
        states = libcamera.controls.AfStateEnum
        if not self._scan_frames or self._paper_frames > 10 + self._scan_frames:
            return states.Focused
        return states.Scanning if self._paper_frames > 10 else states.Failed

    def picture(self, scene):
        if self.focus != libcamera.controls.AfStateEnum.Focused:
            scene = cv2.blur(scene, (3, 3))
        return cv2.convertScaleAbs(scene, alpha=self.over_exposure ** (1 / 2.2))

    def metadata(self):
        duration = self.frame_seconds * 1e6
        return {
            **STEADY,
            "AnalogueGain": self._exposures[0],
            "AfState": self.focus,
            "FrameDuration": duration,
        }


@dataclass
class Board:
    """The hardware, which a test can meddle with."""

    scene: np.ndarray
    advertised: tuple = AUTOFOCUS
    connected: bool = True
    busy: bool = False
    loose: bool = False
    has_buffers: bool = True
    optics: Optics | None = None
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
        if not self._board.has_buffers:
            self._jobs = 0
            raise RuntimeError("Could not open any dmaHeap device")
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
        optics = self._board.optics
        frame, metadata = (optics.picture(frame), optics.metadata()) if optics else (frame, STEADY)
        return SimpleNamespace(
            make_array=lambda name: frame[..., ::order].copy(),
            get_metadata=lambda: metadata,
            release=self._release,
        )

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
