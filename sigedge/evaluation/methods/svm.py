"""The papers' support vector machines, and their training by sequential minimal optimisation.

Sanyal et al. (Table 4) have a linear machine for each pair of people, voting. Saikia et al. have a kernel
machine for each person, where an output of 0 or more accepts.

Weights are the multipliers with their labels' signs. A machine's output is kernel @ weights + bias.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from sigedge.arrays import Floats, Integers
from sigedge.errors import InvalidInputError
from sigedge.evaluation.methods.neighbours import Scorer

COST = 1.0
MOST_PEOPLE = 1000  # half a million machines
NUMBERS_AT_ONCE = 2_000_000

# Saikia et al., Table I
COSTS = (0.5, 1.0, 1.5, 2.0, 2.5, 3.0)
DEGREES = (1, 2, 3)
GAMMAS = (0.02, 0.04, 0.06, 0.08, 0.1)

FOLDS = 5
OUTLIER_SHARE = 0.1

Cell = tuple[int, ...]

PATIENCE = 5  # expansions without a gain

TOLERANCE = 1e-3
MOST_STEPS = 20_000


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


@dataclass(frozen=True)
class Polynomial:
    degree: int
    offset: int

    def __call__(self, rows: Floats, columns: Floats) -> Floats:
        return np.asarray((self.offset + rows @ columns.T) ** self.degree)


@dataclass(frozen=True)
class RadialBasis:
    """exp(-γ·|x - y|²). The paper prints no minus, and defines γ as negative; Table I has it positive."""

    gamma: float

    def __call__(self, rows: Floats, columns: Floats) -> Floats:
        return np.asarray(np.exp(-self.gamma * np.square(rows[:, None] - columns).sum(axis=2)))


@dataclass(frozen=True)
class Machine:
    kernel: Callable[[Floats, Floats], Floats]
    cases: Floats
    weights: Floats
    bias: float
    cost: float | None = None

    def __call__(self, query: Floats) -> float:
        return float(self.kernel(query[None], self.cases)[0] @ self.weights + self.bias)


def polynomial_svm(genuine: Floats, forged: Floats) -> Machine:
    """Saikia et al., section V(1): (x·y)^d for classes equal in number, and (1 + x·y)^d otherwise."""
    offset = int(len(genuine) != len(forged))
    return _tuned(genuine, forged, [Polynomial(degree, offset) for degree in DEGREES])


def radial_svm(genuine: Floats, forged: Floats) -> Machine:
    """Saikia et al., section V(2)."""
    return _tuned(genuine, forged, [RadialBasis(gamma) for gamma in GAMMAS])


def one_class_svm(genuine: Floats) -> Machine:
    """Saikia et al., section VIII. With no forgeries to validate on, γ is the largest of Table I.

    The weights sum to 1, so that outputs compare between people with different numbers of specimens.
    """
    kernel = RadialBasis(max(GAMMAS))
    (weights,), (bias,) = train_one_class(kernel(genuine, genuine)[None], OUTLIER_SHARE)
    return Machine(kernel, genuine, weights / weights.sum(), bias / weights.sum())


def _tuned(genuine: Floats, forged: Floats, kernels: Sequence[Polynomial | RadialBasis]) -> Machine:
    """Saikia et al., section VI: the cost and kernel with fewest errors in five-fold cross-validation."""
    cases = np.vstack([genuine, forged])
    labels = np.repeat([1.0, -1.0], [len(genuine), len(forged)])
    held_out = np.arange(len(cases)) % FOLDS == np.arange(FOLDS)[:, None]  # dealt in turn, so stratified

    def errors(cell: Cell) -> float:
        gram = kernels[cell[1]](cases, cases)
        folds = np.broadcast_to(gram, (FOLDS, *gram.shape))
        weights, biases = train_two_class(folds, labels * ~held_out, COSTS[cell[0]])
        margins = (labels * (weights @ gram + biases[:, None]))[held_out]
        # Hinge loss breaks ties, or the search would stall among the settings that accept everything.
        hinge = (1 - margins).clip(min=0).mean()
        return float((margins <= 0).sum() + 1 - 1 / (1 + hinge))

    best = best_first((len(COSTS), len(kernels)), errors)
    cost, kernel = COSTS[best[0]], kernels[best[1]]
    (weights,), (bias,) = train_two_class(kernel(cases, cases)[None], labels[None], cost)
    return Machine(kernel, cases, weights, bias, cost)


def best_first(shape: tuple[int, ...], error_at: Callable[[Cell], float]) -> Cell:
    """Kohavi's search of a grid: start at the first cell, and always expand the best not yet expanded."""
    best = (0,) * len(shape)
    errors = {best: error_at(best)}
    frontier = [best]
    stale = 0
    while frontier and stale < PATIENCE:
        cell = min(frontier, key=errors.__getitem__)
        frontier.remove(cell)
        stale += 1
        for neighbour in _neighbours(cell, shape):
            if neighbour not in errors:
                errors[neighbour] = error_at(neighbour)
                frontier.append(neighbour)
                if errors[neighbour] < errors[best]:
                    best, stale = neighbour, 0
    return best


