"""Put a backup in the case base's place, and look after the copies that this replaces.

These take the home folder, because the case base may be too damaged to open.
"""

import itertools
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from sqlite_utils import Database

from sigedge.backup import archive, local, salvage
from sigedge.backup.local import LocalCopy
from sigedge.backup.salvage import Salvaged
from sigedge.backup.service.mending_pictures import mend
from sigedge.casebase import CaseBase
from sigedge.confirming import Shown, fingerprint, require_unchanged
from sigedge.errors import InvalidInputError, NotAllowedError, StorageError
from sigedge.language import N_, _
from sigedge.progress import Progress, silently
from sigedge.roles import Permission, Role, Staff
from sigedge.staff import accounts
from sigedge.staff import service as staff_service
from sigedge.staff.accounts import Account
from sigedge.store import events, identity, records
from sigedge.store.database import (
    FILE_NAME,
    connect,
    delete_copy,
    failures_explained,
    format_of,
    local_backups,
    migrate,
    replaced_copies,
)
from sigedge.sync import devices, membership
from sigedge.text import written_minute

_PEOPLE = N_("number of people")


@dataclass
class Replacement:
    """What a restore or a recovery has done."""

    salvaged: Salvaged | None = None
    passed_over: list[str] = field(default_factory=list)  # backups that were damaged
    kept: Path | None = None
    left_behind: int = 0  # entries that only the replaced case base has
    people: int = 0
    damaged_pictures: list[str] = field(default_factory=list)
    fleet_advice: str | None = None
    kept_admin: str | None = None

    def notes(self) -> Iterator[str]:
        if self.salvaged and self.salvaged.carried:
            yield _("Later entries that were kept: %(count)s.", count=self.salvaged.carried)
        if self.kept:
            yield _(
                "The database that was replaced is kept as %(name)s, until an admin deletes it.",
                name=self.kept.name,
            )
        if self.kept_admin:
            yield _("No admin's account came back, so that of %(name)s was kept.", name=self.kept_admin)
        if self.fleet_advice:
            yield _(self.fleet_advice)

    def warnings(self) -> Iterator[str]:
        for name in self.passed_over:
            yield _("The local backup %(name)s is damaged, and was not used.", name=name)
        if self.left_behind and self.kept:
            yield _(
                "Entries that only the replaced database has: %(count)s. They may be payments, suspensions "
                "or changes of staff. To have them back, go back to %(name)s.",
                count=self.left_behind,
                name=self.kept.name,
            )
        if found := self.salvaged:
            time = written_minute(found.whole_until) if found.whole_until else _("the beginning")
            if found.lost:
                yield _("Later entries that could not be read: %(count)s.", count=found.lost)
            if found.lost or not found.is_all_counted:
                yield _(
                    "Work done after %(time)s may be missing, unless a sync brings it back. "
                    "Check for payments, suspensions and changes of staff since then.",
                    time=time,
                )
            for name in found.closed_accounts:
                yield _("The password of %(name)s could not be read. Add that account again.", name=name)
            for name in found.old_passwords:
                yield _("%(name)s has an earlier password again. Change it now.", name=name)
        for whose in self.damaged_pictures:
            yield _("A picture is damaged: %(whose)s.", whose=whose)


def is_in_use(home: Path) -> bool:
    """Whether restoring would replace anything."""
    return local.is_in_use(home)


def restore_facts(home: Path, files: Iterable[Path]) -> Shown:
    """What a restore would replace, and the files on offer."""
    people = ""
    with suppress(sqlite3.DatabaseError), local.if_there(home / FILE_NAME) as db:
        people = str(records.head_count(db))
    return {_PEOPLE: people} | {
        f"file {file.name} in {file.parent.name}": fingerprint(archive.stamp_of(file)) for file in files
    }


def restore(
    home: Path,
    by: Staff,
    file: Path,
    passphrase: str,
    *,
    replace: bool = False,
    shown: Shown | None = None,
    progress: Progress = silently,
    carrying_over: bool = False,
) -> Replacement:
    """A sound case base is taken back in time, unless `carrying_over`. A damaged one is always salvaged."""
    by.require(Permission.RESTORE)

    def require_agreed() -> None:
        if not replace and is_in_use(home):
            raise InvalidInputError(
                _("there is already a database in %(home)s, and it was left alone", home=home)
            )
        require_unchanged(shown, restore_facts(home, [file]))

    return _restore(home, by, file, passphrase, require_agreed, progress, carrying_over)


def may_restore_unasked(base: CaseBase) -> bool:
    """Whoever is at an empty device could make themselves its admin anyway."""
    return staff_service.is_unclaimed(base)


def restore_empty_device(
    base: CaseBase, file: Path, passphrase: str, progress: Progress = silently
) -> Replacement:
    def require_empty() -> None:
        if not may_restore_unasked(base):
            raise NotAllowedError("this device is in use, so only an admin can restore it")

    return _restore(base.home, Staff("kiosk", Role.ADMIN), file, passphrase, require_empty, progress, False)


