"""Lift the ink of a signature off its paper."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace

import cv2
import numpy as np

from sigedge.arrays import Integers, Mask, Pixels
from sigedge.errors import NoSignatureError
from sigedge.imaging import quality
from sigedge.imaging.decoding import ImageSource, encode_png, read_pages, read_picture
from sigedge.imaging.marks import FAINT_SHARE, INK_LEVEL, Marks, groups_of, with_dots
from sigedge.imaging.page import darkness_of_page
from sigedge.imaging.sifting import Sifted, sift
from sigedge.reasons import Reason

__all__ = [
    "INK_LEVEL",
    "Ink",
    "Writing",
    "drawn",
    "drawn_specimen",
    "find_ink",
    "find_inks",
    "find_writing",
    "on_paper",
    "read_ink",
    "sketch",
]

WORKING_SIDE = 2000  # pixels; larger pictures are reduced first
_MARGIN = 16
_DRAWN_MARGIN = 24
_DRAWN_INK = 200  # how far below white the average ink is drawn
_SKETCH = (72, 14)  # characters, at most
_RIVAL = 0.45  # a second group with this share of the first one's line is another signature
_RIVAL_AMONG_PRINT = 0.2  # where the longest may well be a note
_MOST_PIECES = 12
_HEAD = 0.17  # of a page
_LEADING = 0.6  # between two lines of one signature, at most, over their height
_WIDEST_GAP = 2  # between the parts of a signature on bare paper, over their size


@dataclass(frozen=True)
class Ink:
    """A signature cropped to its strokes, from 0 (paper) through INK_LEVEL (its average ink) to 255."""

    pixels: Pixels
    pen_width: float
    line_length: float
    is_overprinted: bool = False  # print ran through it, so it may not be whole
    is_at_head: bool = False  # of an upright page, where a logo is likelier than a signature


@dataclass(frozen=True)
class Writing:
    """The handwriting on one page."""

    pieces: list[Ink]  # that stand apart, the longest first, but those at the head of a page last
    joined: Ink | None  # the longest with its neighbours, where they could be the words of one signature
    has_print: bool

    @property
    def readings(self) -> list[Ink]:
        """What the signature may be, the likeliest first. On bare paper, it is all that is there."""
        if self.has_print:
            return [*self.pieces, *filter(None, [self.joined])]
        return [self.joined or self.pieces[0]]

    @property
    def is_parted(self) -> bool:
        """Bare paper with several pieces holds either several signatures, or one with a wide gap."""
        return len(self.pieces) > 1 and not self.has_print


def drawn(ink: Ink) -> bytes:
    """A PNG, dark on white."""
    darkness = (np.pad(ink.pixels, _DRAWN_MARGIN) * (_DRAWN_INK / INK_LEVEL)).clip(max=255)
    return encode_png((255 - darkness).astype(np.uint8))


def drawn_specimen(file: bytes) -> bytes:
    """A PNG of its ink, or of its page where an earlier release took something that is not a signature."""
    try:
        return drawn(read_ink(file))
    except NoSignatureError:
        return encode_png(read_picture(file))


def sketch(ink: Ink) -> str:
    """Lines of Braille, for a terminal. Each character is two dots across and four down."""
    scale = min(2 * _SKETCH[0] / ink.pixels.shape[1], 4 * _SKETCH[1] / ink.pixels.shape[0])
    columns, rows = (
        max(1, round(side * scale / dots)) for side, dots in zip(ink.pixels.shape[::-1], (2, 4), strict=True)
    )
    small = cv2.resize(ink.pixels, (2 * columns, 4 * rows), interpolation=cv2.INTER_AREA)
    is_dot = (small > 0.4 * np.median(small[small > 0])).reshape(rows, 4, columns, 2)
    codes = 0x2800 + np.einsum("rdca,da->rc", is_dot, [[1, 8], [2, 16], [4, 32], [64, 128]])
    return "\n".join("".join(map(chr, row)) for row in codes)


def on_paper(ink: Ink) -> Pixels:
    """A page from which `find_ink` lifts nearly the same ink again. `drawn` would come back thinner."""
    shares = FAINT_SHARE + (1 - FAINT_SHARE) * np.arange(256) / INK_LEVEL
    shades = np.rint(255 - 255 * shares / shares[-1]).astype(np.uint8)
    shades[0] = 255
    return np.asarray(shades[np.pad(ink.pixels, _DRAWN_MARGIN)])


def read_ink(image: ImageSource) -> Ink:
    """The likeliest signature on the first page that has one. Raises NoSignatureError, saying what to do."""
    return next(signed_pages(read_pages(image)))[0].readings[0]


def signed_pages(
    pages: Iterable[Pixels], find: Callable[[Pixels], Writing] | None = None
) -> Iterator[tuple[Writing, Pixels]]:
    """The handwriting of each page that has any, with that page. Raises NoSignatureError where none has."""
    advice, is_signed = [], False
    for page in pages:
        try:
            writing = (find or find_writing)(page)
        except NoSignatureError as error:
            advice.append(error.reason_code)
        else:
            is_signed = True
            yield writing, page
    if not is_signed:
        raise NoSignatureError(quality.most_useful(advice))


def find_ink(picture: Pixels) -> Ink:
    """The one signature in grey or RGB pixels. Raises NoSignatureError, saying what to do."""
    first, *others = find_inks(picture)
    if others:
        raise NoSignatureError(Reason.SEVERAL_SIGNATURES)
    return first


def find_inks(picture: Pixels) -> list[Ink]:
    """Every signature that stands apart from the others, the longest first. There is at least one."""
    pieces = find_writing(picture).pieces
    return [each for each in pieces if each.line_length > _RIVAL * pieces[0].line_length]


def find_writing(picture: Pixels) -> Writing:
    """Raises NoSignatureError, saying what to do."""
    darkness, paper = darkness_of_page(picture, WORKING_SIDE)
    sifted = sift(darkness)
    marks, groups, first = survey(sifted, paper)
    least = (_RIVAL_AMONG_PRINT if sifted.has_print else _RIVAL) * marks.lengths[groups[0]].sum()
    rivals = [group for group in groups[1:_MOST_PIECES] if marks.lengths[group].sum() > least]
    usable = [(group, ink) for group in rivals if (ink := usable_ink(marks, group))]
    words = [group for group, _ in usable if _could_be_one(marks, groups[0], group, sifted)]
    is_joined = words and (sifted.has_print or len(words) == len(usable) <= 2)
    joined = _lifted(marks, np.any([groups[0], *words], axis=0))[0] if is_joined else None
    pieces = [
        _placed(ink, marks, group, sifted) if sifted.with_print else ink
        for group, ink in [(groups[0], first), *usable]
    ]
    pieces.sort(key=lambda ink: ink.is_at_head)
    joined = joined and _placed(joined, marks, groups[0], sifted)
    return Writing(pieces, joined, sifted.has_print)


def _placed(ink: Ink, marks: Marks, group: Mask, sifted: Sifted) -> Ink:
    (height, width), middle = marks.darkness.shape, marks.box(group)[1::2].mean() + marks.origin[1]
    is_at_head = sifted.is_page and height > width and bool(middle < _HEAD * height)
    return replace(ink, is_overprinted=sifted.is_overprinted(group), is_at_head=is_at_head)


def survey(sifted: Sifted, paper: Pixels) -> tuple[Marks, list[Mask], Ink]:
    """The handwriting, its groups with the longest first, and that one's ink. Raises NoSignatureError."""
    if not (marks := sifted.marks) or not (groups := _groups_on(marks, sifted)):
        raise NoSignatureError(Reason.NO_SIGNATURE)
    ink, box = _lifted(marks, groups[0])
    # Glare may have parted the signature in two.
    both = marks.box(groups[0] | groups[1]) + marks.origin * 2 if len(groups) > 1 else box
    if quality.has_glare(paper, marks.darkness, both):
        raise NoSignatureError(Reason.GLARE)
    is_cut_off = quality.is_cut_off(ink.pixels, box, marks.darkness.shape)
    if not (fault := _fault(ink) or (Reason.CUT_OFF if is_cut_off else None)):
        return marks, groups, ink
    # On a page, the longest may be a line down the margin, or a note that runs off it.
    for number, group in enumerate(groups[1:_MOST_PIECES] if sifted.has_print else (), 1):
        if marks.lengths[group].sum() > _RIVAL * ink.line_length and (other := usable_ink(marks, group)):
            return marks, groups[number:], other
    raise NoSignatureError(fault)


