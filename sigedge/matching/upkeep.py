"""Which specimens may stand for a person."""

import numpy as np

from sigedge.arrays import Mask
from sigedge.features.extraction import RECORD
from sigedge.features.query import Query
from sigedge.matching import copies
from sigedge.matching.case import Case
from sigedge.matching.comparison import HAND, compare
from sigedge.matching.fitted import fitted
from sigedge.matching.resemblance import resemblances
from sigedge.results import Status

MOST_SPECIMENS = 20
LATEST_KEPT = 8
SHORTEST_SAFE_LINE = 16  # standard deviations of the ink; one signature in twenty-five is shorter


def screen(new: list[Query], cases: list[Case]) -> list[Status | None]:
    """The status that each new specimen deserves beside a person's cases, or None if it repeats one."""
    known = [specimen for case in cases for specimen in case.specimens]
    is_active = [not case.held for case in cases for _ in case.keys]
    agreements = np.zeros((len(known) + len(new),) * 2, bool)
    rows: dict[int, int] = {}  # in `agreements`, by position among the new
    for position, query in enumerate(new):
        signature = query.at(0)
        if known:
            others = np.array(known, RECORD)
            comparison = compare(signature, others)
            if copies.is_among(query, 0, others, comparison):
                continue
            found = resemblances(signature, others, comparison, steadiness=np.zeros((len(known), 2)))
            agreements[len(known), : len(known)] = found > fitted().other_hand
        rows[position] = len(known)
        known.append(signature[()])
    agreements = agreements[: len(known), : len(known)]
    trusted = agreements[:, np.flatnonzero(is_active)].sum(axis=1) > 0 if cases else _main_hand(agreements)
    statuses = {position: Status.ACTIVE if trusted[row] else Status.HELD for position, row in rows.items()}
    return [statuses.get(position) for position in range(len(new))]


def surplus(case: Case, spared: str | None = None) -> list[str]:
    """The specimens to retire, so that the latest and the most typical remain. The case is oldest first."""
    least_typical = [
        case.keys[i] for i in np.argsort(case.kinship[:-LATEST_KEPT, HAND]) if case.keys[i] != spared
    ]
    return least_typical[: max(0, len(case.keys) - MOST_SPECIMENS)]


def _main_hand(agreements: Mask) -> Mask:
    """The largest group linked by agreement. Where two are as large, nobody can tell whose is right."""
    linked = agreements | agreements.T | np.eye(len(agreements), dtype=bool)
    for _ in range(len(agreements).bit_length()):
        linked = linked @ linked
    sizes = linked.sum(axis=1)
    in_largest: Mask = sizes == sizes.max()
    return in_largest if in_largest.sum() == sizes.max() else np.zeros_like(in_largest)
