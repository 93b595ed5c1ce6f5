"""Bend one signature onto others, and pair each place on its strokes with its like."""

from dataclasses import dataclass

import cv2
import numpy as np

from sigedge.arrays import Floats, Integers
from sigedge.features import strokes
from sigedge.features.extraction import DESCRIPTOR_NORM, POINTS, UNIT, Features

_PULL = 0.22  # the cost of a squared distance in pairing points, beside their descriptors' cosine
_FITTING_PULLS = (0.3, 0.8)  # and in each round of fitting the warp
_STIFFNESS = 0.4
_BUMPS_ACROSS = np.linspace(-1.8, 1.8, 7, dtype=np.float32)
_BUMPS_DOWN = np.linspace(-1.6, 1.6, 4, dtype=np.float32)
_EACH_POINT = np.arange(POINTS)


@dataclass(frozen=True)
class Pairing:
    """One row a specimen. The columns pair each of the query's points, then each of the specimen's."""

    own: Integers  # the query's point in each pair
    partners: Integers  # and the specimen's
    cosines: Floats
    fits: Floats  # the cosines, less the cost of the distance that is left after the warp
    warps: Floats  # the weights of `warp_basis`
    moves: Floats  # of the query's points, by the warp

    @property
    def distances(self) -> Floats:
        return np.asarray(np.sqrt(abs(self.cosines - self.fits) / _PULL))


def pair_up(query: Features, specimens: Features) -> Pairing:
    places, targets = query["places"], specimens["places"]
    descriptors = query["strokes"][:, : strokes.LENGTH] * np.float32((UNIT * DESCRIPTOR_NORM) ** -2)
    cosines = descriptors @ specimens["strokes"][..., : strokes.LENGTH].astype(np.float32).swapaxes(1, 2)
    basis, warped = warp_basis(places, places), np.broadcast_to(places, targets.shape)
    some = slice(None, None, 2)  # half the points fix the warp as well as all of them
    each = np.arange(len(specimens))[:, None]
    marks, stiffness = _marks(targets), _STIFFNESS * np.eye(basis.shape[1], dtype=np.float32)
    for pull in _FITTING_PULLS:
        fits = _less_distance(cosines[:, some], warped[:, some], marks, pull)
        partners = fits.argmax(axis=2)
        trust = np.maximum(fits[each, _EACH_POINT[: fits.shape[1]], partners], 0) ** 2
        weighted = basis[some].T * trust[:, None]
        normal = weighted @ basis[some] + stiffness
        warps = np.linalg.solve(normal, weighted @ (targets[each, partners] - places[some]))
        warped = places + basis @ warps
    fits = _less_distance(cosines, warped, marks, _PULL)
    own, partners = np.empty((2, len(specimens), 2 * POINTS), int)
    own[:, :POINTS], own[:, POINTS:] = _EACH_POINT, [cv2.transpose(each).argmax(axis=1) for each in fits]
    partners[:, :POINTS], partners[:, POINTS:] = fits.argmax(axis=2), _EACH_POINT
    paired = (each * POINTS + own) * POINTS + partners
    return Pairing(own, partners, cosines.take(paired), fits.take(paired), warps, warped - places)


def warp_basis(at: Floats, places: Floats) -> Floats:
    """An affine map, and Gaussian bumps on a grid that follows the shape of a signature's `places`."""
    x, y = (at / (places.std(axis=0) + 0.1)).T[:, :, None]
    across = np.exp(-0.5 * np.minimum(((x - _BUMPS_ACROSS) / 0.6) ** 2, 20))  # beyond that, slow subnormals
    down = np.exp(-0.5 * np.minimum(((y - _BUMPS_DOWN) / 1.07) ** 2, 20))
    bumps = (across[:, :, None] * down[:, None]).reshape(len(at), -1)
    return np.column_stack([np.full(len(at), 3, np.float32), 1.7 * at, bumps])


def _marks(targets: Floats) -> Floats:
    """The right side of the product in `_less_distance`."""
    marks = np.ones((len(targets), 4, POINTS), np.float32)
    marks[:, :2] = targets.swapaxes(1, 2)
    marks[:, 3] = marks[:, 0] ** 2 + marks[:, 1] ** 2
    return marks


def _less_distance(cosines: Floats, places: Floats, marks: Floats, pull: float) -> Floats:
    """cosine − pull·|place − target|², with the square expanded into one matrix product."""
    left = np.ones((*places.shape[:2], 4), np.float32)
    left[..., :2], left[..., 2] = -2 * places, places[..., 0] ** 2 + places[..., 1] ** 2
    fits: Floats = (-pull * left) @ marks
    fits += cosines
    return fits
