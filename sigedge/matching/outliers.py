"""Keep one odd specimen from carrying a match, or from loosening its case. docs/learning.md has the reasons.

Every figure here is relative to the fitted thresholds, so it follows them when they are fitted again.
"""

from collections.abc import Sequence
from statistics import median
from typing import NamedTuple

from sigedge.arrays import Floats
from sigedge.matching.case import Case
from sigedge.matching.fitted import fitted
from sigedge.matching.scoring import score_cues
from sigedge.results import Origin, Strictness

FEWEST_TO_OUTVOTE = 3  # specimens, beside the one that is doubted
_AGREEMENT = 0.5  # of the way from the lenient threshold to the standard one
_ALLOWANCE = 0.2  # of the way from the lenient threshold to the strict one
_EASING = 0.5  # of the way from the same design to another hand
_STEADY = 2  # times as far above the standard threshold as the strict one is
_TIGHTENING = 0.5  # of whatever the specimens score against each other beyond that


class Basis(NamedTuple):
    """The specimens that a score rests on."""

    case: Case
    cues: Floats
    allowance: float = 0  # for having left out the most favourable specimen, less what a steady hand costs

    @classmethod
    def of(cls, case: Case, evidence: Floats, places: Sequence[int], allowance: float = 0) -> "Basis":
        part = case.only(places)
        return cls(part, score_cues(part, evidence[list(places)]), allowance)

    @property
    def score(self) -> float:
        return float(self.cues @ fitted().score) + self.allowance

    @property
    def is_learned(self) -> bool:
        return len(self.case.keys) > 1 and any(origin.is_learned for origin in self.case.origins)

    @property
    def least_resemblance(self) -> float:
        """For a match against an ID. Other days and pens lower it, and then the score may decide."""
        return fitted().same_design - self.is_learned * _EASING * (fitted().same_design - fitted().other_hand)

    def margin(self, threshold: str = Strictness.STANDARD) -> float:
        return self.score - fitted().threshold(threshold, len(self.case.keys))


def basis_of(case: Case, evidence: Floats) -> Basis:
    """The best of up to three, none of which one odd learned specimen can raise.

    They are the enrolled specimens alone, those that bear each other out, and the whole case less whichever
    specimen favours this signature most.
    """
    everyone = list(range(len(case.keys)))
    enrolled = [i for i in everyone if not case.origins[i].is_learned]
    if len(enrolled) == len(everyone) or len(everyone) == 1:
        return Basis.of(case, evidence, everyone)
    # Enough enrolled specimens have answered for each other already.
    suspects = [i for i in everyone if len(enrolled) < FEWEST_TO_OUTVOTE or i not in enrolled]
    core, tightening = _core(case, suspects)
    # Each further basis is a further chance for an imitator, so a large core speaks for the enrolled too.
    groups = [core] if len(core) >= FEWEST_TO_OUTVOTE else [enrolled, core]
    bases = [Basis.of(case, evidence, places) for places in groups if places]
    if len(everyone) - len(enrolled) > 1:
        count = len(everyone) - 1
        allowance = _ALLOWANCE * _span(Strictness.STRICT, count) if count > 1 else 0
        parts = (Basis.of(case, evidence, _without(everyone, each), allowance) for each in suspects)
        bases.append(min(parts, key=Basis.margin))
    best = max(bases, key=Basis.margin)
    return best._replace(allowance=best.allowance - tightening)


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
    margins = _margins(case, list(range(len(case.keys))), among, Strictness.LENIENT)
    return min(margins, key=margins.__getitem__) if min(margins.values()) < 0 else None


def _core(case: Case, suspects: Sequence[int]) -> tuple[list[int], float]:
    """What is left once each specimen that the others would doubt has gone, and how much more it may ask.

    These were signed on different days, so if they agree far better than they need, the next one will too.
    """
    places = list(range(len(case.keys)))
    while (others := len(places) - 1) and (among := [each for each in suspects if each in places]):
        margins, standard = (
            _margins(case, places, among, Strictness.STANDARD),
            _span(Strictness.STANDARD, others),
        )
        if min(margins.values()) >= (_AGREEMENT - 1) * standard:
            spare = median(margins.values()) - _STEADY * (_span(Strictness.STRICT, others) - standard)
            return places, _TIGHTENING * max(spare, 0) if len(places) >= FEWEST_TO_OUTVOTE else 0
        places = _without(places, min(margins, key=margins.__getitem__))
    return [], 0


def _margins(case: Case, places: list[int], among: Sequence[int], threshold: str) -> dict[int, float]:
    """Of each one against the others."""
    return {
        each: Basis.of(case, case.pairs[each], _without(places, each)).margin(threshold) for each in among
    }


def _span(threshold: str, specimens: int) -> float:
    return fitted().threshold(threshold, specimens) - fitted().threshold(Strictness.LENIENT, specimens)


def _without(places: list[int], left_out: int) -> list[int]:
    return [each for each in places if each != left_out]
