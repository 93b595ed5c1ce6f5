"""The separate marks on a piece of paper, each measured by its outline, and gathered into signatures."""

from dataclasses import dataclass
from functools import cached_property
from itertools import compress

import cv2
import numpy as np

from sigedge.arrays import Floats, Integers, Mask, Pixels
from sigedge.imaging.tone import grain_of

FAINTEST_INK = 24  # grey levels below white paper
INK_LEVEL = 128  # leaves room above it, because where the pen pressed hardest tells who wrote
FAINT_SHARE = 0.25  # of the average ink; what is fainter counts as paper
_BORDER = 8

_MOST_GROUPS = 40
_WIDEST_SPACE = 55  # pen widths between words: about two centimetres
_CLOSE = 0.25  # of the full reach


@dataclass(frozen=True)
class Marks:
    """`pixels` is the marked part of the paper, from 0 through INK_LEVEL (its average ink) to 255."""

    darkness: Pixels  # of the whole paper
    pixels: Pixels
    origin: tuple[int, int]  # of `pixels` on the paper, as (x, y)
    outlines: list[Integers]
    holes: list[Integers]
    lengths: Floats  # of the line in each mark
    boxes: Integers  # left, top, right, bottom
    pen_width: float

    @classmethod
    def of(cls, darkness: Pixels) -> "Marks | None":
        """None where the paper is blank."""
        parting, strokes = cv2.threshold(darkness, 0, 255, cv2.THRESH_BINARY | cv2.THRESH_OTSU)
        if parting < FAINTEST_INK and cv2.mean(darkness, strokes)[0] < 1.5 * FAINTEST_INK:
            # With little ink on much grainy paper, Otsu's method parts the grain instead.
            darkness = cv2.GaussianBlur(darkness, (3, 3), 0.7)
            parting = max(grain_of(darkness) + FAINTEST_INK / 3, parting)
            strokes = cv2.threshold(darkness, parting, 255, cv2.THRESH_BINARY)[1]
        left, top, width, height = cv2.boundingRect(strokes)
        left, top = max(left - _BORDER, 0), max(top - _BORDER, 0)
        marked = np.s_[top : top + height + 2 * _BORDER, left : left + width + 2 * _BORDER]
        ink_level = cv2.mean(darkness[marked], strokes[marked])[0]
        paper_level = cv2.mean(darkness[::4, ::4], cv2.bitwise_not(strokes[::4, ::4]))[0]
        if ink_level - paper_level < FAINTEST_INK:
            return None
        faint = paper_level + FAINT_SHARE * (ink_level - paper_level)
        ramp = ((np.arange(256) - faint) * INK_LEVEL / (ink_level - faint)).clip(0, 255).astype(np.uint8)
        return cls._outlined(darkness, cv2.LUT(darkness[marked], ramp), (left, top))

    @classmethod
    def _outlined(cls, darkness: Pixels, pixels: Pixels, origin: tuple[int, int]) -> "Marks | None":
        strokes = cv2.threshold(pixels, INK_LEVEL // 4, 255, cv2.THRESH_BINARY)[1]
        edges, family = cv2.findContours(strokes, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
        if not edges:
            return None
        parents = family[0, :, 3]
        is_outer = parents < 0
        owners = np.where(is_outer, np.arange(len(edges)), parents)
        lengths = np.bincount(owners, [cv2.arcLength(edge, True) for edge in edges], len(edges))[is_outer] / 2
        outlines = list(compress(edges, is_outer))
        holes = list(compress(edges, ~is_outer))
        boxes = np.array([cv2.boundingRect(outline) for outline in outlines])
        boxes[:, 2:] += boxes[:, :2]
        pen_width = cv2.sumElems(pixels)[0] / INK_LEVEL / max(lengths.sum(), 1)
        return cls(darkness, pixels, origin, outlines, holes, lengths, boxes, float(pen_width))

    @cached_property
    def is_stroke(self) -> Mask:
        """The others are dots and specks."""
        return self.lengths > 3 * max(self.pen_width, 2)

    @cached_property
    def sizes(self) -> Integers:
        sizes: Integers = (self.boxes[:, 2:] - self.boxes[:, :2]).max(axis=1)
        return sizes

    @property
    def nears_the_edge(self) -> bool:
        """Of the paper. Most signatures do not, and are spared the looks at what lies there."""
        (left, top), (height, width) = self.origin, self.pixels.shape
        return min(left, top, self.darkness.shape[1] - left - width, len(self.darkness) - top - height) == 0

    def box(self, chosen: Mask) -> Integers:
        boxes = self.boxes[chosen]
        return np.concatenate([boxes[:, :2].min(axis=0), boxes[:, 2:].max(axis=0)])

    def labels(self) -> Integers:
        """For each of `pixels`, its mark's number from 1, or 0."""
        labels = pieces(self.pixels > INK_LEVEL // 4)
        x, y = np.array([outline[0, 0] for outline in self.outlines]).T
        numbers = np.zeros(len(self.outlines) + 1, np.int32)
        numbers[labels[y, x]] = np.arange(1, len(numbers))
        return numbers.take(labels)

    def without(self, unwanted: Mask) -> Pixels:
        """The paper's darkness with these marks, and their soft edges, taken out."""
        labels, is_unwanted = self.labels(), np.append(False, unwanted)
        (left, top), (height, width) = self.origin, labels.shape
        darkness = self.darkness.copy()
        darkness[top : top + height, left : left + width][widened(is_unwanted.take(labels), 2)] = 0
        return darkness


def groups_of(marks: Marks, *, by_line: bool = False) -> list[Mask]:
    """Which marks make each group, the longest line first. `by_line` keeps lines of writing apart."""
    if len(marks.outlines) == 1:
        return [marks.is_stroke] if marks.is_stroke[0] else []
    lengths, boxes, sizes = marks.lengths.tolist(), marks.boxes.tolist(), marks.sizes.tolist()
    free = sorted(np.flatnonzero(marks.is_stroke).tolist(), key=lengths.__getitem__, reverse=True)
    groups: list[_Group] = []
    while free and len(groups) < _MOST_GROUPS:
        first = free.pop(0)
        group, known = _Group([first], boxes[first], lengths[first], marks.pen_width, by_line), 0
        while len(group.members) > known:
            known, apart = len(group.members), []
            for i in free:
                # A word may stand well apart, but a slight or straight mark must be close.
                share = 12 * lengths[i] / group.length if lengths[i] > 1.25 * sizes[i] else 0
                if group.reaches(boxes[i], min(max(share, _CLOSE), 1)):
                    group.take(_Group([i], boxes[i], lengths[i], marks.pen_width, by_line))
                else:
                    apart.append(i)
            free = apart
        # A word of small letters, none of which was within reach, may be so as a whole.
        if host := next((other for other in groups if group.is_word_of(other)), None):
            host.take(group)
        else:
            groups.append(group)
    groups.sort(key=lambda group: -group.length)
    return [np.bincount(group.members, minlength=len(lengths)) > 0 for group in groups]


def with_dots(marks: Marks, group: Mask) -> Mask:
    """Dots belong to a signature only where they are near its strokes."""
    if marks.is_stroke.all():
        return group
    box = marks.box(group)
    near = 0.1 * (box[2:] - box[:2]).max()
    is_near = ((marks.boxes[:, :2] > box[:2] - near) & (marks.boxes[:, 2:] < box[2:] + near)).all(axis=1)
    return np.where(marks.is_stroke, group, is_near & (marks.lengths > marks.pen_width))


@dataclass
class _Group:
    members: list[int]
    box: list[int]
    length: float
    pen_width: float
    is_one_line: bool

    def reaches(self, box: list[int], share: float = 1) -> bool:
        """Whether the gap is one that a signature of this size may have in it, across and down."""
        left, top, right, bottom = self.box
        width, height = right - left, bottom - top
        across, down = max(box[0] - right, left - box[2]), max(box[1] - bottom, top - box[3])
        leading = 0.1 * min(width, height) if self.is_one_line else share * self._widest_gap(height, width)
        return across < share * self._widest_gap(width, height) and down < leading

    def _widest_gap(self, along: int, across: int) -> float:
        return min(1.1 * along, 2.2 * across, max(_WIDEST_SPACE * self.pen_width, 0.4 * along))

    def is_word_of(self, other: "_Group") -> bool:
        is_written = self.length > max(0.1 * other.length, 1.25 * (self.box[2] - self.box[0]))
        return is_written and (self.reaches(other.box) or other.reaches(self.box))

    def take(self, other: "_Group") -> None:
        self.members += other.members
        self.box = [*map(min, self.box[:2], other.box[:2]), *map(max, self.box[2:], other.box[2:])]
        self.length += other.length


def borders_of(picture: Pixels) -> list[Pixels]:
    """Its outermost pixels: left, top, right and bottom."""
    return [picture[:, 0], picture[0], picture[:, -1], picture[-1]]


def crossings_of(is_inked: Mask) -> int:
    """How many separate strokes a row of pixels meets."""
    return int(np.count_nonzero(is_inked[1:] > is_inked[:-1]) + is_inked[0])


def pieces(mask: Mask) -> Integers:
    """Each connected piece numbered from 1, with 0 between them."""
    return cv2.connectedComponents(mask.view(np.uint8))[1]


def widened(mask: Mask, pixels: int) -> Mask:
    return cv2.dilate(mask.view(np.uint8), np.ones((2 * pixels + 1,) * 2, np.uint8)).view(bool)
