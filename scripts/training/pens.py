"""Ink a real signature again with another pen: along a scan's centre line, or a tablet's trace."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from sigedge.arrays import Floats, Pixels
from sigedge.imaging.ink import INK_LEVEL
from sigedge.synthetic.pen import deposit

_NEIGHBOUR_BITS = np.array([[128, 1, 2], [64, 0, 4], [32, 16, 8]], np.float32)
_MARGIN = 16


@dataclass(frozen=True)
class Pen:
    nib: float  # the spread of the ink, in pixels of a signature that is about 500 across
    response: float  # how much the ink follows the pressure
    pooling: float  # how much more it lays down where the hand is slow
    saturation: float
    unevenness: float  # of its supply along the line
    grain: float  # much for a pencil

    @classmethod
    def random(cls, rng: np.random.Generator) -> "Pen":
        return cls(
            nib=rng.uniform(0.7, 1.9),
            response=rng.uniform(0.1, 1.3),
            pooling=max(0, rng.uniform(-0.25, 0.35)),
            saturation=np.exp(rng.uniform(-0.4, 1.6)),
            unevenness=max(0, rng.uniform(-0.1, 0.25)),
            grain=rng.uniform(0.2, 0.55) if rng.random() < 0.3 else 0,
        )

    def retrace(self, ink: Pixels, rng: np.random.Generator) -> Pixels:
        """Dark on white. The weight of the old line stands in for the pressure."""
        line = centre_line(ink > INK_LEVEL // 4).astype(np.float32)
        weight = cv2.GaussianBlur(ink.astype(np.float32), (0, 0), 1.5)
        pressure = cv2.GaussianBlur(weight * line, (0, 0), 2) / (cv2.GaussianBlur(line, (0, 0), 2) + 1e-4)
        on_line = line > 0
        line[on_line] = (
            1.1 * (pressure[on_line] / np.median(pressure[on_line])).clip(max=1.8) ** self.response
        )
        return self._inked(line, rng)

    def follow(self, trace: Floats, rng: np.random.Generator) -> Pixels:
        """Dark on white, from a tablet's rows of time, x, y and pressure."""
        is_down = trace[:, 3] > 0
        corner, extent = trace[is_down, 1:3].min(axis=0), np.ptp(trace[is_down, 1:3], axis=0)
        scale = rng.uniform(460, 660) / np.hypot(*extent)
        rows = np.column_stack([(trace[:, 1:3] - corner) * scale + _MARGIN, trace[:, 3]])
        rows[:, 2] /= np.median(rows[is_down, 2])
        width, height = (extent * scale).astype(int) + 2 * _MARGIN
        pieces = np.split(rows, np.flatnonzero(np.diff(is_down)) + 1)
        strokes = [_smoothed(piece) for piece in pieces if piece[0, 2] > 0 and len(piece) > 1]
        x, y, pressures = np.vstack(strokes).T
        speed = np.hypot(np.gradient(x), np.gradient(y))
        usual = np.median(speed) + 0.01
        flow = pressures.clip(0, 1.8) ** self.response * (0.25 + 0.75 * speed / usual) ** -self.pooling
        return self._inked(deposit(np.column_stack([x, y]), flow * (pressures > 0), height, width), rng)

    def _inked(self, line: Floats, rng: np.random.Generator) -> Pixels:
        if self.unevenness:
            line = line * np.exp(self.unevenness * _noise(line.shape, 14, rng))
        spread = cv2.GaussianBlur(line, (0, 0), self.nib)
        if self.grain:
            spread *= np.exp(self.grain * _noise(line.shape, 2, rng))
        levels = cv2.convertScaleAbs(spread, alpha=64 * self.nib * np.sqrt(2 * np.pi))
        tones = 255 - 220 * np.tanh(self.saturation * (np.arange(256) / 64) ** 1.5)
        return cv2.LUT(levels, tones.astype(np.uint8))


def read_trace(file: Path) -> Floats:
    return np.loadtxt(file, delimiter=",", skiprows=1)


def centre_line(strokes: Pixels) -> Pixels:
    """The thinning of Zhang and Suen (1984), with each neighbourhood looked up in a table."""
    line: Pixels = strokes.astype(np.uint8)
    count = -1
    while count != (count := cv2.countNonZero(line)):
        for kept in _KEPT:
            line = cv2.bitwise_and(line, cv2.LUT(cv2.filter2D(line, -1, _NEIGHBOUR_BITS), kept))
    return line


def _thinning_table(corner: int) -> Pixels:
    ring = np.roll(
        np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1, bitorder="little"), corner, 1
    )
    north, east, south, west = ring[:, ::2].T
    is_edge = (np.roll(ring, -1, axis=1) > ring).sum(axis=1) == 1
    is_spare = is_edge & (ring.sum(axis=1) >= 3) & (ring.sum(axis=1) <= 6)
    return np.asarray(~is_spare | (east & south & (north | west)).astype(bool), np.uint8)


_KEPT = (_thinning_table(0), _thinning_table(4))


def _smoothed(stroke: Floats) -> Floats:
    """Four times as many rows, without the tablet's steps, and with the pen lifted at each end."""
    times = np.linspace(0, len(stroke) - 1, 4 * len(stroke) - 3)
    fine = np.column_stack([np.interp(times, np.arange(len(stroke)), column) for column in stroke.T])
    fine = cv2.GaussianBlur(fine, (1, 9), 0, sigmaY=1.8, borderType=cv2.BORDER_REPLICATE)
    lifted = np.array([1, 1, -1000])
    return np.vstack([fine[:1] * lifted, fine, fine[-1:] * lifted])


def _noise(shape: tuple[int, ...], period: int, rng: np.random.Generator) -> Floats:
    knots = rng.standard_normal((shape[0] // period + 2, shape[1] // period + 2), np.float32)
    return 1.4 * cv2.resize(knots, shape[::-1])
