"""What the doctor has found. Nothing in it is personal.

The last report is kept beside the case base, which may be too damaged to hold it.
"""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import astuple, dataclass, field
from datetime import datetime
from enum import StrEnum
from pathlib import Path
from typing import Any

from sigedge import files
from sigedge.confirming import Shown
from sigedge.language import N_, _
from sigedge.text import written_minute

_REPORT = "doctor.json"


class DevicePart(StrEnum):
    CAMERA = "camera"
    DISK = "disk"
    CLOCK = "clock"
    BACKUP = "backup"
    DATABASE = "database"
    AUDIT = "audit"
    SELF_TEST = "self-test"


class Severity(StrEnum):
    OK = "ok"
    WARNING = "warning"  # work can go on
    FAULT = "fault"


@dataclass(frozen=True)
class Diagnosis:
    """Its words are translated when they are shown, which may be in another program, and days later."""

    topic: DevicePart
    level: Severity
    words: str
    advice: str | None = None  # what to do, unless all is well
    details: tuple[str, ...] = ()
    values: Mapping[str, object] = field(default_factory=dict)  # for the blanks in the words
    pictures: tuple[int, ...] = ()  # where nothing is damaged but pictures, the positions of their entries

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


_LASTING = (
    DevicePart.DATABASE,
    DevicePart.AUDIT,
    DevicePart.SELF_TEST,
)  # the others are looked at again each time


@dataclass(frozen=True)
class DoctorsReport:
    time: datetime
    findings: list[Diagnosis]

    @property
    def has_fault(self) -> bool:
        return any(finding.level == Severity.FAULT for finding in self.findings)

    def keep(self, database: Path) -> None:
        lasting = [astuple(finding) for finding in self.findings if finding.topic in _LASTING]
        with suppress(OSError):  # a case base that has gone, or a full disk, has a screen of its own
            content = json.dumps([database.stat().st_ino, self.time.isoformat(), lasting])
            files.write(database.with_name(_REPORT), content.encode())


def shown_of(report: DoctorsReport | None) -> Shown:
    return {N_("last full check"): written_minute(report.time) if report else ""}


def last_report(database: Path) -> DoctorsReport | None:
    """None also once a backup has taken the place of the database that the report was about."""
    with suppress(OSError, ValueError, TypeError):
        about, time, findings = json.loads(database.with_name(_REPORT).read_bytes())
        if about == database.stat().st_ino:
            return DoctorsReport(datetime.fromisoformat(time), [_read(*fields) for fields in findings])
    return None


def _read(
    topic: str, level: str, words: str, advice: str | None, details: Any, values: Any, pictures: Any = ()
) -> Diagnosis:
    return Diagnosis(
        DevicePart(topic), Severity(level), words, advice, tuple(details), values, tuple(pictures)
    )
