"""How often "absent" in handwriting fonts is recognised, and how often a signature passes for it."""

from collections.abc import Iterable, Iterator

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from benchmarks.signers import Signer
from benchmarks.tables import percent, table
from sigedge import NoSignatureError
from sigedge.arrays import Pixels
from sigedge.imaging.absent_words import is_written_in, means_absent
from sigedge.imaging.ink import find_inks

WORDS = ("absent", "Absent", "ABSENT", "abs", "ABS", "AB", "A", "X")


def measure(signers: list[Signer], fonts: list[str]) -> Iterator[str]:
    signatures = (picture for signer in signers for picture in signer.pictures(signer.genuine[:4]))
    rows = [_row(word, (_written(word, font) for font in fonts)) for word in WORDS]
    return table(["Written", "Pictures", "Taken for an absence"], [*rows, _row("Signatures", signatures)])


def _row(what: str, pictures: Iterable[Pixels]) -> list[str]:
    verdicts = list(map(_is_absence, pictures))
    return [what, str(len(verdicts)), percent(verdicts)]


def _is_absence(picture: Pixels) -> bool:
    try:
        return means_absent(find_inks(picture)[0])
    except NoSignatureError:
        return not is_written_in(picture)


def _written(word: str, font: str) -> Pixels:
    plate = Image.new("L", (800, 260), 255)
    ImageDraw.Draw(plate).text((400, 130), word, 30, ImageFont.truetype(font, 120), "mm")
    return np.asarray(plate)
