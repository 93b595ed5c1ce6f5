import time

import numpy as np
import pytest

from sigedge.capture.sources.choice import opener
from sigedge.capture.status import CaptureError
from support.rig import reach_fault, running, settle, slip


@pytest.mark.parametrize("clock", [time.monotonic, time.time, float], ids=["monotonic", "wall", "none"])
def test_queued_frames_are_skipped_whatever_their_timestamps(webcam, clock):
    webcam.clock = clock
    camera = opener("usb")()
    webcam.fill_queue()
    webcam.scene = slip(3)
    assert np.array_equal(camera.read(), slip(3))


def test_work_resumes_after_the_camera_is_busy_then_unplugged(home, webcam):
    webcam.busy = True
    with running(home, opener("usb")) as client:
        reach_fault(client, "in use")
        webcam.busy = False
        settle(client)
        webcam.device.unlink()
        reach_fault(client, "No USB camera")
        webcam.device.touch()
        settle(client)
        assert np.array_equal(client.capture(), webcam.scene)


def test_opencv_itself_refusing_a_device_is_a_fault(tmp_path):
    (tmp_path / "video0").touch()
    with pytest.raises(CaptureError, match="will not start"):
        opener(f"usb:{tmp_path / 'video0'}")()
