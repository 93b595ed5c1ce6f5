"""A site's own sign-in sheet: which column holds the IDs, whose each row is, and which column is signed.

Every ID that is read is looked up in the list. Where two readings are possible, neither is taken.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher, get_close_matches
from typing import NamedTuple

import cv2
import numpy as np

from sigedge.arrays import Floats, Mask, Pixels
from sigedge.errors import SheetError
from sigedge.imaging import ocr
from sigedge.imaging.grid import Grid, RuledPage, TableSide, flat_cell
from sigedge.imaging.ocr import PrintedWord
from sigedge.imaging.printed_numbers import SHORTEST
from sigedge.imaging.tone import grey_of, local_grain
from sigedge.language import N_, _

MOST_CELLS = 1000
ALIKE_IDS = 0.7  # of their characters, for one to be a misreading of the other
_SAMPLED = 4  # rows, in which the IDs' column is sought
_LOOK_ALIKE = str.maketrans("OQIL|SBZ", "00111582")
_SIGNED = re.compile(r"sig[nm]|firma|unterschr|assina|handtek|podpis|imza|para[fp]|tangan|ttd|marge", re.I)
_ALIKE = 0.7  # of a heading's letters: the first signature often runs through it
_NOT_SIGNED = re.compile(
    r"design|assign|invig|lectur|staff|superv|teach|facult|proct|examiner|tutor|instruct", re.I
)
_FIGURES = re.compile(r"\d{3}")
_TWO_ROWS = 1.6  # times the usual height
_TALL = 1.6  # times the height of the IDs' figures, which no printed letter is
_WHICH_COLUMN = N_("It is not clear which column is signed. Say which it is, counting from the left.")


class _Look(NamedTuple):
    """One way to show a cell to Tesseract. What it misreads in one, it seldom misreads alike in another."""

    across: float
    down: float
    sharpening: float
    has_rules: bool  # erasing them can damage print that touches one


_FIRST_LOOKS = (_Look(1, 1, 0, False), _Look(1.7, 1.3, 1, True))
_FURTHER_LOOKS = (_Look(1.3, 1, 2, False), _Look(0.85, 0.75, 0.5, True), _Look(2, 2, 1.5, False))


class PrintedId(NamedTuple):
    person_id: str | None  # None unless it is in the list, and was read so twice
    text: str  # as most looks read it
    is_clear: bool  # they agree on that text
    glimpsed: frozenset[str]  # the listed IDs that any look gave
    looks: tuple[str, ...] = ()  # the text that each gave

    def is_like(self, person_id: str) -> bool:
        """In some look, or at the end that tells it from the next. A signature may run over the rest."""
        shape = _shape(person_id)
        return any(
            SequenceMatcher(None, each, shape).ratio() >= ALIKE_IDS or each.endswith(shape[-2:])
            for each in map(_shape, (self.text, *self.looks))
        )


@dataclass(frozen=True)
class SignInRow:
    number: int  # in its table, from 1 at the first below the heading
    printed: PrintedId
    box: Floats  # the cell to sign in
    is_at_open_end: bool = False  # its table may go on beyond it, out of sight


@dataclass(frozen=True)
class SignInSheet:
    page: RuledPage  # upright
    rows: list[SignInRow]
    other_cells: list[Floats]  # of all its tables, with whatever else is written there

    @classmethod
    def find(cls, page: RuledPage, ids: Iterable[str], column: int | None = None) -> "SignInSheet | None":
        """None where no column holds these IDs. `column` is the signed one, from 0. Raises SheetError."""
        listed = _ListedIds(ids)
        for way in ways_up(page):
            found = [(grid, _id_columns(way, grid, listed)) for grid in way.tables()[:3]]
            rows = [
                row
                for grid, columns in found
                for at, span in zip(columns, _spans(columns, grid.shape[1]), strict=True)
                for row in _rows(way, grid, at, span, listed, column)
            ]
            if rows:
                cells = (cell for grid, _ in found for cell in grid.cells)
                return cls(way, rows, [c for c in cells if not any((c == row.box).all() for row in rows)])
        return None


def ways_up(page: RuledPage) -> Iterator[RuledPage]:
    """Those in which the largest table has cells that are wider than they are high."""
    for _turn in range(4):
        for grid in page.tables()[:1]:
            across, down = abs(grid.crossings[-1, -1] - grid.crossings[0, 0]) / grid.shape[::-1]
            if across > down and grid.shape[0] * grid.shape[1] <= MOST_CELLS:
                yield page
        page = page.turned()


class _ListedIds:
    def __init__(self, ids: Iterable[str]) -> None:
        shapes = {each: _shape(each) for each in ids}
        counts = Counter(shapes.values())
        self._by_shape = {s: each for each, s in shapes.items() if counts[s] == 1 and len(s) >= SHORTEST}

    def among(self, words: Sequence[PrintedWord]) -> set[str]:
        """The whole cell, or else any of its words: a name may share it."""
        whole = ["".join(word.text for word in words)]
        for texts in (whole, [word.text for word in words]):
            if found := {self._by_shape[each] for each in map(_shape, texts) if each in self._by_shape}:
                return found
        return set()


def _shape(text: str) -> str:
    """What is the same however print is misread: a letter O is a zero, and stops are nothing."""
    return re.sub(r"[\W_]", "", text.strip("|").upper().translate(_LOOK_ALIKE))


def _id_columns(page: RuledPage, grid: Grid, listed: _ListedIds) -> list[int]:
    rows, columns = grid.shape
    sampled = sorted({round(each) for each in np.linspace(min(1, rows - 1), rows - 1, _SAMPLED)})
    places = [(row, column) for row in sampled for column in range(columns)]
    read = _read(page, [grid.cell(*place) for place in places], _FIRST_LOOKS[1:])
    return sorted({column for (_, column), [words] in zip(places, read, strict=True) if listed.among(words)})


def _spans(id_columns: list[int], columns: int) -> list[range]:
    """A list may run down the page twice, side by side. Each half then has its own columns."""
    starts = [each - id_columns[0] for each in id_columns]
    return [range(start, end) for start, end in zip(starts, [*starts[1:], columns], strict=False)]


def _rows(
    page: RuledPage, grid: Grid, id_column: int, span: range, listed: _ListedIds, signed: int | None
) -> list[SignInRow]:
    labels = [grid.cell(row, id_column) for row in range(grid.shape[0])]
    read = _read(page, labels, _FIRST_LOOKS)
    unsure = [row for row, looks in enumerate(read) if not _agreed(looks, listed).person_id]
    for row, looks in zip(unsure, _read(page, [labels[at] for at in unsure], _FURTHER_LOOKS), strict=True):
        read[row] += looks
    printed = [_agreed(looks, listed) for looks in read]
    if not (paired := [row for row, each in enumerate(printed) if each.person_id]):
        return []
    is_heading = [
        (row == 0 or printed[row].is_clear)
        and not (printed[row].glimpsed or _FIGURES.search(printed[row].text))
        for row in range(paired[0])
    ]
    first = max((row + 1 for row, is_so in enumerate(is_heading) if is_so), default=0)
    if signed is None:
        height = float(np.median([word.height for row in paired for word in read[row][0]] or [25]))
        signed = _signed_column(page, grid, [at for at in span if at != id_column], paired, first, height)
    elif signed not in span or signed == id_column:
        if len(span) < grid.shape[1]:
            return []
        raise SheetError(
            _("Column %(signed)s cannot be the signed one. Count from 1 at the left.", signed=signed + 1)
        )
    _require_one_id_each(page, labels, first)
    ends = {TableSide.TOP: 0, TableSide.BOTTOM: len(labels) - 1}
    open_ends = {ends.get(side) for side in page.open_sides(grid)}
    return [
        SignInRow(row - first + 1, printed[row], grid.cell(row, signed), row in open_ends)
        for row in range(first, len(labels))
    ]


def _require_one_id_each(page: RuledPage, labels: list[Floats], first: int) -> None:
    """Where a rule is too faint to be found, two rows pass for one, and one ID would get both signatures."""
    heights = [label[3, 1] - label[0, 1] for label in labels]
    for row, label in enumerate(labels[first:], first):
        if heights[row] > _TWO_ROWS * np.median(heights):
            middle = (label + label[::-1]) / 2
            halves = [np.r_[label[:2], middle[2:]], np.r_[middle[:2], label[2:]]]
            if all(_FIGURES.search(_text(looks)) for looks in _read(page, halves, _FIRST_LOOKS)):
                raise SheetError(
                    _(
                        "The line below row %(row)s is too faint. Draw it in, and scan the page again.",
                        row=row - first + 1,
                    )
                )


def _text(looks: list[list[PrintedWord]]) -> str:
    return " ".join(word.text for words in looks for word in words)


def _agreed(looks: list[list[PrintedWord]], listed: _ListedIds) -> PrintedId:
    texts = Counter(re.sub(r"^\W+|\W+$", "", " ".join(word.text for word in words)) for words in looks)
    [(text, alike)] = texts.most_common(1)
    votes = Counter(each for words in looks for each in listed.among(words))
    is_clear = bool(text) and alike >= max(2, len(looks) - 2)
    match votes.most_common(1):
        case [(person_id, count)] if count >= 2 and count >= 4 * (votes.total() - count) and count >= alike:
            return PrintedId(person_id, text, is_clear, frozenset(votes))
    return PrintedId(None, text, is_clear and not votes, frozenset(votes), tuple(texts))


def _read(page: RuledPage, cells: list[Floats], looks: Sequence[_Look]) -> list[list[list[PrintedWord]]]:
    """For each cell, the words that each look gives. An empty cell is not worth Tesseract's time."""
    lines = [_line(page, cell, look) for cell in cells for look in looks]
    read = iter(ocr.read_lines([line for line in lines if line is not None]))
    words = iter([[] if line is None else next(read) for line in lines])
    return [[next(words) for _ in looks] for _ in cells]


