"""Every file that leaves the device is written here.

Signatures leave the device's own disks only encrypted. A file is whole, and on the disk, before it has
its name. The audit trail has an entry for it if it was written, and none if it was not.
"""

import errno
import io
import itertools
import os
import re
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO, TypeAlias

from sigedge import encryption, files
from sigedge.appliance.service import is_appliance
from sigedge.casebase import CaseBase
from sigedge.errors import InvalidInputError
from sigedge.folders import plugged_in_sticks
from sigedge.language import N_, _
from sigedge.roles import Staff
from sigedge.store.registry import Payload
from sigedge.text import clean_passphrase

ENCRYPTED = ".age"
_CAUSES = {
    errno.ENOSPC: N_("it is full"),
    errno.EROFS: N_("it is read-only"),
    errno.EFBIG: N_("a FAT32 stick cannot hold a file over 4 GiB, so use an exFAT stick"),
    errno.ENODEV: N_("the stick was removed"),
    errno.ENOTCONN: N_("the stick was removed"),  # under a FUSE driver
    errno.EIO: N_("it is full, faulty or removed"),  # Linux's FAT driver can give this when full too
}


@dataclass(frozen=True)
class Document:
    name: str  # in a folder or a browser; it may hold users' text
    content: bytes | Callable[[BinaryIO], object]  # or what writes it, where it is large
    entries: Sequence[tuple[str, Payload]]  # for the audit trail, each with its subject
    has_signatures: bool = False
    verify: Callable[[Path], object] | None = None  # reads the file back, and raises, before it has its name


@dataclass(frozen=True)
class ToFile:
    path: Path
    passphrase: Callable[[], str]  # called only if something must be encrypted
    encrypt: bool = False  # wherever it goes, and under the very name given
    overwrite: bool = True


@dataclass(frozen=True)
class ToFolder:
    path: Path
    passphrase: Callable[[], str]
    overwrite: bool = True  # or else the new file's name gets a number
    is_stick: bool = False  # where the caller knows that it is


@dataclass(frozen=True)
class ToBrowser:
    """Nothing is written: the caller sends `Delivery.content`."""


Destination: TypeAlias = ToFile | ToFolder | ToBrowser


@dataclass(frozen=True)
class Delivery:
    path: Path  # for a browser, only a name
    content: bytes | None = field(default=None, repr=False)  # for a browser


def deliver(base: CaseBase | Path, by: Staff, to: Destination, *documents: Document) -> list[Delivery]:
    """Call it outside a transaction. `base` is the home folder only where the case base cannot be used."""
    if isinstance(to, ToBrowser):
        return [_download(base, by, document) for document in documents]
    folder = to.path if isinstance(to, ToFolder) else to.path.parent
    with _explained(to.path):
        if isinstance(to, ToFolder):
            folder.mkdir(0o700, parents=True, exist_ok=True)
        disk, is_exposed = folder.stat().st_dev, leaves_device(base, to)
    is_asked = isinstance(to, ToFile) and to.encrypt
    locked = [is_asked or (document.has_signatures and is_exposed) for document in documents]
    passphrase = clean_passphrase(to.passphrase()) if any(locked) else ""
    deliveries = []
    for document, is_locked in zip(documents, locked, strict=True):
        file = _place(to, document, ENCRYPTED if is_locked and not is_asked else "")
        with _explained(file):
            _write(base, by, document, file, passphrase if is_locked else None, disk)
        deliveries.append(Delivery(file))
    return deliveries


def _download(base: CaseBase | Path, by: Staff, document: Document) -> Delivery:
    if document.has_signatures and is_appliance():  # there, a download can only land on a stick
        raise InvalidInputError(_("Plug in a USB stick."))
    content = _bytes_of(document)
    with _recorded(base, by, document):
        return Delivery(Path(_file_name(document.name)), content=content)


def _write(
    base: CaseBase | Path, by: Staff, document: Document, file: Path, passphrase: str | None, disk: int
) -> None:
    with files.unfinished(file) as output:
        if os.fstat(output.fileno()).st_dev != disk:  # a pulled stick leaves its mount point behind
            raise OSError(errno.ENODEV, os.strerror(errno.ENODEV))
        if passphrase:
            output.writelines(encryption.encrypted(_bytes_of(document), passphrase))
        else:
            _pour(document, output)
        output.flush()
        files.flush(Path(output.name))  # the slow part, before other writers are kept waiting
        if document.verify:
            os.posix_fadvise(output.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)  # read the disk, and not memory
            document.verify(Path(output.name))
        is_new = not file.exists()  # or else taking it back would leave neither file
        with ExitStack() as unless_recorded:
            with _recorded(base, by, document), _explained(file):
                files.put_in_place(Path(output.name), file)
                if is_new:
                    unless_recorded.callback(file.unlink)
            unless_recorded.pop_all()


@contextmanager
def _recorded(base: CaseBase | Path, by: Staff, document: Document) -> Iterator[None]:
    """The entries stand only if the block succeeds."""
    if isinstance(base, Path):
        yield
        return
    with base.changing(by) as changes:
        for subject, payload in document.entries:
            changes.record(subject, payload)
        yield


def leaves_device(base: CaseBase | Path, to: ToFile | ToFolder) -> bool:
    """Whether a file there could be carried off. A stick may be mounted anywhere."""
    if isinstance(to, ToFolder) and to.is_stick:
        return True
    wanted = (to.path if isinstance(to, ToFolder) else to.path.parent).resolve()
    folder = next(each for each in (wanted, *wanted.parents) if os.path.exists(each))  # noqa: PTH110 (never raises)
    if any(folder.is_relative_to(stick.resolve()) for stick in plugged_in_sticks()):
        return True
    own = (base if isinstance(base, Path) else base.home, Path("/"), Path(tempfile.gettempdir()))
    return folder.stat().st_dev not in {place.stat().st_dev for place in own if place.exists()}


def _place(to: ToFile | ToFolder, document: Document, ending: str) -> Path:
    if isinstance(to, ToFile):
        file = to.path if to.path.name.endswith(ending) else to.path.with_name(to.path.name + ending)
        if not to.overwrite and os.path.lexists(file):
            raise InvalidInputError(_("%(file)s exists: choose another name", file=file))
        return file
    name = Path(_file_name(document.name))
    numbered = (f"{name.stem} ({number}){name.suffix}" for number in itertools.count(2))
    choices = (to.path / f"{each}{ending}" for each in itertools.chain([name.name], numbered))
    return next(file for file in choices if to.overwrite or not os.path.lexists(file))


def _file_name(name: str) -> str:
    """One that FAT and Windows take, and that stays in its folder."""
    return re.sub(r'[\x00-\x1f<>:"/\\|?*]', "-", name).lstrip(".")


def _pour(document: Document, output: BinaryIO) -> None:
    if isinstance(document.content, bytes):
        output.write(document.content)
    else:
        document.content(output)


def _bytes_of(document: Document) -> bytes:
    _pour(document, memory := io.BytesIO())
    return memory.getvalue()


@contextmanager
def _explained(file: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InvalidInputError(
            _(
                "cannot write %(file)s: %(cause)s",
                file=file,
                cause=_(_CAUSES.get(error.errno or 0, error.strerror or "")),
            )
        ) from error
