"""Bend one signature onto others, and see how well each place on its strokes finds its like."""

from dataclasses import dataclass

import numpy as np

from sigedge.arrays import Floats
from sigedge.features.extraction import DESCRIPTOR_SCALE, Features

_PULLS = (0.3, 0.8)  # the cost of a squared distance in each round of fitting: loose, then tight
_STIFFNESS = 0.5
_BUMPS = np.array([(x, y) for x in np.linspace(-1.8, 1.8, 7) for y in np.linspace(-1.6, 1.6, 4)], np.float32)
_BUMP_WIDTH = np.array([0.6, 1.07], np.float32)


@dataclass(frozen=True)
class Comparison:
    """One row a specimen, and one column a point."""

    found: Floats  # how well each of the query's points is found in the specimen
    covered: Floats  # how well each of the specimen's points is found in the query

    @property
    def likeness(self) -> Floats:
        likeness: Floats = (self.found.mean(axis=1) + self.covered.mean(axis=1)) / 2
        return likeness


def compare(query: Features, specimens: Features) -> Comparison:
    places, targets = query["places"], specimens["places"]
    cosines = (query["descriptors"] * np.float32(DESCRIPTOR_SCALE**-2)) @ specimens["descriptors"].astype(
        np.float32
    ).swapaxes(1, 2)
    basis = _warp_basis(places)
    warped = np.broadcast_to(places, targets.shape)
    each = np.arange(len(specimens))[:, None]
    for pull in _PULLS:
        fits = _less_distance(cosines[:, ::2], warped[:, ::2], targets, pull)
        partners = fits.argmax(axis=2)
        trust = fits[each, np.arange(fits.shape[1]), partners].clip(min=0) ** 2
        weighted = basis[::2].T * trust[:, None]
        normal = weighted @ basis[::2] + _STIFFNESS * np.eye(basis.shape[1], dtype=np.float32)
        warped = places + basis @ np.linalg.solve(normal, weighted @ (targets[each, partners] - places[::2]))
    fits = _less_distance(cosines, warped, targets, _PULLS[-1])
    return Comparison(fits.max(axis=2), fits.max(axis=1))


def _warp_basis(places: Floats) -> Floats:
    """An affine map, and Gaussian bumps on a grid that follows the signature's shape."""
    standard = places / (places.std(axis=0) + 0.1)
    bumps = np.exp(-0.5 * (((standard[:, None] - _BUMPS) / _BUMP_WIDTH) ** 2).sum(axis=2))
    return np.column_stack([np.full(len(places), 3, np.float32), 1.7 * places, bumps])


def _less_distance(cosines: Floats, places: Floats, targets: Floats, pull: float) -> Floats:
    """cosine − pull·|place − target|², with the square expanded into one matrix product."""
    left, right = np.ones((*places.shape[:2], 4), np.float32), np.ones((*targets.shape[:2], 4), np.float32)
    left[..., :2], left[..., 2] = -2 * places, (places**2).sum(axis=2)
    right[..., :2], right[..., 3] = targets, (targets**2).sum(axis=2)
    fits: Floats = (-pull * left) @ right.swapaxes(1, 2)
    fits += cosines
    return fits
