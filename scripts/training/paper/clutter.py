"""What lies on paper and is neither handwriting nor plain print. Each is its cover of ink, from 0 to 255."""

import cv2
import numpy as np
import zxingcpp
from numpy.random import Generator
from PIL import Image

from sigedge.arrays import Floats, Pixels
from training.paper.lettering import SIDE, Typeface, plate, trimmed


def clouds(side: int, cells: float, rng: Generator, stretch: float = 1) -> Floats:
    """Smooth noise, of about unit spread."""
    coarse = rng.standard_normal((max(2, int(cells)), max(2, int(cells / stretch))), np.float32)
    return cv2.resize(coarse, (side, side), interpolation=cv2.INTER_CUBIC)


def _cover(shares: Floats) -> Pixels:
    return np.asarray(np.clip(shares, 0, 1) * 255, np.uint8)


def _radii(side: int) -> Floats:
    """From the middle: 1 at the middle of an edge."""
    return np.asarray(np.hypot(*(np.indices((side, side), np.float32) * 2 / side - 1)))


def _ring(rng: Generator, side: int = 320) -> Pixels:
    """Letters round the rim, between circles."""
    (image, pen), size = plate(side), rng.uniform(20, 40)
    face, radius = Typeface(size, rng), side / 2 - 14 - size / 2
    for inset in [3, *(each for each in (10, 22 + size, 28 + size) if rng.random() < 0.55)]:
        pen.ellipse((inset, inset, side - inset, side - inset), None, 255, int(rng.integers(2, 7)))
    angle = rng.uniform(0, 6)
    end = angle + rng.uniform(3, 6.1)
    for letter in face.words(12).upper():
        tile, on_tile = plate(60)
        on_tile.text((30, 30), letter, 255, face.font, "mm")
        tile = tile.rotate(-np.degrees(angle), Image.Resampling.BILINEAR)
        x, y = side / 2 + radius * np.sin(angle) - 30, side / 2 - radius * np.cos(angle) - 30
        image.paste(255, (round(x), round(y)), tile)
        if (angle := angle + (face.font.getlength(letter) + 3) / radius) > end:
            break
    return np.array(image)


def stamp(rng: Generator) -> Pixels:
    """Round, oval or square, and unevenly inked."""
    (image, pen), face = plate(320), Typeface(rng.uniform(22, 44), rng)
    words = "\n".join(face.words(1).upper() for _ in range(rng.integers(1, 4)))
    pen.multiline_text((160, 160), words, 255, face.font, "mm", align="center")
    if is_round := rng.random() < 0.65:
        image = Image.fromarray(np.maximum(_ring(rng), np.asarray(image)))
    else:
        top = int(rng.integers(30, 100))
        pen.rounded_rectangle(
            (4, top, 316, 320 - top), int(rng.integers(30)), None, 255, int(rng.integers(2, 8))
        )
    inking = 1 + rng.uniform(0, 0.4) * clouds(320, 4, rng) + rng.uniform(0, 0.3) * clouds(320, 90, rng)
    cover = _cover(np.asarray(image) / 255 * inking)
    return cv2.resize(cover, (320, int(rng.integers(190, 320)))) if is_round and rng.random() < 0.3 else cover


def _engraving(rng: Generator, side: int) -> Pixels:
    """The dense curls and hatching of a coat of arms."""
    field = clouds(side, rng.uniform(6, 30), rng)
    lines = abs(np.sin(field * rng.uniform(1, 3.5))) < rng.uniform(0.25, 0.6)
    solid = clouds(side, rng.uniform(5, 30), rng) > rng.uniform(0.2, 2)
    hatched = (np.indices((side, side))[0] % rng.integers(5, 10) < 2) & (clouds(side, 4, rng) > 0.5)
    art = lines | solid | hatched
    return _cover(np.where(np.arange(side) < side / 2, art, art[:, ::-1]) if rng.random() < 0.6 else art)


