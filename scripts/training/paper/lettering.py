"""Print in the system's fonts: typed pages, headings, tables and the words of stamps and logos."""

import subprocess
from functools import cache

import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw, ImageFont

from sigedge.arrays import Pixels

SIDE = 512
_LETTERS = {
    "en": "eeeeeeetttttaaaaooooiiiinnnnssssrrrhhhlllddccuummffppggwyybvkxjqz",
    "hi": "कखगचजटडतथदधनपबभमयरलवशसहािीुेो",
    "ar": "ابتثجحخدرزسشصطعفقكلمنهوي",
    "zh-cn": "的一是在不了有和人这中大为上个国我以要他时来用们生到作地于出就分对成会可主发年动同银行签名",
}
_SHARES = (0.88, 0.04, 0.04, 0.04)


@cache
def _fonts(language: str, pattern: str = "") -> list[str]:
    listed = subprocess.run(
        ["fc-list", "--format", "%{file}\n", f":lang={language}{pattern}"],
        capture_output=True,
        text=True,
        check=True,
    )
    return sorted({file for file in listed.stdout.splitlines() if file.endswith(("ttf", "otf", "ttc"))})


class Typeface:
    """A font picked at random, and nonsense to set in it."""

    def __init__(self, size: float, rng: Generator) -> None:
        self._rng, self._language = rng, str(rng.choice(list(_LETTERS), p=_SHARES))
        is_typed = self._language == "en" and rng.random() < 0.35
        files = _fonts(self._language, ":spacing=mono" if is_typed else "") or _fonts("en")
        self.font = ImageFont.truetype(files[rng.integers(len(files))], round(size))
        self._capitals = rng.choice([0.2, 0.2, 1]), rng.choice([0, 0, 0.1, 1])
        self._figures = rng.choice([0.03, 0.03, 0.03, 0.2, 1])

    def words(self, count: int) -> str:
        return " ".join(self._word() for _ in range(count))

    def _word(self) -> str:
        rng, length = self._rng, self._rng.integers(1, 10)
        if rng.random() < self._figures:
            return "".join(rng.choice(list("00112233445566778899/-.,$()%"), length))
        word = "".join(rng.choice(list(_LETTERS[self._language]), length))
        word = word.capitalize() if rng.random() < self._capitals[0] else word
        word = word.upper() if rng.random() < self._capitals[1] else word
        return word + str(rng.choice(["", ",", ".", ":"], p=[0.82, 0.08, 0.08, 0.02]))


def plate(side: int = SIDE) -> tuple[Image.Image, ImageDraw.ImageDraw]:
    """What is drawn on it in white is ink."""
    image = Image.new("L", (side, side))
    return image, ImageDraw.Draw(image)


def paragraph(rng: Generator) -> Pixels:
    (image, pen), face = plate(), Typeface(26, rng)
    underlined, ragged = rng.choice([0, 0, 0.1, 0.6]), rng.random() < 0.5
    for y in np.arange(0, SIDE - 30, 26 * rng.choice([1.05, 1.2, 1.2, 1.5, 2.2])):
        if rng.random() < 0.85:
            words = face.words(int(rng.integers(1, 5)) if ragged else 9)
            pen.text((2, y), words, 255, face.font)
            if rng.random() < underlined:
                base = y + face.font.getmetrics()[0] + rng.integers(0, 5)
                pen.line((2, base, face.font.getlength(words), base), 255, 2)
    return np.asarray(image)


def caption(rng: Generator) -> Pixels:
    """A few short lines, as stand above and below a signature."""
    (image, pen), face = plate(), Typeface(26, rng)
    lines = [face.words(int(rng.integers(1, 4))) for _ in range(int(rng.integers(1, 4)))]
    pen.multiline_text((4, 14), "\n".join(lines), 255, face.font, spacing=int(rng.integers(0, 10)))
    if rng.random() < 0.3:
        pen.line((0, y := int(rng.integers(2, 16)), SIDE, y), 255, int(rng.integers(1, 4)))
    return trimmed(image)


def heading(rng: Generator) -> Pixels:
    """Large letters: solid, hollow, or white on a bar."""
    (image, pen), face, style = plate(), Typeface(rng.uniform(45, 110), rng), rng.integers(6)
    words = face.words(2)
    if style == 0:
        pen.rectangle(pen.textbbox((20, 20), words, face.font, stroke_width=int(rng.integers(5, 20))), 255)
    outline = int(rng.integers(1, 4)) if style in (1, 2) else 0
    pen.text((20, 20), words, 255 if style > 1 else 0, face.font, stroke_width=outline, stroke_fill=255)
    return trimmed(image)


def table(rng: Generator) -> Pixels:
    (image, pen), face = plate(), Typeface(rng.uniform(14, 26), rng)
    rows, columns = (np.cumsum(rng.uniform(*steps, 20)) - 20 for steps in ((30, 90), (40, 260)))
    width, filled = int(rng.integers(1, 5)), rng.choice([0, 0.3, 0.9])
    for y in rows[rows < SIDE]:
        pen.line((columns[0], y, SIDE, y), 255, width)
        for x in columns[columns < SIDE]:
            pen.line((x, rows[0], x, SIDE), 255, width)
            if rng.random() < filled:
                pen.text((x + 6, y + 3), face.words(1), 255, face.font)
    return np.asarray(image)


def trimmed(image: Image.Image) -> Pixels:
    return np.asarray(image.crop(image.getbbox() or (0, 0, 8, 8)))
