"""A classification tree split by Gini's diversity index and grown in full (Sanyal et al., Table 4)."""

from typing import NamedTuple

import numpy as np

from sigedge.arrays import Floats, Integers
from sigedge.methods.neighbours import Scorer


class Split(NamedTuple):
    feature: int
    threshold: float


def decision_tree(cases: Floats, people: Integers) -> Scorer:
    """Scores are the logarithms of each person's share of the leaf, so most people are no candidate."""
    splits: dict[int, Split] = {}  # the children of node n are 2n and 2n + 1
    leaves: dict[int, Integers] = {}
    pending = [(1, np.arange(len(cases)))]
    while pending:
        node, members = pending.pop()
        if split := _best_split(cases[members], people[members]):
            splits[node] = split
            above = cases[members, split.feature] > split.threshold
            pending += [(2 * node, members[~above]), (2 * node + 1, members[above])]
        else:
            leaves[node] = people[members]

    def score(query: Floats) -> Floats:
        node = 1
        while split := splits.get(node):
            node = 2 * node + int(query[split.feature] > split.threshold)
        with np.errstate(divide="ignore"):
            return np.log(np.bincount(leaves[node], minlength=people.max() + 1) / len(leaves[node]))

    return score


def _best_split(cases: Floats, people: Integers) -> Split | None:
    if (people == people[0]).all() or (cases == cases[0]).all():
        return None
    order = cases.argsort(axis=0)
    values, sorted_people = np.take_along_axis(cases, order, axis=0), people[order]
    purity = _running_purity(sorted_people)[:-1] + _running_purity(sorted_people[::-1])[-2::-1]
    purity[values[:-1] == values[1:]] = -np.inf
    row, feature = np.unravel_index(purity.argmax(), purity.shape)
    return Split(int(feature), float(values[row : row + 2, feature].mean()))


def _running_purity(people: Integers) -> Floats:
    """n·(1 - Gini) = Σ count² / n, of the first n rows of each column, for every n.

    A person's (k + 1)th case adds 2k + 1 to Σ count², which saves a table of counts for every cut.
    """
    grouped = np.sort(people[:, 0])
    earlier = np.arange(len(people)) - np.searchsorted(grouped, grouped)
    gains = np.empty(people.shape)
    np.put_along_axis(gains, people.argsort(axis=0, kind="stable"), 2 * earlier[:, None] + 1, axis=0)
    return np.asarray(gains.cumsum(axis=0) / np.arange(1, len(people) + 1)[:, None])
