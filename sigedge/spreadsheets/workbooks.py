"""The visible sheets of an xlsx, xls or ods workbook as text, with each merged cell wherever it reaches."""

import io
import re
import warnings
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass
from types import MappingProxyType
from typing import IO, Any, NamedTuple, TypeAlias
from xml.etree import ElementTree
from xml.parsers import expat

from sigedge.errors import InvalidInputError
from sigedge.language import _

MOST_UNPACKED_BYTES = 200_000_000
MOST_COLUMNS = 100
MOST_MERGED = 500_000  # in a sheet
UNCALCULATED = "#UNCALCULATED"  # the text of a formula whose value the file does not hold
ERROR_CODES = ("#NULL!", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#N/A")
_LAST_ROW = 2**20  # of a worksheet
_EXACT_DIGITS = 15  # a spreadsheet rounds longer numbers
_UNMERGED: Mapping[int, int] = MappingProxyType({})
_OFFICE, _TABLE, _TEXT, _STYLE = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("office", "table", "text", "style")
)
_IS_ERROR = ("{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}value-type", "error")


@dataclass(frozen=True, slots=True)
class Row:
    place: str  # where the user will find it, such as "row 7"
    cells: list[str]  # a merged cell's text is in its first column
    spans: Mapping[int, int]  # from each further column of a merged cell to its first
    from_above: tuple[int, ...] = ()  # the columns whose cells began in an earlier row

    @classmethod
    def plain(cls, place: str, cells: list[str]) -> "Row":
        return cls(place, cells, _UNMERGED)

    def cell(self, column: int) -> str:
        column = self.spans.get(column, column)
        return self.cells[column] if column < len(self.cells) else ""


Sheet: TypeAlias = tuple[str, Iterator[Row]]  # its name, and the rows that are not empty


class _Merged(NamedTuple):
    """Rows count from 1, and columns from 0. Both ends belong to it."""

    top: int
    bottom: int
    left: int
    right: int


def sheets_of(suffix: str, content: bytes) -> Iterator[Sheet]:
    """Read each sheet's rows before asking for the next. Programs often give a workbook the wrong ending."""
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        suffix = ".xls"
    elif content.startswith(b"PK"):
        suffix = ".ods" if "content.xml" in _unpacked(content).namelist() else ".xlsx"
    return _READERS[suffix](content)


def column_letter(number: int) -> str:
    from openpyxl.utils.cell import get_column_letter  # slow to load, and most commands read no list

    return get_column_letter(number)


def _rows(sheet: str, texts: Iterable[tuple[int, list[str]]], merged: list[_Merged]) -> Iterator[Row]:
    """`merged` may grow while `texts` is read."""
    beginning: dict[int, list[_Merged]] = defaultdict(list)
    reaching: dict[int, tuple[_Merged, str]] = {}  # by first column
    for number, cells in texts:
        if number > _LAST_ROW:
            raise InvalidInputError(
                _(
                    "sheet %(sheet)r is damaged: it goes on past row %(last_row)s",
                    sheet=sheet,
                    last_row=f"{_LAST_ROW:,}",
                )
            )
        for each in merged:
            beginning[each.top].append(each)
        merged.clear()
        for each in beginning.pop(number, ()):
            if each.left < len(cells) and cells[each.left]:
                reaching[each.left] = each, cells[each.left]
        if not any(cells):
            continue
        place = _("row %(number)s of sheet %(sheet)r", number=number, sheet=sheet)
        reaching = {left: held for left, held in reaching.items() if held[0].bottom >= number}
        yield _filled(place, number, cells, reaching.values()) if reaching else Row.plain(place, cells)


def _filled(place: str, number: int, own: list[str], merged: Iterable[tuple[_Merged, str]]) -> Row:
    cells, spans, from_above = list(own), dict[int, int](), list[int]()
    for each, text in merged:
        end = min(each.right + 1, MOST_COLUMNS)
        cells += [""] * (end - len(cells))
        cells[each.left : end] = [text, *[""] * (end - each.left - 1)]
        spans |= dict.fromkeys(range(each.left + 1, end), each.left)
        from_above += range(each.left, end) if each.top < number else []
    return Row(place, cells, spans or _UNMERGED, tuple(from_above))


