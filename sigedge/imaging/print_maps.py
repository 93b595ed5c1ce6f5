"""Find a form in a picture by where its print lies, without reading any of it.

This is several times quicker than landmarks, and needs no legible print, but most of the form must be in
view. A search over scales and quarter turns is refined by inverse compositional alignment (Baker and
Matthews, 2004).
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np

from sigedge.arrays import Floats, Pixels
from sigedge.imaging.alignment import scaling
from sigedge.imaging.marks import pieces
from sigedge.imaging.page import page_in
from sigedge.imaging.tone import darkness_of, grain_of, quickly_reduced, shrunk

_SAME_FORM, _BEYOND_DOUBT = 0.62, 0.78  # likenesses
_SIDE = 1000  # pixels, at which a picture is looked at
_LEVELS = (90, 180, 360, 720)  # pixels along the form's print, from the search to the last refinement
_NEAR_SCALES, _FAR_SCALES = 1.06 ** np.arange(-2, 2), 1.06 ** np.r_[-16:-2, 2:5]
_TRIED = 2  # of the places that a search finds
_FEWEST_MARKS = 25  # a picture with fewer is a signature alone
_POINTS = 3000
_MOST_STRETCH = 1.3
_SLIDE, _BANDS = 12, 48  # pixels that an end of the form may be out, and the strips that it is tried in
_TOLERANCES = np.geomspace(2.5, 0.5, 16)  # of errors, step by step: at first, distant print must pull too
_UNDER_SIGNATURES = 0.3  # the weight of print that a signature may cover


class FormFit(NamedTuple):
    likeness: float  # up to 1
    view: Floats  # the homography from the form to the picture, both at full size

    @property
    def is_close(self) -> bool:
        return self.likeness > _BEYOND_DOUBT


class PrintMap:
    """The marks in a picture, turned square to its edges and cropped to them."""

    def __init__(self, darkness: Pixels, to_picture: Floats) -> None:
        darkness = cv2.subtract(darkness, max(grain_of(darkness), 6))  # type: ignore[call-overload]
        y, x = np.nonzero(is_marked := darkness > max(darkness.max() // 5, 8))
        self.marks = int(pieces(is_marked).max()) if len(x) > 200 else 0
        places = (x + 1j * y)[:: len(x) // _POINTS + 1] if len(x) else np.zeros(1, complex)
        turn = np.exp(1j * skew_of(places))
        level = places / turn
        (left, top), (right, bottom) = np.percentile([level.real, level.imag], [0.2, 99.8], axis=1)
        self.extent = max(right - left, bottom - top, 1)
        margin = self.extent / 25
        start = complex(left - margin, top - margin) * turn
        to_darkness = np.array(
            [[turn.real, -turn.imag, start.real], [turn.imag, turn.real, start.imag], [0, 0, 1]]
        )
        size = round(right - left + 2 * margin) + 1, round(bottom - top + 2 * margin) + 1
        self.darkness = cv2.warpAffine(darkness, to_darkness[:2], size, flags=cv2.WARP_INVERSE_MAP | 1)
        self.to_picture: Floats = to_picture @ to_darkness
        self._shown: dict[int, tuple[Floats, Floats]] = {}

    @classmethod
    def of(cls, grey: Pixels) -> "PrintMap":
        small = quickly_reduced(grey, _SIDE)
        return cls(darkness_of(small), scaling(grey.shape[1] / small.shape[1]))

    @classmethod
    def of_page(cls, grey: Pixels) -> "PrintMap | None":
        """Without the desk, and laid flat. None where the picture shows nothing but the page."""
        if not (found := page_in(grey, _SIDE)):
            return None
        page, on_page, to_picture = found
        return cls(darkness_of(page) * on_page, to_picture)

    def at(self, scale: float) -> tuple[Floats, Floats]:
        """Where there is more print than around, at about this scale, and the homography to that."""
        step = round(12 * np.log2(scale))
        if step not in self._shown:
            size = np.maximum(np.multiply(self.darkness.shape[::-1], 2 ** (step / 12)).round(), 2).astype(int)
            small = shrunk(self.darkness, size.tolist()).astype(np.float32)
            # The root lets a hairline count beside a bold heading.
            weight = cv2.sqrt(cv2.GaussianBlur(small, (0, 0), 1.1) + 2)
            across, down = size / self.darkness.shape[::-1]
            to_level = np.array([[across, 0, (across - 1) / 2], [0, down, (down - 1) / 2], [0, 0, 1]])
            self._shown[step] = weight - cv2.blur(weight, (11, 11)), to_level
        return self._shown[step]


class SeenPrint:
    """One picture, which may be tried against many forms."""

    def __init__(self, grey: Pixels) -> None:
        self.grey = grey

    def maps(self) -> Iterator[PrintMap]:
        """A dark border or a tinted panel can pass for the edge of the page, so the whole is tried too."""
        if self._page:
            yield self._page
        yield self._whole

    @cached_property
    def _page(self) -> PrintMap | None:
        return PrintMap.of_page(self.grey)

    @cached_property
    def _whole(self) -> PrintMap:
        return PrintMap.of(self.grey)


class FormPrint:
    """A form's print. Unless it `is_sharp`, its words may have been replaced by bars.

    `signed` has the corners of each area where it is signed.
    """

    def __init__(self, grey: Pixels, signed: Floats, *, is_sharp: bool) -> None:
        self._map = PrintMap.of(grey)
        areas = cv2.perspectiveTransform(signed, np.linalg.inv(self._map.to_picture))
        self._levels = [
            _Level.of(*self._map.at(side / self._map.extent), areas) for side in _LEVELS[: 3 + is_sharp]
        ]

    def find(self, seen: SeenPrint, *, is_expected: bool) -> FormFit | None:
        """None if it is another form. One that `is_expected` is sought longer, and less is asked of it."""
        best, least = None, _SAME_FORM if is_expected else _BEYOND_DOUBT
        sweeps = (_NEAR_SCALES, _FAR_SCALES) if is_expected else (_NEAR_SCALES,)
        for each, scales in ((each, scales) for scales in sweeps for each in seen.maps()):
            starts = (
                []
                if each.marks < (1 if is_expected else _FEWEST_MARKS)
                else self._searched(each, scales, is_expected)
            )
            for turns, start in starts:
                if best and best[0] > _BEYOND_DOUBT and best[3] == turns:
                    continue
                likeness, view = self._refined(each, start, least)
                # Where a form looks the same either way up, the first that was tried stands.
                if likeness > (best[0] + 0.02 if best else least):
                    best = likeness, view, each, turns
            if best and best[0] > _BEYOND_DOUBT:
                break
        if not best:
            return None
        likeness, view, each, _ = best
        for level in self._levels[3:]:
            view = level.aligned(each, view)[1]
        return FormFit(likeness, each.to_picture @ view @ np.linalg.inv(self._map.to_picture))

    def _searched(self, seen: PrintMap, scales: Floats, is_expected: bool) -> list[tuple[int, Floats]]:
        """The likeliest views from this map to that, upright ones first. At a scale of 1 it fills that."""
        found, coarsest = [], self._levels[0]
        for turns in (0, 2, 1, 3):
            form = np.ascontiguousarray(np.rot90(coarsest.print_, turns))
            least, filling = sorted(np.divide(form.shape, seen.darkness.shape))
            for scale in scales if is_expected or filling < 1.5 * least else ():
                print_, to_level = seen.at(filling / scale)
                if print_.size < 12 * form.size:
                    pad = 8 + max(0, *np.subtract(form.shape, print_.shape)) // 2
                    fits = cv2.matchTemplate(np.pad(print_.clip(-1, 1), pad), form, cv2.TM_CCORR)
                    _, fit, _, (x, y) = cv2.minMaxLoc(fits)
                    shift = np.array([[1, 0, x - pad], [0, 1, y - pad], [0, 0, 1]])
                    view = shift @ _turning(coarsest.print_.shape, turns) @ coarsest.to_level
                    found.append((fit, turns, np.linalg.inv(to_level) @ view))
        found.sort(key=lambda each: -each[0])
        leading = [each for each in found[: _TRIED + 2 * is_expected] if each[0] > 0.75 * found[0][0]]
        return [(turns, view) for _, turns, view in sorted(leading, key=lambda each: each[1])]

    def _refined(self, seen: PrintMap, start: Floats, least: float) -> tuple[float, Floats]:
        view, likeness = start, 0.0
        for level, share in zip(self._levels, (0.45, 0.75, 1), strict=False):
            likeness, view = level.aligned(seen, view, may_stretch=level is self._levels[1])
            if likeness < share * least or _stretch(view, self._map.darkness.shape) > _MOST_STRETCH:
                return 0, view
        return likeness, view


@dataclass(frozen=True)
class _Level:
    """Points on and beside a form's print, at one size. What is filled in elsewhere counts for nothing."""

    print_: Floats
    to_level: Floats
    to_unit: Floats  # from the map to coordinates of about -1 to 1
    places: Floats  # in those, homogeneous
    values: Floats
    trust: Floats
    slopes: Floats  # of each value, with each of a homography's eight numbers

    @classmethod
    def of(cls, print_: Floats, to_level: Floats, signed: Floats) -> "_Level":
        trust = np.ones_like(print_)
        for corners in cv2.perspectiveTransform(signed, to_level).round().astype(np.int32):
            cv2.fillConvexPoly(trust, corners, _UNDER_SIGNATURES)
        half = max(print_.shape) / 2
        y, x = np.nonzero(cv2.dilate(print_, np.ones((7, 7), np.uint8)) > 0.15 * print_.max())
        y, x = (each[np.random.default_rng(0).permutation(len(each))[:_POINTS]] for each in (y, x))
        across, down = (half * cv2.Sobel(print_, -1, dx, 1 - dx, scale=1 / 8)[y, x] for dx in (1, 0))
        to_unit = np.array([[1, 0, -print_.shape[1] / 2], [0, 1, -print_.shape[0] / 2], [0, 0, half]]) / half
        places = u, v, _ = to_unit @ [x, y, np.ones_like(x)]
        outward = across * u + down * v
        slopes = [across * u, across * v, across, down * u, down * v, down, -outward * u, -outward * v]
        return cls(print_, to_level, to_unit @ to_level, places, print_[y, x], trust[y, x], np.array(slopes))

    def aligned(self, seen: PrintMap, view: Floats, *, may_stretch: bool = False) -> tuple[float, Floats]:
        """The likeness, and a better view."""
        from_unit = view @ np.linalg.inv(self.to_unit)
        corners = cv2.perspectiveTransform(np.array([[[-0.1, 0], [0.1, 0], [0, 0.1], [0, -0.1]]]), from_unit)[
            0
        ]
        span = np.hypot(*(corners[::2] - corners[1::2]).T).mean()
        if not (len(self.values) and 1 < span < seen.extent):
            return 0, view
        print_, to_level = seen.at(0.1 * max(self.print_.shape) / span)
        warp, is_print = to_level @ from_unit, self.values > 0.15 * self.values.max()
        share = (self.trust * is_print) / (self.trust @ is_print)
        typical = self.values @ share
        for axis in (0, 1) if may_stretch else ():
            warp = warp @ self._stretch_along(axis, print_, warp)
        for tolerance in _TOLERANCES:
            x, y, depth = warp @ self.places
            x, y = ((each / depth).astype(np.float32)[None] for each in (x, y))
            found = cv2.remap(print_, x, y, cv2.INTER_LINEAR)[0]
            # Writing beside the print may be much heavier than the print.
            found *= typical / max(np.abs(found) @ share, 1e-6)
            errors = (found - self.values).clip(-1.5 * typical, 1.5 * typical)
            weighted = self.slopes * self.trust / (1 + (errors / (tolerance * typical)) ** 2)
            normal = weighted @ self.slopes.T
            step = np.linalg.solve(normal + (1e-4 * normal.trace() / 8 + 1e-9) * np.eye(8), weighted @ errors)
            warp = warp @ np.linalg.inv(np.eye(3) + np.append(1.4 * step.clip(-0.1, 0.1), 0).reshape(3, 3))
            if abs(step).max() * max(self.print_.shape) < 0.06 / tolerance:
                break
        found, values = np.sqrt(self.trust) * [self.values + errors, self.values]
        likeness = float(found @ values / max(np.linalg.norm(found) * np.linalg.norm(values), 1e-6))
        return likeness, np.linalg.inv(to_level) @ warp @ self.to_unit

    def _stretch_along(self, axis: int, print_: Floats, warp: Floats) -> Floats:
        """Along its rules a form slides freely, and small steps end on the wrong one of two neighbours.

        So every shift of its one end is tried with every shift of the other.
        """
        pixel, shifts = 2 / max(self.print_.shape), np.arange(-_SLIDE, _SLIDE + 1)
        step = np.eye(3)[axis] * pixel
        x, y, depth = np.moveaxis(warp @ (self.places + shifts[:, None, None] * step[:, None]), 1, 0)
        found = cv2.remap(print_, (x / depth).astype(np.float32), (y / depth).astype(np.float32), 1)
        bands = ((self.places[axis] + 1) / 2 * _BANDS).astype(int).clip(0, _BANDS - 1)
        fits = found.clip(-1, 1) * self.values @ np.eye(_BANDS, dtype=np.float32)[bands]
        middles = (np.arange(_BANDS) + 0.5) / _BANDS
        first, last = (each.reshape(-1, 1) for each in np.meshgrid(shifts, shifts))
        lines = (first + (last - first) * middles).round().astype(int) + _SLIDE
        totals = fits[lines, np.arange(_BANDS)].sum(axis=1) * (1 - 0.001 * (abs(first) + abs(last))[:, 0])
        start, end = first[totals.argmax(), 0] * pixel, last[totals.argmax(), 0] * pixel
        stretch = np.eye(3)
        stretch[axis, [axis, 2]] += (end - start) / 2, (end + start) / 2
        return stretch


