"""Work out how a signature lies on the paper. Angles are whole degrees, clockwise."""

from itertools import islice

import numpy as np

from sigedge.arrays import Floats
from sigedge.features import compass
from sigedge.features.extraction import Features
from sigedge.matching.elastic import Pairing

LEAST_TILT = 5  # the descriptors bear less than this, and a hand varies by as much
_DOUBT = 0.2  # a turn is worth a look if its compass agrees nearly as well as the best


def likely_turns(agreement: Floats, most: int) -> list[int]:
    """The peaks, other than upright, in how well the compass agrees at each of its turns. Best first."""
    before, after = np.roll(agreement, 1), np.roll(agreement, -1)
    is_peak = (agreement > before) & (agreement >= after) & (agreement > agreement.max() - _DOUBT)
    between = 0.5 * (after - before) / np.maximum(2 * agreement - before - after, 1e-6)
    peaks = sorted(np.flatnonzero(is_peak), key=lambda peak: -agreement[peak])
    turns = (_signed(compass.STEP * (peak + between[peak])) for peak in peaks)
    return [turn for turn in turns if abs(turn) >= LEAST_TILT][:most]


def other_turns(agreement: Floats, tried: list[int], most: int) -> list[int]:
    """The compass can be a step or two out. Where it puts the signature upright, though, it is trusted."""
    turns = [_signed(compass.STEP * step) for step in np.argsort(-agreement)] if agreement.argmax() else []
    untried = (turn for turn in turns if all(abs(_signed(turn - old)) > LEAST_TILT for old in [0, *tried]))
    return list(islice(untried, most))


def tilt(query: Features, specimens: Features, pairing: Pairing) -> int:
    """The further turn that best lays the query's points on their partners."""
    ours = query["places"].view(np.complex64)[pairing.own, 0]
    theirs = np.take_along_axis(specimens["places"].view(np.complex64)[..., 0], pairing.partners, axis=1)
    trust = np.maximum(pairing.cosines, 0) ** 4
    return round(float(np.angle((trust * theirs * ours.conj()).sum(), deg=True)))


def _signed(degrees: float) -> int:
    return round(degrees + 180) % 360 - 180
