"""Attendance sheets: who was printed on which row, whatever becomes of the list, and which have come back."""

import hashlib
import json
from dataclasses import dataclass

from sqlite_utils import Database

from sigedge.errors import InvalidInputError, SheetError
from sigedge.exams import candidates, sittings
from sigedge.exams.candidates import ExamCandidate
from sigedge.exams.sittings import Sitting
from sigedge.exports import Document
from sigedge.forms.attendance import RowLabel, ScannedAttendance, SheetLayout, attendance_sheets
from sigedge.language import _
from sigedge.store import events, log
from sigedge.store.changes import Changes
from sigedge.store.log import canonical

_IN_CODE = 12  # characters of a printing's key, which keep the code coarse enough for a camera


@dataclass(frozen=True)
class Printing:
    key: str
    sitting: str
    layout: SheetLayout
    candidates: list[str]  # their keys

    def pages(self) -> dict[int, list[str]]:
        """The candidates' keys, by the page's number."""
        size = len(self.layout.rows)
        return {
            at // size + 1: self.candidates[at : at + size] for at in range(0, len(self.candidates), size)
        }


def sheets(db: Database, sitting: Sitting, layout: SheetLayout) -> Document:
    """A PDF, in order of seat. While the list stays the same, a reprinted page is the same page."""
    if not (listed := candidates.listed(db, sitting.key)):
        raise InvalidInputError(_("nobody is listed for %(sitting)s", sitting=sitting))
    printed = events.SheetsPrinted(
        sitting=sitting.key, layout=layout, candidates=[each.key for each in listed]
    )
    key = hashlib.sha256(canonical(vars(printed)).encode()).hexdigest()[:32]
    labels = [RowLabel(each.seat or "", each.name or "", each.person_id) for each in listed]
    pdf = attendance_sheets(key[:_IN_CODE], sitting.paper, f"{sitting.room}, {sitting.when}", labels, layout)
    return Document(sitting.file_name("Sheets", ".pdf"), pdf, [(key, printed)])


def recall(
    db: Database, page: ScannedAttendance, sitting: Sitting
) -> tuple[Printing, list[ExamCandidate | None]]:
    """A page's printing, and who is on each row unless erased. Raises NoSignatureError, saying why not."""
    printed = lookup(db, page.printing)
    meant = printed and sittings.lookup(db, printed.sitting)
    if not (printed and meant and (keys := printed.pages().get(page.number))):
        raise SheetError("This sheet was printed on another device. Sync with that one, and read it again.")
    # The sheets of a sitting that has been moved still serve the one that took its place.
    if meant.key != sitting.key and not (meant.removed and meant.paper == sitting.paper):
        raise SheetError(_("This sheet belongs to another sitting: %(meant)s.", meant=meant))
    known = candidates.by_keys(db, keys)
    return printed, [known.get(key) for key in keys]


def lookup(db: Database, key: str) -> Printing | None:
    """By its key, or as much of it as a code holds."""
    query = "SELECT key, sitting, layout, candidates FROM printings WHERE key BETWEEN ?1 AND ?1 || 'g'"
    row = db.execute(query, [key]).fetchone() if len(key) >= _IN_CODE else None
    return Printing(row[0], row[1], SheetLayout(row[2]), json.loads(row[3])) if row else None


@dataclass(frozen=True)
class MissingSheets:
    pages: list[int]  # of the product's own sheets
    candidates: list[ExamCandidate]  # who is on no page that has been read, in order of seat


def note_as_read(changes: Changes, sitting: str, printed: str | None, keys: list[str]) -> bool:
    """`keys` are the page's candidates'. Says whether it had been read before."""
    query = "SELECT 1 FROM sheets_read WHERE sitting = ? AND printing IS ? AND candidates = ?"
    before = changes.db.execute(query, [sitting, printed, log.canonical(keys)]).fetchone()
    changes.record(log.new_key(), events.SheetRead(sitting=sitting, printing=printed, candidates=keys))
    return before is not None


def missing_sheets(db: Database, sitting: str) -> MissingSheets | None:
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
    for key in {key for key, _page in read if key}:
        if printed := lookup(db, key):
            on_sheets = candidates.by_keys(db, printed.candidates)
            wanted = {key for key, each in on_sheets.items() if each.person_id in unseen}
            pages |= {number for number, keys in printed.pages().items() if wanted.intersection(keys)}
    return MissingSheets(sorted(pages), list(unseen.values()))
