"""Each paper's steps from ink to a skeleton."""

import cv2
import numpy as np

from sigedge.arrays import Mask, Pixels
from sigedge.errors import NoSignatureError
from sigedge.imaging.ink import INK_LEVEL, NOTHING_SIGNED, Ink
from sigedge.methods.shape import component_of_each_pixel
from sigedge.methods.skeleton import skeletonise

FAINTEST_STROKE = INK_LEVEL // 4  # light enough to keep a fast upstroke joined
SPECK_AREA = 4  # pixels
STANDARD_AREA = 80_000  # pixels in the bounding box; 400 by 200, say
_CROSS = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
_SQUARE = np.ones((3, 3), np.uint8)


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
        raise NoSignatureError(NOTHING_SIGNED)
    return mask[top : top + height, left : left + width]
