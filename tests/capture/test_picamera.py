import sys
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from sigedge.capture.acquisition import ADJUSTING_SECONDS, CameraTrigger
from sigedge.capture.frames import CapturedPaper
from sigedge.capture.sources import picamera
from sigedge.capture.sources.choice import opener
from sigedge.capture.sources.files import MAT
from sigedge.capture.status import CaptureError, CaptureState
from support.fake_picamera2 import FIXED_FOCUS, Optics, libcamera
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


def test_a_camera_on_the_ribbon_without_its_library_is_not_called_missing(
    monkeypatch, tmp_path, sane, webcam
):
    monkeypatch.setitem(sys.modules, "picamera2", None)
    monkeypatch.setattr(picamera, "I2C_DEVICES", tmp_path)
    webcam.device.unlink()
    sane.write_text("")
    (tmp_path / "10-001a").mkdir()
    (tmp_path / "10-001a/name").write_text("imx708\n")
    with pytest.raises(CaptureError, match="picamera2"):
        opener("auto")()


def test_a_camera_whose_constructor_fails_late_is_let_go(board):
    board.has_buffers = False
    with pytest.raises(CaptureError, match="will not start"):
        open_camera()
    board.has_buffers = True
    with closing(open_camera()) as camera:
        assert np.array_equal(camera.read(), board.scene)


def seconds_until_captured(board, optics):
    """Paper is put on the bare mat. Time is in the sensor's frames, of which 15 a second are read."""
    board.optics, board.scene = optics, MAT[::2, ::2]
    with closing(open_camera()) as camera:
        trigger, step = CameraTrigger(camera, CapturedPaper()), max(1, round(1 / 15 / optics.frame_seconds))
        for frame in range(-20, 300):
            if frame == 0:
                assert trigger.state() == CaptureState.WAITING
                board.scene, optics.has_paper = slip(1)[::2, ::2], True
            optics.tick()
            if frame % step == 0:
                trigger.receive(camera.read(), frame * optics.frame_seconds)
            if trigger.state() == CaptureState.ARRIVED:
                return frame * optics.frame_seconds
    pytest.fail("it was never captured")


@pytest.mark.parametrize("scan_frames", [0, 40], ids=["in focus", "focus scan"])
@pytest.mark.parametrize("frame_seconds", [1 / 30, 1 / 10], ids=["bright", "dim"])
def test_arriving_paper_waits_for_exposure_and_focus(board, frame_seconds, scan_frames):
    seconds = seconds_until_captured(board, optics := Optics(frame_seconds, scan_frames))
    assert optics.over_exposure < 1.1
    assert optics.focus == libcamera.controls.AfStateEnum.Focused
    assert seconds / frame_seconds < max(30, 20 + scan_frames)


def test_a_focus_that_hunts_for_ever_holds_paper_up_only_for_a_while(board):
    assert ADJUSTING_SECONDS < seconds_until_captured(board, Optics(1 / 10, 1000)) < ADJUSTING_SECONDS + 3
