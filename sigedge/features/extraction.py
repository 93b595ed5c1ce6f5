"""Everything that is measured on one signature, as one record."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sigedge.arrays import Floats
from sigedge.features import compass, flow, outline, strokes
from sigedge.features.canvas import Canvas
from sigedge.features.imprint import IMPRINT

VERSION = "6"  # change it with anything that changes a stored feature: case bases then rebuild theirs
POINTS = 176
UNIT = 40  # a stroke's numbers are stored in bytes, with this for 1
DESCRIPTOR_NORM = 5  # so that each of a descriptor's numbers is about as large as one of flow's
_ELSEWHERE = 0.2  # standard deviations of the ink
_TWINS = 4
_DISTINCTIVE = 14  # places

RECORD = np.dtype(
    [
        ("outline", np.float32, outline.LENGTH),
        ("compass", np.float32, compass.LENGTH),
        ("line_length", np.float32),
        ("repetition", np.float32),
        ("places", np.float32, (POINTS, 2)),
        ("strokes", np.int8, (POINTS, strokes.LENGTH + strokes.MANNER_LENGTH + flow.LENGTH)),
        ("imprint", IMPRINT),
        ("resolution", np.float32),  # as a share of what the matcher can use
    ],
    align=True,
)
Features: TypeAlias = NDArray[Any]  # of RECORD: no dimension for one signature, and one for several


def extract(canvas: Canvas) -> Features:
    """All but the compass, the repetition and the imprint, which only a specimen stores."""
    cells = canvas.inked_cells(POINTS)
    responses = strokes.respond(canvas.pixels, cells)
    described = np.hstack(
        [
            DESCRIPTOR_NORM * strokes.describe(responses),
            strokes.manner(responses),
            flow.describe(canvas.pixels, cells),
        ]
    )
    features = np.zeros((), RECORD)
    features["line_length"] = canvas.line_length
    features["resolution"] = min(1 / canvas.scale, 1)
    features["places"] = canvas.places(cells)
    features["strokes"] = np.rint(UNIT * described).clip(-127, 127)
    features["outline"] = outline.describe(features["places"], responses)
    return features


def repetition(signature: Features) -> float:
    """How nearly even its most distinctive places recur elsewhere in it, as a cosine."""
    descriptors = signature["strokes"][:, : strokes.LENGTH] / np.float32(UNIT * DESCRIPTOR_NORM)
    places = signature["places"].view(np.complex64)
    elsewhere = np.where(abs(places - places.T) > _ELSEWHERE, descriptors @ descriptors.T, 0)
    return float(np.sort(np.sort(elsewhere)[:, -_TWINS:].mean(axis=1))[:_DISTINCTIVE].mean())


def plainness(signatures: Features) -> Floats:
    """The length of the mean descriptor. Strokes that all look alike are easily matched by chance."""
    mean = np.full(POINTS, 1 / POINTS, np.float32) @ signatures["strokes"].astype(np.float32)
    return np.asarray(np.linalg.norm(mean[..., : strokes.LENGTH], axis=-1) / (UNIT * DESCRIPTOR_NORM))
