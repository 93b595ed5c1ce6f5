"""Read a zip as a folder, one file at a time and only when that is wanted. A zip inside it stays shut."""

import io
import marshal
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sigedge.errors import InvalidInputError, UnreadableImageError
from sigedge.imaging import limits
from sigedge.imports.sources import Packed, tree
from sigedge.language import _
from sigedge.spreadsheets.formats import File

MOST_BYTES = 20_000_000_000  # packed or unpacked
MOST_FILES = 700_000  # and folders: 100,000 people, each with a folder of five pictures
_MOST_DIRECTORY_BYTES = 200 * MOST_FILES
_ENTRY = b"PK\1\2"  # how each begins in the directory
_NEEDED = (
    "orig_filename",
    "header_offset",
    "flag_bits",
    "compress_type",
    "compress_size",
    "file_size",
    "CRC",
)
_PLAIN_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)  # the others cannot be stopped at a given size
_ENCRYPTED = 0x1
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OverflowError)


def is_zip(name: str) -> bool:
    return name.lower().endswith(".zip")


@contextmanager
def opened_zip(file: Path | File) -> Iterator[Packed]:
    with ExitStack() as opened:
        try:
            archive = _archive(file, opened)
            _require_usable(archive.infolist())
        except InvalidInputError as error:
            raise InvalidInputError(
                _("cannot use %(name)s: %(error)s", name=file.name, error=error)
            ) from error
        yield tree(file.name, _members(archive))


class _Counted(io.BufferedReader):
    """zipfile reads a zip's directory in one piece, and then takes ten times its size to list it."""

    is_listing = True

    def read(self, size: int | None = -1, /) -> bytes:
        if not self.is_listing:
            return super().read(size)
        if (size or 0) > _MOST_DIRECTORY_BYTES or (piece := super().read(size)).count(_ENTRY) > MOST_FILES:
            raise InvalidInputError(
                _("it holds more than %(most)s files and folders: split it", most=f"{MOST_FILES:,}")
            )
        return piece


def _archive(file: Path | File, opened: ExitStack) -> zipfile.ZipFile:
    try:
        if isinstance(file, Path) and file.stat().st_size > MOST_BYTES:
            raise InvalidInputError(_("it is larger than %(most)s GB: split it", most=MOST_BYTES // 10**9))
        raw: Any = io.BytesIO(file.content) if isinstance(file, File) else io.FileIO(file)
        stream = opened.enter_context(_Counted(raw))
        # A name that is not marked as UTF-8 could be in any code page, and a guess would change an ID.
        archive = opened.enter_context(zipfile.ZipFile(stream, metadata_encoding="utf-8"))
    except UnicodeDecodeError as error:
        raise InvalidInputError("the names in it are not UTF-8: unpack it, and import the folder") from error
    except OSError as error:
        raise InvalidInputError(error.strerror or str(error)) from error
    except _DAMAGE as error:
        raise InvalidInputError("it is damaged, incomplete or not a zip") from error
    stream.is_listing = False
    return archive


def _require_usable(members: list[zipfile.ZipInfo]) -> None:
    if sum(member.file_size for member in members) > MOST_BYTES:
        raise InvalidInputError(_("it unpacks to more than %(most)s GB: split it", most=MOST_BYTES // 10**9))
    if any(member.flag_bits & _ENCRYPTED for member in members):
        raise InvalidInputError("it has a password: unpack it, and import the folder")
    if any(member.compress_type not in _PLAIN_METHODS for member in members):
        raise InvalidInputError(
            "it is not packed in the usual way (Deflate): unpack it, and import the folder"
        )


def _members(archive: zipfile.ZipFile) -> Iterator[Packed]:
    """Each takes the place of zipfile's own entry, which is several times its size."""
    entries = archive.infolist()
    archive.NameToInfo.clear()
    while entries:
        if not (entry := entries.pop()).filename.endswith(("/", "\\")):
            kept = marshal.dumps([getattr(entry, name) for name in _NEEDED])
            yield Packed(entry.filename, entry.file_size, _Member(archive, kept))


@dataclass(frozen=True, slots=True)
class _Member:
    archive: zipfile.ZipFile
    kept: bytes  # the values of _NEEDED

    def __call__(self) -> bytes:
        entry = zipfile.ZipInfo()
        for name, value in zip(_NEEDED, marshal.loads(self.kept), strict=True):
            setattr(entry, name, value)
        limits.check_bytes(entry.file_size)
        try:
            with self.archive.open(entry) as packed:
                return packed.read(entry.file_size)  # without a size, it would unpack whatever came
        except (OSError, *_DAMAGE) as error:
            raise UnreadableImageError("the zip is damaged here, or can no longer be read") from error