def crest(rng: Generator) -> Pixels:
    side, art = 320, _engraving(rng, 320)
    if (style := rng.integers(3)) == 0:
        return np.asarray(np.maximum(_ring(rng), art * (_radii(side) < rng.uniform(0.45, 0.7))))
    if style == 1:
        ragged = _radii(side) + 0.15 * clouds(side, 7, rng) < 0.8
        return np.asarray(art * (ragged & ragged[:, ::-1]))
    foot = np.linspace(0, np.pi, 15)
    shield = np.array(
        [(40, 10), (280, 10), *zip(160 + 120 * np.cos(foot), 150 + 160 * np.sin(foot) ** 2, strict=True)]
    ).astype(np.int32)
    inside = cv2.fillPoly(np.zeros_like(art), [shield], 1)
    return cv2.polylines(art * inside, [shield], True, 255, int(rng.integers(2, 9)))


def logo(rng: Generator) -> Pixels:
    """Plain geometry, about a monogram."""
    image, pen = plate(240)
    for _ in range(int(rng.integers(1, 4))):
        radius, width, fill = (
            rng.uniform(50, 115),
            int(rng.integers(3, 12)),
            255 if rng.random() < 0.2 else None,
        )
        box = (
            120 - radius,
            120 - radius * (flat := rng.choice([1, 1, 0.5])),
            120 + radius,
            120 + radius * flat,
        )
        if (shape := rng.integers(5)) == 0:
            pen.regular_polygon((120, 120, radius), int(rng.integers(3, 9)), 0, fill, 255, width)
        elif shape == 1:
            points = rng.integers(5, 13) * 2
            turns = np.exp(2j * np.pi * np.arange(points + 1) / points)
            star = 120 + 120j + radius * turns * np.resize([1, rng.uniform(0.4, 0.8)], points + 1)
            pen.line([(each.real, each.imag) for each in star], 255, width)
        elif shape == 2:
            corners = rng.integers(4, 8)
            xs, ys = np.linspace(box[0] + 20, box[2] - 20, corners), np.resize([150, 90], corners)
            pen.line(list(zip(xs, ys, strict=True)), 255, width)
        else:
            pen.ellipse(box, fill, 255, width)
    if rng.random() < 0.6:
        face = Typeface(rng.uniform(50, 130), rng)
        pen.text(
            (120, 120), face.words(1)[:3].upper(), 255 - int(np.asarray(image)[120, 120]), face.font, "mm"
        )
    return trimmed(image)


def photograph(rng: Generator) -> Pixels:
    """A portrait's shapes, in continuous tone, a halftone screen or a dither."""
    side = 320
    tones: Floats = np.full((side, side), rng.uniform(0, 0.6), np.float32)
    parts = [(160, 330, 140, 110), (160, 125, 80, 95), (160, 150, 64, 80)]
    parts += [(135, 135, 12, 6), (185, 135, 12, 6), (160, 195, 24, 5)]
    for x, y, *axes in (np.array(parts) * rng.normal(1, 0.05, (len(parts), 4))).astype(int).tolist():
        cv2.ellipse(tones, (x, y), axes, 0, 0, 360, rng.uniform(0.1, 1), -1)
    tones = cv2.GaussianBlur(tones, (0, 0), rng.uniform(0.6, 4))
    for cells in (5, 14, 40, 110):
        tones = tones + rng.uniform(0, 0.14) * clouds(side, cells, rng)
    y, x = np.indices(tones.shape) * rng.uniform(0.4, 1)
    screens = (None, None, 0.5 + np.sin(x + y) * np.sin(x - y) / 2, 0.5 + 0.3 * clouds(side, 140, rng))
    screen = screens[rng.integers(len(screens))]
    return _cover(tones if screen is None else tones > screen)


def thumbprint(rng: Generator) -> Pixels:
    side = 256
    y, x = np.indices((side, side)) - rng.uniform(90, 160, (2, 1, 1))
    rings = np.hypot(x, y * rng.uniform(0.6, 1) * np.where(y > 0, rng.choice([1, 0.1]), 1))
    phase = (rings + rng.uniform(0, 6) * clouds(side, 5, rng)) * 2 * np.pi / rng.uniform(6, 13)
    for fork in rng.uniform(-100, 100, (rng.integers(12), 2)):
        phase += np.arctan2(y - fork[0], x - fork[1]) * rng.choice([-1, 1])
    ridges = np.sin(phase) + rng.uniform(0, 0.6) * (clouds(side, 5, rng) + clouds(side, 70, rng))
    pad = _radii(side) + 0.05 * clouds(side, 9, rng) < 0.9
    return cv2.resize(_cover((ridges + rng.uniform(0, 0.8)) * pad), (int(rng.integers(170, 230)), side))


