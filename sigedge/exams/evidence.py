"""A page for each flagged case, for whoever must decide it. It shows specimens, so it is private."""

import io

from PIL import Image

from sigedge.casebase import CaseBase
from sigedge.checks import pictures
from sigedge.checks import service as check_service
from sigedge.checks.records import Check
from sigedge.errors import InvalidInputError
from sigedge.exams import register, wording
from sigedge.exams.line import Line
from sigedge.imaging.ink import read_ink
from sigedge.language import _
from sigedge.reports.pdf import PdfReport
from sigedge.results import Status
from sigedge.roles import Permission, Staff
from sigedge.store import events, records

_ACROSS, _HEIGHT = 3, 30  # pictures in a row, and millimetres
_LARGEST = (700, 400)  # pixels


def evidence_pdf(base: CaseBase, sitting_key: str, by: Staff) -> bytes:
    by.require(Permission.EXPORT_EVIDENCE)
    base = base.acting_as(by.name)
    with base.reading() as db:
        found = register.of(db, sitting_key)
    if not found.flagged:
        raise InvalidInputError(f"nobody is flagged in {found.sitting}")
    with base.changing() as changes:
        changes.record(found.sitting.key, events.EvidenceExported(count=len(found.flagged)))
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
        _illustrate(report, base, line)
        report.heading(_("Decision"))
        report.blanks([_("Outcome"), _("Name"), _("Signature"), _("Date")], widths=[3, 2, 2, 1], rows=1)
    return report.finish()


def _describe(report: PdfReport, line: Line) -> None:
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
        [wording.moment(e.time, e.clock_in_doubt), _(wording.WAYS[e.way]), e.actor, wording.account(e)]
        for e in line.entries
    ]
    report.table([_("Time"), _("What"), _("By"), _("Details")], history, widths=[2.2, 2.3, 2, 6])


def _illustrate(report: PdfReport, base: CaseBase, line: Line) -> None:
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
    for person_id in [line.candidate.person_id, *line.resembles[:1]]:
        if specimens := _specimens(base, person_id):
            report.heading(_("Specimens of %(id)s", id=person_id))
            report.pictures(specimens, _ACROSS, _HEIGHT)


def _specimens(base: CaseBase, person_id: str) -> list[tuple[str, Image.Image]]:
    with base.changing() as changes:
        if not (person := records.find_key(changes.db, person_id)):
            return []
        changes.record(person, events.SpecimensViewed())
        latest = [each for each in records.specimens(changes.db, person) if each.status == Status.ACTIVE]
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
