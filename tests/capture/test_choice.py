from contextlib import closing

import numpy as np
import pytest

from sigedge import InvalidInputError
from sigedge.capture.sources.choice import opener
from sigedge.capture.status import CaptureError, Kind


def test_with_no_setting_the_best_device_that_is_plugged_in_is_used(board, webcam, sane):
    find = opener("auto")
    with closing(find()) as source:
        assert np.array_equal(source.read(), board.scene)
    board.connected = False
    assert np.array_equal(find().read(), webcam.scene)
    webcam.device.unlink()
    assert find().kind == Kind.FLATBED
    sane.write_text("")
    with pytest.raises(CaptureError, match="No camera or scanner"):
        find()


@pytest.mark.parametrize("setting", ["", "folder", "replay:", "picamera:1"])
def test_an_incomplete_setting_is_refused(setting):
    with pytest.raises(InvalidInputError, match="no source"):
        opener(setting)
