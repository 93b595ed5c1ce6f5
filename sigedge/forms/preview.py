"""Show staff where a layout's areas lie."""

import cv2
import numpy as np

from sigedge.arrays import Pixels
from sigedge.forms.layout import Layout

_GRID, _AREA = (70, 130, 220), (210, 30, 30)


def preview(layout: Layout) -> Pixels:
    """The blank in RGB, under its numbered areas and a line every ten percent to read places from."""
    picture = cv2.cvtColor(layout.blank, cv2.COLOR_GRAY2RGB)
    height, width = layout.blank.shape
    unit = max(1, round(max(width, height) / 900))

    def label(text: str, x: int, y: int, colour: tuple[int, int, int]) -> None:
        cv2.putText(
            picture, text, (x + 4 * unit, y + 16 * unit), cv2.FONT_HERSHEY_SIMPLEX, unit / 2, colour, unit
        )

    for percent in range(10, 100, 10):
        x, y = width * percent // 100, height * percent // 100
        picture[:, x : x + unit] = picture[y : y + unit] = _GRID
        label(str(percent), x, 0, _GRID)
        label(str(percent), 0, y, _GRID)
    for number, area in enumerate(layout.areas, 1):
        corners = layout.corners(area).astype(np.int32)
        cv2.polylines(picture, [corners], True, _AREA, 2 * unit)
        label(str(number), corners[0, 0], corners[0, 1], _AREA)
    return picture
