"""Lift the ink of a signature off its paper."""

from dataclasses import dataclass

import cv2
import numpy as np

from sigedge.arrays import Pixels
from sigedge.errors import NoSignatureError

WORKING_SIDE = 2000  # pixels; larger pictures are reduced first
SMALLEST_SIDE = 48  # pixels along the signature
SHORTEST_LINE = 25  # pen widths
FAINTEST_INK = 24  # grey levels below white paper
INK_LEVEL = 128  # leaves room above it, because where the pen pressed hardest tells who wrote
NOTHING_SIGNED = "No signature was found. Sign in dark ink and show the whole signature."


@dataclass(frozen=True)
class Ink:
    """A signature cropped to its strokes, from 0 (paper) through INK_LEVEL (its average ink) to 255."""

    pixels: Pixels
    pen_width: float
    line_length: float


def find_ink(grey: Pixels) -> Ink:
    """Raises NoSignatureError, saying what to do, where the picture holds no usable signature."""
    darkness = _darkness(_reduced(grey))
    strokes = cv2.threshold(darkness, 0, 255, cv2.THRESH_BINARY | cv2.THRESH_OTSU)[1]
    ink_level = cv2.mean(darkness, strokes)[0]
    paper_level = cv2.mean(darkness[::4, ::4], ~strokes[::4, ::4])[0]
    if ink_level - paper_level < FAINTEST_INK:
        raise NoSignatureError(NOTHING_SIGNED)
    faint = paper_level + 0.25 * (ink_level - paper_level)
    left, top, width, height = cv2.boundingRect(strokes)
    darkness = darkness[max(top - 8, 0) : top + height + 8, max(left - 8, 0) : left + width + 8]
    ramp = ((np.arange(256) - faint) * INK_LEVEL / (ink_level - faint)).clip(0, 255).astype(np.uint8)
    return _checked(_without_specks(cv2.LUT(darkness, ramp)))


def _reduced(grey: Pixels) -> Pixels:
    if min(grey.shape) < 8 or max(grey.shape) > 100 * min(grey.shape):
        raise NoSignatureError(NOTHING_SIGNED)
    scale = WORKING_SIDE / max(grey.shape)
    return grey if scale >= 1 else cv2.resize(grey, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)


def _darkness(grey: Pixels) -> Pixels:
    """How far each pixel is below the paper around it, which takes out shadows and tint."""
    height, width = grey.shape
    quarter = cv2.resize(grey[: height // 4 * 4, : width // 4 * 4], None, fx=0.5, fy=0.5)
    quarter = cv2.resize(quarter, None, fx=0.5, fy=0.5)
    reach = max(7, max(quarter.shape) // 24) | 1
    paper = cv2.morphologyEx(quarter, cv2.MORPH_CLOSE, np.ones((reach, reach), np.uint8))
    paper = cv2.resize(paper, (width, height))
    return cv2.divide(cv2.subtract(paper, grey), paper, scale=255)


def _without_specks(pixels: Pixels) -> Ink:
    strokes = cv2.threshold(pixels, INK_LEVEL // 4, 255, cv2.THRESH_BINARY)[1]
    outlines = cv2.findContours(strokes, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]
    lengths = np.array([cv2.arcLength(outline, closed=True) for outline in outlines])
    pen_width = 2 * cv2.sumElems(pixels)[0] / INK_LEVEL / max(lengths.sum(), 1)
    boxes = np.array([cv2.boundingRect(outline) for outline in outlines]).reshape(-1, 4)
    boxes[:, 2:] += boxes[:, :2]
    is_stroke = lengths > 6 * max(pen_width, 2)
    if not is_stroke.any():
        raise NoSignatureError(NOTHING_SIGNED)
    # Dots belong to the signature only where they are near its strokes.
    start, end = boxes[is_stroke, :2].min(axis=0), boxes[is_stroke, 2:].max(axis=0)
    near = 0.1 * (end - start).max()
    is_dot = (lengths > 2 * pen_width) & ((boxes[:, :2] > start - near) & (boxes[:, 2:] < end + near)).all(
        axis=1
    )
    kept = boxes[is_stroke | is_dot]
    (left, top), (right, bottom) = kept[:, :2].min(axis=0), kept[:, 2:].max(axis=0)
    return Ink(pixels[top:bottom, left:right], pen_width, float(lengths[is_stroke].sum()) / 2)


def _checked(ink: Ink) -> Ink:
    if ink.line_length < SHORTEST_LINE * ink.pen_width:
        raise NoSignatureError("The mark is too short to be a signature. Sign in full.")
    if max(ink.pixels.shape) < SMALLEST_SIDE:
        raise NoSignatureError("The signature is too small in the picture. Bring it closer.")
    return ink
