"""What is handed in: the register to sign and as a spreadsheet, and the evidence for each case."""

import io
from enum import StrEnum

from PIL import Image
from sqlite_utils import Database

from sigedge.casebase import CaseBase
from sigedge.checks import pictures
from sigedge.checks import service as check_service
from sigedge.checks.records import Check, Ruling
from sigedge.errors import InvalidInputError
from sigedge.exams import wording
from sigedge.exams.attendance import RegisterLine
from sigedge.exams.register import Register
from sigedge.exams.sittings import Closing, Reopening
from sigedge.exports import Document
from sigedge.imaging.ink import drawn_specimen
from sigedge.language import N_, _
from sigedge.reports.pdf import PdfReport
from sigedge.reports.spreadsheet import workbook
from sigedge.results import Status
from sigedge.store import clock, events, records
from sigedge.store.registry import Payload

_DISMISSED = N_("Sent elsewhere, or ID mistyped")
_ACROSS, _HEIGHT = 3, 30  # pictures in a row, and millimetres
_LARGEST = (700, 400)  # pixels


class RegisterFile(StrEnum):
    PDF = "pdf"
    WORKBOOK = "xlsx"
    EVIDENCE = "evidence"


def document(base: CaseBase, db: Database, found: Register, file: RegisterFile) -> Document:
    if file == RegisterFile.EVIDENCE:
        return _evidence(base, db, found)
    content = (_register_pdf if file == RegisterFile.PDF else _register_workbook)(found, _facts(db, found))
    exported = events.RegisterExported(form=file)
    return Document(_file_name(found, "Register", f".{file}"), content, [(found.sitting.key, exported)])


def line_headings() -> list[str]:
    person = [_("Seat"), _("ID"), _("Name"), _("Attendance"), _("On the list"), _("Time"), _("Minutes late")]
    return [*person, _("Remarks"), _("Paper"), _("Room"), _("Start"), _("When closed")]


def line_cells(found: Register, line: RegisterLine) -> list[object]:
    who, sitting, signed = line.candidate, found.sitting, found.at_closing(line)
    return [
        *(who.seat, who.person_id, who.name, _(wording.ATTENDANCES[line.attendance]), not who.withdrawn),
        *(line.arrival, line.minutes_late, " ".join(wording.remarks(line))),
        *(
            sitting.paper,
            sitting.room,
            sitting.start,
            _(wording.ATTENDANCES[signed]) if signed else _("Still open"),
        ),
    ]


def change_headings() -> list[str]:
    return [_("Time"), _("ID"), _("Change"), _("By"), _("Details")]


def _file_name(found: Register, what: str, ending: str) -> str:
    """An amended report never takes the place of the one that was signed."""
    amendments = len(wording.changes(found))
    return found.sitting.file_name(what, f" amended {amendments}{ending}" if amendments else ending)


def _register_pdf(found: Register, facts: dict[str, object]) -> bytes:
    report = PdfReport(_("Attendance register"), str(found.sitting))
    report.facts(facts)
    report.heading(_("Signed off by"))
    report.blanks([_("Invigilator"), _("Signature"), _("Date")], widths=[3, 3, 1.5], rows=2)
    parts = {
        _("Candidates"): found.listed,
        _("Not on the list"): found.visitors,
        _(_DISMISSED): found.dismissed,
    }
    for heading, lines in parts.items():
        if lines:
            report.heading(heading)
            _print_lines(report, found, lines)
    if later := wording.changes(found):
        report.heading(_("Changes after closing"))
        report.table(change_headings(), later, widths=[2.6, 2, 2.4, 2.4, 6])
    return report.finish()


def _register_workbook(found: Register, facts: dict[str, object]) -> bytes:
    return workbook(
        {
            _("Register"): [line_headings(), *(line_cells(found, line) for line in found.lines)],
            _("Summary"): [[_("Sitting"), str(found.sitting)], *facts.items()],
            _("Changes after closing"): [change_headings(), *wording.changes(found)],
            _(_DISMISSED): [line_headings(), *(line_cells(found, line) for line in found.dismissed)],
        }
    )


