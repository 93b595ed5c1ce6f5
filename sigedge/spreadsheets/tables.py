"""Read a user's table by named columns, whatever order they are in and whatever they are called.

ACCOUNT = Column("Account", "account(no|number)", required=True)
for record in read_records(path, [ACCOUNT, NAME]):
    with record.at_fault():
        account, name = clean_id(record[ACCOUNT]), clean_name(record[NAME])
"""

import hashlib
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from sigedge.errors import InvalidInputError
from sigedge.language import _
from sigedge.spreadsheets.formats import File, Table, read_tables
from sigedge.spreadsheets.headings import NAME, Column, Places, listed
from sigedge.spreadsheets.questions import COLUMN, NO_COLUMN, TAB, Answers, Question
from sigedge.spreadsheets.workbooks import ERROR_CODES, UNCALCULATED, Row, column_letter

_ROUNDED_NUMBER = re.compile(r"\d([.,]\d+)?E\+\d\d")
_AS_DECIMAL = re.compile(r"\d+\.00?")
_TEXT_FORMULA = re.compile(r'^="(.*)"$')  # how exports keep a spreadsheet from dropping leading zeros
_TOTAL = re.compile(r"(grand |sub-?)?totals?([ :].*)?|sum:?", re.IGNORECASE)
_LABEL = re.compile(r":(\s|$)|：|___|\.\.\.\.| \d\d?:\d\d")  # a blank to fill in, or when it was printed
_WORD = re.compile(r"[^\W\d_]{3}|[\u3040-\ud7a3]{2}")  # Chinese, Japanese and Korean words are short
_LETTER = re.compile(r"[^\W\d_]")
_EXAMPLES = 2


@dataclass(frozen=True, slots=True)
class Remark:
    """What there is to say about one row, person or file."""

    about: str  # an ID, an account, or a file's place
    words: str
    row: str | None = None
    is_error: bool = False  # something is left out

    @property
    def place(self) -> str:
        return f"{self.about} ({self.row})" if self.about and self.row else self.about or self.row or ""

    def __str__(self) -> str:
        return f"{self.place}: {self.words}" if self.place else self.words


@dataclass(frozen=True, eq=False)
class Header:
    tab: str
    cells: list[str]
    places: Places  # of the columns that it has
    unheaded: Mapping[int, str]  # what to call each column that has cells and no heading

    @cached_property
    def unread(self) -> dict[int, str]:
        read = {at for places in self.places.values() for at in places}
        headings = {at: heading for at, heading in enumerate(self.cells) if heading} | dict(self.unheaded)
        return {at: heading for at, heading in headings.items() if at not in read}


@dataclass(frozen=True, slots=True)
class Record:
    """One row. `column in record` says whether its table has that column."""

    header: Header
    _row: Row
    _captions: Mapping[Column, str]

    @property
    def place(self) -> str:
        """Where the user will find it, such as "row 7"."""
        return self._row.place

    def __contains__(self, column: Column) -> bool:
        return column in self.header.places or column in self._captions

    def __getitem__(self, column: Column) -> str:
        """Empty where there is no such column. Raises for a cell that a spreadsheet has spoilt."""
        if (places := self.header.places.get(column)) is None:
            return self._captions.get(column, "")
        if len(places) == 1:
            return (cell := self._row.cell(places[0])) and _sound(column, cell)
        if self._row.spans:
            places = list(dict.fromkeys(self._row.spans.get(at, at) for at in places))
        cells = [_sound(column, cell) for at in places if (cell := self._row.cell(at))]
        if len(cells) > 1 and len(column.parts) == 1:
            raise InvalidInputError(
                _(
                    "%(cells)s are both under %(heading)r: give each a heading",
                    cells=listed(cells),
                    heading=column.heading,
                )
            )
        return " ".join(cells)

    @property
    def unread(self) -> dict[str, str]:
        """The cells that are in none of the columns, by heading."""
        return {heading: self._row.cell(at) for at, heading in self.header.unread.items()}

    @property
    def is_one_cell(self) -> bool:
        """Such as a line of text that is merged across the table."""
        return sum(map(bool, self._row.cells)) - len(self._row.from_above) <= 1

    @contextmanager
    def at_fault(self) -> Iterator[None]:
        """Put this row's place before any complaint raised inside the block."""
        try:
            yield
        except InvalidInputError as error:
            raise type(error)(f"{self.place}: {error}") from error


