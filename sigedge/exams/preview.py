"""A picture of a site's own sheet, with the places at which to draw each row's name and result."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from PIL import Image

from sigedge.arrays import Floats, Pixels

_WIDTH = 1100  # pixels


class RowOutline(NamedTuple):
    points: str  # the corners of the cell to sign in, as SVG has them
    x: int  # where the line to its label starts
    y: int
    is_left: bool  # another row stands to its right, so its label goes to the left of the page


@dataclass(frozen=True)
class PagePreview:
    jpeg: bytes
    width: int
    height: int
    row_height: int
    rows: list[RowOutline]

    @classmethod
    def of(cls, darkness: Pixels, boxes: Sequence[Floats], others: Sequence[Floats]) -> Self:
        """Cropped to its tables. `boxes` are the rows' cells to sign in, and `others` the other cells."""
        row_height = np.median([box[3, 1] - box[0, 1] for box in boxes])
        corners = np.concatenate([*boxes, *others])
        left, top = origin = (corners.min(axis=0) - row_height).clip(0).astype(int)
        right, bottom = (corners.max(axis=0) + row_height).astype(int)
        page = Image.fromarray(255 - darkness[top:bottom, left:right])
        scale = _WIDTH / page.width
        page = page.resize((_WIDTH, max(round(page.height * scale), 1)))
        page.save(file := io.BytesIO(), "JPEG", quality=80)
        placed = [((box - origin) * scale).round().astype(int) for box in boxes]
        rows = [_outline(box, placed) for box in placed]
        return cls(file.getvalue(), *page.size, round(row_height * scale), rows)


def _outline(box: Floats, boxes: Sequence[Floats]) -> RowOutline:
    is_left = any(other[0, 0] >= box[1, 0] for other in boxes)
    x, y = box[[0, 3] if is_left else [1, 2]].mean(axis=0)
    return RowOutline(" ".join(f"{x},{y}" for x, y in box), round(x), round(y), is_left)