def _text_of(value: object, number_format: str | None) -> str:
    """A whole number reads as the spreadsheet shows it: 42 in the format 0000 is 0042."""
    if isinstance(value, bool) or not isinstance(value, int | float) or value % 1:
        return "" if value is None else str(value).strip()
    if abs(value) >= 10**_EXACT_DIGITS:
        return f"{value:E}"
    zeros = re.fullmatch("0+", number_format or "")
    return str(int(value)).zfill(len(zeros[0]) if zeros else 0)


def _unpacked(content: bytes) -> zipfile.ZipFile:
    archive = zipfile.ZipFile(io.BytesIO(content))
    if sum(part.file_size for part in archive.infolist()) > MOST_UNPACKED_BYTES:
        raise InvalidInputError(
            _("the workbook unpacks to more than %(most)s MB", most=MOST_UNPACKED_BYTES // 10**6)
        )
    return archive


def _xlsx(content: bytes) -> Iterator[Sheet]:
    import openpyxl

    with (
        _unpacked(content),
        warnings.catch_warnings(action="ignore"),  # openpyxl warns of styles and extensions it drops
        closing(openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)) as workbook,
    ):
        for sheet in workbook.worksheets:
            if sheet.sheet_state == "visible":
                merged, uncalculated = _xlsx_markup(sheet)
                yield sheet.title, _rows(sheet.title, _xlsx_texts(sheet, uncalculated), merged)


def _xlsx_texts(sheet: Any, uncalculated: set[tuple[int, int]]) -> Iterator[tuple[int, list[str]]]:
    sheet.reset_dimensions()  # some programs record a wrong size, and rows beyond it would be lost
    for number, cells in enumerate(sheet.iter_rows(), start=1):
        texts = [_text_of(cell.value, cell.number_format) for cell in cells[:MOST_COLUMNS]]
        if uncalculated:
            texts = [
                UNCALCULATED if (number, at) in uncalculated else text for at, text in enumerate(texts, 1)
            ]
        yield number, texts


def _xlsx_markup(sheet: Any) -> tuple[list[_Merged], set[tuple[int, int]]]:
    """The merged cells, and the formulas with no value. Read as a stream, openpyxl tells of neither."""
    from openpyxl.utils.cell import coordinate_to_tuple, range_boundaries

    merged, uncalculated, cell = list[_Merged](), set[str](), dict[str, str]()

    def note(tag: str, attributes: dict[str, str]) -> None:
        nonlocal cell
        parser.CharacterDataHandler = None
        match tag.rpartition(":")[2]:
            case "c":
                cell = attributes
            case "f" if "r" in cell and cell.get("t") != "str":  # text may rightly be empty
                uncalculated.add(cell["r"])
            case "v" | "t" if cell.get("r") in uncalculated:
                parser.CharacterDataHandler = note_value
            case "extLst":  # which has formulas of its own
                cell = {}
            case "mergeCell":
                left, top, right, bottom = range_boundaries(attributes["ref"])
                merged.append(
                    _Merged(top or 1, bottom or _LAST_ROW, (left or 1) - 1, (right or MOST_COLUMNS) - 1)
                )
                if len(merged) > MOST_MERGED:
                    raise InvalidInputError(
                        _(
                            "sheet %(title)r has more than %(most)s merged cells",
                            title=sheet.title,
                            most=f"{MOST_MERGED:,}",
                        )
                    )

    def note_value(text: str) -> None:
        if text.strip():
            uncalculated.discard(cell["r"])

    parser = expat.ParserCreate()
    parser.StartElementHandler = note
    with sheet._get_source() as source:
        parser.ParseFile(source)
    return merged, set(map(coordinate_to_tuple, uncalculated))


def _xls(content: bytes) -> Iterator[Sheet]:
    import xlrd

    options = {"formatting_info": True, "on_demand": True, "ragged_rows": True, "logfile": io.StringIO()}
    with xlrd.open_workbook(file_contents=content, **options) as book:
        for sheet in book:
            if not sheet.visibility:
                texts = (
                    (at + 1, [_xls_text(book, cell) for cell in sheet.row(at)[:MOST_COLUMNS]])
                    for at in range(sheet.nrows)
                )
                merged = [
                    _Merged(top + 1, end, left, stop - 1) for top, end, left, stop in sheet.merged_cells
                ]
                yield sheet.name, _rows(sheet.name, texts, merged)
            book.unload_sheet(sheet.name)


