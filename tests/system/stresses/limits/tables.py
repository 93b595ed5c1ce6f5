"""Spreadsheets, in and out."""

import zipfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from sigedge import CaseBase
from sigedge.audit import export
from sigedge.audit.search import Search
from sigedge.counter.batch_list import read_list
from sigedge.counter.mandate_file import read_mandates
from sigedge.errors import InvalidInputError
from sigedge.exams.lists import Given, read_lists
from sigedge.importing.roster import read_roster
from sigedge.reports.spreadsheet import workbook
from sigedge.staff.roles import Role, Staff
from system.stresses.limits.limit import Limit, written

_MANDATES = "Account,Signatory,Rule,From amount,Up to"


def _csv(header: str, row: str) -> Callable[[Path, int], Path]:
    def make(folder: Path, rows: int) -> Path:
        return written(
            folder / "table.csv", "\n".join([header, *(row.format(n=n) for n in range(1, rows + 1))])
        )

    return make


def _dense_csv(folder: Path, size: int) -> Path:
    """Short cells take the most memory for their bytes."""
    rows = "".join(f"{number:05}{',ab' * 99}\n" for number in range(size // 303 - 1))
    return written(folder / "table.csv", f"ID,Name{',x' * 98}\n{rows}".ljust(size, "\n"))


def _titled_csv(folder: Path, header_row: int) -> Path:
    return written(folder / "table.csv", "A title\n" * (header_row - 1) + "ID,Name\n1,A")


def _xlsx(folder: Path, rows: int) -> Path:
    sheet = [["ID", "Name"], *([f"{number:07}", f"Synthetic writer {number}"] for number in range(rows))]
    return written(folder / "table.xlsx", workbook({"Roster": sheet}))


def _swelling_xlsx(folder: Path, unpacked: int) -> Path:
    with zipfile.ZipFile(file := _xlsx(folder, 1), "a", zipfile.ZIP_DEFLATED) as book:
        book.writestr("xl/media/scan.bmp", bytes(unpacked - sum(part.file_size for part in book.infolist())))
    return file


def _read_every_mandate(file: Path) -> None:
    for error in read_mandates(file).errors:
        raise InvalidInputError(error)


def _trail(folder: Path, entries: int) -> Path:
    with CaseBase(folder / "home") as base, base.changing() as changes:
        for _ in range(entries):
            changes.record("screen.resumed", "public screen")
    return folder / "home"


def _export_trail(home: Path) -> None:
    with CaseBase(home) as base:
        export.spreadsheet(base, Search(), Staff("admin1", Role.ADMIN))


LIMITS = {
    "csv-bytes": Limit(20_000_000, _dense_csv, read_roster, "20 MB"),
    "csv-rows": Limit(200_000, _csv("ID,Name", "{n},Synthetic writer {n}"), read_roster, "200,000 rows"),
    "header-row": Limit(50, _titled_csv, read_roster, "no header"),
    "xlsx-rows": Limit(200_000, _xlsx, read_roster, "200,000 rows"),
    "xlsx-unpacked": Limit(200_000_000, _swelling_xlsx, read_roster, "200 MB"),
    "candidates": Limit(
        50_000,
        _csv("ID,Name,Seat,Paper,Room,Date,Time", "{n},Writer {n},{n},Physics,Hall A,2031-06-01,09:00"),
        partial(read_lists, given=Given()),
        "50,000 rows",
    ),
    "mandate-rows": Limit(
        200_000, _csv(_MANDATES, "{n},{n},any one,0,500"), _read_every_mandate, "200,000 rows"
    ),
    "bands": Limit(50, _csv(_MANDATES, "1,1,any one,{n},{n}.99"), _read_every_mandate, "50 bands"),
    "signatories": Limit(50, _csv(_MANDATES, "1,{n},all,,"), _read_every_mandate, "50 signatories"),
    "slips": Limit(1000, _csv("Account,Amount,Reference", "1,20,{n}"), read_list, "1,000 slips"),
    "audit-entries": Limit(100_000, _trail, _export_trail, "100,000 entries"),
}
