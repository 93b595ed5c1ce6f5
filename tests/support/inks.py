"""A stroke that never changes, and a way to compare inks without the matcher, whose scores do."""

import cv2
import numpy as np

from sigedge.imaging.ink import INK_LEVEL


def loops():
    """One unbroken stroke, which crosses the middle row ten times."""
    turn = np.linspace(0, 10.4 * np.pi, 800)
    path = np.column_stack([220 + 14 * turn + 40 * np.cos(turn), 200 + 90 * np.sin(turn)])
    return cv2.polylines(
        np.full((400, 900), 255, np.uint8), [path.astype(np.int32)], False, 70, 3, cv2.LINE_AA
    )


def agreement(ink, other):
    """The share of strokes that both have, from 0 to 1, at one size and allowing a pixel or two."""
    size = (160, round(160 * ink.pixels.shape[0] / ink.pixels.shape[1]))
    strokes = [
        cv2.resize(each.pixels, size, interpolation=cv2.INTER_AREA) > INK_LEVEL / 8 for each in (ink, other)
    ]
    near = [cv2.dilate(each.view(np.uint8), np.ones((7, 7), np.uint8)) for each in strokes]
    return min(near[0][strokes[1]].mean(), near[1][strokes[0]].mean())
