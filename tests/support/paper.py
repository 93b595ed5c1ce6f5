"""Sheets as they come back from a hall: signed over the rules, curled, and photographed any way up."""

from collections.abc import Iterable, Iterator, Sequence

import cv2
import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw, ImageFont

from sigedge.arrays import Floats, Pixels
from sigedge.forms import markers
from sigedge.forms.attendance import SheetCell
from sigedge.forms.markers import SheetCanvas
from sigedge.imaging.decoding import read_pages
from sigedge.imaging.tone import grey_of
from sigedge.reports.canvas import Style
from support import scenes

SCALE = 9  # pixels to a millimetre
OWN_COLUMN = 4
OWN_BOXES = [[SheetCell((115, 40 + 12 * row), (80, 12))] for row in range(20)]
_OWN_COLUMNS = {"No.": (15, 15), "Candidate": (30, 25), "Name": (55, 60), "Signature": (115, 80)}

Marks = Sequence[Pixels]  # what is written in a row, one for each box


def own_sheets(person_ids: Sequence[str]) -> bytes:
    """An office's own sign-in sheet, with twenty narrow rows and no corner marks."""
    pages = SheetCanvas("Sign-in sheet")
    for start in range(0, len(person_ids), len(OWN_BOXES)):
        pages.pdf.add_page()
        pages.write("Examination sign-in sheet", (15, 20), Style(16, bold=True), 180)
        listed = enumerate(person_ids[start : start + len(OWN_BOXES)], start + 1)
        rows = [list(_OWN_COLUMNS), *([str(at), each, f"Candidate number {at}", ""] for at, each in listed)]
        for row, texts in enumerate(rows):
            for text, (left, width) in zip(texts, _OWN_COLUMNS.values(), strict=True):
                pages.box((left, 28 + 12 * row), (width, 12), weight=0.25)
                pages.write(text, (left + 2, 35.5 + 12 * row), Style(10), width - 4)
    return pages.finish()


def signed(
    pdf: bytes, boxes: Sequence[Sequence[SheetCell]], rows: Iterable[Marks], rng: Generator
) -> Iterator[Floats]:
    """Each page, as RGB from 0 to 1."""
    remaining = iter(rows)
    for page in read_pages(pdf):
        grey = cv2.resize(
            grey_of(page), [side * SCALE for side in markers.PAGE], interpolation=cv2.INTER_AREA
        )
        paper = cv2.cvtColor(grey, cv2.COLOR_GRAY2RGB) / np.float32(255)
        for cells, marks in zip(boxes, remaining, strict=False):
            pen = scenes.BLUE if rng.random() < 0.5 else scenes.BLACK
            for cell, mark in zip(cells, marks, strict=False):
                write(paper, cell, mark, pen, rng.uniform(0.8, 1.3), rng.uniform(-0.12, 0.12, 2))
        yield paper


def write(
    paper: Floats, cell: SheetCell, mark: Pixels, pen: tuple[float, ...], height: float, shift: Floats
) -> None:
    """`height` and `shift` are shares of the cell, so that a tall or misplaced signature spills."""
    size = SCALE * np.array(cell.size)
    cover = scenes.cover_of(scenes.cropped(mark), 0.85 * size[0], height * size[1])
    left, top = (
        SCALE * np.array(cell.place) + size * (0.5 + shift) - np.array(cover.shape[::-1]) / 2
    ).astype(int)
    under = paper[top : top + len(cover), left : left + cover.shape[1]]
    under[:] = scenes.inked(under, cover, pen)


def photographed(paper: Floats, rng: Generator) -> bytes:
    """A JPEG."""
    picture = np.rot90(scenes.photographed(scenes.askew(paper, rng, curl=3), rng), int(rng.integers(4)))
    return cv2.imencode(".jpg", np.ascontiguousarray(picture[..., ::-1]))[1].tobytes()


def dash() -> Pixels:
    return cv2.line(np.full((60, 700), 255, np.uint8), (20, 40), (680, 22), 40, 4, cv2.LINE_AA)


def word(text: str, rng: Generator) -> Pixels:
    """A stand-in for handwriting: a slanted face, thinned and bent."""
    plate = Image.new("L", (700, 240), 255)
    font = ImageFont.truetype("NotoSans-Italic.ttf", 150)
    ImageDraw.Draw(plate).text((350, 120), text, 30, font, "mm")
    thin = cv2.dilate(np.asarray(plate), cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (7, 7)))
    y, x = (
        place + 4 * scenes.clouds(plate.size, (9, 4), rng) for place in np.indices(thin.shape, np.float32)
    )
    return cv2.remap(thin, x, y, cv2.INTER_LINEAR, borderValue=255)
