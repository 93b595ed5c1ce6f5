import sys

import cv2
import pytest

from sigedge.capture import acquisition
from sigedge.capture.sources import scanner, usb
from support import fake_picamera2
from support.fake_webcam import Webcam
from support.rig import slip


@pytest.fixture(autouse=True)
def quick_retries(monkeypatch):
    monkeypatch.setattr(acquisition, "LONGEST_RETRY_SECONDS", 0.1)


@pytest.fixture(autouse=True)
def no_driverless_scanner(monkeypatch, tmp_path):
    monkeypatch.setattr(scanner, "IPP_USB_STATE", tmp_path / "ipp-usb")


@pytest.fixture
def board(monkeypatch):
    board = fake_picamera2.Board(slip(1))
    monkeypatch.setitem(sys.modules, "picamera2", fake_picamera2.picamera2(board))
    monkeypatch.setitem(sys.modules, "libcamera", fake_picamera2.libcamera)
    return board


@pytest.fixture
def webcam(tmp_path, monkeypatch):
    webcam = Webcam(tmp_path / "usb-Maker_Camera-video-index0", slip(2))
    monkeypatch.setattr(usb, "BY_ID", tmp_path)
    monkeypatch.setattr(cv2, "VideoCapture", webcam.open)
    return webcam


@pytest.fixture
def sane(tmp_path, monkeypatch):
    """The list of back ends that the real scanimage loads. It starts with the one that scans a file."""
    backends = tmp_path / "sane.d" / "dll.conf"
    backends.parent.mkdir()
    backends.write_text("pnm\n")
    monkeypatch.setenv("SANE_CONFIG_DIR", str(backends.parent))
    return backends
