"""Grade a case by the chance that its owner's own signature is flagged, and forecast the flags in a hall.

`scripts/benchmark forecast` fits the constants, and docs/readiness.md has the method and the figures.
"""

import json
import math
import struct
import zlib
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from operator import mul
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sigedge.arrays import Floats
from sigedge.matching.case import Case
from sigedge.matching.outliers import own_margins
from sigedge.matching.simplicity import caution
from sigedge.results import Grade, Grading, Strictness, Weakness

FILE = Path(__file__).with_name("forecast.json")
CUES = ("constant", "fewness", "coarseness", "simplicity", "learned_share", "agreement", "learned_agreement")
ENOUGH_SPECIMENS = 3
FAIR_FROM, POOR_FROM = 0.1, 0.2  # chances
_TELLING = 0.15  # log odds; a trait that adds less is not worth naming
_RANGE = 1.28  # standard deviations either way, which hold four halls in five
_DRIFT = 0.4  # log odds; allowed for one sitting to differ from a site's others, however many those are
_STEP, _SHIFTS = 0.5, np.linspace(-8, 8, 321)  # log odds
_WIDEST_MARGIN = 8  # of a score; one stray figure must not settle the grade
_PACKED = struct.Struct("<2H3d")


class CaseTraits(NamedTuple):
    """All that a grade rests on. It is stored with the case, and depends on none of the constants here."""

    specimens: int
    learned: int  # of those
    coarseness: float  # the log of how many times the pictures must be enlarged
    caution: float  # the extra score that so simple a signature takes
    agreement: float  # by how much each specimen would match the others, on average

    @classmethod
    def of(cls, case: Case) -> "CaseTraits":
        return cls(
            len(case.keys),
            sum(origin.is_learned for origin in case.origins),
            float(-np.log(case.specimens["resolution"]).mean()),
            min(caution(case.specimens), _WIDEST_MARGIN),
            float(np.clip(own_margins(case) or [0], -_WIDEST_MARGIN, _WIDEST_MARGIN).mean()),
        )

    @classmethod
    def from_bytes(cls, stored: bytes) -> "CaseTraits | None":
        """None where they are damaged."""
        traits = cls(*_PACKED.unpack(stored)) if len(stored) == _PACKED.size else None
        return traits if traits and traits.specimens and math.isfinite(sum(traits)) else None

    def to_bytes(self) -> bytes:
        return _PACKED.pack(*self)

    @property
    def cues(self) -> tuple[float, ...]:
        """As in `CUES`. Learned specimens are from other days, so their agreement is weighed apart."""
        known = (1 - 1 / self.specimens) * self.agreement
        agreements = (0, known) if self.learned else (known, 0)
        return (
            1,
            1 / self.specimens,
            self.coarseness,
            self.caution,
            self.learned / self.specimens,
            *agreements,
        )


class FlagRange(NamedTuple):
    fewest: int
    expected: int
    most: int


class TallyRow(NamedTuple):
    """Seats of an earlier sitting whose forecasts were alike."""

    has_learned: int
    steps: int  # their log odds, in `_STEP`s
    seats: int
    flagged: int


@dataclass(frozen=True)
class Forecaster:
    """Its constants are in log odds of a flag."""

    weights: dict[str, float]  # of the `CUES`
    strictness: dict[str, float]  # what each level adds
    # How much sites differ, with their pens and paper: before a case has learned, and after.
    spreads: list[float]

    def log_odds(self, traits: CaseTraits, level: Strictness = Strictness.STANDARD) -> float:
        return sum(map(mul, map(self.weights.__getitem__, CUES), traits.cues)) + self.strictness[level]

    def grading(self, traits: CaseTraits) -> Grading:
        chance = (1 + math.tanh(self.log_odds(traits) / 2)) / 2
        if chance < FAIR_FROM:
            return Grading(Grade.GOOD, chance, ())
        weak = {
            Weakness.FEW: traits.specimens < ENOUGH_SPECIMENS,
            Weakness.SMALL: self.weights["coarseness"] * traits.coarseness >= _TELLING,
            Weakness.SIMPLE: self.weights["simplicity"] * traits.caution >= _TELLING,
            Weakness.UNALIKE: traits.agreement < 0,
        }
        grade = Grade.FAIR if chance < POOR_FROM else Grade.POOR
        return Grading(grade, chance, tuple(each for each, is_so in weak.items() if is_so))

    def flags(
        self, hall: Sequence[CaseTraits], level: Strictness, past: Sequence[TallyRow] = ()
    ) -> FlagRange:
        """A site's pens move everybody's chance together, and then each candidate has luck of their own."""
        sites = np.array([self._site(has_learned, past) for has_learned in (False, True)])
        shifts, spreads = sites[[int(each.learned > 0) for each in hall]].T
        odds = shifts + [self.log_odds(each, level) for each in hall]
        expected = (chances := _chances(odds)).sum()
        luck = math.sqrt(chances @ (1 - chances))
        below, above = (
            math.hypot(_chances(odds + way * spreads).sum() - expected, way * luck)
            for way in (-_RANGE, _RANGE)
        )
        return FlagRange(
            max(0, round(expected - below)), round(expected), min(len(hall), round(expected + above))
        )

    def tally(self, seats: Sequence[tuple[CaseTraits, bool]], level: Strictness) -> object:
        """As JSON that names nobody: how many seats of each chance were flagged."""
        alike = defaultdict(list)
        for traits, is_flagged in seats:
            alike[int(traits.learned > 0), round(self.log_odds(traits, level) / _STEP)].append(is_flagged)
        return {self._mark: [[*kind, len(flags), sum(flags)] for kind, flags in sorted(alike.items())]}

    def rows_of(self, tally: object) -> list[TallyRow]:
        """Another release's tally was made with other constants, and says nothing of these."""
        with suppress(TypeError, ValueError, OverflowError):
            rows = (
                [TallyRow(*map(int, row)) for row in tally.get(self._mark, ())]
                if isinstance(tally, dict)
                else []
            )
            return [row for row in rows if 0 <= row.flagged <= row.seats < 10**6 and abs(row.steps) < 10**3]
        return []

    @property
    def _mark(self) -> str:
        return f"{zlib.crc32(json.dumps([self.weights, self.strictness], sort_keys=True).encode()):08x}"

    def _site(self, has_learned: bool, past: Sequence[TallyRow]) -> tuple[float, float]:
        """This site's shift and how unsure that is: the mean and the deviation of its posterior."""
        spread = self.spreads[has_learned]
        if not (rows := [row for row in past if row.has_learned == has_learned]):
            return 0, spread
        _, steps, seats, flagged = np.array(rows, float).T
        odds = _SHIFTS[:, None] + _STEP * steps
        belief = odds @ flagged - np.logaddexp(0, odds) @ seats - (_SHIFTS / spread) ** 2 / 2
        belief = np.exp(belief - belief.max())
        shift = np.average(_SHIFTS, weights=belief)
        return float(shift), math.sqrt(np.average((_SHIFTS - shift) ** 2, weights=belief) + _DRIFT**2)


@cache
def forecaster() -> Forecaster:
    return Forecaster(**json.loads(FILE.read_text(encoding="utf-8")))


def _chances(log_odds: Floats) -> Floats:
    return np.asarray((1 + np.tanh(log_odds / 2)) / 2)
