"""Find the boxes on a page, and give each box or cell the writing that belongs to it."""

import cv2
import numpy as np

from sigedge.arrays import Floats, Integers, Mask, Pixels
from sigedge.imaging.marks import pieces, widened
from sigedge.imaging.tone import grain_of, grey_of
from sigedge.imaging.traced_lines import TracedLine, points_of

_NARROWEST = 50  # pixels across a box that could hold a signature
_OVERSHOOT = 12  # pixels added to each end of a rule, to close corners
_MARGIN = 24

EDGE_PIXELS = 2.5  # on the two edges of a line, for each pixel of its length
_BAND = 0.5  # of a cell's height
_OWN_LINE = 2.5  # heights of a cell: a stroke as long is where it was meant to be
_SECOND_LINE = 1.0  # of line in another cell's band, in heights: two signatures have met
_REACH = 0.3  # heights, from a stray stroke to its signature
_AROUND = np.ones((3, 3), np.uint8)


def find_boxes(rules: list[TracedLine], shape: tuple[int, ...]) -> list[Integers]:
    """The outline of each space that rules enclose, in reading order."""
    grid = np.zeros(shape[:2], np.uint8)
    for rule in rules:
        overshoot = _OVERSHOOT * rule.direction
        cv2.polylines(
            grid,
            [points_of(np.r_[rule.path[0] - overshoot, rule.path, rule.path[-1] + overshoot])],
            False,
            255,
            3,
        )
    edges, family = cv2.findContours(grid, cv2.RETR_TREE, cv2.CHAIN_APPROX_SIMPLE)
    # A frame round the page encloses a space too, but one with other rules inside it.
    innermost = [
        edge for i, edge in enumerate(edges) if family[0, i, 2] < 0 and cv2.contourArea(edge, True) > 0
    ]
    boxes = [box for box in innermost if min(cv2.minAreaRect(box)[1]) >= _NARROWEST]
    rows: list[list[Integers]] = []
    for box in sorted(boxes, key=lambda box: box[..., 1].min()):
        if rows and box[..., 1].min() < (rows[-1][0][..., 1].min() + rows[-1][0][..., 1].max()) / 2:
            rows[-1].append(box)
        else:
            rows.append([box])
    return [box for row in rows for box in sorted(row, key=lambda box: box[..., 0].min())]


def split_boxes(darkness: Pixels, boxes: list[Integers]) -> list[Pixels]:
    """For each box, a picture of its own writing on white, from a page whose print has been erased.

    A stroke goes whole to the box that holds most of it, so what spills over stays with its signature.
    """
    grey = grey_of(darkness)
    places = np.zeros(grey.shape, np.uint8)
    for number, box in enumerate(boxes, 1):
        cv2.fillPoly(places, [box], number)
    is_inked = inked(grey)
    strokes = pieces(is_inked)
    shares = np.zeros((strokes.max() + 1, len(boxes) + 1))
    np.add.at(shares, (strokes[is_inked], places[is_inked]), 1)
    shares[:, 0] /= 3  # there is nobody else's signature outside the boxes to take it for
    owners = shares.argmax(axis=1).astype(np.uint8)[strokes]
    return [_on_white(darkness, owners == number) for number in range(1, len(boxes) + 1)]


def inked(grey: Pixels) -> Mask:
    return cv2.blur(grey, (3, 3)) > max(grain_of(grey), 10)


def edges_of(is_inked: Mask) -> Mask:
    return np.asarray(is_inked & ~cv2.erode(is_inked.view(np.uint8), _AROUND).view(bool))


def _on_white(darkness: Pixels, is_own: Pixels) -> Pixels:
    """A picture of these pixels alone, with a margin."""
    left, top, width, height = cv2.boundingRect(is_own.view(np.uint8))
    own = np.s_[top : top + max(height, 1), left : left + max(width, 1)]
    picture = np.where(np.atleast_3d(widened(is_own[own].copy(), 1)), 255 - np.atleast_3d(darkness[own]), 255)
    picture = np.pad(picture, [(_MARGIN, _MARGIN)] * 2 + [(0, 0)], constant_values=255)
    return np.asarray(picture if darkness.ndim == 3 else picture[..., 0])


def split_rows(darkness: Pixels, cells: list[Floats], wanted: list[int]) -> list[Pixels]:
    """For each wanted cell, a picture of its own writing on white. The page's rules have been erased.

    A cell is four corners, clockwise from the top left. Rows are low, so a dot, an underline or half a
    signature may lie in the next. Only ink that reaches the middle band of a cell, or a long line, is taken
    to have been written there.
    """
    grey = grey_of(darkness)
    is_inked = inked(grey)
    page = StrokesInCells(is_inked, cells)
    owners = page.owners([number + 1 for number in wanted])
    return [cell_picture(darkness, owners, number + 1, cells[number]) for number in wanted]


