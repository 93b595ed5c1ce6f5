"""Two things that every stage does with a mask."""

import cv2
import numpy as np

from sigedge.arrays import Integers, Mask


def pieces(mask: Mask) -> Integers:
    """Each connected piece numbered from 1, with 0 between them."""
    return cv2.connectedComponents(mask.view(np.uint8))[1]


def widened(mask: Mask, pixels: int) -> Mask:
    return cv2.dilate(mask.view(np.uint8), np.ones((2 * pixels + 1,) * 2, np.uint8)).view(bool)