def code(rng: Generator) -> Pixels:
    """A barcode, a QR code or a Data Matrix."""
    kinds = zxingcpp.BarcodeFormat
    kind = (kinds.Code128, kinds.Code39, kinds.QRCode, kinds.QRCode, kinds.DataMatrix)[rng.integers(5)]
    figures = "".join(rng.choice(list("0123456789AB"), rng.integers(4, 18)))
    modules = 255 - np.asarray(zxingcpp.create_barcode(figures, kind).to_image())
    size = (320, int(rng.integers(50, 160))) if kind in (kinds.Code128, kinds.Code39) else (200, 200)
    return np.asarray(cv2.resize(modules, size, interpolation=cv2.INTER_AREA))


def dirt(rng: Generator) -> Pixels:
    """A copier's speckle, streaks and blots."""
    grain = clouds(SIDE, rng.uniform(60, 260), rng, rng.choice([1, 1, 2, 6]))
    patches = rng.uniform(0.1, 1.3) * clouds(SIDE, rng.uniform(2, 14), rng, rng.choice([1, 5, 0.2]))
    return _cover(3 * (grain + patches - rng.uniform(0.8, 3.4)))


def edge(rng: Generator) -> Pixels:
    """The ragged edge of a sheet, its shadow, and the holes of a punch or staples."""
    y = np.indices((SIDE, SIDE), np.float32)[0] - SIDE / 2
    y += rng.uniform(0, 4) * clouds(SIDE, 8, rng) + rng.uniform(0, 4) * clouds(SIDE, 110, rng)
    width = np.exp(rng.uniform(0, 4))
    cover = _cover(
        (abs(y) < width * (1 + rng.uniform(0, 0.8) * clouds(SIDE, 6, rng))) * rng.choice([0, 1, 1])
    )
    for _ in range(rng.integers(4)):
        centre, radius = rng.integers(40, SIDE - 40, 2).tolist(), int(rng.integers(4, 30))
        start, thickness = rng.uniform(0, 360), int(rng.choice([-1, -1, 2, 5]))
        cv2.ellipse(cover, centre, (radius, radius), start, 0, rng.choice([180, 360]), 255, thickness)
    return cover


def ruling(rng: Generator) -> Pixels:
    """Ruled or squared paper, signing lines, dotted lines and boxes, all perhaps a little bent."""
    cover = np.zeros((SIDE, SIDE), np.uint8)
    width, pitch = int(rng.integers(1, 6)), int(np.exp(rng.uniform(np.log(28), np.log(400))))
    for y in range(rng.integers(pitch), SIDE, pitch):
        cover[y : y + width, rng.choice([0, 0, 120]) : rng.choice([SIDE, SIDE, 400])] = 255
    if (style := rng.integers(8)) < 2:
        cover = np.maximum(cover, cover.T)
    elif style == 2:
        cover[:, np.arange(SIDE) % rng.integers(8, 20) > rng.integers(2, 8)] = 0
    elif style == 3:
        for x in (150, 150 + rng.integers(7, 16)):
            cover[:, x : x + width] = 255
    elif style == 4:
        cover[:] = 0
        cv2.rectangle(
            cover, rng.integers(20, 200, 2).tolist(), rng.integers(300, 500, 2).tolist(), 255, width
        )
    down, across = np.indices(cover.shape, np.float32)
    bent = cv2.remap(
        cover, across, down + rng.choice([0, 0, 2, 6]).item() * clouds(SIDE, 3, rng), cv2.INTER_LINEAR
    )
    return _cover(bent / 255 * (1 + rng.uniform(0, 0.25) * clouds(SIDE, 60, rng)))


def security_print(rng: Generator) -> Pixels:
    y, x = np.indices((SIDE, SIDE), np.float32)
    waves = rng.uniform(4, 40) * np.sin(x / rng.uniform(10, 60))
    pitch, sharp = rng.uniform(1.5, 6), rng.uniform(0.6, 0.92)
    lines = np.maximum(np.sin((y + waves) / pitch), np.sin((y + rng.choice([-1, 1]) * waves) / pitch))
    return _cover((lines - sharp) * 8)
