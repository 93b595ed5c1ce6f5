"""Picture files, for the sources that read them."""

import io
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from sigedge.arrays import Pixels
from sigedge.capture.status import CaptureError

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
        with Image.open(io.BytesIO(file)) as picture:
            ImageOps.exif_transpose(picture, in_place=True)
            return np.asarray(picture.convert("RGB"))
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise CaptureError("The picture is damaged or incomplete.") from error
