import io
import itertools
import threading
from functools import cache

import cv2
import numpy as np
import pytest
from PIL import Image

from sigedge.capture import acquisition
from sigedge.capture.frames import FrameView
from sigedge.capture.source import Source
from sigedge.capture.sources.files import MAT
from sigedge.capture.status import CaptureError, CaptureState, Kind
from sigedge_web.demo.paper import photograph
from support.rig import reach, reach_fault, running, settle, slip, until


class Camera(Source):
    kind = Kind.CAMERA

    def __init__(self):
        self.scenes, self.reads, self.working = itertools.repeat(MAT), 0, threading.Event()
        self.working.set()

    def read(self):
        self.reads += 1
        self.working.wait()
        return next(self.scenes)

    def show(self, *scenes):
        """Returns once the daemon has seen the first."""
        self.scenes, reads = itertools.cycle(scenes), self.reads
        until(lambda: self.reads > reads + 1)


@pytest.fixture
def camera():
    return Camera()


@pytest.fixture
def client(home, camera):
    with running(home, lambda: camera) as client:
        reach(client, CaptureState.WAITING)
        yield client


@cache
def noise(seed):
    return np.random.default_rng(seed).normal(0, 5, MAT.shape).astype(np.int16)


def noisy(frame, seed, gain=1.0):
    return cv2.addWeighted(cv2.GaussianBlur(frame, (0, 0), 0.8), gain, noise(seed), 1, 0, dtype=cv2.CV_8U)


def held(frame):
    frame = frame.copy()
    for finger in range(4):
        cv2.line(frame, (1100 + 10 * finger, 720), (980 + 42 * finger, 560), (205, 160, 135), 36)
    return frame


def on_a_form(frame):
    frame = frame.copy()
    for row, words in [
        (120, "WITHDRAWAL SLIP  No 0042"),
        (170, "Account . . . . . . Date"),
        (630, "Signature"),
    ]:
        cv2.putText(frame, words, (240, row), cv2.FONT_HERSHEY_SIMPLEX, 1.2, (30, 30, 30), 2)
    return frame


def nudged(frame, degrees):
    movement = cv2.getRotationMatrix2D((660, 350), degrees, 1) + np.array([[0, 0, 17], [0, 0, -9]])
    return cv2.warpAffine(frame, movement, (1280, 720), borderMode=cv2.BORDER_REPLICATE)


def test_paper_is_captured_once_and_the_next_is_awaited(camera, client):
    for writer in (1, 2):
        camera.show(slip(writer))
        assert settle(client) == CaptureState.ARRIVED
        assert np.array_equal(client.capture(), slip(writer))
        assert client.watch().state == CaptureState.USED
        with pytest.raises(CaptureError, match="read already"):
            client.capture()


def test_moving_paper_is_not_captured(camera, client, monkeypatch):
    monkeypatch.setattr(acquisition, "SETTLING_SECONDS", 0.5)
    camera.show(slip(1, placing=1), slip(1, placing=2))
    with pytest.raises(CaptureError, match="moving"):
        client.capture()


def test_noise_and_flicker_are_not_movement(camera, client):
    camera.show(noisy(slip(1), 1), noisy(slip(1), 2, gain=0.9))
    assert settle(client) == CaptureState.ARRIVED


def test_a_frame_from_before_the_request_is_never_used(camera, client):
    camera.show(slip(1))
    settle(client)
    camera.scenes = itertools.repeat(slip(2))
    assert np.array_equal(client.capture(), slip(2))


def test_the_last_paper_brought_back_waits_for_the_button(camera, client):
    camera.show(slip(1))
    client.capture()
    camera.show(MAT)
    assert settle(client) == CaptureState.WAITING
    camera.show(nudged(slip(1), 5))
    assert settle(client) == CaptureState.USED
    assert np.array_equal(client.capture(), nudged(slip(1), 5))


def test_a_withdrawn_paper_is_captured_again_only_once_it_moves(camera, client):
    camera.show(slip(1))
    client.capture()
    client.withdraw()
    camera.show(MAT)
    camera.show(slip(1))
    assert settle(client) == CaptureState.WAITING
    camera.show(nudged(slip(1), 5))
    assert settle(client) == CaptureState.ARRIVED


def test_paper_that_lay_there_before_the_daemon_started_is_left_alone(home, camera):
    camera.scenes = itertools.repeat(slip(1))
    with running(home, lambda: camera) as client:
        assert settle(client) == CaptureState.WAITING


def test_captured_paper_is_veiled_in_the_preview(camera, client):
    def has_writing(jpeg):
        return np.asarray(Image.open(io.BytesIO(jpeg)).convert("L"))[70:290, 150:490].min() < 170

    camera.show(slip(1))
    settle(client)
    assert has_writing(client.preview())
    assert not has_writing(client.preview(veiled=True))
    client.capture()
    assert not has_writing(client.preview())


def test_a_hung_camera_is_reported_and_work_resumes(camera, client):
    camera.patience = 0.2
    camera.working.clear()
    reach_fault(client, "not responding")
    with pytest.raises(CaptureError, match="not responding"):
        client.capture()
    camera.patience = Source.patience
    camera.working.set()
    camera.show(slip(1))
    assert settle(client) == CaptureState.ARRIVED


def test_any_error_of_a_driver_is_survived(camera, client):
    camera.scenes = iter([])
    reach_fault(client, "failed")
    camera.show(MAT)
    assert settle(client) == CaptureState.WAITING


@pytest.mark.parametrize("writer", range(1, 5))
@pytest.mark.parametrize("printed", [lambda frame: frame, on_a_form], ids=["plain", "form"])
def test_paper_is_known_by_its_writing(writer, printed):
    paper = printed(slip(writer))
    first = FrameView(noisy(paper, 1))
    for again in (nudged(paper, 4), nudged(paper, 180), held(paper)):
        assert FrameView(noisy(again, 2, gain=0.85)).shows_paper_of(first)
    for other in (slip(writer, number=1), slip(writer + 10)):
        assert not FrameView(noisy(printed(other), 2)).shows_paper_of(first)


def test_a_bare_mat_holds_no_paper_but_a_blank_sheet_does():
    assert not FrameView(noisy(MAT, 1)).holds_paper()
    assert FrameView(noisy(photograph(None), 1)).holds_paper()
