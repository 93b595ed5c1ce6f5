"""Show staff why: the signature laid over a specimen, with its `differences` marked."""

import cv2
import numpy as np

from sigedge.arrays import Floats, Pixels
from sigedge.features.canvas import CELL, SPREAD, Canvas
from sigedge.features.extraction import Features, extract
from sigedge.imaging.ink import INK_LEVEL, Ink
from sigedge.matching.differences import differences
from sigedge.matching.elastic import pair_up, warp_basis

SIGNATURE, SPECIMEN, DIFFERENCE = (20, 20, 20), (110, 175, 245), (255, 195, 70)  # told apart without hue too
ZOOM = 4
_MARGIN = 24  # canvas pixels, for the specimen's strokes that reach further
_MARK_RADIUS = 5


def overlay(signature: Ink, specimen: Ink, case: Features, place: int) -> Pixels:
    """An RGB picture. The specimen, which has that place in its case, is bent as it is for the comparison."""
    ours, theirs = Canvas.of(signature), Canvas.of(specimen)
    features = extract(ours)
    pairing = pair_up(features, case)
    rows, columns = np.indices([side + 2 * _MARGIN for side in ours.pixels.shape], np.float32) - _MARGIN
    here = (np.dstack([columns, rows]) - ours.centre) / SPREAD
    shifts = warp_basis(here.reshape(-1, 2), features["places"]) @ pairing.warps[place]
    there = here + shifts.reshape(here.shape)

    is_foreign, is_missing = differences(features, case, pairing)
    marks = np.maximum(
        _marks(here, features["places"][is_foreign], ours),
        _marks(there, case["places"][place, is_missing[place]], theirs),
    )
    picture = np.full((*marks.shape, 3), 255, np.float32)
    for colour, cover in (
        (DIFFERENCE, marks),
        (SPECIMEN, _strokes(there, specimen, theirs)),
        (SIGNATURE, _strokes(here, signature, ours)),
    ):
        picture += (np.array(colour, np.float32) - picture) * cover[..., None]
    return picture.astype(np.uint8)


def _strokes(places: Floats, ink: Ink, canvas: Canvas) -> Floats:
    sources = _zoomed((places * SPREAD + canvas.centre - CELL) / canvas.scale)
    drawn = cv2.remap(ink.pixels, sources[..., 0], sources[..., 1], cv2.INTER_LINEAR)
    return np.asarray(drawn / INK_LEVEL).clip(max=1)


def _marks(places: Floats, poor: Floats, canvas: Canvas) -> Floats:
    def on_sheet(at: Floats) -> Floats:
        return np.asarray(ZOOM * (at * SPREAD + canvas.centre + _MARGIN))

    sheet = np.zeros([ZOOM * (side + 2 * _MARGIN) for side in canvas.pixels.shape], np.uint8)
    for centre in on_sheet(poor).round().astype(int).tolist():
        cv2.circle(sheet, centre, ZOOM * _MARK_RADIUS, 255, cv2.FILLED, cv2.LINE_AA)
    sources = _zoomed(on_sheet(places))
    return np.asarray(cv2.remap(sheet, sources[..., 0], sources[..., 1], cv2.INTER_LINEAR) / np.float32(255))


def _zoomed(image: Floats) -> Floats:
    return cv2.resize(image.astype(np.float32), None, fx=ZOOM, fy=ZOOM)
