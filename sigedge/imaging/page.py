"""Find the page in a photograph, among the desk and the hand that holds it, and lay it flat."""

import cv2
import numpy as np

from sigedge.arrays import Floats, Mask, Pixels
from sigedge.errors import NoSignatureError
from sigedge.imaging import quality
from sigedge.imaging.tone import (
    STEP,
    dark_on_light,
    darkness_of,
    grey_of,
    is_uneven,
    paper_of,
    quickly_reduced,
    reduced,
)
from sigedge.reasons import Reason

_LOG = (np.log1p(np.arange(256) / 8) * 70).astype(np.uint8)  # 70 levels to a factor of e
_SHARP_EDGE = 9  # on that scale, within three pixels; a shadow's edge is softer
_FOCAL_LENGTH = 0.85  # of a phone or a Pi camera, over the picture's longer side


def darkness_of_page(picture: Pixels, side: int) -> tuple[Pixels, Pixels]:
    """The darkness of all that is on the page, laid flat and at most `side` pixels long, and its paper."""
    height, width = picture.shape[:2]
    if min(height, width) < 8 or max(height, width) > 100 * min(height, width):
        raise NoSignatureError(Reason.NO_SIGNATURE)
    page, paper, on_page = _laid_flat(dark_on_light(picture), side)
    if quality.is_too_dark(paper):
        raise NoSignatureError(Reason.TOO_DARK)
    darkness = darkness_of(page, paper)
    if on_page is not None:
        darkness[~on_page] = 0
    return darkness, paper


