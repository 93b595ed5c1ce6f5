"""Tables as xlsx or CSV, in which text stays text. Each is made in memory, so no name is left in a file."""

import csv
import io
import itertools
import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date, datetime, time
from decimal import Decimal
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from xlsxwriter.worksheet import Worksheet

ROWS_IN_A_SHEET = 1_048_576
_EXACT_DIGITS = 15  # a spreadsheet rounds longer numbers
_LONGEST_TITLE = 31  # UTF-16 units
_WIDEST_COLUMN = 70
_MOMENTS = {datetime: "yyyy-mm-dd hh:mm:ss", date: "yyyy-mm-dd", time: "hh:mm"}


def workbook(sheets: Mapping[str, Iterable[Sequence[object]]]) -> bytes:
    """Each sheet's first row is its header. Rows that do not fit go on in further sheets, under it again.

    Numbers, truth values, dates and times keep their types, and a moment with a time zone is shown in local
    time. None is an empty cell. All else is text, never a formula, a link or a number.
    """
    file = io.BytesIO()
    book = _Book(file)
    for title, rows in sheets.items():
        remaining = iter(rows)
        header = next(remaining, ())
        for part in _parts(remaining, ROWS_IN_A_SHEET - 1):
            book.add_sheet(title, header, part)
    book.close()
    return file.getvalue()


def csv_file(rows: Iterable[Sequence[object]]) -> bytes:
    """RFC 4180 in UTF-8, for programs. Times are ISO 8601, truth values are true or false, and None is empty.

    Text that a spreadsheet would run as a formula gets an apostrophe before it.
    """
    file = io.StringIO()
    csv.writer(file).writerows(map(_csv_cell, row) for row in rows)
    return file.getvalue().encode(errors="replace")


def _csv_cell(value: object) -> object:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, datetime):
        return (value.astimezone() if value.tzinfo else value).isoformat(timespec="seconds")
    return f"'{value}" if isinstance(value, str) and value.startswith(tuple("=+-@\t\r")) else value


class _Book:
    def __init__(self, file: io.BytesIO) -> None:
        from xlsxwriter import Workbook  # slow to load, and most commands write no workbook

        self._book = Workbook(file, {"in_memory": True, "use_zip64": True})
        self._titles: set[str] = set()
        # Formatted as text, a cell also stays so when somebody edits it.
        self._text = self._book.add_format({"num_format": "@"})
        self._heading = self._book.add_format({"num_format": "@", "bold": True, "bottom": 1})
        self._moments = {
            kind: self._book.add_format({"num_format": pattern, "align": "left"})
            for kind, pattern in _MOMENTS.items()
        }

    def add_sheet(self, title: str, header: Sequence[object], rows: Iterable[Sequence[object]]) -> None:
        sheet = self._book.add_worksheet(self._free_title(title))
        widths = {column: len(str(heading)) + 2 for column, heading in enumerate(header)}
        for column, heading in enumerate(header):
            sheet.write_string(0, column, _encodable(str(heading)), self._heading)
        number = 0
        for number, row in enumerate(rows, start=1):
            for column, value in enumerate(row):
                if value is not None and value != "":
                    widths[column] = max(widths.get(column, 0), self._write(sheet, number, column, value))
        for column, width in widths.items():
            sheet.set_column(column, column, min(width + 2, _WIDEST_COLUMN))
        if header:
            sheet.freeze_panes(1, 0)
            sheet.repeat_rows(0)
            sheet.autofilter(0, 0, number, len(header) - 1)

    def close(self) -> None:
        self._book.close()

    def _write(self, sheet: "Worksheet", row: int, column: int, value: object) -> int:
        """Returns how many characters wide the cell is."""
        if isinstance(value, datetime) and value.tzinfo:
            value = value.astimezone().replace(tzinfo=None)
        if isinstance(value, bool):
            sheet.write_boolean(row, column, value)
        elif isinstance(value, int | float | Decimal) and _is_exact(value):
            sheet.write_number(row, column, value)
        elif type(value) in _MOMENTS:
            sheet.write_datetime(row, column, value, self._moments[type(value)])
            return len(_MOMENTS[type(value)])
        else:
            sheet.write_string(row, column, _encodable(str(value)), self._text)
        return len(str(value))

    def _free_title(self, wanted: str) -> str:
        """As near as a spreadsheet allows: short, unlike the others, and without certain characters."""
        legal = " ".join(re.sub(r"[\[\]:*?/\\'\x00-\x1f\ufffe\uffff]", " ", _encodable(wanted)).split())
        endings = itertools.chain([""], (f" ({number})" for number in itertools.count(2)))
        titles = (_cut(legal or "Sheet", _LONGEST_TITLE - len(ending)) + ending for ending in endings)
        title = next(title for title in titles if title.lower() not in self._titles)
        self._titles.add(title.lower())
        return title


def _parts(rows: Iterator[Sequence[object]], size: int) -> Iterator[Iterable[Sequence[object]]]:
    """At least one, however few the rows. Each must be read before the next is asked for."""
    yield itertools.islice(rows, size)
    for first in rows:
        yield itertools.chain([first], itertools.islice(rows, size - 1))


def _is_exact(number: float | Decimal) -> bool:
    if isinstance(number, float):
        return math.isfinite(number)
    return Decimal(number).is_finite() and len(Decimal(number).as_tuple().digits) <= _EXACT_DIGITS


def _encodable(text: str) -> str:
    """A file's name may hold bytes that are no text."""
    return text if text.isascii() else text.encode(errors="replace").decode()


def _cut(text: str, units: int) -> str:
    return text.encode("utf-16-le")[: 2 * units].decode("utf-16-le", errors="ignore")
