"""Is it them? The cues whose weighted sum is the log odds for the person against an imitator."""

import numpy as np

from sigedge.arrays import Floats
from sigedge.matching.case import Case
from sigedge.matching.comparison import HAND


def score_cues(case: Case, evidence: Floats) -> Floats:
    """As specimens are added, the weight moves to how alike this person's own signatures are.

    The judge has weighed everything else already. More cues here only fit the sets that they were fitted on.
    """
    count = len(evidence)
    hand, kinship = evidence[:, HAND].sum() / count, case.kinship[:, HAND].sum() / count
    length = np.log(case.specimens["line_length"]).sum() / count
    alone, known = 1 / count, 1 - 1 / count
    return np.array([alone * hand, alone, known * hand, known * kinship, known * length, known])