def _restore(
    home: Path,
    by: Staff,
    file: Path,
    passphrase: str,
    require_agreed: Callable[[], None],
    progress: Progress,
    carrying_over: bool,
) -> Replacement:
    require_agreed()
    done, account = Replacement(), _fleet_account(home, by)
    is_damaged = (is_in_use(home) or bool(local_backups(home))) and not local.is_intact(home / FILE_NAME)
    with failures_explained(home), local.scratch(home) as staged:
        archive.decrypt(file, passphrase, staged)
        local.require_sound(staged, _("the backup %(file)s", file=file))

        def prepare(db: Database) -> events.BackupRestored:
            require_agreed()
            migrate(db, format_of(db, _("the backup %(file)s", file=file)))
            if carrying_over or is_damaged:
                done.salvaged = salvage.carry_over(db, staged, home, local_backups(home), is_own=False)
            else:
                done.left_behind = local.entries_beyond(home, db)
            return events.BackupRestored()

        done.kept = local.install(home, staged, by.actor, prepare, is_another=True)
    return _finished(home, by, done, progress, account)


def _fleet_account(home: Path, by: Staff) -> Account | None:
    with suppress(sqlite3.DatabaseError, ValueError, TypeError), local.if_there(home / FILE_NAME) as db:
        return accounts.find_the_fleets(db, by.name)
    return None


def recover(
    home: Path, by: Staff, name: str | None = None, progress: Progress = silently, shown: Shown | None = None
) -> Replacement:
    """Go back to the latest local backup that verifies, or to a copy by its name, and carry later work over.

    Where none verifies, the case base is rebuilt from all that can be read of it and of them.
    """
    by.require(Permission.RESTORE)
    require_unchanged(shown, replaced_facts(home))
    done, backups = Replacement(), local_backups(home)
    replaced = [file for file in replaced_copies(home) if file.name == name]
    choices = replaced or list(itertools.dropwhile(lambda file: name and file.name != name, backups))
    if name and not choices:
        raise InvalidInputError(_("there is no copy called %(name)r", name=name))
    nothing = StorageError(_("there is no local backup in %(home)s: restore a backup file", home=home))
    if not backups and not replaced and not is_in_use(home):
        raise nothing

    def install(staged: Path, backup: Path | None) -> Replacement:
        def prepare(db: Database) -> events.BackupRecovered:
            others = backups[: backups.index(backup)] if backup in backups else backups
            found = done.salvaged = salvage.carry_over(db, staged, home, others, is_own=not replaced)
            if not backup and not found.carried:
                raise nothing
            done.left_behind = local.entries_beyond(home, db) if replaced else 0
            return events.BackupRecovered(carried=found.carried, lost=found.lost)

        done.kept = local.install(home, staged, by.actor, prepare, is_another=bool(replaced))
        return _finished(home, by, done, progress)

    with failures_explained(home):
        for backup in choices:
            with local.scratch(home) as staged:
                if backup.suffix == ".sqlite" and local.stage(backup, staged):
                    return install(staged, backup)
            done.passed_over.append(backup.name)
        if replaced:
            raise InvalidInputError(_("%(name)s is damaged, so the database was left alone", name=name))
        with local.scratch(home) as staged:
            with connect(staged) as db:
                migrate(db, 0)
            return install(staged, None)


def _finished(
    home: Path, by: Staff, done: Replacement, progress: Progress, account: Account | None = None
) -> Replacement:
    with CaseBase(home, actor=by.actor, progress=progress) as base:  # which begins its ledger
        if account and staff_service.keep_admin(base, account):
            done.kept_admin = account.staff.name
        done.people, done.damaged_pictures = base.head_count(), mend(base, by).left
        with base.reading() as db:
            if devices.needs_approval(db):
                done.fleet_advice = N_(
                    "This device has a new identity. Before it syncs, join the fleet again, on the Fleet "
                    "page."
                )
            elif (known := membership.fleet_of(db)) and identity.peek(db) not in known.members:
                done.fleet_advice = N_(
                    "This is the admin's device, under a new identity. Sync each other device, and then "
                    "this one again. Then revoke the old identity, on the Fleet page."
                )
    return done


def backups_here(home: Path) -> list[LocalCopy]:
    return [local.described(file) for file in local_backups(home)]


def replaced_here(home: Path) -> list[LocalCopy]:
    return [local.described(file) for file in replaced_copies(home)]


def replaced_facts(home: Path) -> Shown:
    return {N_("list of replaced copies"): ", ".join(file.name for file in replaced_copies(home))}


def delete_replaced(base: CaseBase, by: Staff, shown: Shown | None = None) -> int:
    with base.changing(by, Permission.RESTORE) as changes:
        require_unchanged(shown, replaced_facts(base.home))
        if copies := replaced_copies(base.home):
            changes.record("backup", events.ReplacedDeleted(count=len(copies)))
        for file in copies:
            delete_copy(file)
    return len(copies)
