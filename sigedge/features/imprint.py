"""The centre line of a signing, and its imprint: as much of the line as it takes to know a copy of it.

Nothing here is learned, so an imprint outlives any change to the trained features. Places are complex
numbers, x + iy in canvas pixels. A normal is a complex number of length 1 that points across the line.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

from sigedge.arrays import Floats, Integers
from sigedge.errors import StorageError
from sigedge.features.canvas import Canvas

FORMAT = 1  # an imprint cannot be made again once its picture is purged, so old formats must stay readable
POINTS = 96
LANDMARKS = 48  # the first points, whose surroundings are kept too
UNIT = 127  # surroundings are stored in bytes, with this for 1
_CANDIDATES = 72  # the points among which they are chosen
_PROBES = 192  # places on a query where a landmark is looked for
_RINGS = ((5, 3), (11, 5), (18, 8))  # radius, and samples on half of the ring
_HALF = np.concatenate(
    [radius * np.exp(1j * np.pi * (np.arange(n) + i % 2 / 2) / n) for i, (radius, n) in enumerate(_RINGS)]
)
_PATTERN = np.concatenate([_HALF, -_HALF]).astype(np.complex64)
# A trimmed signature is drawn larger on its canvas, so a third of the landmarks are kept magnified.
_SIZES = np.resize(np.array([1, 0.75, 0.95], np.float32), LANDMARKS)
_STEPS = 32  # to a pixel
_NORMALS = np.exp(1j * np.pi * np.arange(256) / 128).astype(np.complex64)

IMPRINT = np.dtype(
    [
        ("format", "u1"),
        ("length", "<u2"),  # of the whole line, in pixels
        ("places", "<u2", (POINTS, 2)),
        ("angles", "u1", POINTS),  # of the normals, in 256ths of a turn
        ("surroundings", "i1", (LANDMARKS, len(_PATTERN))),
    ]
)
Imprints: TypeAlias = NDArray[Any]  # of IMPRINT: no dimension for one, and one for several


class CentreLine:
    """Found to a fraction of a pixel, as the crest of the blurred ink.

    After Steger, "An unbiased detector of curvilinear structures" (1998), without its removal of bias.
    """

    def __init__(self, canvas: Canvas) -> None:
        self._smooth = smooth = cv2.GaussianBlur(canvas.pixels.astype(np.float32), (5, 5), 0.9)
        floor = 0.87 * cv2.dilate(smooth, np.ones((3, 3), np.uint8))
        is_high = smooth > cv2.max(floor, 0.06 * float(smooth.max()))
        self._near_crest = np.flatnonzero(is_high)  # the canvas's empty border keeps these off its edge
        self._haze = np.sqrt(cv2.GaussianBlur(cv2.pyrDown(smooth), (5, 5), 1.1))

    @cached_property
    def points(self) -> tuple[Floats, Floats]:
        """Places about a pixel apart, and their normals."""
        places, normals, is_crest = self._crest(self._near_crest)
        return (places[is_crest], normals[is_crest]) if is_crest.any() else (places, normals)

    @cached_property
    def probes(self) -> tuple[Floats, Floats, Floats]:
        """Fewer places, their normals and their surroundings. Each comes twice, as a line has two sides."""
        some = self._near_crest[np.arange(_PROBES) * len(self._near_crest) // _PROBES]
        places, normals, _ = self._crest(some)
        seen = self._surroundings(places, normals)
        from_behind = np.concatenate([seen[:, len(_HALF) :], seen[:, : len(_HALF)]], axis=1)
        return (
            np.concatenate([places, places]),
            np.concatenate([normals, -normals]),
            np.concatenate([seen, from_behind]),
        )

    @cached_property
    def imprint(self) -> Imprints:
        places, normals = self.points
        picked = np.array(_spread_out(places, POINTS))
        picked[:_CANDIDATES] = picked[np.argsort(-self._distinctness(picked[:_CANDIDATES]))]
        seen = self._surroundings(places[picked[:LANDMARKS]], normals[picked[:LANDMARKS]] * _SIZES)
        imprint = np.zeros((), IMPRINT)
        imprint["format"], imprint["length"] = FORMAT, min(len(places), 2**16 - 1)
        imprint["places"] = np.rint(_STEPS * as_pairs(places[picked])).clip(min=0)
        imprint["angles"] = np.rint(np.angle(normals[picked]) * 128 / np.pi) % 256
        imprint["surroundings"] = np.rint(UNIT * seen)
        return imprint

    def _distinctness(self, picked: Integers) -> Floats:
        """How much more each of these points looks like its neighbours than like anywhere else."""
        places, normals = self.points
        elsewhere, _, seen = self.probes
        likeness = self._surroundings(places[picked], normals[picked]) @ seen.T
        is_near = abs(places[picked, None] - elsewhere) < 6
        own = np.where(is_near, likeness, -1).max(axis=1)
        return np.asarray(own - np.where(is_near, -1, likeness).max(axis=1))

    def _crest(self, pixels: Integers) -> tuple[Floats, Floats, Floats]:
        """For pixels by flat index: the crest's place, its normal, and whether it runs through the pixel."""
        width = self._smooth.shape[1]
        around = np.array([0, -1, 1, -width, width, -width - 1, width + 1, 1 - width, width - 1])
        here, left, right, up, down, *corners = self._smooth.take(pixels + around[:, None], mode="clip")
        across, along = left + right, up + down
        twist = corners[0] + corners[1] - corners[2] - corners[3]
        angles = np.arctan2(-0.5 * twist, along - across) / 2
        x, y = np.cos(angles), np.sin(angles)
        sharpness = (np.hypot(0.5 * twist, along - across) - across - along) / 2 + 2 * here
        shift = ((right - left) * x + (down - up) * y) / (2 * np.maximum(sharpness, 0.1 * here))
        is_crest = (abs(shift) * np.maximum(x, abs(y)) < 0.6) & (sharpness > 0.1 * here)
        rows, columns = np.divmod(pixels, width)
        normals = x + np.complex64(1j) * y
        return (columns + 1j * rows).astype(np.complex64) + shift.clip(-2, 2) * normals, normals, is_crest

    def _surroundings(self, places: Floats, normals: Floats) -> Floats:
        """The ink on three rings round each place, starting from its normal, as a unit vector."""
        at = as_pairs((0.5 * places)[:, None] + (0.5 * normals)[:, None] * _PATTERN)
        seen = cv2.remap(self._haze, at, None, cv2.INTER_LINEAR)
        seen -= seen.sum(axis=1, keepdims=True) / len(_PATTERN)
        return np.asarray(seen / np.sqrt(np.einsum("ij,ij->i", seen, seen) + 1e-6)[:, None])


def places_of(imprints: Imprints, count: int = POINTS) -> Floats:
    """The landmarks come first."""
    return np.asarray((imprints["places"][..., :count, :] / np.float32(_STEPS)).view(np.complex64)[..., 0])


def normals_of(imprints: Imprints, count: int = POINTS) -> Floats:
    return np.asarray(_NORMALS[imprints["angles"][..., :count]])


def from_bytes(stored: Sequence[bytes]) -> Imprints:
    if any(len(each) != IMPRINT.itemsize or each[0] != FORMAT for each in stored):
        raise StorageError("the imprint of an earlier signature is damaged, or was made by a newer sigedge")
    return np.frombuffer(b"".join(stored), IMPRINT)


def as_pairs(places: Floats) -> Floats:
    """With a last axis of (x, y), for OpenCV."""
    return np.ascontiguousarray(places, np.complex64)[..., None].view(np.float32)


def _spread_out(places: Floats, count: int) -> list[int]:
    """Each is the farthest from those before it. Too few are repeated."""
    picked, distances = [0], abs(places - places[0])
    while len(picked) < count:
        picked.append(int(distances.argmax()))
        np.minimum(distances, abs(places - places[picked[-1]]), out=distances)
    return picked
