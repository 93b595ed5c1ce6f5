"""Open the database in a home folder, migrate it, and share it between threads and processes."""

import errno
import os
import re
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from functools import partial
from importlib.resources import files
from pathlib import Path
from typing import Protocol

from sqlite_utils import Database

from sigedge.errors import DamagedError, DiskFullError, StorageError
from sigedge.store.locks import ThreadTurns, turn_at
from sigedge.store.projection import replaying_what_is_new

FILE_NAME = "casebase.sqlite"
LEDGER = "erased"  # made with the case base, so it also shows that there has been one
BACKUPS = "backups"
MIGRATIONS = sorted(files(__package__).joinpath("migrations").iterdir(), key=lambda script: script.name)
WAY_BACK = "go back to a local backup, or restore a backup file"
UNDECODABLE = "Could not decode"  # how Python's sqlite3 begins to complain of text that is not UTF-8
_BUSY_SECONDS = 30


class Readable(Protocol):
    """A `Store`, or a copy of its database."""

    def reading(self) -> AbstractContextManager[Database]: ...


class Store:
    """One connection. All work happens inside `reading()` or `writing()`, which are transactions."""

    def __init__(self, home: Path) -> None:
        self.home = home
        self._threads = ThreadTurns()
        self._is_writer = False
        self.actor: str | None = None  # whom the write transaction under way names; only its thread may look
        self._db, self._opened_file = Database(memory=True, execute_plugins=False), 0  # until `_connect`
        with failures_explained(home), ExitStack() as opened:
            make_home(home)
            if not (home / LEDGER).exists() and not (home / FILE_NAME).exists():
                (home / FILE_NAME).touch(mode=0o600)  # SQLite gives its journals the same mode
            self._folder = os.open(home, os.O_RDONLY)
            opened.callback(os.close, self._folder)
            opened.callback(lambda: self._db.close())
            self._connect()
            if not (home / LEDGER).exists():
                (home / LEDGER).touch(mode=0o600)
            self._opened = opened.pop_all()

    def close(self) -> None:
        with self._threads:
            self._opened.close()

    @contextmanager
    def reading(self) -> Iterator[Database]:
        """A consistent view that never waits for another process."""
        with self._threads, failures_explained(self.home):
            if not self._db.conn.in_transaction and self._file() != self._opened_file:
                self._connect()  # a backup has been put in its place
            with self._db.atomic():
                self._format()
                yield self._db

    @contextmanager
    def writing(self) -> Iterator[Database]:
        """All or nothing, and on the disk by the time the block ends."""
        with self.sole_writer(), self.reading() as db:
            yield db

    def scrub(self, *, wait: bool = True) -> bool:
        """Empty the write-ahead log, where deleted rows would stay readable. False if a reader is in it."""
        with self.sole_writer():
            self._db.execute(f"PRAGMA busy_timeout = {_BUSY_SECONDS * 1000 if wait else 0}")
            try:
                return not self._db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
            finally:
                self._db.execute(f"PRAGMA busy_timeout = {_BUSY_SECONDS * 1000}")

    def _connect(self) -> None:
        file, db = self._file(), connect(self.home / FILE_NAME)
        self._db.close()
        self._db = db
        if self._format() < len(MIGRATIONS):
            self._migrate()
        self._opened_file = file

    def _file(self) -> int:
        """Which file is the database now. Once there has been one, a fresh one is never made unasked."""
        has_had_one = (self.home / LEDGER).exists()
        with suppress(FileNotFoundError):
            status = (self.home / FILE_NAME).stat()
            if status.st_size or not has_had_one:
                return status.st_ino
        raise DamagedError(f"the database in {self.home} has gone: {WAY_BACK}")

    def _migrate(self) -> None:
        with self.sole_writer():
            self._db.enable_wal()
            migrate(self._db, self._format())

    def _format(self) -> int:
        return format_of(self._db, f"the database in {self.home}")

    @contextmanager
    def sole_writer(self) -> Iterator[None]:
        """No other thread or process writes until the outermost block ends."""
        # Before 3.51.3, SQLite can corrupt a WAL database if one connection writes while another checkpoints.
        with self._threads, failures_explained(self.home):
            if self._is_writer:
                yield
                return
            with turn_at(self.home, self._folder):
                self._is_writer = True
                try:
                    yield
                finally:
                    self._is_writer = False