class StrokesInCells:
    """Cells and strokes are numbered from 1. Each table has a row for a stroke and a column for a cell."""

    def __init__(self, is_inked: Mask, cells: list[Floats]) -> None:
        self.height = float(np.median([np.linalg.norm(cell[3] - cell[0]) for cell in cells]))
        self.strokes, self.places, self.bands = pieces(is_inked), *np.zeros((2, *is_inked.shape), np.uint16)
        for number, cell in enumerate(cells, 1):
            cv2.fillConvexPoly(self.places, cell.round().astype(np.int32), number)
            cv2.fillConvexPoly(self.bands, _band(cell, self.height).round().astype(np.int32), number)
        is_edge = edges_of(is_inked)
        on_edges, shape = self.strokes[is_edge], (self.strokes.max() + 1, len(cells) + 1)

        def line_in(areas: Integers) -> Floats:
            counts = np.bincount(on_edges * shape[1] + areas[is_edge], minlength=shape[0] * shape[1])
            return counts.reshape(shape) / (EDGE_PIXELS * self.height)

        self.in_cell, self.in_band = line_in(self.places), line_in(self.bands)
        self.in_band[:, 0] = 0

    def owners(self, signed: list[int]) -> Integers:
        """For each pixel of ink, its cell. What lies in one that is not for signing stays there."""
        self.in_cell[:, 0] /= 3  # there is nobody else's signature outside the cells to take it for
        most = (self.in_cell + self.in_band).argmax(axis=1)
        every = np.arange(len(most))
        is_anchored = (self.in_band[every, most] > 0) | (self.in_cell[every, most] > _OWN_LINE)
        is_anchored |= ~np.isin(most, [0, *signed])
        owners = np.where(is_anchored, most, 0).astype(np.uint16)[self.strokes]
        written = np.bincount(most, self.in_band[every, most], self.in_band.shape[1])
        for stroke in np.flatnonzero((self.in_band > 0).sum(axis=1) > 1):
            # Less is asked of a cell that is signed anyway, as nobody's presence hangs on it.
            is_claimed = self.in_band[stroke] > _SECOND_LINE * np.where(written > _SECOND_LINE / 2, 0.3, 1)
            is_claimed[most[stroke]] = True
            if is_claimed.sum() > 1:
                self._cut(owners, int(stroke), is_claimed)
        self._gather_strays(owners, ~is_anchored, most)
        return owners

    def _cut(self, owners: Integers, stroke: int, is_claimed: Mask) -> None:
        """Each cell grows along the line from its band."""
        around = _around(self.strokes == stroke, 1)
        is_stroke, bands = self.strokes[around] == stroke, self.bands[around]
        grown = np.where(is_stroke & is_claimed[bands], bands, 0)
        while (front := is_stroke & (grown == 0) & ((near := cv2.dilate(grown, _AROUND)) > 0)).any():
            grown[front] = near[front]
        owners[around][is_stroke] = grown[is_stroke]

    def _gather_strays(self, owners: Integers, is_stray: Mask, most: Integers) -> None:
        """Each goes to the nearest anchored ink within reach, or else stays where it lies."""
        is_stray[0] = False
        y, x = np.nonzero(is_stray[self.strokes])
        if not len(y):
            return
        is_bare = (owners[::2, ::2] == 0).view(np.uint8)
        gaps, nearest = cv2.distanceTransformWithLabels(
            is_bare, cv2.DIST_L2, 3, labelType=cv2.DIST_LABEL_PIXEL
        )
        owner_of = np.r_[0, owners[::2, ::2][is_bare == 0]]
        strokes, gaps, nearest = self.strokes[y, x], 2 * gaps[y // 2, x // 2], nearest[y // 2, x // 2]
        order = np.argsort(-gaps)  # so that a stroke's nearest pixel is written last
        chosen = most.copy()
        chosen[strokes[order]] = np.where(gaps < _REACH * self.height, owner_of[nearest], most[strokes])[
            order
        ]
        owners[y, x] = chosen[strokes]


def _band(cell: Floats, height: float) -> Floats:
    down, across = cell[::-1] - cell, cell[[1, 0, 3, 2]] - cell
    inset = min(0.25 * height / np.linalg.norm(across[0]), 0.25)
    band: Floats = cell + down * (1 - _BAND) / 2 + across * inset
    return band


def _around(is_chosen: Mask, margin: int) -> tuple[slice, slice]:
    left, top, width, height = cv2.boundingRect(is_chosen.view(np.uint8))
    return np.s_[max(top - margin, 0) : top + height + margin, max(left - margin, 0) : left + width + margin]


def cell_picture(darkness: Pixels, owners: Integers, number: int, cell: Floats) -> Pixels:
    size = np.ptp(cell, axis=0) * (0.6, 1.5)
    (left, top), (right, bottom) = (
        (cell.min(axis=0) - size).clip(0).astype(int),
        (cell.max(axis=0) + size).astype(int),
    )
    near = np.s_[top:bottom, left:right]
    return _on_white(darkness[near], owners[near] == number)
