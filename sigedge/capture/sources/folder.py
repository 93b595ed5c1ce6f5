"""A watched folder, into which a scanner or another program puts files."""

import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from sigedge.capture.source import Source
from sigedge.capture.sources.files import picture_files
from sigedge.capture.status import Kind
from sigedge.errors import UnreadableImageError
from sigedge.imaging.decoding import read_file, read_picture

QUIET_SECONDS = 1.0
ABANDONED_SECONDS = 15.0  # then even a file that does not decode is handed on, for the kiosk to explain
_PAUSE_SECONDS = 0.2


class _Version(NamedTuple):
    """A file that is written again under its old name is a new page."""

    path: Path
    size: int
    modified: int


class WatchedFolder(Source):
    """Files are never changed or deleted. Those that arrive while nobody is waiting are passed over."""

    kind = Kind.FEEDER
    patience = 20.0  # decoding a large file is part of a read

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._done = set(self._versions())
        self._first_seen: dict[_Version, float] = {}

    def read(self) -> bytes | None:
        time.sleep(_PAUSE_SECONDS)
        versions, now = self._versions(), time.monotonic()
        self._done.intersection_update(versions)
        self._first_seen = {new: self._first_seen.get(new, now) for new in versions if new not in self._done}
        for version, first_seen in self._first_seen.items():
            if (file := self._complete(version, now - first_seen)) is not None:
                self._done.add(version)
                return file
        return None

    def idle(self) -> None:
        time.sleep(_PAUSE_SECONDS)
        self._done = set(self._versions())

    def _complete(self, version: _Version, quiet_seconds: float) -> bytes | None:
        """A writer may stall half-way, so being quiet is not enough: the file must decode too."""
        if quiet_seconds < QUIET_SECONDS:
            return None
        file = b""
        try:
            file = read_file(version.path)
            read_picture(file)
        except UnreadableImageError:
            if quiet_seconds < ABANDONED_SECONDS:
                return None
        return file if version in self._versions() else None

    def _versions(self) -> list[_Version]:
        versions = []
        for path in picture_files(self._folder):
            with suppress(FileNotFoundError):
                status = path.stat()
                versions.append(_Version(path, status.st_size, status.st_mtime_ns))
        return sorted(versions, key=lambda version: version.modified)
