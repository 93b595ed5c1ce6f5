"""What is handed in: the register to sign and as a spreadsheet, and the evidence for each case."""

import io
from collections.abc import Iterator
from datetime import datetime
from enum import StrEnum

from PIL import Image
from sqlite_utils import Database

from sigedge.casebase import CaseBase
from sigedge.checks import pictures
from sigedge.checks import service as check_service
from sigedge.checks.records import Check
from sigedge.errors import InvalidInputError
from sigedge.exams import wording
from sigedge.exams.attendance import Attendance, RegisterLine
from sigedge.exams.register import Register
from sigedge.exports import Document
from sigedge.imaging.ink import read_ink
from sigedge.language import _
from sigedge.reports.pdf import PdfReport
from sigedge.reports.spreadsheet import workbook
from sigedge.results import Status
from sigedge.store import clock, events, records
from sigedge.store.registry import Payload

_ACROSS, _HEIGHT = 3, 30  # pictures in a row, and millimetres
_LARGEST = (700, 400)  # pixels


class RegisterFile(StrEnum):
    PDF = "pdf"
    WORKBOOK = "xlsx"
    EVIDENCE = "evidence"


def document(base: CaseBase, db: Database, found: Register, file: RegisterFile) -> Document:
    if file == RegisterFile.EVIDENCE:
        return _evidence(base, db, found)
    write = _register_pdf if file == RegisterFile.PDF else _register_workbook
    content = write(found, _facts(db, found), sorted(_changes_after_closing(db, found)))
    exported = events.RegisterExported(form=file)
    return Document(found.sitting.file_name("Register", f".{file}"), content, [(found.sitting.key, exported)])


def _register_pdf(found: Register, facts: dict[str, object], later: list[list[str]]) -> bytes:
    report = PdfReport(_("Attendance register"), str(found.sitting))
    report.facts(facts)
    header = [_("Seat"), _("ID"), _("Name"), _("Attendance"), _("Time"), _("Remarks")]
    for heading, lines in ((_("Candidates"), found.listed), (_("Not on the list"), found.visitors)):
        if lines:
            report.heading(heading)
            report.table(header, map(_printed, lines), widths=[1.2, 2.3, 4, 2, 1.2, 5.5])
    if later:
        report.heading(_("Changes after closing"))
        report.table(_change_header(), later, widths=[2.6, 2, 2.4, 2.4, 6])
    report.heading(_("Signed off by"))
    report.blanks([_("Invigilator"), _("Signature"), _("Date")], widths=[3, 3, 1.5], rows=2)
    return report.finish()


def _register_workbook(found: Register, facts: dict[str, object], later: list[list[str]]) -> bytes:
    sitting = found.sitting
    header = [_("Seat"), _("ID"), _("Name"), _("Attendance"), _("On the list"), _("Time"), _("Minutes late")]
    header += [_("Remarks"), _("Paper"), _("Room"), _("Start")]
    rows = [[*_tabulated(line), sitting.paper, sitting.room, sitting.start] for line in found.lines]
    return workbook(
        {
            _("Register"): [header, *rows],
            _("Summary"): [[_("Sitting"), str(sitting)], *facts.items()],
            _("Changes after closing"): [_change_header(), *later],
        }
    )


def _facts(db: Database, found: Register) -> dict[str, object]:
    counts, closing = found.counts, found.sitting.closing
    facts: dict[str, object] = {
        _("Listed"): len(found.listed),
        _("Present"): counts[Attendance.PRESENT],
        _("Present, but flagged"): counts[Attendance.FLAGGED],
        _("Absent"): counts[Attendance.ABSENT],
        _("Came, but not listed"): len(found.visitors),
        _("Closed"): _("Not yet: this register may still change."),
        _("Produced"): wording.moment(clock.now(), bool(clock.doubt(db))),
    }
    if closing:
        words = _(
            "%(time)s by %(actor)s, with %(present)d present, %(flagged)d flagged and %(absent)d absent."
        )
        facts[_("Closed")] = words % {**vars(closing), "time": wording.moment(closing.time)}
    if found.missing:
        facts[_("Incomplete")] = wording.what_is_missing(found.missing)
    return facts


def _arrival(line: RegisterLine) -> datetime | None:
    """A sheet's time is only when it was read."""
    return next((e.time for e in line.signings if e.kind.is_at_the_door and not e.clock_in_doubt), None)


def _printed(line: RegisterLine) -> list[object]:
    who, arrival = line.candidate, _arrival(line)
    time = arrival and f"{arrival.astimezone():%H:%M}"
    attendance = _(wording.ATTENDANCES[line.attendance])
    return [who.seat, who.person_id, who.name, attendance, time, " ".join(wording.remarks(line))]


def _tabulated(line: RegisterLine) -> list[object]:
    seat, person_id, name, attendance, _time, remarks = _printed(line)
    return [
        seat,
        person_id,
        name,
        attendance,
        not line.candidate.withdrawn,
        _arrival(line),
        line.minutes_late,
        remarks,
    ]


