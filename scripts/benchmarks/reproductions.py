"""Ways to reproduce a signature, by machine or by hand. Each takes and returns grey pixels."""

from collections.abc import Callable
from typing import TypeAlias

import cv2
import numpy as np
from PIL import Image

from sigedge.arrays import Floats, Mask, Pixels
from training.wear import photocopied, photographed

Reproduction: TypeAlias = Callable[[Pixels, np.random.Generator], Pixels]


def on_a_page(grey: Pixels) -> Pixels:
    """White paper, with room to bend the signature. Every reproduction starts from this."""
    white = cv2.convertScaleAbs(grey, alpha=255 / float(np.quantile(grey, 0.4)))
    left, top, width, height = cv2.boundingRect(_inked(white).view(np.uint8))
    cropped = white[max(top - 4, 0) : top + height + 4, max(left - 4, 0) : left + width + 4]
    return np.pad(cropped, max(width, height) // 5, constant_values=255)


def turned(page: Pixels, rng: np.random.Generator) -> Pixels:
    picture = Image.fromarray(page).rotate(rng.uniform(0, 360), Image.Resampling.BICUBIC, True, fillcolor=255)
    return photographed(np.asarray(picture), rng)


def recopied(page: Pixels, rng: np.random.Generator) -> Pixels:
    """A photocopy of a photocopy of a photocopy."""
    for _ in range(3):
        x, y = _places(page)
        skew = rng.uniform(-0.03, 0.03)
        page = photocopied(_moved(page, skew * y, -skew * x), rng)
    return page


def thickened(page: Pixels, rng: np.random.Generator) -> Pixels:
    side = 2 * round(_length(page) * rng.uniform(0.002, 0.005)) + 1
    return cv2.erode(page, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (side, side)))


def faded(page: Pixels, rng: np.random.Generator) -> Pixels:
    """The edges of the line and its lightest strokes drop out."""
    soft = cv2.GaussianBlur(page, (0, 0), 0.7)
    return cv2.threshold(soft, float(np.quantile(soft[_inked(page)], rng.uniform(0.6, 0.8))), 255, 0)[1]


def shrunk(page: Pixels, rng: np.random.Generator) -> Pixels:
    """A JPEG in which the signature is 140 to 240 pixels long."""
    scale = rng.uniform(140, 240) / _length(page)
    small = cv2.resize(page, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    file = cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, 60])[1]
    return np.asarray(cv2.imdecode(file, cv2.IMREAD_GRAYSCALE))


def trimmed(page: Pixels, rng: np.random.Generator) -> Pixels:
    """A straight cut from any side takes off 5 to 30% of the ink."""
    depth = _along(page, rng.uniform(0, 2 * np.pi))
    return np.where(depth > np.quantile(depth[_inked(page)], rng.uniform(0.7, 0.95)), np.uint8(255), page)


def stretched(page: Pixels, rng: np.random.Generator) -> Pixels:
    """By 8 to 20%, in either direction."""
    amount = rng.choice([-1, 1]) * rng.uniform(0.08, 0.2)
    return _moved(page, amount * _places(page)[0], 0)


def sheared(page: Pixels, rng: np.random.Generator) -> Pixels:
    return _moved(page, rng.choice([-1, 1]) * rng.uniform(0.1, 0.25) * _places(page)[1], 0)


def curled(page: Pixels, rng: np.random.Generator) -> Pixels:
    """As near the spine of a book: the line sags, and one end is foreshortened."""
    x = _places(page)[0]
    bow = x**2 / _length(page)
    return _moved(page, rng.uniform(-0.2, 0.2) * bow, rng.choice([-1, 1]) * rng.uniform(0.1, 0.3) * bow)


def creased(page: Pixels, rng: np.random.Generator) -> Pixels:
    """Two folds at any angle, photographed."""
    shift = np.zeros(page.shape, np.complex64)
    for _ in range(2):
        depth = _along(page, rng.uniform(0, np.pi))
        beyond = np.maximum(depth - np.quantile(depth[_inked(page)], rng.uniform(0.2, 0.8)), 0)
        shift += beyond * np.complex64(rng.uniform(0.06, 0.18) * np.exp(2j * np.pi * rng.random()))
    return photographed(_moved(page, shift.real, shift.imag), rng)


