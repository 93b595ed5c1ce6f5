"""The numbers on a slip or card: in its barcodes, its QR codes and its print."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from typing import TypeVar

import cv2
import numpy as np

from sigedge.arrays import Pixels
from sigedge.errors import NoSignatureError
from sigedge.imaging import ocr
from sigedge.imaging.ocr import OcrError, PrintedWord
from sigedge.imaging.page import darkness_of_page
from sigedge.imaging.tone import grey_of

T = TypeVar("T")

SHORTEST = 3  # characters; a shorter number is on any paper by chance
_SIDE, _LEAST_SIDE = 2000, 1400  # pixels
_LEGIBLE, _SURE = 40, 80  # Tesseract's confidence
_MOST_GROUPS = 8  # of one number, as in an IBAN
_NUMBER = re.compile(r"[^\W_]+(?:[-/.,][^\W_]+)*")
_SUM_OR_DATE = re.compile(r"[\d.,]+[.,]\d\d|\d\d?([-/.])\d\d?\1\d{2,4}|\d{4}-\d\d-\d\d")


class PrintedNumbers:
    """Nothing is read until it is asked for. Without Tesseract, only codes are read."""

    def __init__(self, picture: Pixels) -> None:
        self._picture = picture

    def known(self, look_up: Callable[[set[str]], Iterable[T]]) -> set[T]:
        """What `look_up` makes of the numbers in the codes or, if nothing, of those in print."""
        return set(look_up(self.in_codes)) or set(look_up(self.in_print))

    @cached_property
    def codes(self) -> list[str]:
        """In a code, a comma parts two fields."""
        import zxingcpp  # most checks never need it

        return [
            code.text.replace(",", " ")
            for code in zxingcpp.read_barcodes(np.ascontiguousarray(grey_of(self._picture)))
        ]

    @property
    def in_codes(self) -> set[str]:
        return {each for code in self.codes for each in (code, *numbers_in(code))}

    @property
    def in_print(self) -> set[str]:
        """A number may be printed in groups, so each run of neighbouring words is one too."""
        runs = (
            "".join(word.text for word in phrase[start:end])
            for phrase in self._phrases
            for start in range(len(phrase))
            for end in range(start + 1, min(start + _MOST_GROUPS, len(phrase)) + 1)
        )
        return {each for run in runs for each in numbers_in(run) if len(each) >= SHORTEST}

    def labelled(self, label: str) -> set[str]:
        """The numbers after this pattern, in a code or in print that is read with confidence."""
        printed = (
            " ".join(word.text if word.confidence >= _SURE else "�" for word in phrase)
            for phrase in self._phrases
        )
        pattern = re.compile(
            rf"\b(?:{label})(?![a-z])[\s.:#=]*({_NUMBER.pattern})(?!\w| [\d�])", re.IGNORECASE
        )
        for texts in (self.codes, printed):
            if found := {each for text in texts for hit in pattern.findall(text) for each in numbers_in(hit)}:
                return found
        return set()

    @cached_property
    def _phrases(self) -> list[list[PrintedWord]]:
        """Of the first way up in which the paper has legible words."""
        best: list[PrintedWord] = []
        with suppress(NoSignatureError, OcrError):
            page = _for_reading(self._picture)
            for turns in (0, 2, 1, 3):
                words = ocr.read_page(np.ascontiguousarray(np.rot90(page, turns)))
                if _legibility(best := max(best, words, key=_legibility)) >= 12:
                    break
        return list(in_phrases(word for word in best if word.confidence >= _LEGIBLE))


def numbers_in(text: str) -> list[str]:
    """Words with a figure in them, other than sums and dates."""
    words = _NUMBER.findall(re.sub(r"(?i)\bno\.", "no ", text))
    return [each for each in words if re.search(r"\d", each) and not _SUM_OR_DATE.fullmatch(each)]


def _for_reading(picture: Pixels) -> Pixels:
    """Flat, evenly lit, and without the rules, which Tesseract takes for letters."""
    darkness = grey_of(darkness_of_page(grey_of(picture), _SIDE)[0])
    if (scale := min(_LEAST_SIDE / max(darkness.shape), 2)) > 1:
        darkness = cv2.resize(darkness, None, fx=scale, fy=scale, interpolation=cv2.INTER_CUBIC)
    length = max(darkness.shape) // 20 | 1
    for bar in ((1, length), (length, 1)):
        darkness = cv2.morphologyEx(darkness, cv2.MORPH_TOPHAT, np.ones(bar, np.uint8))
    return cv2.bitwise_not(darkness)


def _legibility(words: list[PrintedWord]) -> int:
    return sum(len(word.text) for word in words if word.confidence >= _SURE and len(word.text) >= SHORTEST)


def in_phrases(words: Iterable[PrintedWord]) -> Iterator[list[PrintedWord]]:
    phrase: list[PrintedWord] = []
    for word in words:
        if phrase and not _follows(word, phrase[-1]):
            yield phrase
            phrase = []
        phrase.append(word)
    yield phrase


def _follows(word: PrintedWord, last: PrintedWord) -> bool:
    height = max(word.height, last.height)
    return abs(word.top - last.top) < height and -height < word.left - last.left - last.width < 2 * height
