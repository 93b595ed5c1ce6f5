"""Read a bank's spreadsheet of mandates. An account with a fault in any of its rows is left out whole."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from sigedge.counter import mandate_rows
from sigedge.counter.figures import AmbiguousAmountError, DecimalMark, clean_account
from sigedge.counter.mandate_rows import ACCOUNT, DATES, RULE, SIGNATORY, grants_in
from sigedge.counter.mandates import Mandate, draft
from sigedge.errors import InvalidInputError
from sigedge.spreadsheets.dates import AmbiguousDateError, DateOrder, order_of
from sigedge.spreadsheets.headings import listed
from sigedge.spreadsheets.tables import Column, File, Record, is_total, read_records

SUSPENDED, STATUS = Column("Suspended", "signatorysuspended"), Column("Status", "signatorystatus")
_COLUMNS = (ACCOUNT, *mandate_rows.COLUMNS, SUSPENDED, STATUS)
_IN_GOOD_STANDING = {"", "-", "active", "current", "ok", "valid"}
_BARRED = {"suspended", "inactive", "blocked", "frozen", "revoked", "expired", "closed"}
_ANSWERS = {  # what means that they may sign, and what that they may not
    SUSPENDED: (_IN_GOOD_STANDING | {"n", "no", "false", "0"}, _BARRED | {"y", "yes", "true", "1", "x"}),
    STATUS: (_IN_GOOD_STANDING, _BARRED),
}
# To pass over one of these would lift a limit, so the file is refused instead.
_LIMITING = re.compile(
    r"amount|amt|limit|band|threshold|expir|valid|suspen|status|active|"
    r"\b(from|to|until|till|min|max|maximum|minimum|start|starts|end|ends|above|over|below|under)\b"
)


@dataclass
class MandateFile:
    mandates: dict[str, Mandate] = field(default_factory=dict)  # by account number
    suspended: dict[str, set[str]] = field(default_factory=dict)  # IDs, by account number
    errors: list[str] = field(default_factory=list)  # one for each account that is left out
    unread: list[str] = field(default_factory=list)  # headings


def read_mandates(
    file: Path | File, order: DateOrder | None = None, mark: DecimalMark | None = None
) -> MandateFile:
    """Raises InvalidInputError if the whole file is in doubt, as it is for want of `order` or `mark`."""
    try:
        records = read_records(file, _COLUMNS)
        read = MandateFile(unread=_unread(records))
        accounts = _by_account(records)
        order = order or order_of(record[column] for record in records for column in DATES)
        for number, rows in accounts.items():
            _read_account(read, number, rows, order, mark)
    except InvalidInputError as error:
        raise type(error)(f"{file}: {error}") from error
    return read


def _unread(records: list[Record]) -> list[str]:
    unread = []
    for header in map(list, {tuple(record.header): None for record in records}):
        known = {at for column in _COLUMNS for at in column.find(header)}
        unread += [heading for at, heading in enumerate(header) if heading and at not in known]
    if limiting := [heading for heading in unread if _LIMITING.search(heading.casefold().replace("_", " "))]:
        usual = listed([column.heading for column in _COLUMNS[3:]])
        raise InvalidInputError(
            f"{listed(limiting)} may limit who can sign, and is not understood: head it one of {usual},"
            " or remove it"
        )
    return unread


def _by_account(records: list[Record]) -> dict[str, list[Record]]:
    """A row that has lost its account number could be one of "all", so nothing can be trusted without it."""
    accounts = defaultdict(list)
    for record in records:
        with record.at_fault():
            if is_total(record[ACCOUNT]) and not record[SIGNATORY]:
                continue
            if record[ACCOUNT]:
                accounts[clean_account(record[ACCOUNT])].append(record)
            elif record[SIGNATORY] or record[RULE]:
                raise InvalidInputError("it has no account number: repeat the number on every row")
    if not accounts:
        raise InvalidInputError("it lists no account")
    return accounts


def _read_account(
    read: MandateFile, number: str, rows: list[Record], order: DateOrder | None, mark: DecimalMark | None
) -> None:
    grants, suspended = [], set()
    place = rows[0].place
    try:
        for row in rows:
            place = row.place
            grants += (
                own := grants_in({column: row[column] for column in mandate_rows.COLUMNS}, order, mark)
            )
            if _is_suspended(row):
                suspended |= {each.signatory.person_id or "" for each in own}
        place = f"from {rows[0].place}"
        read.mandates[number] = draft(grants)
    except (AmbiguousAmountError, AmbiguousDateError) as error:
        raise type(error)(f"{place}: {error}") from error
    except InvalidInputError as error:
        read.errors.append(f"account {number}, {place}: {error}")
    else:
        read.suspended[number] = suspended


def _is_suspended(row: Record) -> bool:
    for column, (good, barred) in _ANSWERS.items():
        if (answer := row[column].casefold()) in barred:
            return True
        if answer not in good:
            raise InvalidInputError(
                f"{row[column]!r} does not say if they may sign: write 'active' or 'suspended'"
            )
    return False
