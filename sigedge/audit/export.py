"""The audit trail outside the device. Taking it out is itself an entry."""

from collections.abc import Iterator

from sigedge.audit import lines, search
from sigedge.audit.lines import Line
from sigedge.audit.search import Search
from sigedge.casebase import CaseBase
from sigedge.errors import InvalidInputError
from sigedge.reports.spreadsheet import workbook
from sigedge.roles import Permission, Staff
from sigedge.store import events

MOST_ENTRIES = 100_000  # a workbook is made in memory
_AT_ONCE = 500  # checks wait for each read
_HEADER = (
    *("Time", "Clock in doubt", "By", "ID", "Name", "What happened", "Concerning", "Reason given"),
    *("Device", "Entry", "Set aside", "Kind", "Time with zone", "Hash"),
)


def spreadsheet(base: CaseBase, wanted: Search, by: Staff) -> bytes:
    """The earliest entry first."""
    by.require(Permission.EXPORT_AUDIT)
    with base.reading() as db:
        positions = search.positions(db, wanted, MOST_ENTRIES + 1)
    if len(positions) > MOST_ENTRIES:
        raise InvalidInputError(f"a spreadsheet takes at most {MOST_ENTRIES:,} entries: choose fewer days")
    if not positions:
        raise InvalidInputError("no entry fits that search, so there is nothing to export")
    file = workbook({"Audit trail": _rows(base, positions[::-1])})
    with base.changing(by) as changes:
        changes.record("audit trail", _exported(wanted, len(positions)))
    return file


def each_line(base: CaseBase, positions: list[int]) -> Iterator[Line]:
    for start in range(0, len(positions), _AT_ONCE):
        with base.reading() as db:
            found = lines.at(db, positions[start : start + _AT_ONCE])
        yield from found


def _rows(base: CaseBase, positions: list[int]) -> Iterator[tuple[object, ...]]:
    yield _HEADER
    for line in each_line(base, positions):
        name = f"Erased ({line.erased})" if line.erased else line.name
        yield (
            *(line.time, _flag(line.clock_in_doubt), line.actor, line.person_id, name),
            *(line.words, line.matter, line.reason),
            *(line.device, line.counter, _flag(line.is_set_aside), line.kind),
            *(line.time and line.time.isoformat(), line.hash),
        )


def _flag(is_so: bool) -> str | None:
    return "yes" if is_so else None


def _exported(wanted: Search, count: int) -> events.AuditExported:
    since, until = (day.isoformat() if day else None for day in (wanted.since, wanted.until))
    return events.AuditExported(
        count=count,
        by_person=bool(wanted.person),
        by_staff=bool(wanted.staff),
        topic=wanted.topic,
        since=since,
        until=until,
    )
