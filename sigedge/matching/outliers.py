"""Keep one odd specimen from carrying a match, or from loosening its case. docs/learning.md has the reasons.

Every figure here is relative to the fitted thresholds, so it follows them when they are fitted again.
"""

from collections.abc import Sequence
from typing import NamedTuple

from sigedge.arrays import Floats
from sigedge.matching.case import Case
from sigedge.matching.fitted import fitted
from sigedge.matching.scoring import score_cues
from sigedge.results import Origin, Strictness

FEWEST_TO_OUTVOTE = 3  # specimens, beside the one that is doubted
_ALLOWANCE = 0.25  # of the way from the lenient threshold to the strict one


class Basis(NamedTuple):
    """The specimens that a score rests on."""

    case: Case
    cues: Floats
    allowance: float = 0  # for having left out the most favourable specimen

    @classmethod
    def of(cls, case: Case, evidence: Floats, places: Sequence[int], allowance: float = 0) -> "Basis":
        part = case.only(places)
        return cls(part, score_cues(part, evidence[list(places)]), allowance)

    @property
    def score(self) -> float:
        return float(self.cues @ fitted().score) + self.allowance

    def margin(self, threshold: str = Strictness.STANDARD) -> float:
        return self.score - fitted().threshold(threshold, len(self.case.keys))


def basis_of(case: Case, evidence: Floats) -> Basis:
    """The enrolled specimens alone or, if it is better, the whole case less its most favourable one."""
    everyone = range(len(case.keys))
    enrolled = [i for i in everyone if not case.origins[i].is_learned]
    bases = [Basis.of(case, evidence, enrolled or everyone)] if enrolled or len(everyone) == 1 else []
    if len(everyone) - len(enrolled) > 1:
        strict, lenient = (
            fitted().threshold(name, len(everyone) - 1) for name in (Strictness.STRICT, Strictness.LENIENT)
        )
        allowance = _ALLOWANCE * (strict - lenient) if len(everyone) > 2 else 0
        parts = ([i for i in everyone if i != left_out] for left_out in everyone)
        bases.append(min((Basis.of(case, evidence, part, allowance) for part in parts), key=Basis.margin))
    return max(bases, key=Basis.margin)


def trusted(case: Case) -> list[int]:
    """The places of the specimens that have the word of staff behind them."""
    return [i for i, origin in enumerate(case.origins) if origin != Origin.MATCHED]


def unsupported(case: Case) -> list[str]:
    """Those that were kept for matching, and that the trusted ones which remain would not let pass."""
    if not (places := trusted(case)):
        return case.keys
    return [
        key
        for i, key in enumerate(case.keys)
        if i not in places
        and basis_of(case.only(places), case.pairs[i, places]).margin(Strictness.LENIENT) < 0
    ]


def odd_one_out(case: Case, among: Sequence[int]) -> int | None:
    """The place of the one least like the rest, if the rest would not let it pass at any strictness."""
    margins = {
        place: Basis.of(case, case.pairs[place], [i for i in range(len(case.keys)) if i != place]).margin(
            Strictness.LENIENT
        )
        for place in among
    }
    return min(margins, key=margins.__getitem__) if min(margins.values()) < 0 else None
