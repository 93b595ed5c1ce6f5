"""Each limit that the docs state works at it and refuses just over it, under a cap on memory and time."""

import io
import json
import os
import re
import shutil
import subprocess
import sys
import time
import zipfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import pytest
from click.testing import CliRunner
from PIL import Image

from sigedge import CaseBase, SigedgeError
from sigedge.capture.client import CaptureClient
from sigedge.cli import main
from sigedge.counter.figures import parse_amount
from sigedge.counter.stacks import read_list
from sigedge.errors import InvalidInputError
from sigedge.forms.layout import Area, Layout
from sigedge.forms.sheets import enrolment_sheets
from sigedge.imaging.decoding import encode_png
from sigedge.imports.candidates import read_lists
from sigedge.imports.mandates import read_mandates
from sigedge.imports.owners import on_disk, planned
from sigedge.reports.spreadsheet import workbook
from sigedge.spreadsheets.roster import read_roster
from sigedge.store import events
from sigedge.synthetic import Writer
from sigedge_web import create_app
from support.client import Client
from support.processes import PASSWORD, Site, resident_mb

pytestmark = pytest.mark.system

MOST_BYTES = 1_500_000_000  # of data, which leaves a box of 4 GB room for its browser
WORK_SECONDS, REFUSAL_SECONDS = 120, 20  # of processor time
_WIDTH = 5000  # pixels
_PICTURE_BYTES = 10**8
_FIELDS_BYTES = 1000  # of a request, for the form's other fields
_MANDATES = "Account,Signatory,Rule,From amount,Up to"


class Limit(NamedTuple):
    most: int  # as the docs give it, so that a constant which drifts from them is noticed
    make: Callable[[Path, int], Path]  # input of that size, in that folder
    use: Callable[[Path], object]
    cause: str  # words of the refusal
    step: int = 1  # how far over it to go


def written(file, content, size=0):
    """Padded to `size` with a hole."""
    with file.open("wb") as output:
        output.write(content.encode() if isinstance(content, str) else content)
        output.truncate(max(size, output.tell()))
    return file


def _letters(folder, count):
    return written(folder / "text", "書" * count)


def _sigedge(home, *arguments):
    result = CliRunner().invoke(main, ["--home", *map(str, [home, *arguments])], catch_exceptions=False)
    if result.exit_code:
        raise SigedgeError(result.output)


def _keep(file, person_id="1", name="", note=""):
    """And print it."""
    with CaseBase(home := file.parent / "home") as base:
        base.enrol(person_id, [Writer(1).sign(0)], name)
        base.set_note(person_id, note)
    _sigedge(home, "export", person_id, file.parent / "person.zip", "--unencrypted")
    _sigedge(home, "sheets", "print", file.parent / "sheets.pdf", person_id)


def _mark_areas(file):
    areas = [Area(10, row, 90, row + 1) for row in range(len(file.read_text()))]
    Layout.of(enrolment_sheets([("1", "Synthetic writer 1")]), areas)


def _csv(header, row):
    def make(folder, rows):
        return written(
            folder / "table.csv", "\n".join([header, *(row.format(n=n) for n in range(1, rows + 1))])
        )

    return make


