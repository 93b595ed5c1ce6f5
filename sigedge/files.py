"""Files that a power cut cannot leave half written, and locks between processes."""

import fcntl
import glob
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

UNFINISHED = ".part"
PRIVATE, READABLE = 0o600, 0o644
_LONGEST_STEM = 50  # characters of up to four bytes, within a file name's 255


def write(file: Path, content: bytes, mode: int = PRIVATE) -> None:
    with replacing(file, mode) as output:
        output.write(content)


@contextmanager
def replacing(file: Path, mode: int = PRIVATE) -> Iterator[BinaryIO]:
    """Whenever the power goes, the file is whole: the old one, or once the block has ended the new one."""
    with unfinished(file, mode) as output:
        yield output
        output.flush()
        put_in_place(Path(output.name), file)


@contextmanager
def unfinished(file: Path, mode: int = PRIVATE) -> Iterator[BinaryIO]:
    """A new file beside this one. It is deleted when the block ends, unless it has been put in place."""
    stem = file.name[:_LONGEST_STEM]
    for leftover in file.parent.glob(f"{glob.escape(stem)}.{'[0-9a-f]' * 8}{UNFINISHED}"):
        with suppress(OSError), locked(leftover, wait=False) as is_abandoned:
            if is_abandoned:
                leftover.unlink()
    path = file.with_name(f"{stem}.{secrets.token_hex(4)}{UNFINISHED}")
    try:
        with open(path, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as output:
            fcntl.flock(output, fcntl.LOCK_EX)
            yield output
    finally:
        path.unlink(missing_ok=True)


def put_in_place(finished: Path, file: Path) -> None:
    flush(finished)
    finished.replace(file)
    flush(file.parent)


def flush(path: Path) -> None:
    """Wait until a file, or a folder's list of files, is on the disk."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


@contextmanager
def locked(path: Path, *, wait: bool = True) -> Iterator[bool]:
    """Whether this block is the only one on a file or a folder. A file named *.lock is made if need be."""
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT if path.suffix == ".lock" else os.O_RDONLY, PRIVATE)
    try:
        is_ours = False
        with suppress(BlockingIOError):
            fcntl.flock(descriptor, fcntl.LOCK_EX if wait else fcntl.LOCK_EX | fcntl.LOCK_NB)
            is_ours = True
        yield is_ours
    finally:
        os.close(descriptor)
