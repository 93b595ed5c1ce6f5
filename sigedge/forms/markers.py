"""Print and read the four corner marks and the code by which a machine reads a sheet. In millimetres."""

import base64
import json

import cv2
import numpy as np

from sigedge.arrays import Floats, Mask, Pixels
from sigedge.imaging.alignment import flattened, scaling
from sigedge.imaging.page import rectangle
from sigedge.imaging.tone import grey_of, reduced
from sigedge.reports.canvas import PdfCanvas, Place

PAGE = (210, 297)  # A4
PIXELS_A_MILLIMETRE = 9
MARK_SIDE = 12
MARKS = ((14, 14), (184, 14), (184, 262), (14, 262))  # inside what US Letter shares with A4
_PREFIX = "sigedge:"
_DICTIONARY = cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_4X4_50)


def corner_mark(number: int) -> Pixels:
    """An ArUco marker, a pixel to a square."""
    return cv2.aruco.generateImageMarker(_DICTIONARY, number, 6)


def code(fields: list[str]) -> str:
    """The text of a QR code. It is ASCII, since decoders guess at other encodings."""
    content = json.dumps(fields, ensure_ascii=False, separators=(",", ":")).encode()
    return _PREFIX + base64.b64encode(content).decode()


def upright(picture: Pixels) -> Pixels | None:
    """The sheet, flat and at PIXELS_A_MILLIMETRE. None unless three of its corner marks are in view."""
    grey = reduced(grey_of(picture), 2400)
    settings = cv2.aruco.DetectorParameters()
    settings.cornerRefinementMethod = cv2.aruco.CORNER_REFINE_SUBPIX
    corners, numbers, _ = cv2.aruco.ArucoDetector(_DICTIONARY, settings).detectMarkers(grey)
    marks = [(int(n), seen) for n, seen in zip(np.ravel(numbers), corners, strict=False) if n < len(MARKS)]
    if len(marks) < 3 or len(dict(marks)) < len(marks):  # a mark seen twice means two sheets
        return None
    on_sheet = np.concatenate([rectangle(MARK_SIDE, MARK_SIDE) + MARKS[number] for number, _ in marks])
    view = cv2.findHomography(on_sheet * PIXELS_A_MILLIMETRE, np.concatenate([seen[0] for _, seen in marks]))[
        0
    ]
    if view is None:
        return None
    size = (PAGE[0] * PIXELS_A_MILLIMETRE, PAGE[1] * PIXELS_A_MILLIMETRE)
    return flattened(picture, scaling(picture.shape[1] / grey.shape[1]) @ view, size)


def in_pixels(place: tuple[float, float], size: tuple[float, float]) -> Floats:
    """The corners of a rectangle on the upright sheet."""
    corners: Floats = ((rectangle(*size) + place) * PIXELS_A_MILLIMETRE).astype(np.int32)
    return corners


def read_code(sheet: Pixels, place: tuple[float, float], side: float) -> list[str] | None:
    """The fields in an upright sheet's code. None where it is unreadable, or not one of ours."""
    (left, top), _, (right, bottom), _ = in_pixels(place, (side, side))
    margin = 5 * PIXELS_A_MILLIMETRE
    patch = grey_of(sheet[top - margin : bottom + margin, left - margin : right + margin])
    for detector in (
        cv2.QRCodeDetectorAruco(),
        cv2.QRCodeDetector(),
    ):  # each reads some that the other misses
        for scale in (1, 2, 0.6):
            text = detector.detectAndDecode(cv2.resize(patch, None, fx=scale, fy=scale))[0]
            if text.startswith(_PREFIX):
                return _fields(text.removeprefix(_PREFIX))
    return None


def _fields(text: str) -> list[str] | None:
    try:
        fields = json.loads(base64.b64decode(text))
    except (ValueError, RecursionError):
        return None
    return fields if isinstance(fields, list) and all(isinstance(field, str) for field in fields) else None


class SheetCanvas(PdfCanvas):
    def mark(self, fields: list[str], place: Place, side: float) -> None:
        """The corner marks, and a code of these fields."""
        for number, corner in enumerate(MARKS):
            self.squares(corner_mark(number) == 0, corner, MARK_SIDE)
        import segno  # slow to load, and most commands print nothing

        # Not OpenCV's encoder: the larger codes that 4.11 makes cannot be read.
        symbol = segno.make_qr(code(fields), error="M", boost_error=False)
        self.squares(np.array(symbol.matrix, bool), place, side)

    def box(self, place: Place, size: Place, weight: float = 0.35) -> None:
        self.pdf.set_line_width(weight)
        self.pdf.rect(*place, *size)

    def squares(self, is_black: Mask, place: Place, side: float) -> None:
        """As one path, because printers smooth a tiny picture, and leave seams between separate shapes."""
        from fpdf.drawing import PaintedPath

        step, path = side / len(is_black), PaintedPath()
        path.style.fill_color, path.style.stroke_color = "#000000", None
        runs = np.argwhere(np.diff(is_black, prepend=False, append=False)).reshape(-1, 4)
        for row, start, _, end in runs.tolist():
            path.rectangle(place[0] + start * step, place[1] + row * step, (end - start) * step, step)
        self.pdf.draw_path(path, copy=False)  # type: ignore[arg-type]  # as its own new_path does
