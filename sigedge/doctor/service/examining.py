"""Whether the device is fit for work, and mending what is not."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, datetime
from pathlib import Path

from sigedge import exports
from sigedge.backup import service as backups
from sigedge.capture.client import CaptureClient
from sigedge.casebase import CaseBase
from sigedge.checks import pictures
from sigedge.confirming import Shown
from sigedge.doctor import aiming, diagnosis, examination, support
from sigedge.doctor.diagnosis import DevicePart, Diagnosis, DoctorsReport, Severity
from sigedge.errors import StorageError
from sigedge.forms import aiming_card
from sigedge.imaging.decoding import ImageSource, read_picture
from sigedge.imaging.ink import read_ink
from sigedge.roles import Permission, Staff
from sigedge.store import clock, events, records
from sigedge.store.database import FILE_NAME, replaced_copies
from sigedge.sync import devices, membership
from sigedge.text import written_size


@dataclass(frozen=True)
class DeviceStatus:
    findings: dict[DevicePart, Diagnosis]  # those that take no time
    report: DoctorsReport | None
    people: int
    size: str
    is_in_fleet: bool
    last_sync: datetime | None
    last_backup_file: datetime | None  # when one last left the device
    replaced_copies: int
    damaged_pictures: list[str]  # whose they are

    @property
    def shown(self) -> Shown:
        return diagnosis.shown_of(self.report)


def examine(home: Path, topics: Collection[DevicePart] = tuple(DevicePart)) -> Iterator[Diagnosis]:
    """The quickest first. What a whole examination finds is kept for the Status page."""
    findings = []
    for finding in examination.diagnoses(home, topics):
        findings.append(finding)
        yield finding
    if set(topics) == set(DevicePart):
        DoctorsReport(clock.now(), findings).keep(home / FILE_NAME)


def naming_people(home: Path, finding: Diagnosis) -> Diagnosis:
    """To show, and never to keep: with whose the damaged pictures are."""
    if finding.pictures:
        with suppress(StorageError), CaseBase(home) as base:
            whose = backups.owners(base, finding.pictures[: examination.MOST_DETAILS])
            return replace(finding, details=tuple(whose) or finding.details)
    return finding


def last_report(home: Path) -> DoctorsReport | None:
    return diagnosis.last_report(home / FILE_NAME)


def status(base: CaseBase, capture: CaptureClient) -> DeviceStatus:
    home, store, report = base.home, base.store, last_report(base.home)
    quick = (
        examination.camera(capture),
        examination.disk(home),
        examination.clock(store),
        examination.backup(store),
    )
    with base.reading() as db:
        return DeviceStatus(
            {finding.topic: finding for finding in quick},
            report,
            records.head_count(db),
            written_size(examination.case_base_bytes(home)),
            membership.fleet_of(db) is not None,
            devices.last_sync(db),
            backups.last_taken_away(base),
            len(replaced_copies(home)),
            damaged_pictures(base),
        )


def damaged_pictures(base: CaseBase) -> list[str]:
    """Whose they were, at the last full check."""
    report = last_report(base.home)
    damaged = [position for each in (report.findings if report else ()) for position in each.pictures]
    return backups.owners(base, damaged[: examination.MOST_DETAILS])


def mend(
    base: CaseBase, by: Staff, files: Sequence[Path] = (), passphrase: Callable[[], str] = str
) -> backups.Mending:
    """The last report is then made again, so that no page goes on showing what has been mended."""
    done = backups.mend(base, by, files, passphrase)
    if (report := last_report(base.home)) and any(each.pictures for each in report.findings):
        now = examination.signed_pictures(base.store)
        findings = [now if each.pictures else each for each in report.findings]
        DoctorsReport(report.time, findings).keep(base.home / FILE_NAME)
    return done


def alarms(base: CaseBase, by: Staff) -> dict[str, bool]:
    """For the notices on every staff page."""
    report = last_report(base.home) if by.may(Permission.RUN_DOCTOR) else None
    with base.reading() as db:
        is_in_doubt = clock.doubt(db) is not None
    is_low = examination.disk(base.home).level != Severity.OK
    return {"clock": is_in_doubt, "disk": is_low, "fault": report is not None and report.has_fault}


def ink_found(picture: ImageSource) -> bytes:
    """A PNG of what would be compared. Nobody is checked, and nothing is recorded."""
    return pictures.drawn(read_ink(picture))


def check_aim(picture: ImageSource) -> list[Diagnosis]:
    """Nothing, unless the picture is of the aiming card."""
    aim = aiming_card.measure(read_picture(picture))
    return aiming.findings(aim) if aim else []


def export_aiming_card(base: CaseBase, by: Staff, to: exports.Destination) -> exports.Delivery:
    entry = ("aiming card", events.AimingCardExported())
    document = exports.Document("aiming-card.pdf", aiming_card.printed(), [entry])
    return exports.deliver(base, by, to, document)[0]


def export_support_file(
    home: Path, by: Staff, findings: Iterable[Diagnosis], to: exports.Destination
) -> exports.Delivery:
    """It is needed most when the case base cannot take its entry, so then it leaves without one."""
    by.require(Permission.EXPORT_SUPPORT_FILE)
    name, entry = f"sigedge-support-{date.today()}.json", ("support file", events.SupportFileExported())
    document = exports.Document(name, support.report(home, findings), [entry])
    if examination.has_begun(home):
        # A damaged page can put anything in any column.
        with suppress(StorageError, TypeError, ValueError), CaseBase(home) as base:
            return exports.deliver(base, by, to, document)[0]
    return exports.deliver(home, by, to, document)[0]
