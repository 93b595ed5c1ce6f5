"""Sequential minimal optimisation: the training of every support vector machine here.

Each step moves two multipliers. The pair is the worst violator of the optimality conditions and the
partner that gains most with it (the second-order rule of LIBSVM). Problems are small and many (folds,
pairs of people), so they are solved side by side: the first axis of every array is the problem.

Weights are the multipliers with their labels' signs. A machine's output is kernel @ weights + bias.
"""

import numpy as np

from sigedge.arrays import Floats

TOLERANCE = 1e-3
MOST_STEPS = 20_000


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
    """Minimise ½·w·K·w - targets·w within the bounds, keeping the sum of w as it starts."""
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