def read_records(
    file: Path | File,
    columns: Sequence[Column],
    answers: Answers | None = None,
    *,
    captions: Sequence[Column] = (),
    expected: Sequence[Column] = (),
) -> list[Record]:
    """The rows of every visible sheet. The header is the first row that names the first of `columns`.

    One of `captions` may instead be given by a line such as "Room: Hall A", for all the rows below it.
    One that is `expected` is asked for where the table has columns that are not understood.
    """
    picker = _Picker([*columns, *captions], captions, expected, answers or Answers())
    tables = read_tables(file, picker.is_header, picker.answers)
    if not tables:
        wanted = [repr(column.heading) for column in columns if column.required or column is NAME]
        raise InvalidInputError(
            _("it has no header: put %(items)s above the columns", items=" and ".join(wanted))
        )
    picker.require_known(tables)
    return [record for table in tables for record in _records(table, *picker.read(table), captions)]


def is_total(cell: str) -> bool:
    """Whether it is the label of a row of totals."""
    return bool(_TOTAL.fullmatch(cell))


def footers(records: Sequence[Record], code: Column, others: Sequence[Column]) -> set[str]:
    """The places of rows such as "Signature of invigilator", which have words where the rest have a code."""
    full, lacking, are_codes_phrases = [], [], None
    for record in records:
        places, row = record.header.places, record._row
        if not (text := row.cell(places[code][0])):
            continue
        filled = [any(map(row.cell, places[each])) for each in others if each in places]
        is_wordy = bool(_WORD.search(text)) and (" " in text or (bool(filled) and text.isalpha()))
        is_phrase = is_wordy and " " in text and not any(map(str.isdigit, text))
        is_count = is_wordy and NAME in places and not _LETTER.search("".join(map(row.cell, places[NAME])))
        if are_codes_phrases is None and not _LABEL.search(text):
            are_codes_phrases = is_phrase
        is_note = bool(_LABEL.search(text)) or (is_phrase and not are_codes_phrases)
        if filled and all(filled) and not (record.is_one_cell or is_note or is_count):
            full.append(is_wordy)
        else:
            lacking.append((record.place, is_note, is_wordy))
    are_codes_wordy = any(full) if full else bool(lacking) and lacking[0][2]
    return {place for place, is_note, is_wordy in lacking if is_note or (is_wordy and not are_codes_wordy)}


