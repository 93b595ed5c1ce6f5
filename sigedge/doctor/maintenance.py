"""The daily round: purge old pictures, check the case base, and back it up."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from sigedge.backup import local
from sigedge.casebase import CaseBase
from sigedge.checks import pictures
from sigedge.doctor import device, doctor
from sigedge.doctor.finding import Finding, Level, Topic
from sigedge.store import sweeping


@dataclass(frozen=True)
class Round:
    purged: int
    findings: list[Finding]
    backup: Path | None  # none is made of a damaged database, which would push a good one out


def maintain(base: CaseBase) -> Round:
    with base.changing() as changes:
        purged = pictures.purge(changes)
    sweeping.sweep(base.store)  # also clears what a crash or a restore left among the backups
    findings = list(doctor.examine(base.home))
    is_damaged = any((each.topic, each.level) == (Topic.DATABASE, Level.FAULT) for each in findings)
    return Round(
        purged,
        findings,
        None if is_damaged or not _has_room(base.home) else local.take(base.home),
    )


def _has_room(home: Path) -> bool:
    """A backup that filled the disk, even for a moment, would stop the kiosk."""
    return shutil.disk_usage(home).free > device.case_base_bytes(home) + device.FULL_BYTES
