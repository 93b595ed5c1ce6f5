"""Compare two inks without the matcher, whose scores move as it is improved."""

import cv2
import numpy as np

from sigedge.imaging.ink import INK_LEVEL


def agreement(ink, other):
    """The share of strokes that both have, from 0 to 1, at one size and allowing a pixel or two."""
    size = (160, round(160 * ink.pixels.shape[0] / ink.pixels.shape[1]))
    strokes = [
        cv2.resize(each.pixels, size, interpolation=cv2.INTER_AREA) > INK_LEVEL / 8 for each in (ink, other)
    ]
    near = [cv2.dilate(each.view(np.uint8), np.ones((7, 7), np.uint8)) for each in strokes]
    return min(near[0][strokes[1]].mean(), near[1][strokes[0]].mean())
