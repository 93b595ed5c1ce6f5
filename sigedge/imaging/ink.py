"""Lift the ink of a signature off its paper."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from sigedge.arrays import Integers, Mask, Pixels
from sigedge.errors import NoSignatureError
from sigedge.imaging import quality
from sigedge.imaging.cleaning import handwriting, without_stamps
from sigedge.imaging.decoding import ImageSource, encode_png, read_pages
from sigedge.imaging.marks import FAINT_SHARE, INK_LEVEL, Marks, groups_of, with_dots
from sigedge.imaging.page import darkness_of_page
from sigedge.reasons import Reason

__all__ = ["INK_LEVEL", "Ink", "drawn", "find_ink", "find_inks", "first_signed", "on_paper", "read_ink"]

WORKING_SIDE = 2000  # pixels; larger pictures are reduced first
_MARGIN = 16
_DRAWN_MARGIN = 24
_DRAWN_INK = 200  # how far below white the average ink is drawn
_RIVAL = 0.45  # a second group with this share of the first one's line is another signature


@dataclass(frozen=True)
class Ink:
    """A signature cropped to its strokes, from 0 (paper) through INK_LEVEL (its average ink) to 255."""

    pixels: Pixels
    pen_width: float
    line_length: float


def drawn(ink: Ink) -> bytes:
    """A PNG, dark on white."""
    darkness = (np.pad(ink.pixels, _DRAWN_MARGIN) * (_DRAWN_INK / INK_LEVEL)).clip(max=255)
    return encode_png((255 - darkness).astype(np.uint8))


def on_paper(ink: Ink) -> Pixels:
    """A page from which `find_ink` lifts nearly the same ink again. `drawn` would come back thinner."""
    shares = FAINT_SHARE + (1 - FAINT_SHARE) * np.arange(256) / INK_LEVEL
    shades = np.rint(255 - 255 * shares / shares[-1]).astype(np.uint8)
    shades[0] = 255
    return np.asarray(shades[np.pad(ink.pixels, _DRAWN_MARGIN)])


def read_ink(image: ImageSource) -> Ink:
    """The signature on the first page that has one. Raises NoSignatureError, saying what to do."""
    return first_signed(read_pages(image))[2]


def first_signed(pages: Iterable[Pixels]) -> tuple[int, Pixels, Ink]:
    """The number of the first page with a signature, that page, and its ink."""
    advice = []
    for number, page in enumerate(pages):
        try:
            return number, page, find_ink(page)
        except NoSignatureError as error:
            advice.append(error.reason_code)
    raise NoSignatureError(quality.most_useful(advice))


def find_ink(picture: Pixels) -> Ink:
    """The one signature in grey or RGB pixels. Raises NoSignatureError, saying what to do."""
    first, *others = find_inks(picture)
    if others:
        raise NoSignatureError(Reason.SEVERAL_SIGNATURES)
    return first


def find_inks(picture: Pixels) -> list[Ink]:
    """Every signature that stands apart from the others, the longest first. There is at least one."""
    darkness, paper = darkness_of_page(picture, WORKING_SIDE)
    marks, groups, ink = survey(handwriting(without_stamps(darkness)), paper)
    lengths = [marks.lengths[group].sum() for group in groups]
    rivals = [group for group, length in zip(groups, lengths, strict=True) if length > _RIVAL * lengths[0]]
    return [ink, *filter(None, (usable_ink(marks, group) for group in rivals[1:]))]


def survey(marks: Marks | None, paper: Pixels) -> tuple[Marks, list[Mask], Ink]:
    """The handwriting, its groups with the longest first, and that one's ink. Raises NoSignatureError."""
    if not marks or not (groups := groups_of(marks)):
        raise NoSignatureError(Reason.NO_SIGNATURE)
    ink, box = _lifted(marks, groups[0])
    # Glare may have parted the signature in two.
    both = marks.box(groups[0] | groups[1]) + marks.origin * 2 if len(groups) > 1 else box
    if quality.has_glare(paper, marks.darkness, both):
        raise NoSignatureError(Reason.GLARE)
    if fault := _fault(ink):
        raise NoSignatureError(fault)
    if quality.is_cut_off(ink.pixels, box, marks.darkness.shape):
        raise NoSignatureError(Reason.CUT_OFF)
    return marks, groups, ink


def usable_ink(marks: Marks, group: Mask) -> Ink | None:
    """None where these marks could not be a signature."""
    ink = _lifted(marks, group)[0]
    return None if _fault(ink) else ink


def _lifted(marks: Marks, group: Mask) -> tuple[Ink, Integers]:
    """The ink of a group of marks, and its box on the paper."""
    own = with_dots(marks, group)
    box = marks.box(own) + marks.origin * 2
    if marks.lengths[~own].sum() > 0.05 * marks.lengths[own].sum():
        # Other marks have swayed the level of the ink and the width of the pen, so measure them again.
        left, top = start = np.maximum(box[:2] - _MARGIN, 0)
        alone = Marks.of(marks.without(~own)[top : box[3] + _MARGIN, left : box[2] + _MARGIN])
        if alone and alone.is_stroke.any():
            marks, group = alone, alone.is_stroke
            own = with_dots(marks, group)
            box = marks.box(own) + np.tile(start + marks.origin, 2)
    left, top, right, bottom = marks.box(own)
    return Ink(marks.pixels[top:bottom, left:right], marks.pen_width, float(marks.lengths[group].sum())), box


def _fault(ink: Ink) -> Reason | None:
    return quality.fault_of(ink.pixels, ink.pen_width, ink.line_length)
