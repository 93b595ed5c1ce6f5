"""Weigh each pair of places, and then the whole, with a judge learned from writers and their imitators.

The judge sees what kind of place it is as well as how the two differ, so it can forgive a loose flourish
and not a changed join. It also knows which of the two is the specimen.
"""

from dataclasses import dataclass

import numpy as np

from sigedge.arrays import Floats
from sigedge.features.extraction import POINTS, UNIT, Features, plainness
from sigedge.features.learned import linear, rectified, rectify, tables
from sigedge.matching.elastic import Pairing, pair_up

KINDS_OF_EVIDENCE = 3
HAND, DESIGN, LIKENESS = range(KINDS_OF_EVIDENCE)
PAIR_TRAITS, LAYOUT_TRAITS = 10, 11
COSINE_GAIN, FIT_GAIN, PLAINNESS_GAIN = 3, 10, 10  # so that all that the judge sees is of about one size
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
    layouts = layout_traits(query, specimens, pairing)
    findings = _MEAN @ _findings(query, specimens, pairing)
    verdicts = _verdicts(np.hstack([findings, layouts]))
    return Comparison(pairing, np.column_stack([verdicts, pairing.fits @ _MEAN]))


def hand_by_place(query: Features, specimens: Features, pairing: Pairing) -> Floats:
    """The HAND evidence if the whole signature were like each pair of places. One row a specimen."""
    layouts = np.repeat(layout_traits(query, specimens, pairing)[:, None], 2 * POINTS, axis=1)
    layouts[..., 0] = _fit_trait(pairing.fits)
    findings = _findings(query, specimens, pairing)
    return _verdicts(np.concatenate([findings, layouts], axis=2))[..., HAND]


def pair_traits(query: Features, specimens: Features, pairing: Pairing) -> Floats:
    """What the judge sees of each pair, beside the strokes at its two places.

    The last six are how far apart they lie before and after the warp, and how far from the centre.
    """
    first = POINTS * np.arange(len(specimens))[:, None]
    chosen = np.hstack([pairing.partners[:, :POINTS], POINTS + pairing.own[:, POINTS:]]) + 2 * first
    traits = np.zeros((PAIR_TRAITS, *chosen.shape), np.float32)
    traits[0], traits[1] = COSINE_GAIN * pairing.cosines, 3 * pairing.distances
    # A point that many others choose stands in for strokes that its own signature lacks.
    traits[2] = np.log(np.bincount(chosen.ravel()).take(chosen), dtype=np.float32)
    traits[3, :, POINTS:] = 1  # the specimen's point made the choice
    theirs = specimens["places"].reshape(-1, 2).take(pairing.partners + first, axis=0)
    apart = theirs - query["places"].take(pairing.own, axis=0)
    left = apart - pairing.moves.reshape(-1, 2).take(pairing.own + first, axis=0)
    traits[4:6], traits[6:8], traits[8:] = (
        abs(xy).transpose(2, 0, 1) for xy in (2 * apart, 4 * left, theirs / 2)
    )
    return traits.transpose(1, 2, 0)


def layout_traits(query: Features, specimens: Features, pairing: Pairing) -> Floats:
    """The mean fit, the plainness of both, their lengths of line, and what the warp does to the query."""
    places, moves = query["places"], pairing.moves
    affine = np.linalg.inv(places.T @ places + np.eye(2, dtype=np.float32)) @ (places.T @ moves)
    (xx, xy), (yx, yy) = affine.transpose(1, 2, 0)
    length = np.log(specimens["line_length"] / 30)
    longer = 4 * (np.log(query["line_length"] / 30) - length)
    traits = np.empty((LAYOUT_TRAITS, len(specimens)), np.float32)
    traits[0] = _fit_trait(pairing.fits @ _MEAN)
    traits[1], traits[2] = (PLAINNESS_GAIN * plainness(each) - 3 for each in (query, specimens))
    traits[3:6] = length, longer, abs(longer)
    traits[6:9] = 3 * np.abs([xy - yx, xx - yy, xy + yx])  # its turn, stretch and slant
    traits[9:] = 6 * np.sqrt(2 * _MEAN[:POINTS] @ (moves - places @ affine) ** 2).T  # and its bend
    return traits.T


def _fit_trait(fits: Floats) -> Floats:
    return np.asarray(FIT_GAIN * fits - 6)


def _verdicts(whole: Floats) -> Floats:
    return linear(np.concatenate([whole, rectified(whole, "judge", "whole")], axis=-1), "judge", "verdict")


def _findings(query: Features, specimens: Features, pairing: Pairing) -> Floats:
    """One layer over each pair. Its terms for a single place are worked out once, not for every pair."""
    weights = tables("judge")
    ours = query["strokes"] * np.float32(1 / UNIT)
    theirs = (specimens["strokes"] * np.float32(1 / UNIT)).reshape(-1, ours.shape[1])
    partners = pairing.partners + POINTS * np.arange(len(specimens))[:, None]
    differences = ours.take(pairing.own, axis=0)
    differences -= theirs.take(partners, axis=0)
    differences *= differences
    findings: Floats = differences @ weights["difference"]
    findings += pair_traits(query, specimens, pairing) @ weights["pair"]
    findings += linear(ours, "judge", "query").take(pairing.own, axis=0)
    findings += (theirs @ weights["specimen"]).take(partners, axis=0)
    return rectify(findings)
