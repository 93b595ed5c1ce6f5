"""Classifiers that keep every case and look for the nearest.

Like every classifier here, each takes cases as rows with their people numbered from 0, and returns a
function from one vector to a score for each person. Higher is more alike; -inf is no candidate.
"""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from sigedge.arrays import Floats, Integers
from sigedge.methods.clustering import agglomerate, cut
from sigedge.methods.distances import Distance, euclidean

Scorer: TypeAlias = Callable[[Floats], Floats]

CLUSTERS = 3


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
