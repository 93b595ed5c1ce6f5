import sys

import pytest

from capture import fake_picamera2
from capture.rig import slip


@pytest.fixture
def board(monkeypatch):
    board = fake_picamera2.Board(slip(1))
    monkeypatch.setitem(sys.modules, "picamera2", fake_picamera2.picamera2(board))
    monkeypatch.setitem(sys.modules, "libcamera", fake_picamera2.libcamera)
    return board
