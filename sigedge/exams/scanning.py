"""Read signed attendance sheets into the register, in any order and any way up."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from enum import StrEnum

from sigedge.arrays import Pixels
from sigedge.casebase import CaseBase
from sigedge.checks import service as check_service
from sigedge.checks.findings import Finding, examine_discreetly, weighed_with
from sigedge.errors import NoSignatureError, SheetError, UnreadableImageError
from sigedge.exams import attendance, candidates, door, printing, register, sittings
from sigedge.exams.attendance import EntryKind
from sigedge.exams.candidates import ExamCandidate
from sigedge.exams.own_sheets import OwnSheet, OwnSheetReader
from sigedge.exams.sittings import Sitting
from sigedge.features.query import Query
from sigedge.forms.attendance import ScannedAttendance
from sigedge.imaging.absent_words import is_written_in, means_absent
from sigedge.imaging.decoding import ImageSource, read_pages
from sigedge.imaging.ink import find_inks
from sigedge.matching.one_to_one import is_copy
from sigedge.reasons import Reason
from sigedge.results import Decision
from sigedge.roles import Staff
from sigedge.store.changes import Changes

_NO_SIGNATURE = (Reason.NO_SIGNATURE, Reason.TOO_SHORT)
_NOT_A_SIGNATURE = "Something is written, but it cannot be read as a signature."
_NO_MARKS = (
    "No corner marks were found. Show the whole sheet or, if it is your own, say which column is signed."
)


@dataclass
class RowReading:
    """With neither a finding nor advice, the row is unsigned."""

    findings: list[Finding] = field(default_factory=list)  # the last one stands
    advice: str | None = None  # why what is written cannot be checked
    is_marked_absent: bool = False


def read_row(base: CaseBase, person_id: str, boxes: list[Pixels]) -> RowReading:
    """Two signatures are weighed together, if the second is a new signing."""
    reading = RowReading()
    for box in boxes:
        # Where there is nothing to compare with, a second signature helps only to enrol them.
        if reading.findings and reading.findings[0].score is None and not check_service.is_learning(base):
            break
        try:
            finding = door.for_a_candidate(examine_discreetly(base, find_inks(box)[0], person_id))
        except NoSignatureError as advice:
            if advice.reason_code not in _NO_SIGNATURE:
                reading.advice = str(advice)
            elif is_written_in(box):
                reading.advice = _NOT_A_SIGNATURE
            continue
        if _is_a_remark(finding):
            reading.is_marked_absent = True
        elif not any(is_copy(Query(finding.ink), Query(first.ink)) for first in reading.findings):
            reading.findings.append(finding)
    if len(reading.findings) == 2:
        reading.findings = _weighed_together(base, *reading.findings)
    return reading


def _weighed_together(base: CaseBase, first: Finding, second: Finding) -> list[Finding]:
    """A row that matches by its first box needs no second check on the record."""
    if first.decision == second.decision == Decision.MATCH:
        return [first]
    doubted, other = (second, first) if first.decision == Decision.MATCH else (first, second)
    if doubted.resembles:  # it is somebody else's, and stays flagged
        return [doubted, other]
    both = weighed_with(base, other, doubted.score)
    return [first] if both is first else [doubted, both]


def _is_a_remark(finding: Finding) -> bool:
    """Whatever matches somebody's specimens is a signature, however like a word it looks."""
    if finding.decision == Decision.MATCH or finding.resembles:
        return False
    return means_absent(finding.ink, plainly=finding.decision != Decision.NO_MATCH)


class RowResult(StrEnum):
    MATCH = "match"
    REVIEW = "review"
    NO_MATCH = "no_match"
    RETRY = "retry"
    UNSIGNED = "unsigned"
    MARKED_ABSENT = "marked_absent"
    READ_BEFORE = "read_before"


