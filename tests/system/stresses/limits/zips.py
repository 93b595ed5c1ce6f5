"""What an import brings. It is planned, which is where its size tells."""

import zipfile
from pathlib import Path

from sigedge.errors import InvalidInputError
from sigedge.importing.opening import on_disk, planned
from system.stresses.limits.limit import Limit, written

_PICTURE_BYTES = 10**8


def _many(folder: Path, entries: int) -> Path:
    """A roster, and for each person a folder of six pictures."""
    with zipfile.ZipFile(folder / "intake.zip", "w") as archive:
        rows = (f"{person:07},Synthetic writer {person}\n" for person in range(entries // 7))
        archive.writestr("roster.csv", "ID,Name\n" + "".join(rows))
        for person, number in (divmod(entry, 7) for entry in range(entries - 1)):
            archive.writestr(f"{person:07}/{number}.png" if number else f"{person:07}/", b"")
    return folder / "intake.zip"


def _deep(folder: Path, depth: int) -> Path:
    with zipfile.ZipFile(folder / "intake.zip", "w") as archive:
        for person in "12":
            archive.writestr(f"{'scans/' * (depth - 1)}{person}/1.png", b"")
    return folder / "intake.zip"


def _swelling(folder: Path, unpacked: int) -> Path:
    """Only its directory says so."""
    with zipfile.ZipFile(folder / "intake.zip", "w") as archive:
        for start in range(0, unpacked, _PICTURE_BYTES):
            archive.writestr(f"{start}.png", b"")
            archive.infolist()[-1].file_size = min(_PICTURE_BYTES, unpacked - start)
    return folder / "intake.zip"


def _large(folder: Path, size: int) -> Path:
    """A small zip, after a hole."""
    small = _deep(folder, 1).read_bytes()
    with (folder / "intake.zip").open("wb") as file:
        file.seek(size - len(small))
        file.write(small)
    return folder / "intake.zip"


def _one_persons(folder: Path, size: int) -> Path:
    (folder / "1").mkdir()
    for start in range(0, size, _PICTURE_BYTES):
        written(folder / "1" / f"{start}.png", b"", min(_PICTURE_BYTES, size - start))
    return folder


def _plan(pictures: Path) -> None:
    with planned(on_disk(pictures), None) as plan:
        for remark in plan.remarks:
            if remark.is_error:
                raise InvalidInputError(str(remark))


LIMITS = {
    "zip-entries": Limit(700_000, _many, _plan, "700,000 files"),
    "zip-depth": Limit(8, _deep, _plan, "8 deep"),
    "zip-unpacked": Limit(20 * 10**9, _swelling, _plan, "20 GB"),
    "zip-bytes": Limit(20 * 10**9, _large, _plan, "20 GB"),
    "person-bytes": Limit(550 * 10**6, _one_persons, _plan, "550 MB"),
}
