"""Turn a path, a file's bytes or an array into pixels. A file's name is never consulted."""

import io
import math
import os
import struct
import warnings
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TypeAlias

import cv2
import numpy as np
from PIL import ExifTags, Image, UnidentifiedImageError

from sigedge.arrays import Pixels
from sigedge.errors import UnreadableImageError
from sigedge.imaging import limits
from sigedge.imaging.tone import grey_of
from sigedge.language import N_, _

ImageSource: TypeAlias = str | os.PathLike[str] | bytes | Pixels

FORMATS = ("PNG", "JPEG", "TIFF", "BMP", "GIF", "WEBP", "PPM")
_UNKNOWN = N_("the file is not a PNG, JPEG, TIFF, BMP, GIF, WebP, PNM, HEIC or PDF, or its start is damaged")
# For each EXIF orientation: whether to mirror the picture, then how many quarter turns anticlockwise.
_UPRIGHT = {
    2: (True, 0),
    3: (False, 2),
    4: (True, 2),
    5: (True, 1),
    6: (False, 3),
    7: (True, 3),
    8: (False, 1),
}

_STRIP = 32  # rows of the result


def read_pages(image: ImageSource) -> Iterator[Pixels]:
    """Each page the right way up, as grey pixels from 0 (black) to 255, or RGB where it has colour."""
    if isinstance(image, np.ndarray):
        return iter([_plain_pixels(image)])
    file = read_file(image)
    if not file:
        raise UnreadableImageError("the file is empty")
    if _is_pdf(file):
        from sigedge.imaging import pdf  # PDFium is slow to load, and most files do not need it

        return map(_plain_pixels, pdf.pages(file))
    return iter([_heic(file)]) if file[4:8] == b"ftyp" else _raster_pages(file)


def count_pages(file: bytes) -> int:
    """Without decoding them."""
    if _is_pdf(file):
        from sigedge.imaging import pdf

        return pdf.count_pages(file)
    if file[4:8] == b"ftyp":
        return 1
    with _failures_explained(), closing(Image.open(io.BytesIO(file), formats=FORMATS)) as picture:
        return _frames(picture)


def read_picture(image: ImageSource) -> Pixels:
    """The first page."""
    return next(read_pages(image))


def read_grey(image: ImageSource) -> Pixels:
    """The first page, without its colour."""
    return grey_of(read_picture(image))


def read_file(image: ImageSource) -> bytes:
    """The picture as a file: its own bytes, or a PNG where it came as an array."""
    if isinstance(image, np.ndarray):
        return encode_png(_plain_pixels(image))
    if not isinstance(image, bytes | str | os.PathLike):
        raise UnreadableImageError(f"an image is a path, bytes or an array, not {type(image).__name__}")
    try:
        limits.check_bytes(len(image) if isinstance(image, bytes) else Path(image).stat().st_size)
        return image if isinstance(image, bytes) else Path(image).read_bytes()
    except OSError as error:
        raise UnreadableImageError(_("the file cannot be read: %(cause)s", cause=error.strerror)) from error


def encode_png(picture: Pixels) -> bytes:
    """A PNG file of grey or RGB pixels."""
    file = io.BytesIO()
    Image.fromarray(picture).save(file, "PNG", compress_level=3)
    return file.getvalue()


def _is_pdf(file: bytes) -> bool:
    return file[:1024].lstrip().startswith(b"%PDF-")


def _frames(picture: Image.Image) -> int:
    limits.check_pages(count := getattr(picture, "n_frames", 1) if picture.format == "TIFF" else 1)
    return count


def _raster_pages(file: bytes) -> Iterator[Pixels]:
    number, count = 0, 1
    while number < count:
        with _failures_explained(), closing(Image.open(io.BytesIO(file), formats=FORMATS)) as picture:
            count = _frames(picture)
            picture.seek(number)
            page = _decoded(picture)
            dpi, orientation = picture.info.get("dpi"), picture.getexif().get(ExifTags.Base.Orientation, 1)
        page = _with_square_pixels(_plain_pixels(page), dpi)
        is_mirrored, turns = _UPRIGHT.get(orientation, (False, 0))
        yield np.ascontiguousarray(np.rot90(page[:, ::-1] if is_mirrored else page, turns))
        number += 1


