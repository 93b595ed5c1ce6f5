"""How a kind of event is declared: its name, fields, personal fields, topics and words.

The kinds themselves are in `events`.
"""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Annotated, Any, ClassVar, Literal, NamedTuple, TypeAlias, TypeVar, dataclass_transform

from sigedge.language import _
from sigedge.topics import Topic

_Value = TypeVar("_Value")

# A field with neither mark is kept for ever. These go when the event's subject is erased.
Personal: TypeAlias = Annotated[_Value, "personal"]
Remark: TypeAlias = Annotated[_Value, "remark"]  # personal too: a reason, as staff typed it
Note: TypeAlias = Annotated[_Value, "note"]  # likewise. Read either with `remarks.text`.

Fields: TypeAlias = Mapping[str, Any]
Words: TypeAlias = str | Callable[[Fields], str]  # blanks are filled from the fields and the subject


class Field(NamedTuple):
    type: Any
    is_required: bool
    is_personal: bool
    is_remark: bool
    is_note: bool


KINDS: dict[str, type["Payload"]] = {}


@dataclass_transform(kw_only_default=True)
class Payload:
    """What an event says about its subject. A field that has a default is stored only if it is given."""

    kind: ClassVar[str]
    topics: ClassVar[Sequence[Topic]]
    wording: ClassVar[Words]
    subject_is: ClassVar[Literal["device", "record", "other"]] = (
        "other"  # a record is a sitting, a mandate or a slip
    )
    has_file: ClassVar[bool]
    steers_sync: ClassVar[bool]  # a sync acts on its fields, so they are checked as they arrive
    fields: ClassVar[Mapping[str, Field]] = {}

    def __init_subclass__(
        cls,
        kind: str = "",
        topics: Sequence[Topic] = (Topic.DEVICE,),
        words: Words = "",
        subject_is: Literal["device", "record", "other"] = "other",
        has_file: bool = False,
        steers_sync: bool = False,
    ) -> None:
        """A class without a `kind` only lends its fields to others."""
        cls.kind, cls.topics, cls.wording = kind, topics, words
        cls.subject_is, cls.has_file, cls.steers_sync = subject_is, has_file, steers_sync
        own = {name: _field(hint, not hasattr(cls, name)) for name, hint in cls.__annotations__.items()}
        cls.fields = {**cls.fields, **own}
        if kind and KINDS.setdefault(kind, cls) is not cls:
            raise TypeError(f"the kind {kind} is declared twice")

    def __init__(self, **values: object) -> None:
        required = {name for name, field in self.fields.items() if field.is_required}
        if wrong := (values.keys() - self.fields.keys()) | (required - values.keys()):
            raise TypeError(f"{self.kind} has no field, or lacks the field, {min(wrong)!r}")
        vars(self).update(values)

    def parts(self) -> tuple[dict[str, object], dict[str, object]]:
        """What is kept for ever, and what is personal."""
        personal = {name: value for name, value in vars(self).items() if self.fields[name].is_personal}
        return {name: value for name, value in vars(self).items() if name not in personal}, personal

    @classmethod
    def describe(cls, fields: Fields) -> str:
        return _(cls.wording if isinstance(cls.wording, str) else cls.wording(fields), **fields)


def by_field(name: str, phrases: Mapping[str | None, str]) -> Words:
    """Words that depend on one field. The phrase for None stands in when an erasure has taken it."""
    return lambda fields: phrases.get(fields.get(name)) or phrases[None]


def describe(kind: str, subject: str, fields: Fields) -> str:
    """A kind from a later release, or one that lacks its usual fields, still reads sensibly."""
    with suppress(KeyError):
        return KINDS[kind].describe({**fields, "subject": subject})
    return kind.replace(".", " ").replace("_", " ").capitalize()


def topics_of(kind: str) -> Sequence[Topic]:
    return KINDS[kind].topics if kind in KINDS else (Topic.DEVICE,)


def _field(hint: Any, is_required: bool) -> Field:
    marks = getattr(hint, "__metadata__", ())
    return Field(
        hint.__origin__ if marks else hint, is_required, bool(marks), "remark" in marks, "note" in marks
    )
