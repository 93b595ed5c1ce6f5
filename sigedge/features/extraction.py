"""Everything that is measured on one signature, as one record."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sigedge.features import outline, strokes
from sigedge.features.canvas import Canvas
from sigedge.imaging.ink import Ink

VERSION = "1"  # change it with anything that changes a stored feature: case bases then rebuild theirs
POINTS = 224
DESCRIPTOR_SCALE = 160  # to fit a byte

RECORD = np.dtype(
    [
        ("outline", np.float32, outline.LENGTH),
        ("places", np.float32, (POINTS, 2)),
        ("descriptors", np.int8, (POINTS, strokes.LENGTH)),
    ]
)
Features: TypeAlias = NDArray[Any]  # of RECORD: no dimension for one signature, and one for several


def extract(ink: Ink) -> Features:
    canvas = Canvas.of(ink)
    cells = canvas.inked_cells(POINTS)
    descriptors = np.rint(strokes.describe(canvas.pixels, cells) * DESCRIPTOR_SCALE).clip(-127, 127)
    return np.array((outline.outline(canvas.pixels), canvas.places(cells), descriptors), RECORD)
