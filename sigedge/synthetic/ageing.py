"""A signature as it was written years ago, and as an admission form has kept it."""

import cv2
import numpy as np

from sigedge.arrays import Pixels

_SLANT, _NARROWING, _WIDTH = 0.3, 0.85, 260


def in_old_hand(signature: Pixels) -> Pixels:
    """More upright and narrower, in a small picture."""
    height, width = signature.shape
    warp = np.array([[_NARROWING, _SLANT, 0], [0, 1, 0]])
    size = (round(_NARROWING * width + _SLANT * height), height)
    old = cv2.warpAffine(signature, warp, size, borderValue=255)
    return cv2.resize(old, None, fx=_WIDTH / size[0], fy=_WIDTH / size[0], interpolation=cv2.INTER_AREA)
