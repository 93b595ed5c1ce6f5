"""Cut a photograph or a scan of the product's attendance sheet into its boxes."""

from dataclasses import dataclass

import cv2
import numpy as np

from sigedge.arrays import Floats, Pixels
from sigedge.errors import SheetError
from sigedge.forms import attendance, marking
from sigedge.forms.attendance import Cell, SheetLayout
from sigedge.imaging import quality
from sigedge.imaging.cleaning import without_rules
from sigedge.imaging.lines import Line
from sigedge.imaging.rows import part_rows
from sigedge.imaging.rules import find_rules
from sigedge.imaging.tone import darkness_of, grain_of, grey_of, paper_of, with_colour_of

_UNREADABLE_CODE = "The sheet's code cannot be read. Scan it again, flat and in focus."
_CURL = 2 * marking.PIXELS_A_MILLIMETRE  # how far from its place a rule may lie
_CLEAR_EDGE = 12 * marking.PIXELS_A_MILLIMETRE  # every rule has one somewhere, and few strokes do
_IN_SIGHT = 0.6  # of each of a box's long sides


@dataclass(frozen=True)
class MarkedPage:
    printing: str
    number: int
    pixels: Pixels  # flat and upright

    @classmethod
    def find(cls, picture: Pixels) -> "MarkedPage | None":
        """None where there are no corner marks. Raises NoSignatureError, saying what to do."""
        if (sheet := marking.upright(picture)) is None:
            return None
        match marking.read_code(sheet, attendance.CODE_PLACE, attendance.CODE_SIDE):
            case [attendance.KIND, printing, number] if number.isdecimal():
                return cls(printing, int(number), sheet)
        raise SheetError(_UNREADABLE_CODE)

    def boxes(self, layout: SheetLayout, row_count: int) -> list[list[Pixels]]:
        """For each row, the writing of each box. A box that is out of sight must not pass for unsigned."""
        rows, paper = layout.rows[:row_count], paper_of(self.pixels)
        coloured = darkness_of(self.pixels, paper)
        darkness = grey_of(coloured)
        boxes = [_corners(cell) for row in rows for cell in row.boxes]
        faintest = max(grain_of(darkness), 10)
        for number, box in enumerate(boxes):
            if not _is_in_sight(darkness, box, faintest) or quality.has_glare(
                paper, darkness, box[[0, 2]].ravel()
            ):
                row = number // len(rows[0].boxes) + 1
                raise SheetError(f"Row {row} is covered, under glare or out of view. Scan the page again.")
        cells = boxes + [_corners(row.label) for row in rows]
        rules = [
            rule
            for rule in find_rules(darkness, min(darkness.shape), _CLEAR_EDGE)
            if _is_printed(rule, cells)
        ]
        written = with_colour_of(coloured, without_rules(darkness, rules))
        pictures = iter(part_rows(written, cells, list(range(len(boxes)))))
        return [[next(pictures) for _ in row.boxes] for row in rows]


def _corners(cell: Cell) -> Floats:
    return marking.in_pixels(cell.place, cell.size)


def _is_in_sight(darkness: Pixels, box: Floats, faintest: float) -> bool:
    (left, top), _, (right, bottom), _ = box
    strips = (cv2.blur(darkness[y - _CURL : y + _CURL, left:right], (9, 1)) for y in (top, bottom))
    return all(np.mean(strip.max(axis=0) > faintest) > _IN_SIGHT for strip in strips)


def _is_printed(rule: Line, cells: list[Floats]) -> bool:
    """A signature's straight stroke can pass for a rule, but does not lie along one."""
    edges = np.concatenate(cells)
    return any(
        (abs(places[:, None] - np.unique(edges[:, axis])).max(axis=0) < _CURL).any()
        for axis, places in enumerate((rule.path.real, rule.path.imag))
    )
