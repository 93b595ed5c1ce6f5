"""Trace nearly straight lines at any angle, and measure how straight and even each is."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from sigedge.arrays import Floats, Integers, Pixels
from sigedge.imaging.tone import grain_of

_ACROSS = np.arange(-14, 15, dtype=np.float32)  # the pixels looked at on either side of a line
_MIDDLE = len(_ACROSS) // 2
_SHORTEST_EDGE = 18
_FIRST_TRACES, _MOST_TRACES = 6, 400
_LONGEST_BREAK = 8
EVEN = 0.07  # the swell of a printed line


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


def is_smooth(line: TracedLine) -> bool:
    return line.wobble < 0.4 + len(line.path) / 700 and line.bow < 0.3 + 0.005 * len(line.path)


def is_ruled(line: TracedLine) -> bool:
    """As straight as a rule on paper that is not flat."""
    return line.wobble < 0.8 + len(line.path) / 400 and line.bow < 0.5 + 0.025 * len(line.path)
