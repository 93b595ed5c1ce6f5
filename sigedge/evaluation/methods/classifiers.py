"""The decision tree and the perceptron of Sanyal et al., Table 4, and each paper's naive Bayes."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from sigedge.arrays import Floats, Integers, Mask
from sigedge.evaluation.methods.neighbours import Scorer

# The perceptron's training
STEPS = 5000
BATCH = 64
LEARNING_RATE = 0.3
MOMENTUM = 0.9
WEIGHT_DECAY = 1e-4

ADDED_VARIANCE = 1e-3  # on a range of 1; a count is often the same in all of a person's specimens


class TreeSplit(NamedTuple):
    feature: int
    threshold: float


def decision_tree(cases: Floats, people: Integers) -> Scorer:
    """Split by Gini's diversity index and grown in full.

    Scores are the logarithms of each person's share of the leaf, so most people are no candidate.
    """
    splits: dict[int, TreeSplit] = {}  # the children of node n are 2n and 2n + 1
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


def _best_split(cases: Floats, people: Integers) -> TreeSplit | None:
    if (people == people[0]).all() or (cases == cases[0]).all():
        return None
    order = cases.argsort(axis=0)
    values, sorted_people = np.take_along_axis(cases, order, axis=0), people[order]
    purity = _running_purity(sorted_people)[:-1] + _running_purity(sorted_people[::-1])[-2::-1]
    purity[values[:-1] == values[1:]] = -np.inf
    row, feature = np.unravel_index(purity.argmax(), purity.shape)
    return TreeSplit(int(feature), float(values[row : row + 2, feature].mean()))


def _running_purity(people: Integers) -> Floats:
    """n·(1 - Gini) = Σ count² / n, of the first n rows of each column, for every n.

    A person's (k + 1)th case adds 2k + 1 to Σ count², which saves a table of counts for every cut.
    """
    grouped = np.sort(people[:, 0])
    earlier = np.arange(len(people)) - np.searchsorted(grouped, grouped)
    gains = np.empty(people.shape)
    np.put_along_axis(gains, people.argsort(axis=0, kind="stable"), 2 * earlier[:, None] + 1, axis=0)
    return np.asarray(gains.cumsum(axis=0) / np.arange(1, len(people) + 1)[:, None])


def perceptron(cases: Floats, people: Integers) -> Scorer:
    """One hidden layer of sigmoid units. Scores are log probabilities, and training is seeded.

    It has WEKA's default width, the mean of the numbers of inputs and outputs. Unlike WEKA's it ends in a
    softmax and learns from batches, which takes seconds in numpy where one case at a time takes minutes.
    """
    random = np.random.default_rng(0)
    centre = cases.mean(axis=0)
    inputs, outputs = cases.shape[1], people.max() + 1
    hidden = (inputs + outputs) // 2
    # The last row of each layer is its bias.
    layers = [random.normal(0, 0.1, shape) for shape in ((inputs + 1, hidden), (hidden + 1, outputs))]
    velocities = [np.zeros_like(layer) for layer in layers]
    for remaining in np.linspace(1, 0, STEPS, endpoint=False):
        batch = random.integers(len(cases), size=BATCH)
        gradients = _gradients(layers, cases[batch] - centre, people[batch])
        for layer, velocity, gradient in zip(layers, velocities, gradients, strict=True):
            velocity *= MOMENTUM
            velocity -= LEARNING_RATE * remaining * (gradient + WEIGHT_DECAY * layer)
            layer += velocity
    return lambda query: _forward(layers, query[None] - centre)[1][0]


def _forward(layers: list[Floats], batch: Floats) -> tuple[Floats, Floats]:
    """The hidden activations, and the log probabilities."""
    hidden = 0.5 + 0.5 * np.tanh(_with_bias(batch) @ layers[0] / 2)  # the sigmoid, safe from overflow
    logits = _with_bias(hidden) @ layers[1]
    logits -= logits.max(axis=1, keepdims=True)
    return hidden, logits - np.log(np.exp(logits).sum(axis=1, keepdims=True))


def _gradients(layers: list[Floats], batch: Floats, people: Integers) -> list[Floats]:
    """Of the mean cross-entropy, by back-propagation."""
    hidden, log_probabilities = _forward(layers, batch)
    output_error = np.exp(log_probabilities)
    output_error[np.arange(len(batch)), people] -= 1
    output_error /= len(batch)
    hidden_error = output_error @ layers[1][:-1].T * hidden * (1 - hidden)
    return [_with_bias(batch).T @ hidden_error, _with_bias(hidden).T @ output_error]


def _with_bias(batch: Floats) -> Floats:
    return np.hstack([batch, np.ones((len(batch), 1))])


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
