"""Put a path on paper, with a pen picked at random."""

import cv2
import numpy as np

from sigedge.arrays import Floats, Pixels
from sigedge.synthetic.movement import Path, drift

_MARGIN = 24
_SUBPIXEL_BITS = 4
_PRESSURES = (0.05, 0.35, 0.65, 0.95)


def draw(path: Path, rng: np.random.Generator) -> tuple[Pixels, Floats]:
    """A grey picture, and where each point of the path lies in it as (x, y)."""
    places = np.column_stack([path.points.real, -path.points.imag])
    written = places[path.pressures > 0]
    start, extent = written.min(axis=0), np.ptp(written, axis=0)
    scale = rng.uniform(440, 720) / np.hypot(*extent)
    places = (places - start) * scale + _MARGIN
    width, height = (extent * scale).astype(int) + 2 * _MARGIN

    pressures = path.pressures * np.exp(rng.uniform(0, 0.3) * drift(rng, len(places), 24))
    fixed_point = np.rint(places * 2**_SUBPIXEL_BITS).astype(np.int32)
    nib, blackness, fading = rng.uniform(1, 3), rng.uniform(150, 245), rng.uniform(0, 0.8)
    paper = np.full((height, width), 255, np.uint8)
    for pressure in _PRESSURES:  # harder strokes are drawn over lighter ones, wider and darker
        edges = np.flatnonzero(np.diff(pressures > pressure, prepend=False, append=False))
        strokes = [fixed_point[first:last] for first, last in edges.reshape(-1, 2)]
        strength = 1 - fading * (1 - pressure)
        thickness = max(1, round(nib * strength**0.5))
        cv2.polylines(
            paper, strokes, False, 255 - blackness * strength, thickness, cv2.LINE_AA, _SUBPIXEL_BITS
        )
    return cv2.GaussianBlur(paper, (0, 0), rng.uniform(0.4, 1)), places
