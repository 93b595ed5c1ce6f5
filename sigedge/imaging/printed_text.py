"""Find printed text, and dotted lines: rows of marks more exactly in line than a hand writes them."""

from dataclasses import dataclass

import cv2
import numpy as np

from sigedge.arrays import Floats, Integers, Mask
from sigedge.imaging.marks import INK_LEVEL, Marks

_FEWEST_LETTERS = 5
_SMALLEST_LETTER = 7  # pixels
_FEW_MARKS = 40
_MOST_MARKS = 6000  # a page of small print has fewer


@dataclass(frozen=True)
class PrintedRow:
    """`chosen` are the marks that are print. `band` outlines their row, which may hold letters that are
    not among them because a signature runs into them."""

    chosen: Mask
    band: Floats | None = None


def find_printed_text(marks: Marks) -> list[PrintedRow]:
    """The rows of print, at whatever angle they lie."""
    if len(marks.outlines) < 2:
        return []
    rows = _run_together(marks)
    if len(marks.outlines) < _FEWEST_LETTERS:
        return rows
    small = np.flatnonzero((marks.sizes >= 3) & (marks.sizes < 0.3 * max(marks.pixels.shape)))[:_MOST_MARKS]
    if len(small) < _FEWEST_LETTERS:
        return rows
    centres = (marks.boxes[small, :2] + marks.boxes[small, 2:]) @ np.array([0.5, 0.5j])
    is_print = np.zeros(len(marks.outlines), bool)
    for chain in _chains(centres, marks.sizes[small]):
        if is_print[small[chain]].mean() <= 0.5 and (row := _row_of(marks, small[chain], centres[chain])):
            rows.append(row)
            is_print |= row.chosen
    return rows


def _row_of(marks: Marks, chain: Integers, centres: Floats) -> PrintedRow | None:
    direction, tops, bottoms = _levelled([marks.outlines[i] for i in chain], centres)
    height = float(np.median(bottoms - tops))
    is_dots = height < _SMALLEST_LETTER
    if not (
        _is_dotted(centres) if is_dots else _is_typeset(tops, bottoms, 0.9 + 0.03 * height, _FEWEST_LETTERS)
    ):
        return None
    boxes = _boxes_along(marks, direction)
    is_clear = (boxes[:, 1] > bottoms.max() + height) | (boxes[:, 3] < tops.min() - height)
    is_other = is_clear | (boxes[:, 3] - boxes[:, 1] > 3 * height)
    # Neat handwriting comes close to print, so a row that could be the signature must be exact.
    could_be_signature = marks.lengths[is_other].sum() < 0.6 * marks.lengths[chain].sum() and len(chain) < 20
    if could_be_signature and not _is_typeset(
        tops, bottoms, min(0.8 + 0.005 * height, height / 20), _FEWEST_LETTERS + 2
    ):
        return None
    reach = max(4 * height, 3 * np.median(abs(np.diff(centres))))
    chosen = _rest_of_row(boxes, chain, _in_line(boxes, chain, height), reach)
    if not chosen.any():
        return None
    if is_dots:
        return PrintedRow(chosen)
    (left, top), (right, bottom) = boxes[chosen, :2].min(axis=0) - 1, boxes[chosen, 2:].max(axis=0)
    return PrintedRow(
        chosen, (np.array([left, right, right, left]) + 1j * np.array([top, top, bottom, bottom])) * direction
    )


def _boxes_along(marks: Marks, direction: complex) -> Floats:
    """The box of every mark, with the picture turned to make this direction level."""
    points = np.concatenate(marks.outlines).astype(np.float32).view(np.complex64).ravel()
    starts = np.cumsum([0] + [len(outline) for outline in marks.outlines[:-1]])
    turned = (points / np.complex64(direction)).view(np.float32).reshape(-1, 2)
    return np.hstack([np.minimum.reduceat(turned, starts), np.maximum.reduceat(turned, starts) + 1])


def _run_together(marks: Marks) -> list[PrintedRow]:
    """Level words so small or soft that their letters have merged: dense, on a flat baseline."""
    rows = []
    widths, heights = (marks.boxes[:, 2:] - marks.boxes[:, :2]).T
    is_merged = (heights >= _SMALLEST_LETTER) & (heights < 0.25 * heights.max()) & (widths > 1.5 * heights)
    for word in np.flatnonzero(is_merged & (marks.lengths > 1.7 * widths)):
        seed = np.array([word])
        row = _rest_of_row(
            marks.boxes, seed, _in_line(marks.boxes, seed, heights[word] / 2), 1.5 * heights[word]
        )
        left, top, right, bottom = marks.box(row)
        ink = marks.pixels[top:bottom, left:right] > INK_LEVEL // 2
        lowest = np.bincount(ink[::-1, ink.any(axis=0)].argmax(axis=0), minlength=3)
        is_flat = np.convolve(lowest, np.ones(3)).max() > 0.55 * lowest.sum()
        if is_flat and right - left > 3 * (bottom - top) and ink.mean(axis=1).max() > 0.45:
            rows.append(PrintedRow(row))
    return rows


