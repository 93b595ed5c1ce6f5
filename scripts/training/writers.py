"""Writers for training and measuring: each signature as it was scanned, and under other pens and cameras."""

import zlib
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from benchmarks.signers import TELLTALE_PAPER
from sigedge.arrays import Floats, Pixels
from sigedge.errors import NoSignatureError
from sigedge.features.canvas import SPREAD, Canvas
from sigedge.imaging.decoding import read_grey
from sigedge.imaging.ink import INK_LEVEL, Ink, find_ink
from sigedge.imaging.marks import Marks
from sigedge.synthetic import Writer
from training import wear
from training.pens import Pen, read_trace

SYNTHETIC = "synthetic"
AS_SCANNED, SMALL, WORN = 0, 1, 2  # the renderings of a signature; any further ones are worn too
_WORKING_SPREAD = 72  # pixels to a standard deviation of the ink, while it is worn


@dataclass(frozen=True)
class Hand:
    """One writer. Each signature is a list of its renderings."""

    dataset: str
    genuine: list[list[Ink]]
    later: list[list[Ink]]  # from another day or pen, where the set has one
    forged: list[list[Ink]]


def read_hand(folder: Path, most: int, renderings: int) -> Hand:
    """At most so many signatures of each kind. A tablet's traces get one pen for each kind."""
    rng = np.random.default_rng(zlib.crc32(f"{folder.parent.name}/{folder.name}".encode()))

    def signatures(kind: str) -> list[list[Ink]]:
        files, pen = sorted((folder / kind).glob("*")), Pen.random(rng)
        chosen = (files[index] for index in rng.permutation(len(files))[:most])
        return [
            inks for file in chosen if (inks := _rendered(*read_signature(file, pen, rng), renderings, rng))
        ]

    return Hand(folder.parent.name, signatures("genuine"), signatures("later"), signatures("forged"))


def synthetic_hand(seed: int) -> Hand:
    writer, rng = Writer(seed), np.random.default_rng(seed)
    genuine, forged = (
        [inks for number in range(count) if (inks := _rendered(draw(number), None, WORN + 1, rng))]
        for draw, count in ((writer.sign, 3), (writer.imitate, 2))
    )
    return Hand(SYNTHETIC, genuine, [], forged)


def read_signature(file: Path, pen: Pen, rng: np.random.Generator) -> tuple[Pixels, Floats | None]:
    """The picture, and the tablet's trace if it was drawn from one."""
    if file.suffix == ".csv":
        trace = read_trace(file)
        return pen.follow(trace, rng), trace
    grey = read_grey(file)
    if file.parts[-4] in TELLTALE_PAPER:
        grey = cv2.threshold(cv2.GaussianBlur(grey, (0, 0), 0.8), 0, 255, cv2.THRESH_OTSU)[1]
    return grey, None


def _rendered(grey: Pixels, trace: Floats | None, count: int, rng: np.random.Generator) -> list[Ink]:
    """None at all where the picture holds no usable signature."""
    try:
        scanned = find_ink(grey)
    except NoSignatureError:
        return []
    zoom = Canvas.of(scanned).scale * _WORKING_SPREAD / SPREAD
    manner = cv2.INTER_AREA if zoom < 1 else cv2.INTER_CUBIC
    ink = np.pad(cv2.resize(scanned.pixels, None, fx=zoom, fy=zoom, interpolation=manner), 10)
    plain = cv2.bitwise_not(cv2.convertScaleAbs(ink, alpha=170 / INK_LEVEL))
    others = [wear.shrunk(plain, np.exp(rng.uniform(np.log(0.18), np.log(0.5))), rng)]
    for _ in range(WORN, count):
        if trace is not None:
            other = Pen.random(rng).follow(trace, rng)
        elif rng.random() < 0.45:
            other = Pen.random(rng).retrace(ink, rng)
        else:
            other = (wear.thickened, wear.starved, wear.faded, wear.photocopied)[rng.integers(4)](plain, rng)
        others.append(wear.photographed(other, rng) if rng.random() < 0.25 else other)
    return [scanned, *(_ink_of(other) or scanned for other in others)]


def _ink_of(grey: Pixels) -> Ink | None:
    """The picture is known to hold a signature alone, so nothing needs cleaning away."""
    marks = Marks.of(cv2.subtract(np.full_like(grey, np.median(grey[::4, ::4])), grey))
    if not marks or not marks.is_stroke.any():
        return None
    left, top, right, bottom = marks.box(marks.is_stroke)
    length = float(marks.lengths[marks.is_stroke].sum())
    return Ink(marks.pixels[top:bottom, left:right].copy(), marks.pen_width, length)
