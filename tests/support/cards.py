"""Signature cards, simulated. A seed draws a design: its size, paper, print, and places to sign."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np
import zxingcpp
from numpy.random import Generator
from PIL import Image, ImageDraw, ImageFont

from sigedge.arrays import Floats, Pixels
from sigedge.forms.layout import Area, Layout
from sigedge.synthetic import Writer
from support import scenes

Box = tuple[float, float, float, float]  # millimetres: left, top, right, bottom
RULINGS = ("boxes", "lines", "table", "dotted")
CODES = (None, "Code128", None, "QRCode", None)
_SIZES = ((152, 102), (178, 127), (148, 105), (127, 178), (200, 110))
_TINTS = ((1, 1, 1), (1, 0.96, 0.82), (0.85, 0.93, 1), (0.88, 0.97, 0.86), (1, 0.88, 0.88))
_PRINTS = (scenes.BLACK, scenes.BLACK, (0.1, 0.2, 0.5), (0.1, 0.4, 0.25), (0.5, 0.12, 0.12))
_TITLES = ("SPECIMEN SIGNATURE CARD", "Signature record", "SAVINGS ACCOUNT CARD", "Member's card")
_LABELS = ("Address", "Occupation", "Branch", "Opened on", "Telephone", "Introduced by")
_CAPTIONS = ("Signature {}", "{}.", "Specimen {}", "Sign here", "Will sign as ({})")


@cache
def _font(name: str, pixels: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(name, pixels)


@dataclass(frozen=True)
class Card:
    """A design. `print_` is its blank, as RGB from 0 to 1."""

    print_: Floats
    dots: float  # to a millimetre
    places: list[Box]  # to sign
    number: Box
    fields: list[Box]  # the name's first
    photo: Box | None
    code: str | None
    ruling: str

    @classmethod
    def drawn(cls, seed: int, dpi: int = 200) -> "Card":
        rng, dots = np.random.default_rng([seed, 1]), dpi / 25.4
        width, height = _SIZES[rng.integers(len(_SIZES))]
        plate = Image.new("L", (round(width * dots), round(height * dots)))
        pen, face, weight = ImageDraw.Draw(plate), rng.choice(scenes.FONTS), rng.uniform(0.15, 0.4)
        ruling, margin, small = RULINGS[seed % len(RULINGS)], rng.uniform(5, 9), rng.uniform(2.2, 3.2)

        def write(words: str, x: float, y: float, size: float = small) -> None:
            pen.text((x * dots, y * dots), words, 255, _font(face, round(size * dots)), "ls")

        def rule(*box: float) -> None:
            pen.rectangle([edge * dots for edge in box], None, 255, max(1, round(weight * dots)))

        def line(left: float, right: float, y: float) -> None:
            starts = np.arange(left, right, 1.1) if ruling == "dotted" else [left]
            for x in starts:
                rule(x, y, x + 0.35 if ruling == "dotted" else right, y + weight)

        if rng.random() < 0.4:
            rule(2.5, 2.5, width - 2.5, height - 2.5)
        write(rng.choice(_TITLES), margin, 11, rng.uniform(3.6, 4.6))
        photo = (width - margin - 26, 7, width - margin, 39) if rng.random() < 0.75 else None
        right = (photo[0] if photo else width - margin) - 4
        if photo:
            rule(*photo)
        write("Account No.", margin, 21)
        number = (margin + 21, 13.5, min(right, margin + 80), 25.5)
        fields = []
        for at, label in enumerate(["Name", *rng.choice(_LABELS, 1 + (height > 120), replace=False)]):
            write(label, margin, y := 32 + 7 * at)
            line(margin + 22, right, y + 0.6)
            fields.append((margin + 23, y - 5, right, y))
        top, bottom = fields[-1][3] + rng.uniform(4, 7), height - rng.uniform(9, 12)
        columns, rows = (1, 3) if bottom - top > 58 else [(3, 1), (2, 2)][int(rng.random() < 0.6)]
        bottom = min(bottom, top + 32 * rows)
        write(scenes.PROSE[: int(width / 2)], margin, bottom + 5.5, 2.2)
        across, down = np.linspace(margin, width - margin, columns + 1), np.linspace(top, bottom, rows + 1)
        places, caption, gap = [], rng.choice(_CAPTIONS), 0 if ruling == "table" else 1.5
        for at in range(columns * rows):
            row, column = divmod(at, columns)
            box = across[column] + gap, down[row] + gap / 2, across[column + 1] - gap, down[row + 1] - gap / 2
            if ruling in ("boxes", "table"):
                rule(*box)
                write(caption.format(at + 1), box[0] + 1.5, box[1] + small + 0.8)
            else:
                line(box[0], box[2], box[3] - 4.5)
                write(caption.format(at + 1), box[0] + 1, box[3] - 3.5 + small)
            places.append((box[0], box[1], min(box[2], box[0] + 90), box[3]))
        paper = scenes.blank(plate.size) * np.array(_TINTS[rng.integers(len(_TINTS))], np.float32)
        if rng.random() < 0.3:
            y, x = np.indices(paper.shape[:2], np.float32) / dots
            waves = np.sin((y + 2 * np.sin(x / 4)) * rng.uniform(2, 4)) > 0.93
            paper = scenes.inked(paper, waves.astype(np.float32), (0.86,) * 3)
        blank = scenes.inked(paper, np.asarray(plate, np.float32) / 255, _PRINTS[rng.integers(len(_PRINTS))])
        return cls(blank, dots, places, number, fields, photo, CODES[seed % len(CODES)], ruling)

    @property
    def areas(self) -> list[Area]:
        return [self.area(box) for box in self.places]

    def area(self, box: Box, holder: int = 1) -> Area:
        shares = np.reshape(box, (2, 2)) * self.dots / self.print_.shape[1::-1]
        return Area(*(100 * shares).round(1).ravel().tolist(), holder)

    def filled(
        self, number: str, signatures: Sequence[Pixels | None], rng: Generator, name: str = "Synthetic Writer"
    ) -> Floats:
        """Each signature is off-centre, and may run over its place. The other fields are scrawled."""
        card, pen = self.print_.copy(), (scenes.BLUE, scenes.BLACK)[rng.integers(2)]
        for box, signature in zip(self.places, signatures, strict=False):
            if signature is not None:
                size = np.ptp(np.reshape(box, (2, 2)), axis=0) * (
                    rng.uniform(0.7, 0.95),
                    rng.uniform(0.8, 1.1),
                )
                cover = scenes.cover_of(scenes.cropped(signature), *np.minimum(size, (65, 30)) * self.dots)
                self._ink(card, cover, box, pen, rng.uniform(-0.08, 0.08, 2))
        self._ink(card, self._typed(name), self.fields[0], scenes.BLACK, (-0.15, 0))
        for box in self.fields[1:]:
            scrawl = scenes.cover_of(_scrawl(int(rng.integers(8))), 45 * self.dots, 7 * self.dots)
            self._ink(card, scrawl, box, pen, rng.uniform(-0.2, 0.2, 2))
        self._ink(card, self.coded(number), self.number, scenes.BLACK, rng.uniform(-0.05, 0.05, 2))
        if self.photo:
            left, top, right, bottom = (round(edge * self.dots) for edge in self.photo)
            card[top:bottom, left:right] = _portrait((right - left, bottom - top), rng)
        return card

    def _typed(self, words: str) -> Floats:
        font = _font(scenes.FONTS[2], round(3.8 * self.dots))
        plate = Image.new("L", (round(font.getlength(words)) + 2, round(6 * self.dots)))
        ImageDraw.Draw(plate).text((1, 0), words, 255, font)
        return np.asarray(plate, np.float32) / 255

    def coded(self, number: str) -> Floats:
        if not self.code:
            return self._typed(number)
        code = zxingcpp.create_barcode(number, getattr(zxingcpp.BarcodeFormat, self.code))
        bars = np.asarray(zxingcpp.write_barcode_to_image(code, add_quiet_zones=False)) < 128
        size = (10, 10) if self.code == "QRCode" else (0.42 * bars.shape[1], 9)
        large = np.kron(bars, np.ones((8, 8), np.float32))
        return cv2.resize(large, [round(side * self.dots) for side in size], interpolation=cv2.INTER_AREA)

    def _ink(
        self, card: Floats, cover: Floats, box: Box, colour: tuple[float, ...], off: Sequence[float]
    ) -> None:
        start, end = np.reshape(box, (2, 2)) * self.dots
        corner = (start + end) / 2 + (end - start) * off - np.array(cover.shape[::-1]) / 2
        left, top = np.maximum(corner, 0).astype(int)
        part = card[top : top + cover.shape[0], left : left + cover.shape[1]]
        part *= 1 - cover[: part.shape[0], : part.shape[1], None] * (1 - np.array(colour, np.float32))


@cache
def _scrawl(seed: int) -> Pixels:
    return scenes.cropped(Writer(900 + seed).sign(0))


def _portrait(size: tuple[int, int], rng: Generator) -> Floats:
    width, height = size
    picture = scenes.blank(size) * rng.uniform(0.5, 0.95, 3).astype(np.float32)
    skin, dark = (rng.uniform(0.5, 1) * np.array([0.9, 0.7, 0.58])).tolist(), rng.uniform(0, 0.25, 3).tolist()
    parts = [(50, 100, 48, 28, dark), (50, 38, 27, 28, dark), (50, 46, 22, 25, skin)]
    parts += [(41, 42, 4, 2, dark), (59, 42, 4, 2, dark), (50, 60, 8, 2, dark)]
    for x, y, across, down, colour in parts:
        middle, axes = (x * width // 100, y * height // 100), (across * width // 100, down * height // 100)
        cv2.ellipse(picture, middle, axes, 0, 0, 360, colour, -1)
    return cv2.GaussianBlur(picture, (0, 0), 1.2) * (1 + 0.06 * scenes.clouds(size, (14, 18), rng)[..., None])


def scanned(card: Floats, rng: Generator) -> Pixels:
    """Through a feeder: a little askew, with some of the scanner's backing around it."""
    (left, right), (top, bottom) = (rng.uniform(0.02, 0.06, (2, 2)) * card.shape[1]).astype(int)
    backed = np.pad(card, [(top, bottom), (left, right), (0, 0)], constant_values=0.97)
    return scenes.scanned(scenes.askew(backed, rng), rng)


