"""List the folders that users bring, without the litter that operating systems leave in them."""

import os
from pathlib import Path, PurePath

from sigedge.errors import InvalidInputError
from sigedge.language import _

PICTURE_SUFFIXES = {
    *(".bmp", ".gif", ".jfif", ".jpeg", ".jpg", ".png", ".tif", ".tiff", ".webp"),
    *(".pbm", ".pgm", ".pnm", ".ppm"),
    *(".heic", ".heif", ".hif", ".pdf"),
}
_LITTER = {"$recycle.bin", "__macosx", "desktop.ini", "lost+found", "system volume information", "thumbs.db"}
_LITTER_PREFIXES = (".", "~$")  # hidden files, macOS's ._ twins and Office's lock files


def plugged_in_sticks() -> list[Path]:
    mounts = Path(os.environ.get("SIGEDGE_STICKS", "/run/sigedge/sticks"))
    return sorted(path for path in mounts.glob("*") if os.path.isdir(path))  # noqa: PTH112 (Path.is_dir can raise)


def entries(folder: Path) -> list[Path]:
    """The files and folders directly inside, in name order."""
    try:
        return sorted(path for path in folder.iterdir() if not is_litter(path.name))
    except OSError as error:
        raise InvalidInputError(
            _("%(folder)s cannot be read as a folder: %(cause)s", folder=folder, cause=error.strerror)
        ) from error


def is_picture(path: PurePath) -> bool:
    """Going by its name alone."""
    return path.suffix.lower() in PICTURE_SUFFIXES


def is_litter(name: str) -> bool:
    return name.startswith(_LITTER_PREFIXES) or name.lower() in _LITTER
