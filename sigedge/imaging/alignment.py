"""Find a known form in a picture, and take its print away."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from sigedge.arrays import Floats, Pixels
from sigedge.imaging.cleaning import erase, without_rules
from sigedge.imaging.marks import pieces, widened
from sigedge.imaging.page import rectangle
from sigedge.imaging.ruled_lines import find_rules
from sigedge.imaging.tables import inked
from sigedge.imaging.tone import darkness_of, grey_of, reduced, with_colour_of

FEWEST_LANDMARKS = 14
_SIDE = 1100  # pixels, at which landmarks are looked for
_SAME_FORM = 0.55  # correlation between a picture's print and the blank's
_CURL = 5  # pixels by which part of a page that is not flat may lie from where the rest puts it
_PATCH = 32  # pixels of paper that bend as one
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


def without_redacted_form(picture: Pixels, blank: Pixels) -> Pixels:
    """The same, where the blank shows only where print lies. Rules are traced in the picture itself."""
    coloured = darkness_of(picture)
    darkness, expected = grey_of(coloured), darkness_of(blank)
    # A security pattern is in every patch of the paper, and would join all the strokes into one.
    peaks = cv2.dilate(darkness, np.ones((_PATCH, _PATCH), np.uint8))[::_PATCH, ::_PATCH]
    darkness = darkness * widened(darkness > 1.3 * np.percentile(peaks, 30), 1)
    darkness = without_rules(darkness, find_rules(darkness, max(darkness.shape)))
    is_inked, is_printed = inked(darkness), widened(bent_onto(darkness, expected) > 8, 3)
    strokes = pieces(is_inked)
    in_print = np.bincount(strokes[is_inked], is_printed[is_inked], strokes.max() + 1)
    is_print = in_print > 0.8 * np.bincount(strokes[is_inked], minlength=len(in_print))
    return with_colour_of(coloured, darkness * ~is_print[strokes])


def shared_print(darknesses: Sequence[Pixels]) -> Pixels:
    """The darkness of a form's own print, from three or more filled-in copies that lie roughly alike."""

    def nearly_all(layers: Sequence[Pixels]) -> Pixels:
        lightest = [np.full_like(layers[0], 255) for _ in range((len(layers) + 3) // 4)]
        for layer in layers:
            for rank, kept in enumerate(lightest):
                lightest[rank], layer = np.minimum(kept, layer), np.maximum(kept, layer)
        return lightest[-1]

    first, *others = darknesses
    near = np.ones((2 * _CURL + 1,) * 2, np.uint8)
    rough = np.minimum(first, nearly_all([cv2.dilate(each, near) for each in others]))
    return nearly_all([bent_onto(rough, each, is_filled_in=True) for each in darknesses])


def bent_onto(fixed: Pixels, moved: Pixels, *, is_filled_in: bool = False) -> Pixels:
    """One darkness, bent gently to lie on another (Lucas and Kanade, 1981), since paper is seldom flat.

    One of them is a blank. It is `fixed` if `moved` `is_filled_in`, and what is filled in pulls at nothing.
    """
    height, width = fixed.shape
    size, coarse = (max(width // 2, 1), max(height // 2, 1)), (width // _PATCH + 1, height // _PATCH + 1)
    still, moving = (cv2.resize(each, size, interpolation=cv2.INTER_AREA) for each in (fixed, moved))
    blank, filled = (still, moving) if is_filled_in else (moving, still)
    filled[:] = cv2.min(filled, cv2.dilate(blank, np.ones((_CURL + 2,) * 2, np.uint8)))
    flow = np.zeros((*coarse[::-1], 2), np.float32)

    def pooled(values: Floats) -> Floats:
        return cv2.GaussianBlur(cv2.resize(values, coarse, interpolation=cv2.INTER_AREA), (0, 0), 1.5)

    def displaced(layer: Pixels | Floats, scale: int) -> Any:
        places: Any = cv2.resize(scale * flow, layer.shape[::-1], interpolation=cv2.INTER_LINEAR)
        places[..., 0] += np.arange(layer.shape[1], dtype=np.float32)
        places[..., 1] += np.arange(layer.shape[0], dtype=np.float32)[:, None]
        return cv2.remap(layer, places, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)

    for softness in (2, 1.2, 0.8):
        one, other = (cv2.GaussianBlur(each.astype(np.float32), (0, 0), softness) for each in (still, moving))
        other = displaced(other, 1) * ((float(one.sum()) + 1) / (float(other.sum()) + 1))
        across, down = (cv2.Sobel(one + other, -1, dx, 1 - dx, scale=1 / 16) for dx in (1, 0))
        xx, xy, yy, xe, ye = (
            pooled(a * b)
            for a, b in (
                (across, across),
                (across, down),
                (down, down),
                (across, one - other),
                (down, one - other),
            )
        )
        stiffness = 0.02 * (xx + yy) + 0.02  # along a rule, and on bare paper, nothing says where to go
        xx, yy = xx + stiffness, yy + stiffness
        flow += (np.dstack([yy * xe - xy * ye, xx * ye - xy * xe]) / (xx * yy - xy * xy)[..., None]).clip(
            -2, 2
        )
    return np.asarray(displaced(moved, 2))


def _as_seen(blank: Pixels, darkness: Pixels) -> Pixels:
    """The blank's print, bent, softened and faded to be most like the picture's."""
    if blank.max() < 12:
        return blank
    blank = bent_onto(darkness, blank)
    seen = darkness[::3, ::3].astype(np.float32).ravel()
    seen -= seen.mean()
    softened, best = blank, -1.0
    for sigma in (0, 0.6, 1, 1.5, 2.2, 3):
        soft = cv2.GaussianBlur(blank, (0, 0), sigma) if sigma else blank
        values = soft[::3, ::3].astype(np.float32).ravel()
        if (fit := values @ seen / (values.std() + 1e-6)) < best:
            break
        softened, best = soft, fit
    is_print = softened >= max(softened.max() / 2, 1)
    return cv2.convertScaleAbs(softened, alpha=float(np.median(darkness[is_print] / softened[is_print])))
