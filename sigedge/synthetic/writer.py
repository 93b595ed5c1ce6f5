"""A person who signs: a stable plan, the variation of one signing, and other people's imitations."""

from dataclasses import replace

import numpy as np

from sigedge.arrays import Floats, Pixels
from sigedge.synthetic.movement import TICKS, Path, Plan, drift, follow, grip
from sigedge.synthetic.pen import draw
from sigedge.synthetic.shapes import invent_plan


class Writer:
    """The same seed is always the same writer, and the same `number` the same picture."""

    def __init__(self, seed: int) -> None:
        self._seed = seed
        rng = self._random(0, 0)
        self._plan, self._freedom = invent_plan(rng)
        self._looseness = self._freedom * rng.lognormal(0.15, 0.28)
        self._tremor = rng.exponential(0.006)

    def sign(self, number: int) -> Pixels:
        """A genuine signature in dark ink on white paper."""
        return draw(self.signing(number), self._random(3, number))[0]

    def imitate(self, number: int) -> Pixels:
        """The signature as someone who has practised it would write it."""
        return draw(self.imitation(number), self._random(4, number))[0]

    def signing(self, number: int) -> Path:
        """The pen's path in `sign`."""
        rng = self._random(1, number)
        return _perform(self._plan, self._looseness * rng.lognormal(0, 0.15), self._tremor, rng)

    def imitation(self, number: int) -> Path:
        """The pen's path in `imitate`."""
        rng = self._random(2, number)
        tremor = rng.exponential(0.006, 2).sum()  # their own, and that of drawing slowly
        plan = _in_another_hand(self._plan, self._freedom * rng.uniform(0.5, 1.9), rng)
        return _perform(plan, self._freedom * rng.lognormal(0.15, 0.28), tremor, rng)

    def _random(self, purpose: int, number: int) -> np.random.Generator:
        return np.random.default_rng([self._seed, purpose, number])


def _perform(plan: Plan, looseness: float, tremor: float, rng: np.random.Generator) -> Path:
    """One signing: proportions, spacing and the ends of strokes vary; directions and curves little."""
    count = len(plan.steps)
    in_air = plan.pressures < 0
    is_free = in_air | np.roll(in_air, -1)
    sizes = np.exp(
        looseness * (0.09 * drift(rng, count, 5) + np.where(is_free, 0.17, 0.09) * rng.normal(size=count))
    )
    steps = _reshaped(plan.steps, rng, 0.06 * looseness) * np.exp(1j * rng.normal(0, 0.04 * looseness, count))
    steps = _steered(steps, steps * sizes + looseness * np.where(in_air, 0.14, 0.04) * _scatter(rng, count))
    bends = plan.bends * rng.lognormal(0, 0.09 * looseness, count) + rng.normal(0, 0.09 * looseness, count)
    overlaps = plan.overlaps * rng.lognormal(0, 0.12 * looseness, count)
    path = follow(Plan(steps, bends, _relifted(plan, rng, 0.03 * looseness), overlaps, plan.taper))
    ticks = count * TICKS
    shake = drift(rng, ticks, 4) + 1j * drift(rng, ticks, 4)
    shake *= tremor * np.repeat(np.sqrt(abs(steps)), TICKS)
    return replace(path, points=(path.points + shake) * np.exp(1j * rng.normal(0, 0.04)))


def _in_another_hand(plan: Plan, error: float, rng: np.random.Generator) -> Plan:
    """An imitator gets the layout about right, but brings their own slant, curves and pen lifts."""
    count = len(plan.steps)
    steps = _reshaped(plan.steps, rng, 0.12 * error)
    missed = np.exp(error * (0.12 * drift(rng, count, 4) + 0.15 * rng.normal(size=count)))
    missed = missed * np.exp(1j * error * rng.normal(0, 0.11, count))
    missed[(abs(steps) < 1.3) & (rng.random(count) < 0.05 * error)] = 0.2  # details overlooked
    steps = _steered(steps, steps * missed + 0.08 * error * _scatter(rng, count))
    bends = (
        plan.bends * rng.lognormal(0, 0.15 * error)
        + error * rng.normal(rng.normal(0, 0.1), 0.4, count) / np.maximum(abs(steps) / 2, 1) ** 0.5
    )
    overlaps = plan.overlaps * rng.lognormal(rng.normal(-0.05, 0.2 * error), 0.25 * error, count)
    pressures = np.where(_relifted(plan, rng, 0.1 * error) > 0, grip(rng, steps) ** 0.7, -1)
    return Plan(steps, bends, pressures, overlaps, rng.uniform(0.2, 1))


def _reshaped(steps: Floats, rng: np.random.Generator, amount: float) -> Floats:
    stretch, slant = rng.normal(0, amount, 2)
    return np.asarray(steps.real * np.exp(stretch) + slant * steps.imag + 1j * steps.imag)


def _steered(intended: Floats, made: Floats) -> Floats:
    """The eye corrects the hand, so an error fades over the next few movements."""
    errors = np.convolve(made - intended, 0.7 ** np.arange(12))[: len(made)]
    return np.asarray(intended + np.diff(errors, prepend=0))


def _relifted(plan: Plan, rng: np.random.Generator, chance: float) -> Floats:
    """Short joins are sometimes written and sometimes not."""
    flips = (rng.random(len(plan.steps)) < chance) & (abs(plan.steps) < 2) & (plan.steps.imag > -0.3)
    flips[0] = False
    return np.where(flips, -plan.pressures, plan.pressures) * rng.lognormal(0, 0.1, len(flips))


def _scatter(rng: np.random.Generator, count: int) -> Floats:
    return rng.normal(size=count) + 1j * rng.normal(size=count)
