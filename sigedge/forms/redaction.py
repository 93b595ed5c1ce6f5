"""Make a layout's blank from a form that somebody has filled in, keeping nothing of them.

One sample cannot show which words are the form's and which are its holder's. So no pixel of it is copied:
its rules are drawn again as straight lines, its words as plain bars, and all else is left out.
"""

from collections.abc import Sequence

import cv2
import numpy as np

from sigedge.arrays import Floats, Integers, Mask, Pixels
from sigedge.imaging.marks import Marks, widened
from sigedge.imaging.print_maps import skew_of
from sigedge.imaging.printed_text import find_printed_text
from sigedge.imaging.tables import inked
from sigedge.imaging.tone import darkness_of, reduced

_SIDE = 1600  # pixels, to which the sizes below belong
_SHORTEST_RULE, _THICKEST_RULE = 91, 13
_TALLEST_WORD, _WORD_GAP = 70, 25
_LARGEST_PORTRAIT = 600
_STRAIGHT = 0.7  # pixels from a smooth curve; a hand's line strays further
_DARKEST_BAR = 110


def redacted(sample: Pixels, signed: Sequence[Floats], numbered: Sequence[Floats]) -> Pixels:
    """Grey, and of the same proportions. The areas are given by their corners, in the sample's pixels."""
    form = _LevelSample(sample)
    areas, is_unnumbered = form.covered(signed), form.covered(numbered) == 0
    rules = np.maximum(
        _rules_across(form.darkness, form.is_inked, areas),
        _rules_across(form.darkness.T, form.is_inked.T, areas.T).T * is_unnumbered,
    )
    bars = _bars(form.darkness, form.is_inked & ~widened(rules > 0, 2), areas > 0) * is_unnumbered
    kept = np.maximum(rules, bars) * (form.levelled(_portraits(form.grey)) == 0)
    return cv2.bitwise_not(form.levelled(kept, cv2.WARP_INVERSE_MAP))


