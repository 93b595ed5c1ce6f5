"""Tell a copy of a picture from a second signing: nobody signs twice alike.

Some flat view of a copy lays every stroke on the original's. No view does that for another signing.
"""

import cv2
import numpy as np

from sigedge.arrays import Floats
from sigedge.features.canvas import Canvas
from sigedge.features.extraction import POINTS, Features
from sigedge.features.query import Query
from sigedge.matching.comparison import LIKENESS, Comparison

_LEAST_LIKENESS = 0.83  # copies are above it, and most signings need no closer look
_GREATEST_MISS = 0.58  # canvas pixels, on average
_ROUNDS = 4


def is_among(query: Query, turn: int, specimens: Features, comparison: Comparison) -> bool:
    likeness = comparison.evidence[:, LIKENESS]
    nearest = likeness.argmax()
    if likeness[nearest] < _LEAST_LIKENESS:
        return False
    paired = query.at(turn)["pixels"][comparison.pairing.own[nearest, POINTS:]]
    return miss(specimens["pixels"][nearest], paired, query.canvas_at(turn)) < _GREATEST_MISS


def miss(points: Floats, paired: Floats, canvas: Canvas) -> float:
    """How far points stay from the canvas's strokes in their best perspective view, found by iteration."""
    smooth = cv2.GaussianBlur(canvas.pixels, (3, 3), 0.7)
    is_ridge = smooth > np.maximum(0.8 * cv2.dilate(smooth, np.ones((3, 3), np.uint8)), 0.06 * smooth.max())
    ridge = np.argwhere(is_ridge)[:, ::-1].astype(np.float32)
    points, paired = points.astype(np.float32), paired.astype(np.float32)
    for _ in range(_ROUNDS):
        view = cv2.findHomography(points, paired)[0]
        if view is None:
            return np.inf
        moved = cv2.perspectiveTransform(points[None], view)[0]
        paired = ridge[((ridge**2).sum(axis=1) - 2 * moved @ ridge.T).argmin(axis=1)]
        missed = float(np.linalg.norm(moved - paired, axis=1).clip(max=3).mean())
        if not _GREATEST_MISS < missed < 2 * _GREATEST_MISS:  # settled either way
            break
    return missed
