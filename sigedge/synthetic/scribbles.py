"""Signatures that only repeat one movement, which a stranger can make without ever having seen them."""

import numpy as np

from sigedge.arrays import Floats, Pixels
from sigedge.synthetic.movement import Path, drift
from sigedge.synthetic.pen import draw

KINDS = ("loops", "zigzag", "spiral", "wave", "eights", "ovals")
_TICKS = 48  # samples of the path for each repeat


def scribble(kind: str, person: int, number: int) -> Pixels:
    """Each person keeps their own number of repeats, proportions and slant from one `number` to the next."""
    habits = np.random.default_rng([KINDS.index(kind), person])
    rng = np.random.default_rng([KINDS.index(kind), person, number + 1])
    repeats, looseness = habits.integers(4, 10), habits.uniform(0.01, 0.1)
    phase = np.arange(repeats * _TICKS) * 2 * np.pi / _TICKS

    def unevenness() -> Floats:
        return 0.06 * drift(habits, len(phase), _TICKS) + looseness * drift(rng, len(phase), _TICKS)

    points = _figure(kind, phase + 2 * unevenness(), np.exp(unevenness()), habits.uniform(0.2, 0.45))
    width, slant = habits.uniform(0.9, 1.4) + rng.normal(0, 0.04), habits.normal(0.2, 0.15)
    points = width * points.real + slant * points.imag + 1j * points.imag
    return draw(Path(points, np.ones(len(points))), rng)[0]


def _figure(kind: str, phase: Floats, size: Floats, advance: float) -> Floats:
    circle = size * np.exp(1j * phase)
    figures = {
        "loops": advance * 0.7 * phase + 0.7 * circle.real + 1j * circle.imag,
        "zigzag": advance * 0.6 * phase + 0.7j * size * np.arcsin(np.sin(phase)),
        "spiral": (1 + 0.3 * (size - 1)) * (0.1 + phase / phase[-1]) * np.exp(1j * phase),
        "wave": advance * phase + 1j * circle.imag,
        "eights": advance * 0.7 * phase + 0.5 * np.sin(2 * phase) + 1j * circle.imag,
        "ovals": advance * 0.15 * phase + 2 * circle.real + 1j * circle.imag,
    }
    return np.asarray(figures[kind])
