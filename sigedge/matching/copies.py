"""Tell a copy or a tracing from a second signing: nobody signs twice alike.

A slight bending of the paper lays every stroke of a copy on the original's, and no such bending does that
for another signing. Either may lie at any angle. docs/copies.md has the method and its limits.
"""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from sigedge.features.imprint import Imprints, from_bytes, normals_of, places_of
from sigedge.features.query import Query
from sigedge.matching import registration

# How well the landmarks agree:
_LEAST_AGREEMENT = 0.15  # to be worth a thought
_USUAL_AGREEMENT = 0.2  # between two signings of one person
_STEADY_AGREEMENT = 0.23  # between those of a steady hand
_AMPLE_AGREEMENT = 0.5  # to have a close look whatever else holds

_NEAR_THE_BEST = 0.7
_MOST_LOOKS = 4
_BATCH = 32  # imprints; the arrays of so many stay in the processor's cache
_EXACT = 0.07  # pixels of miss; no hand is so steady, however many times it signs
_USUAL_COUNT = 3  # imprints, for which the evidence was weighed
_STEADINESS_WEIGHT = 20
_MOST_FOR_STEADINESS = 4  # the other imprints may be copies too
_FOR_ONE_ALONE = 0.7  # one imprint cannot show that a hand is steady


def imprint_of(query: Query) -> bytes:
    """What to keep of a signing, to know its copies once its picture is gone. It is personal data."""
    return query.line.imprint.tobytes()


def originals(query: Query, imprints: Sequence[bytes]) -> list[int]:
    """The positions of the imprints whose signing this is a copy of: at most four, the closest first.

    The imprints are one person's. Raises StorageError for bytes of another format.
    """
    return list(_originals(query, from_bytes(imprints))) if imprints else []


def is_among(query: Query, imprints: Imprints) -> bool:
    """The same question, of the imprints that specimens carry in their features."""
    return next(_originals(query, imprints), None) is not None


def _originals(query: Query, imprints: Imprints) -> Iterator[int]:
    """All are screened by their landmarks, and the few that agree best have a close look in turn."""
    batches = (imprints[start : start + _BATCH] for start in range(0, len(imprints), _BATCH))
    sightings = [sighting for batch in batches for sighting in registration.sightings(query.line, batch)]
    ranked = sorted(range(len(sightings)), key=lambda position: -sightings[position].agreement)
    # A copy is near one imprint, but a steady hand is near them all.
    usual = sightings[ranked[len(ranked) // 2]].agreement if len(ranked) > 1 else _USUAL_AGREEMENT
    for position in ranked[:_MOST_LOOKS]:
        sighting, imprint = sightings[position], imprints[position, ...]
        if sighting.agreement < _NEAR_THE_BEST * sightings[ranked[0]].agreement:
            return
        if _is_promising(imprint, sighting, usual) and (
            fit := registration.fit(query.line, imprint, sighting)
        ):
            doubt = 0 if fit.miss < _EXACT else _doubt(usual, len(imprints))
            if _evidence(imprint, sighting, fit) > doubt:
                yield position


def _is_promising(imprint: Imprints, sighting: registration.Sighting, usual: float) -> bool:
    """Most new signings stop here. The weights are from logistic regression."""
    if not _LEAST_AGREEMENT < sighting.agreement < _AMPLE_AGREEMENT:
        return sighting.agreement >= _AMPLE_AGREEMENT
    detail = 0.175 * _log_length(imprint) - 0.099 * math.log(sighting.unlikeness + 1e-3)
    return sighting.agreement - 0.559 * usual + detail > 1.572


def _doubt(usual: float, count: int) -> float:
    """Each imprint is another chance of a mistake, and a steady hand makes each likelier."""
    if count == 1:
        return _FOR_ONE_ALONE
    steadiness = min(_STEADINESS_WEIGHT * max(usual - _STEADY_AGREEMENT, 0), _MOST_FOR_STEADINESS)
    return math.log(max(count / _USUAL_COUNT, 1)) + steadiness


def _evidence(imprint: Imprints, sighting: registration.Sighting, fit: registration.Fit) -> float:
    """Log odds for a copy, from logistic regression, less 1 in favour of the signer."""
    closeness = 12.4 * sighting.agreement - 23.4 * fit.miss - 2.2 * math.log(fit.bend + 0.3)
    # A short, smooth line fits another easily.
    detail = 3.3 * _log_length(imprint) + 2.1 * math.log(_intricacy(imprint) + 1e-3)
    return closeness + detail - 15.4


def _log_length(imprint: Imprints) -> float:
    return math.log(float(imprint["length"]) + 1)


def _intricacy(imprint: Imprints) -> float:
    """The mean sine of the angle between the line at each point and at the next nearest."""
    places, normals = places_of(imprint), normals_of(imprint)
    distances = abs(places[:, None] - places)
    np.fill_diagonal(distances, np.inf)
    return float(abs((normals * normals[distances.argmin(axis=1)].conj()).imag).mean())
