"""Copies of the database in the home folder: local backups, and putting a copy in the case base's place.

They lie on the same encrypted volume as the case base, and an erasure reaches them at once.
"""

import hashlib
import itertools
import json
import os
import secrets
import sqlite3
from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from sqlite_utils import Database

from sigedge.audit import chain
from sigedge.capture.sources.choice import choose_source
from sigedge.errors import DamagedError, InvalidInputError, StorageError
from sigedge.files import UNFINISHED, flush, locked, put_in_place
from sigedge.language import N_, _
from sigedge.store import erasure, events, identity, log, sweeping
from sigedge.store.changes import Changes
from sigedge.store.database import (
    BACKUPS,
    FILE_NAME,
    connect,
    delete_copy,
    failures_explained,
    format_of,
    local_backups,
    make_home,
    migrate,
    replaced_copies,
)
from sigedge.store.locks import between_syncs
from sigedge.store.registry import Payload
from sigedge.store.settings import SOURCE
from sigedge.sync import authority

CLEARED_AWAY = N_("an erasure or the daily upkeep cleared the unfinished copy away: try again")


@dataclass(frozen=True)
class LocalCopy:
    file: Path
    size: int
    entries: int = 0
    until: datetime | None = None  # of its last entry, since an erasure changes the file's date


@dataclass(frozen=True)
class OpenCopy:
    """To verify a copy as the case base is verified."""

    db: Database

    def reading(self) -> AbstractContextManager[Database]:
        return self.db.atomic()


def described(file: Path) -> LocalCopy:
    size = 0
    with suppress(OSError, sqlite3.DatabaseError, ValueError, TypeError):
        size = file.stat().st_size
        if file.suffix == ".sqlite":
            with connect(file) as db:
                entries, time = db.execute(
                    "SELECT position, time FROM events ORDER BY position DESC"
                ).fetchone()
            return LocalCopy(file, size, entries, datetime.fromisoformat(time))
    return LocalCopy(file, size)


def readable(home: Path) -> list[LocalCopy]:
    """The local backups that open, the latest first."""
    return [backup for backup in map(described, local_backups(home)) if backup.until]


def latest(home: Path) -> Path | None:
    return next(iter(local_backups(home)), None)


def take(home: Path, sparing: Collection[Path] | None = None) -> Path:
    """Once it has read back whole, the others go but for those spared: by default, the latest intact one."""
    with failures_explained(home), scratch(home) as staged:
        copy(home / FILE_NAME, staged)
        require_sound(staged, _("the database in %(home)s", home=home))
        _require_on_the_disk(staged)
        if sparing is None:
            sparing = list(itertools.islice(filter(is_intact, local_backups(home)), 1))
        with locked(home):
            with connect(staged) as db:  # somebody may have been erased while it was being made
                sweeping.sweep_copy(db, sweeping.ledger(home))
            earlier = local_backups(home)
            put_in_place(staged, backup := _unused(home, "{}.sqlite", int(earlier[0].stem) if earlier else 0))
            for old in set(earlier) - set(sparing):
                delete_copy(old)
        return backup


