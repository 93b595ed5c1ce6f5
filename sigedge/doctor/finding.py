"""What a look at one part of the device has found. Nothing in it is personal."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from sigedge.language import _


class Topic(StrEnum):
    CAMERA = "camera"
    DISK = "disk"
    CLOCK = "clock"
    BACKUP = "backup"
    DATABASE = "database"
    AUDIT = "audit"
    SELF_TEST = "self-test"


class Level(StrEnum):
    OK = "ok"
    WARNING = "warning"  # work can go on
    FAULT = "fault"


@dataclass(frozen=True)
class Finding:
    """Its words are translated when they are shown, which may be in another program, and days later."""

    topic: Topic
    level: Level
    words: str
    advice: str | None = None  # what to do, unless all is well
    details: tuple[str, ...] = ()
    values: Mapping[str, object] = field(default_factory=dict)  # for the blanks in the words

    @property
    def summary(self) -> str:
        return _(self.words, **self.values)

    def as_json(self) -> dict[str, object]:
        return {
            "topic": self.topic,
            "level": self.level,
            "summary": self.summary,
            "advice": self.advice,
            "details": self.details,
        }


def size(count: int) -> str:
    """Of bytes."""
    return f"{count / 10**9:.1f} GB" if count >= 10**9 else f"{count / 10**6:.1f} MB"
