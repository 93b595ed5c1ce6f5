"""The sources that read picture files: a watched folder, and files replayed as camera frames."""

import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from sigedge import folders
from sigedge.arrays import Pixels
from sigedge.capture.source import Source
from sigedge.capture.status import CaptureError, Kind
from sigedge.errors import InvalidInputError, UnreadableImageError
from sigedge.imaging.decoding import read_file, read_picture
from sigedge.language import public

QUIET_SECONDS = 1.0
ABANDONED_SECONDS = 15.0  # then even a file that does not decode is handed on, for the kiosk to explain
_PAUSE_SECONDS = 0.2

MAT = np.full((720, 1280, 3), (150, 164, 178), np.uint8)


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
        self._last_dropped: dict[Path, float] = {}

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
        versions, now = set(self._versions()), time.monotonic()
        # A file that is still being written has many versions, and is one page.
        growing = {path: then for path, then in self._last_dropped.items() if now - then < QUIET_SECONDS}
        changed = {version.path: now for version in versions - self._done}
        self.dropped += len(changed.keys() - growing.keys())
        self._done, self._last_dropped = versions, growing | changed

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


class Replay(Source):
    """A file lies under the camera for as long as it exists. A folder's files take turns, in a loop."""

    kind = Kind.CAMERA

    def __init__(self, path: Path, turn_seconds: float = 6.0) -> None:
        self._path, self._turn_seconds = path, turn_seconds
        self._started = time.monotonic()
        self._file, self._frame = b"", MAT

    def read(self) -> Pixels:
        path = self._in_turn() if self._path.is_dir() else self._path
        try:
            file = path.read_bytes() if path else b""
        except FileNotFoundError:
            file = b""
        if file != self._file:
            self._file, self._frame = file, decode_rgb(file) if file else MAT
        return self._frame

    def _in_turn(self) -> Path | None:
        """Each turn starts with the bare mat."""
        turn, part = divmod((time.monotonic() - self._started) / self._turn_seconds, 1)
        files = picture_files(self._path)
        return files[int(turn) % len(files)] if files and part > 1 / 3 else None


def picture_files(folder: Path) -> list[Path]:
    """In the order of their names, without hidden files and those that other programs leave about."""
    try:
        return [path for path in folders.entries(folder) if folders.is_picture(path) and path.is_file()]
    except (InvalidInputError, OSError) as error:
        raise CaptureError(public("The folder of pictures cannot be read.")) from error


def decode_rgb(file: bytes) -> Pixels:
    try:
        picture = read_picture(file)
    except UnreadableImageError as error:
        raise CaptureError(f"The picture cannot be used: {error}.") from error
    return picture if picture.ndim == 3 else cv2.cvtColor(picture, cv2.COLOR_GRAY2RGB)
