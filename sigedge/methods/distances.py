"""How far one vector is from each row of a table of cases."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from sigedge.arrays import Floats

Distance: TypeAlias = Callable[[Floats, Floats], Floats]

_TINY = 1e-12


def manhattan(cases: Floats, query: Floats) -> Floats:
    return np.asarray(np.linalg.norm(cases - query, ord=1, axis=1))


def euclidean(cases: Floats, query: Floats) -> Floats:
    return np.asarray(np.linalg.norm(cases - query, axis=1))


def cosine(cases: Floats, query: Floats) -> Floats:
    """One less the cosine of the angle between the vectors."""
    lengths = np.linalg.norm(cases, axis=1) * np.linalg.norm(query)
    return np.asarray(1 - cases @ query / np.maximum(lengths, _TINY))


def jaccard(cases: Floats, query: Floats) -> Floats:
    """1 - Σmin / Σmax. A value is the stretch from 0 to it, which also covers uncapped values below 0."""
    unshared = manhattan(cases, query)
    union = (np.abs(cases).sum(axis=1) + np.abs(query).sum() + unshared) / 2
    return np.asarray(unshared / np.maximum(union, _TINY))


def dynamic_time_warping(cases: Floats, query: Floats) -> Floats:
    """The least sum of absolute differences along a path that may repeat elements of either vector."""
    previous = np.full((cases.shape[1] + 1, len(cases)), np.inf)
    previous[0] = 0
    for value in query:
        current = np.full_like(previous, np.inf)
        for step, cost in enumerate(np.abs(cases.T - value)):
            current[step + 1] = cost + np.minimum(current[step], previous[step : step + 2].min(axis=0))
        previous = current
    return np.asarray(previous[-1])
