"""Tell printed rules and boxes from a signature's strokes.

A quick hand draws as straight as a printer, so straightness alone is not enough: a rule also has an
even weight, and is square to the picture, or longer than the rest, or one of a set.
"""

from itertools import compress

import numpy as np

from sigedge.arrays import Floats, Mask, Pixels
from sigedge.imaging.marks import FAINTEST_INK, Marks, borders_of
from sigedge.imaging.traced_lines import (
    EVEN,
    TracedLine,
    find_lines,
    is_ruled,
    is_smooth,
    straight_edges,
    trace,
)

_PALE = 0.75  # the rules of writing paper, over the darkest ink
_SHORTEST_PALE = 320  # pixels; in a smaller picture, any thin stroke is pale and seems straight
_NEAR = 14  # pixels from the end of a line to what it ends on


def has_rules(darkness: Pixels, marks: Marks) -> bool:
    """A quick look, which most signatures pass."""
    if _has_a_ruled_edge(darkness, marks):
        return True
    may_have = (marks.nears_the_edge and _runs_off_the_picture(darkness)) or _ends_in_pale_lines(marks)
    return may_have and bool(find_rules(darkness, max(marks.pixels.shape)))


def _has_a_ruled_edge(darkness: Pixels, marks: Marks) -> bool:
    extent = max(marks.pixels.shape)
    shortest = max(60, 0.2 * extent)
    outlines = compress(marks.outlines, (marks.sizes > 0.7 * shortest).tolist())
    edges = straight_edges([*outlines, *marks.holes], shortest)
    if not len(edges):
        return False
    spans = edges[:, 1] - edges[:, 0]
    is_square = _skew(spans) < 6
    if not is_square.any() and abs(spans[0]) <= 0.55 * extent:
        return False
    # A signature breaks a rule's edges into pieces, but the outermost reaches the limit of the marks.
    is_outermost = _to_border(edges, marks.pixels.shape).min(axis=1) < _NEAR
    is_long = abs(spans) > extent * np.where(is_square, np.where(is_outermost, 0.2, 0.4), 0.55)
    edges += complex(*marks.origin)
    lines = (trace(darkness, start, end) for start, end in edges[is_long][:2])
    return any(
        _hugs_the_edge(line, darkness.shape)
        or (is_smooth(line) and line.swell < 1.3 * EVEN)
        or (is_ruled(line) and _to_border(line.path[[0, -1]], darkness.shape).max() < 2)
        for line in lines
        if line and len(line.path) > 0.35 * extent
    )


def _runs_off_the_picture(darkness: Pixels) -> bool:
    left, top, right, bottom = (_lines_across(edge, darkness) for edge in borders_of(darkness))
    return min(left, right) >= 2 or min(top, bottom) >= 2 or left + top + right + bottom >= 8


def _ends_in_pale_lines(marks: Marks) -> bool:
    """As ruled paper does where the desk shows around it."""
    (left, top), (height, width) = marks.origin, marks.pixels.shape
    marked = marks.darkness[top : top + height, left : left + width]
    if max(width, height) < _SHORTEST_PALE:
        return False
    along = marked if width > height else marked.T
    inset = max(width, height) // 25 + 8
    ends = along[:, inset], along[:, -inset]
    if any(_lines_across(end, marked) < 2 for end in ends):
        return False
    return bool(max(end.max() for end in ends) < _PALE * marked.max())


def _lines_across(edge: Pixels, picture: Pixels) -> int:
    """Those well apart. Where a stroke only touches the edge, it does so in several places close together."""
    if not len(inked := (edge > 2 * FAINTEST_INK).nonzero()[0]):
        return 0
    return 1 + int(np.count_nonzero(inked[1:] - inked[:-1] > max(0.08 * min(picture.shape), 6)))


def find_rules(darkness: Pixels, extent: int, shortest: float = 0) -> list[TracedLine]:
    """`extent` is the longer side of all that is marked on the paper, and `shortest` as for `find_lines`."""
    shape = darkness.shape
    lines = find_lines(darkness, shortest, min(0.25 * extent, 0.5 * min(shape), 400))
    remnants = [line for line in lines if _hugs_the_edge(line, shape)] + _ruling(
        lines, shape, extent, int(darkness.max())
    )
    if not (lines := [line for line in lines if is_smooth(line)]):
        return remnants
    company = _LinePairs(lines, shape, extent)
    is_rule = company.in_a_set() | company.in_a_box() | [_stands_alone(line, extent) for line in lines]
    for _ in range(3):  # where there is some print, less is asked of the lines that fit it
        is_rule |= company.fitting(is_rule)
    return remnants + list(compress(lines, is_rule))