def _change_header() -> list[str]:
    return [_("Time"), _("ID"), _("Change"), _("By"), _("Details")]


def _changes_after_closing(db: Database, found: Register) -> Iterator[list[str]]:
    if not (closing := found.sitting.closing):
        return
    ruled = "SELECT detail ->> 'key', time FROM events WHERE kind = ? AND rank > ? ORDER BY rank"
    ruled_at = dict(db.execute(ruled, [events.CheckRuled.kind, closing.rank]))
    for line in found.lines:
        for entry in line.entries:
            if entry.after_closing:
                time, what = (
                    wording.moment(entry.time, entry.clock_in_doubt),
                    _(wording.ENTRY_KINDS[entry.kind]),
                )
                yield [time, entry.person_id, what, entry.actor, wording.account(entry)]
            elif (check := entry.check) and check.key in ruled_at:
                time = wording.moment(datetime.fromisoformat(ruled_at[check.key]))
                yield [time, entry.person_id, _("Ruling"), check.ruled_by or "", wording.ruling(check)]


def _evidence(base: CaseBase, db: Database, found: Register) -> Document:
    """A page for each case, for whoever must decide it."""
    if not found.flagged:
        raise InvalidInputError(f"nobody is flagged in {found.sitting}")
    entries: list[tuple[str, Payload]] = [
        (found.sitting.key, events.EvidenceExported(count=len(found.flagged)))
    ]
    report = PdfReport(_("Flagged cases"), str(found.sitting))
    report.text(
        _("A flag is a doubt, not a finding: most flagged signatures are genuine. Keep these pages private.")
    )
    rows = [
        [each.candidate.seat, each.candidate.person_id, each.candidate.name, " ".join(wording.remarks(each))]
        for each in found.flagged
    ]
    report.table([_("Seat"), _("ID"), _("Name"), _("Flagged because")], rows, widths=[1.2, 2.3, 4, 7])
    for line in found.flagged:
        report.new_page()
        _describe(report, line)
        _show_signatures(report, base, line)
        for person_id in [line.candidate.person_id, *line.resembles[:1]]:
            if (person := records.find_key(db, person_id)) and (specimens := _specimens(base, db, person)):
                report.heading(_("Specimens of %(id)s", id=person_id))
                report.pictures(specimens, _ACROSS, _HEIGHT)
                entries.append((person, events.SpecimensViewed()))
        report.heading(_("Decision"))
        report.blanks([_("Outcome"), _("Name"), _("Signature"), _("Date")], widths=[3, 2, 2, 1], rows=1)
    return Document(
        found.sitting.file_name("Evidence", ".pdf"), report.finish(), entries, has_signatures=True
    )


def _describe(report: PdfReport, line: RegisterLine) -> None:
    who = line.candidate
    report.heading(who.name or who.person_id)
    facts = {
        _("ID"): who.person_id,
        _("Seat"): who.seat,
        _("Flagged because"): " ".join(wording.remarks(line)),
    }
    if note := next((check.note for check in line.checks), None):
        facts[_("Note")] = note
    report.facts(facts)
    history = [
        [wording.moment(check.time, check.clock_in_doubt), _("Tried"), check.actor, _(check.reason)]
        for check in line.failed_tries
    ] + [
        [
            wording.moment(e.time, e.clock_in_doubt),
            _(wording.ENTRY_KINDS[e.kind]),
            e.actor,
            wording.account(e),
        ]
        for e in line.entries
    ]
    report.table([_("Time"), _("What"), _("By"), _("Details")], history, widths=[2.2, 2.3, 2, 6])


def _show_signatures(report: PdfReport, base: CaseBase, line: RegisterLine) -> None:
    signed = [check for check in line.checks if check.decision]
    kept = [check for check in signed if check.has_picture][-_ACROSS:]
    if signed:
        report.heading(_("Signed in this sitting"))
        shown = [
            (_caption(check), _picture(pictures.drawn(check_service.ink(base, check.key)))) for check in kept
        ]
        report.pictures(shown, _ACROSS, _HEIGHT)
    if not all(check.has_picture for check in signed):
        report.text(
            _("A picture stays on the device that took it, and only for as long as its settings say.")
        )


def _specimens(base: CaseBase, db: Database, person: str) -> list[tuple[str, Image.Image]]:
    latest = [each for each in records.specimens(db, person) if each.status == Status.ACTIVE]
    return [
        (
            f"{each.added_at.astimezone():%Y-%m-%d}",
            _picture(pictures.drawn(read_ink(base.specimen_image(each.key)))),
        )
        for each in latest[-_ACROSS:]
    ]


def _caption(check: Check) -> str:
    return f"{check.time.astimezone():%H:%M:%S}"


def _picture(png: bytes) -> Image.Image:
    picture = Image.open(io.BytesIO(png))
    picture.thumbnail(_LARGEST)
    return picture