@dataclass
class _Picker:
    """Finds the columns: as the user has picked them, now or for the same header before, or by heading."""

    columns: Sequence[Column]
    captions: Sequence[Column]
    expected: Sequence[Column]
    answers: Answers

    def __post_init__(self) -> None:
        self._parts = {part.heading.casefold(): part for column in self.columns for part in column.parts}
        self._given = {}
        for name, answer in self.answers.given.items():
            if name.startswith(COLUMN):
                if not (part := self._parts.get(name.removeprefix(COLUMN).casefold())):
                    usual = listed([part.heading for part in self._parts.values()])
                    raise InvalidInputError(
                        _(
                            "%(column)r is not one of the columns %(usual)s",
                            column=name.removeprefix(COLUMN),
                            usual=usual,
                        )
                    )
                self._given[part] = answer

    def is_header(self, cells: list[str]) -> bool:
        first = self.columns[0]
        is_picked = self._given.get(first, "").casefold() in (cell.casefold() for cell in cells if cell)
        return is_picked or bool(first.matches(cells)) or self._digest(cells) in self.answers.remembered

    def require_known(self, tables: list[Table]) -> None:
        for answer in self._given.values():
            if answer != TAB and all(_picked(table.header.cells, answer) is None for table in tables):
                raise InvalidInputError(
                    _(
                        "%(answer)r is none of the headings %(cells)s",
                        answer=answer,
                        cells=listed(tables[0].header.cells),
                    )
                )

    def read(self, table: Table) -> tuple[Header, dict[Column, str]]:
        """And the columns for which the tab's name stands."""
        cells, picks = table.header.cells, self._picks(table)
        picked = {part: _picked(cells, pick, by_heading=False) or [] for part, pick in picks.items()}
        taken = {at for places in picked.values() for at in places}
        free = ["" if at in taken else cell for at, cell in enumerate(cells)]
        found = {part: at for column in self.columns for part, at in column.find(free, picked).items()}
        spans = {at: first for at, first in table.header.spans.items() if at not in taken}
        places = {column: _spanned(column, found, picked, spans) for column in self.columns}
        header = Header(
            table.tab, cells, {column: at for column, at in places.items() if at}, _unheaded(table)
        )
        doubts = {each: doubt for each in self.columns if (doubt := each.doubt(cells, found, picked))}
        for column in self.expected:
            if header.unread and column not in header.places and column not in picked:
                doubts[column] = column.absence(cells)
        is_name_found = len(header.places.get(NAME, ())) == 1 and picked.keys().isdisjoint(NAME.parts)
        if is_name_found and (doubt := _doubt_of_half_a_name(table, header)):
            doubts[NAME] = doubt
        if doubts or COLUMN + self.columns[0].heading not in self.answers.asked:
            self._offer(table, found, picks, doubts)
        if doubts:
            raise InvalidInputError(next(iter(doubts.values())))
        return header, {part: table.tab for part, pick in picks.items() if pick == TAB}

    def _picks(self, table: Table) -> dict[Column, str]:
        """They are remembered by letter, so that no word of the file is kept."""
        cells, digest = table.header.cells, self._digest(table.header.cells)
        picks = dict(self.answers.remembered.get(digest, {}))
        for part, answer in self._given.items():
            if (places := _picked(cells, answer)) is not None:
                pick = column_letter(places[0] + 1) if places else NO_COLUMN
                picks = {heading: old for heading, old in picks.items() if old != pick or not places}
                picks[part.heading] = pick
            elif answer == TAB and table.tab and part in self.captions:
                picks[part.heading] = TAB
        if picks:
            self.answers.picked[digest] = picks
        return {self._parts[heading.casefold()]: pick for heading, pick in picks.items()}

    def _offer(
        self, table: Table, found: Places, picks: Mapping[Column, str], doubts: Mapping[Column, str]
    ) -> None:
        choices, open_parts = _choices(table), {part for column in doubts for part in column.parts}
        for part in self._parts.values():
            options = {NO_COLUMN: _("None")} if not part.required else {}
            options |= dict(choices.values())
            if table.tab and part in self.captions:
                options[TAB] = _("The tab's name: %(tab)s", tab=table.tab)
            answer = choices[found[part][0]][0] if len(found[part]) == 1 and found[part][0] in choices else ""
            answer = TAB if picks.get(part) == TAB else answer or ("" if found[part] else NO_COLUMN)
            question = Question(
                COLUMN + part.heading, part.heading, options, "" if part in open_parts else answer
            )
            self.answers.asked[question.name] = question
            self.answers.needed += [question.name] * (part in doubts)

    def _digest(self, cells: list[str]) -> str:
        kind = [column.heading for column in self.columns]
        return hashlib.sha256(ascii([kind, "\n".join(cells).rstrip()]).encode()).hexdigest()[:16]


def _picked(header: list[str], answer: str, *, by_heading: bool = True) -> list[int] | None:
    """The column with this heading, or else this letter. None where there is no such column."""
    if answer == NO_COLUMN:
        return []
    headed = [at for at, cell in enumerate(header) if by_heading and cell.casefold() == answer.casefold()]
    lettered = [at for at in range(len(header)) if column_letter(at + 1) == answer.upper()]
    return headed if len(headed) == 1 else lettered or None