def is_signed(sample: Pixels, signed: Sequence[Floats]) -> bool:
    """Whether an area has a stroke that is no rule, and is much larger than the form's letters."""
    form = _LevelSample(sample)
    is_inked = form.is_inked.view(np.uint8)
    rules = np.maximum(_long(is_inked, _SHORTEST_RULE), _long(is_inked.T, _SHORTEST_RULE // 2).T)
    _, labels, boxes, _ = cv2.connectedComponentsWithStats(
        cv2.subtract(is_inked, cv2.dilate(rules, np.ones((3, 3))))
    )
    _, _, widths, heights, sizes = boxes.T
    is_inside = np.bincount(labels[form.covered(signed) > 0], minlength=len(boxes)) > 0.5 * sizes
    is_letter = (heights > 6) & (heights < _TALLEST_WORD) & ~is_inside
    letter = np.median(heights[is_letter]) if is_letter.any() else _TALLEST_WORD / 3
    is_large = (np.minimum(widths, heights) > 0.8 * letter) & (np.hypot(widths / 3, heights) > 2 * letter)
    return bool((is_inside & is_large)[1:].any())


class _LevelSample:
    """A sample at the working size, turned so that its rules are level."""

    def __init__(self, sample: Pixels) -> None:
        self._scale = scale = _SIDE / max(sample.shape)
        self.grey = reduced(sample, _SIDE) if scale < 1 else cv2.resize(sample, None, fx=scale, fy=scale)
        darkness = darkness_of(self.grey)
        y, x = np.nonzero(darkness > darkness.max() // 4)
        skew = skew_of((x + 1j * y)[:: len(x) // 20_000 + 1]) if len(x) else 0
        self._levelling = cv2.getRotationMatrix2D(
            np.divide(darkness.shape[::-1], 2).tolist(), np.degrees(skew), 1
        )
        self.darkness = self.levelled(darkness)
        self.is_inked = inked(self.darkness) & (self.darkness > np.percentile(darkness, 99.5) / 4)

    def levelled(self, layer: Pixels, flags: int = 0) -> Pixels:
        return cv2.warpAffine(layer, self._levelling, layer.shape[::-1], flags=flags | cv2.INTER_LINEAR)

    def covered(self, areas: Sequence[Floats]) -> Pixels:
        """Each area, numbered from 1."""
        cover = np.zeros_like(self.darkness)
        for number, corners in enumerate(areas, 1):
            level = cv2.transform(corners[None] * self._scale, self._levelling)
            cv2.fillPoly(cover, [level.astype(np.int32)], number)
        return cover


def _long(is_inked: Pixels, length: int) -> Pixels:
    """What runs level for so far."""
    thickened = cv2.dilate(np.ascontiguousarray(is_inked), np.ones((3, 1), np.uint8))
    return cv2.morphologyEx(thickened, cv2.MORPH_OPEN, np.ones((1, length), np.uint8))


def _portraits(grey: Pixels) -> Pixels:
    """1 around each dark patch that is too broad for a stroke. Even bars would show where the eyes are."""
    is_dark = (grey < 0.65 * np.median(grey)).view(np.uint8)
    patches = cv2.morphologyEx(is_dark, cv2.MORPH_OPEN, np.ones((17, 17), np.uint8))
    patches[:2] = patches[-2:] = patches[:, :2] = patches[:, -2:] = 0
    boxes = cv2.connectedComponentsWithStats(patches)[2][1:, :4]
    cover = np.zeros_like(grey)
    for left, top, width, height in boxes[boxes[:, 2:].max(axis=1) < _LARGEST_PORTRAIT]:
        reach = max(width, height) // 2 if max(width, height) > _TALLEST_WORD else 0
        cv2.rectangle(
            cover, (left - reach // 2, top - reach), (left + width + reach // 2, top + height + reach), 1, -1
        )
    return cover


def _rules_across(darkness: Pixels, is_inked: Mask, areas: Pixels) -> Pixels:
    long = _long(is_inked.view(np.uint8), _SHORTEST_RULE)
    # A photograph and the bars of a code are thick together.
    together = cv2.morphologyEx(long, cv2.MORPH_CLOSE, np.ones((9, 1), np.uint8))
    is_thick = cv2.morphologyEx(together, cv2.MORPH_OPEN, np.ones((2 * _THICKEST_RULE + 1, 1), np.uint8))
    _, labels, boxes, _ = cv2.connectedComponentsWithStats(cv2.subtract(long, is_thick))
    rules = np.zeros(darkness.shape, np.uint8)
    for number, (left, top, width, height, _) in enumerate(boxes[1:], 1):
        near = np.s_[top : top + height, left : left + width]
        own = darkness[near] * (labels[near] == number)
        weights = own.sum(axis=0, dtype=float)
        # Where nothing crosses it.
        x = np.flatnonzero((weights > 0.6 * np.median(weights)) & (weights < 1.3 * np.median(weights)))
        if len(x) < max(_SHORTEST_RULE, width) / 2:
            continue
        middles = np.arange(height) @ own[:, x] / weights[x]
        curve = np.polynomial.Polynomial.fit(x, middles, 1 + width // 400)
        is_straight = np.percentile(abs(curve(x) - middles), 70) < _STRAIGHT
        # A quick hand draws as straight, but not from one side of its area to the other.
        area = np.bincount(areas[near].ravel()).argmax()
        is_ruled = not area or width > 0.8 * np.count_nonzero(areas[top + height // 2] == area)
        level = float(np.median(own[:, x].max(axis=0)))
        if is_straight and is_ruled and (thickness := np.median(weights) / level) < _THICKEST_RULE:
            ends = np.linspace(0, width - 1, 12)
            path = 16 * np.c_[left + ends, top + curve(ends)]
            weight = max(round(thickness) - 1, 1)
            cv2.polylines(rules, [path.round().astype(np.int32)], False, level, weight, cv2.LINE_AA, 4)
    return rules


def _bars(darkness: Pixels, is_inked: Mask, is_signed: Mask) -> Pixels:
    """Where it is signed, only rows of type get one, since a signature has small marks too."""
    _, numbered, boxes, _ = cv2.connectedComponentsWithStats(is_inked.view(np.uint8))
    labels: Integers = np.asarray(numbered, np.int32)
    is_letter = boxes[:, cv2.CC_STAT_HEIGHT] < _TALLEST_WORD
    is_letter[labels[is_signed]] = is_letter[0] = False
    letters = is_letter[labels]
    if marks := Marks.of(darkness * (is_inked & widened(is_signed, _TALLEST_WORD))):
        for row in find_printed_text(marks):
            for left, top, right, bottom in _within(marks.boxes[row.chosen] + marks.origin * 2):
                letters[top:bottom, left:right] = True
    words = cv2.morphologyEx(letters.view(np.uint8), cv2.MORPH_CLOSE, np.ones((1, _WORD_GAP), np.uint8))
    bars = np.zeros_like(darkness)
    for left, top, width, height, _ in cv2.connectedComponentsWithStats(words)[2][1:]:
        if height < _TALLEST_WORD and width > 3:
            word = np.s_[top : top + height, left : left + width]
            bars[word] = min(darkness[word].mean(), _DARKEST_BAR)
    return bars


def _within(boxes: Integers) -> Integers:
    """Those that are no larger than letters."""
    return np.asarray(boxes[boxes[:, 3] - boxes[:, 1] < _TALLEST_WORD])
