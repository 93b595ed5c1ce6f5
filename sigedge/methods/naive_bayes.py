"""The naive Bayes classifier of each paper."""

from collections.abc import Callable

import numpy as np

from sigedge.arrays import Floats, Integers, Mask
from sigedge.methods.neighbours import Scorer

ADDED_VARIANCE = 1e-3  # on a range of 1; a count is often the same in all of a person's specimens


def gaussian_naive_bayes(cases: Floats, people: Integers) -> Scorer:
    """Sanyal et al., Table 4: normal distributions, a uniform prior. Scores are log likelihoods."""
    by_person = [cases[people == person] for person in range(people.max() + 1)]
    means = np.array([own.mean(axis=0) for own in by_person])
    variances = np.array([own.var(axis=0) for own in by_person]) + ADDED_VARIANCE
    log_scales = np.log(2 * np.pi * variances)
    return lambda query: -0.5 * (log_scales + np.square(query - means) / variances).sum(axis=1)


def pairwise_naive_bayes(genuine: Floats, forged: Floats) -> Callable[[Floats], float]:
    """Saikia et al., section V(3): log P(genuine | Q) - log P(forged | Q), over the number of references.

    It learns how often each bit agrees in genuine-genuine and in genuine-forged pairs, and compares the
    query with every reference. The paper does not say how features become bits: here a bit says whether
    a feature lies above the median of the training set. Counts start from one, so none is impossible.
    """
    medians = np.median(np.vstack([genuine, forged]), axis=0)
    references = genuine > medians
    first, second = np.triu_indices(len(references), 1)
    same_hand = _agreement(references[first] == references[second])
    other_hand = _agreement((references[:, None] == (forged > medians)).reshape(-1, len(medians)))
    if_equal, if_unequal = np.log(same_hand / other_hand), np.log((1 - same_hand) / (1 - other_hand))
    return lambda query: float(
        np.where(references == (query > medians), if_equal, if_unequal).sum() / len(references)
    )


def _agreement(pairs: Mask) -> Floats:
    return np.asarray((pairs.sum(axis=0) + 1) / (len(pairs) + 2))
