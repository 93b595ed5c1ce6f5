"""Which piece of the handwriting on a page is the signature."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from sigedge.arrays import Floats
from sigedge.features.extraction import Features
from sigedge.features.query import Query
from sigedge.imaging.ink import Ink
from sigedge.matching import copies
from sigedge.matching.case import Case
from sigedge.matching.comparison import compare
from sigedge.matching.fitted import fitted
from sigedge.matching.resemblance import resemblances

MOST_READINGS = 5
_AT_HEAD = 0.1  # how much less likely a piece is there
_MOST_WITNESSES = 8  # of the other pictures


class Choice(NamedTuple):
    reading: int
    is_backed: bool  # other signatures of the person are like it, and like no other piece
    is_alone: bool  # no other piece is left that could be the signature


def charged_queries(readings: Sequence[Ink]) -> list[Query]:
    """The likeliest few. They share out one look's chance of a mistake, by the lengths of their lines."""
    queries = [Query(ink) for ink in readings[:MOST_READINGS]]
    for query, charge in zip(queries, _charges(queries), strict=True):
        query.charge = float(charge)
    return queries


def choose(pictures: Mapping[int, Sequence[Query]], wanted: int, cases: Sequence[Case]) -> Choice:
    """Among the readings of one picture of an enrolment. A signature is always alike, never the same."""
    own = pictures[wanted]
    others = [each for position, each in pictures.items() if position != wanted][:_MOST_WITNESSES]
    witnesses = [query.as_specimen() for readings in others for query in readings]
    witnesses += [case.specimens[i, ...] for case in cases if not case.held for i in range(len(case.keys))]
    is_printed = [bool(witnesses) and copies.is_among(query, np.stack(witnesses)["imprint"]) for query in own]
    # Where everything is the same, it is one page twice over.
    left = [number for number in range(len(own)) if not is_printed[number]] or list(range(len(own)))
    backing = {number: _nearest(own[number], [] if is_printed[number] else witnesses) for number in left}
    charges = _charges(own)
    best = max(left, key=lambda number: max(backing[number], fitted().other_hand) - charges[number])
    rivals = [number for number in left if number != best and not are_alike(own[number], own[best])]
    is_backed = (
        backing[best] >= fitted().same_design > max((backing[each] for each in rivals), default=-np.inf)
    )
    return Choice(best, is_backed, is_alone=len(left) == 1)


def are_alike(query: Query, other: Query) -> bool:
    return _nearest(query, [other.as_specimen()]) >= fitted().same_design


def _nearest(query: Query, others: list[Features]) -> float:
    if not others:
        return -np.inf
    signature, stacked = query.at(0), np.stack(others)
    return float(
        resemblances(signature, stacked, compare(signature, stacked), np.zeros((len(others), 2))).max()
    )


def _charges(queries: Sequence[Query]) -> Floats:
    # Pieces that were joined come last: they are longer than any, but no likelier.
    weights = np.minimum.accumulate([query.ink_at(0).line_length for query in queries]) ** 2
    weights *= [_AT_HEAD if query.is_at_head else 1 for query in queries]
    return np.asarray(np.log(weights.sum() / weights))
