"""The registers of a whole exam period: a workbook for the exams office, and CSV for a student system."""

from collections.abc import Callable, Iterator
from enum import StrEnum

from sigedge.exams import reports, wording
from sigedge.exams.attendance import Attendance, RegisterLine
from sigedge.exams.register import Register
from sigedge.exports import Document
from sigedge.language import _
from sigedge.reports.spreadsheet import csv_file, workbook
from sigedge.store import events

# Other programs load these, so they are never translated, renamed or reordered. A new one goes at the end.
CSV_COLUMNS = (
    *("sitting", "paper", "room", "start", "closed_at", "person_id", "name", "seat", "listed"),
    *("attendance", "attendance_at_closing", "flags", "arrived_at", "minutes_late", "remarks"),
)


class ResultsForm(StrEnum):
    WORKBOOK = "xlsx"
    CSV = "csv"


def document(registers: list[Register], form: ResultsForm) -> Document:
    """The registers are in order of time."""
    since, until = (registers[at].sitting.start.date().isoformat() for at in (0, -1))
    exported = events.ExamResultsExported(form=form, since=since, until=until, count=len(registers))
    content = (
        _workbook(registers)
        if form == ResultsForm.WORKBOOK
        else csv_file([CSV_COLUMNS, *_records(registers)])
    )
    return Document(f"Exam results {since} to {until}.{form}", content, [("exam results", exported)])


def _records(registers: list[Register]) -> Iterator[list[object]]:
    for found in (each for each in registers if each.has_begun):
        sitting = found.sitting
        place = [
            sitting.key,
            sitting.paper,
            sitting.room,
            sitting.start,
            sitting.closing and sitting.closing.time,
        ]
        for line in found.lines:
            who = line.candidate
            yield [
                *(*place, who.person_id, who.name, who.seat, not who.withdrawn),
                *(line.attendance, found.at_closing(line), " ".join(line.flags)),
                *(line.arrival, line.minutes_late, " ".join(wording.remarks(line))),
            ]


def _workbook(registers: list[Register]) -> bytes:
    def sheet(lines_of: Callable[[Register], list[RegisterLine]]) -> Iterator[list[object]]:
        yield list(reports.line_headings())
        for found in (each for each in registers if each.has_begun):
            yield from (reports.line_cells(found, line) for line in lines_of(found))

    place, counts = [_("Paper"), _("Room"), _("Start")], map(_, wording.COUNTS.values())
    changes = (
        [*change, each.sitting.paper, each.sitting.room, each.sitting.start]
        for each in registers
        for change in wording.changes(each)
    )
    return workbook(
        {
            _("Sittings"): [
                [*place, _("Listed"), *counts, _("Closed"), _("Incomplete")],
                *map(_summary, registers),
            ],
            _("Absent"): sheet(lambda found: found.showing(Attendance.ABSENT)),
            _("Flagged"): sheet(lambda found: found.flagged),
            _("Rejected"): sheet(lambda found: [line for line in found.cases if line.rejections]),
            _("Everybody"): sheet(lambda found: found.lines),
            _("Changes after closing"): [[*reports.change_headings(), *place], *changes],
        }
    )


def _summary(found: Register) -> list[object]:
    sitting = found.sitting
    counts = [found.counts[name] if found.has_begun else None for name in wording.COUNTS]
    state = _("Still open") if found.has_begun else _("Not begun")
    return [
        *(sitting.paper, sitting.room, sitting.start, len(found.listed), *counts),
        wording.signed_off(sitting.closing) if sitting.closing else state,
        found.missing and wording.what_is_missing(found.missing),
    ]
