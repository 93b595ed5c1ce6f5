"""Sigedge's own folder on a stick. Nothing else there is touched."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sigedge.files import flush, replacing
from sigedge.sync.errors import StickError

FOLDER = "sigedge"
_CAUSES = {errno.ENOSPC: "it is full", errno.EROFS: "it is read-only", errno.ENODEV: "it was pulled out"}


class Stick:
    """FAT has no journal, so a file is never changed: it is written whole under another name, or deleted."""

    def __init__(self, root: str | os.PathLike[str]) -> None:
        self.root = Path(root)
        self._folder = self.root / FOLDER
        with self.failures_explained():
            if not self.root.is_dir():
                raise StickError(f"there is no stick at {self.root}: it is not a folder")
            self._volume = self.root.stat().st_dev

    def require_plugged_in(self) -> None:
        """The folder that it was mounted on may stay behind, and would take what is written."""
        if not self.root.exists() or self.root.stat().st_dev != self._volume:
            raise OSError(errno.ENODEV, "No such device")

    def files(self, suffix: str) -> list[Path]:
        """Without the ._ files that macOS leaves beside them."""
        if not self._folder.exists():
            return []
        ours = (path for path in self._folder.iterdir() if path.suffix.lower() == suffix)
        return sorted(path for path in ours if not path.name.startswith(".") and path.is_file())

    def write(self, name: str, *parts: bytes) -> None:
        self.require_plugged_in()
        if not self._folder.is_dir():
            self._folder.mkdir()
            flush(self.root)
        with replacing(self._folder / name) as file:
            file.writelines(parts)

    def delete(self, paths: list[Path]) -> None:
        for path in paths:
            path.unlink(missing_ok=True)
        if paths:
            flush(self._folder)

    @contextmanager
    def failures_explained(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            cause = _CAUSES.get(error.errno or 0, error.strerror)
            raise StickError(
                f"cannot use the stick at {self.root}: {cause}. "
                "Nothing is lost: try again, or with another stick"
            ) from error
