"""The support vector machines of Saikia et al., one for each person. An output of 0 or more accepts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from sigedge.arrays import Floats
from sigedge.methods.best_first import Cell, best_first
from sigedge.methods.smo import train_one_class, train_two_class

# Table I
COSTS = (0.5, 1.0, 1.5, 2.0, 2.5, 3.0)
DEGREES = (1, 2, 3)
GAMMAS = (0.02, 0.04, 0.06, 0.08, 0.1)

FOLDS = 5
OUTLIER_SHARE = 0.1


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
    """Section V(1): (x·y)^d where the two classes are equal in number, and (1 + x·y)^d otherwise."""
    offset = int(len(genuine) != len(forged))
    return _tuned(genuine, forged, [Polynomial(degree, offset) for degree in DEGREES])


def radial_svm(genuine: Floats, forged: Floats) -> Machine:
    """Section V(2)."""
    return _tuned(genuine, forged, [RadialBasis(gamma) for gamma in GAMMAS])


def one_class_svm(genuine: Floats) -> Machine:
    """Section VIII, future work. With no forgeries to validate on, γ is the largest of Table I.

    The weights sum to 1, so that outputs compare between people with different numbers of specimens.
    """
    kernel = RadialBasis(max(GAMMAS))
    (weights,), (bias,) = train_one_class(kernel(genuine, genuine)[None], OUTLIER_SHARE)
    return Machine(kernel, genuine, weights / weights.sum(), bias / weights.sum())


def _tuned(genuine: Floats, forged: Floats, kernels: Sequence[Polynomial | RadialBasis]) -> Machine:
    """Section VI: the cost and kernel that make fewest errors in five-fold cross-validation."""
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