def crumpled(page: Pixels, rng: np.random.Generator) -> Pixels:
    """Smooth waves in both directions, of about 1% of the signature's length."""
    return _moved(page, *_wander(page, rng.uniform(0.005, 0.012), rng.uniform(0.2, 0.4), rng))


def added_to(page: Pixels, rng: np.random.Generator) -> Pixels:
    """One more stroke, through the signature."""
    inked = np.argwhere(_inked(page))[:, ::-1]
    start, bend, end = inked[rng.integers(len(inked))] + rng.normal(0, 0.18 * _length(page), (3, 2))
    t = np.linspace(0, 1, 40)[:, None]
    stroke = (1 - t) ** 2 * start + 2 * t * (1 - t) * bend + t**2 * end
    stroke = stroke.clip(20, np.array(page.shape[::-1]) - 20).astype(np.int32)
    return cv2.polylines(page.copy(), [stroke], False, float(np.median(page[_inked(page)])), 2, cv2.LINE_AA)


def erased(page: Pixels, rng: np.random.Generator) -> Pixels:
    """A round patch, which holds 5 to 20% of the ink, is wiped out."""
    x, y = _places(page)
    inked = _inked(page)
    spot = rng.integers(inked.sum())
    distance = np.hypot(x - x[inked][spot], y - y[inked][spot])
    return np.where(distance < np.quantile(distance[inked], rng.uniform(0.05, 0.2)), np.uint8(255), page)


def traced(page: Pixels, rng: np.random.Generator) -> Pixels:
    """An even line that strays by 0.3 to 0.6% of the length. None of the original's pressure survives."""
    depth = cv2.GaussianBlur(cv2.distanceTransform(_inked(page).view(np.uint8), cv2.DIST_L2, 5), (0, 0), 0.8)
    middle = (depth > 0.3) & (depth >= 0.8 * cv2.dilate(depth, np.ones((3, 3), np.uint8)))
    line = cv2.GaussianBlur(middle.astype(np.float32), (0, 0), rng.uniform(0.9, 1.4))
    drawn = cv2.convertScaleAbs(255 - 220 * np.tanh(4 * line))
    return _moved(drawn, *_wander(page, rng.uniform(0.003, 0.006), rng.uniform(0.05, 0.15), rng))


def cut_and_pasted(page: Pixels, rng: np.random.Generator) -> Pixels:
    """Trimmed, photocopied, and then photographed at any angle."""
    return turned(photocopied(trimmed(page, rng), rng), rng)


REPRODUCTIONS: list[Reproduction] = [
    turned, recopied, thickened, faded, shrunk, trimmed, stretched, sheared, curled, creased, crumpled,
    added_to, erased, cut_and_pasted, traced,
]  # fmt: skip


def _inked(page: Pixels) -> Mask:
    return np.asarray(cv2.threshold(page, 0, 255, cv2.THRESH_OTSU)[1] == 0)


def _length(page: Pixels) -> int:
    return max(cv2.boundingRect(_inked(page).view(np.uint8))[2:])


def _places(page: Pixels) -> tuple[Floats, Floats]:
    """Each pixel's x and y, from the middle of the page."""
    y, x = np.indices(page.shape, np.float32)
    return x - page.shape[1] / 2, y - page.shape[0] / 2


def _along(page: Pixels, angle: float) -> Floats:
    x, y = _places(page)
    return x * float(np.cos(angle)) + y * float(np.sin(angle))


def _wander(page: Pixels, size: float, reach: float, rng: np.random.Generator) -> list[Floats]:
    """Two smooth random fields. Their size, and how far apart two values are unrelated, are in lengths."""
    length = _length(page)
    knots = rng.normal(0, size * length, (2, *(2 + int(side / (reach * length)) for side in page.shape)))
    return [cv2.resize(each, page.shape[::-1], interpolation=cv2.INTER_CUBIC) for each in knots]


def _moved(page: Pixels, across: Floats | float, down: Floats | float) -> Pixels:
    y, x = np.indices(page.shape, np.float32)
    columns, rows = np.asarray(x + across, np.float32), np.asarray(y + down, np.float32)
    return cv2.remap(page, columns, rows, cv2.INTER_LINEAR, borderValue=255)
