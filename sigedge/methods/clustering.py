"""Agglomerative clustering (Sanyal et al., section 3.1.1). The paper names no linkage; this is Ward's."""

from typing import NamedTuple

import numpy as np

from sigedge.arrays import Floats, Integers


class Merge(NamedTuple):
    """Two clusters become one. Each is named by any one of its points."""

    height: float
    first: int
    second: int


def agglomerate(points: Floats) -> list[Merge]:
    """The dendrogram, lowest merge first. Follows chains of nearest neighbours, so memory is linear."""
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
