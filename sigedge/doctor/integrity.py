"""SQLite's own check of every page and index.

It is one long read. That holds up no check or enrolment, but an erasure cannot empty the write-ahead log
until the read ends. So it gives way to an erasure, and begins again.
"""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager

from sqlite_utils import Database

from sigedge.store.database import LEDGER, MIGRATIONS, Store

_GLANCE_SECONDS = 0.1


def faults(store: Store) -> list[str]:
    """The lines name pages, tables and row numbers, never what a row holds."""
    while True:
        with store.sole_writer():  # so no erasure is half-way
            stamp = _ledger_stamp(store)
        with store.reading() as db, _giving_way(store, db, stamp) as gave_way:
            try:
                found = _check(db)
            except sqlite3.OperationalError:
                if not gave_way.is_set():
                    raise
        if not gave_way.is_set():
            return found


def _check(db: Database) -> list[str]:
    if changed := _changed_definitions(db):
        return [f"the definition of {name} is missing or has changed" for name in changed]
    reports = [report for (report,) in db.execute("PRAGMA integrity_check") if report != "ok"]
    lines = [line for report in reports for line in report.splitlines() if not line.startswith("***")]
    orphans = db.execute('SELECT "table", count(*), parent FROM pragma_foreign_key_check GROUP BY 1, 3')
    return lines + [f"{count} rows of {table} have no row in {parent}" for table, count, parent in orphans]


def _changed_definitions(db: Database) -> list[str]:
    """SQLite accepts any schema that it can parse."""
    query = "SELECT CAST(name AS BLOB), CAST(sql AS BLOB) FROM sqlite_master"
    with closing(sqlite3.connect(":memory:")) as fresh:
        for migration in MIGRATIONS:
            fresh.executescript(migration.read_text(encoding="utf-8"))
        return sorted(name.decode() for name, _ in set(fresh.execute(query)) - set(db.execute(query)))


@contextmanager
def _giving_way(store: Store, db: Database, stamp: tuple[int, int]) -> Iterator[threading.Event]:
    done, gave_way = threading.Event(), threading.Event()

    def watch() -> None:
        while not done.wait(_GLANCE_SECONDS):
            if _ledger_stamp(store) != stamp:
                gave_way.set()
                db.conn.interrupt()

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield gave_way
    finally:
        done.set()
        watcher.join()


def _ledger_stamp(store: Store) -> tuple[int, int]:
    """An erasure writes the ledger just before it empties the log."""
    status = (store.home / LEDGER).stat()
    return status.st_ino, status.st_mtime_ns