def photographed(card: Floats, rng: Generator) -> Pixels:
    """Not quite flat, on a desk, and any way up."""
    bent = scenes.askew(card, rng, curl=2)
    return np.ascontiguousarray(np.rot90(scenes.photographed(bent, rng), int(rng.integers(4))))


# For quick tests: two small designs, each with a layout that was made from a filled-in card.
PRINTED, BARCODED = 5, 6
SAMPLES_WRITER, SAMPLES_NAME, SAMPLES_NUMBER = 11, "Sample Holder", "987654"


@cache
def design(seed: int) -> Card:
    return Card.drawn(seed, 150)


@cache
def sample_of(seed: int) -> Pixels:
    rng, signatures = np.random.default_rng(seed), map(Writer(SAMPLES_WRITER).sign, range(4))
    return scenes.scanned(design(seed).filled(SAMPLES_NUMBER, list(signatures), rng, SAMPLES_NAME), rng)


@cache
def layout_of(seed: int) -> Layout:
    return Layout.of(sample_of(seed), design(seed).areas, [design(seed).area(design(seed).number)])


@cache
def card_of(seed: int, number: str, *writers: int) -> Pixels:
    """One writer signs everywhere, and several sign a place each. Writer 0 leaves theirs empty."""
    signatures = [Writer(writer).sign(at) if writer else None for at, writer in enumerate((writers * 4)[:4])]
    rng = np.random.default_rng([seed, *writers])
    return scanned(design(seed).filled(number, signatures, rng), rng)
