"""Where a signature differs from a person's specimens by more than they differ from each other.

A place is marked only if it falls short in two ways. The judge's evidence must speak for an imitator. And the
strokes must fit poorly, or staff could not see what differs.
"""

import numpy as np

from sigedge.arrays import Floats
from sigedge.features.extraction import POINTS, Features
from sigedge.matching.comparison import hand_by_place
from sigedge.matching.elastic import Pairing, pair_up

_MARGIN = 3.0  # in the judge's log odds
_SAME_SHAPE = 0.8  # a fit
_NEIGHBOURHOOD = 0.2  # standard deviations of the ink; one place alone is mostly noise


def differences(signature: Features, specimens: Features, pairing: Pairing) -> tuple[Floats, Floats]:
    """Which of the signature's places are unlike every specimen, and which of each specimen's it lacks."""
    found = _agreement(signature, specimens, pairing)
    nearby = np.array([_nearby(each) for each in specimens])
    bars = np.array([_bars(specimens, at, near) for at, near in enumerate(nearby)])
    leads = found[:, :POINTS] - np.take_along_axis(bars, pairing.partners[:, :POINTS, None], axis=1)
    return (_nearby(signature) @ leads < 0).all(axis=(0, 2)), (nearby @ found[:, POINTS:] < bars).all(axis=2)


def _agreement(signature: Features, specimens: Features, pairing: Pairing) -> Floats:
    """For each specimen and each pair of places: the evidence, and the fit."""
    return np.dstack([hand_by_place(signature, specimens, pairing), pairing.fits])


def _bars(specimens: Features, at: int, nearby: Floats) -> Floats:
    """The evidence and the fit to reach at each place of one specimen, going by the person's others."""
    if len(specimens) == 1:
        return np.tile([-_MARGIN, _SAME_SHAPE], (POINTS, 1))
    one, others = specimens[at, ...], np.delete(specimens, at)
    evidence, fits = np.moveaxis(nearby @ _agreement(one, others, pair_up(one, others))[:, :POINTS], 2, 0)
    known = 1 - 1 / len(specimens)
    least = np.minimum(known * evidence.mean(axis=0) - _MARGIN, evidence.min(axis=0))
    return np.column_stack([least, np.minimum(fits.mean(axis=0), _SAME_SHAPE)])


def _nearby(signature: Features) -> Floats:
    """A matrix whose rows average over the neighbours of each place."""
    places = signature["places"]
    squares = ((places[:, None] - places) ** 2).sum(axis=2) / _NEIGHBOURHOOD**2
    weights = np.exp(-0.5 * np.minimum(squares, 30))  # beyond that, slow subnormal numbers
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))
