"""Read a number from the place on a form where it is printed: as a barcode, a QR code or figures."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

import cv2
import numpy as np

from sigedge.arrays import Pixels
from sigedge.imaging import ocr
from sigedge.imaging.printed_numbers import SHORTEST, PrintedNumbers, in_phrases, numbers_in

_SURE = 60  # Tesseract's confidence
_LETTER = 32  # pixels high, as Tesseract reads best
_MOST_LINES = 3


@dataclass(frozen=True)
class FieldReading:
    """Each of `numbers` is one thing that the field says. A code `is_checked` by its own check digits."""

    numbers: tuple[str, ...] = ()
    is_checked: bool = False
    is_sure: bool = False


def read_codes(codes: Sequence[str]) -> FieldReading | None:
    """A code of several fields gives each that has a figure in it."""
    numbers = [each for code in codes for each in (numbers_in(code) if " " in code else [code])]
    return FieldReading(tuple(dict.fromkeys(numbers)), True, True) if numbers else None


def read_fields(pictures: Sequence[Pixels]) -> list[FieldReading]:
    """From upright grey pictures. Tesseract starts once for all of them, and only if one has no code."""
    coded = [read_codes(PrintedNumbers(picture).codes) for picture in pictures]
    lines = [[] if code else _lines_in(picture) for code, picture in zip(coded, pictures, strict=True)]
    words: list[list[ocr.PrintedWord]] = []
    with suppress(ocr.OcrError):  # the doctor says so, and codes are read all the same
        words = ocr.read_lines([line for own in lines for line in own])
    read = iter(words)
    return [code or _reading(list(islice(read, len(own)))) for code, own in zip(coded, lines, strict=True)]


def _reading(lines: list[list[ocr.PrintedWord]]) -> FieldReading:
    """A number that is printed in groups is one number, and a label is no part of it."""
    numbers, confidences = [], []
    for phrase in (phrase for line in lines for phrase in in_phrases(line)):
        groups = [(each, word.confidence) for word in phrase for each in numbers_in(word.text)]
        if len(number := "".join(each for each, _ in groups)) >= SHORTEST:
            numbers.append(number)
            confidences += [confidence for _, confidence in groups]
    return FieldReading(tuple(numbers), is_sure=min(confidences, default=0) >= _SURE)


def _lines_in(picture: Pixels) -> list[Pixels]:
    """Each row of letters, dark on white, without the rules and the comb of boxes around it."""
    paper = cv2.morphologyEx(picture, cv2.MORPH_CLOSE, np.ones((len(picture) // 3 | 1,) * 2, np.uint8))
    darkness = cv2.divide(cv2.subtract(paper, picture), paper, scale=255)
    level, is_inked = cv2.threshold(darkness, 0, 1, cv2.THRESH_OTSU)
    if level < 20:
        return []
    thickened = cv2.dilate(is_inked, np.ones((3, 1), np.uint8))
    rules = cv2.morphologyEx(thickened, cv2.MORPH_OPEN, np.ones((1, len(picture) | 1), np.uint8))
    _, labels, boxes, _ = cv2.connectedComponentsWithStats(cv2.subtract(is_inked, rules))
    _, tops, widths, heights, _ = boxes.T
    # What the edge of the picture cuts through belongs to another field.
    is_whole = (tops > 0) & (tops + heights < len(picture))
    is_letter = is_whole & (heights >= 10) & (widths > heights / 4) & (widths < 3 * heights)
    is_letter[0], lines = False, list[Pixels]()
    while is_letter.sum() >= SHORTEST - 1 and len(lines) < _MOST_LINES:
        middles = tops + heights / 2
        together = is_letter & (abs(middles[:, None] - middles) < heights[:, None] / 3)
        row = together[np.where(is_letter, together.sum(axis=1), 0).argmax()]
        height, middle = np.percentile(heights[row], 75), np.median(middles[row])
        is_own = is_whole & (abs(middles - middle) < 0.6 * height) & (heights < 1.45 * height)
        is_own &= (heights > 0.8 * height) | (widths > 0.15 * height)
        is_own[0], is_letter = False, is_letter & ~row
        own = cv2.dilate(is_own[labels].view(np.uint8), np.ones((3, 3), np.uint8))
        left, top, across, down = cv2.boundingRect(own)
        if row.sum() >= SHORTEST - 1 and across:
            cropped, scale = (darkness * own)[top : top + down, left : left + across], _LETTER / height
            line = cv2.resize(cropped, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
            lines.append(
                255 - np.pad(cv2.convertScaleAbs(line, alpha=255 / max(line.max(), 1)), _LETTER // 2)
            )
    return lines
