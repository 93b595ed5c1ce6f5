"""The daily upkeep, and running it beside the kiosk."""

import shutil
import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from sigedge.backup import service as backups
from sigedge.casebase import CaseBase
from sigedge.cases import rebuilding
from sigedge.checks.service import purge_pictures
from sigedge.doctor import examination
from sigedge.doctor.diagnosis import DevicePart, Diagnosis, Severity
from sigedge.doctor.service.examining import examine, mend
from sigedge.errors import SigedgeError, StorageError
from sigedge.language import N_, _
from sigedge.leads.service import search_for_leads
from sigedge.progress import Progress
from sigedge.roles import Permission, Staff
from sigedge.store import sweeping
from sigedge.sync import service as sync

_LEADS_SECONDS = 3600  # of searching, in each daily round


@dataclass(frozen=True)
class Maintenance:
    purged: int
    mended: int
    findings: list[Diagnosis]
    backup: Path | None  # none is made that would push a better one out


def maintain(base: CaseBase, by: Staff) -> Maintenance:
    """The daily round: purge old pictures, check the case base, back it up, and search for leads."""
    purged = _purge(base, by)
    sync.forget_old_erased_ids(base, by)
    sweeping.tidy(base.store)
    with suppress(StorageError, TypeError):  # the examination then says what is wrong
        rebuilding.measure_damaged(base.store)
    findings = list(examine(base.home))
    if mended := mend(base, by).mended if any(each.pictures for each in findings) else 0:
        findings = [examination.signed_pictures(base.store) if each.pictures else each for each in findings]
    _tell_the_fleet(base, by, findings)
    # A picture that no backup could mend is no reason to go without the next.
    faults = {each.topic for each in findings if each.level == Severity.FAULT and not each.pictures}
    # A backup that filled the disk, even for a moment, would stop the kiosk.
    needed = examination.case_base_bytes(base.home) + examination.FULL_BYTES
    if DevicePart.DATABASE in faults or shutil.disk_usage(base.home).free <= needed:
        return Maintenance(purged, mended, findings, None)
    backup = backups.back_up_locally(base.home, is_sound=DevicePart.AUDIT not in faults)
    # Last, since the first search of a large case base is long, and must not keep the backup waiting.
    with suppress(StorageError):  # it carries on from there the next time
        search_for_leads(base, by, most_seconds=_LEADS_SECONDS)
    return Maintenance(purged, mended, findings, backup)


def _tell_the_fleet(base: CaseBase, by: Staff, findings: list[Diagnosis]) -> None:
    """Not of the local backup, which is about to be made."""
    faults, warnings = (
        [str(each.topic) for each in findings if each.level == level and each.topic != DevicePart.BACKUP]
        for level in (Severity.FAULT, Severity.WARNING)
    )
    with suppress(StorageError):
        sync.note_health(base, by, faults, warnings)


def examine_in_background(base: CaseBase, by: Staff, progress: Progress) -> None:
    by.require(Permission.RUN_DOCTOR)
    _run_gently(base.home, "doctor", progress)


def maintain_in_background(base: CaseBase, by: Staff, progress: Progress) -> None:
    _purge(base, by)  # here, so that its entry names them
    _run_gently(base.home, "maintain", progress)


def _purge(base: CaseBase, by: Staff) -> int:
    by.require(Permission.BACK_UP)
    return purge_pictures(base, by)


def _run_gently(home: Path, command: str, progress: Progress) -> None:
    """Minutes of Python in the kiosk's own process would slow every check."""
    arguments = ["nice", sys.executable, "-P", "-m", "sigedge", "--home", str(home), command]
    quiet, said = subprocess.DEVNULL, ""
    with subprocess.Popen(arguments, stdin=quiet, stdout=quiet, stderr=subprocess.PIPE, text=True) as process:
        try:
            for _chance_to_stop in progress(range(sys.maxsize), N_("Checking")):
                with suppress(subprocess.TimeoutExpired):
                    said = process.communicate(timeout=0.5)[1]
                    break
        finally:
            process.kill()
    if process.returncode:
        last_words = said.strip().rpartition("\n")[2].removeprefix("Error: ")
        raise SigedgeError(
            last_words or _("it was stopped, with status %(returncode)s", returncode=process.returncode)
        )
