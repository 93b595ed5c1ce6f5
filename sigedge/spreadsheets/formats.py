"""Read the rows under a header from a CSV or xlsx file, as text. What a header is, the caller says."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import openpyxl

from sigedge.errors import InvalidInputError

MOST_BYTES = 20_000_000
MOST_UNPACKED_BYTES = 200_000_000
MOST_ROWS = 200_000
MOST_COLUMNS = 100
HEADER_WITHIN = 50  # rows that are not empty
SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx")
_SEPARATORS = ",;\t|"
_LAST_ROW = 2**20  # of a worksheet
_EXACT_DIGITS = 15  # a spreadsheet rounds longer numbers

IsHeader = Callable[[list[str]], bool]


@dataclass(frozen=True)
class File:
    """A spreadsheet that is not on disk, such as an upload."""

    name: str
    content: bytes

    def __str__(self) -> str:
        return self.name


@dataclass(frozen=True)
class Row:
    place: str  # where the user will find it, such as "row 7"
    cells: list[str]

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


@dataclass(frozen=True)
class Table:
    """Without its empty rows, and the header's repeats on later pages."""

    titles: list[Row]  # above the header
    header: Row
    rows: list[Row]


def read_tables(file: Path | File, is_header: IsHeader) -> list[Table]:
    """One table for each visible sheet that has a header."""
    suffix = Path(file.name).suffix.lower()
    if suffix not in SUFFIXES:
        raise InvalidInputError("its name must end in .csv or .xlsx: save it in one of those formats")
    content = file.content if isinstance(file, File) else _content_of(file)
    if not content:
        raise InvalidInputError("the file is empty")
    if len(content) > MOST_BYTES:
        raise InvalidInputError(f"the file is larger than {MOST_BYTES // 10**6} MB")
    read = _read_xlsx if suffix == ".xlsx" else _read_csv
    return read(content, is_header)


def _content_of(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(MOST_BYTES + 1)
    except OSError as error:
        raise InvalidInputError(f"the file cannot be read: {error.strerror}") from error


def _read_csv(content: bytes, is_header: IsHeader) -> list[Table]:
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InvalidInputError("the file is not UTF-8 text: save it as 'CSV UTF-8' or as xlsx") from error
    # The separator is the one that shows a header. csv.Sniffer is misled by titles and by commas in names.
    for separator in _SEPARATORS:
        if _down_to_header(_csv_rows(text, separator, strict=False), is_header):
            tables = _table_in(_csv_rows(text, separator, strict=True), is_header, MOST_ROWS)
            _refuse_spilled_rows(tables[0], separator)
            return tables
    return []


def _csv_rows(text: str, separator: str, *, strict: bool) -> Iterator[Row]:
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=strict
    )
    number = 0
    try:
        for number, cells in enumerate(reader, start=1):
            if any(cell.strip() for cell in cells):
                yield Row(f"row {number}", [cell.strip() for cell in cells[:MOST_COLUMNS]])
    except csv.Error as error:
        raise InvalidInputError(f"row {number + 1} has a quotation mark out of place ({error})") from error


def _refuse_spilled_rows(table: Table, separator: str) -> None:
    for row in table.rows:
        if any(row.cells[len(table.header.cells) :]):
            raise InvalidInputError(
                f"{row.place} has more cells than the header: quote any cell that holds {separator!r}"
            )


def _read_xlsx(content: bytes, is_header: IsHeader) -> list[Table]:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if sum(part.file_size for part in archive.infolist()) > MOST_UNPACKED_BYTES:
                raise InvalidInputError(
                    f"the workbook unpacks to more than {MOST_UNPACKED_BYTES // 10**6} MB"
                )
        with (
            warnings.catch_warnings(action="ignore"),  # openpyxl warns of styles and extensions it drops
            closing(openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)) as workbook,
        ):
            visible = [sheet for sheet in workbook.worksheets if sheet.sheet_state == "visible"]
            tables: list[Table] = []
            for sheet in visible:
                room = MOST_ROWS - sum(len(table.rows) for table in tables)
                tables += _table_in(_sheet_rows(sheet), is_header, room)
            return tables
    except InvalidInputError:
        raise
    except Exception as error:  # openpyxl passes on whatever zipfile, zlib or the XML parser raises
        raise InvalidInputError("the file is damaged, has a password, or is not an xlsx workbook") from error


def _sheet_rows(sheet: Any) -> Iterator[Row]:
    sheet.reset_dimensions()  # some programs record a wrong size, and rows beyond it would be lost
    for number, cells in enumerate(sheet.iter_rows(), start=1):
        if number > _LAST_ROW:  # openpyxl makes up the empty rows before any number that it is given
            raise InvalidInputError(f"sheet {sheet.title!r} is damaged: it goes on past row {_LAST_ROW:,}")
        texts = [_text_of(cell.value, cell.number_format) for cell in cells[:MOST_COLUMNS]]
        if any(texts):
            yield Row(f"row {number} of sheet {sheet.title!r}", texts)


def _text_of(value: object, number_format: str | None) -> str:
    """A whole number reads as the spreadsheet shows it: 42 in the format 0000 is 0042."""
    if isinstance(value, bool) or not isinstance(value, int | float) or value % 1:
        return "" if value is None else str(value).strip()
    if abs(value) >= 10**_EXACT_DIGITS:
        return f"{value:E}"
    zeros = re.fullmatch("0+", number_format or "")
    return str(int(value)).zfill(len(zeros[0]) if zeros else 0)


def _down_to_header(rows: Iterable[Row], is_header: IsHeader) -> list[Row]:
    """Empty where there is no header."""
    top = []
    for row in islice(rows, HEADER_WITHIN):
        top.append(row)
        if is_header(row.cells):
            return top
    return []


def _table_in(rows: Iterator[Row], is_header: IsHeader, room: int) -> list[Table]:
    """Empty where there is no header."""
    if not (top := _down_to_header(rows, is_header)):
        return []
    *titles, header = top
    below = list(islice(rows, room + 1))
    if len(below) > room:
        raise InvalidInputError(f"it has more than {MOST_ROWS:,} rows: split it")
    return [Table(titles, header, [row for row in below if row.cells != header.cells])]
