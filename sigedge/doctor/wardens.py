"""Who may rescue a device whose case base cannot be read or written, though its accounts are kept there."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from sqlite_utils import Database

from sigedge.appliance.asking import ask, is_appliance
from sigedge.backup import local
from sigedge.errors import NotAllowedError
from sigedge.roles import Role, Staff
from sigedge.staff import guessing, passwords
from sigedge.store.database import FILE_NAME, connect
from sigedge.text import clean_name, folded

_EVERYBODY = "rescue"  # one count for all names


class Wardens:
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
            raise NotAllowedError("no admin's account can be read, so this takes the command line")
        ask("check_passphrase", passphrase=password)
        return name or "admin"

    def _admins(self) -> dict[str, tuple[str, str]]:
        """From the latest copy that has any, so that a removed account stays out where that is known."""
        query = "SELECT name_folded, name, password_hash FROM staff WHERE role = 'admin'"
        rows = next(filter(None, in_each_copy(self._home, query)), [])
        return {key: (name, password_hash) for key, name, password_hash in rows}


def in_each_copy(home: Path, query: str) -> Iterator[list[tuple[str, ...]]]:
    """The answer of the case base, then of each local backup, as far as they can be read."""
    for file in (home / FILE_NAME, *local.available(home)):
        rows = []
        # SQLite deletes the journal of a file that has been emptied, and it may hold the last good pages.
        with suppress(OSError, sqlite3.DatabaseError):
            if file.stat().st_size:
                with connect(file) as db:
                    rows = db.execute(query).fetchall()
        yield rows
