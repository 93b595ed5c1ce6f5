"""Put a path on paper, with a pen picked at random."""

import cv2
import numpy as np

from sigedge.arrays import Floats, Pixels
from sigedge.synthetic.movement import Path, drift

_MARGIN = 24
_STEP = 0.7  # pixels between drops of ink


def draw(path: Path, rng: np.random.Generator) -> tuple[Pixels, Floats]:
    """A grey picture, and where each point of the path lies in it as (x, y)."""
    places = np.column_stack([path.points.real, -path.points.imag])
    written = places[path.pressures > 0]
    start, extent = written.min(axis=0), np.ptp(written, axis=0)
    scale = rng.uniform(440, 720) / np.hypot(*extent)
    places = (places - start) * scale + _MARGIN
    width, height = (extent * scale).astype(int) + 2 * _MARGIN
    ink = deposit(places, _flow(places, path.pressures, rng), height, width)

    # Ink spreads from the nib and saturates, so more of it makes a line both wider and darker.
    nib, saturation, blackness = rng.uniform(0.7, 1.7), rng.uniform(0.8, 5), rng.uniform(160, 245)
    spread = cv2.convertScaleAbs(cv2.GaussianBlur(ink, (0, 0), nib), alpha=64 * nib * np.sqrt(2 * np.pi))
    tones = 255 - blackness * np.tanh(saturation * (np.arange(256) / 64) ** 1.5)
    return cv2.LUT(spread, tones.astype(np.uint8)), places


def _flow(places: Floats, pressures: Floats, rng: np.random.Generator) -> Floats:
    """Ink per length of line, about 1: more where the pen presses hard or moves slowly."""
    speed = np.hypot(*np.gradient(places, axis=0).T)
    flow = pressures.clip(min=0) ** rng.uniform(0.4, 1.3) * (speed + 0.3 * speed.mean()) ** -rng.uniform(
        0, 0.4
    )
    flow *= np.exp(rng.uniform(0.03, 0.2) * drift(rng, len(flow), rng.uniform(3, 20)))
    return np.asarray(flow / np.average(flow, weights=speed * (flow > 0)))


def deposit(places: Floats, flow: Floats, height: int, width: int) -> Floats:
    along = np.hypot(*np.diff(places, axis=0, prepend=places[:1]).T).cumsum()
    steps = np.arange(0, along[-1], _STEP)
    x, y, drops = (np.interp(steps, along, values) for values in (*places.T, flow * _STEP))
    x, y, drops = x[drops > 0].clip(0, width - 2), y[drops > 0].clip(0, height - 2), drops[drops > 0]
    ink = np.zeros((height, width), np.float32)
    for right, down in np.ndindex(2, 2):
        share = abs(1 - right - x % 1) * abs(1 - down - y % 1)
        np.add.at(ink, (y.astype(int) + down, x.astype(int) + right), (drops * share).astype(np.float32))
    return ink
