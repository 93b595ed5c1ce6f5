"""Take in a bank's spreadsheet of mandates. Accounts that it does not list are left as they are."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import ClassVar, TypeAlias

from sigedge.casebase import CaseBase
from sigedge.confirming import fingerprint
from sigedge.counter import mandate_rows
from sigedge.counter.accounts import MandateHistory, cautions, today
from sigedge.counter.figures import (
    AmbiguousAmountError,
    DecimalMark,
    clean_account,
    parse_amount,
    require_one_reading,
)
from sigedge.counter.mandate_rows import ACCOUNT, AMOUNTS, DATES, RULE, SIGNATORY, grants_in
from sigedge.counter.mandates import Mandate, draft, in_words
from sigedge.errors import InvalidInputError
from sigedge.imports.plans import Import, ImportChange, changed_midway, near_misses, some_of
from sigedge.language import N_, _, ngettext
from sigedge.progress import Progress
from sigedge.roles import Permission, Staff
from sigedge.spreadsheets.dates import AmbiguousDateError, DateOrder, order_of
from sigedge.spreadsheets.formats import File
from sigedge.spreadsheets.headings import Column, listed
from sigedge.spreadsheets.questions import COLUMN, DATE_ORDER, Answers, Question
from sigedge.spreadsheets.tables import Record, Remark, footers, is_total, read_records
from sigedge.store import records, spellings
from sigedge.store.changes import Changes

_Cells: TypeAlias = Mapping[Column, str]

_AT_ONCE = 100  # accounts to a transaction, for which the counter waits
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
# These are as often about something else, so the user may say that they can be ignored.
_MAY_LIMIT = re.compile(
    r"ceiling|\bcap\b|authori[st]|restrict|closed|revok|cancel|withdraw|terminat|removed|blocked|frozen|deceased"
)
_DECIMAL_MARK = Question(
    "decimal",
    N_("How does the file write its amounts?"),
    {"point": N_("With a decimal point: 1,234.50"), "comma": N_("With a decimal comma: 1.234,50")},
)
_UNREAD = Question(
    "unread", N_("Columns that are not chosen"), {"ignore": N_("None of them limits who can sign")}
)
_CLOSED = Question(
    "closed",
    N_("Closed accounts that are in the file"),
    {"keep": N_("Keep them closed"), "reopen": N_("Reopen them")},
    "keep",
    is_decision=True,
)


@dataclass
class MandateFile:
    mandates: dict[str, Mandate] = field(default_factory=dict)  # by account number
    suspended: dict[str, set[str]] = field(default_factory=dict)  # IDs, by account number
    errors: dict[str, Remark] = field(default_factory=dict)  # of the accounts that are left out
    warnings: list[Remark] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)  # headings


class MandateImport(Import):
    permission = Permission.IMPORT_MANDATES
    figures: ClassVar = {"added": N_("New"), "changed": N_("Changed"), "unchanged": N_("Unchanged")}

    def __init__(self, file: Path | File) -> None:
        super().__init__(file.name)
        self._file, self._foreseen = file, dict[str, str]()

    def read(self) -> None:
        self._read, self._foreseen = read_mandates(self._file, self.answers), {}

    def preview(self, base: CaseBase, by: Staff, progress: Progress) -> None:
        self._go_through(base, None, progress)

    def stale(self, base: CaseBase) -> Iterator[str]:
        with base.reading() as db:
            for number, foreseen in self._foreseen.items():
                if _state(MandateHistory.of(db, number)) != foreseen:
                    yield _("account %(number)s", number=number)

    def carry_out(self, base: CaseBase, by: Staff, progress: Progress) -> None:
        """Each account goes in whole or not at all."""
        self._go_through(base, by, progress)

    def summary(self, is_preview: bool) -> list[str]:
        counts = self.report.counts
        added = ngettext("%(num)d account", "%(num)d accounts", counts["added"])
        facts = f"{added} added, {counts['changed']} changed, {counts['unchanged']} unchanged"
        return [f"{'Dry run: ' * is_preview}{facts}, {len(self.report.errors)} left out"]

    def _go_through(self, base: CaseBase, by: Staff | None, progress: Progress) -> None:
        """With nobody to name, it is a preview."""
        file, remarks, unenrolled = self._read, self.report.remarks, set[str]()
        numbers = [*file.errors, *file.mandates]
        remarks += file.warnings
        if file.unread:
            remarks.append(
                Remark("", _("these columns are not read or kept: %(columns)s", columns=listed(file.unread)))
            )
        for start in progress(range(0, len(numbers), _AT_ONCE), N_("Importing") if by else N_("Checking")):
            with base.changing(by) if by else nullcontext() as changes, base.reading() as db:
                day = today(db)
                histories = [MandateHistory.of(db, number) for number in numbers[start : start + _AT_ONCE]]
                for history in histories:
                    if not by:
                        self._foreseen[history.number] = _state(history)
                    elif self._foreseen and self._foreseen[history.number] != _state(history):
                        raise changed_midway(_("account %(number)s", number=history.number))
                for history in histories:
                    if history.number in file.errors:
                        self._leave_out(history, changes)
                    elif mandate := self._take(history, changes, partial(spellings.id_meant, db)):
                        remarks += [
                            Remark(_("account %(number)s", number=history.number), words)
                            for words in cautions(mandate, day)
                        ]
                        unenrolled |= {each for each in mandate.person_ids if not records.find_key(db, each)}
        with base.reading() as db:
            remarks += near_misses(db, (each for own in file.mandates.values() for each in own.person_ids))
        if unenrolled:
            words = _(
                "signatories cannot count until they are enrolled: %(ids)s", ids=some_of(sorted(unenrolled))
            )
            remarks.append(Remark("", words))

    def _leave_out(self, history: MandateHistory, changes: Changes | None) -> None:
        """The old mandate may be the very one that the bank has withdrawn, so its slips are flagged."""
        self.report.remarks.append(self._read.errors[history.number])
        if any(version.mandate.terms for version in history.current) and not history.is_outdated:
            after = _("the same, but its slips are flagged until the mandate is corrected")
            self.report.tell(ImportChange(history.number, _in_force(history), after))
            if changes:
                history.mark_outdated(changes)

    def _take(
        self, history: MandateHistory, changes: Changes | None, meant: Callable[[str], str]
    ) -> Mandate | None:
        """A file can suspend a signatory, but only staff can reinstate one, or reopen an account."""
        number, counts = history.number, self.report.counts
        mandate = self._read.mandates[number].respelt(meant)
        barred = self._read.suspended[number] | history.suspended
        suspended = history.suspended | ({*barred, *map(meant, barred)} & set(mandate.person_ids))
        is_closed = any(not version.mandate.terms for version in history.current)
        if is_closed and self.answers.ask(_CLOSED) != "reopen":
            self.report.remarks.append(
                Remark(_("account %(number)s", number=number), N_("it has been closed, and stays so"))
            )
            counts["unchanged"] += 1
            return None
        if history.holds(mandate) and suspended == history.suspended:
            counts["unchanged"] += 1
            return mandate
        counts["changed" if history.current else "added"] += 1
        self.report.tell(ImportChange(number, _in_force(history), _spelt(mandate, suspended)))
        if changes:
            if not history.holds(mandate):
                history.add(changes, mandate)
            for person_id in sorted(suspended - history.suspended):
                MandateHistory.of(changes.db, number).suspend(changes, person_id, True)
        return mandate


def read_mandates(file: Path | File, answers: Answers | None = None) -> MandateFile:
    """An account with a fault in any of its rows is left out whole. Raises if the whole file is in doubt."""
    answers = answers or Answers()
    try:
        records = read_records(file, _COLUMNS, answers)
        read = MandateFile(unread=_unread(records, answers))
        accounts = _by_account(records, read.warnings)
        order = DateOrder(said) if (said := answers.ask(DATE_ORDER)) else order_of(_cells(records, DATES))
        amounts = _cells(records, AMOUNTS)
        mark = DecimalMark(said) if (said := answers.ask(_DECIMAL_MARK)) else _mark_of(amounts)
        if not mark:
            require_one_reading(amounts)
        for number, rows in accounts.items():
            _read_account(read, number, rows, order, mark)
    except InvalidInputError as error:
        if isinstance(error, AmbiguousAmountError | AmbiguousDateError):
            answers.need(DATE_ORDER if isinstance(error, AmbiguousDateError) else _DECIMAL_MARK)
        raise type(error)(f"{file}: {error}") from error
    return read


def _unread(records: list[Record], answers: Answers) -> list[str]:
    headers = dict.fromkeys(record.header for record in records)
    unread = list(dict.fromkeys(heading for header in headers for heading in header.unread.values()))
    if limiting := [heading for heading in unread if _LIMITING.search(heading.casefold().replace("_", " "))]:
        usual = listed([column.heading for column in _COLUMNS[3:]])
        answers.needed.append(COLUMN + mandate_rows.HIGHEST.heading)
        raise InvalidInputError(
            _(
                "%(limiting)s may limit who can sign, and is not understood: choose which of %(usual)s it "
                "is, or remove it",
                limiting=listed(limiting),
                usual=usual,
            )
        )
    # In another language, or with no heading at all, a limit would not be noticed.
    obscure = {each for each in unread if answers.picked or not each.isascii()}
    obscure |= {name for header in headers for name in header.unheaded.values()}
    suspect = {heading for heading in unread if _MAY_LIMIT.search(heading.casefold())}
    cells = (each for record in records for each in record.unread.items()) if obscure or suspect else ()
    doubtful = dict.fromkeys(
        heading
        for heading, cell in cells
        if (heading in suspect and cell) or (heading in obscure and any(map(str.isdigit, cell)))
    )
    if doubtful and not answers.ask(_UNREAD):
        answers.needed += [COLUMN + mandate_rows.HIGHEST.heading, _UNREAD.name]
        raise InvalidInputError(
            _(
                "the cells under %(doubtful)s are not read, and could limit who can sign: choose what they "
                "are, or say that they can be ignored",
                doubtful=listed(list(doubtful)),
            )
        )
    return unread


def _cells(records: list[Record], columns: Sequence[Column]) -> list[str]:
    """Each text once."""
    headers, cells = {record.header for record in records}, dict[str, None]()
    for column in (each for each in columns if any(each in header.places for header in headers)):
        for record in records:
            try:
                cells[record[column]] = None
            except InvalidInputError:  # a spoilt cell is its own account's fault
                continue
    return list(cells)


def _mark_of(amounts: Iterable[str]) -> DecimalMark | None:
    """The mark that a file's amounts prove, as 1,500.50 does. None if they prove neither, or both."""
    proved = set()
    for amount in amounts:
        fitting = []
        for mark in DecimalMark:
            with suppress(InvalidInputError):
                parse_amount(amount, mark)
                fitting.append(mark)
        if len(fitting) == 1:
            proved.add(fitting[0])
    return proved.pop() if len(proved) == 1 else None


