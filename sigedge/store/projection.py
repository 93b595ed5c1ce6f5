"""From events to tables, by the rules that each migration lists in `kinds`.

An event writes its fields into the columns of the same names, in a row that belongs to its subject:

    add     inserts the row, unless one with that primary key is there
    put     inserts or replaces it
    edit    changes the given fields, if the row is there
    remove  deletes it

`add` and `put` also fill any column named event, device, rank, actor, time or clock_in_doubt, and a column
NAME_folded follows NAME. A subject's rows depend on its own events alone, taken in order of rank, so devices
that hold the same events hold the same tables.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import NamedTuple

from sqlite_utils import Database

from sigedge.store import aliases, log
from sigedge.store.log import Entry
from sigedge.text import folded

_ENVELOPE = ("device", "rank", "actor", "time", "clock_in_doubt")
_HOLDING = """
    SELECT DISTINCT subject FROM events LEFT JOIN personal ON event = position
    WHERE kind = ?1 AND (?2 IS NULL OR instr(detail || coalesce(content, ''), '"' || ?2 || '":'))
"""


class _Rule(NamedTuple):
    action: str
    table: str
    subject_column: str
    columns: tuple[str, ...]
    primary_key: tuple[str, ...]


def apply(db: Database, position: int, entry: Entry, subject: str) -> None:
    """Follow one event, which ranks above all of its subject's others."""
    if entry.is_blanked or not (rule := _rules(db).get(entry.event.kind)):
        return
    fields, event = entry.fields(), entry.event
    if rule.action in ("add", "put"):
        fields = {"event": position, **{name: getattr(event, name) for name in _ENVELOPE}, **fields}
    fields[rule.subject_column] = subject
    statement, copied, to_fold = _statement(rule, tuple(fields))
    row = {
        name: log.canonical(value) if type(value := fields[name]) in (list, dict) else value
        for name in copied
    }
    for name in to_fold:
        row[f"{name}_folded"] = fields[name] and folded(fields[name])
    db.execute(statement, row)


@lru_cache(maxsize=256)
def _statement(rule: _Rule, fields: tuple[str, ...]) -> tuple[str, list[str], list[str]]:
    """With the fields that it takes as they are, and those that it takes folded."""
    copied = [column for column in rule.columns if column in fields]
    to_fold = [name for name in fields if f"{name}_folded" in set(rule.columns) - set(fields)]
    columns = copied + [f"{name}_folded" for name in to_fold]
    found_by = " AND ".join(f'"{column}" = :{column}' for column in rule.primary_key)
    if rule.action == "remove":
        return f"DELETE FROM {rule.table} WHERE {found_by}", copied, to_fold
    if rule.action == "edit":
        changed = ", ".join(f'"{column}" = :{column}' for column in columns)
        return f"UPDATE {rule.table} SET {changed} WHERE {found_by}", copied, to_fold
    names, values = ", ".join(f'"{each}"' for each in columns), ", ".join(f":{each}" for each in columns)
    verb, unless = ("REPLACE", "") if rule.action == "put" else ("INSERT", "ON CONFLICT DO NOTHING")
    return f"{verb} INTO {rule.table} ({names}) VALUES ({values}) {unless}", copied, to_fold


def follow(db: Database, subject: str, arrivals: list[tuple[int, Entry]]) -> None:
    """Follow events that one other device made about a subject, given in order with their positions."""
    arrivals = [(position, entry) for position, entry in arrivals if entry.event.kind in _rules(db)]
    if not arrivals or is_erased(db, subject):
        return
    start, first = arrivals[0]
    later = "SELECT 1 FROM events WHERE subject = ? AND position < ? AND rank >= ?"
    if aliases.group(db, subject)[1:] or db.execute(later, [subject, start, first.event.rank]).fetchone():
        replay(db, subject)
    else:
        for position, entry in arrivals:
            apply(db, position, entry, subject)


def replay(db: Database, subject: str) -> None:
    """Work a subject's rows out afresh, after events have arrived out of order or been set aside."""
    group = aliases.group(db, subject)
    for key in group:
        clear(db, key)
    if is_erased(db, subject):
        return
    for position, entry in list(log.projected_about(db, group)):
        apply(db, position, entry, group[0])


@contextmanager
def replaying_what_is_new(db: Database) -> Iterator[None]:
    """Around migrations. A later release may have sent events, or fields, for which there was no column."""
    before = _read_rules(db)
    yield
    _rules.cache_clear()
    subjects = set()
    for kind, rule in _rules(db).items():
        known = before[kind].columns if kind in before else None
        for column in [None] if known is None else set(rule.columns) - set(known):
            subjects |= {aliases.resolve(db, each) for (each,) in db.execute(_HOLDING, [kind, column])}
    for subject in subjects:
        replay(db, subject)
        db.execute("INSERT OR IGNORE INTO unmeasured SELECT key FROM people WHERE key = ?", [subject])


def is_erased(db: Database, subject: str) -> bool:
    """An erased subject has no rows, whatever still arrives about it."""
    return db.execute("SELECT 1 FROM erased WHERE subject = ?", [subject]).fetchone() is not None


def clear(db: Database, subject: str) -> None:
    for table, column in {(rule.table, rule.subject_column) for rule in _rules(db).values()}:
        db.execute(f'DELETE FROM {table} WHERE "{column}" = ?', [subject])


@lru_cache(maxsize=16)
def _rules(db: Database) -> dict[str, _Rule]:
    return _read_rules(db)


def _read_rules(db: Database) -> dict[str, _Rule]:
    rules = {}
    for kind, action, table, subject_column in db.execute("SELECT * FROM kinds").fetchall():
        columns = db.execute("SELECT name, pk FROM pragma_table_info(?)", [table]).fetchall()
        names, key = [name for name, _ in columns], [name for name, in_key in columns if in_key]
        rules[kind] = _Rule(action, table, subject_column, tuple(names), tuple(key))
    return rules
