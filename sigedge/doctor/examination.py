"""Look at each part of the device. It repairs nothing, and never begins a case base."""

import itertools
import shutil
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import closing
from datetime import timedelta
from pathlib import Path

from sigedge.appliance.service import is_appliance
from sigedge.audit import chain
from sigedge.backup import local
from sigedge.capture.client import CaptureClient
from sigedge.capture.status import Kind
from sigedge.checks import pictures
from sigedge.doctor import integrity, self_test
from sigedge.doctor.diagnosis import DevicePart, Diagnosis, Severity
from sigedge.errors import DamagedError, DiskFullError, StorageError
from sigedge.language import N_, _
from sigedge.store import cache, mending, records
from sigedge.store import clock as store_clock
from sigedge.store.database import FILE_NAME, LEDGER, Store
from sigedge.text import written_minute, written_size

FULL_BYTES = 5 * 10**6  # one large specimen would not fit
LOW_BYTES = 200 * 10**6  # some weeks of checks
_READY = {
    Kind.CAMERA: N_("The camera is working."),
    Kind.FEEDER: N_("The sheet-fed scanner is ready."),
    Kind.FLATBED: N_("The flatbed scanner is ready."),
}
_LONGEST_UNCOVERED = timedelta(days=3)
MOST_DETAILS = 20
_GO_BACK = N_("Go back to the local backup, on the Status page.")


def diagnoses(home: Path, topics: Collection[DevicePart]) -> Iterator[Diagnosis]:
    if DevicePart.CAMERA in topics:
        yield camera(CaptureClient(home))
    if DevicePart.DISK in topics:
        yield disk(home)
    if wanted := [topic for topic in _IN_THE_STORE if topic in topics]:
        yield from _of_the_store(home, wanted)
    if DevicePart.SELF_TEST in topics:
        yield self_test.run()


def has_begun(home: Path) -> bool:
    return home.is_file() or (home / FILE_NAME).exists() or (home / LEDGER).exists()


def _of_the_store(home: Path, topics: list[DevicePart]) -> Iterator[Diagnosis]:
    if not has_begun(home):
        yield _not_begun()
        return
    try:
        store = Store(home)
    except StorageError as error:
        yield _unusable(DevicePart.DATABASE, error)
        return
    with closing(store):
        for topic in topics:
            try:
                yield _IN_THE_STORE[topic](store)
            except StorageError as error:
                yield _unusable(topic, error)
            except (TypeError, ValueError) as error:  # a damaged page can put anything in any column
                yield _unusable(
                    topic, DamagedError(_("reading it gave a %(name)s", name=type(error).__name__))
                )


def camera(capture: CaptureClient) -> Diagnosis:
    """Having none is no fault: signatures can come from files."""
    status = capture.look()
    if status.kind and status.dropped:
        words = N_("Scans lost since the start, because no screen was waiting for them: %(count)d.")
        advice = N_("Open the right screen first. Then feed the paper.")
        return Diagnosis(DevicePart.CAMERA, Severity.WARNING, words, advice, values={"count": status.dropped})
    if status.kind:
        return Diagnosis(DevicePart.CAMERA, Severity.OK, _READY[status.kind])
    advice = (
        N_("Check the cable, and the camera or scanner in Settings. Then press Restart the camera.")
        if is_appliance()
        else N_("Check the cable, the camera or scanner in Settings, and that the camera program is running.")
    )
    return Diagnosis(DevicePart.CAMERA, Severity.WARNING, status.fault or "", advice)


def disk(home: Path) -> Diagnosis:
    free = shutil.disk_usage(
        next(folder for folder in (home, *home.absolute().parents) if folder.exists())
    ).free
    needed = LOW_BYTES + case_base_bytes(home)  # a new backup is finished before an old one goes
    values = {"free": written_size(free), "needed": written_size(needed)}
    if free >= needed:
        return Diagnosis(DevicePart.DISK, Severity.OK, N_("%(free)s free."), values=values)
    advice = N_("Keep pictures for fewer days in Settings, remove other files, or move to a larger disk.")
    if free < FULL_BYTES:
        return Diagnosis(DevicePart.DISK, Severity.FAULT, N_("The disk is full."), advice)
    summary = N_("Only %(free)s free, and work and backups need %(needed)s.")
    return Diagnosis(DevicePart.DISK, Severity.WARNING, summary, advice, values=values)


def case_base_bytes(home: Path) -> int:
    return (home / FILE_NAME).stat().st_size if (home / FILE_NAME).is_file() else 0


def clock(store: Store) -> Diagnosis:
    now = f"{store_clock.now().astimezone():%Y-%m-%d %H:%M %Z}"
    with store.reading() as db:
        doubt, is_awaited = store_clock.doubt(db), pictures.await_the_clock(db)
    advice = N_("Set or confirm the clock, on the Status page.")
    if doubt:
        summary = N_("It says %(now)s, which may be wrong: %(why)s.")
        return Diagnosis(
            DevicePart.CLOCK, Severity.WARNING, summary, advice, values={"now": now, "why": _(doubt)}
        )
    if is_awaited:
        summary = N_(
            "It says %(now)s. It has jumped, or the device was off, so old pictures are kept longer."
        )
        return Diagnosis(DevicePart.CLOCK, Severity.WARNING, summary, advice, values={"now": now})
    return Diagnosis(DevicePart.CLOCK, Severity.OK, N_("It says %(now)s."), values={"now": now})


