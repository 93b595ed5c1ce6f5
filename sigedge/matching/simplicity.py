"""Signatures that are easy to imitate: short ones, and those that only repeat one movement."""

import numpy as np

from sigedge.features.extraction import Features

_SHORTEST_SAFE_LINE = 16  # standard deviations of the ink; one signature in twenty-five is shorter
_AMPLE_LINE = 23
_MOST_REPETITION = 0.54  # nearly all scribbles pass this, and about one real signature in forty
_FOR_SHORTNESS = 3
_FOR_REPETITION = 350


def is_too_simple(specimen: Features) -> bool:
    return bool(specimen["line_length"] < _SHORTEST_SAFE_LINE or specimen["repetition"] > _MOST_REPETITION)


def caution(specimens: Features) -> float:
    """The extra score that a match takes. More specimens make up for shortness, but not for a scribble."""
    repetition = float(specimens["repetition"].mean()) - _MOST_REPETITION
    return shortness(specimens) / len(specimens) + _FOR_REPETITION * max(0, repetition)


def shortness(specimens: Features) -> float:
    """The extra score that so short a signature would take with one specimen."""
    return _FOR_SHORTNESS * max(0, float(np.log(_AMPLE_LINE / specimens["line_length"]).mean()))
