"""Sort one ID's signatures into hands, and compare hands. Arrays in, numbers out.

Every figure here is relative to the fitted thresholds, so it follows them when they are fitted again.
`scripts/benchmark leads` chooses and measures them.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sigedge.arrays import Floats
from sigedge.features.extraction import Features
from sigedge.matching.comparison import compare
from sigedge.matching.fitted import fitted
from sigedge.matching.resemblance import resemblances

FEWEST_IN_A_SECOND_HAND = 2  # one odd signature is an ordinary doubt, or a held specimen
# Levels of resemblance: 0 is `other_hand`, and 1 is `same_design`.
ONE_HAND = 0.0
WORTH_A_LOOK = 0.8
SAME_SIGNATURE = 1.5  # among so many people:
USUAL_CROWD = 2000
_SMALLEST_CROWD = 200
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


def level(share: float) -> float:
    return fitted().other_hand + share * (fitted().same_design - fitted().other_hand)


def same_signature(people: int) -> float:
    """The least resemblance for a lead. It is in log odds, and each further person is another chance."""
    return level(SAME_SIGNATURE) + math.log(max(people, _SMALLEST_CROWD) / USUAL_CROWD)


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


def steadiness(hand: Hand) -> float:
    """How alike its signatures are: the best resemblance to the most typical one."""
    nearest = _nearest(hand.signatures, hand.outline, 1 + _MOST_COMPARED)
    return float(_resemblances(nearest[0, ...], nearest[1:]).max())


def is_second_hand(hand: Hand) -> bool:
    """Scrawls and poor pictures are unlike the specimens too, but they are also unlike each other."""
    return len(hand.keys) >= FEWEST_IN_A_SECOND_HAND and steadiness(hand) >= fitted().same_design


def _is_like_any(signature: Features, others: Features) -> bool:
    nearest = _nearest(others, signature["outline"], _MOST_COMPARED)
    parts = (part for part in (nearest[:1], nearest[1:]) if len(part))  # the first nearly always settles it
    return any(_resemblances(signature, part).max() > level(ONE_HAND) for part in parts)


def _nearest(signatures: Features, outline: Floats, most: int) -> Features:
    return signatures[np.argsort(-(signatures["outline"] @ outline))[:most]]


def _resemblances(signature: Features, others: Features) -> Floats:
    return resemblances(signature, others, compare(signature, others), np.zeros((len(others), 2)))
