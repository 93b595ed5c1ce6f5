"""Print enrolment sheets, one A4 page a person."""

import io
import subprocess
from collections.abc import Iterable
from contextlib import suppress
from functools import cache

import numpy as np
from PIL import Image, ImageDraw, ImageFont
from reportlab.graphics.barcode.qrencoder import QRCode, QRErrorCorrectLevel
from reportlab.lib.units import mm
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from sigedge.arrays import Mask
from sigedge.forms import marking, sheets
from sigedge.text import clean_id, clean_name

_LEFT, _WIDTH = 32, 94  # millimetres, of the heading
_LONGEST_CODE = 270  # bytes; the squares of a fuller code are too fine for a camera
_INSTRUCTION = "Sign once in each box, as you usually do, in blue or black ink. Stay inside the lines."
_EM = 96  # pixels, of text that is drawn as a picture


def enrolment_sheets(people: Iterable[tuple[str, str | None]]) -> bytes:
    """A PDF for these IDs and names."""
    file = io.BytesIO()
    canvas = Canvas(file, (marking.PAGE[0] * mm, marking.PAGE[1] * mm), invariant=True)
    canvas.setTitle("Enrolment sheets")
    for person_id, name in people:
        _draw_sheet(canvas, clean_id(person_id), clean_name(name) or "")
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def _draw_sheet(canvas: Canvas, person_id: str, name: str) -> None:
    for number, place in enumerate(marking.MARKS):
        _draw_squares(canvas, marking.corner_mark(number) == 0, place, marking.MARK_SIDE)
    fits = len((person_id + name).encode()) <= _LONGEST_CODE
    code = _qr(marking.code([sheets.KIND, person_id, name if fits else ""]))
    _draw_squares(canvas, code, marking.CODE_PLACE, marking.CODE_SIDE)
    _write(canvas, "Specimen signatures", (_LEFT, 23), 20, _WIDTH)
    _write(canvas, f"ID {person_id}", (_LEFT, 40), 15, _WIDTH)
    _write(canvas, name, (_LEFT, 51), 15, _WIDTH)
    _write(canvas, _INSTRUCTION, (15, 70), 11, 180)
    _write(canvas, "Keep this sheet private, and keep its code and corner marks clean.", (_LEFT, 270), 9, 146)
    canvas.setLineWidth(0.35 * mm)
    width, height = sheets.BOX_SIZE
    for left, top in sheets.BOX_PLACES:
        canvas.rect(*_at(left, top + height), width * mm, height * mm)


def _qr(text: str) -> Mask:
    """True for a black square. The larger codes that OpenCV 4.11 makes cannot be read."""
    code = QRCode(None, QRErrorCorrectLevel.M)
    code.addData(text)
    code.make()
    return np.array(code.modules, bool)


def _at(left: float, top: float) -> tuple[float, float]:
    """PDF measures up from the bottom, in points."""
    return left * mm, (marking.PAGE[1] - top) * mm


def _draw_squares(canvas: Canvas, squares: Mask, place: tuple[float, float], side: float) -> None:
    """As one path, because printers smooth a tiny picture, and leave seams between separate shapes."""
    step, path = side / len(squares), canvas.beginPath()
    for row, column in np.argwhere(squares):
        path.rect(*_at(place[0] + column * step, place[1] + (row + 1) * step), step * mm, step * mm)
    canvas.drawPath(path, stroke=0, fill=1)


def _write(canvas: Canvas, text: str, place: tuple[float, float], size: float, widest: float) -> None:
    """Text on its baseline, made smaller if it would not fit."""
    if text.encode("cp1252", "ignore").decode("cp1252") == text:  # all that PDF's own fonts have
        canvas.setFont("Helvetica", min(size, widest * mm / max(canvas.stringWidth(text, "Helvetica", 1), 1)))
        canvas.drawString(*_at(*place), text)
    elif font := _font_for(frozenset(text)):
        picture = Image.new("L", (round(font.getlength(text)) + 8, 2 * _EM), "white")
        ImageDraw.Draw(picture).text((4, 1.4 * _EM), text, "black", font, "ls")  # Pillow joins the letters
        scale = min(size / _EM, widest * mm / picture.width)
        x, y = _at(*place)
        canvas.drawImage(
            ImageReader(picture), x, y - 0.6 * _EM * scale, picture.width * scale, picture.height * scale
        )


@cache
def _font_for(letters: frozenset[str]) -> ImageFont.FreeTypeFont | None:
    """The installed font that best covers these letters, if fontconfig is there to ask."""
    pattern = "sans:charset=" + " ".join(f"{ord(letter):x}" for letter in sorted(letters))
    with suppress(OSError):
        found = subprocess.run(["fc-match", "--format=%{file}", pattern], capture_output=True, text=True)
        return ImageFont.truetype(found.stdout, _EM)
    return None