def _require_on_the_disk(file: Path) -> None:
    """A worn card takes a write without complaint, and gives something else back."""
    with file.open("rb") as opened:
        written = hashlib.file_digest(opened, "sha256").digest()
        os.fsync(opened.fileno())
        os.posix_fadvise(opened.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
        opened.seek(0)
        if hashlib.file_digest(opened, "sha256").digest() != written:
            raise StorageError("the new backup did not read back as it was written: replace the card or disk")


def _unused(home: Path, pattern: str, after: int) -> Path:
    names = (home / BACKUPS / pattern.format(number) for number in itertools.count(after + 1))
    return next(file for file in names if not os.path.lexists(file))


@contextmanager
def scratch(home: Path) -> Iterator[Path]:
    """An empty private file. It lies among the backups, where an erasure deletes one that a crash left."""
    make_home(home)
    (home / BACKUPS).mkdir(mode=0o700, exist_ok=True)
    path = home / BACKUPS / (secrets.token_hex(8) + UNFINISHED)
    path.touch(mode=0o600)
    try:
        yield path
    except (OSError, sqlite3.OperationalError) as error:
        if path.exists():
            raise
        raise StorageError(CLEARED_AWAY) from error
    finally:
        for part in path.parent.glob(f"{path.name}*"):
            part.unlink(missing_ok=True)


def copy(source: Path, target: Path) -> None:
    """As it was at one moment, in a file that needs no journal beside it."""
    with connect(source) as original, connect(target) as duplicate:
        original.conn.backup(duplicate.conn)
        duplicate.disable_wal()


def require_sound(path: Path, name: str) -> None:
    with connect(path) as db:
        if not format_of(db, name) or not _reads_whole(db):
            raise DamagedError(_("%(name)s is damaged", name=name))


def is_intact(file: Path) -> bool:
    """Whether every page of it reads as SQLite wrote it. A failed upgrade leaves one in a newer format."""
    with suppress(OSError, sqlite3.DatabaseError, ValueError), if_there(file) as db:
        return bool(db.execute("PRAGMA user_version").fetchone()[0]) and _reads_whole(db)
    return False


def _reads_whole(db: Database) -> bool:
    return bool(db.execute("PRAGMA quick_check(1)").fetchone() == ("ok",))


def stage(backup: Path, staged: Path) -> bool:
    """Copy a backup and migrate the copy. Whether its records verify, leaving pictures aside."""
    with failures_explained(home := staged.parents[1]):
        if not is_intact(backup):
            return False
        copy(backup, staged)
        with suppress(sqlite3.IntegrityError, ValueError, TypeError), connect(staged) as db:
            try:
                if db.execute("PRAGMA integrity_check(1)").fetchone() != ("ok",):
                    return False
                migrate(db, format_of(db, _("the local backup %(backup)s", backup=backup)))
                return not any(chain.record_faults(OpenCopy(db), sweeping.ledger(home)))
            except sqlite3.DatabaseError as error:
                if getattr(error, "sqlite_errorcode", 0) & 0xFF in (
                    sqlite3.SQLITE_FULL,
                    sqlite3.SQLITE_IOERR,
                ):
                    raise
    return False


def recover(home: Path, backup: Path | None = None) -> None:
    """Exactly as it was, after an upgrade has failed. The older release can open it."""
    if not (backup := backup or latest(home)):
        raise StorageError(_("there is no local backup in %(home)s", home=home))
    with failures_explained(home), scratch(home) as staged:
        copy(backup, staged)
        require_sound(staged, _("the local backup %(backup)s", backup=backup))
        if kept := install(home, staged, "upgrade", lambda db: events.BackupRecovered()):
            delete_copy(kept)


def install(
    home: Path, staged: Path, actor: str, prepare: Callable[[Database], Payload], *, is_another: bool = False
) -> Path | None:
    """All at once. Programs that have the case base open follow at their next call. Returns where it is kept.

    `prepare` has the copy while nothing can change the case base, and gives the event to record.
    If the copy `is_another` than a local backup, those are put aside too, since they are not of it.
    """
    live = home / FILE_NAME
    is_sound = is_intact(live)
    with between_syncs(home), locked(home):
        with connect(staged) as db:
            continues = _continues(live, db)
            event = prepare(db)
            sweeping.sweep_copy(db, sweeping.ledger(home))
            _keep_revocations(live, db)
            if not continues:
                identity.give_up(db)
            with db.atomic():
                if is_sound and is_another:
                    with connect(live) as replaced:
                        authority.carry_over(Changes(db, actor), replaced)
                Changes(db, actor).record("backup", event)
                Changes(db, actor).announce_erasures(erasure.subjects(db))
            source, is_worth_keeping = logged_settings(db).get(SOURCE.name), is_in_use(home)
            db.enable_wal()
        for backup in reversed(local_backups(home)) if is_another else ():
            backup.rename(_place_aside(home, ".sqlite"))
        kept = _put_aside(live, _place_aside(home, ".damaged")) if is_worth_keeping else None
        for suffix in ("-wal", "-shm"):
            live.with_name(live.name + suffix).unlink(missing_ok=True)
        flush(home)  # the old journal must be gone before the new file can be found beside it
        put_in_place(staged, live)
        if kept and is_sound:  # only now: under this name it is opened, and so must not be the case base too
            kept = kept.rename(kept.with_suffix(".sqlite"))
        if source:
            with suppress(InvalidInputError):  # one that a later release knows
                choose_source(home, source)
        return kept


def is_in_use(home: Path) -> bool:
    """Whether there is a case base with something in it, or a damaged one."""
    live = home / FILE_NAME
    if not live.exists() or not live.stat().st_size:
        return Path(f"{live}-wal").exists()
    with suppress(sqlite3.DatabaseError), connect(live) as db:
        return db.execute("SELECT 1 FROM events").fetchone() is not None
    return True


def entries_beyond(home: Path, copied: Database) -> int:
    """How many the case base has that a copy lacks, other than those of making backups and signing in."""
    query = """
        SELECT count(*) FROM events WHERE device = ? AND counter > ? AND kind NOT IN (?, ?, ?)
    """
    routine = events.BackupMade.kind, events.SignedIn.kind, events.SignedOut.kind
    with suppress(sqlite3.DatabaseError), if_there(home / FILE_NAME) as db:
        ends = [(each, log.head(copied, each)[0]) for (each,) in db.execute("SELECT device FROM chains")]
        return sum(db.execute(query, [*end, *routine]).fetchone()[0] for end in ends)
    return 0


def logged_settings(db: Database) -> dict[str, str]:
    """As this device last set them."""
    query = "SELECT subject, detail FROM events WHERE kind = ? AND +device IN (SELECT device FROM identities)"
    rows = db.execute(f"{query} ORDER BY rank", [events.SettingChanged.kind])
    return {name: json.loads(detail)["value"] for name, detail in rows}


def _keep_revocations(live: Path, copied: Database) -> None:
    """Going back must not open sticks to a device revoked since, nor forget which files were erased."""
    with suppress(sqlite3.DatabaseError), if_there(live) as db, copied.atomic():
        fleet = "SELECT id FROM fleet"
        if db.execute(fleet).fetchall() == copied.execute(fleet).fetchall():
            copied.conn.executemany(
                "INSERT OR IGNORE INTO roll VALUES (?, ?)", db.execute("SELECT * FROM roll")
            )
            erasure.forget_specimens(
                copied, (key for (key,) in db.execute("SELECT key FROM erased_specimens"))
            )


def _continues(live: Path, copied: Database) -> bool:
    """Whether this device has signed nothing since the copy was made, so that its chain cannot fork."""
    device = identity.peek(copied) or ""
    with suppress(sqlite3.DatabaseError), if_there(live) as db:
        return identity.peek(db) == device and log.head(db, device) == log.head(copied, device)
    return False


def _place_aside(home: Path, suffix: str) -> Path:
    last = max((int(file.stem.partition("-")[2] or 0) for file in replaced_copies(home)), default=0)
    return _unused(home, "replaced-{}" + suffix, last)


def _put_aside(live: Path, kept: Path) -> Path:
    """With its journal, if that could not be emptied into it."""
    with suppress(sqlite3.DatabaseError), if_there(live) as db:
        if db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
            raise StorageError("another program is reading the database: try again when it has finished")
    live.touch(mode=0o600)
    os.link(live, kept)
    with suppress(FileNotFoundError):
        if Path(f"{live}-wal").stat().st_size:
            os.link(f"{live}-wal", f"{kept}-wal")
    return kept


def if_there(live: Path) -> Database:
    """SQLite would delete the journal of an emptied file, and it may hold the last good pages."""
    if not live.exists() or not live.stat().st_size:
        raise sqlite3.DatabaseError("it has gone")
    return connect(live)
