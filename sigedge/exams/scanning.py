"""Read signed attendance sheets into the register, in any order and any way up."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import StrEnum

from sigedge.arrays import Pixels
from sigedge.casebase import CaseBase
from sigedge.checks import service as check_service
from sigedge.checks.findings import Finding, examine_discreetly, weighed_with
from sigedge.checks.records import Check
from sigedge.errors import NoSignatureError, UnreadableImageError
from sigedge.exams import attendance, candidates, door, printing, register, sittings
from sigedge.exams.attendance import AttendanceEntry, EntryKind
from sigedge.exams.candidates import ExamCandidate
from sigedge.exams.own_sheets import OwnSheet, OwnSheetReader
from sigedge.exams.preview import PagePreview
from sigedge.exams.sittings import Sitting
from sigedge.features.query import Query
from sigedge.forms.attendance import ScannedAttendance
from sigedge.imaging.absent_words import is_written_in, means_absent
from sigedge.imaging.decoding import ImageSource, read_pages
from sigedge.imaging.ink import find_inks
from sigedge.imaging.rows import RowWriting, Written
from sigedge.language import N_
from sigedge.matching.one_to_one import is_copy
from sigedge.reasons import Reason
from sigedge.results import Decision
from sigedge.roles import Staff
from sigedge.store import log
from sigedge.store.changes import Changes

_NO_SIGNATURE = (Reason.NO_SIGNATURE, Reason.TOO_SHORT)
_REPLACED = N_("A better scan took its place.")
_NOT_A_SIGNATURE = N_("Something is written, but it cannot be read as a signature.")
_UNCLEAR = N_("It is not clear whether this row is signed. Look at the paper.")


@dataclass
class RowReading:
    """With neither a finding nor advice, the row is unsigned."""

    findings: list[Finding] = field(default_factory=list)  # the last one stands
    advice: str | None = None  # why it is not clear that the row is signed
    is_marked_absent: bool = False

    @property
    def result(self) -> "RowResult":
        if self.findings and not self.advice:
            return RowResult(self.findings[-1].decision)
        if self.advice:
            return RowResult.RETRY
        return RowResult.MARKED_ABSENT if self.is_marked_absent else RowResult.UNSIGNED


def read_row(
    base: CaseBase, person_id: str, boxes: list[Pixels], *, may_be_remark: bool = True
) -> RowReading:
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
        if may_be_remark and _is_a_remark(finding):
            reading.is_marked_absent = True
        elif not any(is_copy(Query(finding.ink), Query(first.ink)) for first in reading.findings):
            reading.findings.append(finding)
    if reading.findings:
        reading.advice = None
    if len(reading.findings) == 2:
        reading.findings = _weighed_together(base, *reading.findings)
    return reading


def read_own_row(base: CaseBase, person_id: str, writing: RowWriting) -> RowReading:
    """What matches the candidate's specimens is their signature, however it lies among the rows.

    What is only near them, or matches somebody else's, may be a neighbour's. It is kept for review.
    """
    if writing.written == Written.NOTHING:
        return RowReading()
    reading = read_row(base, person_id, [writing.picture], may_be_remark=False)
    is_doubted = writing.written != Written.SIGNATURE
    if any(each.decision == Decision.MATCH for each in reading.findings):
        return reading
    if any(each.resembles for each in reading.findings):
        return RowReading(reading.findings, _UNCLEAR if writing.written == Written.ENTANGLED else None)
    inks = [each.ink for each in reading.findings]
    # A scribble can be like a word in one view, and is seldom so in both.
    is_word = writing.written == Written.REMARK and any(means_absent(ink, plainly=True) for ink in inks)
    if writing.written == Written.ABSENCE or is_word:
        return RowReading(is_marked_absent=True)
    if any(each.score is not None and each.decision == Decision.REVIEW for each in reading.findings):
        return RowReading(reading.findings, _UNCLEAR if is_doubted else None)
    if is_doubted or any(map(means_absent, inks)):
        return RowReading(advice=_UNCLEAR)
    return reading if inks or reading.advice else RowReading(advice=_NOT_A_SIGNATURE)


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
    left_out: list[str] = field(default_factory=list)  # a sentence for each row that could not be entered

    @property
    def exceptions(self) -> list[tuple[ExamCandidate, RowResult]]:
        return [row for row in self.rows if row[1] not in (RowResult.MATCH, RowResult.READ_BEFORE)]


@dataclass(frozen=True)
class PageDraft:
    """A page that has been read, and not yet entered."""

    place: int  # in its file
    readings: list[tuple[ExamCandidate, RowReading]]
    printing: str | None = None  # these two are of the product's own sheets
    number: int | None = None
    preview: PagePreview | None = None  # and these of a site's
    left_out: list[str] = field(default_factory=list)
    key: str = field(default_factory=log.new_key)

    @property
    def results(self) -> list[tuple[ExamCandidate, RowResult]]:
        return [(who, reading.result) for who, reading in self.readings]

    @property
    def page(self) -> AttendancePage:
        """As it would be entered in an empty register."""
        return AttendancePage(self.place, self.number, rows=self.results, left_out=self.left_out)

    def is_unenrolled(self, candidate: ExamCandidate) -> bool:
        return any(f.score is None for who, each in self.readings if who == candidate for f in each.findings)


class AttendanceReader:
    """Each page is one transaction. Reading one again adds only what was signed since, or is clearer now."""

    def __init__(self, base: CaseBase, by: Staff, sitting_key: str, own: OwnSheet | None) -> None:
        self._base, self._by = base, by
        with base.reading() as db:
            self.sitting = sittings.to_amend(db, sitting_key, by)
            self._own = OwnSheetReader(base, own, candidates.ever_listed(db, self.sitting.key))

    def read(self, scan: ImageSource) -> Iterator[AttendancePage]:
        return (self.enter(each) if isinstance(each, PageDraft) else each for each in self.examine(scan))

    def examine(self, scan: ImageSource) -> Iterator[PageDraft | AttendancePage]:
        """Nothing is entered. A page that is refused comes with its error."""
        place = 0
        try:
            for place, picture in enumerate(read_pages(scan), 1):
                try:
                    yield self._examine_page(place, picture)
                except NoSignatureError as advice:
                    yield AttendancePage(place, error=str(advice))
        except UnreadableImageError as error:
            yield AttendancePage(place + 1, error=str(error))

    def enter(self, draft: PageDraft) -> AttendancePage:
        """Anybody erased since it was read is left out."""
        keys = [who.key for who, _ in draft.readings]
        with self._base.changing(self._by) as changes:
            sitting = sittings.to_amend(changes.db, self.sitting.key, self._by)
            known = candidates.by_keys(changes.db, keys)
            readings = [(who, each) for who, each in draft.readings if who.key in known]
            rows = [(who, self._enter_row(changes, sitting, who, each)) for who, each in readings]
            is_repeat = printing.note_as_read(changes, sitting.key, draft.printing, keys)
        return AttendancePage(draft.place, draft.number, is_repeat, rows, left_out=draft.left_out)

    def _examine_page(self, place: int, picture: Pixels) -> PageDraft:
        if marked := ScannedAttendance.find(picture):
            with self._base.reading() as db:
                printed, people = printing.recall(db, marked, self.sitting)
            rows = zip(people, marked.boxes(printed.layout, len(people)), strict=True)
            readings = [(who, read_row(self._base, who.person_id, boxes)) for who, boxes in rows if who]
            return PageDraft(place, readings, printed.key, marked.number)
        page = self._own.cut(picture)
        readings = [(row.who, read_own_row(self._base, row.who.person_id, row.writing)) for row in page.rows]
        if not page.is_by_ids:
            self._own.require_in_step([(who, each) for who, reading in readings for each in reading.findings])
        return PageDraft(place, readings, preview=page.preview(), left_out=page.left_out)

    def _enter_row(
        self, changes: Changes, sitting: Sitting, candidate: ExamCandidate, reading: RowReading
    ) -> RowResult:
        before = register.line_of(changes.db, sitting, candidate.person_id).on_paper
        checked = [entry for entry in before if entry.is_checked]
        if not _is_clearer(reading, checked) or (before and reading.advice):
            return RowResult.READ_BEFORE
        if reading.result == RowResult.MARKED_ABSENT and before and all(entry.is_unclear for entry in before):
            attendance.add_entry(
                changes,
                sitting,
                candidate,
                EntryKind.ABSENT,
                settles=before,
                reason=_REPLACED,
                takes_back=True,
            )
        for poorer in filter(None, (entry.check for entry in checked)):
            door.set_aside(self._base, poorer, _REPLACED)
        for finding in reading.findings:
            check = check_service.record(self._base, finding, sitting.key)
            attendance.add_entry(changes, sitting, candidate, EntryKind.PAPER, check, reason=reading.advice)
            if finding is reading.findings[-1]:
                return reading.result if reading.advice else RowResult(check.decision or finding.decision)
            door.set_aside(self._base, check, N_("The second box was signed too."))
        if reading.advice:
            attendance.add_entry(changes, sitting, candidate, EntryKind.PAPER, reason=reading.advice)
        return reading.result


def _is_clearer(reading: RowReading, checked: list[AttendanceEntry]) -> bool:
    """Than all that earlier scans gave. A ruling stands, and so does a signature that is somebody else's."""
    grades = [RowResult.NO_MATCH, RowResult.REVIEW, RowResult.MATCH]

    def is_poorer(entry: AttendanceEntry, check: Check) -> bool:
        if entry.is_unclear:
            return reading.result in (*grades, RowResult.MARKED_ABSENT)
        is_suspect = check.resembles or check.reason_code in (Reason.REUSED, Reason.COPY)
        better = grades[grades.index(RowResult(check.decision or "match")) + 1 :]
        return not is_suspect and reading.result in better

    return all(entry.check.is_waiting and is_poorer(entry, entry.check) for entry in checked if entry.check)
