"""Back the device up, and put a backup in the case base's place.

What replaces a case base takes the home folder, because the case base may be too damaged to open.
"""

import sqlite3
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from sigedge import exports
from sigedge.backup import archive, local
from sigedge.backup.local import LocalBackup
from sigedge.casebase import CaseBase
from sigedge.confirming import Shown, fingerprint, require_unchanged
from sigedge.errors import InvalidInputError
from sigedge.language import N_
from sigedge.roles import Permission, Staff
from sigedge.store import clock, events, identity, records
from sigedge.store.database import FILE_NAME, connect, failures_explained, local_backups
from sigedge.sync import devices, membership


def back_up(base: CaseBase, by: Staff, to: exports.Destination, passphrase: str) -> Path:
    """While the device runs. A file that is there is replaced only if it is a backup, and only when whole."""
    by.require(Permission.BACK_UP)
    home = base.home
    if isinstance(to, exports.ToBrowser):
        raise InvalidInputError(N_("Plug in a USB stick."))
    if to.path.resolve().is_relative_to(home.resolve()):
        raise InvalidInputError(f"keep a backup outside the home folder {home}, such as on a stick")
    if isinstance(to, exports.ToFile):
        _require_replaceable(to.path)
    with failures_explained(home), local.scratch(home) as staged:
        writer = archive.ArchiveWriter(staged, passphrase)
        local.copy(home / FILE_NAME, staged)
        local.require_sound(staged, f"the case base in {home}")
        name, entry = f"sigedge-{clock.now().astimezone():%F}.backup", ("backup", events.BackupMade())
        document = exports.Document(name, writer.write, [entry], verify=writer.verify)
        return exports.deliver(base, by, to, document)[0].path


def _require_replaceable(file: Path) -> None:
    if file.is_dir():
        raise InvalidInputError(f"{file} is a folder: name a file in it, such as {file / 'sigedge.backup'}")
    if file.exists() and not archive.is_backup(file):
        raise InvalidInputError(f"{file} exists and is not a backup: choose another name")


def is_in_use(home: Path) -> bool:
    """Whether restoring would replace anything: a case base with something in it, or a damaged one."""
    with suppress(sqlite3.DatabaseError), connect(home / FILE_NAME) as db:
        return db.execute("SELECT 1 FROM events").fetchone() is not None
    return (home / FILE_NAME).exists()


def restore_facts(home: Path, files: Iterable[Path]) -> Shown:
    """What a restore would replace, and the files on offer."""
    facts = {N_("number of people"): ""}
    with suppress(sqlite3.DatabaseError), connect(home / FILE_NAME) as db:
        facts[N_("number of people")] = str(records.head_count(db))
    for file in files:
        with suppress(OSError):
            status = file.stat()
            facts[f"file {file.name!a} in {file.parent.name!a}"] = fingerprint(
                (status.st_size, status.st_mtime)
            )
    return facts


def restore(
    home: Path, by: Staff, file: Path, passphrase: str, *, replace: bool = False, shown: Shown | None = None
) -> None:
    by.require(Permission.RESTORE)
    if not replace and is_in_use(home):
        raise InvalidInputError(f"there is already a case base in {home}, and it was left alone")
    with failures_explained(home), local.scratch(home) as staged:
        archive.decrypt(file, passphrase, staged)
        local.require_sound(staged, f"the backup {file}")
        require_unchanged(shown, restore_facts(home, [file]))
        local.install(home, staged, events.BackupRestored(), by.actor)
        for backup in local_backups(home):  # of the case base that was replaced
            backup.unlink()
    CaseBase(home).close()  # migrates it, and begins its ledger


def readable_backups(home: Path) -> list[LocalBackup]:
    return local.readable(home)


def recover(home: Path, by: Staff, backup: Path | None = None) -> None:
    """Go back to a local backup, by default the latest."""
    by.require(Permission.RESTORE)
    local.recover(home, backup, actor=by.actor)


def fleet_advice(base: CaseBase) -> str | None:
    """What a device that has gone back must do before it syncs."""
    with base.reading() as db:
        if devices.needs_approval(db):
            return "This device has a new identity. Before it syncs, use 'sigedge fleet join' again."
        if (fleet := membership.fleet_of(db)) and identity.peek(db) not in fleet.members:
            return (
                "This is the admin's device, under a new identity. Take a stick round the fleet and back, "
                "for all that has changed since, then revoke the old identity: see 'sigedge fleet status'."
            )
    return None


def back_up_for_upgrade(home: Path) -> Path:
    return local.take(home)


def undo_upgrade(home: Path, backup: Path) -> None:
    local.recover(home, backup)
