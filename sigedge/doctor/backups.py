"""How far the local backups reach. A file's date would not say: an erasure rewrites them."""

import sqlite3
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

from sigedge.backup import local
from sigedge.doctor.finding import Finding, Level, Topic
from sigedge.language import N_
from sigedge.store import clock
from sigedge.store.database import Store, connect

_LONGEST_UNCOVERED = timedelta(days=3)


@dataclass(frozen=True)
class Backup:
    file: Path
    entries: int
    until: datetime  # the time of its last entry


def readable(home: Path) -> list[Backup]:
    """The latest first."""
    return [backup for file in local.available(home) if (backup := _opened(file))]


def finding(store: Store) -> Finding:
    advice = N_("An admin can press Back up now on the Status page, or run 'sigedge maintain'.")
    if not (backups := readable(store.home)):
        return Finding(Topic.BACKUP, Level.WARNING, N_("There is no local backup."), advice)
    latest = backups[0]
    values = {"until": f"{latest.until.astimezone():%Y-%m-%d %H:%M}"}
    overdue = (clock.now() - _LONGEST_UNCOVERED).isoformat(timespec="seconds")
    with store.reading() as db:
        query = "SELECT 1 FROM events JOIN identities USING (device) WHERE position = ? AND time < ?"
        is_stale = db.execute(query, [latest.entries + 1, overdue]).fetchone()
    if is_stale:
        summary = N_("The local backup holds nothing after %(until)s.")
        return Finding(Topic.BACKUP, Level.WARNING, summary, advice, values=values)
    return Finding(Topic.BACKUP, Level.OK, N_("The local backup reaches to %(until)s."), values=values)


def _opened(file: Path) -> Backup | None:
    try:
        with connect(file) as db:
            last = db.execute("SELECT position, time FROM events ORDER BY position DESC").fetchone()
        return last and Backup(file, last[0], datetime.fromisoformat(last[1]))
    except (sqlite3.DatabaseError, ValueError, TypeError):
        return None
