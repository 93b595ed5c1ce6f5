"""Find the rows under a header in a text file or a workbook. What a header is, the caller says."""

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import TypeAlias

from sigedge.errors import InvalidInputError
from sigedge.language import N_, _
from sigedge.spreadsheets.questions import Answers, Question
from sigedge.spreadsheets.workbooks import MOST_COLUMNS, WORKBOOKS, Row, sheets_of

MOST_BYTES = 20_000_000
MOST_ROWS = 200_000
HEADER_WITHIN = 50  # rows that are not empty
SUFFIXES = (".csv", ".tsv", ".txt", *WORKBOOKS)
_SEPARATORS = ",;\t|"
_CODE_PAGES = {
    "windows-1252": N_("Western European"),
    "windows-1250": N_("Central European"),
    "windows-1251": N_("Cyrillic"),
    "windows-1253": N_("Greek"),
    "windows-1254": N_("Turkish"),
    "windows-1255": N_("Hebrew"),
    "windows-1256": N_("Arabic"),
    "windows-1257": N_("Baltic"),
    "windows-1258": N_("Vietnamese"),
    "cp874": N_("Thai"),
    "cp932": N_("Japanese"),
    "gb18030": N_("Simplified Chinese"),
    "cp950": N_("Traditional Chinese"),
    "cp949": N_("Korean"),
    "mac-roman": "Old Mac",
    "cp850": "MS-DOS",
}
_ENCODING = N_("Which of these shows the names correctly?")
_EXAMPLES = 3
_LETTER_OR_FIGURE = re.compile(r"[^\W_]")

IsHeader: TypeAlias = Callable[[list[str]], bool]
_Finder: TypeAlias = Callable[[list[Row]], int | None]  # where the header begins, among a sheet's top rows


@dataclass(frozen=True)
class File:
    """A spreadsheet that is not on disk, such as an upload."""

    name: str
    content: bytes

    def __str__(self) -> str:
        return self.name


@dataclass(frozen=True)
class Table:
    """Without its empty rows, and the header's repeats on later pages."""

    tab: str  # the name of a workbook's sheet
    titles: list[Row]  # above the header
    header: Row
    rows: list[Row]