def _find_page(picture: Pixels, paper: Pixels) -> Pixels | None:
    """255 on the page, at the size of `paper`; None where the picture shows nothing else."""
    if not is_uneven(paper):
        return None
    tones = cv2.LUT(paper, _LOG)
    steps = cv2.morphologyEx(tones, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    is_edge = (steps if steps.ndim == 2 else cv2.max(steps[..., 0], steps[..., 2])) > _SHARP_EDGE
    count, labels, stats, _ = cv2.connectedComponentsWithStats((~is_edge).view(np.uint8), connectivity=4)
    areas = np.maximum(stats[:, cv2.CC_STAT_AREA], 1)
    areas[0] = 1
    if count < 3 or areas.max() < 0.04 * labels.size:
        return None

    def means(values: Pixels) -> Floats:
        return np.bincount(labels.ravel(), values.ravel(), count) / areas

    light = means(grey_of(paper))
    page = int((light * (areas >= 0.04 * labels.size)).argmax())
    darkness = darkness_of(grey_of(picture), grey_of(paper))[::STEP, ::STEP][
        : labels.shape[0], : labels.shape[1]
    ]
    mottling = means(darkness > 14)
    warmth = means(tones[..., 0]) - means(tones[..., 2]) if tones.ndim == 3 else np.zeros(count)
    # Across a hard shadow there is more of the page: as smooth, and of the same colour.
    is_page = (light > 0.45 * light[page]) & (mottling < mottling[page] + 0.12) & (areas > 0.01 * labels.size)
    is_page &= abs(warmth - warmth[page]) < 12
    is_page[0] = False
    if not is_page.any() or areas[is_page].sum() > 0.995 * areas[1:].sum():
        return None
    found = cv2.morphologyEx(is_page[labels].view(np.uint8) * 255, cv2.MORPH_CLOSE, np.ones((7, 7), np.uint8))
    outline = max(cv2.findContours(found, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0], key=cv2.contourArea)
    return cv2.erode(cv2.fillPoly(np.zeros_like(found), [outline], 255), np.ones((3, 3), np.uint8))


def _laid_flat(picture: Pixels, side: int) -> tuple[Pixels, Pixels, Mask | None]:
    """The page, at most `side` pixels long; its paper; and which of its pixels are page, if not all are."""
    seen = reduced(picture, side)
    paper = paper_of(seen)
    on_page = _find_page(seen, paper)
    if on_page is None:
        return seen, paper, None
    corners = _corners(on_page)
    on_page = cv2.resize(on_page, picture.shape[1::-1])
    if corners is not None:
        corners *= on_page.shape[1] / paper.shape[1]
        size = _true_size(corners, on_page.shape)
        view = cv2.getPerspectiveTransform(corners, rectangle(*size))
        picture, on_page = (
            cv2.warpPerspective(layer, view, size, flags=cv2.INTER_CUBIC) for layer in (picture, on_page)
        )
    seen = reduced(picture, side)
    return seen, paper_of(seen), reduced(on_page, side) > 250


def page_in(picture: Pixels, side: int) -> tuple[Pixels, Mask, Floats] | None:
    """The page, flat if it is whole and at most `side` pixels long, which of those pixels are page, and the
    homography from them to the picture. None where the picture shows nothing else."""
    seen = quickly_reduced(picture, min(side, 1000))
    if (on_page := _find_page(seen, paper_of(seen))) is None:
        return None
    size, step = picture.shape[1::-1], picture.shape[1] / on_page.shape[1]
    if (corners := _corners(on_page)) is None:
        corners = rectangle(*size)
    else:  # the mask keeps clear of the page's edge
        corners = (corners + 0.5 + 1.5 * np.sign(corners - corners.mean(axis=0))) * step
        size = _true_size(corners, picture.shape[:2])
    scale = min(side / max(size), 1)
    size = max(round(scale * size[0]), 8), max(round(scale * size[1]), 8)
    view = cv2.getPerspectiveTransform(rectangle(*size), corners.astype(np.float32))
    page, on_page = (
        cv2.warpPerspective(
            layer,
            np.diag([*np.divide(layer.shape[1::-1], picture.shape[1::-1]), 1]) @ view,
            size,
            flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
            borderMode=cv2.BORDER_REPLICATE,
        )
        for layer in (quickly_reduced(picture, round(max(picture.shape) * min(1.5 * scale, 1))), on_page)
    )
    return page, on_page > 250, view


def rectangle(width: float, height: float) -> Floats:
    """Its corners, clockwise from the top left."""
    return np.array([[0, 0], [width, 0], [width, height], [0, height]], np.float32)


def _clockwise(corners: Floats) -> Floats:
    """Four corners, starting so that the first side is the one that runs most nearly to the right."""
    offsets = corners - corners.mean(axis=0)
    corners = corners[np.argsort(np.arctan2(offsets[:, 1], offsets[:, 0]))]
    sides = np.roll(corners, -1, axis=0) - corners
    return np.roll(corners, -int((sides[:, 0] / np.hypot(*sides.T)).argmax()), axis=0).astype(np.float32)


def _corners(on_page: Pixels) -> Floats | None:
    """None unless the whole page is in view and has four straight sides."""
    if any(border.any() for border in (on_page[0], on_page[-1], on_page[:, 0], on_page[:, -1])):
        return None
    points = cv2.findNonZero(on_page)
    if points is None:
        return None
    hull = cv2.convexHull(points).astype(np.float32)
    if len(hull) < 4 or min(cv2.minAreaRect(hull)[1]) < 8:
        return None
    corners = cv2.approxPolyN(hull, 4).reshape(-1, 2)
    if len(corners) != 4 or cv2.contourArea(hull) < 0.96 * cv2.contourArea(corners):
        return None
    return _clockwise(corners)


def _true_size(corners: Floats, shape: tuple[int, ...]) -> tuple[int, int]:
    """Pixels for a rectangle seen in perspective, in its real proportions (Zhang and He, 2007)."""
    rays = (corners - np.array(shape[::-1]) / 2) / (_FOCAL_LENGTH * max(shape))
    view = cv2.getPerspectiveTransform(rectangle(1, 1), rays.astype(np.float32))
    width, height = np.linalg.norm(view[:, :2], axis=0)
    scale = np.sqrt(cv2.contourArea(corners) / (width * height))
    return max(round(width * scale), 8), max(round(height * scale), 8)
