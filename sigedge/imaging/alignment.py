"""Find a known form in a picture, and take its print away."""

from dataclasses import dataclass

import cv2
import numpy as np

from sigedge.arrays import Floats, Pixels
from sigedge.imaging.cleaning import erase
from sigedge.imaging.page import rectangle
from sigedge.imaging.tone import darkness_of, grey_of, reduced, with_colour_of

FEWEST_LANDMARKS = 14
_SIDE = 1100  # pixels, at which landmarks are looked for
_SAME_FORM = 0.55  # correlation between a picture's print and the blank's
_CURL = 5  # pixels by which part of a page that is not flat may lie from where the rest puts it
_SOLID = 60  # the darkness of print that hides the ink on it


@dataclass(frozen=True)
class Landmarks:
    """Corners and blobs of print (SIFT; Lowe, 2004), in a reduced picture without its shadows."""

    darkness: Pixels
    scale: float  # of the reduced picture
    places: Floats
    descriptors: Floats

    @classmethod
    def of(cls, grey: Pixels) -> "Landmarks":
        darkness = darkness_of(reduced(grey, _SIDE))
        points, descriptors = cv2.SIFT.create(2500, contrastThreshold=0.03).detectAndCompute(darkness, None)
        places = np.array([point.pt for point in points], np.float32)
        return cls(darkness, darkness.shape[1] / grey.shape[1], places, descriptors)


def find_form(blank: Landmarks, seen: Landmarks) -> Floats | None:
    """The homography from the blank to the picture, both at full size. None if it is another form."""
    if len(seen.places) < FEWEST_LANDMARKS:
        return None
    nearest = cv2.BFMatcher().knnMatch(blank.descriptors, seen.descriptors, 2)
    pairs = np.array([(a.queryIdx, a.trainIdx) for a, b in nearest if a.distance < 0.8 * b.distance])
    if len(pairs) < FEWEST_LANDMARKS:
        return None
    view, agree = cv2.findHomography(
        blank.places[pairs[:, 0]], seen.places[pairs[:, 1]], cv2.USAC_MAGSAC, 2.5
    )
    if view is None or np.count_nonzero(agree) < FEWEST_LANDMARKS or not _shows_the_print(blank, seen, view):
        return None
    full_size: Floats = scaling(1 / seen.scale) @ view @ scaling(blank.scale)
    return full_size


def scaling(scale: float) -> Floats:
    """Where a pixel goes when its picture is resized."""
    return np.array([[scale, 0, (scale - 1) / 2], [0, scale, (scale - 1) / 2], [0, 0, 1]])


def flattened(picture: Pixels, view: Floats, size: tuple[int, int]) -> Pixels:
    """The part of a picture that a homography leads to from a rectangle of this size."""
    flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
    return cv2.warpPerspective(picture, view, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)


def _shows_the_print(blank: Landmarks, seen: Landmarks, view: Floats) -> bool:
    """A bank's forms share a logo and a typeface, so landmarks alone would take one for another."""
    height, width = blank.darkness.shape
    corners = cv2.perspectiveTransform(rectangle(width, height)[None], view)[0]
    if not cv2.isContourConvex(corners) or cv2.contourArea(corners, True) < 100**2:
        return False
    in_view = cv2.warpPerspective(
        np.ones_like(seen.darkness), view, (width, height), flags=cv2.WARP_INVERSE_MAP
    )
    if in_view.mean() < 0.3:
        return False
    expected, found = (
        cv2.GaussianBlur(darkness.astype(np.float32), (0, 0), 2.5)
        for darkness in (blank.darkness, flattened(seen.darkness, view, (width, height)))
    )
    # What has been filled in since counts for nothing.
    found = np.minimum(found, cv2.dilate(expected, np.ones((5, 5), np.uint8)) + 5)
    expected, found = (layer * (in_view > 0) for layer in (expected, found))
    return bool(cv2.matchTemplate(found, expected, cv2.TM_CCOEFF_NORMED).item() > _SAME_FORM)


def without_form(picture: Pixels, blank: Pixels) -> Pixels:
    """The darkness of what has been added to part of a form, given that part of the blank."""
    coloured = darkness_of(picture)
    darkness = grey_of(coloured)
    expected = _as_seen(darkness_of(blank), darkness)
    most = cv2.dilate(expected, np.ones((3, 3), np.uint8))
    # Ink and a tint multiply, so a tint divides out; under solid print there is nothing left to divide.
    tint = cv2.addWeighted(expected, 0.5, most, 0.5, 0)
    is_solid = cv2.dilate(most, np.ones((3, 3), np.uint8)) > _SOLID
    untinted = cv2.divide(cv2.subtract(darkness, tint), cv2.bitwise_not(tint), scale=255)
    added = erase(np.where(is_solid, darkness, untinted), np.where(is_solid, np.maximum(most, 8), 0), 4)
    return with_colour_of(coloured, added)


def _as_seen(blank: Pixels, darkness: Pixels) -> Pixels:
    """The blank's print, moved, softened and faded to be most like the picture's."""
    if blank.max() < 12:
        return blank
    fits = cv2.matchTemplate(np.pad(darkness, _CURL, "edge"), blank, cv2.TM_CCOEFF_NORMED)
    y, x = np.indices(fits.shape) - _CURL
    best = (fits - 0.002 * np.hypot(x, y)).argmax()  # along a rule, every shift fits as well
    shift = np.array([[1, 0, x.flat[best]], [0, 1, y.flat[best]]], float)
    blank = cv2.warpAffine(blank, shift, blank.shape[::-1], borderMode=cv2.BORDER_REPLICATE)
    softened = max(
        [blank, *(cv2.GaussianBlur(blank, (0, 0), sigma) for sigma in (0.6, 1, 1.5, 2.2, 3))],
        key=lambda soft: cv2.matchTemplate(darkness, soft, cv2.TM_CCOEFF_NORMED).item(),
    )
    is_print = softened >= max(softened.max() / 2, 1)
    return cv2.convertScaleAbs(softened, alpha=float(np.median(darkness[is_print] / softened[is_print])))
