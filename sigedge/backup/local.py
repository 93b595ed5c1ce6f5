"""Copies of the database in the home folder: local backups, and putting a copy in the case base's place.

They lie on the same encrypted volume as the case base, and an erasure reaches them at once.
"""

import os
import secrets
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from sqlite_utils import Database

from sigedge.errors import DamagedError, StorageError
from sigedge.files import UNFINISHED, flush, locked, put_in_place
from sigedge.store import erasure, events, identity, log, sweeping
from sigedge.store.changes import Changes
from sigedge.store.database import (
    BACKUPS,
    FILE_NAME,
    connect,
    failures_explained,
    format_of,
    local_backups,
    make_home,
)
from sigedge.store.locks import between_syncs
from sigedge.store.registry import Payload

KEPT = 2
REPLACED = "replaced.old"
CLEARED_AWAY = "an erasure or the daily upkeep cleared the unfinished copy away: try again"


@dataclass(frozen=True)
class LocalBackup:
    file: Path
    entries: int
    until: datetime  # the time of its last entry; the file's date would not say, as an erasure rewrites it


def readable(home: Path) -> list[LocalBackup]:
    """The latest first."""
    return [backup for file in local_backups(home) if (backup := _opened(file))]


def _opened(file: Path) -> LocalBackup | None:
    try:
        with connect(file) as db:
            last = db.execute("SELECT position, time FROM events ORDER BY position DESC").fetchone()
        return last and LocalBackup(file, last[0], datetime.fromisoformat(last[1]))
    except (sqlite3.DatabaseError, ValueError, TypeError):
        return None


def take(home: Path) -> Path:
    """A damaged case base is refused, so it never pushes a good backup out."""
    with failures_explained(home), scratch(home) as staged:
        copy(home / FILE_NAME, staged)
        require_sound(staged, f"the case base in {home}")
        with locked(home):
            with connect(staged) as db:  # somebody may have been erased while it was being made
                sweeping.sweep_copy(db, sweeping.ledger(home))
            earlier = local_backups(home)
            backup = staged.with_name(f"{int(earlier[0].stem) + 1 if earlier else 1}.sqlite")
            put_in_place(staged, backup)
            for old in earlier[KEPT - 1 :]:
                old.unlink()
        return backup


def latest(home: Path) -> Path | None:
    return next(iter(local_backups(home)), None)


def recover(home: Path, backup: Path | None = None, *, actor: str = "upgrade") -> None:
    """Go back to a backup, by default the latest. It is not migrated, so an older release can open it."""
    if not (backup := backup or latest(home)):
        raise StorageError(f"there is no local backup in {home}: use 'sigedge restore' with a backup file")
    with failures_explained(home), scratch(home) as staged:
        copy(backup, staged)
        require_sound(staged, f"the local backup {backup}")
        install(home, staged, events.BackupRecovered(), actor)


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
        if not format_of(db, name) or db.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
            raise DamagedError(f"{name} is damaged")


def install(home: Path, staged: Path, event: Payload, actor: str) -> None:
    """All at once, with this event. Programs that have it open follow at their next call."""
    live = home / FILE_NAME
    with between_syncs(home), locked(home):
        with connect(staged) as db:
            sweeping.sweep_copy(db, sweeping.ledger(home))
            _carry_over(live, db)
            if not _continues(live, db):
                identity.give_up(db)
            with db.atomic():
                Changes(db, actor).record("backup", event)
                Changes(db, actor).announce_erasures(erasure.subjects(db))
            db.enable_wal()
        if live.exists():
            _put_by(live, home / BACKUPS / REPLACED)
        for suffix in ("-wal", "-shm"):
            live.with_name(live.name + suffix).unlink(missing_ok=True)
        flush(home)  # the old journal must be gone before the new file can be found beside it
        put_in_place(staged, live)


def _carry_over(live: Path, copied: Database) -> None:
    """Going back must not open sticks to a device revoked since, nor forget which files were erased."""
    with suppress(sqlite3.DatabaseError), connect(live) as db, copied.atomic():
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
    with suppress(sqlite3.DatabaseError), connect(live) as db:
        return identity.peek(db) == device and log.head(db, device) == log.head(copied, device)
    return False


def _put_by(live: Path, kept: Path) -> None:
    with suppress(sqlite3.DatabaseError), connect(live) as db:
        if db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
            raise StorageError("another program is reading the case base: try again when it has finished")
    kept.unlink(missing_ok=True)
    os.link(live, kept)