def _by_account(records: list[Record], warnings: list[Remark]) -> dict[str, list[Record]]:
    """A row that has lost its account number could be one of "all", so nothing can be trusted without it."""
    accounts, notes = defaultdict(list), footers(records, ACCOUNT, [SIGNATORY, RULE])
    for record in records:
        with record.at_fault():
            if record.place in notes and record.is_one_cell:
                continue
            if is_total(number := record[ACCOUNT]) and not (record[SIGNATORY] and record[RULE]):
                continue
            if number:
                accounts[clean_account(number)].append(record)
            elif record[SIGNATORY] or record[RULE]:
                raise InvalidInputError("it has no account number: repeat the number on every row")
            elif any(record[column] for column in _COLUMNS):
                warnings.append(
                    Remark("", N_("it has no account and no signatory, and is left out"), record.place)
                )
    if not accounts:
        raise InvalidInputError("it lists no account")
    return accounts


def _read_account(
    read: MandateFile, number: str, rows: list[Record], order: DateOrder | None, mark: DecimalMark | None
) -> None:
    grants, suspended, cells_by_place = [], set(), {}
    place = rows[0].place
    try:
        for row in rows:
            place = row.place
            cells = cells_by_place[place] = {column: row[column] for column in _COLUMNS}
            grants += (own := grants_in(cells, order, mark))
            if _is_suspended(cells):
                suspended |= {each.signatory.person_id or "" for each in own}
        place = _("from %(place)s", place=rows[0].place)
        read.mandates[number] = draft(grants)
    except (AmbiguousAmountError, AmbiguousDateError) as error:
        raise type(error)(f"{place}: {error}") from error
    except InvalidInputError as error:
        read.errors[number] = Remark(_("account %(number)s", number=number), str(error), place, is_error=True)
    else:
        read.suspended[number] = suspended
        read.warnings += _blanks_below(number, cells_by_place)


