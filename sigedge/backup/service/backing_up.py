"""Make a backup, on a stick or in the home folder."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from sqlite_utils import Database

from sigedge import exports
from sigedge.audit import chain
from sigedge.backup import archive, local
from sigedge.backup.service.mending_pictures import mend
from sigedge.casebase import CaseBase
from sigedge.errors import InvalidInputError
from sigedge.language import N_, _
from sigedge.roles import Permission, Staff
from sigedge.store import clock, events
from sigedge.store.database import (
    FILE_NAME,
    connect,
    failures_explained,
    local_backups,
)


@dataclass(frozen=True)
class WrittenBackup:
    file: Path
    fault: str | None  # of the records that it holds
    stamp: tuple[int, int]

    @property
    def is_still_there(self) -> bool:
        """It is not once its stick is pulled, even if another is put in under the same name."""
        return archive.stamp_of(self.file) == self.stamp


def back_up(base: CaseBase, by: Staff, to: exports.Destination, passphrase: str) -> WrittenBackup:
    """While the device runs. A file that is there is replaced only by one that is at least as good."""
    by.require(Permission.BACK_UP)
    home = base.home
    if isinstance(to, exports.ToBrowser):
        raise InvalidInputError(N_("Plug in a USB stick."))
    if to.path.resolve().is_relative_to(home.resolve()):
        raise InvalidInputError(
            _("keep a backup outside the home folder %(home)s, such as on a stick", home=home)
        )
    fault = _fault(base, by)
    if isinstance(to, exports.ToFile) and to.path.exists():
        _require_replaceable(base, to.path, passphrase, fault)
    with failures_explained(home), local.scratch(home) as staged:
        with base.reading() as db:
            mark = next(_marks(db), b"")
        writer = archive.ArchiveWriter(staged, passphrase, mark)
        local.copy(home / FILE_NAME, staged)
        local.require_sound(staged, _("the database in %(home)s", home=home))
        made = events.BackupMade(left_device=exports.leaves_device(base, to))
        name = f"sigedge-{clock.now().astimezone():%F}.backup"
        document = exports.Document(name, writer.write, [("backup", made)], verify=writer.verify)
        file = exports.deliver(base, by, to, document)[0].path
    return WrittenBackup(file, fault, archive.stamp_of(file) or (0, 0))


def _fault(base: CaseBase, by: Staff) -> str | None:
    if left := mend(base, by).left:
        return _("a picture is damaged: %(left)s", left=left[0])
    return next(chain.record_faults(base.store), None)


def _require_replaceable(base: CaseBase, file: Path, passphrase: str, fault: str | None) -> None:
    if file.is_dir():
        raise InvalidInputError(
            _(
                "%(file)s is a folder: name a file in it, such as %(file2)s",
                file=file,
                file2=file / "sigedge.backup",
            )
        )
    if not archive.is_backup(file):
        raise InvalidInputError(_("%(file)s exists and is not a backup: choose another name", file=file))
    if fault:
        raise InvalidInputError(
            _(
                "%(file)s was left alone, because the records have a fault (%(fault)s): make a full check, "
                "or choose another name",
                file=file,
                fault=fault,
            )
        )
    if not (mark := archive.mark_of(file)):
        try:
            with failures_explained(base.home), local.scratch(base.home) as staged:
                archive.decrypt(file, passphrase, staged)
                with connect(staged) as db:
                    mark = next(_marks(db), b"")
        except archive.SpoiledBackupError:
            return
        except InvalidInputError as error:
            raise InvalidInputError(
                _("%(file)s was left alone, because %(error)s: choose another name", file=file, error=error)
            ) from error
    with base.reading() as db:
        if mark and mark not in _marks(db):
            raise InvalidInputError(
                _("%(file)s holds records that this device does not have: choose another name", file=file)
            )


def _marks(db: Database) -> Iterator[bytes]:
    """What a backup of this device would bear after each entry, the latest first. They reveal nothing.

    A sync brings another device's entries but not its accounts or keys, so its first identity counts too.
    """
    device = db.execute("SELECT device FROM identities ORDER BY number").fetchone()
    for (entry,) in db.execute("SELECT hash FROM events ORDER BY position DESC"):
        yield hashlib.sha256(f"backup of {device and device[0]} after {entry}".encode()).hexdigest().encode()


def last_taken_away(base: CaseBase) -> datetime | None:
    """When a backup file last left this device. The first release did not record where one went."""
    query = """
        SELECT time FROM events WHERE kind = ? AND +device IN (SELECT device FROM identities)
        AND NOT instr(detail, '"left_device":false') ORDER BY position DESC
    """
    with base.reading() as db:
        row = db.execute(query, [events.BackupMade.kind]).fetchone()
    return datetime.fromisoformat(row[0]) if row else None


def back_up_locally(home: Path, *, is_sound: bool) -> Path | None:
    """Records with a fault are backed up only while no backup is without one, and the oldest then stays."""
    if is_sound:
        return local.take(home)
    for backup in local_backups(home):
        with failures_explained(home), local.scratch(home) as staged:
            if local.stage(backup, staged):
                return None
    return local.take(home, sparing=local_backups(home)[-1:])


def back_up_for_upgrade(home: Path) -> Path:
    """The records have not been verified, so no other backup goes."""
    return local.take(home, sparing=local_backups(home))


def undo_upgrade(home: Path, backup: Path) -> None:
    local.recover(home, backup)
