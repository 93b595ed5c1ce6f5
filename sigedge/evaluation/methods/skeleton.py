"""Each paper's steps from ink to a skeleton one pixel wide, and the measurements of it that both use."""

import cv2
import numpy as np

from sigedge.arrays import Floats, Integers, Mask, Pixels
from sigedge.errors import NoSignatureError
from sigedge.imaging.ink import INK_LEVEL, Ink
from sigedge.reasons import Reason

FAINTEST_STROKE = INK_LEVEL // 4  # light enough to keep a fast upstroke joined
SPECK_AREA = 4  # pixels
STANDARD_AREA = 80_000  # pixels in the bounding box; 400 by 200, say
_CROSS = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
_SQUARE = np.ones((3, 3), np.uint8)

# One bit for each neighbour, anticlockwise from the east, so that a byte describes a neighbourhood.
_NEIGHBOUR_BITS = np.array([[8, 4, 2], [16, 0, 1], [32, 64, 128]], np.uint8)
_NEIGHBOURS = (np.arange(256)[:, None] >> np.arange(8) & 1).astype(bool)


def identification_skeleton(ink: Ink) -> Mask:
    """Sanyal et al., section 3.3: binarise, reduce noise, crop, skeletonise, resize.

    The paper gives no size. One area for all keeps the shape and ignores the camera's distance.
    """
    closed = cv2.morphologyEx(_binarise(ink), cv2.MORPH_CLOSE, _CROSS)  # a pinhole would thin to a loop
    skeleton = _crop(skeletonise(_crop(_without_specks(closed, SPECK_AREA))))
    height, width = np.ceil(np.multiply(skeleton.shape, np.sqrt(STANDARD_AREA / skeleton.size)))
    return _crop(resize_skeleton(skeleton, int(width), int(height)))


def verification_skeleton(ink: Ink) -> Mask:
    """Saikia et al., section III: binarise, complement (ink is True), dilate, clean, skeletonise.

    No pixel is isolated after a dilation, so cleaning removes the 3×3 squares that they have become.
    """
    dilated = cv2.dilate(_binarise(ink), _SQUARE)
    return _crop(skeletonise(_without_specks(dilated, _SQUARE.size)))


def resize_skeleton(skeleton: Mask, width: int, height: int) -> Mask:
    """The same lines at another size, still unbroken and one pixel wide."""
    cover = skeleton.astype(np.float32)
    # One axis at a time: OpenCV skips pixels when it shrinks one axis and stretches the other.
    for size in (width, len(skeleton)), (width, height):
        cover = cv2.resize(cover, size, interpolation=cv2.INTER_AREA).astype(np.float32)
    return skeletonise(cover > 0.01)


def _binarise(ink: Ink) -> Pixels:
    """Ones for ink, with a margin for the filters."""
    return np.pad(ink.pixels >= FAINTEST_STROKE, 2).astype(np.uint8)


def _without_specks(strokes: Pixels, area: int) -> Mask:
    kept = strokes.astype(bool)
    components = component_of_each_pixel(kept)
    kept[kept] = np.bincount(components)[components] > area
    return kept


def _crop(mask: Mask) -> Mask:
    left, top, width, height = cv2.boundingRect(mask.astype(np.uint8))
    if not width:
        raise NoSignatureError(Reason.NO_SIGNATURE)
    return mask[top : top + height, left : left + width]


def _removable(neighbours: Mask) -> Mask:
    """Guo and Hall's three conditions, for each of the 256 neighbourhoods."""
    side, corner = neighbours[:, 0::2], neighbours[:, 1::2]
    next_side = np.roll(side, -1, axis=1)
    keeps_connection = (~side & (corner | next_side)).sum(axis=1) == 1
    thickness = np.minimum((side | corner).sum(axis=1), (corner | next_side).sum(axis=1))
    faces_away = (corner[:, 0] | side[:, 1] | ~corner[:, 3]) & side[:, 0]
    return np.asarray(keeps_connection & (thickness >= 2) & (thickness <= 3) & ~faces_away)


_REMOVABLE_FROM_EACH_SIDE = (_removable(_NEIGHBOURS), _removable(np.roll(_NEIGHBOURS, 4, axis=1)))


def skeletonise(strokes: Mask) -> Mask:
    """Parallel thinning in two sub-iterations (Guo and Hall, 1989), which keeps every loop and component."""
    lines = np.pad(strokes, 1)
    codes, ink = _neighbourhoods(lines).ravel(), np.flatnonzero(lines)
    # A removed pixel clears one bit in each neighbour's byte, so the paper is never scanned again.
    offsets = (np.arange(-1, 2)[:, None] * lines.shape[1] + np.arange(-1, 2)).ravel()
    count_before = 0
    while len(ink) != count_before:
        count_before = len(ink)
        for removable in _REMOVABLE_FROM_EACH_SIDE:
            goes = removable.take(codes[ink])
            removed, ink = ink[goes], ink[~goes]
            lines.put(removed, False)
            for offset, bit in zip(offsets, _NEIGHBOUR_BITS.flat, strict=True):
                codes[removed - offset] -= bit
    return lines[1:-1, 1:-1]


def count_neighbours(mask: Mask) -> Integers:
    """How many of each ink pixel's eight neighbours are ink; 0 on paper."""
    return cv2.LUT(_neighbourhoods(mask), _NEIGHBOURS.sum(axis=1).astype(np.uint8)) * mask


def _neighbourhoods(mask: Mask) -> Pixels:
    return cv2.filter2D(
        mask.astype(np.uint8), -1, _NEIGHBOUR_BITS.astype(np.float32), borderType=cv2.BORDER_CONSTANT
    )


def centre_of_gravity(skeleton: Mask) -> tuple[float, float]:
    """The mean column and the mean row of the ink, or the middle of a blank mask."""
    moments = cv2.moments(skeleton.astype(np.uint8))
    if not moments["m00"]:
        return (skeleton.shape[1] - 1) / 2, (skeleton.shape[0] - 1) / 2
    return moments["m10"] / moments["m00"], moments["m01"] / moments["m00"]


def centres_of_halves(skeleton: Mask) -> Floats:
    """(column, row) of the left half's centre of gravity, then of the right half's."""
    middle = skeleton.shape[1] // 2
    centres = [centre_of_gravity(skeleton[:, :middle]), centre_of_gravity(skeleton[:, middle:])]
    return np.asarray(np.add(centres, [(0, 0), (middle, 0)]))


def column_extents(skeleton: Mask) -> tuple[Integers, Integers]:
    """The first and the last row of ink in each column that has any."""
    inked = skeleton[:, skeleton.any(axis=0)]
    return inked.argmax(axis=0), len(inked) - 1 - inked[::-1].argmax(axis=0)


def component_of_each_pixel(mask: Mask, connectivity: int = 8) -> Integers:
    """A number from 0 for each True pixel, in reading order, shared by those that touch."""
    labels: Integers = cv2.connectedComponents(mask.astype(np.uint8), connectivity=connectivity)[1]
    return np.asarray(labels[mask] - 1)


def fitted_slope(columns: Floats, rows: Floats) -> float:
    """Of the least-squares line, positive where it falls to the right; 0 for a single column."""
    across = columns - columns.mean()
    return float(across @ rows / (across @ across)) if across.any() else 0.0
