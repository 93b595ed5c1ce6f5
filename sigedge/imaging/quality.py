"""Say why a picture cannot be used, and what to do about it."""

import cv2
import numpy as np

from sigedge.arrays import Integers, Pixels
from sigedge.imaging.marks import INK_LEVEL, borders_of, crossings_of, widened
from sigedge.imaging.tone import STEP, grey_of
from sigedge.reasons import Reason

SMALLEST_SIDE = 48  # pixels along the signature
SHORTEST_LINE = 16  # pen widths
_LONGEST_LINE = 22  # times the longer side; more is a pattern or a page of writing
_DARKEST_PAPER = 28
_SOFTEST_EDGE = 0.012  # the width of a stroke's edge over the size of the signature


def most_useful(advice: list[Reason]) -> Reason:
    """Where several places were looked at, one with something wrong says more than an empty one."""
    return next((reason for reason in advice if reason != Reason.NO_SIGNATURE), Reason.NO_SIGNATURE)


def is_too_dark(paper: Pixels) -> bool:
    return cv2.minMaxLoc(grey_of(paper))[1] < _DARKEST_PAPER


def fault_of(ink: Pixels, pen_width: float, line_length: float) -> Reason | None:
    """What is wrong with the marks themselves, if anything."""
    size = max(ink.shape)
    if (
        line_length > _LONGEST_LINE * size
        or _is_a_line(ink, pen_width, line_length)
        or _is_a_frame(ink, pen_width)
    ):
        return Reason.NO_SIGNATURE
    if size < SMALLEST_SIDE:
        return Reason.TOO_SMALL if line_length > 2 * size else Reason.TOO_SHORT
    fill = cv2.countNonZero(ink) / ink.size
    if fill > 0.5 and min(ink.shape) < 24:  # its strokes have run together
        return Reason.TOO_SMALL
    if _is_blurred(ink, pen_width):
        return Reason.BLURRED
    if fill > 0.5 and np.mean(ink > INK_LEVEL // 4) > 0.52:  # a smudge or a fingerprint
        return Reason.NO_SIGNATURE
    return Reason.TOO_SHORT if line_length < SHORTEST_LINE * pen_width else None


def _is_a_line(ink: Pixels, pen_width: float, line_length: float) -> bool:
    """A dash, a crease or a scanner's streak."""
    if line_length > 2.5 * max(ink.shape) and max(ink.shape) < 12 * min(ink.shape):
        return False
    breadth, length = sorted(cv2.minAreaRect(cv2.findNonZero(ink))[1])
    return breadth < max(3 * pen_width, length / 16)


def _is_a_frame(ink: Pixels, pen_width: float) -> bool:
    """A box or a ring with nothing in it."""
    height, width = ink.shape
    if cv2.countNonZero(ink[height // 3 : -height // 3, width // 3 : -width // 3]):
        return False
    hull = cv2.convexHull(cv2.findNonZero(ink))
    inside = cv2.polylines(ink.copy(), [hull], True, 0, round(2 * pen_width) + 6)
    return cv2.sumElems(inside)[0] < 0.04 * cv2.sumElems(ink)[0]


def _is_blurred(ink: Pixels, pen_width: float) -> bool:
    """A thick pen has sharp edges, and a blurred one does not."""
    softest = max(_SOFTEST_EDGE * ink.size**0.5, 4)
    if pen_width < 1.5 * softest:
        return False
    slopes = cv2.magnitude(*(cv2.Sobel(ink, cv2.CV_32F, dx, 1 - dx, scale=1 / 8) for dx in (0, 1)))
    return bool(np.percentile(slopes[ink > INK_LEVEL // 4], 90) < INK_LEVEL / softest)


def has_glare(paper: Pixels, darkness: Pixels, box: Integers) -> bool:
    """A patch at the signature, with little ink, that fades up to pure white from paper that is not."""
    paper = grey_of(paper)
    dimmest, brightest, *_ = cv2.minMaxLoc(paper)
    if brightest < 252 or dimmest > 215:
        return False
    is_white = paper >= 252
    left, top, right, bottom = box // STEP
    at_signature = np.s_[top : bottom + 1, left : right + 1]
    if is_white.mean() > 0.3 or not 0.01 < is_white[at_signature].mean() < 0.8:
        return False
    rim = widened(is_white, 1) & ~is_white
    ink = cv2.resize(darkness, paper.shape[::-1], interpolation=cv2.INTER_AREA)[at_signature]
    inside = is_white[at_signature]
    fades = paper[rim].mean() > 0.6 * 255 + 0.4 * np.median(paper)  # a white box on a tint does not
    if not fades or ink[inside].mean() >= 0.6 * ink[~inside].mean():
        return False
    # Sunlight whitens the paper too, and there may be less ink in it, but that ink is still dark.
    depths = cv2.distanceTransform(is_white.view(np.uint8), cv2.DIST_C, 3)[at_signature]
    return bool(ink[depths >= depths.max() / 2].max() < 0.35 * np.percentile(ink[~inside], 99))


def is_cut_off(ink: Pixels, box: Integers, shape: tuple[int, ...]) -> bool:
    """Strokes run off one side while there is room to spare at the others, as in no tight crop."""
    (left, top, right, bottom), (height, width) = box.tolist(), shape
    across, down = ink.shape[::-1]
    rooms = [left / across, top / down, (width - right) / across, (height - bottom) / down]
    for side, edge in enumerate(borders_of(ink)):
        if rooms[side] == 0 and rooms[side - 2] > 0.8:
            return bool(
                crossings_of(edge > INK_LEVEL // 2)
                >= (1 if side % 2 == 0 and min(rooms[1], rooms[3]) > 0.6 else 3)
            )
    return False
