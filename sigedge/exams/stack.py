"""Read a stack of signed sheets into the register, in any order and any way up."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from enum import StrEnum

from sigedge.arrays import Pixels
from sigedge.casebase import CaseBase
from sigedge.checks import service as check_service
from sigedge.checks.records import Ruling
from sigedge.errors import NoSignatureError, SheetError, UnreadableImageError
from sigedge.exams import candidates, entries, missing, printing, register, tries
from sigedge.exams.candidates import Candidate
from sigedge.exams.corrections import amending
from sigedge.exams.entries import Way
from sigedge.exams.own_sheets import OwnSheet, OwnSheetReader
from sigedge.exams.rows import Reading, read_row
from sigedge.exams.sittings import Sitting
from sigedge.forms.attendance import ScannedAttendance
from sigedge.imaging.decoding import ImageSource, read_pages
from sigedge.roles import Staff
from sigedge.store.changes import Changes

_NO_MARKS = (
    "No corner marks were found. Show the whole sheet or, if it is your own, say which column is signed."
)


class Result(StrEnum):
    MATCH = "match"
    REVIEW = "review"
    NO_MATCH = "no_match"
    RETRY = "retry"
    UNSIGNED = "unsigned"
    MARKED_ABSENT = "marked_absent"
    READ_BEFORE = "read_before"


@dataclass(frozen=True)
class Page:
    """What became of one page of a scan. Where there is an `error`, nothing was entered from it."""

    place: int  # in its file
    number: int | None = None  # as printed
    is_repeat: bool = False
    rows: list[tuple[Candidate, Result]] = field(default_factory=list)
    error: str | None = None

    @property
    def exceptions(self) -> list[tuple[Candidate, Result]]:
        return [row for row in self.rows if row[1] not in (Result.MATCH, Result.READ_BEFORE)]


class Stack:
    """Each page is one transaction. Reading one again adds only what was signed or made legible since."""

    def __init__(self, base: CaseBase, sitting_key: str, by: Staff, own: OwnSheet | None = None) -> None:
        self._base, self._by = base.acting_as(by.name), by
        with amending(base, sitting_key, by) as (changes, self.sitting):
            self._own = own and OwnSheetReader(
                base, own, candidates.ever_listed(changes.db, self.sitting.key)
            )

    def read(self, scan: ImageSource) -> Iterator[Page]:
        place = 0
        try:
            for place, picture in enumerate(read_pages(scan), 1):
                try:
                    yield self._read_page(place, picture)
                except NoSignatureError as advice:
                    yield Page(place, error=str(advice))
        except UnreadableImageError as error:
            yield Page(place + 1, error=str(error))

    def _read_page(self, place: int, picture: Pixels) -> Page:
        if marked := ScannedAttendance.find(picture):
            with self._base.reading() as db:
                printed, people = printing.recall(db, marked, self.sitting)
            rows = zip(people, marked.boxes(printed.layout, len(people)), strict=True)
            readings = self._read_rows((who, boxes) for who, boxes in rows if who)
            return Page(place, marked.number, *self._enter_page(printed.key, readings))
        if not self._own:
            raise SheetError(_NO_MARKS)
        readings = self._read_rows(self._own.cut(picture))
        self._own.require_in_step(readings)
        return Page(place, None, *self._enter_page(None, readings))

    def _read_rows(self, rows: Iterable[tuple[Candidate, list[Pixels]]]) -> list[tuple[Candidate, Reading]]:
        return [(who, read_row(self._base, who.person_id, boxes)) for who, boxes in rows]

    def _enter_page(
        self, printed: str | None, readings: list[tuple[Candidate, Reading]]
    ) -> tuple[bool, list[tuple[Candidate, Result]]]:
        """Whether it is a repeat, and its rows. Anybody erased while it was being read is left out."""
        keys = [who.key for who, _ in readings]
        with amending(self._base, self.sitting.key, self._by) as (changes, sitting):
            known = candidates.by_keys(changes.db, keys)
            rows = [
                (who, self._enter(changes, sitting, who, each)) for who, each in readings if who.key in known
            ]
            return missing.note_as_read(changes, sitting.key, printed, keys), rows

    def _enter(self, changes: Changes, sitting: Sitting, candidate: Candidate, reading: Reading) -> Result:
        person_id = candidate.person_id
        before = [e for e in register.line_of(changes.db, sitting, person_id).entries if e.way == Way.PAPER]
        is_checked = any(entry.check and entry.check.ruling != Ruling.TRY_AGAIN for entry in before)
        if is_checked or (before and reading.advice and not reading.findings):
            return Result.READ_BEFORE
        for finding in reading.findings:
            check = check_service.record(self._base, finding, sitting.key)
            entries.add(changes, sitting, person_id, Way.PAPER, check)
            if finding is reading.findings[-1]:
                return Result(finding.decision)
            tries.set_aside(self._base, check, "The second box was signed too.")
        if reading.advice:
            entries.add(changes, sitting, person_id, Way.PAPER, reason=reading.advice)
            return Result.RETRY
        return Result.MARKED_ABSENT if reading.is_marked_absent else Result.UNSIGNED
