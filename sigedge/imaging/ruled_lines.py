"""Trace nearly straight lines at any angle, and tell printed rules and boxes from a signature's strokes.

A quick hand draws as straight as a printer, so straightness alone is not enough: a rule also has an
even weight, and is square to the picture, or longer than the rest, or one of a set.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import compress

import cv2
import numpy as np

from sigedge.arrays import Floats, Integers, Mask, Pixels
from sigedge.imaging.marks import FAINTEST_INK, Marks, borders_of
from sigedge.imaging.tone import grain_of

_ACROSS = np.arange(-14, 15, dtype=np.float32)  # the pixels looked at on either side of a line
_MIDDLE = len(_ACROSS) // 2
_SHORTEST_EDGE = 18
_FIRST_TRACES, _MOST_TRACES = 6, 400
_LONGEST_BREAK = 8

_EVEN = 0.07  # the swell of a printed line
_PALE = 0.75  # the rules of writing paper, over the darkest ink
_SHORTEST_PALE = 320  # pixels; in a smaller picture, any thin stroke is pale and seems straight
_NEAR = 14  # pixels from the end of a line to what it ends on


@dataclass(frozen=True)
class TracedLine:
    """A nearly straight stretch of ink. Places in the picture are complex numbers, x + iy."""

    path: Floats  # its middle, a pixel apart
    profile: Floats  # its darkness at each of _ACROSS
    width: float
    bow: float  # pixels from straight
    wobble: float  # pixels from a smooth curve
    swell: float  # how much its weight varies, as a share

    @classmethod
    def along(cls, darkness: Pixels, path: Floats) -> "TracedLine | None":
        """A rule whose path is known. None where it is too faint to measure."""
        places = (path + 1j * _ACROSS[:, None] * np.exp(1j * np.angle(path[-1] - path[0]))).astype(
            np.complex64
        )
        seen = cv2.remap(darkness, places.real.copy(), places.imag.copy(), cv2.INTER_LINEAR)
        weights = seen.sum(axis=0, dtype=float)
        profile = np.percentile(seen[:, weights <= 1.3 * np.percentile(weights, 35)], 85, axis=1)
        return cls(path, profile, ridge[1], 0, 0, 0) if (ridge := _ridge(profile)) else None

    @property
    def direction(self) -> complex:
        chord = complex(self.path[-1] - self.path[0])
        return chord / abs(chord)

    def print_on(self, printed: Pixels) -> None:
        """Darken `printed` to the most that this line accounts for."""
        reach = self.width / 2 + 2.5
        ends = self.path[[0, -1]] + np.array([-2, 2]) * self.direction
        path = np.concatenate([ends[:1], self.path, ends[1:]])
        path = np.interp(np.arange(0, len(path) - 1, 0.5), np.arange(len(path)), path)[:, None]
        places = (path + np.arange(-reach, reach, 0.7) * 1j * self.direction).round()
        offsets = abs(((places - path) / self.direction).imag)
        levels = np.interp(
            offsets - 0.7, _ACROSS[_MIDDLE:], np.maximum(self.profile, self.profile[::-1])[_MIDDLE:]
        )
        x = places.real.astype(int).clip(0, printed.shape[1] - 1)
        y = places.imag.astype(int).clip(0, printed.shape[0] - 1)
        printed[y, x] = np.maximum(printed[y, x], levels)


def straight_edges(outlines: Sequence[Integers], shortest: float = _SHORTEST_EDGE) -> Floats:
    """The straight stretches of these outlines as (start, end), longest first."""
    corners = [
        cv2.approxPolyDP(edge, 1.3, True) for edge in outlines if cv2.arcLength(edge, True) > 2 * shortest
    ]
    if not corners:
        return np.empty((0, 2), complex)
    starts = np.concatenate(corners).astype(np.float32).view(np.complex64).ravel()
    following = np.arange(1, len(starts) + 1)
    counts = [len(polygon) for polygon in corners]
    following[np.cumsum(counts) - 1] -= counts
    lengths = abs(starts[following] - starts)
    longest = np.argsort(-lengths)[: np.count_nonzero(lengths >= shortest)]
    return np.column_stack([starts[longest], starts[following[longest]]])


def find_lines(darkness: Pixels, shortest: float = 0, longest_rule: float = 0) -> list[TracedLine]:
    """Every nearly straight line, printed or drawn, faint or dark, that has a clear edge so long.

    It gives up, with none, where the clearest edges lead to no line as long as `longest_rule`.
    """
    smooth = cv2.blur(darkness, (3, 3))
    lines: list[TracedLine] = []
    traced = np.zeros_like(darkness)
    faintest = max(grain_of(smooth), 10)
    edges = np.concatenate(
        [_edges_above(smooth, level) for level in (faintest, max(faintest, smooth.max() / 3))]
    )
    edges = edges[abs(edges[:, 1] - edges[:, 0]) >= shortest]
    traces = 0
    for start, end in edges[np.argsort(-abs(edges[:, 1] - edges[:, 0]))]:
        if all(traced[int(p.imag), int(p.real)] for p in (0.8 * start + 0.2 * end, 0.2 * start + 0.8 * end)):
            continue
        if line := trace(darkness, start, end):
            lines.append(line)
            cv2.polylines(traced, [points_of(line.path[::4])], False, 1, round(line.width) + 8)
        if (traces := traces + 1) == _MOST_TRACES:
            break
        if traces == _FIRST_TRACES and max(map(_ruled_length, lines), default=0) < longest_rule:
            return []
    return lines


def _ruled_length(line: TracedLine) -> int:
    return len(line.path) if is_ruled(line) else 0


def points_of(path: Floats) -> Integers:
    return np.column_stack([path.real, path.imag]).round().astype(np.int32)


def _edges_above(darkness: Pixels, level: float) -> Floats:
    inked = cv2.threshold(darkness, level, 255, cv2.THRESH_BINARY)[1]
    outlines = cv2.findContours(inked, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]
    return straight_edges(outlines)


def trace(darkness: Pixels, start: complex, end: complex) -> TracedLine | None:
    """Follow the line that has this edge, both ways and under whatever crosses it."""
    half = abs(end - start) / 2
    origin, direction = (start + end) / 2, (end - start) / (2 * half)

    def strip(along: Floats, curve: Floats) -> Floats:
        places = (origin + (along + 1j * (curve + _ACROSS[:, None])) * direction).astype(np.complex64)
        return cv2.remap(darkness, places.real.copy(), places.imag.copy(), cv2.INTER_LINEAR)

    along = np.arange(-half, half)
    ridge = _ridge(strip(along, np.zeros(len(along))).mean(axis=1))
    if ridge is None:
        return None
    middle, width, level = ridge
    at, offsets = along, np.full(len(along), middle)
    near = abs(_ACROSS) <= width / 2 + 2.5
    beside = ~near & (abs(_ACROSS) <= width / 2 + 4.5)
    while True:
        known, reach = len(along), min(0.7 * len(along), 200)
        along = np.arange(along[0] - reach, along[-1] + reach)
        curve = _curve(at, offsets, along)
        seen = strip(along, curve)
        run = _unbroken(seen[_MIDDLE - 1 : _MIDDLE + 2].max(axis=0) > 0.45 * level, int(-along[0]))
        along, curve, seen = along[run], curve[run], seen[:, run]
        is_alone = seen[beside].max(axis=0) < 0.5 * level
        if np.count_nonzero(is_alone) < max(_SHORTEST_EDGE, 0.2 * len(along)):
            return None
        weights = seen[near].sum(axis=0, dtype=np.float32)
        usual = np.sort(alone := weights[is_alone])[len(alone) // 2]
        is_alone &= abs(weights - usual) < 0.4 * usual
        if np.count_nonzero(is_alone) < _SHORTEST_EDGE:
            return None
        at = along[is_alone]
        offsets = curve[is_alone] + _ACROSS[near] @ seen[near][:, is_alone] / weights[is_alone]
        if len(along) < known + 8:
            break
    curve = _curve(at, offsets, along)
    return TracedLine(
        origin + (along + 1j * curve) * direction,
        np.sort(strip(at, curve[is_alone]), axis=1)[:, int(0.85 * len(at))].astype(float),
        width,
        bow=_spread(offsets - _polynomial(at, offsets, 1)(at)),
        wobble=_spread(offsets - _sweep(at, offsets)(at)),
        swell=_spread(weights[is_alone] / usual - 1),
    )


def _polynomial(at: Floats, offsets: Floats, degree: int) -> Callable[[Floats], Floats]:
    """By least squares. Tracing fits thousands, and `np.polyfit` takes several times as long."""
    middle, half = at.sum() / len(at), (at[-1] - at[0]) / 2
    if degree == 1:
        mean = offsets.sum() / len(at)
        slope = (at - middle) @ offsets / ((at - middle) @ (at - middle))
        return lambda along: mean + slope * (along - middle)
    powers = np.vander((at - middle) / half, degree + 1)
    terms = np.linalg.solve(powers.T @ powers, powers.T @ offsets)
    return lambda along: np.polyval(terms, (along - middle) / half)


def _sweep(at: Floats, offsets: Floats) -> Callable[[Floats], Floats]:
    """A polynomial through a line's offsets from straight, freer the longer the line."""
    return _polynomial(at, offsets, min(1 + int(at[-1] - at[0]) // 250, 3))


def _curve(at: Floats, offsets: Floats, along: Floats) -> Floats:
    """Offsets along a line, from those seen: its sweep, and the ripples of creased paper."""
    sweep = _sweep(at, offsets)
    ripples = cv2.blur((offsets - sweep(at))[None], (51, 1))[0]
    curve: Floats = sweep(along) + np.interp(along, at, ripples)
    return curve


def _ridge(profile: Floats) -> tuple[float, float, float] | None:
    """The middle, width and darkness of the line that a cross-section shows near its centre."""
    peak = _MIDDLE - 5 + int(profile[_MIDDLE - 5 : _MIDDLE + 6].argmax())
    bare = np.flatnonzero(profile < profile[peak] / 2)
    before, after = bare[bare < peak], bare[bare > peak]
    if not len(before) or not len(after) or after[0] - before[-1] > 18:
        return None
    return float(before[-1] + after[0]) / 2 - _MIDDLE, float(after[0] - before[-1] - 1), float(profile[peak])


def _unbroken(is_inked: Floats, position: int) -> slice:
    """The stretch of ink nearest a position, across small breaks."""
    inked = np.flatnonzero(is_inked)
    if not len(inked):
        return slice(0)
    stretches = np.cumsum(np.diff(inked, prepend=0) > _LONGEST_BREAK)
    stretch = inked[stretches == stretches[abs(inked - position).argmin()]]
    return slice(stretch[0], stretch[-1] + 1)


def _spread(values: Floats) -> float:
    """How far from zero they stray, once the steps of the pixel grid are smoothed away."""
    strays = np.sort(abs(np.convolve(values, np.ones(15) / 15, "valid")))
    return float(strays[int(0.8 * len(strays))])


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
        or (is_smooth(line) and line.swell < 1.3 * _EVEN)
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


def is_ruled(line: TracedLine) -> bool:
    """As straight as a rule on paper that is not flat."""
    return line.wobble < 0.8 + len(line.path) / 400 and line.bow < 0.5 + 0.025 * len(line.path)


class _LinePairs:
    """How lines stand to one another. Square arrays have a row and a column for each line."""

    def __init__(self, lines: list[TracedLine], shape: tuple[int, ...], extent: int) -> None:
        self.lengths, self.extent = np.array([len(line.path) for line in lines]), extent
        self.is_even = np.array([line.swell < 1.6 * _EVEN for line in lines])
        self.is_long = self.is_even & (self.lengths > max(100, 0.1 * extent))
        self.is_crisp = np.array([line.bow < 0.2 and line.swell < _EVEN for line in lines])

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


def is_smooth(line: TracedLine) -> bool:
    return line.wobble < 0.4 + len(line.path) / 700 and line.bow < 0.3 + 0.005 * len(line.path)


def _stands_alone(line: TracedLine, extent: int) -> bool:
    length, is_square = len(line.path), _skew(np.array(line.direction)) < 5
    if line.swell > _EVEN or length < 120:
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
