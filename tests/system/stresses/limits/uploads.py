"""Requests to the kiosk. The form's other fields take a little of each limit in bytes."""

import io
import re
import zipfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from sigedge import CaseBase
from sigedge.capture.client import CaptureClient
from sigedge.errors import InvalidInputError
from sigedge.imaging.decoding import encode_png
from sigedge.staff.accounts import Accounts
from sigedge.synthetic import Writer
from sigedge_web import create_app
from system.stresses.limits.limit import Limit, written

_ADMIN = {"name": "admin1", "password": "a trial of the limits"}
_FIELDS_BYTES = 1000


def _picture(folder: Path, size: int) -> Path:
    return written(folder / "1.png", encode_png(Writer(1).sign(0)), size - _FIELDS_BYTES)


def _zip(folder: Path, size: int) -> Path:
    with zipfile.ZipFile(small := io.BytesIO(), "w") as archive:
        archive.writestr("1.png", b"")
    file = written(folder / "intake.zip", b"", size - _FIELDS_BYTES - small.getbuffer().nbytes)
    with file.open("ab") as output:
        output.write(small.getvalue())
    return file


def _count(folder: Path, count: int) -> Path:
    return written(folder / "count", str(count))


def _send(path: str, fields: Callable[[Path], dict[str, object]], file: Path) -> None:
    with CaseBase(file.parent / "home") as base:
        Accounts(base).add_first_admin(**_ADMIN)
        http = create_app(base, CaptureClient(file.parent)).test_client()
        token = {
            "csrf_token": re.findall(r'"csrf-token" content="(.+?)"', http.get("/staff/sign-in").text)[0]
        }
        http.post("/staff/sign-in", data=token | _ADMIN)
        answer = http.post(path, data={**token, **fields(file)})
    if answer.status_code >= 400:
        raise InvalidInputError(" ".join(re.findall(r"An upload can[^<\n]*", answer.text)) or answer.status)


def _folder(count: Path) -> dict[str, object]:
    files = [(io.BytesIO(b"x"), f"scans/{number}.png") for number in range(int(count.read_text()))]
    return {"folder": files, **dict.fromkeys(("pictures_on_stick", "roster_on_stick"), "")}


LIMITS = {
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
