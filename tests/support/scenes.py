"""Signatures as they reach a counter, simulated. Each scene takes a clean picture and returns pixels."""

from collections.abc import Callable

import cv2
import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw, ImageFont

from sigedge.arrays import Floats, Pixels
from sigedge.imaging.page import rectangle

Scene = Callable[[Pixels, Generator], Pixels]

FONTS = ["NotoSans-Regular.ttf", "NotoSans-Bold.ttf", "NotoSerif-Regular.ttf", "NotoSansDisplay-Regular.ttf"]
CAPTIONS = [
    "Signature of account holder",
    "AUTHORISED SIGNATORY",
    "Please sign above",
    "Candidate's signature",
]
PROSE = "I declare that the details given above are correct and that the bank may rely on them in full"
BLUE, BLACK, RED, VIOLET = (0.1, 0.2, 0.65), (0.08, 0.08, 0.1), (0.85, 0.2, 0.25), (0.5, 0.25, 0.75)
SLIP = (1300, 800)


def cropped(signature: Pixels) -> Pixels:
    left, top, width, height = cv2.boundingRect((signature < 0.75 * np.median(signature)).view(np.uint8))
    return signature[max(top - 4, 0) : top + height + 4, max(left - 4, 0) : left + width + 4]


def cover_of(signature: Pixels, width: float, height: float) -> Floats:
    """How much ink, from 0 to 1, with the signature scaled to fit."""
    scale = min(width / signature.shape[1], height / signature.shape[0])
    method = cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
    fitted = cv2.resize(signature, None, fx=scale, fy=scale, interpolation=method)
    cover = (0.97 - fitted / np.float32(np.percentile(fitted, 70))).clip(0, 1)
    return np.asarray(np.minimum(cover * 0.95 / np.percentile(cover[cover > 0.05], 95), 1), np.float32)


def inked(
    paper: Floats, cover: Floats, colour: tuple[float, ...], centre: tuple[float, float] | None = None
) -> Floats:
    """Paper, as RGB from 0 to 1, under a layer of ink."""
    x, y = centre or (paper.shape[1] / 2, paper.shape[0] / 2)
    shift = np.array([[1, 0, x - cover.shape[1] / 2], [0, 1, y - cover.shape[0] / 2]]).round()
    cover = cv2.warpAffine(cover, shift, paper.shape[1::-1])
    return paper * (1 - cover[..., None] * (1 - np.array(colour, np.float32)))


def blank(size: tuple[int, int] = SLIP) -> Floats:
    return np.ones((size[1], size[0], 3), np.float32)


def signed(paper: Floats, signature: Pixels, colour: tuple[float, ...] = BLACK) -> Floats:
    return inked(paper, cover_of(signature, 680, 340), colour)


def printed(draw: Callable[[ImageDraw.ImageDraw], object]) -> Floats:
    """The cover of whatever is drawn, in white, on a slip."""
    plate = Image.new("L", SLIP)
    draw(ImageDraw.Draw(plate))
    return np.asarray(plate, np.float32) / 255


