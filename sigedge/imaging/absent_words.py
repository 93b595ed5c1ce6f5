"""Tell what an invigilator writes for an absentee, such as "absent", "ABS" or a cross, from a signature.

This is word spotting by dynamic time warping (Rath and Manmatha, 2007), on the directions of the strokes in
each column, against words drawn from the letters below. It knows English alone.
"""

import itertools
from functools import cache

import cv2
import numpy as np

from sigedge.arrays import Floats, Mask, Pixels
from sigedge.imaging.ink import INK_LEVEL, Ink
from sigedge.imaging.marks import Marks
from sigedge.imaging.quality import SMALLEST_SIDE
from sigedge.imaging.tone import grey_of

# A letter is strokes through points of two digits: across from 0, and up from the line at 0 to 9.
_LETTERS = {
    "a": ["45 35 15 03 01 10 30 42 45 41 50", "04 15 35 44 40|43 13 01 10 30 41"],
    "b": ["09 00|03 15 35 43 42 30 10 01", "02 26 28 19 07 01 10 30 42 35 44 54"],
    "s": ["34 25 15 04 13 22 31 20 10 01", "00 13 25 33 31 20 10"],
    "e": ["02 33 44 35 15 03 01 10 30 41"],
    "n": ["05 00|03 25 35 44 40"],
    "t": ["18 11 20 31|05 35", "29 20|06 46"],
    "A": ["00 39 60|13 53"],
    "B": ["00 09 39 48 46 15 45 53 51 30 00"],
    "S": ["48 39 19 08 06 25 44 52 41 30 10 01"],
    "E": ["59 09 00 50|05 45"],
    "N": ["00 09 50 59"],
    "T": ["09 69|39 30"],
    "X": ["00 79|09 70"],
}
_WORDS = ("absent", "Absent", "ABSENT", "abs", "Abs", "ABS", "ab", "Ab", "AB", "A", "X")
_HEIGHT, _ZONES, _DIRECTIONS = 32, 5, 4  # pixels of a word as compared; and how a column is described
_SLANTS = (-0.15, 0, 0.15, 0.3, 0.45)
_PLAIN, _FARTHEST = 0.19, 0.24  # one minus the mean cosine along the warp
_ONE_LETTER = 1.5  # so little is soon alike by chance, and many a signature is an A or a cross
_STRETCH = 1.7  # how much wider or narrower than its pattern a word may be


def is_written_in(box: Pixels) -> bool:
    """There is more in this picture than specks and straight lines."""
    marks = Marks.of(255 - grey_of(box))
    return bool(marks and marks.lengths[marks.lengths > 1.5 * marks.sizes].sum() > 2 * SMALLEST_SIDE)


def means_absent(ink: Ink, *, plainly: bool = False) -> bool:
    """`plainly` asks for more, where there is some reason to take it for a signature."""
    return spells_absent(ink.pixels > INK_LEVEL // 2, plainly=plainly)


def spells_absent(is_inked: Mask, *, plainly: bool = False) -> bool:
    return _distance(is_inked) < (_PLAIN if plainly else _FARTHEST)


def _distance(is_inked: Mask) -> float:
    """To the nearest pattern, at the slant that suits it best."""
    strokes = is_inked.view(np.uint8) * np.uint8(255)
    seen = [_columns(strokes, slant) for slant in _SLANTS]
    return min(
        _warped(columns, patterns) * (_ONE_LETTER if len(word) == 1 else 1)
        for columns in seen
        for word, patterns in zip(_WORDS, _patterns(), strict=True)
    )


@cache
def _patterns() -> list[Floats]:
    """For each word, the columns of every way to write it."""
    return [
        np.stack(
            [
                _columns(_drawn(shapes), 0, len(word) * 8)
                for shapes in itertools.product(*map(_LETTERS.__getitem__, word))
            ]
        )
        for word in _WORDS
    ]


def _drawn(shapes: tuple[str, ...]) -> Pixels:
    picture, left = np.zeros((110, 100 * len(shapes)), np.uint8), 1.0
    for shape in shapes:
        strokes = [
            np.array([[int(x), 10 - int(y)] for x, y in map(tuple, stroke.split())])
            for stroke in shape.split("|")
        ]
        cv2.polylines(
            picture, [(np.add(stroke, (left, 0)) * 10).astype(np.int32) for stroke in strokes], False, 255, 6
        )
        left += max(stroke[:, 0].max() for stroke in strokes) + 1.5
    return picture


def _columns(strokes: Pixels, slant: float, count: int | None = None) -> Floats:
    """A unit vector for each of `count` columns, or for as many as the word's width gives."""
    strokes = np.pad(strokes, [(0, 0), (len(strokes),) * 2])
    upright = cv2.warpAffine(strokes, np.array([[1, slant, 0], [0, 1, 0]], float), strokes.shape[::-1])
    left, top, width, height = cv2.boundingRect(upright)
    size = (int(np.clip(_HEIGHT * width / height, 8, 12 * _HEIGHT)), _HEIGHT)
    word = cv2.resize(upright[top : top + height, left : left + width], size, interpolation=cv2.INTER_AREA)
    word = cv2.GaussianBlur(np.pad(word, 2).astype(np.float32), (0, 0), 0.9)
    edges = cv2.Sobel(word, cv2.CV_32F, 1, 0) + 1j * cv2.Sobel(word, cv2.CV_32F, 0, 1)
    turns = np.angle(edges)[..., None] - np.pi * np.arange(_DIRECTIONS) / _DIRECTIONS
    planes = cv2.GaussianBlur(
        (abs(edges)[..., None] * np.cos(turns) ** 8).astype(np.float32), (0, 0), 1.2, sigmaY=2
    )
    zones = cv2.resize(planes, (count or max(size[0] // 3, 3), _ZONES), interpolation=cv2.INTER_AREA)
    columns = zones.transpose(1, 0, 2).reshape(zones.shape[1], -1) + 0.15 * zones.mean()
    return np.asarray(columns / np.linalg.norm(columns, axis=1, keepdims=True))


def _warped(columns: Floats, patterns: Floats) -> float:
    """Each of a pattern's columns takes one of the word's, none, one or two on from the last."""
    length = patterns.shape[1]
    if not 1 / _STRETCH < len(columns) / length < _STRETCH:
        return 1
    costs = 1 - patterns @ cv2.resize(columns, (columns.shape[1], length)).T
    total = np.full((len(patterns), length + 2, length + 2), np.inf, np.float32)
    total[:, 1, 1] = 0
    for at in range(length):
        here, above = costs[:, at], costs[:, max(at - 1, 0)]
        straight = total[:, at + 1, 1:-1] + 2 * here
        wider = total[:, at + 1, :-2] + 2 * np.roll(here, 1, axis=1) + here
        narrower = total[:, at, 1:-1] + 2 * above + here
        total[:, at + 2, 2:] = np.minimum(straight, np.minimum(wider, narrower))
    return float(total[:, -1, -1].min() / (2 * length))
