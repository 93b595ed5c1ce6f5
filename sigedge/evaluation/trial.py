"""What happened when one method met one set of signatures."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from math import inf
from typing import Any, NamedTuple

from sigedge.evaluation.dataset import SignatureFile
from sigedge.evaluation.methods.neighbours import Merge


class RankedPeople(NamedTuple):
    """Candidates' scores, best first, and the person whom the method would accept, if any."""

    scores: dict[str, float]
    named: str | None = None


class ClaimResult(NamedTuple):
    """The default is for a picture without a usable signature, or a person who could not be enrolled."""

    score: float = -inf
    accepted: bool = False


class Impostors(StrEnum):
    """What the false acceptance rate is measured on."""

    FORGERIES = "forgeries"
    OTHER_WRITERS = "other writers"
    NEAREST_OTHER = "the nearest other person"


@dataclass(frozen=True)
class TrialQuery:
    """A genuine signature, asked without a name. `rank` is the signer's place from 1, or infinite."""

    signer: str
    picture: SignatureFile
    first: str | None
    rank: float
    seconds: float

    @classmethod
    def of(cls, signer: str, picture: SignatureFile, ranking: RankedPeople, seconds: float) -> "TrialQuery":
        order = list(ranking.scores)
        rank = order.index(signer) + 1 if signer in order else inf
        return cls(signer, picture, next(iter(order), None), rank, seconds)


@dataclass(frozen=True)
class Claim:
    """A signature checked against one person."""

    person: str
    picture: SignatureFile
    is_genuine: bool
    score: float
    accepted: bool


@dataclass
class Trial:
    """`references` is how many each person was enrolled with; None where one was left out in turn."""

    method: str
    specimens: Mapping[str, Sequence[SignatureFile]]
    references: int | None
    impostors: Impostors
    queries: list[TrialQuery] = field(default_factory=list)
    claims: list[Claim] = field(default_factory=list)
    seconds: float = 0
    dendrogram: list[Merge] | None = None
    findings: dict[str, list[dict[str, Any]]] = field(default_factory=dict)