def _groups_on(marks: Marks, sifted: Sifted) -> list[Mask]:
    """Lines of writing are apart on a page, on a card if they are alike in length, and otherwise only if
    they are also well spaced."""
    groups = groups_of(marks, by_line=sifted.is_page)
    if sifted.is_page or not groups or len(marks.outlines) == 1:
        return groups
    tops, bottoms = marks.boxes[groups[0], 1::2].T
    if not sifted.has_print and (2 + _LEADING) * (bottoms - tops).max() > bottoms.max() - tops.min():
        return groups
    lines = groups_of(marks, by_line=True)
    first, *others = (line for line in lines if (line & groups[0]).any())
    if not others or marks.lengths[others[0]].sum() < _RIVAL * marks.lengths[first].sum():
        return groups
    gaps, sizes = _gaps_and_sizes(marks, first, others[0])
    is_level = (sizes[:, 0] > 1.5 * sizes[:, 1]).all()  # or they may be words, on paper that lies sideways
    return lines if sifted.has_print or (is_level and gaps[1] > _LEADING * sizes[:, 1].max()) else groups


def _gaps_and_sizes(marks: Marks, group: Mask, other: Mask) -> tuple[Integers, Integers]:
    """Across and down: between two groups, and of each."""
    boxes = np.array([marks.box(group), marks.box(other)])
    return boxes[:, :2].max(axis=0) - boxes[:, 2:].min(axis=0), boxes[:, 2:] - boxes[:, :2]


def _could_be_one(marks: Marks, group: Mask, other: Mask, sifted: Sifted) -> bool:
    """They stand in one line, or one under the other, and are not far apart for their size."""
    gaps, sizes = _gaps_and_sizes(marks, group, other)
    widest = sizes[:, gaps.argmax()].max() if sifted.has_print else _WIDEST_GAP * sizes.max()
    return bool(gaps.min() < 0.3 * sizes.min() and gaps.max() < widest)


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
