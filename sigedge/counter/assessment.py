"""Count a slip's signatures against its mandate, and say what it would take to pass it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date
from enum import IntEnum, StrEnum
from typing import Any, Self

from sigedge.counter.mandates import Signatory, Term


class Ineligibility(StrEnum):
    """Why a signatory cannot count, whatever they sign and whoever accepts it."""

    ERASED = "erased"
    UNENROLLED = "not enrolled"
    DISPUTED = "disputed"
    SUSPENDED = "suspended"
    EXPIRED = "expired"
    NOT_YET = "not yet in force"


class SignatureStatus(IntEnum):
    """What a slip shows of one person. The best of their signatures stands for them all."""

    NO = 0
    REJECTED = 1
    UNLIKE = 2  # it waits for a supervisor
    DOUBTFUL = 3  # it waits for review
    ACCEPTED = 4  # on the word of staff
    MATCHED = 5


@dataclass(frozen=True)
class SignatoryStatus:
    person_id: str | None
    signed: SignatureStatus
    ineligibility: Ineligibility | None

    @property
    def counts(self) -> bool:
        return not self.ineligibility and self.signed >= SignatureStatus.ACCEPTED

    @property
    def is_waiting(self) -> bool:
        return not self.ineligibility and self.signed in (SignatureStatus.UNLIKE, SignatureStatus.DOUBTFUL)


@dataclass(frozen=True)
class SignatureCount:
    needed: int
    lines: tuple[SignatoryStatus, ...]  # one for each signatory

    @property
    def counted(self) -> int:
        return sum(line.counts for line in self.lines)

    @property
    def missing(self) -> int:
        return max(self.needed - self.counted, 0)

    @property
    def could_be_met(self) -> bool:
        """If staff accepted every signature that waits."""
        return sum(line.is_waiting for line in self.lines) >= self.missing

    @property
    def rests_on_override(self) -> bool:
        matched = sum(line.counts and line.signed == SignatureStatus.MATCHED for line in self.lines)
        return not self.missing and matched < self.needed


def count_signatures(
    term: Term,
    signatures: Iterable[tuple[str, SignatureStatus]],
    ineligible: Mapping[str, Ineligibility],
    day: date,
) -> SignatureCount:
    """Each signature comes with the ID of the one person whom it is taken for."""
    best = dict(sorted(signatures))
    lines = (
        SignatoryStatus(
            each.person_id,
            best.get(each.person_id or "", SignatureStatus.NO),
            ineligibility_of(each, ineligible, day),
        )
        for each in term.signatories
    )
    return SignatureCount(term.needed, tuple(lines))


def ineligibility_of(
    signatory: Signatory, ineligible: Mapping[str, Ineligibility], day: date
) -> Ineligibility | None:
    if signatory.person_id is None:
        return Ineligibility.ERASED
    if day not in signatory.period:
        return Ineligibility.EXPIRED if day > signatory.period.ends else Ineligibility.NOT_YET
    return ineligible.get(signatory.person_id)


class SlipState(StrEnum):
    CLEAR = "clear"  # the mandate is met, and one clerk may pass it
    NEEDS_APPROVAL = "needs_approval"
    FLAGGED = "flagged"  # the mandate is met, but something else is wrong
    WAITING = "waiting"
    NOT_MET = "not_met"
    PASSED = "passed"
    REFUSED = "refused"
    REPLACED = "replaced"  # captured again, or corrected, before anything was decided
    VOIDED = "voided"  # passed, and then taken back
    UNDECIDED = "undecided"  # in a report, for any of the first five, since those can change afterwards


class SlipFlag(StrEnum):
    """A reason not to pass a slip even though its mandate is met. Staff may override it."""

    COPY = "copy"
    ALREADY_PASSED = "already-passed"
    REFUSED_BEFORE = "refused-before"
    REJECTED = "rejected"
    MANY_TRIES = "many-tries"
    CLOCK = "clock"
    RIVAL_MANDATE = "rival-mandate"
    OUTDATED_MANDATE = "outdated-mandate"
    MISPLACED = "misplaced"


# A device on version 0.1 fails at a flag that it does not know, so it is given the nearest.
_NEAREST_RELEASED = {SlipFlag.OUTDATED_MANDATE: SlipFlag.RIVAL_MANDATE, SlipFlag.MISPLACED: SlipFlag.COPY}


@dataclass(frozen=True)
class SlipAssessment:
    """All that a decision on a slip rests on. It is recorded with the decision, so nothing rewrites it."""

    rule: str | None  # None where no term covers that amount on that day
    scope: str
    count: SignatureCount
    flags: tuple[SlipFlag, ...]
    is_large: bool
    needs_supervisor: bool = False  # it is large, and met only with a doubt that no supervisor has seen

    @property
    def is_met(self) -> bool:
        return self.rule is not None and not self.count.missing

    @property
    def is_override(self) -> bool:
        return bool(self.flags) or self.count.rests_on_override

    @property
    def state(self) -> SlipState:
        """While it is undecided."""
        if not self.is_met:
            return SlipState.WAITING if self.rule and self.count.could_be_met else SlipState.NOT_MET
        if self.flags:
            return SlipState.FLAGGED
        return SlipState.NEEDS_APPROVAL if self.is_large or self.is_override else SlipState.CLEAR

    def stored(self, keys_by_id: Mapping[str, str]) -> dict[str, Any]:
        """Signatories appear by the keys of their listings, which lead nowhere once they are erased."""
        lines = [
            [keys_by_id.get(each.person_id or ""), each.signed.name, each.ineligibility]
            for each in self.count.lines
        ]
        rule = {"rule": self.rule, "scope": self.scope, "needed": self.count.needed}
        known = [_NEAREST_RELEASED.get(each, each) for each in self.flags]
        flags = {"flags": list(dict.fromkeys(known)), "exact_flags": self.flags}
        return {**rule, "lines": lines, **flags, "is_large": self.is_large}

    @classmethod
    def restored(cls, stored: Mapping[str, Any], ids_by_key: Mapping[str, str]) -> Self:
        lines = (
            SignatoryStatus(ids_by_key.get(key), SignatureStatus[how], why and Ineligibility(why))
            for key, how, why in stored["lines"]
        )
        count = SignatureCount(stored["needed"], tuple(lines))
        flags = tuple(map(SlipFlag, stored.get("exact_flags", stored["flags"])))
        return cls(stored["rule"], stored["scope"], count, flags, stored["is_large"])
