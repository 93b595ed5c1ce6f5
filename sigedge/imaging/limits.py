"""The most that a file may hold. Each is checked before anything is decoded."""

from sigedge.errors import UnreadableImageError
from sigedge.language import _

MAX_BYTES = 110_000_000  # an uncompressed A4 page, in colour at 600 dpi
MAX_PIXELS = 65_000_000
MAX_WEBP_PIXELS = 17_000_000  # its decoder holds four copies
MAX_PAGES = 200
LARGEST_SIDE = 4200  # pixels; larger pictures are reduced as they are read


def check_bytes(count: int) -> None:
    if count > MAX_BYTES:
        raise UnreadableImageError(_("the file is larger than %(most)s MB", most=MAX_BYTES // 10**6))


def check_pixels(width: int, height: int, most: int = MAX_PIXELS) -> None:
    if width * height > most:
        raise too_many_pixels(most)


def too_many_pixels(most: int = MAX_PIXELS) -> UnreadableImageError:
    return UnreadableImageError(_("the picture has more than %(most)d megapixels", most=most // 10**6))


def check_pages(count: int) -> None:
    if count > MAX_PAGES:
        raise UnreadableImageError(_("the file has more than %(most)d pages: split it", most=MAX_PAGES))
