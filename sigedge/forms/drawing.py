"""Draw sheets that a machine can read. Places are in millimetres from the top left corner."""

import numpy as np
import segno

from sigedge.arrays import Mask
from sigedge.forms import marking
from sigedge.reports.canvas import PdfCanvas, Place


class SheetCanvas(PdfCanvas):
    def mark(self, fields: list[str], place: Place, side: float) -> None:
        """The corner marks, and a code of these fields."""
        for number, corner in enumerate(marking.MARKS):
            self._squares(marking.corner_mark(number) == 0, corner, marking.MARK_SIDE)
        # Not OpenCV's encoder: the larger codes that 4.11 makes cannot be read.
        code = segno.make_qr(marking.code(fields), error="M", boost_error=False)
        self._squares(np.array(code.matrix, bool), place, side)

    def box(self, place: Place, size: Place, weight: float = 0.35) -> None:
        self.pdf.set_line_width(weight)
        self.pdf.rect(*place, *size)

    def _squares(self, is_black: Mask, place: Place, side: float) -> None:
        """As one path, because printers smooth a tiny picture, and leave seams between separate shapes."""
        step = side / len(is_black)
        with self.pdf.new_path() as path:
            path.style.fill_color, path.style.stroke_color = "#000000", None
            for row, column in np.argwhere(is_black).tolist():
                path.rectangle(place[0] + column * step, place[1] + row * step, step, step)
