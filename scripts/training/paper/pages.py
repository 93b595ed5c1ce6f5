"""Patches of paper that never existed: handwriting among clutter, as a scanner or a camera would give it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from sigedge.arrays import Floats, Pixels
from sigedge.imaging.ink import INK_LEVEL, Ink
from training.paper import clutter, lettering

PATCH = 192  # pixels, as the filter sees it
_FINE = 2 * PATCH  # as it is drawn
_HAND_SIDE = 480


@dataclass(frozen=True)
class Kind:
    draw: Callable[[Generator], Pixels]
    count: int  # that are drawn beforehand
    chance: float  # of being in a patch
    zooms: tuple[float, float]
    is_faint: bool = False  # usually


KINDS = [
    Kind(lettering.paragraph, 700, 0.22, (0.5, 2.4)),
    Kind(lettering.caption, 900, 0.34, (0.5, 3.6)),
    Kind(lettering.heading, 700, 0.16, (0.35, 2)),
    Kind(lettering.table, 120, 0.06, (0.6, 2)),
    Kind(clutter.stamp, 400, 0.16, (0.5, 2.2)),
    Kind(clutter.crest, 400, 0.1, (0.3, 1.6)),
    Kind(clutter.logo, 400, 0.1, (0.2, 1.8)),
    Kind(clutter.photograph, 150, 0.05, (0.5, 2)),
    Kind(clutter.thumbprint, 150, 0.05, (0.5, 2.4)),
    Kind(clutter.code, 100, 0.05, (0.4, 2)),
    Kind(clutter.dirt, 200, 0.2, (0.7, 2)),
    Kind(clutter.edge, 200, 0.12, (0.6, 2)),
    Kind(clutter.ruling, 400, 0.42, (0.75, 2.2)),
    Kind(clutter.security_print, 60, 0.04, (0.75, 2), is_faint=True),
    Kind(lettering.paragraph, 30, 0.03, (0.8, 2.4), is_faint=True),  # shows through from the other side
]


class Pages:
    def __init__(self, hands: Sequence[Ink], rng: Generator, share: float = 1) -> None:
        self._rng, self._hands = rng, [_cover_of(ink) for ink in hands]
        self._drawn = [[kind.draw(rng) for _ in range(1 + int(share * kind.count))] for kind in KINDS]
        self._noise = rng.standard_normal((2 * _FINE, 2 * _FINE), np.float32)

    def patch(self) -> tuple[Floats, Floats, Floats]:
        """Its darkness; and at half that size, the share of its ink that is handwriting, and the ink."""
        rng = self._rng
        turn = rng.choice(
            [rng.normal(0, 2), 90.0 * int(rng.integers(4)), rng.uniform(0, 360)], p=[0.78, 0.12, 0.1]
        )
        is_bilevel = rng.random() < 0.45
        written = self._handwriting(turn) if rng.random() < 0.75 else np.zeros((_FINE, _FINE), np.float32)
        printed = self._clutter(turn, is_bilevel, at_least=int(not written.any()))
        level = 1 if is_bilevel or rng.random() < 0.5 else rng.uniform(0.25, 1)
        darkness = 1 - (1 - level * written) * (1 - printed)
        darkness = self._photocopied(darkness) if is_bilevel else self._photographed(darkness, level)
        # Ink spreads, so each pixel goes to whichever lies nearer. Under a stroke, print counts for nothing.
        near_written, near_printed = (cv2.blur(layer, (3, 3)) for layer in (written, printed))
        is_written = (written > 0.3) | (near_written * level > near_printed + 0.02)
        inked = np.minimum(
            np.maximum(darkness - np.median(darkness[::9, ::9]) / 2 - 0.08 * level, 0) * (2 / level), 1
        )
        amount, own = (_shrunk(layer, PATCH // 2) for layer in (inked, inked * is_written))
        seen = _shrunk(darkness, PATCH) * _between(rng, 0.75, 1.7) / (level if rng.random() < 0.4 else 1)
        return np.minimum(seen, 1.5), own / (amount + 1e-4), np.minimum(3 * amount, 1)

    def _handwriting(self, turn: float) -> Floats:
        rng = self._rng
        cover, pen_width = self._hands[rng.integers(len(self._hands))]
        zoom = _between(rng, 120, 950) / _HAND_SIDE
        # From a fine nib to a felt pen, but never so fine that it would vanish.
        wanted = np.clip(_between(rng, 2.2, 9) if rng.random() < 0.6 else pen_width, 1.5 / zoom, 14 / zoom)
        if (extra := round(wanted - pen_width)) > 0:
            cover = cv2.dilate(cover, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (extra + 1, extra + 1)))
        elif extra < -1:
            cover = cv2.erode(cover, np.ones((2, 2), np.uint8))
        slant = rng.choice([0, rng.normal(0.25, 0.25)])
        placed = self._placed(cover, zoom, turn + rng.normal(0, 6), slant, _between(rng, 0.75, 1.25))
        if rng.random() < 0.25:  # a pen that skips
            placed *= (1 + 0.35 * cv2.resize(self._grain(int(rng.integers(60, 250))), placed.shape)).clip(
                0, 1
            )
        return placed

    def _clutter(self, turn: float, is_bilevel: bool, at_least: int) -> Floats:
        rng, chances = self._rng, np.array([kind.chance for kind in KINDS])
        printed: Floats = np.zeros((_FINE, _FINE), np.float32)
        count = min(max(rng.poisson(1.35), at_least), 3)
        for number in rng.choice(len(KINDS), count, p=chances / chances.sum()):
            kind, drawn = KINDS[number], self._drawn[number]
            askew = rng.normal(
                0, 14 if kind.draw in (clutter.stamp, clutter.thumbprint, clutter.ruling) else 1
            )
            askew = askew * (rng.random() < 0.5) + (90 * rng.integers(2) if kind.draw is clutter.edge else 0)
            cover = drawn[rng.integers(len(drawn))]
            layer = self._placed(cover, _between(rng, *kind.zooms), turn + askew, 0, _between(rng, 0.85, 1.2))
            if kind.is_faint:
                layer *= rng.uniform(0.1, 0.4)
            elif not is_bilevel and rng.random() < 0.5:
                layer *= rng.uniform(0.2, 1)
            if kind.draw in (clutter.photograph, clutter.crest, clutter.code, lettering.heading):
                layer = _without_solids(layer, int(_between(rng, 24, 140)))
            printed = cv2.max(printed, layer)
        return printed

    def _placed(self, cover: Pixels, zoom: float, turn: float, slant: float, tallness: float) -> Floats:
        if zoom < 0.7:
            cover = cv2.GaussianBlur(cover, (0, 0), 0.35 / zoom)
        size = np.array(cover.shape[::-1])
        linear = cv2.getRotationMatrix2D((0, 0), turn, zoom)[:, :2] @ [[1, -slant], [0, tallness]]
        anchor, place = size * self._rng.uniform(0.25, 0.75, 2), _FINE * self._rng.uniform(0.2, 0.8, 2)
        view = np.column_stack([linear, place - linear @ anchor])
        return cv2.warpAffine(cover, view, (_FINE, _FINE)) * np.float32(1 / 255)

    def _grain(self, side: int = _FINE) -> Floats:
        top, left = self._rng.integers(_FINE, size=2)
        return self._noise[top : top + side, left : left + side]

    def _photocopied(self, darkness: Floats) -> Floats:
        """Black and white, from starved and broken to clogged."""
        rng = self._rng
        side = int(_FINE * rng.choice([1, 1, 0.75, 0.55]))
        soft = cv2.GaussianBlur(_shrunk(darkness, side), (0, 0), rng.uniform(0.4, 1.3))
        rough = cv2.GaussianBlur(self._grain(side), (3, 3), 0.7) * rng.uniform(0, 0.45)
        black = soft * (1 + rough) > rng.uniform(0.14, 0.6) * min(float(soft.max()) + 0.1, 1)
        return cv2.resize(black.astype(np.float32), (_FINE, _FINE))

    def _photographed(self, darkness: Floats, level: float) -> Floats:
        rng = self._rng
        soft: Floats = cv2.GaussianBlur(darkness, (0, 0), _between(rng, 0.4, 2.8))
        grain = cv2.resize(self._grain(int(rng.integers(70, _FINE))), soft.shape) + 1
        soft += grain * level * _between(rng, 0.005, 0.09)
        if rng.random() < 0.3:  # mottled paper, in poor light
            mottling = cv2.resize(self._grain(int(_between(rng, 8, 70))), soft.shape) + 1.5
            soft += mottling * level * rng.uniform(0, 0.06)
        if rng.random() < 0.3:
            quality = [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(12, 70))]
            file = cv2.imencode(".jpg", (_shrunk(soft, PATCH).clip(0, 1) * 200).astype(np.uint8), quality)[1]
            soft = cv2.resize(np.asarray(cv2.imdecode(file, cv2.IMREAD_GRAYSCALE)), soft.shape) / np.float32(
                200
            )
        return soft.clip(0, 1)


def _cover_of(ink: Ink) -> tuple[Pixels, float]:
    """At one size, and with the width of its pen."""
    zoom = _HAND_SIDE / max(*ink.pixels.shape, 1.7 * ink.pixels.size**0.5)
    manner = cv2.INTER_AREA if zoom < 1 else cv2.INTER_CUBIC
    pixels = np.pad(cv2.resize(ink.pixels, None, fx=zoom, fy=zoom, interpolation=manner), 8)
    return cv2.convertScaleAbs(pixels, alpha=235 / INK_LEVEL), ink.pen_width * zoom


def _without_solids(layer: Floats, reach: int) -> Floats:
    """Clean-up takes a wide dark area for dim paper, and leaves only its finer parts."""
    paper = 1 - cv2.morphologyEx(_shrunk(layer, _FINE // 4), cv2.MORPH_OPEN, np.ones((reach // 4,) * 2))
    paper = cv2.resize(paper, layer.shape)
    return np.asarray(((paper - 1 + layer) / (paper + 0.02)).clip(0, 1))


def _shrunk(layer: Floats, side: int) -> Floats:
    return cv2.resize(layer, (side, side), interpolation=cv2.INTER_AREA)


def _between(rng: Generator, least: float, most: float) -> float:
    return float(np.exp(rng.uniform(np.log(least), np.log(most))))
