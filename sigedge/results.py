"""What the library returns."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import date, datetime
from enum import StrEnum
from typing import Annotated

from sigedge.errors import SigedgeError
from sigedge.language import N_, _
from sigedge.reasons import Reason
from sigedge.text import LONGEST_NAME, LONGEST_NOTE


class Decision(StrEnum):
    MATCH = "match"
    REVIEW = "review"
    NO_MATCH = "no_match"
    RETRY = "retry"


class Band(StrEnum):
    """How grave a doubt is."""

    MILD = "mild"
    MODERATE = "moderate"
    SERIOUS = "serious"

    @property
    def words(self) -> str:
        words = {"mild": N_("Mild doubt"), "moderate": N_("Moderate doubt"), "serious": N_("Serious doubt")}
        return _(words[self])

    @classmethod
    def worst(cls, bands: Iterable["Band | None"]) -> "Band | None":
        return max(filter(None, bands), key=list(cls).index, default=None)


class Strictness(StrEnum):
    LENIENT = "lenient"
    STANDARD = "standard"
    STRICT = "strict"


class Status(StrEnum):
    ACTIVE = "active"
    HELD = "held"  # looks like another hand, and gives no match until staff confirm it
    RETIRED = "retired"  # kept, but no longer compared


class Origin(StrEnum):
    """How a specimen came to be in its case."""

    ENROLLED = "enrolled"
    FIRST_SITTING = "first_sitting"  # enrolled from a check, once staff had seen who the signer was
    VOUCHED = "vouched"  # learned from a check in which staff saw who the signer was
    MATCHED = "matched"  # learned from a match, on nobody's word

    @property
    def is_learned(self) -> bool:
        return self in (Origin.VOUCHED, Origin.MATCHED)


@dataclass(frozen=True)
class Candidate:
    person_id: str
    name: str | None
    score: float
    note: str | None = None


@dataclass(frozen=True)
class Result:
    decision: Decision
    reason: str = field(init=False)
    reason_code: Reason
    band: Band | None = field(default=None, kw_only=True)  # of a doubt, where there is a specimen to compare

    def __post_init__(self) -> None:
        object.__setattr__(self, "reason", self.reason_code.sentence)


@dataclass(frozen=True)
class Identification(Result):
    """Candidates come best first, whatever the decision."""

    candidates: tuple[Candidate, ...] = ()


@dataclass(frozen=True)
class Verification(Result):
    """There is no score where the decision is `retry`."""

    score: float | None = None
    note: str | None = None


@dataclass(frozen=True)
class Detail:
    """Marks a field of `Person` that staff edit. It is text, or a yes or no where it has no `longest`."""

    label: str
    longest: int | None = None
    hint: str = ""


@dataclass(frozen=True)
class Person:
    """`specimens` counts those in use, the `held` ones among them."""

    person_id: str
    name: Annotated[str | None, Detail(N_("Name"), LONGEST_NAME)]
    specimens: int
    held: int
    note: Annotated[str | None, Detail(N_("Note"), LONGEST_NOTE, N_("Staff see it at each review."))]
    always_review: Annotated[
        bool, Detail(N_("Send “no match” to review"), hint=N_("For example, after a hand injury."))
    ]
    suspended: bool
    disputed: bool  # two devices enrolled this ID, or one erased it, and an admin has yet to settle that


# What staff can edit. The forms, the commands and the queries all follow this.
DETAILS: dict[str, Detail] = {
    name: hint.__metadata__[0]
    for name, hint in Person.__annotations__.items()
    if hasattr(hint, "__metadata__")
}


@dataclass(frozen=True)
class Specimen:
    key: str
    status: Status
    added_at: datetime
    origin: Origin = Origin.ENROLLED
    signed_on: date | None = None  # an enrolled file does not say


@dataclass(frozen=True)
class Retention:
    """What became of a signature that was offered to a case. It is true where the signature was kept."""

    reason_code: Reason
    specimen: str | None = None  # its key

    @property
    def kept(self) -> bool:
        return self.specimen is not None

    @property
    def reason(self) -> str:
        return self.reason_code.sentence

    def __bool__(self) -> bool:
        return self.kept


class Grade(StrEnum):
    """How well a person's specimens serve to recognise them."""

    GOOD = "good"
    FAIR = "fair"
    POOR = "poor"

    @property
    def words(self) -> str:
        return _({"good": N_("Good"), "fair": N_("Fair"), "poor": N_("Poor")}[self])

    @property
    def meaning(self) -> str:
        words = {
            "good": N_("Their own signature will rarely be flagged."),
            "fair": N_("Their own signature will sometimes be flagged."),
            "poor": N_("Their own signature will often be flagged."),
        }
        return _(words[self])


class Weakness(StrEnum):
    """What lowers a grade."""

    FEW = "few"
    SMALL = "small"
    SIMPLE = "simple"
    UNALIKE = "unalike"

    @property
    def words(self) -> str:
        words = {
            "few": N_("too few specimens"),
            "small": N_("a small or unclear picture"),
            "simple": N_("a simple signature"),
            "unalike": N_("specimens that differ from each other"),
        }
        return _(words[self])


@dataclass(frozen=True)
class Grading:
    grade: Grade
    chance: float  # that their own signature is flagged at a hall's door, at the standard strictness
    weaknesses: tuple[Weakness, ...]  # a good grade has none

    @property
    def why(self) -> str:
        return ", ".join(each.words for each in self.weaknesses)

    @property
    def words(self) -> str:
        return f"{self.grade.words}: {self.why}" if self.weaknesses else self.grade.words


class Concern(StrEnum):
    UNUSABLE = "unusable"
    REPEATED = "repeated"
    HELD = "held"
    UNSURE = "unsure"  # of what in the picture is the signature
    TOO_SIMPLE = "too_simple"
    LOOKALIKE = "lookalike"
    OTHER_NAME = "other_name"
    SIMILAR_ID = "similar_id"


class Caution(str):
    """A warning in plain words, which may name other people, and what kind it is."""

    concern: Concern

    @classmethod
    def of(cls, concern: Concern, words: str) -> "Caution":
        caution = cls(words)
        caution.concern = concern
        return caution


class Enrolment(list[Caution]):
    """The warnings of one enrolment, and what became of its images."""

    def __init__(self, statuses: Mapping[int, Status], rejected: Mapping[int, SigedgeError]) -> None:
        super().__init__()
        self.statuses = statuses  # by position among the images, of those that are added
        self.rejected = rejected  # likewise; an image that is in neither repeats a specimen
        self.unsure: list[int] = []  # the positions of those held because they may not be the signature
        self.lookalike: str | None = None  # the ID of somebody else whose signature this could pass for
        self.addition: str | None = None  # the key by which to undo adding to somebody already enrolled

    @property
    def added(self) -> int:
        """The held ones among them."""
        return len(self.statuses)

    @property
    def held(self) -> int:
        return list(self.statuses.values()).count(Status.HELD)

    @property
    def active(self) -> list[int]:
        """The positions of the images that are added and not held."""
        return [position for position, status in self.statuses.items() if status == Status.ACTIVE]

    @property
    def warnings(self) -> list[Caution]:
        return list(self)