@contextmanager
def reading_leniently(store: Readable) -> Iterator[Database]:
    """Damaged text reads as other text. SQLite's own complaint would stop the search, and quote it."""
    with store.reading() as db:
        db.conn.text_factory = partial(str, encoding="utf-8", errors="replace")
        try:
            yield db
        finally:
            db.conn.text_factory = str


def make_home(home: Path) -> None:
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not any(home.iterdir()):  # a folder that holds other things is not ours to close
        home.chmod(home.stat().st_mode & 0o700)  # a read-only one stays so


def migrate(db: Database, found: int) -> None:
    """From the format that was found."""
    with db.atomic(), replaying_what_is_new(db) if found else nullcontext():
        for script in MIGRATIONS[found:]:
            db.executescript(script.read_text(encoding="utf-8"))
        db.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")


def local_backups(home: Path) -> list[Path]:
    """The latest first. They are numbered, since the clock may be wrong. A longer number is a site's date."""
    return _numbered(home, r"([1-9][0-9]{0,4})\.sqlite")


def replaced_copies(home: Path) -> list[Path]:
    """What a recovery or a restore has put aside, the latest first."""
    return _numbered(home, r"replaced-([0-9]+)\.(?:sqlite|damaged)|replaced\.old")


def unfinished_copies(home: Path) -> list[Path]:
    return _numbered(home, r"[0-9a-f]{16}\.part(?:-wal|-shm|-journal)?()")


def delete_copy(file: Path) -> None:
    for ending in ("", "-wal", "-shm", "-journal"):
        file.with_name(file.name + ending).unlink(missing_ok=True)


def _numbered(home: Path, pattern: str) -> list[Path]:
    """Whatever else is in the folder is the site's own."""
    found = [(re.fullmatch(pattern, file.name), file) for file in (home / BACKUPS).glob("*")]
    numbered = [(-int(name[1] or 0), file) for name, file in found if name and file.is_file()]
    return [file for _, file in sorted(numbered)]


def connect(path: Path) -> Database:
    """A file that exists, as it is: nothing is migrated."""
    address = f"{path.absolute().as_uri()}?mode=rw"
    connection = sqlite3.connect(
        address, _BUSY_SECONDS, isolation_level=None, check_same_thread=False, uri=True
    )
    with ExitStack() as on_failure:
        on_failure.callback(connection.close)
        db = Database(connection, execute_plugins=False)
        try:
            for pragma in ("synchronous = FULL", "secure_delete = ON", "foreign_keys = ON"):
                db.execute(f"PRAGMA {pragma}")
        except UnicodeDecodeError as error:  # SQLite's complaint quotes the damaged schema
            raise sqlite3.DatabaseError(f"{UNDECODABLE} the schema") from error
        on_failure.pop_all()
    return db


def format_of(db: Database, name: str) -> int:
    found: int = db.execute("PRAGMA user_version").fetchone()[0]
    if found > len(MIGRATIONS):
        raise StorageError(
            f"{name} is from a newer release of sigedge "
            f"(format {found}; this one reads up to {len(MIGRATIONS)}): upgrade sigedge"
        )
    return found


@contextmanager
def failures_explained(home: Path) -> Iterator[None]:
    """Say in one line why the home folder or its database cannot be used."""
    try:
        yield
    except FileExistsError as error:
        raise StorageError(f"cannot use the database in {home}: it is not a folder") from error
    except OSError as error:
        kind = DiskFullError if error.errno == errno.ENOSPC else StorageError
        raise kind(f"cannot use the database in {home}: {error.strerror}") from error
    except sqlite3.DatabaseError as error:
        if str(error).startswith(UNDECODABLE):  # it goes on to quote the text, which may be a name
            raise DamagedError(f"the database in {home} holds damaged text; {WAY_BACK}") from None
        cause = f"cannot use the database in {home}: {error}"
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            raise DamagedError(f"{cause}; {WAY_BACK}") from error
        may_be_full = code in (sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN)
        is_full = code == sqlite3.SQLITE_FULL or (may_be_full and not shutil.disk_usage(home).free)
        raise (DiskFullError if is_full else StorageError)(cause) from error
