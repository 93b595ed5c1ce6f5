"""The product's attendance sheet: where its rows lie, in millimetres, and how to print it."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from math import ceil

from sigedge.forms.drawing import SheetCanvas
from sigedge.reports.canvas import Place, Style

KIND = "exam"  # the first field of its code; the printing and the page's number follow
CODE_PLACE, CODE_SIDE = (152, 13), 26
_LEFT, _WIDTH, _TOP, _HEIGHT, _BANDS = 10, 190, 47, 21.2, 10
_RULE_WEIGHT = 0.2  # finer than a pen, but black: printers dot a grey line, and scanners drop it
_CLEAR = 4  # between a name and a box, where signatures spill


@dataclass(frozen=True)
class Cell:
    place: Place
    size: Place


@dataclass(frozen=True)
class Row:
    label: Cell
    boxes: list[Cell]


class SheetLayout(StrEnum):
    TWO_BOXES = "two-boxes"  # 10 rows a page; the second signature is looked at if the first is in doubt
    COMPACT = "compact"  # 20 rows a page, with one box each

    @property
    def rows(self) -> list[Row]:
        columns, boxes, box_width = (2, 1, 62) if self == SheetLayout.COMPACT else (1, 2, 70)
        label_width = _WIDTH / columns - boxes * box_width
        corners = [
            (_LEFT + column * _WIDTH / columns, _TOP + band * _HEIGHT)
            for column in range(columns)
            for band in range(_BANDS)
        ]
        return [
            Row(
                Cell((left, top), (label_width, _HEIGHT)),
                [
                    Cell((left + label_width + box * box_width, top), (box_width, _HEIGHT))
                    for box in range(boxes)
                ],
            )
            for left, top in corners
        ]

    def page_count(self, candidates: int) -> int:
        return ceil(candidates / len(self.rows))


@dataclass(frozen=True)
class Label:
    seat: str
    name: str
    person_id: str


def attendance_sheets(
    printing: str, title: str, subtitle: str, labels: Sequence[Label], layout: SheetLayout
) -> bytes:
    """A PDF. Its codes hold `printing` and the page's number, and nothing about anybody."""
    pages, rows, count = SheetCanvas("Attendance sheets"), layout.rows, layout.page_count(len(labels))
    where = "your box" if layout == SheetLayout.COMPACT else "both of your boxes"
    for number in range(1, count + 1):
        pages.pdf.add_page()
        pages.mark([KIND, printing, str(number)], CODE_PLACE, CODE_SIDE)
        pages.write(title, (32, 20), Style(16, bold=True), 112)
        pages.write(subtitle, (32, 27), Style(11), 112)
        pages.write(f"Attendance sheet {number} of {count}", (32, 33), Style(11), 112)
        pages.write(f"Sign in {where}, as you usually do, in blue or black ink.", (_LEFT, 41), Style(10), 135)
        pages.write(
            "Leave an absent candidate's row empty. Keep the code and the corner marks clean.",
            (32, 270),
            Style(9),
            146,
        )
        for row, label in zip(rows, labels[(number - 1) * len(rows) :], strict=False):
            _draw_row(pages, row, label)
    return pages.finish()


def _draw_row(pages: SheetCanvas, row: Row, label: Label) -> None:
    for cell in (row.label, *row.boxes):
        pages.box(cell.place, cell.size, _RULE_WEIGHT)
    (left, top), width = row.label.place, row.label.size[0] - 2 - _CLEAR
    pages.write(label.seat, (left + 2, top + 5.5), Style(11, bold=True), width)
    style, lines = pages.boxed(label.name, Style(8.5), width, most_lines=2)
    for number, text in enumerate(lines, 1):
        pages.write(text, (left + 2, top + 6.4 + number * 1.3 * style.height), style, width)
    pages.write(label.person_id, (left + 2, top + 18.8), Style(8), width)