def _decoded(picture: Image.Image) -> Pixels:
    limits.check_pixels(
        *picture.size, limits.MAX_WEBP_PIXELS if picture.format == "WEBP" else limits.MAX_PIXELS
    )
    if (factor := math.ceil(max(picture.size) / limits.LARGEST_SIDE)) > 1:  # JPEG can skip the finest detail
        picture.draft(None, (max(picture.width // factor, 1), max(picture.height // factor, 1)))
    return _array_of(picture)


def _with_square_pixels(page: Pixels, dpi: tuple[float, float] | None) -> Pixels:
    """A fax has twice as many dots across as down."""
    across, down = map(float, dpi or (0, 0))
    if not (across > 0 and down > 0 and 1.02 < max(across / down, down / across) < 5):
        return page
    return cv2.resize(page, None, fx=max(down / across, 1), fy=max(across / down, 1))


def _heic(file: bytes) -> Pixels:
    import pi_heif

    if not pi_heif.is_supported(file):
        raise UnreadableImageError(_UNKNOWN)
    with _failures_explained():
        photograph = pi_heif.open_heif(file)  # libheif turns it upright
        limits.check_pixels(*photograph.size)
        return _plain_pixels(np.asarray(photograph)[:, : photograph.size[0]]).copy()


@contextmanager
def _failures_explained() -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):  # Pillow warns of odd metadata, and of size
            yield
    except Image.DecompressionBombError as error:
        raise limits.too_many_pixels() from error
    except UnidentifiedImageError as error:
        raise UnreadableImageError(_UNKNOWN) from error
    except (
        OSError,
        SyntaxError,
        ValueError,
        TypeError,
        EOFError,
        KeyError,
        RuntimeError,
        struct.error,
    ) as error:
        cause = " ".join(str(error).split())
        raise UnreadableImageError(_("the image is damaged or incomplete: %(cause)s", cause=cause)) from error


def _array_of(picture: Image.Image) -> Pixels:
    """Small enough to work on, but not yet plain: pass it to `_plain_pixels` once the picture is let go."""
    if picture.has_transparency_data:
        mode = "RGBA"
    elif picture.mode.startswith(("I", "F")):  # convert() would clip these instead of scaling them
        mode = picture.mode
    else:
        mode = "L" if picture.mode in ("1", "L") else "RGB"

    def rows(top: int, bottom: int) -> Pixels:
        strip = picture if bottom - top == picture.height else picture.crop((0, top, picture.width, bottom))
        return np.asarray(strip if strip.mode == mode else strip.convert(mode))

    return _within_limit(rows, picture.height, picture.width)


def _plain_pixels(array: Pixels) -> Pixels:
    """Any depth or transparency as 8-bit pixels: grey, or RGB where there is colour."""
    if array.ndim == 3 and array.shape[2] == 1:
        array = array[..., 0]
    is_picture = array.ndim == 2 or (array.ndim == 3 and array.shape[2] in (3, 4))
    if not is_picture or array.size == 0 or array.dtype.kind not in "buif":
        raise UnreadableImageError(
            f"a {array.dtype} array of shape {array.shape} is not a grey, RGB or RGBA picture"
        )
    limits.check_pixels(*array.shape[:2])
    pixels = np.ascontiguousarray(
        _to_bytes(_within_limit(lambda top, bottom: array[top:bottom], *array.shape[:2]))
    )
    if pixels.ndim == 3 and pixels.shape[2] == 4:
        pixels = _on_paper(pixels)
    if pixels.ndim == 3 and not _has_colour(pixels):
        return cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    return pixels


def _within_limit(rows: Callable[[int, int], Pixels], height: int, width: int) -> Pixels:
    """A large picture is converted and reduced a strip at a time, so that it is never held twice."""
    factor = math.ceil(max(height, width) / limits.LARGEST_SIDE)
    if factor == 1:
        return rows(0, height)
    sample = rows(0, 1)
    depth = np.uint8 if sample.dtype == np.uint8 else np.float32
    small = np.empty((math.ceil(height / factor), math.ceil(width / factor), *sample.shape[2:]), depth)
    for top in range(0, len(small), _STRIP):
        strip = small[top : top + _STRIP]
        large: Pixels = rows(top * factor, min((top + _STRIP) * factor, height)).astype(depth, copy=False)
        strip[:] = cv2.resize(large, strip.shape[1::-1], interpolation=cv2.INTER_AREA)
    return small


def _to_bytes(array: Pixels) -> Pixels:
    """Other depths have no fixed white, so the lightest pixel stands for it."""
    if array.dtype == np.uint8:
        return array
    levels = array.astype(np.float32)
    if not np.isfinite(levels).all():
        raise UnreadableImageError("the picture holds values that are not finite numbers")
    return cv2.convertScaleAbs(levels.clip(min=0), alpha=255 / max(float(levels.max()), 1e-6))


def _on_paper(rgba: Pixels) -> Pixels:
    """Transparency is white, unless all that shows is white ink."""
    is_opaque = cv2.threshold(cv2.extractChannel(rgba, 3), 127, 255, cv2.THRESH_BINARY)[1]
    darkest = cv2.minMaxLoc(cv2.cvtColor(rgba, cv2.COLOR_RGBA2GRAY), is_opaque)[0]
    is_white_ink = darkest > 200 and cv2.mean(is_opaque)[0] < 128
    picture = Image.fromarray(rgba)
    paper = Image.new("RGB", picture.size, "black" if is_white_ink else "white")
    paper.paste(picture, mask=picture)
    return np.asarray(paper)


def _has_colour(rgb: Pixels) -> bool:
    red, green, blue = cv2.split(np.ascontiguousarray(rgb[::3, ::3]))
    return max(cv2.norm(red, green, cv2.NORM_INF), cv2.norm(blue, green, cv2.NORM_INF)) > 8