def _choices(table: Table) -> dict[int, tuple[str, str]]:
    """For each column that holds anything: the answer that picks it, and its heading with some cells."""
    header, choices = table.header.cells, {}
    for at, heading in enumerate(header):
        examples = list(dict.fromkeys(cell[:30] for row in table.rows[:20] if (cell := row.cell(at))))
        answer = heading if heading and _picked(header, heading) == [at] else column_letter(at + 1)
        if heading or examples:
            choices[at] = (
                answer,
                ": ".join(filter(None, [heading or answer, ", ".join(examples[:_EXAMPLES])])),
            )
    return choices


def _unheaded(table: Table) -> dict[int, str]:
    """Not the first, in which many programs number the rows."""
    return {
        at: f"column {column_letter(at + 1)}"
        for at, heading in enumerate(table.header.cells)
        if at and not heading and any(at < len(row.cells) and row.cells[at] for row in table.rows)
    }


def _spanned(column: Column, found: Places, picked: Places, spans: Mapping[int, int]) -> list[int]:
    """A heading that is merged across columns heads them all. Only a name can be picked from several."""
    if column in picked and column is not NAME:
        return picked[column]
    firsts = [at for part in column.parts for at in found[part]]
    return [at for first in firsts for at in (first, *sorted(at for at in spans if spans[at] == first))]


def _doubt_of_half_a_name(table: Table, header: Header) -> str | None:
    """A merged heading is saved in a CSV file as one with a blank beside it."""
    beside = header.places[NAME][-1] + 1
    if header.cells[beside : beside + 1] == [""] and any(
        _WORD.search(row.cell(beside)) for row in table.rows
    ):
        return _(
            "column %(beside)s has no heading, and could hold a part of the name: choose the name's "
            "columns, or give it a heading",
            beside=column_letter(beside + 1),
        )
    return None


def _records(
    table: Table, header: Header, captioned: dict[Column, str], captions: Sequence[Column]
) -> Iterator[Record]:
    captions = [column for column in captions if column not in header.places and column not in captioned]
    for row in table.titles:
        captioned |= _captions(row, captions)
    for row in table.rows:
        if captions and (caption := _captions(row, captions)):
            captioned = captioned | caption
        else:
            yield Record(header, row, captioned)


def _captions(row: Row, columns: Sequence[Column]) -> dict[Column, str]:
    """The value follows the colon, in the same cell or the next."""
    found: dict[Column, str] = {}
    for at, cell in enumerate(row.cells):
        label, colon, text = cell.partition(":")
        if colon:
            text = text.strip() or row.cell(at + 1 + list(row.spans.values()).count(at))
            found |= {column: _sound(column, text) for column in columns if column.matches([label])}
    return found


def _sound(column: Column, cell: str) -> str:
    if cell == UNCALCULATED:
        raise InvalidInputError(
            _(
                "the %(heading)s is a formula that has never been calculated: open the file in a "
                "spreadsheet, and save it",
                heading=column.heading,
            )
        )
    if cell in ERROR_CODES:
        raise InvalidInputError(_("a formula has failed with %(cell)s", cell=cell))
    if _ROUNDED_NUMBER.fullmatch(cell):
        raise InvalidInputError(
            _(
                "a spreadsheet has rounded the %(heading)s to %(cell)s: format the column as text and "
                "refill it",
                heading=column.heading,
                cell=cell,
            )
        )
    if column.is_code and _AS_DECIMAL.fullmatch(cell):
        raise InvalidInputError(
            _(
                "a program has written the %(heading)s as the number %(cell)s, which drops any leading "
                "zeros: export the column as text",
                heading=column.heading,
                cell=cell,
            )
        )
    return _TEXT_FORMULA.sub(r"\1", cell)
