"""A signature as a plan of pen movements, and the path that a hand makes of it.

After Plamondon's kinematic theory: each movement is an arc with a bell-shaped speed, and movements
overlap in time, which rounds the corners between them. Points are complex, x + iy with y upwards.
"""

from dataclasses import dataclass

import numpy as np

from sigedge.arrays import Floats

TICKS = 32  # samples of the path for each movement
_WINDOW = np.arange(-TICKS, 2 * TICKS)


@dataclass(frozen=True)
class Plan:
    """One entry a movement."""

    steps: Floats  # complex: from where it starts to where it aims
    bends: Floats  # radians turned on the way, anticlockwise
    pressures: Floats  # about 1 on the paper, and negative in the air
    overlaps: Floats  # about 0.2 for a sharp corner, and 0.4 for a round one
    taper: float  # movements over which the pressure changes: little for a blunt start


@dataclass(frozen=True)
class Path:
    """TICKS entries a movement, so that an index means the same place in every signing of a plan."""

    points: Floats
    pressures: Floats


def follow(plan: Plan) -> Path:
    """The path of a hand that carries out the plan."""
    phase = ((_WINDOW + 0.5) / TICKS - 0.5) / plan.overlaps[:, None]
    speed = np.exp(-0.5 * phase**2)
    speed /= speed.sum(axis=1, keepdims=True)
    progress = speed.cumsum(axis=1) - speed / 2
    bends = 4.2 * np.tanh(plan.bends / 4)  # an arc that nearly closes would have to be enormous
    velocity = speed * np.exp(1j * bends[:, None] * (progress - 0.5))
    velocity *= (plan.steps / velocity.sum(axis=1))[:, None]
    before, during, after = np.split(velocity, 3, axis=1)
    during[:-1] += before[1:]
    during[1:] += after[:-1]
    pressures = np.repeat(plan.pressures, TICKS)
    easing = np.hanning(round(TICKS * plan.taper) | 3)
    return Path(during.ravel().cumsum(), np.convolve(pressures, easing / easing.sum(), "same"))


def grip(rng: np.random.Generator, steps: Floats) -> Floats:
    """How hard one hand presses in each movement: most press harder on the way down."""
    lean = complex(rng.normal(0, 0.12), rng.normal(-0.2, 0.12))
    return np.exp((np.exp(1j * np.angle(steps)) * lean.conjugate()).real + rng.normal(0, 0.22, len(steps)))


def drift(rng: np.random.Generator, length: int, period: float) -> Floats:
    """Smooth noise of about unit size that forgets itself every `period` samples."""
    knots = rng.normal(size=int(length / period) + 2)
    return np.interp(np.arange(length) / period, np.arange(len(knots)), knots)
