"""Which sheets have not come back. Until they do, their candidates only seem absent."""

import json
from dataclasses import dataclass

from sqlite_utils import Database

from sigedge.exams import candidates, printing
from sigedge.exams.candidates import Candidate
from sigedge.store import events, log
from sigedge.store.changes import Changes


@dataclass(frozen=True)
class Missing:
    pages: list[int]  # of the product's own sheets
    candidates: list[Candidate]  # who is on no page that has been read, in order of seat


def note_as_read(changes: Changes, sitting: str, printed: str | None, keys: list[str]) -> bool:
    """`keys` are the page's candidates'. Says whether it had been read before."""
    query = "SELECT 1 FROM sheets_read WHERE sitting = ? AND printing IS ? AND candidates = ?"
    before = changes.db.execute(query, [sitting, printed, log.canonical(keys)]).fetchone()
    changes.record(log.new_key(), events.SheetRead(sitting=sitting, printing=printed, candidates=keys))
    return before is not None


def missing(db: Database, sitting: str) -> Missing | None:
    """None where no sheet has been read, or every candidate's has."""
    read = db.execute("SELECT printing, candidates FROM sheets_read WHERE sitting = ?", [sitting]).fetchall()
    seen = candidates.by_keys(db, (key for _, keys in read for key in json.loads(keys)))
    seen_ids = {each.person_id for each in seen.values()}
    unseen = {
        each.person_id: each
        for each in candidates.listed(db, sitting)
        if read and each.person_id not in seen_ids
    }
    if not unseen:
        return None
    pages = set()
    for key in {key for key, _ in read if key}:
        if printed := printing.lookup(db, key):
            on_sheets = candidates.by_keys(db, printed.candidates)
            wanted = {key for key, each in on_sheets.items() if each.person_id in unseen}
            pages |= {number for number, keys in printed.pages().items() if wanted.intersection(keys)}
    return Missing(sorted(pages), list(unseen.values()))
