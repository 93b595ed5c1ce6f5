"""Sigedge's own folder on a stick, the signed header of every file in it, and requests to join."""

import errno
import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

import pyrage
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from sigedge.errors import SigedgeError
from sigedge.files import flush, replacing
from sigedge.language import N_, _
from sigedge.store.identity import public_hex
from sigedge.store.log import canonical, is_signed
from sigedge.sync.membership import DeviceKeys, JoinRequest

FOLDER = "sigedge"
_CAUSES = {
    errno.ENOSPC: N_("it is full"),
    errno.EROFS: N_("it is read-only"),
    errno.ENODEV: N_("it was removed"),
}
FORMAT = 2  # the latest. A file is written in the earliest that can hold it.
_LONGEST_LINE = 4 * 2**20
_MOST_SHREDDED = 2**20  # bytes. An age file begins with its key.
_DAMAGED = N_("it is damaged or incomplete")
REQUEST_SUFFIX = ".request"
# Release 0.1.0 takes this for a bundle that is too new. It names the file, says to upgrade, and goes on.
_NOTE = "The list of the fleet's staff accounts and settings.bundle"
_NOTE_TEXT = b"""sigedge bundle 2
Some device of this fleet runs a release that cannot read the fleet's staff accounts and settings.
Until it is upgraded it uses only its own, so remove leavers on it too. It syncs all else as usual.
"""
_COUNTS = range(2**62)  # every device adds to the highest rank, which must stay within SQLite's integers


class StickError(SigedgeError):
    """The stick cannot be read or written."""


class RefusedFileError(SigedgeError):
    """A file on the stick is not taken in. The others still are."""


class DamagedFileError(RefusedFileError):
    """It is altered or truncated, so no device will ever take it."""