def text(words: str, place: tuple[float, float], rng: Generator, size: int = 28) -> Floats:
    font = ImageFont.truetype(FONTS[rng.integers(len(FONTS))], size)
    return printed(lambda pen: pen.multiline_text(place, words, 255, font, "mm", size // 2))


def scanned(paper: Floats, rng: Generator, grain: float = 2) -> Pixels:
    """Slightly soft and noisy, and saved as a JPEG."""
    noise = grain * rng.standard_normal((*paper.shape[:2], 1), np.float32)
    pixels = (cv2.GaussianBlur(paper, (0, 0), 0.7) * 240 + noise).clip(0, 255).astype(np.uint8)
    file = cv2.imencode(".jpg", pixels[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, 85])[1]
    return np.ascontiguousarray(np.asarray(cv2.imdecode(file, cv2.IMREAD_COLOR))[..., ::-1])


def clouds(size: tuple[int, int], cells: tuple[int, int], rng: Generator) -> Floats:
    return cv2.resize(rng.standard_normal(cells[::-1], np.float32), size, interpolation=cv2.INTER_CUBIC)


def askew(paper: Floats, rng: Generator, curl: float = 0) -> Floats:
    """Turned a little, and bent by up to `curl` pixels."""
    y, x = np.indices(paper.shape[:2], np.float32)
    bend = curl * np.sin(x / 400 + np.float32(rng.uniform(0, 6)))
    turn = np.float32(rng.uniform(-0.04, 0.04))
    return cv2.remap(
        paper, x - turn * (y - y.mean()), y + turn * (x - x.mean()) + bend, 1, borderValue=(1, 1, 1)
    )


def photographed(paper: Floats, rng: Generator, hand: bool = False) -> Pixels:
    """On a wooden desk, seen from one side, under a lamp."""
    height, width = paper.shape[:2]
    size = (int(1.3 * width), int(1.4 * height))
    tilt = rng.uniform(-0.07, 0.07, (4, 2)) + np.array([0.15, 0.2])
    view = cv2.getPerspectiveTransform(
        rectangle(width, height), (rectangle(width, height) + tilt * (width, height)).astype(np.float32)
    )
    wood = rng.uniform(0.25, 0.7) * (1 + 0.12 * clouds(size, (8, 220), rng))
    desk = wood[..., None] * np.array([1, 0.72, 0.48], np.float32)
    seen = cv2.warpPerspective(paper, view, size, desk, borderMode=cv2.BORDER_TRANSPARENT)
    for finger in range(4 * hand):
        y = int(size[1] * 0.6) + 85 * finger
        for thickness, skin in ((92, (0.35, 0.22, 0.18)), (80, (0.78, 0.56, 0.45))):
            cv2.line(seen, (0, y + 120), (int(size[0] * 0.2) - 15 * finger, y), skin, thickness)
    light = (0.8 + 0.08 * clouds(size, (3, 3), rng))[..., None] * np.array([1, 0.95, 0.85], np.float32)
    return scanned(seen * light, rng, 3)


def plain(signature: Pixels, rng: Generator) -> Pixels:
    return scanned(signed(blank(), signature), rng)


def desk(signature: Pixels, rng: Generator) -> Pixels:
    return photographed(signed(blank(), signature, BLUE), rng)


def hand(signature: Pixels, rng: Generator) -> Pixels:
    return photographed(signed(blank(), signature, BLUE), rng, hand=True)


def hard_shadow(signature: Pixels, rng: Generator) -> Pixels:
    shade = cv2.GaussianBlur((clouds(SLIP, (3, 2), rng) > 0).astype(np.float32), (0, 0), 3)
    return scanned(signed(blank(), signature) * (1 - 0.45 * shade[..., None]), rng)


def grid(signature: Pixels, rng: Generator) -> Pixels:
    pitch, tone = rng.integers(35, 60), rng.uniform(0.4, 0.75)
    y, x = np.indices(SLIP[::-1])
    lines = ((x % pitch < 2) | (y % pitch < 2)).astype(np.float32)
    return scanned(askew(signed(inked(blank(), lines, (tone,) * 3), signature), rng), rng)


def curled_rules(signature: Pixels, rng: Generator) -> Pixels:
    lines = (np.indices(SLIP[::-1])[0] % rng.integers(60, 90) < 3).astype(np.float32)
    return scanned(askew(signed(inked(blank(), lines, (0.3,) * 3), signature), rng, curl=4), rng)


def touching_caption(signature: Pixels, rng: Generator) -> Pixels:
    """A signing line through the lower strokes, with its caption just below."""
    y = 400 + 0.2 * len(cover_of(signature, 680, 340))
    line = printed(lambda pen: pen.line((250, y, 1050, y), 255, 3))
    caption = text(rng.choice(CAPTIONS), (650, y + 28), rng)
    return scanned(askew(signed(inked(blank(), line + caption, BLACK), signature), rng), rng)


def dotted_line(signature: Pixels, rng: Generator) -> Pixels:
    return scanned(
        askew(signed(inked(blank(), text("." * 90, (650, 440), rng, 32), BLACK), signature), rng), rng
    )


def form(rng: Generator) -> Floats:
    box = printed(lambda pen: pen.rectangle((270, 220, 1030, 580), None, 255, 3))
    words = text("WITHDRAWAL SLIP", (650, 60), rng, 44) + text(PROSE, (650, 150), rng, 22)
    return inked(blank(), box + words + text(rng.choice(CAPTIONS), (650, 620), rng), BLACK)


def form_on_desk(signature: Pixels, rng: Generator) -> Pixels:
    return photographed(signed(form(rng), signature, BLUE), rng)


def pencil_on_form(signature: Pixels, rng: Generator) -> Pixels:
    return scanned(askew(signed(form(rng), signature, (0.65,) * 3), rng), rng)


def stamp(signature: Pixels, rng: Generator) -> Pixels:
    x, y = 650 + rng.uniform(-220, 220), 400 + rng.uniform(-80, 80)
    shape = rng.choice(["ellipse", "rectangle"])
    border = printed(lambda pen: getattr(pen, shape)((x - 170, y - 130, x + 170, y + 130), None, 255, 6))
    cover = (border + text("RECEIVED\nBranch 014", (x, y), rng, 42)) * (
        0.8 + 0.1 * clouds(SLIP, (60, 40), rng)
    )
    pen, pad = [(BLUE, RED), (BLACK, VIOLET), (BLACK, BLUE), (BLACK, RED)][rng.integers(4)]
    return scanned(signed(inked(blank(), cover.clip(0, 1), pad), signature, pen), rng)


def show_through(signature: Pixels, rng: Generator) -> Pixels:
    back = cv2.GaussianBlur(text("\n".join([PROSE] * 16), (650, 400), rng, 32)[:, ::-1], (0, 0), 1.3)
    return scanned(signed(inked(blank(), back, (0.65,) * 3), signature), rng)


def patterned(signature: Pixels, rng: Generator) -> Pixels:
    y, x = np.indices(SLIP[::-1], np.float32)
    waves = (np.sin((y + 14 * np.sin(x / 25)) / rng.uniform(2, 4)) > 0.8).astype(np.float32)
    return scanned(
        signed(inked(blank() * np.array([0.8, 0.93, 0.85], np.float32), waves, (0.72,) * 3), signature), rng
    )


def chalk(signature: Pixels, rng: Generator) -> Pixels:
    return scanned(1.1 - signed(blank(), signature), rng)


SCENES: list[Scene] = [
    plain, desk, hand, hard_shadow, grid, curled_rules, touching_caption, dotted_line,
    form_on_desk, pencil_on_form, stamp, show_through, patterned, chalk,
]  # fmt: skip
