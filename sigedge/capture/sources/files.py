"""Picture files, for the sources that read them."""

from pathlib import Path

import cv2

from sigedge.arrays import Pixels
from sigedge.capture.status import CaptureError
from sigedge.errors import UnreadableImageError
from sigedge.imaging.decoding import read_picture

_NOT_PICTURES = (".tmp", ".part", ".partial", ".crdownload", ".db", ".ini", ".txt", ".xml", ".log")


def picture_files(folder: Path) -> list[Path]:
    """In the order of their names, without hidden files and those that other programs leave about."""
    try:
        return sorted(
            path
            for path in folder.iterdir()
            if path.is_file()
            and not path.name.startswith((".", "~"))
            and path.suffix.lower() not in _NOT_PICTURES
        )
    except OSError as error:
        raise CaptureError(f"The folder of pictures cannot be read: {error.strerror}.") from error


def decode_rgb(file: bytes) -> Pixels:
    try:
        picture = read_picture(file)
    except UnreadableImageError as error:
        raise CaptureError(f"The picture cannot be used: {error}.") from error
    return picture if picture.ndim == 3 else cv2.cvtColor(picture, cv2.COLOR_GRAY2RGB)
