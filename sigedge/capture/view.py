"""Cheap judgements on a reduced frame: has anything moved, is there paper, is it the same paper?"""

from functools import cached_property

import cv2
import numpy as np

from sigedge.arrays import Floats, Mask, Pixels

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


class View:
    def __init__(self, frame: Pixels) -> None:
        scale = SIDE / max(frame.shape[:2])
        size = [max(2, round(length * scale)) for length in frame.shape[1::-1]]
        self.colour = cv2.resize(frame, size, interpolation=cv2.INTER_AREA)
        self._grey = cv2.cvtColor(self.colour, cv2.COLOR_RGB2GRAY)
        self._coarse = cv2.pyrDown(self._grey)

    def differs_from(self, other: "View") -> bool:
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

    def shows_paper_of(self, earlier: "View") -> bool:
        """The same sheet, even if nudged, turned or held. Another signature on the same form is not."""
        if not (self._has_writing and earlier._has_writing):
            return False
        if self._has_ink_of(earlier, np.eye(2, 3)):
            return True
        movement = self._movement_from(earlier)
        return movement is not None and self._has_ink_of(earlier, movement)

    def _has_ink_of(self, earlier: "View", movement: Floats) -> bool:
        """A hand may hide old ink or add marks, but new writing both takes ink away and adds some."""
        size = self._grey.shape[::-1]
        then = cv2.warpAffine(earlier._darkness, movement, size)
        gone, new = _unexplained(then, self._darkness), _unexplained(self._darkness, then)
        kept = _count(_is_ink(then)) - gone
        return kept > _LEAST_INK and min(gone, new) < _STRAY_INK

    def _movement_from(self, earlier: "View") -> Floats | None:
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