def _line(page: RuledPage, cell: Floats, look: _Look) -> Pixels | None:
    line = flat_cell(page.darkness if look.has_rules else page.written, cell)
    line = line if line.ndim == 2 else line.min(axis=2)  # a coloured pen is pale in one channel
    if (darkest := int(cv2.blur(line, (3, 3)).max())) < 25:
        return None
    line = cv2.addWeighted(
        line, 1 + look.sharpening, cv2.GaussianBlur(line, (0, 0), 2.5), -look.sharpening, 0
    )
    line = cv2.resize(line, None, fx=look.across, fy=look.down, interpolation=cv2.INTER_CUBIC)
    return np.pad(255 - cv2.convertScaleAbs(line, alpha=230 / darkest), 12, constant_values=255)


def _signed_column(
    page: RuledPage, grid: Grid, columns: list[int], rows: list[int], first: int, figures: float
) -> int:
    """By its heading or, with none, as the only one with handwriting. `figures` is the print's height."""
    is_written = _handwritten(page, grid, figures)[rows]
    counts = is_written.sum(axis=0)
    titled = _titled(page, grid, columns, first)
    likely = titled or columns
    most = max(counts[likely], default=0)
    match [column for column in likely if counts[column] >= most / 4]:
        case [column] if titled or most >= max(2, len(rows) / 4):
            # Some sheets are signed in two columns by turns, under one heading.
            elsewhere = is_written[~is_written[:, column]][:, columns].sum(axis=0)
            if elsewhere.max() < max(3, len(rows) / 4):
                return column
    raise SheetError(_WHICH_COLUMN)


