"""A linear support vector machine for each pair of people, voting (Sanyal et al., Table 4)."""

import numpy as np

from sigedge.arrays import Floats, Integers
from sigedge.errors import InvalidInputError
from sigedge.methods.neighbours import Scorer
from sigedge.methods.smo import train_two_class

COST = 1.0
MOST_PEOPLE = 1000  # half a million machines
NUMBERS_AT_ONCE = 2_000_000


def linear_svm(cases: Floats, people: Integers) -> Scorer:
    """Scores are votes, plus less than half a vote for the sum of the margins, which breaks ties."""
    count = people.max() + 1
    if count > MOST_PEOPLE:
        raise InvalidInputError(
            f"svm trains a machine for each pair of people, so it takes at most {MOST_PEOPLE}, not {count}"
        )
    first, second = np.triu_indices(count, 1)
    normals, biases = _train_pairs(cases, people, first, second)

    def score(query: Floats) -> Floats:
        margins = normals @ query + biases
        votes = np.bincount(np.where(margins > 0, first, second), minlength=count)
        lead = np.bincount(first, margins, count) - np.bincount(second, margins, count)
        return np.asarray(votes + lead / (3 * (np.abs(lead) + 1)))

    return score


def _train_pairs(cases: Floats, people: Integers, first: Integers, second: Integers) -> tuple[Floats, Floats]:
    sizes = np.bincount(people)
    present = np.arange(sizes.max()) < sizes[:, None]
    padded = np.zeros((*present.shape, cases.shape[1]))
    padded[present] = cases[people.argsort(kind="stable")]
    normals, biases = np.zeros((len(first), cases.shape[1])), np.zeros(len(first))
    at_once = max(NUMBERS_AT_ONCE // (2 * sizes.max() * (2 * sizes.max() + cases.shape[1])), 1)
    for start in range(0, len(first), at_once):
        some = slice(start, start + at_once)
        pairs = np.hstack([padded[first[some]], padded[second[some]]])
        labels = np.hstack([1.0 * present[first[some]], -1.0 * present[second[some]]])
        weights, biases[some] = train_two_class(pairs @ pairs.transpose(0, 2, 1), labels, COST)
        normals[some] = np.einsum("pi,pif->pf", weights, pairs)
    return normals, biases
