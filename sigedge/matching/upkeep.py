"""Which specimens may stand for a person."""

from collections.abc import Container

import numpy as np

from sigedge.matching.case import Case
from sigedge.matching.comparison import HAND

MOST_SPECIMENS = 20
LATEST_KEPT = 8


def surplus(case: Case, spared: Container[str]) -> list[str]:
    """The specimens to retire, so that the latest and the most typical remain. The case is oldest first.

    Learned specimens have a limit of their own, and never push out an enrolled one.
    """
    case = case.only([i for i, origin in enumerate(case.origins) if not origin.is_learned])
    least_typical = [
        case.keys[i] for i in np.argsort(case.kinship[:-LATEST_KEPT, HAND]) if case.keys[i] not in spared
    ]
    return least_typical[: max(0, len(case.keys) - MOST_SPECIMENS)]
