"""Rosters, candidate lists, mandates and the lists of stacks, as CSV and as xlsx."""

import csv
import io
import re
import zipfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from random import Random

from sigedge.counter.batch_list import read_list
from sigedge.counter.mandate_file import read_mandates
from sigedge.exams.lists import Given, read_lists
from sigedge.importing.roster import read_roster
from sigedge.importing.spreadsheets import File
from sigedge.reports.spreadsheet import workbook
from system.stresses.fuzzing import odd
from system.stresses.fuzzing.harness import Case

EXAMPLES = {
    "roster": "ID,First name,Last name\n0001,Synthetic,writer 1\n0002,Synthetic,writer 2",
    "candidates": "Room: Hall A\nID,Name,Seat,Paper,Date,Time\n0001,Writer 1,A1,Physics,25/03/2031,09:30\n"
    "0002,Writer 2,A2,Physics,25 March 2031,2:30 pm",
    "mandates": "Account,Signatory,Rule,From amount,Up to,Start,End,Signatory until,Status\n"
    "4004,0001;0002,either,,under 500,2020-01-01,,2099-12-31,active\n4004,0001;0002,2 of 2,500,,,,,",
    "stack": "Account,Amount,Reference,Page\n1001,20.50,R1,2\n1001,1.000.000,R2,1\nTotal,,,",
}
_READERS: dict[str, Callable[[File], object]] = {
    "roster": read_roster,
    "candidates": partial(read_lists, given=Given()),
    "mandates": read_mandates,
    "stack": read_list,
}
_IN_XML = re.compile(r'(?<==")[^"]*|(?<=>)[^<]+')  # attributes and text


def csv_cases(folder: Path, chance: Random, rounds: int) -> Iterator[Case]:
    for _ in range(rounds):
        for kind, read in _READERS.items():
            yield (content := odd_csv(kind, chance)), partial(read, File("table.csv", content))


def xlsx_cases(folder: Path, chance: Random, rounds: int) -> Iterator[Case]:
    books = {kind: workbook({"Sheet": _rows(kind)}) for kind in EXAMPLES}
    for _ in range(rounds):
        kind = chance.choice(list(books))
        change, content = _with_odd_xml(books[kind], chance)
        yield change, partial(_READERS[kind], File("table.xlsx", content))


def odd_csv(kind: str, chance: Random) -> bytes:
    rows, file = _rows(kind), io.StringIO()
    row = chance.choice([*rows, *rows[-2:]])
    at = chance.randrange(len(row))
    row[at] = chance.choice([odd.text(row[at], chance), chance.choice(odd.TEXTS)])
    csv.writer(file, delimiter=chance.choice(",;\t")).writerows(rows)
    content = file.getvalue().encode()
    return odd.content(content, chance) if chance.random() < 0.2 else content


def _rows(kind: str) -> list[list[str]]:
    return [line.split(",") for line in EXAMPLES[kind].splitlines()]


def _with_odd_xml(book: bytes, chance: Random) -> tuple[str, bytes]:
    """What was changed, and a zip that is sound."""
    with zipfile.ZipFile(io.BytesIO(book)) as good:
        parts = {name: good.read(name).decode() for name in good.namelist()}
    name = chance.choice(
        [name for name in parts if name.startswith("xl/")] + ["xl/worksheets/sheet1.xml"] * 9
    )
    found = chance.choice(list(_IN_XML.finditer(parts[name])))
    value = chance.choice([chance.choice(odd.TEXTS), "2000000000", "XFD1048576", "d", "e", "n", "b"])
    before, after = parts[name][: found.start()], parts[name][found.end() :]
    with zipfile.ZipFile(file := io.BytesIO(), "w") as spoilt:
        for each, xml in (parts | {name: before + value + after}).items():
            spoilt.writestr(each, xml)
    return f"{name}: {before[-30:]}{value}", file.getvalue()
