"""The ways back for a device whose case base is damaged or whose disk is full, and who may take them."""

import os
import shutil
import sqlite3
import tempfile
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from sqlite_utils import Database

from sigedge.appliance.service import check_passphrase, is_appliance
from sigedge.backup import archive, local
from sigedge.casebase import CaseBase
from sigedge.errors import NotAllowedError
from sigedge.files import locked
from sigedge.roles import Role, Staff
from sigedge.staff import guessing, passwords
from sigedge.staff import service as staff
from sigedge.store import events, policy
from sigedge.store.database import (
    FILE_NAME,
    delete_copy,
    failures_explained,
    local_backups,
    replaced_copies,
    unfinished_copies,
)
from sigedge.text import clean_name, folded

RESERVE = "reserve"  # SQLite needs some room even to delete, or to let an admin sign in
RESERVE_BYTES = 16 * 10**6
_EVERYBODY = "rescue"  # one count for all names


class RescueAdmins:
    """The admins of the case base or, failing that, of its local backup. Guesses are counted in memory."""

    def __init__(self, home: Path) -> None:
        self._home, self._lock = home, threading.Lock()
        self._guesses = Database(sqlite3.connect(":memory:", check_same_thread=False), execute_plugins=False)
        self._guesses.execute("CREATE TABLE guesses (target PRIMARY KEY, failures, time)")

    def are_known(self) -> bool:
        return bool(self._admins())

    def authenticate(self, name: str, password: str) -> Staff:
        """Where no account can be read, a box takes its own passphrase, with any name."""
        with self._lock:
            guessing.admit(self._guesses, _EVERYBODY)
        name = self._vouched_for(clean_name(name) or "", password)
        with self._lock:
            guessing.forgive(self._guesses, _EVERYBODY)
        return Staff(name, Role.ADMIN)

    def _vouched_for(self, name: str, password: str) -> str:
        if admins := self._admins():
            known_as, password_hash = admins.get(folded(name), (name, None))
            if not passwords.is_right(password, password_hash):
                raise NotAllowedError("that is not an admin's name and password")
            return known_as
        if not is_appliance():
            raise NotAllowedError("no admin's account can be read, so this cannot be done here")
        check_passphrase(password)
        return name or "admin"

    def _admins(self) -> dict[str, tuple[str, str]]:
        """From the latest copy that has any, so that a removed account stays out where that is known."""
        rows = next(filter(None, _in_each_copy(self._home, _admins_in)), [])
        return {key: (name, password_hash) for key, name, password_hash in rows}


def _admins_in(db: Database) -> list[tuple[str, ...]]:
    """The fleet's, and then the device's own. Either may be readable without the other."""
    found: list[tuple[str, ...]] = []
    with suppress(sqlite3.DatabaseError, ValueError, TypeError):
        shared = (row for row in policy.accounts(db) if row["role"] == "admin")
        found += [(row["staff_name_folded"], row["staff_name"], row["password_hash"]) for row in shared]
    with suppress(sqlite3.DatabaseError):
        found += db.execute(
            "SELECT name_folded, name, password_hash FROM staff WHERE role = 'admin'"
        ).fetchall()
    return found


def _in_each_copy(
    home: Path, ask: Callable[[Database], list[tuple[str, ...]]]
) -> Iterator[list[tuple[str, ...]]]:
    """The answer of the case base, then of each local backup, as far as they can be read."""
    for file in (home / FILE_NAME, *local_backups(home)):
        rows = []
        with suppress(OSError, sqlite3.DatabaseError), local.if_there(file) as db:
            rows = ask(db)
        yield rows


def language_code(home: Path) -> str | None:
    query = "SELECT value FROM settings WHERE name = 'language'"
    found = next(filter(None, _in_each_copy(home, lambda db: db.execute(query).fetchall())), None)
    return found[0][0] if found else None


def backups_on(sticks: Iterable[Path]) -> dict[str, Path]:
    """Those in each stick's top folder."""
    files = (file for stick in sticks for file in sorted(stick.glob("*")) if file.name.isprintable())
    return {f"{file.parent.name}/{file.name}": file for file in files if archive.is_backup(file)}


def keep_reserve(home: Path) -> None:
    """An empty file to give up when the disk is full. It is made only while there is plenty of room."""
    if not (home / RESERVE).exists() and shutil.disk_usage(home).free > 4 * RESERVE_BYTES:
        with suppress(OSError), (home / RESERVE).open("wb") as file:
            os.posix_fallocate(file.fileno(), 0, RESERVE_BYTES)


def spare_files(home: Path) -> list[Path]:
    """The reserve, and every copy of the case base but the latest intact backup, or else the latest."""
    ours = [*unfinished_copies(home), *replaced_copies(home), *local_backups(home)]
    best = next(filter(local.is_intact, local_backups(home)), local.latest(home))  # it can still be salvaged
    files = {home / RESERVE, *ours} - {best}
    return [file for file in files if file.is_file()]


def make_room(home: Path, *, giving_up_backup: bool = False) -> None:
    with locked(home):
        for file in [*spare_files(home), *(local_backups(home) if giving_up_backup else ())]:
            delete_copy(file)


def keep_an_admin(home: Path, by: Staff, password: str) -> None:
    """A box has no command line to add one with."""
    with CaseBase(home, actor=by.name) as base:
        if all(each.role != Role.ADMIN for each in staff.everyone(base)):
            if staff.find(base, by.name):
                staff.remove(base, by, by.name)
            staff.add(base, by, by.name, Role.ADMIN, password)


def start_empty(home: Path, by: Staff, password: str) -> None:
    """An empty case base whose one account is that admin's. Whoever was erased stays erased."""
    with failures_explained(home), tempfile.TemporaryDirectory() as folder, local.scratch(home) as staged:
        with CaseBase(folder, actor=by.name) as empty:
            staff.add(empty, by, by.name, Role.ADMIN, password)
        local.copy(Path(folder) / FILE_NAME, staged)
        local.install(home, staged, by.actor, lambda db: events.BackupForgone(), is_another=True)