def skew_of(places: Floats) -> float:
    """The angle, within an eighth of a turn, at which these places (x + iy) lie most in rows and columns."""

    def sharpest(angles: Floats, some: Floats) -> float:
        level = some * np.exp(-1j * angles).astype(np.complex64)[:, None]
        bands = (np.stack([level.real, level.imag]) / 2 + reach).astype(np.int32)
        bands += 2 * reach * np.arange(len(angles) * 2, dtype=np.int32).reshape(2, -1, 1)
        counts = np.bincount(bands.ravel(), minlength=4 * reach * len(angles)).reshape(2, len(angles), -1)
        return float(angles[np.square(np.diff(counts)).sum(axis=(0, 2)).argmax()])

    jitter = np.random.default_rng(0).random((len(places), 2)) @ [1, 1j]  # or pixels are the rows
    places = (places + jitter - places.mean()).astype(np.complex64)
    reach = int(abs(places).max() / 2) + 2
    rough = sharpest(np.radians(np.arange(-45, 45, 1.0)), places)
    return sharpest(rough + np.radians(np.arange(-0.7, 0.75, 0.1)), places)


def _turning(shape: tuple[int, ...], turns: int) -> Floats:
    """Where a pixel goes under `np.rot90`."""
    view, (height, width) = np.eye(3), shape
    for _ in range(turns):
        view, (height, width) = np.array([[0, 1, 0], [-1, 0, width - 1], [0, 0, 1]]) @ view, (width, height)
    return view


def _stretch(view: Floats, shape: tuple[int, ...]) -> float:
    """Of the side that is enlarged most, over the one that is enlarged least."""
    height, width = shape
    corners = cv2.perspectiveTransform(
        np.array([[[0.0, 0], [width, 0], [width, height], [0, height]]]), view
    )[0]
    scales = np.hypot(*(corners - np.roll(corners, -1, axis=0)).T) / [width, height, width, height]
    return float(scales.max() / max(scales.min(), 1e-9))
