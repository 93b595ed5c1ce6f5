"""Is it them? The cues whose weighted sum is the log odds for the person against an imitator."""

import numpy as np

from sigedge.arrays import Floats
from sigedge.features.extraction import plainness
from sigedge.matching.case import Case
from sigedge.matching.comparison import DESIGN


def score_cues(case: Case, evidence: Floats) -> Floats:
    """As specimens are added, the weight moves to how alike this person's own signatures are."""
    alone = 1 / len(evidence)
    cues = [*evidence.mean(axis=0), plainness(case.specimens).mean(), 1]
    with_one = [*cues, np.log(case.specimens["line_length"]).mean()]
    with_many = [*cues, evidence[:, DESIGN].max(), *case.kinship.mean(axis=0)]
    return np.concatenate([alone * np.array(with_one), (1 - alone) * np.array(with_many)])
