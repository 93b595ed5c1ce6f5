"""The findings that take no time: camera, disk, clock and local backup."""

import shutil
from pathlib import Path

from sigedge.capture.client import CaptureClient
from sigedge.capture.status import Kind
from sigedge.doctor.finding import Finding, Level, Topic, size
from sigedge.language import N_, _
from sigedge.store import clock as store_clock
from sigedge.store.database import FILE_NAME, Store

FULL_BYTES = 5 * 10**6  # one large specimen would not fit
LOW_BYTES = 200 * 10**6  # some weeks of checks
_READY = {
    Kind.CAMERA: N_("The camera is working."),
    Kind.FEEDER: N_("The sheet-fed scanner is ready."),
    Kind.FLATBED: N_("The flatbed scanner is ready."),
}


def camera(capture: CaptureClient) -> Finding:
    """Having none is no fault: signatures can come from files."""
    status = capture.look()
    if status.kind:
        return Finding(Topic.CAMERA, Level.OK, _READY[status.kind])
    advice = N_("Check the cable and the source in Settings, and that 'sigedge capture' is running.")
    return Finding(Topic.CAMERA, Level.WARNING, status.fault or "", advice)


def disk(home: Path) -> Finding:
    free = shutil.disk_usage(
        next(folder for folder in (home, *home.absolute().parents) if folder.exists())
    ).free
    needed = LOW_BYTES + case_base_bytes(home)  # a new backup is finished before an old one goes
    values = {"free": size(free), "needed": size(needed)}
    if free >= needed:
        return Finding(Topic.DISK, Level.OK, N_("%(free)s free."), values=values)
    advice = N_("Keep pictures for fewer days in Settings, remove other files, or move to a larger disk.")
    if free < FULL_BYTES:
        return Finding(Topic.DISK, Level.FAULT, N_("The disk is full."), advice)
    summary = N_("Only %(free)s free, and work and backups need %(needed)s.")
    return Finding(Topic.DISK, Level.WARNING, summary, advice, values=values)


def case_base_bytes(home: Path) -> int:
    return (home / FILE_NAME).stat().st_size if (home / FILE_NAME).is_file() else 0


def clock(store: Store) -> Finding:
    now = f"{store_clock.now().astimezone():%Y-%m-%d %H:%M %Z}"
    with store.reading() as db:
        doubt = store_clock.doubt(db)
    if doubt:
        summary = N_("It says %(now)s, which is in doubt: %(why)s.")
        advice = N_("Set or confirm it on the Status page, or with 'sigedge clock --confirm'.")
        return Finding(Topic.CLOCK, Level.WARNING, summary, advice, values={"now": now, "why": _(doubt)})
    return Finding(Topic.CLOCK, Level.OK, N_("It says %(now)s."), values={"now": now})
