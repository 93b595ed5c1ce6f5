"""Carry erasures beyond the tables: to the local backups, the ledger and the write-ahead log.

The ledger lists the erased subjects outside the database, so that no older copy can bring them back.
"""

import os
import re
import sqlite3
from contextlib import suppress
from pathlib import Path

from sqlite_utils import Database

from sigedge.errors import StorageError
from sigedge.files import replacing
from sigedge.store import aliases, erasure, records
from sigedge.store.changes import Changes
from sigedge.store.database import BACKUPS, LEDGER, Store, connect

_LINE = 33  # bytes: a key and its newline
_UNSCRUBBED = b"journal\n"  # ends the ledger until the write-ahead log has been emptied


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
        _sweep_backups(store.home / BACKUPS, erased)
        with replacing(store.home / LEDGER) as file:
            file.write("".join(f"{subject}\n" for subject in sorted(erased)).encode() + _UNSCRUBBED)
        if not scrub_if_due(store, wait=True):
            raise StorageError(
                "erased, but a copy stays in the journal while another program reads the case base: "
                "the next command after that removes it"
            )


def scrub_if_due(store: Store, *, wait: bool = False) -> bool:
    """Whether the write-ahead log is now free of the erased."""
    file = store.home / LEDGER
    if file.stat().st_size % _LINE:
        with store.sole_writer():
            if not store.scrub(wait=wait):
                return False
            os.truncate(file, file.stat().st_size // _LINE * _LINE)
    return True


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


def _sweep_backups(folder: Path, erased: set[str]) -> None:
    """What cannot be cleaned is not kept: a damaged copy, an unfinished one, a replaced case base."""
    swept = set()
    for copy in folder.glob("*.sqlite"):
        with suppress(sqlite3.DatabaseError), connect(copy) as db:
            sweep_copy(db, erased)
            swept.add(copy)
    for other in set(folder.glob("*")) - swept:
        other.unlink(missing_ok=True)
