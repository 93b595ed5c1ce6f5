"""Handwriting that may be several signatures, and the places where it could be split.

The space between two signatures can be narrower than that between two words of one, so paper alone cannot
settle it. Whoever knows the signers can try each split.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import cv2
import numpy as np

from sigedge.arrays import Floats, Integers, Mask, Pixels
from sigedge.imaging.cleaning import without_stamps
from sigedge.imaging.ink import WORKING_SIDE, Ink, survey, usable_ink
from sigedge.imaging.marks import Marks, groups_of
from sigedge.imaging.page import darkness_of_page
from sigedge.imaging.sifting import Sifted, sift
from sigedge.imaging.tone import grey_of

_MOST_GROUPS, _MOST_STAMPS = 12, 4
_MOST_GAPS = 5
_MOST_STROKES = 200
_SLIGHTEST = 0.08  # of the longest group's line, or of the group that is split
_POINTS = 1500  # along the outlines, between which gaps are measured


@dataclass(frozen=True, eq=False)
class Handwriting:
    marks: Marks
    own: Mask
    may_be_print: bool = False
    sides: list[Mask] | None = None  # for each gap of the group that it was split from, what lies beyond

    @property
    def key(self) -> tuple[int, bytes]:
        """The same for the same marks, by whichever splits they were reached."""
        return id(self.marks), self.own.tobytes()

    @property
    def length(self) -> float:
        return float(self.marks.lengths[self.own].sum())

    def ink(self) -> Ink | None:
        return usable_ink(self.marks, self.own)

    def splits(self) -> Iterator[tuple["Handwriting", "Handwriting"]]:
        """At each of the group's widest gaps. No mark is in both parts."""
        sides = _beyond_gaps(self.marks, self.own) if self.sides is None else self.sides
        for side in sides:
            if (one := self.own & side).any() and (other := self.own & ~side).any():
                yield replace(self, own=one, sides=sides), replace(self, own=other, sides=sides)


def find_handwriting(picture: Pixels, *, has_print: bool = True) -> list[Handwriting]:
    """Each group of handwriting, short ones too. Raises NoSignatureError, saying what to do.

    Several signatures crowd a picture as print does, so where it has none they are spared the clean-up.
    """
    darkness, paper = darkness_of_page(picture, WORKING_SIDE)
    written, unstamped = sift if has_print else lambda each: Sifted(Marks.of(each)), without_stamps(darkness)
    marks, groups, _ = survey(written(unstamped), paper)
    writings = [Handwriting(marks, group) for group in groups[:_MOST_GROUPS]]
    # A rounded signature in a second pen looks much like a stamp.
    if others := written(cv2.subtract(grey_of(darkness), unstamped)).marks:
        writings += [
            Handwriting(others, group, may_be_print=True) for group in groups_of(others)[:_MOST_STAMPS]
        ]
    return [each for each in writings if each.length > _SLIGHTEST * writings[0].length]


def _beyond_gaps(marks: Marks, group: Mask) -> list[Mask]:
    """The gaps are the longest links of the shortest tree that joins the marks, so tilt does not matter."""
    strokes = np.flatnonzero(group)
    if not 1 < len(strokes) <= _MOST_STROKES:
        return []
    links = _shortest_tree(_distances([marks.outlines[stroke] for stroke in strokes]))
    beyond = np.eye(len(group), dtype=bool)[strokes]
    for _, near, far in reversed(links):
        beyond[near] |= beyond[far]
    sides = (beyond[far] for _, _, far in sorted(links, reverse=True))
    whole = marks.lengths[group].sum()
    return [side for side in sides if _SLIGHTEST < marks.lengths[side].sum() / whole < 1 - _SLIGHTEST][
        :_MOST_GAPS
    ]


def _distances(outlines: list[Integers]) -> Floats:
    """Squared, between the nearest points of each two outlines."""
    every = sum(map(len, outlines)) // _POINTS + 1
    sampled = [outline[::every, 0] for outline in outlines]
    starts = np.cumsum([0, *map(len, sampled[:-1])])
    x, y = np.concatenate(sampled).T.astype(np.float32)
    apart = (x[:, None] - x) ** 2 + (y[:, None] - y) ** 2
    return np.asarray(np.minimum.reduceat(np.minimum.reduceat(apart, starts, axis=0), starts, axis=1))


def _shortest_tree(distances: Floats) -> list[tuple[float, int, int]]:
    """Prim's: each link as its length, the mark that was in the tree, and the one that it brings in."""
    links, inside = [], np.arange(len(distances)) == 0
    while not inside.all():
        outward = np.where(inside[:, None] & ~inside, distances, np.inf)
        near, far = divmod(int(outward.argmin()), len(distances))
        links.append((float(outward[near, far]), near, far))
        inside[far] = True
    return links
