"""Tell ink from paper by tone. Darkness runs from 0 (the paper, however lit or tinted) to 255 (black)."""

import cv2
import numpy as np

from sigedge.arrays import Pixels

STEP = 4  # pixels of the picture to one of its paper
_PALE, _BLACK = 110, 190  # darkness
_GRAINY = 22  # the ink over the grain
_UNEVEN = 0.8  # the dimmest paper over the brightest


def grey_of(picture: Pixels) -> Pixels:
    return picture if picture.ndim == 2 else cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)


def strongest_grey(darkness: Pixels) -> Pixels:
    """Grey darkness, unless the ink is pale and shows far better in one colour, as a gel pen's does."""
    grey = grey_of(darkness)
    if darkness.ndim == 2 or cv2.countNonZero(cv2.inRange(grey[::4, ::4], _PALE, 255)) > grey.size / 10_000:
        return grey
    layers = [grey, *cv2.split(darkness)]
    contrasts = [ink / (grain + 4) for ink, grain in map(_ink_over_grain, layers)]
    return layers[int(np.argmax(np.multiply(contrasts, [1.25, 1, 1, 1])))]


def without_grain(darkness: Pixels) -> Pixels:
    """Smoothed, where poor light or pale ink has left the grain nearly as dark as the strokes."""
    ink, grain = _ink_over_grain(darkness)
    if not 3 < grain < 40 or ink > min(_GRAINY * grain, _BLACK):
        return darkness
    smooth = cv2.GaussianBlur(darkness, (0, 0), max(darkness.size**0.5 / 400, 0.6))
    ground = cv2.resize(cv2.medianBlur(reduced(smooth, 160), 21), smooth.shape[::-1])
    relief = cv2.subtract(smooth, ground)
    return cv2.subtract(relief, np.full_like(relief, np.percentile(relief[::3, ::3], 75)))


def _ink_over_grain(darkness: Pixels) -> tuple[float, float]:
    """How far the darkest marks stand above bare paper, and how far its grain does."""
    sample = darkness[::4, ::4].ravel()
    counts = np.bincount(sample).cumsum()
    paper, grain, ink = np.searchsorted(counts, np.multiply([0.5, 0.75, 0.997], len(sample)))
    return float(ink - paper), float(grain - paper)


def reduced(picture: Pixels, side: int) -> Pixels:
    """No longer than `side` pixels."""
    scale = side / max(picture.shape[:2])
    if scale >= 1:
        return picture
    size = [max(1, round(length * scale)) for length in picture.shape[1::-1]]
    return cv2.resize(picture, size, interpolation=cv2.INTER_AREA)


def quickly_reduced(picture: Pixels, side: int) -> Pixels:
    """Like `reduced`, but a little less smooth."""
    scale = min(side / max(picture.shape[:2]), 1)
    return shrunk(picture, [max(1, round(length * scale)) for length in picture.shape[1::-1]])


def shrunk(picture: Pixels, size: list[int]) -> Pixels:
    """To this width and height. Averaging is slow, except by halves."""
    while picture.shape[1] >= 2 * size[0] and len(picture) >= 2 * size[1]:
        picture = cv2.resize(picture, (picture.shape[1] // 2, len(picture) // 2))
    return cv2.resize(picture, size)


def dark_on_light(picture: Pixels) -> Pixels:
    """The picture, or its negative where thin marks are lighter than their ground."""
    if cv2.mean(grey_of(picture[::16, ::16]))[0] > 160:
        return picture
    grey = reduced(grey_of(picture), 500)
    relief = cv2.subtract(grey, cv2.medianBlur(grey, 15), dtype=cv2.CV_32F)
    lighter, darker = (cv2.norm(side * side) for side in (relief.clip(min=0), relief.clip(max=0)))
    return cv2.bitwise_not(picture) if lighter > 3 * darker else picture


def paper_of(picture: Pixels) -> Pixels:
    """The picture without its ink, STEP times smaller."""
    height, width = picture.shape[:2]
    half = cv2.resize(picture[: height // STEP * STEP, : width // STEP * STEP], None, fx=0.5, fy=0.5)
    quarter = cv2.resize(half, None, fx=0.5, fy=0.5)
    reach = max(7, max(quarter.shape[:2]) // 24) | 1
    return cv2.morphologyEx(quarter, cv2.MORPH_CLOSE, np.ones((reach, reach), np.uint8))


def is_uneven(paper: Pixels) -> bool:
    dimmest, brightest, *_ = cv2.minMaxLoc(grey_of(paper))
    return dimmest < _UNEVEN * brightest


def darkness_of(picture: Pixels, paper: Pixels | None = None) -> Pixels:
    """How far each pixel is below the paper around it, in each of the picture's channels."""
    paper = paper_of(picture) if paper is None else paper
    if is_uneven(paper):  # or the dim side of a sharp shadow would pass for a line
        paper = cv2.erode(paper, np.ones((3, 3), np.uint8))
    # ARM and x86 round differently, unless the enlarging is exact and no quotient ends in a half.
    paper = cv2.resize(paper, picture.shape[1::-1], interpolation=cv2.INTER_LINEAR_EXACT)
    return cv2.divide(cv2.subtract(paper, picture), paper, scale=255.001)


def grain_of(darkness: Pixels) -> float:
    """The darkness that bare paper reaches through its fibres and the sensor's noise."""
    low, middle = np.percentile(darkness[::5, ::5], [16, 50])
    return float(middle + 4 * (middle - low))


def local_grain(darkness: Pixels, times: float) -> Pixels:
    """So many times the darkness of the bare paper around each pixel. A shadow is noisier than the rest."""
    sample = np.ascontiguousarray(darkness[::8, ::8])
    sample = np.where(sample, sample, cv2.dilate(sample, np.ones((3, 3), np.uint8)))  # where print was erased
    usual = cv2.medianBlur(sample, 17)
    return cv2.resize(cv2.convertScaleAbs(usual, alpha=times), darkness.shape[::-1])


def with_colour_of(darkness: Pixels, kept: Pixels) -> Pixels:
    """What was kept of the grey darkness, in its colours, which tell a stamp from a pen."""
    if darkness.ndim == 2:
        return kept
    shares = cv2.divide(kept, cv2.max(grey_of(darkness), 1), dtype=cv2.CV_32F)
    coloured: Pixels = cv2.multiply(darkness, cv2.merge([shares] * 3), dtype=cv2.CV_8U)
    return coloured
