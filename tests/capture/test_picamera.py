import sys
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from sigedge.capture.sources.choice import opener
from sigedge.capture.status import CaptureError
from support.fake_picamera2 import FIXED_FOCUS, libcamera
from support.rig import reach_fault, running, settle, slip

open_camera = opener("picamera")


def test_frames_are_fresh_rgb_from_one_configuration(board):
    with closing(open_camera()) as camera:
        for writer in range(2, 7):
            board.scene = slip(writer)
            assert np.array_equal(camera.read(), board.scene)
    (configuration,) = board.configurations
    assert configuration["main"]["size"] == (2304, 1296)
    assert configuration["controls"]["AfRange"] == libcamera.controls.AfRangeEnum.Macro
    assert configuration["controls"]["ExposureValue"] > 0


def test_a_module_without_autofocus_works(board):
    board.advertised = FIXED_FOCUS
    with closing(open_camera()) as camera:
        assert np.array_equal(camera.read(), board.scene)


def test_work_resumes_after_the_camera_is_missing_then_busy_then_loose(home, board):
    board.connected, board.busy = False, True
    with running(home, open_camera) as client:
        reach_fault(client, "No Pi camera")
        board.connected = True
        reach_fault(client, "in use")
        board.busy = False
        settle(client)
        board.loose = True
        reach_fault(client, "stopped sending")
        board.loose = False
        settle(client)
        assert np.array_equal(client.capture(), board.scene)
    assert not board.stalled_closings
    assert not board.busy


def test_retrying_a_busy_camera_leaks_no_descriptors(board):
    board.busy = True
    before = len(list(Path("/proc/self/fd").iterdir()))
    for _ in range(50):
        with pytest.raises(CaptureError, match="in use"):
            open_camera()
    assert len(list(Path("/proc/self/fd").iterdir())) <= before


def test_a_missing_library_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "picamera2", None)
    with pytest.raises(CaptureError, match="picamera2"):
        open_camera()