def read_tables(file: Path | File, is_header: IsHeader, answers: Answers) -> list[Table]:
    """One for each visible sheet that has a header. Where none has, those that look as if they had."""
    suffix = Path(file.name).suffix.lower()
    if suffix not in SUFFIXES:
        raise InvalidInputError(
            "its name must end in .csv, .xlsx, .xls or .ods: save it in one of those formats"
        )
    content = file.content if isinstance(file, File) else _content_of(file)
    if not content:
        raise InvalidInputError("the file is empty")
    if len(content) > MOST_BYTES:
        raise InvalidInputError(_("the file is larger than %(most)s MB", most=MOST_BYTES // 10**6))
    tabs: dict[str, None] = {}  # of the sheets that hold anything
    read = (
        partial(_in_workbook, suffix, content, tabs)
        if suffix in WORKBOOKS
        else partial(_in_text, _decoded(content, answers))
    )
    if not (tables := read(partial(_known_header, is_header))):
        likely = read(_likely_header)
        fullest = max(likely, key=lambda table: len(table.rows), default=None)
        tables = [table for table in likely if fullest and table.header.cells == fullest.header.cells]
    for tab in tabs:
        if all(table.tab != tab for table in tables):
            answers.warnings.append(
                _("sheet %(tab)r has no header like the others', and is not read", tab=tab)
            )
    return tables


def _content_of(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(MOST_BYTES + 1)
    except OSError as error:
        raise InvalidInputError(_("the file cannot be read: %(cause)s", cause=error.strerror)) from error


def _decoded(content: bytes, answers: Answers) -> str:
    """Unicode says which form of it a file is in. A code page does not, and a guess would misspell names."""
    if chosen := answers.given.get("encoding"):
        answers.ask(_encoding_question(content))
    try:
        return content.decode(chosen or json.detect_encoding(content)).removeprefix("\ufeff")
    except LookupError as error:
        raise InvalidInputError(_("there is no encoding %(chosen)r", chosen=chosen)) from error
    except UnicodeError as error:
        answers.need(_encoding_question(content))
        raise InvalidInputError(
            _(
                "the file is not %(chosen)s text: choose its encoding, or save it as 'CSV UTF-8'",
                chosen=chosen or "UTF-8",
            )
        ) from error


def _encoding_question(content: bytes) -> Question:
    lines = b"\n".join(islice((line for line in io.BytesIO(content) if not line.isascii()), HEADER_WITHIN))
    options = {}
    for encoding, name in _CODE_PAGES.items():
        with suppress(UnicodeError):
            cells = re.split(rf'[{_SEPARATORS}"\r\n]', lines.decode(encoding))
            odd = list(dict.fromkeys(cell.strip()[:40] for cell in cells if not cell.isascii()))[:_EXAMPLES]
            if all(cell.replace("\xa0", " ").isprintable() for cell in odd):
                options[encoding] = f"{', '.join(odd)} ({_(name)})"
    return Question("encoding", _ENCODING, options)


def _in_text(text: str, find: _Finder) -> list[Table]:
    # The separator is the one that shows a header. csv.Sniffer is misled by titles and by commas in names.
    widths = {}
    for separator in _SEPARATORS:
        top: list[Row] = []
        with suppress(InvalidInputError):
            top.extend(islice(_csv_rows(text, separator, strict=False), HEADER_WITHIN + 1))
        if (at := find(top)) is not None:
            widths[separator] = _width(top[at])
    if not widths:
        return []
    separator = max(widths, key=widths.__getitem__)
    tables = _table_in("", _csv_rows(text, separator, strict=True), find, MOST_ROWS)
    for row in tables[0].rows:
        if any(row.cells[len(tables[0].header.cells) :]):
            raise InvalidInputError(
                _(
                    "%(place)s has more cells than the header: quote any cell that holds %(separator)r",
                    place=row.place,
                    separator=separator,
                )
            )
    return tables


def _csv_rows(text: str, separator: str, *, strict: bool) -> Iterator[Row]:
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=strict
    )
    number = 0
    try:
        for number, cells in enumerate(reader, start=1):
            if any(cell.strip() for cell in cells):
                yield Row.plain(
                    _("row %(number)d", number=number), [cell.strip() for cell in cells[:MOST_COLUMNS]]
                )
    except csv.Error as error:
        raise InvalidInputError(
            _("row %(number)s has a quotation mark out of place (%(error)s)", number=number + 1, error=error)
        ) from error


def _in_workbook(suffix: str, content: bytes, tabs: dict[str, None], find: _Finder) -> list[Table]:
    tables: list[Table] = []
    try:
        for tab, rows in sheets_of(suffix, content):
            if first := next(rows, None):
                tabs[tab], room = None, MOST_ROWS - sum(len(table.rows) for table in tables)
                tables += _table_in(tab, chain([first], rows), find, room)
    except InvalidInputError:
        raise
    except Exception as error:  # the readers pass on whatever zipfile, zlib or the XML parser raises
        raise InvalidInputError(
            _(
                "the file is damaged, has a password, or is not an %(suffix)s workbook: open it in a "
                "spreadsheet, and save it again",
                suffix=suffix[1:],
            )
        ) from error
    for table in tables:  # a column can be picked even if it has no heading
        width = max((len(row.cells) for row in table.rows), default=0)
        table.header.cells.extend([""] * (width - len(table.header.cells)))
    return tables


def _table_in(tab: str, rows: Iterator[Row], find: _Finder, room: int) -> list[Table]:
    """Empty where there is no header."""
    top = list(islice(rows, HEADER_WITHIN + 1))
    if (at := find(top)) is None:
        return []
    header, *tiers = _header_at(top, at)
    below = list(islice(chain(top[at + len(tiers) :], rows), room + 1))
    if len(below) > room:
        raise InvalidInputError(_("it has more than %(most)s rows: split it", most=f"{MOST_ROWS:,}"))
    repeats = [tier.cells for tier in tiers]
    return [
        Table(
            tab, top[:at], header, [row for row in below if _says_anything(row) and row.cells not in repeats]
        )
    ]


def _says_anything(row: Row) -> bool:
    """A line of dashes, such as a report has under its header, does not."""
    return any(_LETTER_OR_FIGURE.search(cell) for cell in row.cells)


def _header_at(top: list[Row], at: int) -> list[Row]:
    """The header, then the one or two rows that it is made of. "Amount" over "From" is "Amount From"."""
    upper, lower = top[at], top[min(at + 1, len(top) - 1)]
    if lower is upper or not lower.from_above:
        return [upper, upper]
    cells, spans = [], {}
    for column in range(max(len(upper.cells), len(lower.cells))):
        under = "" if column in lower.from_above else lower.cell(column)
        if column in (lower if under else upper).spans:
            spans[column] = (lower if under else upper).spans[column]
        cells.append("" if column in spans else f"{upper.cell(column)} {under}".strip())
    return [Row(upper.place, cells, spans), upper, lower]


def _known_header(is_header: IsHeader, top: list[Row]) -> int | None:
    return next(
        (at for at in range(len(top[:HEADER_WITHIN])) if is_header(_header_at(top, at)[0].cells)), None
    )


def _likely_header(top: list[Row]) -> int | None:
    """The first of the widest rows of words, if it is as wide as most rows and has a table below it."""
    wordy = [at for at, row in enumerate(top[:-1]) if not _has_figures(row)]
    if (at := max(wordy, key=lambda at: _width(top[at]), default=None)) is None:
        return None
    if not any(map(_has_figures, top)):  # IDs can be words
        return at if _width(top[at]) == _width(top[at + 1]) > 1 else None
    if not any(map(_has_figures, top[at + 1 :])):
        return None
    [(usual, _)] = Counter(map(_width, filter(_has_figures, top))).most_common(1)
    return at if _width(_header_at(top, at)[0]) >= usual else None


def _has_figures(row: Row) -> bool:
    """As an ID or a date has, and a heading has not."""
    return any(2 * sum(map(str.isdigit, cell)) >= len(cell) for cell in row.cells if cell)


def _width(row: Row) -> int:
    return sum(map(bool, row.cells)) + len(row.spans)
