"""Classifiers that keep every case and look for the nearest, with their distances and their clustering.

Like every classifier here, each takes cases as rows with their people numbered from 0, and returns a
function from one vector to a score for each person. Higher is more alike; -inf is no candidate.
"""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np

from sigedge.arrays import Floats, Integers

Scorer: TypeAlias = Callable[[Floats], Floats]
Distance: TypeAlias = Callable[[Floats, Floats], Floats]  # from each case to one vector

CLUSTERS = 3
_TINY = 1e-12


def nearest_neighbour(cases: Floats, people: Integers, distance: Distance) -> Scorer:
    """Sanyal et al., section 3.1.3: a person is as near as their nearest case."""
    return lambda query: -_least_by_person(distance(cases, query), people, people.max() + 1)


def nearest_in_cluster(
    cases: Floats, people: Integers, distance: Distance, keys: list[int], compared: slice
) -> Scorer:
    """Sanyal et al., section 5.1: search only the cluster whose centre is nearest in the `keys` columns."""
    labels = cut(agglomerate(cases[:, keys]), CLUSTERS)
    clusters = [np.flatnonzero(labels == label) for label in np.unique(labels)]
    centres = np.array([cases[members][:, keys].mean(axis=0) for members in clusters])

    def score(query: Floats) -> Floats:
        members = clusters[euclidean(centres, query[keys]).argmin()]
        distances = distance(cases[members, compared], query[compared])
        return -_least_by_person(distances, people[members], people.max() + 1)

    return score


def three_nearest(cases: Floats, people: Integers) -> Scorer:
    """The three nearest cases by Euclidean distance vote. The nearer person wins a tie."""

    def score(query: Floats) -> Floats:
        distances = euclidean(cases, query)
        votes = np.bincount(people[distances.argsort(kind="stable")[:3]], minlength=people.max() + 1)
        return np.asarray(votes + 1 / (2 + _least_by_person(distances, people, len(votes))))

    return score


def _least_by_person(distances: Floats, people: Integers, count: int) -> Floats:
    least = np.full(count, np.inf)
    np.minimum.at(least, people, distances)
    return least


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


class Merge(NamedTuple):
    """Two clusters become one. Each is named by any one of its points."""

    height: float
    first: int
    second: int


def agglomerate(points: Floats) -> list[Merge]:
    """The dendrogram, lowest merge first. Follows chains of nearest neighbours, so memory is linear.

    Sanyal et al., section 3.1.1, name no linkage; this is Ward's.
    """
    centres, sizes = points.astype(np.float64), np.ones(len(points))
    absorbed = np.zeros(len(points), bool)
    merges: list[Merge] = []
    chain: list[int] = []
    while len(merges) < len(points) - 1:
        chain = chain or [int(absorbed.argmin())]
        last = chain[-1]
        costs = 2 * sizes * sizes[last] / (sizes + sizes[last]) * np.square(centres - centres[last]).sum(1)
        costs[absorbed] = costs[last] = np.inf
        if len(chain) < 2 or costs.min() < costs[chain[-2]]:
            chain.append(int(costs.argmin()))
            continue
        *chain, kept, _ = chain
        merges.append(Merge(float(np.sqrt(costs[kept])), kept, last))
        sizes[kept] += sizes[last]
        centres[kept] += (centres[last] - centres[kept]) * sizes[last] / sizes[kept]
        absorbed[last] = True
    return sorted(merges, key=lambda merge: merge.height)


def cut(merges: list[Merge], clusters: int) -> Integers:
    """Each point's cluster, numbered from 0, when merging stops at that many clusters."""
    labels = np.arange(len(merges) + 1)
    for merge in merges[: max(len(labels) - clusters, 0)]:
        labels[labels == labels[merge.second]] = labels[merge.first]
    return np.unique(labels, return_inverse=True)[1]