class Stick:
    """FAT has no journal, so a file is never changed: it is written whole under another name, or deleted."""

    def __init__(self, root: str | os.PathLike[str]) -> None:
        self.root = Path(root)
        self._folder = self.root / FOLDER
        self._volume: int | None = None
        with self.failures_explained():
            if not self.root.is_dir():
                raise StickError(_("there is no stick at %(root)s: it is not a folder", root=self.root))
            self._volume = self.root.stat().st_dev

    def require_plugged_in(self) -> None:
        """The folder that it was mounted on may stay behind, and would take what is written."""
        if self._is_pulled_out():
            raise OSError(errno.ENODEV, "No such device")

    def _is_pulled_out(self) -> bool:
        try:
            return self._volume is not None and self.root.stat().st_dev != self._volume
        except OSError:
            return True

    def files(self, suffix: str) -> list[Path]:
        """Without the ._ files that macOS leaves beside them, or the note for an older release."""
        if not self._folder.exists():
            return []
        ours = (path for path in self._folder.iterdir() if path.suffix.lower() == suffix)
        ours = (path for path in ours if path.name.lower() != _NOTE.lower())
        return sorted(path for path in ours if not path.name.startswith(".") and path.is_file())

    def write(self, name: str, *parts: bytes) -> None:
        self.require_plugged_in()
        if not self._folder.is_dir():
            self._folder.mkdir()
            flush(self.root)
        with replacing(path := self._folder / name) as file:
            file.writelines(parts)
        if not _reads_back(path, parts):
            self.delete([path])
            raise OSError(
                errno.EIO, N_("it does not give back what was written to it, so it may be worn out")
            )

    def delete(self, paths: list[Path]) -> None:
        for path in paths:
            path.unlink(missing_ok=True)
        if paths:
            flush(self._folder)

    def note_for_older_release(self, is_wanted: bool) -> None:
        path = self._folder / _NOTE
        if is_wanted and not path.exists():
            self.write(_NOTE, _NOTE_TEXT)
        elif not is_wanted and path.exists():
            self.delete([path])

    def shred(self, paths: list[Path]) -> None:
        """Overwrite them first, since FAT leaves a deleted file for anybody to undelete."""
        for path in (each for each in paths if not each.is_symlink()):
            with path.open("r+b") as file:
                file.write(bytes(min(path.stat().st_size, _MOST_SHREDDED)))
                file.flush()
                os.fsync(file.fileno())
        self.delete(paths)

    @contextmanager
    def failures_explained(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            cause = _CAUSES.get(errno.ENODEV if self._is_pulled_out() else error.errno or 0, error.strerror)
            raise StickError(
                _(
                    "cannot use the stick at %(root)s: %(cause)s. Nothing is lost: try again, or with "
                    "another stick",
                    root=self.root,
                    cause=_(cause or ""),
                )
            ) from error


def _reads_back(path: Path, parts: Iterable[bytes]) -> bool:
    with path.open("rb") as file:
        if hasattr(os, "posix_fadvise"):  # or the system would answer from its memory of the file
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
        return all(file.read(len(part)) == part for part in parts) and not file.read(1)


def signed_header(kind: str, fields: Mapping[str, object], key: Ed25519PrivateKey, version: int = 1) -> bytes:
    """Three lines: the file's kind and format, its fields as JSON, and a signature of both."""
    lines = f"sigedge {kind} {version}\n{canonical({**fields, 'writer': public_hex(key)})}\n".encode()
    return lines + key.sign(lines).hex().encode() + b"\n"


def read_header(kind: str, file: BinaryIO) -> dict[str, Any]:
    """The fields, as their `writer` signed them. Whether to trust that device is for the caller to say."""
    first, second, signature = file.readline(64), file.readline(_LONGEST_LINE), file.readline(129)
    if not (begins := re.fullmatch(rb"sigedge %b (\d+)\n" % kind.encode(), first)):
        raise DamagedFileError(_DAMAGED)
    if int(begins[1]) > FORMAT:
        raise RefusedFileError(
            _("it is in format %(begins)s, from a newer release: upgrade this device", begins=int(begins[1]))
        )
    try:
        fields: dict[str, Any] = json.loads(second)
        canonical(fields).encode()  # JSON can spell text that is not Unicode
        is_whole = is_signed(fields["writer"], bytes.fromhex(signature.decode()), first + second)
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise DamagedFileError(_DAMAGED) from error
    if not is_whole or not re.fullmatch(rb"[0-9a-f]{128}\n", signature):
        raise DamagedFileError(_DAMAGED)
    return fields


def claimed_writer(path: Path) -> str | None:
    """Whom a file names, even where it is too damaged to prove that."""
    with suppress(OSError), path.open("rb") as file:
        if found := re.search(
            rb'"writer":"([0-9a-f]{64})"', file.readline(64) + file.readline(_LONGEST_LINE)
        ):
            return found[1].decode()
    return None


def require_types(fields: Mapping[str, Any], **types: type | tuple[type, type]) -> None:
    """A pair is a collection and the type of its items, which for a dict are its values."""
    for name, wanted in types.items():
        outer, inner = wanted if isinstance(wanted, tuple) else (wanted, None)
        value: Any = fields.get(name)
        if not isinstance(value, outer) or (inner and not _all_are(fields[name], inner)):
            raise DamagedFileError(_("its %(name)r is malformed", name=name))


def _all_are(items: Any, wanted: type) -> bool:
    return all(isinstance(item, wanted) for item in (items.values() if isinstance(items, dict) else items))


def is_count(value: object) -> bool:
    return isinstance(value, int) and value in _COUNTS


def read_request(path: Path) -> JoinRequest:
    with path.open("rb") as file:
        fields = read_header("request", file)
    require_types(fields, recipient=str, was=(list, str), brings=(dict, int))
    if not all(map(is_count, fields["brings"].values())):
        raise DamagedFileError("its counters are malformed")
    try:
        pyrage.x25519.Recipient.from_str(fields["recipient"])
    except pyrage.RecipientError as error:
        raise DamagedFileError("its key is malformed") from error
    return JoinRequest(fields["writer"], fields["recipient"], fields["was"], fields["brings"])


def write_request(stick: Stick, keys: DeviceKeys, request: JoinRequest) -> None:
    fields = {"recipient": request.recipient, "was": request.was, "brings": request.brings}
    stick.write(request.code.lower() + REQUEST_SUFFIX, signed_header("request", fields, keys.signing))
