"""Make room on a full disk. SQLite needs some even to delete, or to let an admin sign in."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

from sigedge.backup import local
from sigedge.files import locked
from sigedge.store.database import BACKUPS

RESERVE = "reserve"
RESERVE_BYTES = 16 * 10**6


def keep_reserve(home: Path) -> None:
    """An empty file to give up when the disk is full. It is made only while there is plenty of room."""
    if not (home / RESERVE).exists() and shutil.disk_usage(home).free > 4 * RESERVE_BYTES:
        with suppress(OSError), (home / RESERVE).open("wb") as file:
            os.posix_fallocate(file.fileno(), 0, RESERVE_BYTES)


def spare_files(home: Path) -> list[Path]:
    """The reserve, and every copy of the case base but the latest backup."""
    files = {home / RESERVE, *(home / BACKUPS).glob("*")} - {local.latest(home)}
    return [file for file in files if file.is_file()]


def make(home: Path, *, giving_up_backup: bool = False) -> None:
    with locked(home):
        for file in [*spare_files(home), *(local.available(home) if giving_up_backup else ())]:
            file.unlink(missing_ok=True)
