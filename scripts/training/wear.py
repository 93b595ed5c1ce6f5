"""What other pens, cameras and photocopiers do to a signature, so that nothing fitted relies on one."""

import cv2
import numpy as np

from sigedge.arrays import Pixels


def worn(grey: Pixels, rng: np.random.Generator) -> Pixels:
    """Each kind of wear by its own chance. The picture keeps its size."""
    for chance, wear in ((0.3, photocopied), (0.15, thickened), (0.25, photographed), (0.3, starved)):
        if rng.random() < chance:
            grey = wear(grey, rng)
    return grey


def photocopied(grey: Pixels, rng: np.random.Generator) -> Pixels:
    smooth = cv2.GaussianBlur(grey, (0, 0), rng.uniform(0.3, 0.9))
    return cv2.threshold(smooth, 0, 255, cv2.THRESH_OTSU)[1]


def thickened(grey: Pixels, rng: np.random.Generator) -> Pixels:
    side = int(rng.choice([3, 5]))
    return cv2.erode(grey, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (side, side)))


def photographed(grey: Pixels, rng: np.random.Generator) -> Pixels:
    scale = rng.uniform(0.45, 1)
    small = cv2.resize(grey, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    lit = (small / np.float32(255)) ** rng.uniform(0.8, 1.2) * rng.uniform(130, 220) + 20
    noisy = cv2.convertScaleAbs(lit + 2 * rng.standard_normal(lit.shape, np.float32))
    return cv2.resize(noisy, grey.shape[::-1])


def starved(grey: Pixels, rng: np.random.Generator) -> Pixels:
    """A ballpoint that skips."""
    supply = rng.uniform(rng.uniform(0.3, 0.9), 1, (grey.shape[0] // 4, grey.shape[1] // 4)).astype(
        np.float32
    )
    paper = np.float32(np.median(grey[::8, ::8]))
    return cv2.convertScaleAbs(paper - (paper - grey) * cv2.resize(supply, grey.shape[::-1]))


def shrunk(grey: Pixels, scale: float, rng: np.random.Generator) -> Pixels:
    """A small JPEG, as an admission form or an old account system keeps."""
    small = cv2.resize(grey, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    file = cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(40, 92))])[1]
    return np.asarray(cv2.imdecode(file, cv2.IMREAD_GRAYSCALE))


def faded(grey: Pixels, rng: np.random.Generator) -> Pixels:
    """Hairlines all but vanish, as a light hand's do in ballpoint."""
    tones = 255 - 255 * (1 - np.arange(256) / 255) ** rng.uniform(1.4, 2.4)
    return cv2.LUT(cv2.GaussianBlur(grey, (0, 0), rng.uniform(0.5, 1.2)), tones.astype(np.uint8))
