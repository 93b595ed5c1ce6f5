"""Weigh each pair of places, with a judge learned from synthetic writers and their imitators.

The judge sees what kind of place it is as well as how the two differ, so it can forgive a loose flourish
and not a changed join.
"""

from dataclasses import dataclass

import numpy as np

from sigedge.arrays import Floats
from sigedge.features.extraction import POINTS, UNIT, Features
from sigedge.features.learned import linear, rectified
from sigedge.matching.elastic import Pairing, pair_up

KINDS_OF_EVIDENCE = 3
HAND, DESIGN, LIKENESS = range(KINDS_OF_EVIDENCE)
_MEAN = np.full(2 * POINTS, 0.5 / POINTS, np.float32)  # a product is quicker than mean() across rows


@dataclass(frozen=True)
class Comparison:
    """One row a specimen.

    HAND is the evidence for the writer against an imitator, and DESIGN against somebody with a similar
    signature. LIKENESS is the descriptors' cosine, less the cost of the distance.
    """

    pairing: Pairing
    evidence: Floats


def compare(query: Features, specimens: Features) -> Comparison:
    pairing = pair_up(query, specimens)
    findings = rectified(pair_traits(query, specimens, pairing), "judge", "hidden")
    means = linear(_MEAN @ findings, "judge", "verdict")
    return Comparison(pairing, np.column_stack([means, pairing.fits.mean(axis=1)]))


def hand_by_place(query: Features, specimens: Features, pairing: Pairing) -> Floats:
    """The HAND evidence of each pair of places, before `compare` averages it. One row a specimen."""
    traits = pair_traits(query, specimens, pairing)
    return linear(rectified(traits, "judge", "hidden"), "judge", "verdict")[..., HAND]


def pair_traits(query: Features, specimens: Features, pairing: Pairing) -> Floats:
    """What the judge sees of each pair. It is the same whichever of the two is the specimen."""
    first_point = POINTS * np.arange(len(specimens))[:, None]
    width = query["strokes"].shape[1]
    ours = (query["strokes"] * np.float32(1 / UNIT)).take(pairing.own, axis=0)
    theirs = (
        (specimens["strokes"] * np.float32(1 / UNIT))
        .reshape(-1, width)
        .take(pairing.partners + first_point, axis=0)
    )
    # A point that many others choose stands in for strokes that its own signature lacks.
    chosen = np.hstack([pairing.partners[:, :POINTS], POINTS + pairing.own[:, POINTS:]]) + 2 * first_point
    crowding = np.log(np.bincount(chosen.ravel())[chosen], dtype=np.float32)
    geometry = np.stack([3 * pairing.cosines, 3 * pairing.distances, crowding], axis=2)
    sums = ours + theirs
    ours -= theirs
    ours *= ours
    return np.concatenate([ours, sums, geometry], axis=2)
