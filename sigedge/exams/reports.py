"""The register as a PDF to sign and as a spreadsheet."""

import re
from collections.abc import Iterator
from datetime import datetime

from sqlite_utils import Database

from sigedge.casebase import CaseBase
from sigedge.exams import register, wording
from sigedge.exams.line import Attendance, Line
from sigedge.exams.missing import missing
from sigedge.exams.register import Register
from sigedge.exams.sittings import Sitting
from sigedge.language import _
from sigedge.reports.pdf import PdfReport
from sigedge.reports.spreadsheet import workbook
from sigedge.store import clock, events


def file_name(sitting: Sitting, what: str, ending: str) -> str:
    """Fit for any file system."""
    words = f"{what} {sitting.start:%Y-%m-%d %H%M} {sitting.paper[:32]} {sitting.room[:16]}"
    return " ".join(re.sub(r'[<>:"/\\|?*.]', " ", words).split()) + ending


def register_pdf(base: CaseBase, sitting_key: str) -> bytes:
    found, facts, later = _taken(base, sitting_key, "pdf")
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


def register_workbook(base: CaseBase, sitting_key: str) -> bytes:
    found, facts, later = _taken(base, sitting_key, "xlsx")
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


def _taken(
    base: CaseBase, sitting_key: str, form: str
) -> tuple[Register, dict[str, object], list[list[str]]]:
    """One consistent view, and the export on the record."""
    with base.reading() as db:
        found = register.of(db, sitting_key)
        facts, later = _facts(db, found), sorted(_changes_after_closing(db, found))
    with base.changing() as changes:
        changes.record(found.sitting.key, events.RegisterExported(form=form))
    return found, facts, later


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
    if gap := missing(db, found.sitting.key):
        facts[_("Incomplete")] = wording.what_is_missing(gap)
    return facts


def _arrival(line: Line) -> datetime | None:
    """A sheet's time is only when it was read."""
    return next((e.time for e in line.signings if e.way.is_at_the_door and not e.clock_in_doubt), None)


def _printed(line: Line) -> list[object]:
    who, arrival = line.candidate, _arrival(line)
    time = arrival and f"{arrival.astimezone():%H:%M}"
    attendance = _(wording.ATTENDANCES[line.attendance])
    return [who.seat, who.person_id, who.name, attendance, time, " ".join(wording.remarks(line))]


def _tabulated(line: Line) -> list[object]:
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
                time, what = wording.moment(entry.time, entry.clock_in_doubt), _(wording.WAYS[entry.way])
                yield [time, entry.person_id, what, entry.actor, wording.account(entry)]
            elif (check := entry.check) and check.key in ruled_at:
                time = wording.moment(datetime.fromisoformat(ruled_at[check.key]))
                yield [time, entry.person_id, _("Ruling"), check.ruled_by or "", wording.ruling(check)]
