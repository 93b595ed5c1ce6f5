"""Which specimens may stand for a person."""

import numpy as np

from sigedge.arrays import Mask
from sigedge.features.extraction import Features
from sigedge.matching.case import Case
from sigedge.matching.elastic import compare
from sigedge.matching.scoring import COPY_LIKENESS, OTHER_HAND_LIKENESS

MOST_SPECIMENS = 20
LATEST_KEPT = 8


def is_copy(signature: Features, others: Features) -> bool:
    return len(others) > 0 and bool(compare(signature, others).likeness.max() > COPY_LIKENESS)


def agrees(signature: Features, others: Features) -> Mask:
    """Whether each of the others could be by the same hand."""
    return compare(signature, others).likeness > OTHER_HAND_LIKENESS


def main_hand(specimens: Features) -> Mask:
    """The largest group linked by agreement. Where two are as large, nobody can tell whose is right."""
    linked = np.array([agrees(specimens[i, ...], specimens) for i in range(len(specimens))])
    linked |= linked.T
    for _ in range(len(specimens).bit_length()):
        linked = linked @ linked
    sizes = linked.sum(axis=1)
    in_largest: Mask = sizes == sizes.max()
    return in_largest if in_largest.sum() == sizes.max() else np.zeros_like(in_largest)


def surplus(case: Case, spared: str | None = None) -> list[str]:
    """The specimens to retire, so that the latest and the most typical remain. The case is oldest first."""
    least_typical = [case.keys[i] for i in np.argsort(case.kinship[:-LATEST_KEPT]) if case.keys[i] != spared]
    return least_typical[: max(0, len(case.keys) - MOST_SPECIMENS)]