def _xls_text(book: Any, cell: Any) -> str:
    import xlrd

    match cell.ctype:
        case xlrd.XL_CELL_DATE:
            moment = xlrd.xldate_as_datetime(cell.value, book.datemode)
            return str(moment.time() if cell.value < 1 else moment)
        case xlrd.XL_CELL_BOOLEAN:
            return str(bool(cell.value))
        case xlrd.XL_CELL_ERROR:
            return str(xlrd.error_text_from_code[cell.value])
        case xlrd.XL_CELL_NUMBER:
            style = book.format_map.get(book.xf_list[cell.xf_index].format_key)
            return _text_of(cell.value, style and style.format_str)
    return _text_of(cell.value, None)


def _ods(content: bytes) -> Iterator[Sheet]:
    with _unpacked(content) as archive, archive.open("content.xml") as source:
        hidden, elements = set(), _ods_elements(source)
        for event, element in elements:
            if event == "end" and element.tag == f"{_STYLE}style":
                if any(each.get(f"{_TABLE}display") == "false" for each in element):
                    hidden.add(element.get(f"{_STYLE}name"))
            elif event == "start" and element.tag == f"{_TABLE}table":
                name, merged = element.get(f"{_TABLE}name", ""), list[_Merged]()
                if element.get(f"{_TABLE}style-name") not in hidden:
                    yield name, _rows(name, _ods_texts(elements, merged), merged)


def _ods_elements(source: IO[bytes]) -> Iterator[tuple[str, ElementTree.Element]]:
    """A row or a cell is let go once it has been given, so that no sheet is ever whole in memory."""
    parents: list[ElementTree.Element] = []
    for event, element in ElementTree.iterparse(source, ("start", "end")):
        yield event, element
        if event == "start":
            parents.append(element)
        elif parents.pop().tag.startswith(_TABLE):
            parents[-1].remove(element)


def _ods_texts(
    elements: Iterator[tuple[str, ElementTree.Element]], merged: list[_Merged]
) -> Iterator[tuple[int, list[str]]]:
    """To the end of one sheet, adding to `merged` on the way."""

    def count(name: str) -> int:
        return int(element.get(f"{_TABLE}number-{name}", 1))

    number, cells = 1, list[str]()
    for event, element in elements:
        tag = element.tag.removeprefix(_TABLE) if event == "end" else ""
        if tag in ("table-cell", "covered-table-cell") and (at := len(cells)) < MOST_COLUMNS:
            down, across = count("rows-spanned"), count("columns-spanned")
            if down > 1 or across > 1:
                merged.append(_Merged(number, number + down - 1, at, at + across - 1))
            cells += [_ods_text(element)] * min(count("columns-repeated"), MOST_COLUMNS - at)
        elif tag == "table-row":
            while cells and not cells[-1]:
                cells.pop()
            yield from ((number + more, cells) for more in range(count("rows-repeated") if cells else 0))
            number, cells = number + count("rows-repeated"), []
        elif tag == "table":
            return


def _ods_text(cell: ElementTree.Element) -> str:
    for gap in cell.iter():
        if gap.tag in (f"{_TEXT}s", f"{_TEXT}tab", f"{_TEXT}line-break"):
            gap.text = "\n" if gap.tag.endswith("break") else " "
    shown = "\n".join("".join(each.itertext()) for each in cell.findall(f"{_TEXT}p")).strip()
    match cell.get(f"{_OFFICE}value-type"):
        case _ if _IS_ERROR in cell.items():
            return shown if shown.startswith("#") else "#VALUE!"
        case "float" | "currency" | "percentage":
            zeros = "0" * len(shown) if shown.isdecimal() else None
            return _text_of(float(cell.attrib[f"{_OFFICE}value"]), zeros)
        case "date":
            return cell.attrib[f"{_OFFICE}date-value"]
        case "time":
            return "{:0>2}:{:0>2}".format(*re.findall(r"\d+", cell.attrib[f"{_OFFICE}time-value"]))
        case "boolean":
            return cell.attrib[f"{_OFFICE}boolean-value"].capitalize()
    return shown


_READERS: dict[str, Callable[[bytes], Iterator[Sheet]]] = {".xlsx": _xlsx, ".xls": _xls, ".ods": _ods}
WORKBOOKS = tuple(_READERS)
