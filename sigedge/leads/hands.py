"""Sort one ID's signatures into hands, and compare hands. Arrays in, numbers out.

Every figure here is relative to the fitted thresholds, so it follows them when they are fitted again.
`scripts/benchmark leads` measures them.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from sigedge.arrays import Floats
from sigedge.features.extraction import Features
from sigedge.matching.comparison import compare
from sigedge.matching.fitted import fitted
from sigedge.matching.resemblance import resemblances

FEWEST_IN_A_SECOND_HAND = 2  # one odd signature is an ordinary doubt, or a held specimen
# Levels of resemblance, on which `other_hand` is 0 and `same_design` is 1.
_APART = -0.4  # a second hand's mean resemblance to the main one, at the most
_ONE_HAND = 0.0
_WORTH_A_LOOK = 0.2
_ALIKE = 0.4  # enough for a lead where it is also this far ahead of the runners-up:
_AHEAD = 0.5
_BEYOND_CHANCE = 1.25  # enough by itself, among so many people:
_USUAL_CROWD = 2000
_RUNNERS_UP = slice(2, 5)  # the first two may well be the same signer
_MOST_COMPARED = 3


@dataclass(frozen=True)
class Hand:
    """Signatures under one ID that are like each other."""

    keys: list[str]
    signatures: Features

    @property
    def outline(self) -> Floats:
        total = self.signatures["outline"].sum(axis=0)
        return np.asarray(total / np.linalg.norm(total))


def hands_of(keys: Sequence[str], signatures: Features) -> list[Hand]:
    """Each signature joins those earlier ones that it resembles. The hands keep the order given."""
    groups = [[0]]
    for place in range(1, len(keys)):
        signature, joined = signatures[place, ...], [place]
        for group in list(groups):
            if _is_like_any(signature, signatures[group]):
                groups.remove(group)
                joined += group
        groups.append(sorted(joined))
    return [Hand([keys[place] for place in group], signatures[group]) for group in sorted(groups)]


def glance(hand: Hand, others: Sequence[Features]) -> Floats:
    """How a hand's most typical signature resembles the nearest one in each of some other groups."""
    typical = _nearest(hand.signatures, hand.outline, 1)[0, ...]
    return _resemblances(typical, np.concatenate([_nearest(each, typical["outline"], 1) for each in others]))


def resemblance(one: Hand, other: Hand) -> float:
    """The mean over several pairs, since among thousands of people any one pair may agree by chance."""
    ours, theirs = (_nearest(each.signatures, each.outline, _MOST_COMPARED) for each in (one, other))
    return float(np.mean([_resemblances(ours[place, ...], theirs) for place in range(len(ours))]))


def is_worth_a_look(resemblance: float) -> bool:
    return _level(resemblance) >= _WORTH_A_LOOK


def background(glances: Iterable[float]) -> float:
    """How much a hand resembles people by chance, from a glance at each of the nearest."""
    runners_up = sorted(glances, reverse=True)[_RUNNERS_UP]
    return fmean(runners_up) if runners_up else -math.inf


def is_same_signature(resemblance: float, background: Callable[[], float], people: int) -> bool:
    """A plain signature resembles many a little, and in a large crowd every signature does."""
    # Resemblance is in log odds, and each further person is another chance.
    if _level(resemblance - math.log(max(people / _USUAL_CROWD, 1))) >= _BEYOND_CHANCE:
        return True
    return _level(resemblance) >= _ALIKE and _level(resemblance) - _level(background()) >= _AHEAD


def is_apart(resemblance: float) -> bool:
    """Further than another pen or another year usually takes one person's signature."""
    return _level(resemblance) <= _APART


def _level(resemblance: float) -> float:
    return (resemblance - fitted().other_hand) / (fitted().same_design - fitted().other_hand)


def _is_like_any(signature: Features, others: Features) -> bool:
    nearest = _nearest(others, signature["outline"], _MOST_COMPARED)
    parts = (part for part in (nearest[:1], nearest[1:]) if len(part))  # the first nearly always settles it
    return any(_level(_resemblances(signature, part).max()) > _ONE_HAND for part in parts)


def _nearest(signatures: Features, outline: Floats, most: int) -> Features:
    return signatures[np.argsort(-(signatures["outline"] @ outline))[:most]]


def _resemblances(signature: Features, others: Features) -> Floats:
    return resemblances(signature, others, compare(signature, others), np.zeros((len(others), 2)))
