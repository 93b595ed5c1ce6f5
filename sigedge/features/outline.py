"""The coarse look of a whole signature as one short vector: which stroke patterns it has, and where."""

import numpy as np

from sigedge.arrays import Floats
from sigedge.features.learned import embedded

LENGTH = 128
_REGIONS = np.array([(x, y) for x in np.linspace(-1.5, 1.5, 4) for y in (-1.1, 0, 1.1)], np.float32)
_REGION_WIDTH = np.array([0.5, 0.7], np.float32)


def describe(places: Floats, responses: Floats) -> Floats:
    """A unit vector, in which the ways that one writer's signings differ are scaled down."""
    return embedded(pattern_grid(places, responses), "outline", "outline")


def pattern_grid(places: Floats, responses: Floats) -> Floats:
    standard = (places - places.mean(axis=0)) / (places.std(axis=0) + 0.01)
    nearness = np.exp(
        -0.5 * np.minimum((((standard - _REGIONS[:, None]) / _REGION_WIDTH) ** 2).sum(axis=2), 30)
    )
    energy = (nearness @ responses**2).ravel()
    return np.asarray(np.sqrt(energy / energy.sum()))