def _neighbours(cell: Cell, shape: tuple[int, ...]) -> Iterator[Cell]:
    for axis, size in enumerate(shape):
        for index in cell[axis] - 1, cell[axis] + 1:
            if 0 <= index < size:
                yield (*cell[:axis], index, *cell[axis + 1 :])


def train_two_class(kernels: Floats, labels: Floats, cost: float) -> tuple[Floats, Floats]:
    """Weights and biases for labels of +1 and -1. A label of 0 leaves that case out of its problem."""
    bounds = cost * labels
    return _solve(kernels, labels, np.minimum(bounds, 0), np.maximum(bounds, 0), np.zeros(labels.shape))


def train_one_class(kernels: Floats, outlier_share: float) -> tuple[Floats, Floats]:
    """Schölkopf's ν formulation: the output is negative for at most that share of the cases."""
    zeros = np.zeros(kernels.shape[:2])
    return _solve(kernels, zeros, zeros, zeros + 1, zeros + outlier_share)


def _solve(
    kernels: Floats, targets: Floats, lower: Floats, upper: Floats, weights: Floats
) -> tuple[Floats, Floats]:
    """Minimise ½·w·K·w - targets·w within the bounds, keeping the sum of w as it starts.

    Each step moves two multipliers. The pair is the worst violator of the optimality conditions and the
    partner that gains most with it (the second-order rule of LIBSVM). Problems are small and many (folds,
    pairs of people), so they are solved side by side: the first axis of every array is the problem.
    """
    residuals = targets - np.einsum("pij,pj->pi", kernels, weights)
    diagonals = np.einsum("pii->pi", kernels)
    biases = np.zeros(len(kernels))
    active = np.arange(len(kernels))
    for _ in range(MOST_STEPS):
        can_rise = np.where(weights[active] < upper[active], residuals[active], -np.inf)
        can_fall = np.where(weights[active] > lower[active], residuals[active], np.inf)
        highest, lowest = can_rise.max(axis=1), can_fall.min(axis=1)
        biases[active] = (highest + lowest) / 2
        unsolved = highest - lowest > TOLERANCE
        if not unsolved.any():
            break
        active, rising = active[unsolved], can_rise[unsolved].argmax(axis=1)
        slopes = (highest[unsolved, None] - can_fall[unsolved]).clip(min=0)
        curvatures = diagonals[active, rising, None] + diagonals[active] - 2 * kernels[active, rising]
        steps = slopes / curvatures.clip(min=1e-12)
        falling = (slopes * steps).argmax(axis=1)
        up, down = (active, rising), (active, falling)
        room = np.minimum(upper[up] - weights[up], weights[down] - lower[down])
        step = np.minimum(steps[np.arange(len(active)), falling], room)
        weights[up] += step
        weights[down] -= step
        residuals[active] -= step[:, None] * (kernels[up] - kernels[down])
    return weights, biases
