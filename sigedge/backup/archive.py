"""A backup to take away: a zip of two age files, the database and the key to it under the passphrase.

With a key of its own, pyrage streams the database, which would not fit in memory.
"""

import errno
import hashlib
import lzma
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

import pyrage

from sigedge import encryption
from sigedge.backup.local import CLEARED_AWAY
from sigedge.errors import InvalidInputError, StorageError
from sigedge.language import N_, _
from sigedge.text import clean_passphrase

FORMAT = 1
_VERSION, _KEY, _DATABASE = "format", "key.age", "casebase.sqlite.age"
_LONGEST_SMALL_PART = 4096
_DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError, ValueError, OverflowError)
_SPOILED = (*_DAMAGE, KeyError, pyrage.DecryptError, pyrage.IdentityError)


class SpoiledBackupError(InvalidInputError):
    """No passphrase will open it."""


class ArchiveWriter:
    """Writes one copy of the database, and knows it again."""

    def __init__(self, database: Path, passphrase: str, mark: bytes) -> None:
        self._mark = mark
        self._database, self._key = database, pyrage.x25519.Identity.generate()
        self._small_parts = {
            _VERSION: f"sigedge backup {FORMAT}\n".encode(),
            _KEY: b"".join(encryption.encrypted(f"{self._key}\n".encode(), clean_passphrase(passphrase))),
        }

    def write(self, output: BinaryIO) -> None:
        if not self._database.exists():
            raise StorageError(CLEARED_AWAY)
        with self._database.open("rb") as database, zipfile.ZipFile(output, "w") as archive:
            self._digest = hashlib.file_digest(database, "sha256").digest()
            database.seek(0)
            archive.comment = self._mark
            for name, content in self._small_parts.items():
                archive.writestr(name, content)
            with archive.open(_DATABASE, "w", force_zip64=True) as part:
                try:
                    pyrage.encrypt_io(database, part, [self._key.to_public()])
                except pyrage.EncryptError as error:  # how age reports a write that failed
                    raise OSError(errno.EIO, str(error)) from error

    def verify(self, file: Path) -> None:
        with suppress(*_SPOILED, OSError), zipfile.ZipFile(file) as archive, archive.open(_DATABASE) as part:
            pyrage.decrypt_io(part, read := _Digesting(), [self._key])
            small_parts = {name: _small_part(archive, name) for name in self._small_parts}
            if (read.hash.digest(), small_parts) == (self._digest, self._small_parts):
                return
        raise OSError(errno.EBADMSG, N_("it did not read back as it was written, so try another stick"))


class _Digesting:
    def __init__(self) -> None:
        self.hash = hashlib.sha256()

    def write(self, content: bytes) -> int:
        self.hash.update(content)
        return len(content)


def decrypt(file: Path, passphrase: str, target: Path) -> None:
    spoiled = SpoiledBackupError(_("%(file)s is not a backup, or is damaged or incomplete", file=file))
    try:
        with zipfile.ZipFile(file) as archive:
            if _small_part(archive, _VERSION).split() != [b"sigedge", b"backup", b"%d" % FORMAT]:
                raise InvalidInputError(
                    _("%(file)s is from a newer release of sigedge: upgrade this device", file=file)
                )
            key = _unwrapped(_small_part(archive, _KEY), passphrase)
            with archive.open(_DATABASE) as part, target.open("wb") as database:
                pyrage.decrypt_io(part, database, [key])
    except _SPOILED as error:
        raise spoiled from error
    except OSError as error:
        if error.errno is None:  # how age reports a chunk that fails its check
            raise spoiled from error
        raise StorageError(
            _("cannot restore %(file)s: %(cause)s", file=file, cause=error.strerror)
        ) from error


def _unwrapped(wrapped: bytes, passphrase: str) -> pyrage.x25519.Identity:
    secret = encryption.decrypted(wrapped, passphrase)
    return pyrage.x25519.Identity.from_str(secret.decode().strip())


def _small_part(archive: zipfile.ZipFile, name: str) -> bytes:
    with archive.open(name) as part:
        return part.read(_LONGEST_SMALL_PART)


def stamp_of(file: Path) -> tuple[int, int] | None:
    """It changes when the file does."""
    with suppress(OSError):
        return (status := file.stat()).st_size, status.st_mtime_ns
    return None


def mark_of(file: Path) -> bytes:
    """The comment of the zip, which the first release left empty."""
    with zipfile.ZipFile(file) as archive:
        return archive.comment


def is_backup(file: Path) -> bool:
    with suppress(OSError, *_DAMAGE), zipfile.ZipFile(file) as archive:
        return _DATABASE in archive.namelist()
    return False
