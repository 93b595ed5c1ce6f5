"""Whether the device is fit for work, its daily upkeep, its clock, and its rescue.

What must work with a damaged case base takes the home folder.
"""

import shutil
import subprocess
import sys
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from pathlib import Path

from sigedge import exports
from sigedge.appliance.service import set_system_clock, time_zone
from sigedge.backup import local
from sigedge.backup import service as backups
from sigedge.capture.client import CaptureClient
from sigedge.casebase import CaseBase
from sigedge.cases import rebuilding
from sigedge.checks import pictures
from sigedge.checks.service import purge_pictures
from sigedge.confirming import Shown, require_unchanged
from sigedge.doctor import aiming, diagnosis, examination, rescue, support
from sigedge.doctor.diagnosis import DevicePart, Diagnosis, DoctorsReport, Severity
from sigedge.errors import DamagedError, InvalidInputError, SigedgeError, StorageError
from sigedge.forms import aiming_card
from sigedge.imaging.decoding import ImageSource, read_picture
from sigedge.imaging.ink import read_ink
from sigedge.language import ENGLISH, N_, _
from sigedge.leads.service import search_for_leads
from sigedge.progress import Progress
from sigedge.roles import Permission, Staff
from sigedge.store import clock, events, records, sweeping
from sigedge.store.database import FILE_NAME, replaced_copies
from sigedge.sync import devices, membership
from sigedge.sync import service as sync
from sigedge.text import written_minute, written_size

_EARLIEST_YEAR = 2025  # sigedge is no older
_LEADS_SECONDS = 3600  # of searching, in each daily round
_READING_MINUTES = 10  # between seeing the clock and vouching for it
_CLOCK, _LAST_CONFIRMED = N_("clock"), N_("last confirmation of the clock")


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
        return _facts_of(self.report)


@dataclass(frozen=True)
class ClockReading:
    now: datetime
    zone: str
    doubt: str | None
    shown: Shown


@dataclass(frozen=True)
class Maintenance:
    purged: int
    mended: int
    findings: list[Diagnosis]
    backup: Path | None  # none is made that would push a better one out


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


def _facts_of(report: DoctorsReport | None) -> Shown:
    return {N_("last full check"): written_minute(report.time) if report else ""}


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


# The clock. Staff vouch for it or set it, and either ends a doubt.


def read_clock(base: CaseBase) -> ClockReading:
    now = clock.now().astimezone()
    with base.reading() as db:
        query = "SELECT actor, time FROM events JOIN identities USING (device) WHERE kind = ?"
        last = db.execute(f"{query} ORDER BY position DESC", [events.ClockConfirmed.kind]).fetchone()
        confirmed = f"{last[0]}, {written_minute(datetime.fromisoformat(last[1]))}" if last else ""
        return ClockReading(
            now, time_zone(), clock.doubt(db), {_CLOCK: written_minute(now), _LAST_CONFIRMED: confirmed}
        )


def clock_finding(base: CaseBase) -> Diagnosis:
    return examination.clock(base.store)


def confirm_clock(base: CaseBase, by: Staff, shown: Shown | None = None) -> None:
    with base.changing(by) as changes:
        reading = _clock_to_change(base, by, shown)
        if reading.now.year < _EARLIEST_YEAR:
            raise InvalidInputError(
                _("the clock says %(year)s, which cannot be right: set it", year=reading.now.year)
            )
        lately = (reading.now - timedelta(minutes=past) for past in range(_READING_MINUTES))
        if shown is not None and shown.get(_CLOCK) not in set(map(written_minute, lately)):
            require_unchanged(shown, reading.shown)
        changes.record("clock", events.ClockConfirmed())


def set_clock(base: CaseBase, by: Staff, moment: datetime, shown: Shown | None = None) -> None:
    """On a box only. A moment without a time zone is local time."""
    with base.changing(by) as changes:
        _clock_to_change(base, by, shown)
        was = clock.now().isoformat(timespec="seconds")
        set_system_clock(moment)
        changes.record("clock", events.ClockConfirmed(was=was))


def _clock_to_change(base: CaseBase, by: Staff, shown: Shown | None) -> ClockReading:
    """After a power cut, whoever is there must be able to put the clock right."""
    reading = read_clock(base)
    require_unchanged(shown, {_LAST_CONFIRMED: reading.shown[_LAST_CONFIRMED]})
    if not reading.doubt:
        by.require(Permission.CHANGE_SOUND_CLOCK)
    return reading


# Rescue


def take_out_of_use(base: CaseBase, by: Staff, shown: Shown | None = None) -> None:
    """The ways back are on the screen that damage brings up."""
    by.require(Permission.RESTORE)
    require_unchanged(shown, _facts_of(last_report(base.home)))
    raise DamagedError("an admin has taken the database out of use, to go back to a backup")


def keep_reserve(home: Path) -> None:
    rescue.keep_reserve(home)


def rescue_language(home: Path) -> str:
    return rescue.language_code(home) or ENGLISH


def ways_back(home: Path, sticks: Sequence[Path], *, is_full: bool) -> dict[str, str]:
    """In words, the best first."""
    ways, readable = {}, local.readable(home)
    if not is_full:
        for backup in readable:
            words = _(
                "Go back to the local backup of %(time)s", time=written_minute(backup.until or clock.now())
            )
            ways[f"local:{backup.file.name}"] = words
        ways |= {f"stick:{name}": _("Restore %(file)s", file=name) for name in rescue.backups_on(sticks)}
        for copy in backups.replaced_here(home):
            if copy.until:
                words = _("Go back to the replaced database of %(time)s", time=written_minute(copy.until))
                ways[f"local:{copy.file.name}"] = words
        if not readable and backups.is_in_use(home):
            ways["rebuild"] = _("Rebuild the records from what can still be read")
        if not readable:
            ways["empty"] = _("Delete every record, and start empty")
    if is_full or examination.disk(home).level != Severity.OK:
        if spare := rescue.spare_files(home):
            freed = written_size(sum(file.stat().st_size for file in spare))
            ways["room"] = _(
                "Make room: delete the reserve, older backups and replaced databases (%(size)s)", size=freed
            )
        elif is_full and local.latest(home):
            ways["all-room"] = _("Make room: delete the only local backup")
    return ways


def take_way_back(
    home: Path,
    by: Staff,
    way: str,
    sticks: Sequence[Path],
    *,
    is_full: bool,
    password: str,
    passphrase: str,
    shown: Shown | None = None,
) -> backups.Replacement | None:
    """`shown` is `ways_back`. A case base that is left with no admin gets this one's name and password."""
    by.require(Permission.RESTORE)
    if way not in (ways := ways_back(home, sticks, is_full=is_full)):
        raise InvalidInputError(_("Choose what to do."))
    label = N_("choice of what to do")
    require_unchanged(shown and {label: shown.get(way, "")}, {label: ways[way]})
    kind, _colon, name = way.partition(":")
    if kind in ("room", "all-room"):
        rescue.make_room(home, giving_up_backup=kind == "all-room")
        return None
    if kind == "empty":
        rescue.start_empty(home, by, password)
        return None
    if kind == "stick":
        file = rescue.backups_on(sticks)[name]
        done = backups.restore(home, by, file, passphrase, replace=True, carrying_over=True)
    else:
        done = backups.recover(home, by, name or None)
    rescue.keep_an_admin(home, by, password)
    return done
