"""Sign-in sheets as offices make them and phones photograph them. Each is drawn by lot."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw, ImageFont

from sigedge.arrays import Floats, Pixels
from sigedge.imaging.page import rectangle
from support import paper, scenes

SCALE = 9  # pixels to a millimetre
_FONTS = (
    "NotoSans-Regular.ttf",
    "NotoSerif-Regular.ttf",
    "NotoSans-Bold.ttf",
    "NotoSerifDisplay-Regular.ttf",
)
_COLUMNS = (
    {"No": 12, "id": 32, "Name": 80, "sign": 45},
    {"No": 12, "id": 30, "Title": 14, "Name": 70, "sign": 50},
    {"Name": 62, "id": 30, "sign": 60, "Remarks": 28},
    {"id": 30, "Name": 60, "Seat": 16, "sign": 70},
    {"No": 10, "sign": 55, "id": 30, "Name": 75},
)
_HEADINGS = ("Signature", "Student's signature", "Sign", "Firma", "Present")
_PENS = (scenes.BLUE, scenes.BLUE, scenes.BLACK)


@dataclass(frozen=True)
class SheetStyle:
    columns: dict[str, int]  # millimetres, with "id" and "sign" among them
    row_height: float = 8
    tallest: float = 2.4  # rows that a signature may be high
    heading: str | None = "Signature"  # None for a page without a heading row
    font: str = _FONTS[0]
    has_small_table: bool = True

    @classmethod
    def drawn(cls, rng: Generator, row_height: float, tallest: float) -> "SheetStyle":
        columns, heading, font = (each[rng.integers(len(each))] for each in (_COLUMNS, _HEADINGS, _FONTS))
        is_first_page = rng.random() < 0.8
        return cls(columns, row_height, tallest, heading if is_first_page else None, font, is_first_page)


USUAL = SheetStyle(_COLUMNS[0])


def absence(rng: Generator, text: str = "ab") -> Pixels:
    """A word between two dashes."""
    word = scenes.cropped(paper.word(text, rng))
    mark = np.pad(word, [(10, 10), (260, 260)], constant_values=255)
    for left in (10, mark.shape[1] - 210):
        heights = len(mark) // 2 + rng.integers(-8, 20, 2)
        cv2.line(mark, (left, int(heights[0])), (left + 200, int(heights[1])), 30, 7, cv2.LINE_AA)
    return mark


def sheet(
    rows: Sequence[tuple[str, Pixels | None, bool]], style: SheetStyle, rng: Generator, lecturer: Pixels
) -> Floats:
    """Each row is its ID, what is written there, and whether that is a signature."""
    plate = Image.new("L", (210 * SCALE, 297 * SCALE), 255)
    font = ImageFont.truetype(style.font, round(rng.uniform(3.1, 4) * SCALE))
    weight = int(rng.integers(1, 4))

    def table(top: float, height: float, widths: Sequence[int], lines: Sequence[Sequence[str]]) -> None:
        for at, texts in enumerate(lines):
            for text, left, width in zip(texts, 15 + np.cumsum([0, *widths]), widths, strict=False):
                x, y = SCALE * left, round(SCALE * (top + at * height))
                box = (x, y, x + SCALE * width + weight - 1, y + round(SCALE * height) + weight - 1)
                ImageDraw.Draw(plate).rectangle(box, outline=30, width=weight)
                ImageDraw.Draw(plate).text((x + 1.5 * SCALE, y + SCALE * height / 2), text, 20, font, "lm")

    ImageDraw.Draw(plate).text((15 * SCALE, 10 * SCALE), "Signing sheet, Mathematics 2027", 20, font)
    widths = list(style.columns.values())
    if style.has_small_table:
        thirds = [35, sum(widths) - 35 - widths[-1], widths[-1]]
        table(20, 8, thirds, [["Date", "Lecturer", "Signature"], ["04/01/2027", "Synthetic lecturer", ""]])
    lines = []
    for at, (person_id, *_) in enumerate(rows, 1):
        said = {
            "No": str(at),
            "id": person_id,
            "Name": f"Synthetic Writer {at}",
            "Title": "Mx",
            "Seat": f"A{at}",
        }
        lines.append([said.get(name, "") for name in style.columns])
    headings = [{"id": "Student No", "sign": style.heading or ""}.get(name, name) for name in style.columns]
    table(39, style.row_height, widths, [headings] * bool(style.heading) + lines)
    page = cv2.cvtColor(np.asarray(plate), cv2.COLOR_GRAY2RGB) / np.float32(255)
    if style.has_small_table:
        _write(page, lecturer, (15 + sum(widths) - widths[-1] / 2, 33), (40, 13), scenes.BLUE)
    width = style.columns["sign"]
    middle = 15 + sum(widths[: list(style.columns).index("sign")]) + width / 2
    for at, (_, mark, is_signature) in enumerate(rows, bool(style.heading)):
        if mark is not None:
            size = (width * rng.uniform(0.6, 1.05), style.row_height * rng.uniform(0.8, style.tallest))
            shift = rng.uniform(-0.12, 0.12, 2) * (width, style.row_height)
            place = (middle + shift[0], 39 + (at + 0.5) * style.row_height + shift[1])
            pen = _PENS[rng.integers(len(_PENS))]
            _write(page, mark, place, size if is_signature else (0.7 * width, rng.uniform(4, 6)), pen)
    return page


def _write(
    page: Floats, mark: Pixels, middle: tuple[float, float], size: tuple[float, float], pen: tuple[float, ...]
) -> None:
    cover = scenes.cover_of(scenes.cropped(mark), SCALE * size[0], SCALE * size[1])
    left, top = (SCALE * np.array(middle) - np.array(cover.shape[::-1]) / 2).astype(int).clip(0)
    under = page[top : top + len(cover), left : left + cover.shape[1]]
    under[:] = scenes.inked(under, cover, pen)


def photographed(page: Floats, rng: Generator, side: int = 3000, blur: float = 0.8) -> Pixels:
    """Bent, seen from one side, any way up, with a shadow across it. The desk may be out of view."""
    height, width = page.shape[:2]
    margin = rng.choice([0.01, 0.12])
    size = (int(width * (1 + 2 * margin)), int(height * (1 + 2 * margin)))
    corners = rectangle(width, height) + (margin + rng.uniform(-0.035, 0.035, (4, 2))) * (width, height)
    view = cv2.getPerspectiveTransform(rectangle(width, height), corners.astype(np.float32))
    bent = scenes.askew(page, rng, curl=rng.uniform(0, 8))
    seen = cv2.warpPerspective(bent, view, size, borderValue=(0.45, 0.32, 0.2))
    y, x = np.indices((size[1] // 8, size[0] // 8), np.float32)
    turn = rng.uniform(0, 2 * np.pi)
    beyond = (x - x.mean()) * np.cos(turn) + (y - y.mean()) * np.sin(turn) + 12 * np.sin(y / 25)
    shade = 1 - rng.uniform(0.2, 0.5) * (
        0.5 + 0.5 * np.tanh((beyond - rng.uniform(-40, 40)) / rng.uniform(1, 8))
    )
    seen *= 0.88 * cv2.resize(shade.astype(np.float32), size)[..., None]
    scale = side / size[1]
    seen = cv2.resize(seen, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA if scale < 1 else 1)
    seen = 255 * cv2.GaussianBlur(seen, (0, 0), blur) + 2.5 * rng.standard_normal((*seen.shape[:2], 1), "f")
    file = cv2.imencode(".jpg", seen.clip(0, 255).astype(np.uint8), [cv2.IMWRITE_JPEG_QUALITY, 80])[1]
    return np.ascontiguousarray(np.rot90(cv2.imdecode(file, cv2.IMREAD_COLOR), int(rng.integers(4))))