def _chains(centres: Floats, sizes: Integers) -> list[Integers]:
    """Runs of close neighbours of about one size that go straight on, longest first."""
    is_free = np.ones(len(centres), bool)
    if len(centres) < _FEW_MARKS:  # as in a signature, where one look at them all rules out most
        is_alike = (sizes < 2.1 * sizes[:, None]) & (sizes[:, None] < 2.1 * sizes)
        is_near = is_alike & (abs(centres - centres[:, None]) < 12 * sizes[:, None] + 20)
        is_free = is_near.sum(axis=1) >= _FEWEST_LETTERS
    chains = []
    for first in range(len(centres)):
        if not is_free[first]:
            continue
        size, offsets = sizes[first], centres - centres[first]
        is_alike = (sizes < 2.1 * size) & (size < 2.1 * sizes)
        distances = np.where(is_alike & (offsets != 0), abs(offsets), np.inf)
        near = np.flatnonzero(is_alike & (abs(offsets) < 12 * size + 20))
        if len(near) < _FEWEST_LETTERS or distances.min() > 2 * size + 6:
            continue
        # Aim at each neighbour in turn, and keep the aim that passes through most of the others.
        aims = offsets[near][offsets[near] != 0][:60]
        seen = offsets[near] / (aims / abs(aims))[:, None]
        on_line = abs(seen.imag) < 0.3 * size
        best = (on_line / (3 * size + abs(seen.real))).sum(axis=1).argmax()
        along = seen[best].real[on_line[best]]
        order = np.argsort(along)
        runs = np.cumsum(np.diff(along[order], prepend=along[order[0]]) > 2.4 * size + 4)
        chain = near[on_line[best]][order][runs == runs[abs(along[order]).argmin()]]
        if len(chain) >= _FEWEST_LETTERS:
            chains.append(chain)
            is_free[chain[1:-1]] = False
    return sorted(chains, key=len, reverse=True)


def _levelled(outlines: list[Integers], centres: Floats) -> tuple[complex, Floats, Floats]:
    """The direction in which these marks line up best, and their tops and bottoms across it."""
    rough = np.angle(centres[-1] - centres[0])
    directions = np.exp(1j * (rough + np.linspace(-1, 1, 41) * 0.7 / len(outlines)))
    hulls = [cv2.convexHull(outline).astype(np.float32).view(np.complex64).ravel() for outline in outlines]
    heights = (np.concatenate(hulls) / directions[:, None]).imag
    starts = np.cumsum([0] + [len(hull) for hull in hulls[:-1]])
    sides = np.stack([bound.reduceat(heights, starts, axis=1) for bound in (np.minimum, np.maximum)])
    best = np.minimum(abs(sides[..., None] - sides[..., None, :]), 2).sum(axis=(0, 2, 3)).argmin()
    return complex(directions[best]), sides[0, best], sides[1, best]


def _is_typeset(tops: Floats, bottoms: Floats, tolerance: float, fewest: int) -> bool:
    """Most letters stand on one line, and many of those are of one height."""
    same_top, same_bottom = (abs(side[:, None] - side) < tolerance for side in (tops, bottoms))
    in_line = max(same_top.sum(axis=1).max(), same_bottom.sum(axis=1).max())
    twins = (same_top & same_bottom).sum(axis=1).max()
    return bool(
        in_line >= max(fewest, 0.65 * len(tops)) and twins >= max(3 if in_line > 7 else 4, 0.3 * len(tops))
    )


def _is_dotted(centres: Floats) -> bool:
    """A pen that skips leaves dots too, but not evenly."""
    steps = abs(np.diff(centres))
    return len(steps) >= 6 and bool(np.mean(abs(steps - np.median(steps)) < 1.1) > 0.8)


def _in_line(boxes: Floats, row: Integers, height: float) -> Mask:
    """Marks that lie within the height of a row, with its tall letters, accents and tails."""
    left, top, right, bottom = boxes.T
    room = 0.7 * height + 1
    is_in_line: Mask = (top > np.median(top[row]) - room) & (bottom < np.median(bottom[row]) + room)
    is_in_line &= right - left < 8 * np.median((right - left)[row]) + 2 * height
    return is_in_line


def _rest_of_row(boxes: Floats, row: Integers, is_in_line: Mask, reach: float) -> Mask:
    """The row goes on across gaps up to `reach`: spaces, and the letters that a signature runs into."""
    left, right = boxes[:, 0], boxes[:, 2]
    chosen = np.isin(np.arange(len(boxes)), row)
    while (
        joining := is_in_line
        & ~chosen
        & (right > left[chosen].min() - reach)
        & (left < right[chosen].max() + reach)
    ).any():
        chosen |= joining
    return chosen & is_in_line
