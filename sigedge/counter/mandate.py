"""A mandate: for each band of amounts and each period, who may sign and how many of them must."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from itertools import combinations

from sigedge.counter.amounts import LARGEST, STEP
from sigedge.counter.rules import Rule
from sigedge.errors import InvalidInputError
from sigedge.text import written_amount

MOST_TERMS = 50
MOST_SIGNATORIES = 50
_CENT = Decimal("0.01")


@dataclass(frozen=True, order=True, slots=True)
class Band:
    """Both ends belong to it."""

    lowest: Decimal = Decimal(0)
    highest: Decimal = LARGEST

    def __post_init__(self) -> None:
        if self.lowest > self.highest:
            raise InvalidInputError("the band's lowest amount is above its highest")

    def __contains__(self, amount: Decimal) -> bool:
        return self.lowest <= amount <= self.highest

    def __str__(self) -> str:
        start = f"from {written_amount(self.lowest)}" if self.lowest else ""
        end = f"up to {written_amount(self.highest)}" if self.highest < LARGEST else ""
        start = start if self.above is None else f"over {written_amount(self.above)}"
        end = end if self.below is None else f"under {written_amount(self.below)}"
        return ", ".join(filter(None, (start, end))) or "any amount"

    @property
    def above(self) -> Decimal | None:
        """The round sum just before it begins, if there is one."""
        return self.lowest - STEP if self.lowest % _CENT == STEP else None

    @property
    def below(self) -> Decimal | None:
        """The round sum just after it ends, if there is one."""
        return self.highest + STEP if self.highest < LARGEST and not (self.highest + STEP) % _CENT else None

    def overlaps(self, other: "Band") -> bool:
        return max(self.lowest, other.lowest) <= min(self.highest, other.highest)


@dataclass(frozen=True, order=True, slots=True)
class Period:
    """Both days belong to it."""

    starts: date = date.min
    ends: date = date.max

    def __post_init__(self) -> None:
        if self.starts > self.ends:
            raise InvalidInputError(f"it ends on {self.ends}, before it starts on {self.starts}")

    def __contains__(self, day: date) -> bool:
        return self.starts <= day <= self.ends

    def __str__(self) -> str:
        start = f"from {self.starts}" if self.starts > date.min else ""
        return f"{start} until {self.ends}".strip() if self.ends < date.max else start

    def overlaps(self, other: "Period") -> bool:
        return max(self.starts, other.starts) <= min(self.ends, other.ends)


ALWAYS = Period()


@dataclass(frozen=True, slots=True)
class Signatory:
    person_id: str | None  # None once they are erased: their place stays, so that "all" gets no easier
    period: Period = ALWAYS


@dataclass(frozen=True, slots=True)
class Term:
    band: Band
    period: Period
    rule: Rule
    signatories: tuple[Signatory, ...]

    @property
    def needed(self) -> int:
        return self.rule.needed(len(self.signatories))

    @property
    def spelt_rule(self) -> str:
        return self.rule.spelt(len(self.signatories))

    @property
    def scope(self) -> str:
        return "; ".join(filter(None, (str(self.band), str(self.period))))


@dataclass(frozen=True, slots=True)
class Mandate:
    """That of a closed account has no terms."""

    terms: tuple[Term, ...] = ()

    @property
    def person_ids(self) -> list[str]:
        return sorted({each.person_id for term in self.terms for each in term.signatories if each.person_id})

    def term_for(self, amount: Decimal, day: date) -> Term | None:
        return next((term for term in self.terms if amount in term.band and day in term.period), None)

    def require_sound(self) -> None:
        """No amount may have two rules on one day, and every rule must have the people to meet it."""
        if len(self.terms) > MOST_TERMS or len(self.person_ids) > MOST_SIGNATORIES:
            raise InvalidInputError(f"it has over {MOST_TERMS} bands or {MOST_SIGNATORIES} signatories")
        for term in self.terms:
            ids = [each.person_id for each in term.signatories]
            if len(set(ids)) < len(ids):
                raise InvalidInputError(
                    f"in the band '{term.band}', a signatory is listed twice with different dates"
                )
            if not 0 < term.needed <= len(ids):
                raise InvalidInputError(
                    f"in the band '{term.band}', {term.needed} must sign but it lists {len(ids)}"
                )
        for one, other in combinations(self.terms, 2):
            if one.band.overlaps(other.band) and one.period.overlaps(other.period):
                shared = written_amount(max(one.band.lowest, other.band.lowest))
                raise InvalidInputError(
                    f"its bands overlap: {shared} comes under both '{one.spelt_rule}' ({one.scope})"
                    f" and '{other.spelt_rule}' ({other.scope})"
                )

    def gaps(self, day: date) -> Iterator[Band]:
        """The amounts that no term covers on that day. Less than a cent between bands is no gap."""
        start = Decimal(0)
        for band in sorted(term.band for term in self.terms if day in term.period):
            if band.lowest - start > _CENT:
                yield Band(start, band.lowest - STEP)
            start = band.highest + STEP
        if start <= LARGEST:
            yield Band(start)