def _blanks_below(number: str, rows: Mapping[str, _Cells]) -> Iterator[Remark]:
    """A cell that was merged down two rows is saved in a CSV file as one with a blank below it."""
    for (_place, above), (place, row) in pairwise(rows.items()):
        if all(row[each] in ("", above[each]) for each in (RULE, *AMOUNTS, *DATES)):
            for column in (*AMOUNTS, *DATES, *((SUSPENDED, STATUS) if _is_suspended(above) else ())):
                if above[column] and not row[column]:
                    words = _(
                        "%(heading)r is empty, so that of the row above does not hold for this one",
                        heading=column.heading,
                    )
                    yield Remark(_("account %(number)s", number=number), words, place)


def _is_suspended(row: _Cells) -> bool:
    for column, (good, barred) in _ANSWERS.items():
        if (answer := row[column].casefold()) in barred:
            return True
        if answer not in good:
            raise InvalidInputError(
                _("%(row)r does not say if they may sign: write 'active' or 'suspended'", row=row[column])
            )
    return False


def _state(history: MandateHistory) -> str:
    return fingerprint(
        [[(each.key, each.is_outdated) for each in history.current], sorted(history.suspended)]
    )


def _in_force(history: MandateHistory) -> str:
    versions = dict.fromkeys(_spelt(each.mandate, history.suspended) for each in history.current)
    return _(" or, by another device, ").join(versions) + _(" | flagged") * history.is_outdated


def _spelt(mandate: Mandate, suspended: set[str]) -> str:
    lines = []
    for term in mandate.terms:
        people = []
        for each in term.signatories:
            notes = [in_words(each.period)] * (each.period != term.period) + [_("suspended")] * (
                each.person_id in suspended
            )
            people.append(
                (each.person_id or _("somebody erased")) + (f" ({', '.join(notes)})" if notes else "")
            )
        lines.append(f"{in_words(term.scope)}: {in_words(term.spelt_rule)} ({', '.join(people)})")
    return " | ".join(lines) or _("closed")
