"""Gather marks into signatures, leaving out dust and whatever is too far away to belong."""

from dataclasses import dataclass

import numpy as np

from sigedge.arrays import Mask
from sigedge.imaging.marks import Marks

_MOST_GROUPS = 40
_WIDEST_SPACE = 55  # pen widths between words: about two centimetres
_CLOSE = 0.25  # of the full reach


def groups_of(marks: Marks) -> list[Mask]:
    """Which marks make each group, the longest line first."""
    lengths, boxes, sizes = marks.lengths.tolist(), marks.boxes.tolist(), marks.sizes.tolist()
    free = sorted(np.flatnonzero(marks.is_stroke).tolist(), key=lengths.__getitem__, reverse=True)
    groups: list[_Group] = []
    while free and len(groups) < _MOST_GROUPS:
        first = free.pop(0)
        group, known = _Group([first], boxes[first], lengths[first], marks.pen_width), 0
        while len(group.members) > known:
            known, apart = len(group.members), []
            for i in free:
                # A word may stand well apart, but a slight or straight mark must be close.
                share = 12 * lengths[i] / group.length if lengths[i] > 1.25 * sizes[i] else 0
                if group.reaches(boxes[i], min(max(share, _CLOSE), 1)):
                    group.take(_Group([i], boxes[i], lengths[i], marks.pen_width))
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

    def reaches(self, box: list[int], share: float = 1) -> bool:
        """Whether the gap is one that a signature of this size may have in it, across and down."""
        left, top, right, bottom = self.box
        width, height = right - left, bottom - top
        across, down = max(box[0] - right, left - box[2]), max(box[1] - bottom, top - box[3])
        return across < share * self._widest_gap(width, height) and down < share * self._widest_gap(
            height, width
        )

    def _widest_gap(self, along: int, across: int) -> float:
        return min(1.1 * along, 2.2 * across, max(_WIDEST_SPACE * self.pen_width, 0.4 * along))

    def is_word_of(self, other: "_Group") -> bool:
        is_written = self.length > max(0.1 * other.length, 1.25 * (self.box[2] - self.box[0]))
        return is_written and (self.reaches(other.box) or other.reaches(self.box))

    def take(self, other: "_Group") -> None:
        self.members += other.members
        self.box = [*map(min, self.box[:2], other.box[:2]), *map(max, self.box[2:], other.box[2:])]
        self.length += other.length
