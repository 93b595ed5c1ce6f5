"""Who is it? The log odds that a signature is this person's rather than somebody else's."""

import numpy as np

from sigedge.arrays import Floats
from sigedge.features.extraction import POINTS, Features, plainness
from sigedge.matching.comparison import DESIGN, Comparison
from sigedge.matching.fitted import fitted

_WORST_QUARTER = POINTS // 2  # of the pairs


def resemblances(query: Features, specimens: Features, comparison: Comparison, steadiness: Floats) -> Floats:
    """To each specimen. `steadiness` has each one's row of `Case.steadiness`."""
    return np.asarray(resemblance_cues(query, specimens, comparison, steadiness) @ fitted().resemblance)


def resemblance_cues(
    query: Features, specimens: Features, comparison: Comparison, steadiness: Floats
) -> Floats:
    """Lookalikes share most of a signature, so the places that fit worst tell the most."""
    worst = np.partition(comparison.pairing.fits, _WORST_QUARTER)[:, :_WORST_QUARTER].mean(axis=1)
    lengths = abs(np.log(specimens["line_length"] / query["line_length"]))
    ones = np.ones(len(specimens))
    design = comparison.evidence[:, DESIGN]
    return np.column_stack(
        [design, worst, lengths, plainness(specimens), plainness(query) * ones, steadiness, ones]
    )
