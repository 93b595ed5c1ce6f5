"""Lay an imprint on a centre line by geometry alone: roughly by its landmarks, and then closely.

Places and normals are complex numbers, as in `features.imprint`.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from sigedge.arrays import Floats, Mask
from sigedge.features.imprint import (
    LANDMARKS,
    POINTS,
    UNIT,
    CentreLine,
    Imprints,
    as_pairs,
    normals_of,
    places_of,
)

_FIRST, _SECOND = np.triu_indices(10, 1)  # pairs among the landmarks that are recognised best
_SLACK = 6  # pixels by which a landmark may miss its place
_SCALES = (0.6, 1.8)
_GREATEST_TWIST = 0.6  # radians between a landmark's own turn and that of the whole

# A warp is a Gaussian process. Each part has a usual size and a reach, in pixels.
_PAPER = (3, 35)  # folds, curls and perspective
_HAND = (1, 10)  # the wandering of somebody who traces
# For each round of fitting, the miss in pixels at which a point stops counting.
_STIFF_ROUNDS = (4, 2.5, 1.5, 1)
_SUPPLE_ROUNDS = (1.5, 0.7)
_COARSE = 72  # points, in all but the last round
_HOPELESS = 0.56  # pixels, after the first


@dataclass(frozen=True)
class Sighting:
    """Where a line seems to have the landmarks of an imprint."""

    places: Floats
    trust: Floats  # from 0 to 1: how well each agrees with the turn, scale and shift that suit the most
    turn: complex  # that turn and scale
    agreement: float  # the mean trust
    unlikeness: float  # 1 less the cosine of the surroundings, averaged by trust


@dataclass(frozen=True)
class Fit:
    """How an imprint lies on a line, in pixels. Points that a cut may have taken off are left out."""

    bend: float  # how far the paper's warp moves a point from a flat view, on average
    miss: float  # how far it stays from the line once the hand may wander too, counting at most 1.5


def sightings(line: CentreLine, imprints: Imprints) -> list[Sighting]:
    """Each landmark picks the place most like it, and each pair of good picks proposes a view."""
    places, normals, seen = line.probes
    likeness = imprints["surroundings"].astype(np.float32).reshape(-1, seen.shape[1]) @ seen.T
    picks = likeness.argmax(axis=1)
    unlikeness = np.maximum(1 - likeness[np.arange(len(picks)), picks] / UNIT, 0).reshape(-1, LANDMARKS)
    best = np.argsort(unlikeness, axis=1)
    picks = picks.reshape(-1, LANDMARKS)
    kept, found = places_of(imprints, LANDMARKS), places[picks]
    best += LANDMARKS * np.arange(len(imprints))[:, None]
    first, second = best[:, _FIRST], best[:, _SECOND]
    starts, ends = kept.take(first), found.take(first)
    turns = (found.take(second) - ends) / (kept.take(second) - starts + 1e-3)
    scales = abs(turns) + 1e-6
    # One row a view and one column a landmark.
    views = np.stack([turns, ends - turns * starts, np.full_like(turns, -1)], axis=2)
    misses = abs(views @ np.stack([kept, np.ones_like(kept), found], axis=1))
    own_turns = normals[picks] * normals_of(imprints, LANDMARKS).conj()
    is_aligned = as_pairs(turns / scales) @ as_pairs(own_turns).swapaxes(1, 2) > np.cos(_GREATEST_TWIST)
    trust = np.exp(np.minimum(misses, 4 * _SLACK) ** 2 * (-1 / _SLACK**2)) * is_aligned
    is_possible = (scales > _SCALES[0]) & (scales < _SCALES[1])
    agreements = trust @ np.full(LANDMARKS, 1 / LANDMARKS, np.float32) * is_possible
    chosen = np.arange(len(imprints)), agreements.argmax(axis=1)
    trust = trust[chosen]
    unlikeness = (trust * unlikeness).sum(axis=1) / (trust.sum(axis=1) + 1e-6)
    return list(map(Sighting, found, trust, turns[chosen], agreements[chosen].tolist(), unlikeness.tolist()))


def fit(line: CentreLine, imprint: Imprints, sighting: Sighting) -> Fit | None:
    """By iterated closest points with the distance taken across the line. None where it is hopeless."""
    flat, normals = _flat_view(imprint, sighting)
    centred = flat - flat.mean()
    apart = abs(centred[:, None] - centred) ** 2
    tilts = 100 + 0.01 * as_pairs(centred) @ as_pairs(centred).T
    stiff = tilts + _covariance(apart, *_PAPER)
    target = _Target(line, normals)

    moved, found, trust = flat, sighting.places, sighting.trust
    for slack in (10, 7, 5):  # landmarks that a flat view missed join in as the paper bends towards them
        noise = np.diag(6 / (trust + 1e-4))
        pulls = np.linalg.solve(stiff[:LANDMARKS, :LANDMARKS] + noise, as_pairs(found - flat[:LANDMARKS]))
        moved = flat + (stiff[:, :LANDMARKS] @ pulls).view(np.complex64)[:, 0]
        trust = _trust(abs(found - moved[:LANDMARKS]), slack)
    for tolerance in _STIFF_ROUNDS:
        moved = target.warp(flat, moved[:_COARSE], stiff, tolerance)
        if tolerance == _STIFF_ROUNDS[0] and _is_hopeless(target.misses(moved[:_COARSE])):
            return None
    bent, supple = moved, stiff + _covariance(apart, *_HAND)
    for tolerance, count in zip(_SUPPLE_ROUNDS, (_COARSE, POINTS), strict=True):
        moved = target.warp(flat, moved[:count], supple, tolerance)
    is_there = target.surrounds(moved)
    bends, misses = abs(bent - flat)[is_there], target.misses(moved)[is_there]
    return Fit(float(bends.mean()), float(misses.clip(max=1.5).mean()))


class _Target:
    """A line, on which each point of an imprint seeks the nearest place that runs its own way."""

    def __init__(self, line: CentreLine, own_normals: Floats) -> None:
        self._places, self._normals = line.points
        self._own_normals = own_normals
        poses = _poses(self._places, self._normals)
        poses[:, -1] = -0.5 * (poses[:, :-1] ** 2).sum(axis=1)
        self._poses = poses.T.copy()

    def warp(self, flat: Floats, so_far: Floats, covariance: Floats, tolerance: float) -> Floats:
        """All points, moved by the likeliest warp that puts the first few on the line."""
        count = len(so_far)
        places, normals, misses = self._nearest(so_far)
        askew = (normals * self._own_normals[:count].conj()).imag
        noise = tolerance**2 / 4 / _trust(np.hypot(misses, askew), tolerance)
        across = as_pairs(normals)
        system = covariance[:count, :count] * (across @ across.T) + np.diag(noise)
        pulls = np.linalg.solve(system, ((places - flat[:count]) * normals.conj()).real)
        return np.asarray(flat + (covariance[:, :count] @ (pulls[:, None] * across)).view(np.complex64)[:, 0])

    def misses(self, points: Floats) -> Floats:
        return self._nearest(points)[2]

    def surrounds(self, points: Floats) -> Mask:
        """Which lie within the line's convex hull. A cut that takes off more than half is no excuse."""
        hull = cv2.convexHull(as_pairs(self._places))
        is_within = (
            np.array([cv2.pointPolygonTest(hull, at, True) for at in as_pairs(points).tolist()]) > -1.5
        )
        return np.asarray(is_within | (is_within.mean() < 0.5))

    def _nearest(self, points: Floats) -> tuple[Floats, Floats, Floats]:
        nearest = (_poses(points, self._own_normals[: len(points)]) @ self._poses).argmax(axis=1)
        places, normals = self._places[nearest], self._normals[nearest]
        gaps = (places - points) * normals.conj()
        beyond = np.maximum(abs(gaps.imag) - 0.7, 0)  # the line goes on between its places
        return places, normals, np.hypot(gaps.real, beyond)


