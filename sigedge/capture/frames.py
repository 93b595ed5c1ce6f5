"""Cheap judgements on a reduced frame: has anything moved, is there paper, was it captured already?"""

from collections import deque
from functools import cached_property

import cv2
import numpy as np

from sigedge.arrays import Floats, Mask, Pixels
from sigedge.capture.status import CaptureError
from sigedge.language import public

SIDE = 640  # pixels; the sizes below are at this scale
_CHANGED_LEVELS = 20
_CHANGED_PIXELS = 24
_INK_CONTRAST = 0.15  # of the paper's brightness
_FAINTEST_INK = 20  # grey levels, so that noise on a dark mat is not writing
_LEAST_INK = 80  # pixels; a short signature has several hundred
_STRAY_INK = 20
_SHEET_CONTRAST = 50
_WIDER_THAN_A_PEN = np.ones((9, 9), np.uint8)
_MISALIGNMENT = np.ones((5, 5), np.uint8)

_VEIL_CELLS = 20  # along the longer side: enough to aim the paper, too few to make out a stroke


class FrameView:
    def __init__(self, frame: Pixels) -> None:
        scale = SIDE / max(frame.shape[:2])
        size = [max(2, round(length * scale)) for length in frame.shape[1::-1]]
        self.colour = cv2.resize(frame, size, interpolation=cv2.INTER_AREA)
        self._grey = cv2.cvtColor(self.colour, cv2.COLOR_RGB2GRAY)
        self._coarse = cv2.pyrDown(self._grey)

    def differs_from(self, other: "FrameView") -> bool:
        """Flicker and automatic exposure, which change the whole frame alike, are no difference."""
        if self._grey.shape != other._grey.shape:
            return True
        gain = (cv2.mean(other._coarse)[0] + 1) / (cv2.mean(self._coarse)[0] + 1)
        levelled = cv2.convertScaleAbs(self._coarse, alpha=min(max(gain, 0.8), 1.25))
        return _count(cv2.absdiff(levelled, other._coarse) > _CHANGED_LEVELS) > _CHANGED_PIXELS

    def holds_paper(self) -> bool:
        """There is writing, or the long sharp edge of a blank sheet."""
        steps = cv2.morphologyEx(self._ground, cv2.MORPH_GRADIENT, _MISALIGNMENT)
        return self._has_writing or _count(steps > _SHEET_CONTRAST) > 4 * SIDE

    def shows_paper_of(self, earlier: "FrameView") -> bool:
        """The same sheet, even if nudged, turned or held. Another signature on the same form is not."""
        if not (self._has_writing and earlier._has_writing):
            return False
        if self._has_ink_of(earlier, np.eye(2, 3)):
            return True
        movement = self._movement_from(earlier)
        return movement is not None and self._has_ink_of(earlier, movement)

    def _has_ink_of(self, earlier: "FrameView", movement: Floats) -> bool:
        """A hand may hide old ink or add marks, but new writing both takes ink away and adds some."""
        size = self._grey.shape[::-1]
        then = cv2.warpAffine(earlier._darkness, movement, size)
        gone, new = _unexplained(then, self._darkness), _unexplained(self._darkness, then)
        kept = _count(_is_ink(then)) - gone
        return kept > _LEAST_INK and min(gone, new) < _STRAY_INK

    def _movement_from(self, earlier: "FrameView") -> Floats | None:
        (old_points, old_marks), (new_points, new_marks) = earlier._landmarks, self._landmarks
        if min(len(old_points), len(new_points)) < 3:
            return None
        pairs = cv2.BFMatcher(cv2.NORM_HAMMING, crossCheck=True).match(old_marks, new_marks)
        if len(pairs) < 3:
            return None
        old, new = [pair.queryIdx for pair in pairs], [pair.trainIdx for pair in pairs]
        movement: Floats | None = cv2.estimateAffinePartial2D(old_points[old], new_points[new])[0]
        # Paper keeps its size, and any signature fits any other once it is shrunk to a dot.
        return movement if movement is not None and 0.9 < np.hypot(*movement[:, 0]) < 1.1 else None

    @cached_property
    def _ground(self) -> Pixels:
        return cv2.morphologyEx(self._grey, cv2.MORPH_CLOSE, _WIDER_THAN_A_PEN)

    @cached_property
    def _darkness(self) -> Pixels:
        """How far thin marks lie below the ground around them, as a share of it in 255ths."""
        depth = cv2.subtract(self._ground, self._grey)
        depth[depth < _FAINTEST_INK // 2] = 0
        return cv2.divide(depth, np.maximum(self._ground, round(_FAINTEST_INK / _INK_CONTRAST)), scale=255)

    @cached_property
    def _has_writing(self) -> bool:
        return _count(_is_ink(self._darkness)) > _LEAST_INK

    @cached_property
    def _landmarks(self) -> tuple[Floats, Pixels]:
        detector = cv2.ORB.create(1000, nlevels=3, edgeThreshold=15)
        points, marks = detector.detectAndCompute(cv2.GaussianBlur(self._darkness, (0, 0), 1), None)
        return np.array([point.pt for point in points], np.float32), marks


def _count(mask: Mask) -> int:
    return int(np.count_nonzero(mask))


def _is_ink(darkness: Pixels, share: float = 1) -> Mask:
    return darkness > 255 * _INK_CONTRAST * share


def _unexplained(darkness: Pixels, other: Pixels) -> int:
    """The pixels of ink that have not even faint ink near them in the other picture."""
    return _count(_is_ink(darkness) & ~_is_ink(cv2.dilate(other, _MISALIGNMENT), 0.5))


class CapturedPaper:
    """So that it is not taken for the next person's. It lives in memory, and outlasts a device's faults."""

    def __init__(self) -> None:
        self._used: deque[FrameView] = deque(maxlen=2)  # the one before counts again if the last is withdrawn
        self._useless: deque[FrameView] = deque(maxlen=4)
        self.may_be_in_view = False

    def is_used(self, view: FrameView) -> bool:
        return bool(self._used) and view.shows_paper_of(self._used[-1])

    def is_useless(self, view: FrameView) -> bool:
        return any(not view.differs_from(useless) for useless in self._useless)

    def use(self, view: FrameView) -> None:
        """Refuses the last paper, unless it has been seen to leave since."""
        if self.may_be_in_view and self.is_used(view):
            raise CaptureError(
                public("This paper has been read already. Take it away and put down the next.")
            )
        self._used.append(view)
        self.may_be_in_view = True

    def ignore(self, view: FrameView) -> None:
        self._useless.append(view)

    def withdraw_last(self) -> None:
        """The last picture held no usable signature, so its paper is welcome again once it is moved."""
        if self._used:
            self.ignore(self._used.pop())
        self.may_be_in_view = False


def encode_preview(view: FrameView, veiled: bool) -> bytes:
    """A small JPEG."""
    pixels = view.colour
    if veiled:
        height, width = pixels.shape[:2]
        cell = max(height, width) // _VEIL_CELLS
        cells = (max(1, width // cell), max(1, height // cell))
        pixels = cv2.resize(pixels, cells, interpolation=cv2.INTER_AREA)
        pixels = cv2.resize(pixels, (width, height), interpolation=cv2.INTER_CUBIC)
    pixels = cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR)
    return cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, 80])[1].tobytes()
