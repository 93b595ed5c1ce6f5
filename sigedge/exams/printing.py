"""Print a sitting's attendance sheets, and remember who is on which row whatever becomes of the list."""

import hashlib
import json
from dataclasses import dataclass

from sqlite_utils import Database

from sigedge.casebase import CaseBase
from sigedge.errors import InvalidInputError, SheetError
from sigedge.exams import candidates, sittings
from sigedge.exams.candidates import Candidate
from sigedge.exams.sittings import Sitting
from sigedge.forms.attendance import RowLabel, ScannedAttendance, SheetLayout, attendance_sheets
from sigedge.store import events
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


def print_sheets(base: CaseBase, sitting_key: str, layout: SheetLayout = SheetLayout.TWO_BOXES) -> bytes:
    """A PDF, in order of seat. While the list stays the same, a reprinted page is the same page."""
    with base.changing() as changes:
        sitting = sittings.get(changes.db, sitting_key)
        if not (listed := candidates.listed(changes.db, sitting.key)):
            raise InvalidInputError(f"nobody is listed for {sitting}")
        printed = events.SheetsPrinted(
            sitting=sitting.key, layout=layout, candidates=[each.key for each in listed]
        )
        key = hashlib.sha256(canonical(vars(printed)).encode()).hexdigest()[:32]
        changes.record(key, printed)
    labels = [RowLabel(each.seat or "", each.name or "", each.person_id) for each in listed]
    return attendance_sheets(key[:_IN_CODE], sitting.paper, f"{sitting.room}, {sitting.when}", labels, layout)


def recall(
    db: Database, page: ScannedAttendance, sitting: Sitting
) -> tuple[Printing, list[Candidate | None]]:
    """A page's printing, and who is on each row unless erased. Raises NoSignatureError, saying why not."""
    printed = lookup(db, page.printing)
    meant = printed and sittings.lookup(db, printed.sitting)
    if not (printed and meant and (keys := printed.pages().get(page.number))):
        raise SheetError("This sheet was printed on another device. Sync with that one, and read it again.")
    # The sheets of a sitting that has been moved still serve the one that took its place.
    if meant.key != sitting.key and not (meant.removed and meant.paper == sitting.paper):
        raise SheetError(f"This sheet belongs to another sitting: {meant}.")
    known = candidates.by_keys(db, keys)
    return printed, [known.get(key) for key in keys]


def lookup(db: Database, key: str) -> Printing | None:
    """By its key, or as much of it as a code holds."""
    query = "SELECT key, sitting, layout, candidates FROM printings WHERE key BETWEEN ?1 AND ?1 || 'g'"
    row = db.execute(query, [key]).fetchone() if len(key) >= _IN_CODE else None
    return Printing(row[0], row[1], SheetLayout(row[2]), json.loads(row[3])) if row else None
