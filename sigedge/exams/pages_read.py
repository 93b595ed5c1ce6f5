"""The pages of attendance sheets that have been entered, and taking one back."""

import json
from dataclasses import dataclass

from sqlite_utils import Database

from sigedge.casebase import CaseBase
from sigedge.checks import learning
from sigedge.checks import service as check_service
from sigedge.checks.records import Ruling
from sigedge.confirming import Shown, fingerprint
from sigedge.exams import attendance, candidates
from sigedge.exams.attendance import AttendanceEntry, EntryKind, RegisterLine
from sigedge.exams.register import Register
from sigedge.language import N_
from sigedge.roles import Staff
from sigedge.store import events


@dataclass(frozen=True)
class EnteredPage:
    """All the readings that share a candidate are one page, since a repeat leaves its rows to the first."""

    readings: list[str]  # their keys
    lines: list[RegisterLine]  # in order of seat

    @property
    def key(self) -> str:
        return min(self.readings)

    @property
    def signed(self) -> list[RegisterLine]:
        return [line for line in self.lines if _on_paper(line)]

    @property
    def shown(self) -> Shown:
        return {N_("page"): fingerprint([(line.key, line.shown) for line in self.lines])}


def of(db: Database, register: Register) -> list[EnteredPage]:
    pages: list[tuple[set[str], set[str]]] = []
    query = "SELECT key, candidates FROM sheets_read WHERE sitting = ?"
    for key, listed in db.execute(query, [register.sitting.key]).fetchall():
        keys, ids = {key}, {each.person_id for each in candidates.by_keys(db, json.loads(listed)).values()}
        for same in [page for page in pages if page[1] & ids]:
            pages.remove(same)
            keys, ids = keys | same[0], ids | same[1]
        pages.append((keys, ids))
    lines = register.listed + register.off_list
    found = [
        EnteredPage(sorted(keys), [line for line in lines if line.candidate.person_id in ids])
        for keys, ids in pages
    ]
    return sorted((page for page in found if page.lines), key=lambda page: lines.index(page.lines[0]))


def take_back(base: CaseBase, by: Staff, register: Register, page: EnteredPage, reason: str) -> None:
    """Check-ins at the door, corrections by staff and rejected signatures stay."""
    with base.changing(by) as changes:
        for line in page.signed:
            entries = _on_paper(line)
            for check in (entry.check for entry in entries if entry.check and entry.check.is_waiting):
                check_service.rule(base, by, check.key, Ruling.TRY_AGAIN, reason)
            attendance.add_entry(
                changes,
                register.sitting,
                line.candidate,
                EntryKind.ABSENT,
                settles=entries,
                reason=reason,
                takes_back=True,
            )
            learning.take_back(changes, line.checks)
        for key in page.readings:
            changes.record(key, events.SheetTakenBack())


def _on_paper(line: RegisterLine) -> list[AttendanceEntry]:
    return [entry for entry in line.signings if entry.kind == EntryKind.PAPER]
