"""Carry erasures beyond the tables: to the local backups, the ledger and the write-ahead log.

The ledger lists the erased subjects outside the database, so that no older copy can bring them back.
"""

import os
import re
import shutil
import sqlite3
from pathlib import Path

from sqlite_utils import Database

from sigedge import files
from sigedge.errors import StorageError
from sigedge.store import aliases, erasure, records
from sigedge.store.changes import Changes
from sigedge.store.database import (
    BACKUPS,
    LEDGER,
    Store,
    connect,
    delete_copy,
    local_backups,
    replaced_copies,
    unfinished_copies,
)

_LINE = 33  # bytes: a key and its newline
_UNFINISHED = b"journal\n"  # ends the ledger until the copies are swept and the write-ahead log is emptied
_NO_ROOM = 10**5  # bytes, below which any failure may be the disk's


class UnsweptError(StorageError):
    """The erasure stands, and no recovery can undo it, but a local backup has yet to be cleaned."""


def is_due(store: Store) -> bool:
    """Whether a sweep was interrupted, or the database is older than the ledger."""
    with store.reading() as db:
        return bool(db.table("erased").count != (store.home / LEDGER).stat().st_size // _LINE)


def catch_up(db: Database, home: Path) -> None:
    """Erase again whoever an older copy of the database has brought back."""
    for subject in sorted(ledger(home) - erasure.subjects(db)):
        Changes(db, "recovery").erase(subject, specimens=_specimens_of(db, subject))


def sweep(store: Store) -> None:
    with store.sole_writer():
        with store.reading() as db:
            erased = erasure.subjects(db)
            fresh = erased - ledger(store.home)
            is_routine = all(erasure.is_routine(db, each) for each in fresh)
        if is_routine and not _is_unfinished(store.home):  # that is no reason to delete any copy
            if fresh:
                _sweep_copies(store.home, erased, is_erasure=False)
                store.scrub(wait=False)
            _write_ledger(store.home, erased, b"")
            return
        are_swept = _sweep_copies(store.home, erased, is_erasure=True)
        _write_ledger(store.home, erased, _UNFINISHED)
        if not store.scrub(wait=True):
            raise StorageError(
                "erased, but a copy stays in the journal while another program reads the database: the "
                "next command after that removes it"
            )
        if not are_swept:
            raise UnsweptError(
                "erased, but not yet from a local backup, because the disk is full or the backup is in use: "
                "the next command after that finishes it"
            )
        _mark_finished(store.home)


def finish_if_due(store: Store) -> None:
    """What a sweep had to leave, if it can be done by now."""
    if _is_unfinished(store.home):
        with store.sole_writer():
            if _sweep_copies(store.home, ledger(store.home), is_erasure=True) & store.scrub(wait=False):
                _mark_finished(store.home)


def tidy(store: Store) -> None:
    """Clear away what a crash has left, and sweep any copy that has been put among the backups."""
    with store.sole_writer():
        for copy in unfinished_copies(store.home):
            copy.unlink(missing_ok=True)
        _sweep_copies(store.home, ledger(store.home), is_erasure=False)


def _write_ledger(home: Path, erased: set[str], ending: bytes) -> None:
    files.write(home / LEDGER, "".join(f"{subject}\n" for subject in sorted(erased)).encode() + ending)


def _is_unfinished(home: Path) -> bool:
    return bool((home / LEDGER).stat().st_size % _LINE)


def _mark_finished(home: Path) -> None:
    os.truncate(home / LEDGER, (home / LEDGER).stat().st_size // _LINE * _LINE)


def ledger(home: Path) -> set[str]:
    text = (home / LEDGER).read_text(encoding="ascii", errors="ignore") if (home / LEDGER).exists() else ""
    return set(re.findall(r"[0-9a-f]{32}", text))


def sweep_copy(db: Database, erased: set[str]) -> None:
    """In the copy's own format, because an older release may have to open it."""
    with db.atomic():
        for subject in erased - erasure.subjects(db):
            erasure.forget_specimens(db, _specimens_of(db, subject))
            erasure.forget(db, subject)
            db.execute("UPDATE feature_statistics SET fences = NULL, learned_at_case = 0")


def _specimens_of(db: Database, subject: str) -> list[str]:
    return records.unshared_specimens(db, aliases.resolve(db, subject))


def _sweep_copies(home: Path, erased: set[str], *, is_erasure: bool) -> bool:
    """False if one must wait. An erasure deletes those of our own that are unfinished or damaged."""
    ours, are_swept = {*local_backups(home), *replaced_copies(home)}, True
    for copy in unfinished_copies(home) if is_erasure else ():
        copy.unlink(missing_ok=True)
    damaged = {copy for copy in ours if copy.suffix != ".sqlite"}
    for copy in filter(Path.is_file, (home / BACKUPS).glob("*.sqlite")):
        try:
            are_swept &= _sweep_file(copy, erased) or copy not in ours
        except (sqlite3.DatabaseError, TypeError, ValueError):
            damaged |= {copy} & ours
    for copy in damaged if is_erasure else ():
        delete_copy(copy)
    return are_swept


def _sweep_file(copy: Path, erased: set[str]) -> bool:
    """With no room for a journal it does without one, which risks this copy if the power goes meanwhile."""
    for pragma in ("journal_mode", "journal_mode = MEMORY"):
        try:
            with connect(copy) as db:
                db.execute(f"PRAGMA {pragma}")
                sweep_copy(db, erased)
                return not db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
        except sqlite3.OperationalError as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if code == sqlite3.SQLITE_BUSY:
                return False
            if code != sqlite3.SQLITE_FULL and shutil.disk_usage(copy).free > _NO_ROOM:
                raise
    return False
