"""Bring any depth, palette or transparency to plain 8-bit pixels: grey, or RGB where there is colour."""

import math
from collections.abc import Callable

import cv2
import numpy as np
from PIL import Image

from sigedge.arrays import Pixels
from sigedge.errors import UnreadableImageError
from sigedge.imaging import limits

_STRIP = 32  # rows of the result


def of_picture(picture: Image.Image) -> Pixels:
    """Small enough to work on, but not yet plain: pass it to `of_array` once the picture is let go."""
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


def of_array(array: Pixels) -> Pixels:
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
