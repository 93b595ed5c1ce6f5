"""Show staff why: the signature laid over a specimen, with the places that differ marked."""

import cv2
import numpy as np

from sigedge.arrays import Floats, Pixels
from sigedge.features.canvas import CELL, SPREAD, Canvas
from sigedge.features.extraction import POINTS, extract
from sigedge.imaging.ink import INK_LEVEL, Ink
from sigedge.matching.elastic import pair_up, warp_basis

SIGNATURE, SPECIMEN, DIFFERENCE = (20, 20, 20), (110, 175, 245), (255, 195, 70)  # told apart without hue too
ZOOM = 4
_MARGIN = 24  # canvas pixels, for the specimen's strokes that reach further
_POOR_FIT = 0.55
_MARK_RADIUS = 5


def overlay(signature: Ink, specimen: Ink) -> Pixels:
    """An RGB picture. The specimen is bent to fit, as it is for the comparison."""
    ours, theirs = Canvas.of(signature), Canvas.of(specimen)
    features, stored = extract(ours), extract(theirs)
    pairing = pair_up(features, stored[None])
    rows, columns = np.indices([side + 2 * _MARGIN for side in ours.pixels.shape], np.float32) - _MARGIN
    here = (np.dstack([columns, rows]) - ours.centre) / SPREAD
    there = here + (warp_basis(here.reshape(-1, 2), features["places"]) @ pairing.warps[0]).reshape(
        here.shape
    )

    is_poor = pairing.fits[0] < _POOR_FIT
    differences = np.maximum(
        _marks(here, features["places"][is_poor[:POINTS]]), _marks(there, stored["places"][is_poor[POINTS:]])
    )
    picture = np.full((*differences.shape, 3), 255, np.float32)
    for colour, cover in (
        (DIFFERENCE, differences),
        (SPECIMEN, _strokes(there, specimen, theirs)),
        (SIGNATURE, _strokes(here, signature, ours)),
    ):
        picture += (np.array(colour, np.float32) - picture) * cover[..., None]
    return picture.astype(np.uint8)


def _strokes(places: Floats, ink: Ink, canvas: Canvas) -> Floats:
    sources = _zoomed((places * SPREAD + canvas.centre - CELL) / canvas.scale)
    drawn = cv2.remap(ink.pixels, sources[..., 0], sources[..., 1], cv2.INTER_LINEAR)
    return np.asarray(drawn / INK_LEVEL).clip(max=1)


def _marks(places: Floats, poor: Floats) -> Floats:
    distances = np.full(places.shape[:2], 1, np.float32)
    for place in poor:
        distances = np.minimum(distances, np.linalg.norm(places - place, axis=2))
    return np.asarray(_MARK_RADIUS - SPREAD * _zoomed(distances)).clip(0, 1)


def _zoomed(image: Floats) -> Floats:
    return cv2.resize(image.astype(np.float32), None, fx=ZOOM, fy=ZOOM)
