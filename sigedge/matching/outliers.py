"""Keep an odd specimen or two from carrying a match, or from loosening a case. docs/learning.md has why.

`scripts/benchmark outliers --write` fits the constants. Run it whenever the score has been fitted again.
"""

import json
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

from sigedge.arrays import Floats
from sigedge.matching.case import Case
from sigedge.matching.fitted import fitted
from sigedge.matching.scoring import score_cues
from sigedge.matching.simplicity import shortness
from sigedge.results import Origin, Strictness

FILE = Path(__file__).with_name("outliers.json")
FEWEST_TO_OUTVOTE = 3  # specimens, beside the one that is doubted
MOST_LEFT_OUT = 2
_EASING = 0.5  # of the way from the same design to another hand
_STILL_SHORT = 1 / 3  # of the caution for a short signature, which learned specimens do not make up for


@dataclass(frozen=True)
class Allowances:
    """For a case that has learned, in the score's log odds."""

    left_out: list[float]  # what honest signatures lose when none, one or two specimens are left out
    offset: float  # brings the imitations that match to their share


@cache
def allowances() -> Allowances:
    return Allowances(**json.loads(FILE.read_text(encoding="utf-8")))


class Basis(NamedTuple):
    """The specimens that a score rests on."""

    case: Case
    cues: Floats
    allowance: float = 0
    is_learned: bool = False  # the case's learned specimens count, even if these are not among them

    @classmethod
    def of(cls, case: Case, evidence: Floats, places: Sequence[int]) -> "Basis":
        part = case.only(places)
        return cls(part, score_cues(part, evidence[list(places)]))

    @property
    def score(self) -> float:
        return float(self.cues @ fitted().score) + self.allowance

    @property
    def least_resemblance(self) -> float:
        """For a match against an ID. Other days and pens lower it, and then the score may decide."""
        return fitted().same_design - self.is_learned * _EASING * (fitted().same_design - fitted().other_hand)

    def margin(self, threshold: str = Strictness.STANDARD) -> float:
        return self.score - fitted().threshold(threshold, len(self.case.keys))


def basis_of(case: Case, evidence: Floats, given: Allowances | None = None) -> Basis:
    """The worst of the whole case and of what is left without the learned specimens that favour it most.

    The best of several would give an imitator several chances.
    """
    if not _rests_on_learning(case):
        return Basis.of(case, evidence, _enrolled(case) or [0])
    given = given or allowances()
    still_short = _STILL_SHORT * (1 - 1 / len(case.keys)) * shortness(case.specimens)
    extra = given.offset - still_short
    bases = zip(leaving_out(case, evidence), given.left_out, strict=False)
    return min((Basis(each.case, each.cues, lost + extra, True) for each, lost in bases), key=Basis.margin)


def _rests_on_learning(case: Case) -> bool:
    """One learned specimen alone counts only if the enrolled ones would match it."""
    learned = _learned(case)
    if len(learned) == 1 and len(case.keys) > 1:
        return _margin_of(case, learned[0]) >= 0
    return len(learned) > 1


def leaving_out(case: Case, evidence: Floats) -> Iterator[Basis]:
    """The whole case, then less the suspect that favours this signature most, then less another."""
    places, suspects = list(range(len(case.keys))), _suspects(case)
    yield Basis.of(case, evidence, places)
    # Two are never left out for the sake of one old specimen, or nobody could outgrow theirs.
    for _ in range(min(MOST_LEFT_OUT, len(suspects), max(len(places) - 2, 1))):
        parts = {each: Basis.of(case, evidence, _without(places, each)) for each in suspects}
        kindest = min(parts, key=lambda each: parts[each].margin())
        yield parts[kindest]
        places, suspects = _without(places, kindest), _without(suspects, kindest)


def own_margins(case: Case) -> list[float]:
    """By how much each specimen would match the others. One alone has none."""
    return [_margin_of(case, each) for each in range(len(case.keys))] if len(case.keys) > 1 else []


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
    """The place of the one least like the rest, if the rest would not let it pass at any strictness.

    Each further specimen is another chance to hold an honest one, and leaves an odd one less weight.
    """
    margins = {each: _margin_of(case, each, Strictness.LENIENT) for each in among}
    oddest = min(margins, key=margins.__getitem__)
    return oddest if margins[oddest] < -math.log(len(case.keys) - FEWEST_TO_OUTVOTE) else None


def _suspects(case: Case) -> list[int]:
    """The learned specimens, except those that the enrolled ones would match at any strictness."""
    enrolled = _enrolled(case)
    return [
        each
        for each in _learned(case)
        if not enrolled or Basis.of(case, case.pairs[each], enrolled).margin(Strictness.STRICT) < 0
    ]


def _margin_of(case: Case, place: int, threshold: str = Strictness.STANDARD) -> float:
    return Basis.of(case, case.pairs[place], _without(range(len(case.keys)), place)).margin(threshold)


def _enrolled(case: Case) -> list[int]:
    return [i for i, origin in enumerate(case.origins) if not origin.is_learned]


def _learned(case: Case) -> list[int]:
    return [i for i, origin in enumerate(case.origins) if origin.is_learned]


def _without(places: Sequence[int], left_out: int) -> list[int]:
    return [each for each in places if each != left_out]
