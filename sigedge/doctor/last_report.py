"""What the doctor last found. It is kept beside the case base, which may be too damaged to hold it."""

import json
from contextlib import suppress
from dataclasses import astuple, dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from sigedge.doctor.finding import Finding, Level, Topic
from sigedge.files import replacing
from sigedge.store import clock, database

FILE_NAME = "doctor.json"
_LASTING = (Topic.DATABASE, Topic.AUDIT, Topic.SELF_TEST)  # the others are looked at afresh each time


@dataclass(frozen=True)
class Report:
    time: datetime
    findings: list[Finding]

    @property
    def has_fault(self) -> bool:
        return any(finding.level == Level.FAULT for finding in self.findings)


def keep(home: Path, findings: list[Finding]) -> None:
    lasting = [astuple(finding) for finding in findings if finding.topic in _LASTING]
    with suppress(OSError):  # a case base that has gone, or a full disk, has a screen of its own
        content = json.dumps([_which_file(home), clock.now().isoformat(), lasting]).encode()
        with replacing(home / FILE_NAME) as file:
            file.write(content)


def read(home: Path) -> Report | None:
    """None also once a backup has taken the place of the case base that the report was about."""
    with suppress(OSError, ValueError, TypeError):
        about, time, findings = json.loads((home / FILE_NAME).read_bytes())
        if about == _which_file(home):
            return Report(datetime.fromisoformat(time), [_finding(*fields) for fields in findings])
    return None


def _which_file(home: Path) -> int:
    return (home / database.FILE_NAME).stat().st_ino


def _finding(topic: str, level: str, words: str, advice: str | None, details: Any, values: Any) -> Finding:
    return Finding(Topic(topic), Level(level), words, advice, tuple(details), values)