def _facts(db: Database, found: Register) -> dict[str, object]:
    facts: dict[str, object] = {_("Listed"): len(found.listed)}
    facts |= {_(label): found.counts[name] for name, label in wording.COUNTS.items()}
    closing = found.sitting.closing
    facts[_("Closed")] = (
        wording.signed_off(closing) if closing else _("Not yet: this register may still change.")
    )
    if found.history and isinstance(first := found.history[0], Closing) and first != closing:
        facts[_("First closed")] = wording.signed_off(first)
    if reopenings := [step for step in found.history if isinstance(step, Reopening)]:
        facts[_("Reopened")] = "; ".join(
            _("%(time)s by %(actor)s", time=wording.moment(each.time), actor=each.actor)
            for each in reopenings
        )
    facts[_("Produced")] = wording.moment(clock.now(), bool(clock.doubt(db)))
    if found.missing:
        facts[_("Incomplete")] = wording.what_is_missing(found.missing)
    return facts


def _print_lines(report: PdfReport, found: Register, lines: list[RegisterLine]) -> None:
    header = [_("Seat"), _("ID"), _("Name"), _("Attendance"), _("Time"), _("Remarks")]
    report.table(header, (_printed(found, line) for line in lines), widths=[1.2, 2.3, 4, 2, 1.2, 5.5])


def _printed(found: Register, line: RegisterLine) -> list[object]:
    who, remarks = line.candidate, wording.remarks(line)
    if (signed := found.at_closing(line)) and signed != line.attendance:
        remarks.insert(0, _("When closed: %(attendance)s.", attendance=_(wording.ATTENDANCES[signed])))
    time = line.arrival and f"{line.arrival.astimezone():%H:%M}"
    return [
        who.seat,
        who.person_id,
        who.name,
        _(wording.ATTENDANCES[line.attendance]),
        time,
        " ".join(remarks),
    ]


def _evidence(base: CaseBase, db: Database, found: Register) -> Document:
    """A page for each case, for whoever must decide it."""
    if not found.cases:
        raise InvalidInputError(_("nobody is flagged or rejected in %(sitting)s", sitting=found.sitting))
    entries: list[tuple[str, Payload]] = [
        (found.sitting.key, events.EvidenceExported(count=len(found.cases)))
    ]
    report = PdfReport(_("Flagged and rejected cases"), str(found.sitting))
    report.text(
        _("A flag does not prove anything. Most flagged signatures are genuine. Keep these pages private.")
    )
    _print_lines(report, found, found.cases)
    for line in found.cases:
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
    return Document(_file_name(found, "Evidence", ".pdf"), report.finish(), entries, has_signatures=True)


def _describe(report: PdfReport, line: RegisterLine) -> None:
    who = line.candidate
    report.heading(who.name or who.person_id)
    facts = {
        _("ID"): who.person_id,
        _("Seat"): who.seat,
        _("Attendance"): _(wording.ATTENDANCES[line.attendance]),
        _("Remarks"): " ".join(wording.remarks(line)),
    }
    if note := next((check.note for check in line.checks), None):
        facts[_("Note")] = note
    report.facts(facts)
    history = [
        [wording.moment(check.time, check.clock_in_doubt), _("Attempt"), check.actor, _(check.reason)]
        for check in line.failed_tries
    ] + [
        [wording.moment(e.time, e.clock_in_doubt), wording.deed(e), e.actor, wording.account(e)]
        for e in line.entries
    ]
    report.table([_("Time"), _("What"), _("By"), _("Details")], history, widths=[2.2, 2.3, 2, 6])


def _show_signatures(report: PdfReport, base: CaseBase, line: RegisterLine) -> None:
    signed = [check for check in line.checks if check.decision]
    kept = [check for check in signed if check.has_picture]
    kept = [check for check in kept if check.ruling == Ruling.REJECTED or check in kept[-_ACROSS:]]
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
            _picture(drawn_specimen(base.specimen_image(each.key))),
        )
        for each in latest[-_ACROSS:]
    ]


def _caption(check: Check) -> str:
    return f"{check.time.astimezone():%H:%M:%S} {check.ruling.words if check.ruling else ''}"


def _picture(png: bytes) -> Image.Image:
    picture = Image.open(io.BytesIO(png))
    picture.thumbnail(_LARGEST)
    return picture
