import cv2
import numpy as np
import pytest

from sigedge import NoSignatureError
from sigedge.synthetic import Writer

NOISE = np.random.default_rng(0).integers(0, 256, (400, 600), np.uint8)
ODD = {
    "one pixel": NOISE[:1, :1],
    "one pixel wide": NOISE[:, :1],
    "one pixel high": NOISE[:1],
    "all black": np.zeros_like(NOISE),
    "noise": NOISE,
    "a long thin line": cv2.line(np.full((200, 2000), 255, np.uint8), (50, 100), (1950, 100), 0),
}


@pytest.mark.parametrize("kind", ODD)
def test_it_is_not_a_signature(base, kind):
    base.enrol("1", Writer(1).sign(0))
    assert base.identify(ODD[kind]).decision == "retry"
    for use in (base.enrol, base.explain):
        with pytest.raises(NoSignatureError):
            use("1", ODD[kind])
