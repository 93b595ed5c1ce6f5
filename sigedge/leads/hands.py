"""Sort one ID's signatures into hands, and compare hands. Arrays in, numbers out.

The levels here are relative to the fitted thresholds, so they follow them when they are fitted again.
`scripts/benchmark leads` measures them.
"""

import math
from collections.abc import Callable, Container, Iterable, Sequence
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
_ONE_HAND = 0.0
_WORTH_A_LOOK = 0.2
_ALIKE = 0.4
_AHEAD = 0.5  # of the runners-up
_MOST_SHORT, _FAR_SHORT = 1.4, 2.0  # of how alike a hand's own signatures are
_BEYOND_CHANCE = 1.5  # needs no lead over the runners-up, among so many people:
_USUAL_CROWD = 2000
_RUNNERS_UP = slice(2, 5)  # the first two may well be the same signer
_SAME_OUTLINE = 0.5  # a cosine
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


def hands_of(keys: Sequence[str], signatures: Features, active: Container[str]) -> list[Hand]:
    """The main hand comes first: that with the most `active` specimens, or else the most signatures."""

    def hand(places: list[int]) -> Hand:
        return Hand([keys[place] for place in places], signatures[places])

    def is_trusted(places: list[int]) -> bool:
        return any(keys[place] in active for place in places)

    # Clear likenesses come first, so that one chance resemblance cannot join two hands.
    clear: list[list[int]] = []
    for place in range(len(keys)):
        likes = (group for group in clear if _level(glance(hand([place]), [signatures[group]])[0]) >= 1)
        if group := next(likes, None):
            group.append(place)
        else:
            clear.append([place])
    groups: list[list[int]] = []
    for places in clear:
        for group in groups:
            found = resemblance(*(pair := (hand(group), hand(places))))
            # More is asked of a check, since whatever joins the specimens is not searched for by itself.
            if (
                _level(found) >= _ONE_HAND
                if is_trusted(group) == is_trusted(places)
                else _is_alike(found, pair)
            ):
                group[:] = sorted(group + places)
                break
        else:
            groups.append(places)
    groups.sort(key=lambda group: (-sum(keys[place] in active for place in group), -len(group)))
    return [hand(group) for group in groups]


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


def is_same_signature(
    resemblance: float, pair: Sequence[Hand], background: Callable[[], float], people: int
) -> bool:
    """A plain signature resembles many a little, and in a large crowd every signature does."""
    # Resemblance is in log odds, and each further person is another chance.
    if _level(resemblance - math.log(max(people / _USUAL_CROWD, 1))) >= _BEYOND_CHANCE:
        return _is_alike(resemblance, pair, _FAR_SHORT)
    return _is_alike(resemblance, pair) and _level(resemblance) - _level(background()) >= _AHEAD


def is_second_hand(hand: Hand, main: Hand) -> bool:
    """An unsteady signer with another pen can be as unlike their specimens, but keeps their outline."""
    if len(hand.keys) < FEWEST_IN_A_SECOND_HAND or (level := _level(resemblance(main, hand))) >= _ONE_HAND:
        return False
    return (
        float(hand.outline @ main.outline) < _SAME_OUTLINE or _level(_steadiness(hand)) - level > _FAR_SHORT
    )


def _is_alike(resemblance: float, pair: Sequence[Hand], most_short: float = _MOST_SHORT) -> bool:
    """A steady signer would have come closer than an unsteady one need."""
    level = _level(resemblance)
    return level >= _ALIKE and all(_level(_steadiness(each)) - level <= most_short for each in pair)


def _steadiness(hand: Hand) -> float:
    """How the others resemble its most typical signature. One signature shows none."""
    nearest = _nearest(hand.signatures, hand.outline, _MOST_COMPARED)
    return float(_resemblances(nearest[0, ...], nearest[1:]).mean()) if len(nearest) > 1 else -math.inf


def _level(resemblance: float) -> float:
    return (resemblance - fitted().other_hand) / (fitted().same_design - fitted().other_hand)


def _nearest(signatures: Features, outline: Floats, most: int) -> Features:
    return signatures[np.argsort(-(signatures["outline"] @ outline))[:most]]


def _resemblances(signature: Features, others: Features) -> Floats:
    return resemblances(signature, others, compare(signature, others), np.zeros((len(others), 2)))
