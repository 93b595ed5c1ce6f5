"""A multi-layer perceptron with one hidden layer of sigmoid units (Sanyal et al., Table 4).

It has WEKA's default width, the mean of the numbers of inputs and outputs. Unlike WEKA's it ends in a
softmax and learns from batches, which takes seconds in numpy where one case at a time takes minutes.
"""

import numpy as np

from sigedge.arrays import Floats, Integers
from sigedge.methods.neighbours import Scorer

STEPS = 5000
BATCH = 64
LEARNING_RATE = 0.3
MOMENTUM = 0.9
WEIGHT_DECAY = 1e-4


def perceptron(cases: Floats, people: Integers) -> Scorer:
    """Scores are log probabilities. Training is seeded, so the same cases give the same network."""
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
