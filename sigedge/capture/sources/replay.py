"""Image files played as camera frames."""

import time
from pathlib import Path

import numpy as np

from sigedge.arrays import Pixels
from sigedge.capture.source import Source
from sigedge.capture.sources.files import decode_rgb, picture_files
from sigedge.capture.status import Kind

MAT = np.full((720, 1280, 3), (150, 164, 178), np.uint8)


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
