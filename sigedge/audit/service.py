"""Read the audit trail, and take it out of the device, which is itself an entry."""

from collections.abc import Iterator
from datetime import date

from sigedge import exports
from sigedge.audit import entries, search
from sigedge.audit.entries import AuditEntry
from sigedge.audit.search import AuditSearch
from sigedge.casebase import CaseBase
from sigedge.errors import InvalidInputError
from sigedge.language import _
from sigedge.people.profiles import id_behind
from sigedge.reports.spreadsheet import workbook
from sigedge.roles import Permission, Staff
from sigedge.store import events

MOST_ENTRIES = 100_000  # a workbook is made in memory
_AT_ONCE = 500  # checks wait for each read
_HEADER = (
    *("Time", "Clock in doubt", "By", "ID", "Name", "What happened", "Concerning", "Reason given"),
    *("Device", "Entry", "Set aside", "Kind", "Time with zone", "Hash"),
)


def find(
    base: CaseBase, by: Staff, wanted: AuditSearch, most: int = -1, skipping: int = 0
) -> list[AuditEntry]:
    """The latest first."""
    by.require(Permission.READ_AUDIT)
    return list(_read(base, _positions(base, wanted, most, skipping)))


def actors(base: CaseBase) -> list[str]:
    with base.reading() as db:
        return search.actors(db)


def person_id(base: CaseBase, key: str) -> str:
    """Other pages link to a person's entries by their key, which keeps the ID out of the address."""
    with base.reading() as db:
        return id_behind(db, key)


def export_stream(base: CaseBase, by: Staff, wanted: AuditSearch, most: int = -1) -> Iterator[AuditEntry]:
    """For a program, the earliest first. The export is recorded before any of it leaves."""
    by.require(Permission.EXPORT_AUDIT)
    if positions := _positions(base, wanted, most):
        with base.changing(by) as changes:
            changes.record(*_exported(wanted, len(positions)))
    return _read(base, positions[::-1])


def export_spreadsheet(
    base: CaseBase, by: Staff, wanted: AuditSearch, to: exports.Destination
) -> exports.Delivery:
    """The earliest entry first."""
    by.require(Permission.EXPORT_AUDIT)
    positions = _positions(base, wanted, MOST_ENTRIES + 1)
    if len(positions) > MOST_ENTRIES:
        raise InvalidInputError(
            _("a spreadsheet can hold at most %(most)s entries: choose fewer days", most=f"{MOST_ENTRIES:,}")
        )
    if not positions:
        raise InvalidInputError("that search found nothing, so there is nothing to export")
    content = workbook({"Audit trail": _rows(base, positions[::-1])})
    document = exports.Document(f"audit-{date.today()}.xlsx", content, [_exported(wanted, len(positions))])
    return exports.deliver(base, by, to, document)[0]


def _positions(base: CaseBase, wanted: AuditSearch, most: int, skipping: int = 0) -> list[int]:
    with base.reading() as db:
        return search.positions(db, wanted, most, skipping)


def _read(base: CaseBase, positions: list[int]) -> Iterator[AuditEntry]:
    for start in range(0, len(positions), _AT_ONCE):
        with base.reading() as db:
            found = entries.at(db, positions[start : start + _AT_ONCE])
        yield from found


def _rows(base: CaseBase, positions: list[int]) -> Iterator[tuple[object, ...]]:
    yield _HEADER
    for entry in _read(base, positions):
        name = f"Erased ({entry.erased})" if entry.erased else entry.name
        yield (
            *(entry.time, _flag(entry.clock_in_doubt), entry.actor, entry.person_id, name),
            *(entry.words, entry.concerning, entry.reason),
            *(entry.device, entry.counter, _flag(entry.is_set_aside), entry.kind),
            *(entry.time and entry.time.isoformat(), entry.hash),
        )


def _flag(is_so: bool) -> str | None:
    return "yes" if is_so else None


def _exported(wanted: AuditSearch, count: int) -> tuple[str, events.AuditExported]:
    since, until = (day.isoformat() if day else None for day in (wanted.since, wanted.until))
    return "audit trail", events.AuditExported(
        count=count,
        by_person=bool(wanted.person),
        by_staff=bool(wanted.staff),
        topic=wanted.topic,
        since=since,
        until=until,
    )
