"""Shapes too exact for a hand: the rings of a round stamp, and the symmetry of a crest or a logo."""

from typing import NamedTuple

import cv2
import numpy as np

from sigedge.arrays import Mask, Pixels
from sigedge.imaging.cleaning import erase
from sigedge.imaging.marks import widened

_SIDE = 420  # pixels of the picture in which circles are looked for
_SMALLEST_RADIUS = 16  # there
_ROUND = 0.8  # the share of a ring that is inked
_SYMMETRIC = 0.93  # the share of a mark that lies on its mirror image
_ANGLES = np.exp(2j * np.pi * np.arange(180) / 180)


class Ring(NamedTuple):
    centre: complex
    radius: float
    width: float


def find_rings(darkness: Pixels, level: float) -> list[Ring]:
    """`level` is the darkness of full ink."""
    zoom = min(_SIDE / max(darkness.shape), 1)
    if min(darkness.shape) * zoom < 2 * _SMALLEST_RADIUS:
        return []
    small = cv2.resize(darkness, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
    small = cv2.GaussianBlur(cv2.convertScaleAbs(small, alpha=255 / level), (5, 5), 1)
    circles = cv2.HoughCircles(small, cv2.HOUGH_GRADIENT_ALT, 1.5, 20, None, 300, 0.7, _SMALLEST_RADIUS)
    rings: list[Ring] = []
    for x, y, radius in [] if circles is None else (circles[0, :4] + 0.5) / zoom - 0.5:
        rings += _rings_about(darkness > 0.3 * level, complex(x, y), radius)
    return rings


def _rings_about(inked: Mask, centre: complex, rough_radius: float) -> list[Ring]:
    """A stamp often has several, of which the search finds one."""
    radii = np.arange(int(0.45 * rough_radius), int(1.7 * rough_radius))
    places = (centre + radii[:, None] * _ANGLES).astype(np.complex64)
    seen = cv2.remap(inked.view(np.uint8), places.real.copy(), places.imag.copy(), cv2.INTER_NEAREST)
    is_round = cv2.dilate(seen, np.ones((3, 1), np.uint8)).mean(axis=1) > _ROUND
    edges = np.flatnonzero(np.diff(is_round, prepend=False, append=False)).reshape(-1, 2)
    return [Ring(centre, radii[start] + (end - start - 1) / 2, end - start) for start, end in edges]


def without_stamp(darkness: Pixels, rings: list[Ring], level: float) -> Pixels:
    """The rings go, and the letters within them that no stroke runs into."""
    printed = np.zeros_like(darkness)
    for ring in rings:
        centre = round(ring.centre.real), round(ring.centre.imag)
        cv2.circle(printed, centre, round(ring.radius), 255, int(ring.width) + 4)
    darkness = erase(darkness, printed, max(ring.width for ring in rings) + 4)
    _, labels, stats, middles = cv2.connectedComponentsWithStats((darkness > 0.4 * level).view(np.uint8))
    outer = max(rings, key=lambda ring: ring.radius)
    is_letter = abs(middles @ [1, 1j] - outer.centre) < outer.radius
    is_letter &= stats[:, 2:4].max(axis=1) < 0.3 * outer.radius
    return darkness * ~widened(is_letter[np.asarray(labels, int)], 2)


def symmetry(inked: Mask, slack: int = 1) -> float:
    """The share of the ink that lies within so many pixels of its mirror image, from left to right."""
    mirrored = cv2.flip(widened(inked, max(slack, 1)).view(np.uint8), 1).view(bool)
    return int(np.count_nonzero(mirrored & inked)) / max(int(np.count_nonzero(inked)), 1)


def within_symmetric_marks(inked: Mask, smallest: float) -> Mask:
    """The boxes of the marks, at least so many pixels each way, whose left half mirrors their right."""
    _, labels, stats, _ = cv2.connectedComponentsWithStats(inked.view(np.uint8))
    within = np.zeros_like(inked)
    for label in np.flatnonzero(stats[1:, 2:4].min(axis=1) >= smallest) + 1:
        left, top, width, height, _ = stats[label]
        own = labels[box := np.s_[top : top + height, left : left + width]] == label
        if own.mean() < 0.5 and symmetry(own) > _SYMMETRIC:
            within[box] = True
    return within
