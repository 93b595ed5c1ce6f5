"""Say why a picture cannot be used, and what to do about it."""

import cv2
import numpy as np

from sigedge.arrays import Integers, Pixels
from sigedge.imaging.marks import INK_LEVEL
from sigedge.imaging.tone import STEP, grey_of

NOTHING_SIGNED = "No signature was found. Sign in dark ink and show the whole signature."
TOO_SHORT = "The mark is too short to be a signature. Sign in full."
TOO_SMALL = "The signature is too small in the picture. Bring it closer."
TOO_DARK = "The picture is too dark. Add light, or move out of the shadow."
BLURRED = "The picture is blurred. Hold the paper still and flat."
GLARE = "Glare hides part of the signature. Tilt the paper or move the lamp."
CUT_OFF = "The signature is cut off. Move it to the middle of the picture."
SEVERAL = "There is more than one signature. Show one at a time."

_DARKEST_PAPER = 28
_SOFTEST_EDGE = 0.022  # the width of a stroke's edge over the size of the signature


def most_useful(advice: list[str]) -> str:
    """Where several places were looked at, one with something wrong says more than an empty one."""
    return next((words for words in advice if words != NOTHING_SIGNED), NOTHING_SIGNED)


def is_too_dark(paper: Pixels) -> bool:
    return cv2.minMaxLoc(grey_of(paper))[1] < _DARKEST_PAPER


def is_a_line(ink: Pixels, pen_width: float, line_length: float) -> bool:
    """A dash, a crease or a scanner's streak."""
    if line_length > 2.5 * max(ink.shape) and max(ink.shape) < 12 * min(ink.shape):
        return False
    breadth, length = sorted(cv2.minAreaRect(cv2.findNonZero(ink))[1])
    return breadth < max(3 * pen_width, length / 16)


def is_blurred(ink: Pixels, pen_width: float) -> bool:
    """A thick pen has sharp edges, and a blurred one does not."""
    size = np.sqrt(ink.size)
    if pen_width < max(_SOFTEST_EDGE * size, 5):
        return False
    slopes = cv2.magnitude(*(cv2.Sobel(ink, cv2.CV_32F, dx, 1 - dx, scale=1 / 8) for dx in (0, 1)))
    edge_width = INK_LEVEL / max(float(np.percentile(slopes[ink > INK_LEVEL // 4], 90)), 1e-3)
    return bool(edge_width > max(_SOFTEST_EDGE * size, 4.5))


def has_glare(paper: Pixels, darkness: Pixels, box: Integers) -> bool:
    """A patch at the signature, without ink, that fades up to pure white from paper that is not."""
    paper = grey_of(paper)
    dimmest, brightest, *_ = cv2.minMaxLoc(paper)
    if brightest < 252 or dimmest > 215:
        return False
    is_white = (paper >= 252).view(np.uint8)
    left, top, right, bottom = box // STEP
    at_signature = np.s_[top : bottom + 1, left : right + 1]
    if is_white.mean() > 0.3 or not 0.03 < is_white[at_signature].mean() < 0.8:
        return False
    rim = cv2.dilate(is_white, np.ones((5, 5), np.uint8)) - is_white
    is_inked = darkness[::STEP, ::STEP][: paper.shape[0], : paper.shape[1]][at_signature] > 50
    inside = is_white[at_signature] > 0
    return bool(cv2.mean(paper, rim)[0] > 235 and is_inked[inside].mean() < 0.2 * is_inked[~inside].mean())


def is_cut_off(ink: Pixels, box: Integers, shape: tuple[int, ...]) -> bool:
    """Strokes run off one side while there is room to spare at the other, as in no tight crop."""
    (left, top, right, bottom), (height, width) = box, shape
    margins = [left, width - right, top, height - bottom]
    for side, edge in enumerate([ink[:, 0], ink[:, -1], ink[0], ink[-1]]):
        if margins[side] == 0 and margins[side ^ 1] > 1.2 * ink.shape[side < 2]:
            return int(np.count_nonzero(np.diff(edge > INK_LEVEL // 2, prepend=False, append=False))) >= 4
    return False
