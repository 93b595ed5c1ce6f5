"""Turn a path, a file's bytes or an array into grey pixels."""

import io
import os
import warnings
from pathlib import Path
from typing import TypeAlias

import cv2
import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from sigedge.arrays import Pixels
from sigedge.errors import UnreadableImageError

ImageSource: TypeAlias = str | os.PathLike[str] | bytes | Pixels

MAX_BYTES = 100_000_000
MAX_PIXELS = 80_000_000
FORMATS = ("PNG", "JPEG", "TIFF", "BMP", "GIF", "WEBP", "PPM")
_TOO_MANY_PIXELS = f"the picture has more than {MAX_PIXELS // 10**6} megapixels"


def read_grey(image: ImageSource) -> Pixels:
    """The picture the right way up, from 0 (black) to 255 (white), with transparency as white."""
    if isinstance(image, np.ndarray):
        return _grey_of_array(image)
    return _decode(read_file(image))


def read_file(image: ImageSource) -> bytes:
    """The picture as a file: its own bytes, or a PNG where it came as an array."""
    if isinstance(image, np.ndarray):
        return encode_png(_grey_of_array(image))
    if not isinstance(image, bytes | str | os.PathLike):
        raise UnreadableImageError(f"an image is a path, bytes or an array, not {type(image).__name__}")
    try:
        size = len(image) if isinstance(image, bytes) else Path(image).stat().st_size
        if size > MAX_BYTES:
            raise UnreadableImageError(f"the file is larger than {MAX_BYTES // 10**6} MB")
        return image if isinstance(image, bytes) else Path(image).read_bytes()
    except OSError as error:
        raise UnreadableImageError(f"the file cannot be read: {error.strerror}") from error


def encode_png(pixels: Pixels) -> bytes:
    """A PNG file of grey or RGB pixels."""
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "PNG", compress_level=3)
    return file.getvalue()


def _decode(file: bytes) -> Pixels:
    if not file:
        raise UnreadableImageError("the file is empty")
    try:
        with (
            warnings.catch_warnings(action="ignore"),  # Pillow warns of odd metadata, and of size
            Image.open(io.BytesIO(file), formats=FORMATS) as picture,
        ):
            if picture.width * picture.height > MAX_PIXELS:
                raise UnreadableImageError(_TOO_MANY_PIXELS)
            picture.draft("L", None)
            ImageOps.exif_transpose(picture, in_place=True)
            return _flatten(picture)
    except Image.DecompressionBombError as error:
        raise UnreadableImageError(_TOO_MANY_PIXELS) from error
    except UnidentifiedImageError as error:
        raise UnreadableImageError(
            "the file is not a PNG, JPEG, TIFF, BMP, GIF, WebP or PNM image, or its start is damaged"
        ) from error
    except (OSError, SyntaxError, ValueError, TypeError, EOFError) as error:
        raise UnreadableImageError(f"the image is damaged or incomplete: {error}") from error


def _flatten(picture: Image.Image) -> Pixels:
    if picture.mode.startswith(("I", "F")):  # convert() would clip these instead of scaling them
        return _to_bytes(np.asarray(picture))
    if picture.has_transparency_data:
        picture = Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture.convert("RGBA"))
    return np.asarray(picture.convert("L"))


def _grey_of_array(array: Pixels) -> Pixels:
    if array.ndim == 3 and array.shape[2] == 1:
        array = array[..., 0]
    is_picture = array.ndim == 2 or (array.ndim == 3 and array.shape[2] in (3, 4))
    if not is_picture or array.size == 0 or array.dtype.kind not in "buif":
        raise UnreadableImageError(
            f"a {array.dtype} array of shape {array.shape} is not a grey, RGB or RGBA picture"
        )
    if array.shape[0] * array.shape[1] > MAX_PIXELS:
        raise UnreadableImageError(_TOO_MANY_PIXELS)
    pixels = np.ascontiguousarray(_to_bytes(array))
    if pixels.ndim == 2:
        return pixels
    if pixels.shape[2] == 3:
        return cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    return _flatten(Image.fromarray(pixels))


def _to_bytes(array: Pixels) -> Pixels:
    """Other depths have no fixed white, so the lightest pixel stands for it."""
    if array.dtype == np.uint8:
        return array
    levels = array.astype(np.float32)
    if not np.isfinite(levels).all():
        raise UnreadableImageError("the picture holds values that are not finite numbers")
    return cv2.convertScaleAbs(levels.clip(min=0), alpha=255 / max(float(levels.max()), 1e-6))