def _ruling(lines: list[TracedLine], shape: tuple[int, ...], extent: int, darkest: int) -> list[TracedLine]:
    """The lines of ruled paper, however bent or unevenly lit. They run side by side from edge to edge of
    the picture or, if they are pale, of all that is marked."""
    lines = [line for line in lines if len(line.path) > 60 and is_ruled(line)]
    if len(lines) < 2:
        return []
    company = _LinePairs(lines, shape, max(shape))
    is_pale = np.array([line.profile.max() < _PALE * darkest for line in lines])
    is_across = company.ends_at_border.all(axis=1) | (
        is_wide := is_pale & (company.lengths > max(0.85 * extent, _SHORTEST_PALE))
    )
    is_long = _to_border(ends := np.array([line.path[[0, -1]] for line in lines]), shape).max(axis=1) < 4
    is_long = is_wide | is_long & (company.lengths > max(0.6 * max(shape), 150))
    is_fellow = company.is_alike & company.is_parallel & (company.skews < 6)
    is_ruling = is_long & (is_fellow & company.is_apart)[:, is_across].any(axis=1)
    if not is_ruling.any():
        return []
    # The signature may hide a stretch of one, or the picture cut across a corner of the sheet.
    places = ends - complex(ends.real.min(), ends.imag.min())
    at_rim = _to_border(places, (int(places.imag.max()), int(places.real.max()))) < _NEAR
    is_part = company.ends_at_border.any(axis=1) | is_pale & at_rim.any(axis=1)
    is_part &= is_fellow[:, is_ruling].any(axis=1)
    return list(compress(lines, is_across | is_part))


class _LinePairs:
    """How lines stand to one another. Square arrays have a row and a column for each line."""

    def __init__(self, lines: list[TracedLine], shape: tuple[int, ...], extent: int) -> None:
        self.lengths, self.extent = np.array([len(line.path) for line in lines]), extent
        self.is_even = np.array([line.swell < 1.6 * EVEN for line in lines])
        self.is_long = self.is_even & (self.lengths > max(100, 0.1 * extent))
        self.is_crisp = np.array([line.bow < 0.2 and line.swell < EVEN for line in lines])

        directions = np.array([line.direction for line in lines])
        weights = np.array([line.profile.sum() for line in lines])
        middles = np.array([line.path.mean() for line in lines])
        turns = directions[:, None] / directions
        self.skews, self.is_parallel = _skew(turns), abs(turns.real) > abs(turns.imag)
        self.is_alike = (self.skews < 9) & (abs(np.log(weights[:, None] / weights)) < 0.6)
        self.is_apart = abs(((middles[:, None] - middles) / directions).imag) > 20

        ends = np.array([line.path[[0, -1]] for line in lines])
        gaps = np.stack([abs(ends[..., None] - line.path[::8]).min(axis=2) for line in lines], axis=2)
        self.ends_on = (gaps < _NEAR) & (~self.is_parallel & (self.skews < 15))[:, None]  # line, end, other
        self.ends_at_border = _to_border(ends, shape) < _NEAR

    def in_a_set(self) -> Mask:
        """Three or more that run side by side across the paper."""
        spans = self.is_long & (self.lengths > 0.7 * self.extent)
        is_fellow = spans & self.is_alike & self.is_parallel & (self.skews < 3) & self.is_apart
        return np.where(spans, is_fellow.sum(axis=1) >= 2, False)

    def in_a_box(self) -> Mask:
        """With a corner at each end."""
        is_closed = (self.ends_on & (self.is_alike & self.is_long)[:, None]).any(axis=2).all(axis=1)
        return np.where(self.is_long, is_closed & (self.lengths > 0.25 * self.extent), False)

    def fitting(self, is_rule: Mask) -> Mask:
        """Those that run from rule to rule, or are crisp and exactly square to one."""
        skew = self.skews[:, is_rule].min(axis=1, initial=45)
        is_held = (self.ends_on[..., is_rule].any(axis=2) | self.ends_at_border).all(axis=1)
        is_like_one = self.is_alike[:, is_rule].any(axis=1) & (self.is_even | (self.lengths > 150))
        is_large = self.is_long & (self.lengths > 0.2 * self.extent) & (skew < 9)
        is_exact = self.is_crisp & (self.lengths > 150) & (skew < 1.2)
        fits: Mask = is_exact | is_held & (is_like_one | is_large)
        return fits


def printed_by(rules: list[TracedLine], shape: tuple[int, ...]) -> Pixels:
    """The darkness that these rules account for."""
    printed = np.zeros(shape, np.uint8)
    for rule in rules:
        rule.print_on(printed)
    return printed


def _skew(directions: Floats) -> Floats:
    """Degrees from level or upright."""
    degrees: Floats = abs(np.angle(np.asarray(directions, complex) ** 4, deg=True)) / 4
    return degrees


def _stands_alone(line: TracedLine, extent: int) -> bool:
    length, is_square = len(line.path), _skew(np.array(line.direction)) < 5
    if line.swell > EVEN or length < 120:
        return False
    if length > 0.9 * extent:
        return bool(line.bow < 0.25 or (is_square and line.wobble < max(0.3, length / 1100)))
    return bool(is_square and line.bow < 0.2 and length > min(0.6 * extent, 400))


def _hugs_the_edge(line: TracedLine, shape: tuple[int, ...]) -> bool:
    """What is left of a box when a picture is cropped to it."""
    if (
        line.bow > 0.35
        or line.width > 5
        or len(line.path) < max(120, 0.5 * min(shape))
        or _skew(np.array(line.direction)) > 1.2
    ):
        return False
    middle, (height, width) = line.path.mean(), shape
    place, side = (middle.imag, height) if abs(line.direction.real) > 0.5 else (middle.real, width)
    return bool(min(place, side - place) < 0.05 * side)


def _to_border(places: Floats, shape: tuple[int, ...]) -> Floats:
    x, y = places.real, places.imag
    distances: Floats = np.min([x, y, shape[1] - x, shape[0] - y], axis=0)
    return distances