def backup(store: Store) -> Diagnosis:
    advice = N_("An admin can press Back up now, on the Status page.")
    if not (backups := local.readable(store.home)):
        return Diagnosis(DevicePart.BACKUP, Severity.WARNING, N_("There is no local backup."), advice)
    latest = backups[0]
    assert latest.until
    values = {"until": written_minute(latest.until)}
    overdue = (store_clock.now() - _LONGEST_UNCOVERED).isoformat(timespec="seconds")
    query = "SELECT time FROM events WHERE position > ? AND +device IN (SELECT device FROM identities)"
    with store.reading() as db:  # another device's clock may be wrong
        first_lacking = db.execute(f"{query} ORDER BY position LIMIT 1", [latest.entries]).fetchone()
    if first_lacking and first_lacking[0] < overdue:
        summary = N_("The local backup has nothing after %(until)s.")
        return Diagnosis(DevicePart.BACKUP, Severity.WARNING, summary, advice, values=values)
    return Diagnosis(
        DevicePart.BACKUP, Severity.OK, N_("The local backup has everything up to %(until)s."), values=values
    )


def database(store: Store) -> Diagnosis:
    if details := _first(integrity.faults(store)):
        return Diagnosis(
            DevicePart.DATABASE, Severity.FAULT, N_("The records are damaged."), _GO_BACK, details
        )
    if damaged := cache.damaged(store):
        summary = N_("People whose stored measurements are damaged: %(count)s.")
        advice = N_("Press Back up now, on the Status page. That also repairs them.")
        return Diagnosis(DevicePart.DATABASE, Severity.FAULT, summary, advice, values={"count": len(damaged)})
    with store.reading() as db:
        people = records.head_count(db)
    summary = N_("No damage was found. People: %(people)s. Size: %(size)s.")
    values = {"people": f"{people:,}", "size": written_size(case_base_bytes(store.home))}
    return Diagnosis(DevicePart.DATABASE, Severity.OK, summary, values=values)


def audit(store: Store) -> Diagnosis:
    if details := _first(chain.record_faults(store)):
        advice = N_(
            "Tell the person who is responsible for these records. Then go back to the local backup, on "
            "the Status page. The present records are kept as evidence."
        )
        summary = N_("The records are damaged, or were changed outside this program.")
        return Diagnosis(DevicePart.AUDIT, Severity.FAULT, summary, advice, details)
    return signed_pictures(store)


def signed_pictures(store: Store) -> Diagnosis:
    """The finding on an audit trail whose other records verify."""
    damaged = list(mending.damaged(store))
    with store.reading() as db:
        in_use = [picture for picture in damaged if not mending.is_retired(db, picture.position)]
    if damaged:
        summary = N_("Damaged pictures: %(count)s. The other records are fine.")
        advice = N_(
            "Repair them on the Backup page, from a backup or the original scan. If that fails, stop using "
            "the specimen and add another."
        )
        level, details = (
            Severity.FAULT if in_use else Severity.WARNING,
            _first(map(chain.picture_fault, damaged)),
        )
        positions = tuple(picture.position for picture in damaged)
        return Diagnosis(
            DevicePart.AUDIT, level, summary, advice, details, {"count": len(damaged)}, positions
        )
    with store.reading() as db:
        [entries] = db.execute("SELECT coalesce(sum(counter), 0) FROM chains").fetchone()
    summary = N_("Nothing has been changed or removed. Entries: %(entries)s.")
    return Diagnosis(DevicePart.AUDIT, Severity.OK, summary, values={"entries": f"{entries:,}"})


def _unusable(topic: DevicePart, error: StorageError) -> Diagnosis:
    if isinstance(error, DamagedError):
        summary, advice = N_("The records are damaged or missing."), _GO_BACK
    elif isinstance(error, DiskFullError):
        summary, advice = (
            N_("The records cannot be read, because the disk is full."),
            N_("Make room on the disk."),
        )
    else:
        summary, advice = N_("The records cannot be used."), N_("Fix the cause, and try again.")
    return Diagnosis(topic, Severity.FAULT, summary, advice, (str(error),))


def _not_begun() -> Diagnosis:
    advice = N_("Enrol somebody, or check that this is the right home folder.")
    return Diagnosis(DevicePart.DATABASE, Severity.WARNING, N_("There are no records here yet."), advice)


def _first(faults: Iterable[str]) -> tuple[str, ...]:
    found = list(itertools.islice(faults, MOST_DETAILS + 1))
    return (*found[:MOST_DETAILS], _("and more")) if len(found) > MOST_DETAILS else tuple(found)


_IN_THE_STORE: dict[DevicePart, Callable[[Store], Diagnosis]] = {
    DevicePart.CLOCK: clock,
    DevicePart.BACKUP: backup,
    DevicePart.DATABASE: database,
    DevicePart.AUDIT: audit,
}
