"""Which new specimens repeat one, which look like another hand, and which may only lie another way."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from sigedge.arrays import Floats
from sigedge.features.extraction import Features
from sigedge.features.query import Query
from sigedge.matching import copies, outliers, upkeep
from sigedge.matching.case import Case
from sigedge.matching.comparison import compare
from sigedge.matching.fitted import fitted
from sigedge.matching.resemblance import resemblances
from sigedge.results import Status

Group: TypeAlias = list[int]
Pairs: TypeAlias = dict[int, dict[int, float]]  # each one's resemblance to each before it


@dataclass(frozen=True)
class Screening:
    """New specimens, by their positions, beside each other and a person's cases."""

    statuses: dict[int, Status]  # a repeat has none
    alike: list[Group]  # clearly, and so lying the same way; the main group first
    unclear: list[Group]  # those not clearly like the active case or, without one, the main group
    _known: list[tuple[bool, list[str]]]

    @classmethod
    def of(cls, new: Mapping[int, Query], cases: Sequence[Case]) -> "Screening":
        pairs = _pairs(new)
        hands, designs = _groups(pairs, fitted().other_hand), _groups(pairs, fitted().same_design)
        alike = sorted(designs, key=lambda group: -next(len(hand) for hand in hands if group[0] in hand))
        if not cases:
            statuses = {each: _status_among(hand, hands) for hand in hands for each in hand}
            return cls(_holding_the_odd_one(dict(sorted(statuses.items())), new, cases), alike, alike[1:], [])
        nearest = {each: near for each in pairs if (near := _nearest_active(new[each], cases)) is not None}
        statuses = {
            each: Status.ACTIVE if near > fitted().other_hand else Status.HELD
            for each, near in nearest.items()
        }
        doubted = {each for each, near in nearest.items() if near < fitted().same_design}
        unclear = alike[1:] if all(case.held for case in cases) else list(filter(doubted.issuperset, alike))
        return cls(_holding_the_odd_one(statuses, new, cases), alike, unclear, _contents(cases))

    @property
    def distinct(self) -> list[int]:
        """Those that repeat no other new one."""
        return [each for group in self.alike for each in group]

    def is_of(self, cases: Sequence[Case]) -> bool:
        return self._known == _contents(cases)


def _contents(cases: Sequence[Case]) -> list[tuple[bool, list[str]]]:
    return [(case.held, case.keys) for case in cases]


def _pairs(new: Mapping[int, Query]) -> Pairs:
    """One that repeats an earlier one is left out."""
    first, *others = sorted(new)
    pairs: Pairs = {first: {}}
    for each in others:
        found = _resemblances(new[each], np.stack([new[earlier].as_specimen() for earlier in pairs]))
        if found is not None:
            pairs[each] = dict(zip(pairs, found.tolist(), strict=True))
    return pairs


def _groups(pairs: Pairs, least: float) -> list[Group]:
    """Linked by more than that resemblance. The largest come first, and then the earliest."""
    groups: list[Group] = []
    for each, found in pairs.items():
        partners = {earlier for earlier, resemblance in found.items() if resemblance > least}
        linked = [member for group in groups if partners.intersection(group) for member in group]
        groups = [*filter(partners.isdisjoint, groups), sorted([*linked, each])]
    return sorted(groups, key=lambda group: (-len(group), group[0]))


def _status_among(hand: Group, hands: list[Group]) -> Status:
    """The largest group is trusted. Where two are as large, nobody can tell whose is right."""
    return Status.ACTIVE if all(len(hand) > len(other) for other in hands if other != hand) else Status.HELD


def _holding_the_odd_one(
    statuses: dict[int, Status], new: Mapping[int, Query], cases: Sequence[Case]
) -> dict[int, Status]:
    """An imitation has the right design, so it takes the score to tell it from its fellows."""
    active = [each for each, status in statuses.items() if status == Status.ACTIVE]
    pool = [new[each].as_specimen() for each in active]
    pool += [case.specimens[i, ...] for case in cases if not case.held for i in range(len(case.keys))]
    if not len(pool) > outliers.FEWEST_TO_OUTVOTE or not 0 < len(active) <= upkeep.MOST_SPECIMENS:
        return statuses
    odd = outliers.odd_one_out(Case.of([""] * len(pool), np.stack(pool)), among=range(len(active)))
    return statuses if odd is None else statuses | {active[odd]: Status.HELD}


def _nearest_active(query: Query, cases: Sequence[Case]) -> float | None:
    found = _resemblances(query, np.concatenate([case.specimens for case in cases]))
    is_active = np.array([not case.held for case in cases for _ in case.keys])
    return None if found is None else float(found[is_active].max(initial=-np.inf))


def _resemblances(query: Query, others: Features) -> Floats | None:
    """None where it is a copy of one of them."""
    if copies.is_among(query, others["imprint"]):
        return None
    signature = query.at(0)
    return resemblances(signature, others, compare(signature, others), np.zeros((len(others), 2)))