@dataclass(frozen=True)
class AttendancePage:
    """What became of one page of a scan. Where there is an `error`, nothing was entered from it."""

    place: int  # in its file
    number: int | None = None  # as printed
    is_repeat: bool = False
    rows: list[tuple[ExamCandidate, RowResult]] = field(default_factory=list)
    error: str | None = None

    @property
    def exceptions(self) -> list[tuple[ExamCandidate, RowResult]]:
        return [row for row in self.rows if row[1] not in (RowResult.MATCH, RowResult.READ_BEFORE)]


class AttendanceReader:
    """Each page is one transaction. Reading one again adds only what was signed or made legible since."""

    def __init__(self, base: CaseBase, by: Staff, sitting_key: str, own: OwnSheet | None) -> None:
        self._base, self._by = base, by
        with base.reading() as db:
            self.sitting = sittings.to_amend(db, sitting_key, by)
            self._own = own and OwnSheetReader(base, own, candidates.ever_listed(db, self.sitting.key))

    def read(self, scan: ImageSource) -> Iterator[AttendancePage]:
        place = 0
        try:
            for place, picture in enumerate(read_pages(scan), 1):
                try:
                    yield self._read_page(place, picture)
                except NoSignatureError as advice:
                    yield AttendancePage(place, error=str(advice))
        except UnreadableImageError as error:
            yield AttendancePage(place + 1, error=str(error))

    def _read_page(self, place: int, picture: Pixels) -> AttendancePage:
        if marked := ScannedAttendance.find(picture):
            with self._base.reading() as db:
                printed, people = printing.recall(db, marked, self.sitting)
            rows = zip(people, marked.boxes(printed.layout, len(people)), strict=True)
            readings = self._read_rows((who, boxes) for who, boxes in rows if who)
            return AttendancePage(place, marked.number, *self._enter_page(printed.key, readings))
        if not self._own:
            raise SheetError(_NO_MARKS)
        readings = self._read_rows(self._own.cut(picture))
        self._own.require_in_step([(who, each) for who, reading in readings for each in reading.findings])
        return AttendancePage(place, None, *self._enter_page(None, readings))

    def _read_rows(
        self, rows: Iterable[tuple[ExamCandidate, list[Pixels]]]
    ) -> list[tuple[ExamCandidate, RowReading]]:
        return [(who, read_row(self._base, who.person_id, boxes)) for who, boxes in rows]

    def _enter_page(
        self, printed: str | None, readings: list[tuple[ExamCandidate, RowReading]]
    ) -> tuple[bool, list[tuple[ExamCandidate, RowResult]]]:
        """Whether it is a repeat, and its rows. Anybody erased while it was being read is left out."""
        keys = [who.key for who, _ in readings]
        with self._base.changing(self._by) as changes:
            sitting = sittings.to_amend(changes.db, self.sitting.key, self._by)
            known = candidates.by_keys(changes.db, keys)
            rows = [
                (who, self._enter(changes, sitting, who, each)) for who, each in readings if who.key in known
            ]
            return printing.note_as_read(changes, sitting.key, printed, keys), rows

    def _enter(
        self, changes: Changes, sitting: Sitting, candidate: ExamCandidate, reading: RowReading
    ) -> RowResult:
        person_id = candidate.person_id
        before = [
            e for e in register.line_of(changes.db, sitting, person_id).entries if e.kind == EntryKind.PAPER
        ]
        is_checked = any(entry.is_checked for entry in before)
        if is_checked or (before and reading.advice and not reading.findings):
            return RowResult.READ_BEFORE
        for finding in reading.findings:
            check = check_service.record(self._base, finding, sitting.key)
            attendance.add_entry(changes, sitting, candidate, EntryKind.PAPER, check)
            if finding is reading.findings[-1]:
                return RowResult(check.decision or finding.decision)
            door.set_aside(self._base, check, "The second box was signed too.")
        if reading.advice:
            attendance.add_entry(changes, sitting, candidate, EntryKind.PAPER, reason=reading.advice)
            return RowResult.RETRY
        return RowResult.MARKED_ABSENT if reading.is_marked_absent else RowResult.UNSIGNED