def _titled(page: RuledPage, grid: Grid, columns: list[int], first_row: int) -> list[int]:
    if not first_row:
        return []
    read = _read(page, [grid.cell(first_row - 1, column) for column in columns], _FIRST_LOOKS)
    headings = map(_text, read)
    return [
        column
        for column, heading in zip(columns, headings, strict=True)
        if (_SIGNED.search(heading) or get_close_matches("signature", heading.lower().split(), 1, _ALIKE))
        and not _NOT_SIGNED.search(heading)
    ]


def _handwritten(page: RuledPage, grid: Grid, figures: float) -> Mask:
    """For each cell, whether a stroke that is too large for print runs through its middle."""
    grey = grey_of(page.written)
    blur = cv2.dilate(grey, np.ones((7, 7), np.uint8)) // 3  # which would join the letters of print
    is_core = grey > np.maximum(blur, local_grain(grey, 3)).clip(15)
    _, strokes, stats, middles = cv2.connectedComponentsWithStats(is_core.view(np.uint8))
    is_large = (stats[:, cv2.CC_STAT_HEIGHT] > _TALL * figures) & (stats[:, cv2.CC_STAT_WIDTH] > figures)
    is_large[0] = False
    found = np.zeros(grid.shape, bool)
    for row, column in np.ndindex(grid.shape):
        cell = grid.cell(row, column)
        along = np.linspace(cell[[0, 3]].mean(axis=0), cell[[1, 2]].mean(axis=0), 400).astype(int)
        met = strokes[along[:, 1].clip(0, len(strokes) - 1), along[:, 0].clip(0, strokes.shape[1] - 1)]
        is_own = (middles[met, 0] > along[0, 0]) & (middles[met, 0] < along[-1, 0])
        found[row, column] = (is_large[met] & is_own).any()
    return found