def _is_hopeless(misses: Floats) -> bool:
    """The worst third may have been trimmed off."""
    return bool(np.sort(misses)[: 2 * len(misses) // 3].clip(max=3).mean() > _HOPELESS)


def _flat_view(imprint: Imprints, sighting: Sighting) -> tuple[Floats, Floats]:
    """The imprint's places and normals under the affine map that suits its landmarks."""
    places, normals = places_of(imprint), normals_of(imprint)
    places = places - places.mean()
    terms = np.stack([np.ones_like(places), places, places.conj()], axis=1)
    found, trust = sighting.places, sighting.trust
    known, caution = terms[:LANDMARKS], np.array([1e-3, 30, 100])
    expected = np.array([0, sighting.turn, 0])  # which holds where the landmarks all lie in a row
    for slack in (8, 6):
        weighted = known.conj().T * trust
        view = np.linalg.solve(weighted @ known + np.diag(caution), weighted @ found + caution * expected)
        trust = _trust(abs(known @ view - found), slack) * (trust > 0)
    normals = view[1] * normals - view[2] * normals.conj()
    return (terms @ view).astype(np.complex64), (normals / abs(normals)).astype(np.complex64)


def _poses(places: Floats, normals: Floats) -> Floats:
    """Rows whose distance counts a right angle as six pixels, and then a column of ones."""
    poses = np.ones((len(places), 5), np.float32)
    poses[:, :2], poses[:, 2:4] = as_pairs(places), as_pairs(3 * normals * normals)
    return poses


def _covariance(squared_distances: Floats, size: float, reach: float) -> Floats:
    exponents = np.minimum(squared_distances / (2 * reach**2), 20)  # beyond that, slow subnormals
    return np.asarray(size**2 * np.exp(-exponents))


def _trust(misses: Floats, tolerance: float) -> Floats:
    """The Geman-McClure weight."""
    return np.asarray(1 / (1 + (misses / tolerance) ** 2) ** 2)
