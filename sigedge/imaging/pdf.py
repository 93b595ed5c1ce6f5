"""Render the pages of a PDF, a scan at its own resolution."""

import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager

import pypdfium2 as pdfium

from sigedge.arrays import Pixels
from sigedge.errors import UnreadableImageError
from sigedge.imaging import limits

_USUAL_SCALE = 300 / 72  # pixels to a point
_SLACK = 0.9  # pixels
_ONE_AT_A_TIME = threading.RLock()  # PDFium is not thread-safe, even across documents


def pages(file: bytes) -> Iterator[Pixels]:
    number, count = 0, 1
    while number < count:
        # Opened for each page, because a document holds on to the images that it has decoded.
        with _opened(file) as document:
            count, pixels = len(document), _rendered(document[number])
        yield pixels
        number += 1


def count_pages(file: bytes) -> int:
    with _opened(file) as document:
        return len(document)


@contextmanager
def _opened(file: bytes) -> Iterator[pdfium.PdfDocument]:
    try:
        with _ONE_AT_A_TIME, closing(pdfium.PdfDocument(file)) as document:
            document.init_forms()  # or a signature field would not be drawn
            limits.check_pages(len(document))
            yield document
    except pdfium.PdfiumError as error:
        raise UnreadableImageError("the PDF is damaged, empty or locked with a password") from error


def _rendered(page: pdfium.PdfPage) -> Pixels:
    width, height = page.get_size()
    scales = []
    for image in page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE]):
        columns, rows = image.get_px_size()
        limits.check_pixels(columns, rows)
        left, bottom, right, top = image.get_bounds()
        if (area := (right - left) * (top - bottom)) > 0.5 * width * height:
            scales.append((columns * rows / area) ** 0.5)
    # A compact scan lays sharp text, in pieces, over a coarse picture of the paper.
    is_plain_scan = len(scales) == 1 == pdfium.raw.FPDFPage_CountObjects(page)
    scale = min(
        scales[0] if is_plain_scan else max([_USUAL_SCALE, *scales]), limits.LARGEST_SIDE / max(width, height)
    )
    if is_plain_scan:
        _draw_in(next(page.get_objects()), _SLACK / scale)
    # The size is rounded up, so a hair less than the scale keeps a scan pixel for pixel.
    with closing(page.render(scale * 0.99999, rev_byteorder=True)) as bitmap:
        pixels: Pixels = bitmap.to_numpy().copy()
    return pixels


def _draw_in(image: pdfium.PdfObject, points: float) -> None:
    """PDFium stretches an image over every pixel that it touches, so a rounding error would blur it."""
    left, bottom, right, top = image.get_bounds()
    x, y = (left + right) / 2, (bottom + top) / 2
    shrunk = (
        pdfium.PdfMatrix().translate(-x, -y).scale(1 - points / (right - left), 1 - points / (top - bottom))
    )
    image.transform(shrunk.translate(x, y))
