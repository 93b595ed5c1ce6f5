"""The product's attendance sheet: where its rows lie in millimetres, how to print it, and how to read it."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from math import ceil

import cv2
import numpy as np

from sigedge.arrays import Floats, Pixels
from sigedge.errors import SheetError
from sigedge.forms import markers
from sigedge.forms.markers import SheetCanvas
from sigedge.imaging import quality
from sigedge.imaging.cleaning import without_rules
from sigedge.imaging.ruled_lines import find_rules
from sigedge.imaging.tables import split_rows
from sigedge.imaging.tone import darkness_of, grain_of, grey_of, paper_of, with_colour_of
from sigedge.imaging.traced_lines import TracedLine
from sigedge.language import N_, _
from sigedge.reports.canvas import Place, Style

KIND = "exam"  # the first field of its code; the printing and the page's number follow
CODE_PLACE, CODE_SIDE = (152, 13), 26
_LEFT, _WIDTH, _TOP, _HEIGHT, _BANDS = 10, 190, 47, 21.2, 10
_RULE_WEIGHT = 0.2  # finer than a pen, but black: printers dot a grey line, and scanners drop it
_CLEAR = 4  # between a name and a box, where signatures spill

_UNREADABLE_CODE = N_("The sheet's code cannot be read. Scan it again, flat and in focus.")
_CURL = 2 * markers.PIXELS_A_MILLIMETRE  # how far from its place a rule may lie
_CLEAR_EDGE = 12 * markers.PIXELS_A_MILLIMETRE  # every rule has one somewhere, and few strokes do
_IN_SIGHT = 0.6  # of each of a box's long sides


@dataclass(frozen=True)
class SheetCell:
    place: Place
    size: Place


@dataclass(frozen=True)
class AttendanceRow:
    label: SheetCell
    boxes: list[SheetCell]


class SheetLayout(StrEnum):
    TWO_BOXES = "two-boxes"  # 10 rows a page; the two signatures are weighed together
    COMPACT = "compact"  # 20 rows a page, with one box each

    @property
    def rows(self) -> list[AttendanceRow]:
        columns, boxes, box_width = (2, 1, 62) if self == SheetLayout.COMPACT else (1, 2, 70)
        label_width = _WIDTH / columns - boxes * box_width
        corners = [
            (_LEFT + column * _WIDTH / columns, _TOP + band * _HEIGHT)
            for column in range(columns)
            for band in range(_BANDS)
        ]
        return [
            AttendanceRow(
                SheetCell((left, top), (label_width, _HEIGHT)),
                [
                    SheetCell((left + label_width + box * box_width, top), (box_width, _HEIGHT))
                    for box in range(boxes)
                ],
            )
            for left, top in corners
        ]

    def page_count(self, candidates: int) -> int:
        return ceil(candidates / len(self.rows))


@dataclass(frozen=True)
class RowLabel:
    seat: str
    name: str
    person_id: str


def attendance_sheets(
    printing: str, title: str, subtitle: str, labels: Sequence[RowLabel], layout: SheetLayout
) -> bytes:
    """A PDF. Its codes hold `printing` and the page's number, and nothing about anybody."""
    pages, rows, count = SheetCanvas(_("Attendance sheets")), layout.rows, layout.page_count(len(labels))
    advice = (
        _("Sign in your box, as you usually do, in blue or black ink.")
        if layout == SheetLayout.COMPACT
        else _("Sign in both of your boxes, as you usually do, in blue or black ink.")
    )
    for number in range(1, count + 1):
        pages.pdf.add_page()
        pages.mark([KIND, printing, str(number)], CODE_PLACE, CODE_SIDE)
        pages.write(title, (32, 20), Style(16, bold=True), 112)
        pages.write(subtitle, (32, 27), Style(11), 112)
        pages.write(
            _("Attendance sheet %(number)s of %(count)s", number=number, count=count),
            (32, 33),
            Style(11),
            112,
        )
        pages.write(
            advice,
            (_LEFT, 41),
            Style(10),
            135,
        )
        pages.write(
            _("Leave an absent candidate's row empty. Keep the code and the corner marks clean."),
            (32, 270),
            Style(9),
            146,
        )
        for row, label in zip(rows, labels[(number - 1) * len(rows) :], strict=False):
            _draw_row(pages, row, label)
    return pages.finish()


def _draw_row(pages: SheetCanvas, row: AttendanceRow, label: RowLabel) -> None:
    for cell in (row.label, *row.boxes):
        pages.box(cell.place, cell.size, _RULE_WEIGHT)
    (left, top), width = row.label.place, row.label.size[0] - 2 - _CLEAR
    pages.write(label.seat, (left + 2, top + 5.5), Style(11, bold=True), width)
    style, lines = pages.boxed(label.name, Style(8.5), width, most_lines=2)
    for number, text in enumerate(lines, 1):
        pages.write(text, (left + 2, top + 6.4 + number * 1.3 * style.height), style, width)
    pages.write(label.person_id, (left + 2, top + 18.8), Style(8), width)


@dataclass(frozen=True)
class ScannedAttendance:
    printing: str
    number: int
    pixels: Pixels  # flat and upright

    @classmethod
    def find(cls, picture: Pixels) -> "ScannedAttendance | None":
        """None where there are no corner marks. Raises NoSignatureError, saying what to do."""
        if (sheet := markers.upright(picture)) is None:
            return None
        match markers.read_code(sheet, CODE_PLACE, CODE_SIDE):
            case [kind, printing, number] if kind == KIND and number.isdecimal():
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
                raise SheetError(
                    _(
                        "Row %(row)s is hidden, too bright or outside the picture. Scan the page again.",
                        row=row,
                    )
                )
        cells = boxes + [_corners(row.label) for row in rows]
        rules = [
            rule
            for rule in find_rules(darkness, min(darkness.shape), _CLEAR_EDGE)
            if _is_printed(rule, cells)
        ]
        written = with_colour_of(coloured, without_rules(darkness, rules))
        pictures = iter(split_rows(written, cells, list(range(len(boxes)))))
        return [[next(pictures) for _ in row.boxes] for row in rows]


def _corners(cell: SheetCell) -> Floats:
    return markers.in_pixels(cell.place, cell.size)


def _is_in_sight(darkness: Pixels, box: Floats, faintest: float) -> bool:
    (left, top), _, (right, bottom), _ = box
    strips = (cv2.blur(darkness[y - _CURL : y + _CURL, left:right], (9, 1)) for y in (top, bottom))
    return all(np.mean(strip.max(axis=0) > faintest) > _IN_SIGHT for strip in strips)


def _is_printed(rule: TracedLine, cells: list[Floats]) -> bool:
    """A signature's straight stroke can pass for a rule, but does not lie along one."""
    edges = np.concatenate(cells)
    return any(
        (abs(places[:, None] - np.unique(edges[:, axis])).max(axis=0) < _CURL).any()
        for axis, places in enumerate((rule.path.real, rule.path.imag))
    )
