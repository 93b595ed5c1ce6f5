"""A backup to take away: a zip of two age files, the database and the key to it under the passphrase.

age's own passphrase mode, as pyrage offers it, would need the whole database in memory.
"""

import errno
import lzma
import sqlite3
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path

import pyrage

from sigedge.backup import copying, local
from sigedge.casebase import CaseBase
from sigedge.errors import InvalidInputError, StorageError
from sigedge.files import replacing
from sigedge.store import events
from sigedge.store.database import FILE_NAME, connect, failures_explained
from sigedge.text import clean_passphrase

FORMAT = 1
_VERSION, _KEY, _DATABASE = "format", "key.age", "casebase.sqlite.age"
_LONGEST_SMALL_PART = 4096
_DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError, ValueError, OverflowError)


def write(base: CaseBase, file: Path, passphrase: str) -> None:
    """While the device runs. A file that is there is replaced only if it is a backup, and only when whole."""
    home, key = base.home, pyrage.x25519.Identity.generate()
    if file.resolve().is_relative_to(home.resolve()):
        raise InvalidInputError(f"keep a backup outside the home folder {home}, such as on a stick")
    if file.is_dir():
        raise InvalidInputError(f"{file} is a folder: name a file in it, such as {file / 'sigedge.backup'}")
    if file.exists() and not is_backup(file):
        raise InvalidInputError(f"{file} exists and is not a backup: choose another name")
    wrapped = pyrage.passphrase.encrypt(f"{key}\n".encode(), clean_passphrase(passphrase))
    with failures_explained(home), copying.scratch(home) as staged:
        copying.copy(home / FILE_NAME, staged)
        copying.require_sound(staged, f"the case base in {home}")
        try:
            with (
                staged.open("rb") as database,
                replacing(file) as output,
                zipfile.ZipFile(output, "w") as archive,
            ):
                archive.writestr(_VERSION, f"sigedge backup {FORMAT}\n")
                archive.writestr(_KEY, wrapped)
                with archive.open(_DATABASE, "w", force_zip64=True) as part:
                    pyrage.encrypt_io(database, part, [key.to_public()])
        except (OSError, pyrage.EncryptError) as error:
            raise StorageError(f"cannot write {file}: {_cause(error)}") from error
    with base.changing() as changes:
        changes.record("backup", events.BackupMade())


def is_in_use(home: Path) -> bool:
    """Whether restoring would replace anything: a case base with something in it, or a damaged one."""
    with suppress(sqlite3.DatabaseError), connect(home / FILE_NAME) as db:
        return db.execute("SELECT 1 FROM events").fetchone() is not None
    return (home / FILE_NAME).exists()


def restore(home: Path, file: Path, passphrase: str, actor: str, *, replace: bool = False) -> None:
    if not replace and is_in_use(home):
        raise InvalidInputError(f"there is already a case base in {home}, and it was left alone")
    with failures_explained(home), copying.scratch(home) as staged:
        _decrypt(file, passphrase, staged)
        copying.require_sound(staged, f"the backup {file}")
        copying.install(home, staged, events.BackupRestored(), actor)
        for backup in local.available(home):  # of the case base that was replaced
            backup.unlink()
    CaseBase(home).close()  # migrates it, and begins its ledger


def _decrypt(file: Path, passphrase: str, target: Path) -> None:
    spoiled = InvalidInputError(f"{file} is not a backup, or is altered or truncated")
    try:
        with zipfile.ZipFile(file) as archive:
            if _small_part(archive, _VERSION).split() != [b"sigedge", b"backup", b"%d" % FORMAT]:
                raise InvalidInputError(f"{file} is from a newer release of sigedge: upgrade this device")
            key = _unwrapped(_small_part(archive, _KEY), passphrase)
            with archive.open(_DATABASE) as part, target.open("wb") as database:
                pyrage.decrypt_io(part, database, [key])
    except (*_DAMAGE, KeyError, pyrage.DecryptError, pyrage.IdentityError) as error:
        raise spoiled from error
    except OSError as error:
        if error.errno is None:  # how age reports a chunk that fails its check
            raise spoiled from error
        raise StorageError(f"cannot restore {file}: {_cause(error)}") from error


def _unwrapped(wrapped: bytes, passphrase: str) -> pyrage.x25519.Identity:
    try:
        secret = pyrage.passphrase.decrypt(wrapped, passphrase)
    except pyrage.DecryptError as error:
        raise InvalidInputError(
            f"the passphrase does not open this backup ({str(error).splitlines()[0]})"
        ) from error
    return pyrage.x25519.Identity.from_str(secret.decode().strip())


def _small_part(archive: zipfile.ZipFile, name: str) -> bytes:
    with archive.open(name) as part:
        return part.read(_LONGEST_SMALL_PART)


def is_backup(file: Path) -> bool:
    with suppress(OSError, *_DAMAGE), zipfile.ZipFile(file) as archive:
        return _DATABASE in archive.namelist()
    return False


def _cause(error: Exception) -> str:
    if getattr(error, "errno", None) == errno.EFBIG:
        return "FAT32 takes no file over 4 GiB, so use an exFAT stick"
    return getattr(error, "strerror", None) or str(error)
