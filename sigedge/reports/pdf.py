"""A report on A4, with text in any script: a title, then facts, tables and pictures over numbered pages.

report = PdfReport("Register", "Mathematics 1, Hall A")
report.facts({"Present": 290, "Absent": 10})
report.table(["Seat", "Name"], rows, widths=[1, 4])
content = report.finish()
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import accumulate

from PIL import Image

from sigedge.language import _
from sigedge.reports.canvas import POINT, PdfCanvas, Style

_MARGIN, _FOOT, _GUTTER, _PADDING = 16, 20, 2, 2.5 * POINT  # millimetres
_TITLE, _HEADING, _SUBTITLE = Style(18, bold=True), Style(12, bold=True), Style(11)
_BODY, _BOLD, _SMALL = Style(9), Style(9, bold=True), Style(7.5)
_BLACK, _GREY = 0, 204
_MOST_LINES = 35  # in a cell, so that a row fits on a page

_TableRow = list[tuple[Style, list[str]]]


class PdfReport:
    """`wide` turns the page on its side. A cell or a fact is shown by `str`, and None as nothing."""

    def __init__(self, title: str, subtitle: str = "", *, wide: bool = False) -> None:
        self._canvas = PdfCanvas(title, wide=wide)
        self._pdf = self._canvas.pdf
        self._pdf.set_line_width(0.5 * POINT)
        self._footer = " · ".join(filter(None, (title, subtitle)))
        self._width = self._pdf.w - 2 * _MARGIN
        self.new_page()
        self._paragraph(title, _TITLE)
        if subtitle:
            self._paragraph(subtitle, _SUBTITLE)
        self._y += 3

    def heading(self, text: str) -> None:
        self._make_room(25)
        self._y += 2
        self._paragraph(text, _HEADING)

    def text(self, text: str) -> None:
        self._paragraph(text, _BODY)

    def facts(self, facts: Mapping[str, object]) -> None:
        """Labels and their values, one to a line."""
        widths = [42, self._width - 42]
        for label, value in facts.items():
            row = self._row([label], _BOLD, widths[:1]) + self._row([value], _BODY, widths[1:])
            self._make_room(_height(row))
            self._draw_row(row, widths, _GREY)
        self._y += 4

    def table(
        self,
        header: Sequence[str],
        rows: Iterable[Sequence[object]],
        widths: Sequence[float],
        right: Collection[int] = (),
    ) -> None:
        """Cells wrap, and each page repeats the header.

        `widths` are in proportion to one another. The columns in `right`, counted from 0, are aligned right.
        """
        widths = [width * self._width / sum(widths) for width in widths]
        top = self._row(header, _BOLD, widths)
        self._make_room(3 * _height(top))
        self._draw_row(top, widths, _BLACK, right)
        for values in rows:
            row = self._row(values, _BODY, widths)
            if self._make_room(_height(row)):
                self._draw_row(top, widths, _BLACK, right)
            self._draw_row(row, widths, _GREY, right)
        self._y += 4

    def blanks(self, header: Sequence[str], widths: Sequence[float], rows: int) -> None:
        """Lines to fill in by hand."""
        self._make_room(8 + 12 * rows)
        self.table(header, [], widths)
        for _row in range(rows):
            self._y += 10
            self._rule(_BLACK)
        self._y += 4

    def pictures(self, captioned: Sequence[tuple[str, Image.Image]], across: int, height_mm: float) -> None:
        width = self._width / across
        for start in range(0, len(captioned), across):
            self._make_room(height_mm + 8)
            for column, (caption, picture) in enumerate(captioned[start : start + across]):
                left, top = _MARGIN + column * width, self._y + 2
                self._pdf.set_draw_color(_GREY)
                self._pdf.rect(left, top, width - 2, height_mm)
                self._pdf.image(picture, left + 1, top + 1, width - 4, height_mm - 2, keep_aspect_ratio=True)
                self._canvas.write(caption, (left, top + height_mm + 3.5), _SMALL, width - 2)
            self._y += height_mm + 8

    def new_page(self) -> None:
        self._pdf.add_page()
        self._y: float = _MARGIN

    def finish(self) -> bytes:
        pages, baseline = self._pdf.pages_count, self._pdf.h - 12
        for number in range(1, pages + 1):
            self._pdf.page, count = number, _("Page %(number)s of %(pages)s", number=number, pages=pages)
            self._pdf.current_font_is_set_on_page = False
            self._canvas.write(self._footer, (_MARGIN, baseline), _SMALL, self._width - 30)
            left = _MARGIN + self._width - self._canvas.width(count, _SMALL)
            self._canvas.write(count, (left, baseline), _SMALL)
        return self._canvas.finish()

    def _paragraph(self, text: str, style: Style) -> None:
        for line in self._canvas.lines(text, style, self._width):
            self._make_room(style.leading)
            self._y += style.leading
            self._canvas.write(line, (_MARGIN, self._y - 0.35 * style.height), style)
        self._y += 1.5

    def _make_room(self, height: float) -> bool:
        """Says whether that took a new page."""
        if is_full := self._y + height > self._pdf.h - _FOOT:
            self.new_page()
        return is_full

    def _row(self, values: Sequence[object], style: Style, widths: Sequence[float]) -> _TableRow:
        return [
            self._canvas.boxed("" if value is None else str(value), style, width - _GUTTER, _MOST_LINES)
            for value, width in zip(values, widths, strict=True)
        ]

    def _draw_row(
        self, row: _TableRow, widths: Sequence[float], rule: int, right: Collection[int] = ()
    ) -> None:
        edges = list(accumulate(widths, initial=float(_MARGIN)))
        for column, (style, lines) in enumerate(row):
            for number, line in enumerate(lines, 1):
                baseline = self._y + _PADDING + number * style.leading - 0.35 * style.height
                left = edges[column]
                if column in right:
                    left = edges[column + 1] - 2 * _GUTTER - self._canvas.width(line, style)
                self._canvas.write(line, (left, baseline), style)
        self._y += _height(row)
        self._rule(rule)

    def _rule(self, grey: int) -> None:
        self._pdf.set_draw_color(grey)
        self._pdf.line(_MARGIN, self._y, _MARGIN + self._width, self._y)


def _height(row: _TableRow) -> float:
    return max(len(lines) * style.leading for style, lines in row) + 2 * _PADDING
