"""The tables say what the log says: replay it into a scratch database, some subjects at a time."""

import sqlite3
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, suppress
from typing import Any

from sqlite_utils import Database

from sigedge.store import events, log, projection
from sigedge.store.database import Readable, reading_leniently

EVENTS_AT_ONCE = 2000
_BEYOND_ALL = b"\xff" * 64  # SQLite sorts blobs after text

Span = tuple[Any, Any]  # of subjects: from the first, and before the second


def faults(store: Readable) -> Iterator[str]:
    differing: Counter[str] = Counter()
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as connection:
        scratch = Database(connection, execute_plugins=False)
        with store.reading() as db:
            tables = dict(db.execute("SELECT table_name, subject_column FROM kinds"))
            _copy_schema(db, scratch, list(tables))
        for span in _spans(store):
            with reading_leniently(store) as db:
                connection.execute("BEGIN")
                _replay(db, scratch, span)
                differing.update({name: _differing(db, scratch, name, tables[name], span) for name in tables})
                connection.execute("ROLLBACK")
    for table, count in (+differing).items():
        yield f"the table '{table}' disagrees with the log about {count} of its records"
    yield from _changed_settings(store)


def _copy_schema(db: Database, scratch: Database, tables: list[str]) -> None:
    for table in ("kinds", *tables):
        scratch.execute(db.table(table).schema)
    scratch.conn.executemany("INSERT INTO kinds VALUES (?, ?, ?, ?)", db.execute("SELECT * FROM kinds"))


def _spans(store: Readable) -> Iterator[Span]:
    query = "SELECT subject FROM events WHERE subject > ? AND subject < x'' ORDER BY subject LIMIT 1 OFFSET ?"
    start = ""
    while True:
        with reading_leniently(store) as db:
            row = db.execute(query, [start, EVENTS_AT_ONCE]).fetchone()
        if row is None or row[0] <= start:
            break
        yield start, row[0]
        start = row[0]
    yield start, _BEYOND_ALL


def _replay(db: Database, scratch: Database, span: Span) -> None:
    people = dict(db.execute("SELECT alias, person FROM aliases WHERE person >= ? AND person < ?", span))
    for position, entry in log.projected_between(db, *span):
        # An entry too damaged to follow has been reported already, and here its rows will differ.
        with suppress(ValueError, TypeError, sqlite3.DatabaseError):
            projection.apply(scratch, position, entry, people.get(entry.event.subject, entry.event.subject))


def _differing(db: Database, scratch: Database, table: str, column: str, span: Span) -> int:
    """How many subjects' rows differ. An erasure takes more rows away than its blanks account for."""
    query = f'SELECT "{column}", * FROM {table} WHERE "{column}" >= ? AND "{column}" < ?'
    held, logged = set(db.execute(query, span)), set(scratch.execute(query, span))
    if held == logged:
        return 0
    erased = {
        row[0] for row in db.execute("SELECT subject FROM erased WHERE subject >= ? AND subject < ?", span)
    }
    return len({row[0] for row in held - logged} | {row[0] for row in logged - held} - erased)


def _changed_settings(store: Readable) -> Iterator[str]:
    query = """
        SELECT subject, detail, value, max(position) FROM events LEFT JOIN settings ON name = subject
        WHERE kind = ? AND +device IN (SELECT device FROM identities)
            AND subject != 'source'  -- which is kept in a file, for the capture daemon
        GROUP BY subject
    """
    with reading_leniently(store) as db:
        rows = db.execute(query, [events.SettingChanged.kind]).fetchall()
    for name, detail, value, _ in rows:
        if detail != log.canonical({"value": str(value)}):
            yield f"the setting {name!r} is not as it was last set"
