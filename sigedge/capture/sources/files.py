"""Picture files, for the sources that read them."""

from pathlib import Path

import cv2

from sigedge import folders
from sigedge.arrays import Pixels
from sigedge.capture.status import CaptureError
from sigedge.errors import InvalidInputError, UnreadableImageError
from sigedge.imaging.decoding import read_picture
from sigedge.language import public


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
