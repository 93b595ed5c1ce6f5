"""Read the list that goes with a stack. Any fault refuses it, since a row left out would shift the rest."""

from pathlib import Path

from sigedge.counter.amounts import DecimalMark
from sigedge.counter.mandate_rows import ACCOUNT
from sigedge.counter.names import plain_reference
from sigedge.counter.slips import Entry
from sigedge.errors import InvalidInputError
from sigedge.spreadsheets.tables import Column, File, Record, is_total, read_records

MOST_SLIPS = 1000
AMOUNT = Column(
    "Amount", "(cheque|check|slip)amount|amount[a-z]{3}|amount[$£€₹]|amt|sum|value", required=True
)
REFERENCE = Column(
    "Reference", "ref(erence)?(no|number)?", "(cheque|check|chq|slip|serial)(no|number)?", required=True
)
PAGE = Column("Page", "page(no|number)")


def read_list(file: Path | File, mark: DecimalMark | None = None) -> list[Entry]:
    """In the order of the stack: that of the rows, or of a Page column where there is one."""
    try:
        rows = [row for row in read_records(file, (ACCOUNT, AMOUNT, REFERENCE, PAGE)) if not _is_total(row)]
        if not 0 < len(rows) <= MOST_SLIPS:
            raise InvalidInputError(f"a batch has from 1 to {MOST_SLIPS:,} slips, not {len(rows):,}")
        return _entries(_by_page(rows) if PAGE in rows[0] else rows, mark)
    except InvalidInputError as error:
        raise type(error)(f"{file}: {error}") from error


def _is_total(row: Record) -> bool:
    with row.at_fault():
        return (not row[ACCOUNT] or is_total(row[ACCOUNT])) and not row[REFERENCE]


def _by_page(rows: list[Record]) -> list[Record]:
    pages = {row[PAGE].lstrip("0"): row for row in rows}
    for number in range(1, len(rows) + 1):
        if str(number) not in pages:
            raise InvalidInputError(f"no row has page {number}: number the slips from 1 to {len(rows)}")
    return [pages[str(number)] for number in range(1, len(rows) + 1)]


def _entries(rows: list[Record], mark: DecimalMark | None) -> list[Entry]:
    entries = []
    places: dict[tuple[str, str], str] = {}
    for row in rows:
        with row.at_fault():
            entries.append(entry := Entry.of(row[ACCOUNT], row[AMOUNT], row[REFERENCE], mark))
            if (same := (entry.account, plain_reference(entry.reference))) in places:
                raise InvalidInputError(f"it has the same account and reference as {places[same]}")
            places[same] = row.place
    return entries