def _dense_csv(folder, size):
    """Short cells take the most memory for their bytes."""
    rows = "".join(f"{number:05}{',ab' * 99}\n" for number in range(size // 303 - 1))
    return written(folder / "table.csv", f"ID,Name{',x' * 98}\n{rows}".ljust(size, "\n"))


def _titled_csv(folder, header_row):
    return written(folder / "table.csv", "A title\n" * (header_row - 1) + "ID,Name\n1,A")


def _xlsx(folder, rows):
    sheet = [["ID", "Name"], *([f"{number:07}", f"Synthetic writer {number}"] for number in range(rows))]
    return written(folder / "table.xlsx", workbook({"Roster": sheet}))


def _swelling_xlsx(folder, unpacked):
    with zipfile.ZipFile(file := _xlsx(folder, 1), "a", zipfile.ZIP_DEFLATED) as book:
        book.writestr("xl/media/scan.bmp", bytes(unpacked - sum(part.file_size for part in book.infolist())))
    return file


def _read_every_mandate(file):
    for error in read_mandates(file).errors.values():
        raise InvalidInputError(str(error))


def _trail(folder, entries):
    with CaseBase(folder / "home") as base, base.changing() as changes:
        for _ in range(entries):
            changes.record("public screen", events.ScreenResumed())
    return folder / "home"


def _export_trail(home):
    _sigedge(home, "audit", "--export", home.parent / "trail.xlsx")


def _many(folder, entries):
    """A roster, and for each person a folder of six pictures."""
    with zipfile.ZipFile(folder / "intake.zip", "w") as archive:
        rows = (f"{person:07},Synthetic writer {person}\n" for person in range(entries // 7))
        archive.writestr("roster.csv", "ID,Name\n" + "".join(rows))
        for person, number in (divmod(entry, 7) for entry in range(entries - 1)):
            archive.writestr(f"{person:07}/{number}.png" if number else f"{person:07}/", b"")
    return folder / "intake.zip"


def _deep(folder, depth):
    with zipfile.ZipFile(folder / "intake.zip", "w") as archive:
        for person in "12":
            archive.writestr(f"{'scans/' * (depth - 1)}{person}/1.png", b"")
    return folder / "intake.zip"


def _swelling(folder, unpacked):
    """Only its directory says so."""
    with zipfile.ZipFile(folder / "intake.zip", "w") as archive:
        for start in range(0, unpacked, _PICTURE_BYTES):
            archive.writestr(f"{start}.png", b"")
            archive.infolist()[-1].file_size = min(_PICTURE_BYTES, unpacked - start)
    return folder / "intake.zip"


def _large_zip(folder, size):
    """A small zip, after a hole."""
    small = _deep(folder, 1).read_bytes()
    with (folder / "intake.zip").open("wb") as file:
        file.seek(size - len(small))
        file.write(small)
    return folder / "intake.zip"


def _one_persons(folder, size):
    (folder / "1").mkdir()
    for start in range(0, size, _PICTURE_BYTES):
        written(folder / "1" / f"{start}.png", b"", min(_PICTURE_BYTES, size - start))
    return folder


def _plan(pictures):
    with planned(on_disk(pictures), None) as plan:
        for remark in plan.remarks:
            if remark.is_error:
                raise InvalidInputError(str(remark))


def _padded(folder, size):
    return written(folder / "1.png", encode_png(Writer(1).sign(0)), size)


def _large(suffix, mode="RGB"):
    def make(folder, pixels):
        page, signature = (
            Image.new(mode, (_WIDTH, pixels // _WIDTH), "white"),
            Image.fromarray(Writer(1).sign(0)),
        )
        page.paste(signature.resize((3000, 3000 * signature.height // signature.width)), (1000, 500))
        page.save(folder / f"1{suffix}", compress_level=1, method=0)
        return folder / f"1{suffix}"

    return make


def _paged(suffix):
    """Only the last page is signed."""

    def make(folder, pages):
        signed = Image.fromarray(Writer(1).sign(0))
        blank = Image.new("L", signed.size, "white")
        blank.save(folder / f"1{suffix}", save_all=True, append_images=[*[blank] * (pages - 2), signed])
        return folder / f"1{suffix}"

    return make


def _several(folder, count):
    for number in range(count):
        written(folder / f"{number}.png", encode_png(Writer(1).sign(number)))
    return folder


def _enrol(path):
    folder = path if path.is_dir() else path.parent
    with CaseBase(folder / "home") as base:
        base.enrol("1", sorted(folder.glob("*.*")))


def _picture(folder, size):
    return written(folder / "1.png", encode_png(Writer(1).sign(0)), size - _FIELDS_BYTES)


def _zip(folder, size):
    with zipfile.ZipFile(small := io.BytesIO(), "w") as archive:
        archive.writestr("1.png", b"")
    file = written(folder / "intake.zip", b"", size - _FIELDS_BYTES - small.getbuffer().nbytes)
    with file.open("ab") as output:
        output.write(small.getvalue())
    return file


def _count(folder, count):
    return written(folder / "count", str(count))


def _send(path, fields, file):
    (site := Site(file.parent)).add_staff("admin1")
    with CaseBase(site.home) as base:
        (admin := Client(create_app(base, CaptureClient(site.home)))).sign_in("admin1", PASSWORD)
        answer = admin.http.post(path, data={"csrf_token": admin.token, **fields(file)})
    if answer.status_code >= 400:
        raise InvalidInputError(" ".join(re.findall(r"An upload can[^<\n]*", answer.text)) or answer.status)


def _folder(count):
    files = [(io.BytesIO(b"x"), f"scans/{number}.png") for number in range(int(count.read_text()))]
    return {"folder": files, **dict.fromkeys(("pictures_on_stick", "roster_on_stick"), "")}


LIMITS = {
    "id": Limit(64, _letters, lambda file: _keep(file, file.read_text()), "64 characters"),
    "name": Limit(200, _letters, lambda file: _keep(file, name=file.read_text()), "200 characters"),
    "note": Limit(1000, _letters, lambda file: _keep(file, note=file.read_text()), "1000 characters"),
    "amount": Limit(
        15, _letters, lambda file: parse_amount("9" * len(file.read_text()) + ".9990"), "15 figures"
    ),
    "areas": Limit(50, _letters, _mark_areas, "1 to 50"),
    "csv-bytes": Limit(20_000_000, _dense_csv, read_roster, "20 MB"),
    "csv-rows": Limit(200_000, _csv("ID,Name", "{n},Synthetic writer {n}"), read_roster, "200,000 rows"),
    "header-row": Limit(50, _titled_csv, read_roster, "no header"),
    "xlsx-rows": Limit(200_000, _xlsx, read_roster, "200,000 rows"),
    "xlsx-unpacked": Limit(200_000_000, _swelling_xlsx, read_roster, "200 MB"),
    "candidates": Limit(
        50_000,
        _csv("ID,Name,Seat,Paper,Room,Date,Time", "{n},Writer {n},{n},Physics,Hall A,2031-06-01,09:00"),
        read_lists,
        "50,000 rows",
    ),
    "mandate-rows": Limit(
        200_000, _csv(_MANDATES, "{n},{n},any one,0,500"), _read_every_mandate, "200,000 rows"
    ),
    "bands": Limit(50, _csv(_MANDATES, "1,1,any one,{n},{n}.99"), _read_every_mandate, "50 bands"),
    "signatories": Limit(50, _csv(_MANDATES, "1,{n},all,,"), _read_every_mandate, "50 signatories"),
    "slips": Limit(1000, _csv("Account,Amount,Reference", "1,20,{n}"), read_list, "1,000 slips"),
    "audit-entries": Limit(100_000, _trail, _export_trail, "100,000 entries"),
    "zip-entries": Limit(700_000, _many, _plan, "700,000 files"),
    "zip-depth": Limit(8, _deep, _plan, "8 deep"),
    "zip-unpacked": Limit(20 * 10**9, _swelling, _plan, "20 GB"),
    "zip-bytes": Limit(20 * 10**9, _large_zip, _plan, "20 GB"),
    "person-bytes": Limit(550 * 10**6, _one_persons, _plan, "550 MB"),
    "picture-bytes": Limit(110_000_000, _padded, _enrol, "110 MB"),
    "png-pixels": Limit(65_000_000, _large(".png", "RGBA"), _enrol, "65 megapixels", _WIDTH),
    "jpeg-pixels": Limit(65_000_000, _large(".jpg"), _enrol, "65 megapixels", _WIDTH),
    "webp-pixels": Limit(17_000_000, _large(".webp"), _enrol, "17 megapixels", _WIDTH),
    "tiff-pages": Limit(200, _paged(".tif"), _enrol, "200 pages"),
    "pdf-pages": Limit(200, _paged(".pdf"), _enrol, "200 pages"),
    "person-pictures": Limit(100, _several, _enrol, "100 images"),
    "public-bytes": Limit(
        8000,
        _count,
        partial(_send, "/watch", lambda count: {"more": "x" * (int(count.read_text()) - _FIELDS_BYTES)}),
        "413",
        _FIELDS_BYTES,
    ),
    "upload-bytes": Limit(
        40_000_000,
        _picture,
        partial(_send, "/staff/check", lambda file: {"picture": file.open("rb")}),
        "40 MB",
        _FIELDS_BYTES,
    ),
    "bulk-bytes": Limit(
        500_000_000,
        _zip,
        partial(_send, "/staff/import", lambda file: {"pictures": file.open("rb")}),
        "500 MB",
        _FIELDS_BYTES,
    ),
    "upload-files": Limit(1000, _count, partial(_send, "/staff/import", _folder), "1,000 files"),
}


@pytest.mark.parametrize("name", LIMITS)
def test_a_limit_holds(name, tmp_path):
    limit = LIMITS[name]
    assert _refusal(name, limit.most, tmp_path / "at", WORK_SECONDS) is None
    assert limit.cause in _refusal(name, limit.most + limit.step, tmp_path / "over", REFUSAL_SECONDS)


def _refusal(name, size, folder, seconds):
    """The input is used in a process of its own, which runs the end of this file."""
    folder.mkdir()
    caps = ["prlimit", f"--data={MOST_BYTES}", f"--cpu={seconds}", "timeout", str(20 * seconds)]
    command = [*caps, sys.executable, __file__, name, LIMITS[name].make(folder, size)]
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)}
    try:
        return json.loads(subprocess.check_output(command, env=environment))
    finally:
        shutil.rmtree(folder)


if __name__ == "__main__":
    began, refusal = time.process_time(), None
    try:
        LIMITS[sys.argv[1]].use(Path(sys.argv[2]))
    except SigedgeError as error:
        refusal = str(error)
    print(f"{time.process_time() - began:.1f} s, {resident_mb('self', 'VmHWM'):.0f} MB", file=sys.stderr)
    print(json.dumps(refusal))
