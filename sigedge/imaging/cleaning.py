"""Leave only handwriting: take out rules, printed text, stamps, the paper's pattern and show-through."""

from functools import cache
from itertools import compress

import cv2
import numpy as np

from sigedge.arrays import Floats, Mask, Pixels
from sigedge.imaging.marks import FAINTEST_INK, Marks, borders_of, groups_of, pieces, widened
from sigedge.imaging.printed_text import PrintedRow, find_printed_text
from sigedge.imaging.ruled_lines import find_rules, has_rules, printed_by
from sigedge.imaging.tone import grey_of
from sigedge.imaging.traced_lines import TracedLine, points_of

_CROWDED = 45  # strokes and loops; more than nearly any signature has
_TILES = 7

_MOST_INKS = 3
_MOST_INKED = 0.4  # of a picture; more is not writing, and takes long to sort
_DISTINCT = 0.13  # between the hues of two inks
_BORDERED = 0.7  # the share of a stamp's circumference that is inked

_FAINTEST_PRINT = 8
_DIRECTIONS = 12


def handwriting(darkness: Pixels) -> Marks | None:
    """Costs little unless a quick look finds print. None where nothing is left."""
    marks = Marks.of(darkness)
    if not marks or is_plain(marks):
        return marks
    return without_text(unruled(marks))


def unruled(marks: Marks) -> Marks | None:
    """Without rules, or the paper's pattern."""
    rules = find_rules(marks.darkness, max(marks.pixels.shape))
    left = Marks.of(without_pattern(without_rules(marks.darkness, rules)))
    if not left or len(rules) < 2:
        return left
    # A rule that only cuts across a corner of the picture is too short to be traced.
    boxes = left.boxes + left.origin * 2
    is_stub = ((boxes[:, :2] == 0) | (boxes[:, 2:] == left.darkness.shape[::-1])).any(axis=1)
    is_stub &= left.lengths < 1.2 * left.sizes + left.pen_width
    return Marks.of(left.without(is_stub)) if is_stub.any() else left


def is_plain(marks: Marks) -> bool:
    """A quick look, which most signatures pass."""
    return not (_is_crowded(marks) or has_rules(marks.darkness, marks) or find_printed_text(marks))


def without_text(marks: Marks | None) -> Marks | None:
    for _ in range(3):  # with black print gone, pencil and grey print come into view
        if not marks or not (rows := find_printed_text(marks)):
            break
        marks = Marks.of(_without_printed_text(marks, rows))
    return marks


def _without_printed_text(marks: Marks, rows: list[PrintedRow]) -> Pixels:
    boxes = (marks.box(row.chosen) for row in rows)
    levels = [int(marks.pixels[top:bottom, left:right].max()) for left, top, right, bottom in boxes]
    # Beside black print, pencil breaks into crumbs that can pass for a row.
    rows = [row for row, level in zip(rows, levels, strict=True) if level > 0.6 * max(levels)]
    darkness = marks.without(np.any([row.chosen for row in rows], axis=0))
    bands = [row.band + complex(*marks.origin) for row in rows if row.band is not None]
    return _without_caught_letters(darkness, marks.darkness, bands) if bands else darkness


def _without_caught_letters(darkness: Pixels, with_letters: Pixels, bands: list[Floats]) -> Pixels:
    """Letters that a signature runs into are left behind. A row is thickly inked there, unlike where a
    stroke merely crosses it."""
    in_row, in_line = np.zeros_like(darkness), np.zeros_like(darkness)
    for band in bands:
        onward = 10 * (band[3] - band[0]) * -1j * np.array([-1, 1, 1, -1])
        cv2.fillPoly(in_row, [points_of(band)], 1)
        cv2.fillPoly(in_line, [points_of(band + onward)], 1)
    height = round(np.median([abs(band[3] - band[0]) for band in bands]))
    left_over, room = (
        cv2.boxFilter(layer, cv2.CV_32F, (height, height)) for layer in (darkness * in_line, in_line)
    )
    is_caught = (left_over > cv2.mean(with_letters, in_row)[0] * room) & (in_line > 0)
    if not is_caught.any():
        return darkness
    return erase(darkness, 255 * in_line * widened(is_caught, height // 3), height)


def without_rules(darkness: Pixels, rules: list[TracedLine]) -> Pixels:
    if not rules:
        return darkness
    return erase(
        darkness, printed_by(rules, darkness.shape), float(np.median([rule.width for rule in rules]))
    )


def without_dark_edges(darkness: Pixels) -> Pixels:
    """Without the strip of desk, or the scanner's shadow, that lies along a side of the picture."""
    sides = [np.count_nonzero(edge > 3 * FAINTEST_INK) > 0.5 * len(edge) for edge in borders_of(darkness)]
    if not any(sides):
        return darkness
    left, top, right, bottom = (0.15 * np.array(darkness.shape[::-1] * 2) * sides).astype(int)
    inner = np.s_[top : len(darkness) - bottom, left : darkness.shape[1] - right]
    # Its dark core is looked at too, because paler rules may tie it to the signature.
    core = 0.75 * float(np.median(np.concatenate([*compress(borders_of(darkness), sides)])))
    strips = np.zeros(darkness.shape, bool)
    for level in {max(core, 3 * FAINTEST_INK), 3 * FAINTEST_INK}:
        labels = pieces(darkness > level)
        is_strip = np.zeros(labels.max() + 1, bool)
        is_strip[np.concatenate([*compress(borders_of(labels), sides)])] = True
        is_strip[labels[inner][darkness[inner] > level]] = is_strip[0] = False
        strips |= is_strip.take(labels)
    return darkness * ~widened(strips, 3) if strips.any() else darkness


def without_slivers(marks: Marks) -> Marks | None:
    """Without what the picture's edge has cut through: the tops of letters, or the rim of the paper."""
    boxes, (height, width) = marks.boxes + marks.origin * 2, marks.darkness.shape
    is_touching = boxes == (0, 0, width, height)  # mark, side
    if not is_touching.any():
        return marks
    extents = np.tile(boxes[:, 2:] - boxes[:, :2], 2)
    is_sliver = is_touching & (extents < np.minimum(2.5 * marks.pen_width, 0.06 * min(height, width)))
    # One alone may be a dot, in a picture that was cropped to the signature.
    is_sliver &= (is_sliver.sum(axis=0) > 2) | (extents[:, ::-1] > 2.5 * extents)
    unwanted = is_sliver.any(axis=1)
    return Marks.of(marks.without(unwanted)) if unwanted.any() else marks


def _is_crowded(marks: Marks) -> bool:
    if len(marks.outlines) + len(marks.holes) <= _CROWDED:
        return False
    return (
        marks.is_stroke.sum() + sum(len(hole) > 16 for hole in marks.holes) > _CROWDED
        or len(marks.outlines) > 8 * _CROWDED
    )


def without_pattern(darkness: Pixels) -> Pixels:
    """A pattern, or print on the other side, is fainter than the ink and about as dark everywhere."""
    smooth = cv2.blur(darkness, (3, 3))
    tiles = [tile for row in np.array_split(smooth, _TILES) for tile in np.array_split(row, _TILES, axis=1)]
    peaks = np.array([tile.max() for tile in tiles])
    ink = np.median(smooth[smooth >= 0.6 * peaks.max()])
    is_covered = np.array([np.mean(tile > peak / 2) > 0.08 for tile, peak in zip(tiles, peaks, strict=True)])
    faint = peaks[is_covered & (peaks < 0.75 * ink) & (peaks > 0.15 * ink)]
    if len(faint) < len(peaks) / 4:
        return darkness
    return np.where(widened(smooth > np.percentile(faint, 75) + 2, 1), darkness, 0)


def without_stamps(darkness: Pixels, grey: Pixels | None = None) -> Pixels:
    """Grey darkness from that of each colour, less the inks that hold no handwriting: stamps, and print."""
    grey = grey_of(darkness) if grey is None else grey
    if darkness.ndim == 2:
        return grey
    is_inked = grey > max(FAINTEST_INK, 0.3 * cv2.blur(grey, (3, 3)).max())
    if is_inked.mean() > _MOST_INKED:
        return grey
    # Cameras and JPEG keep colour less sharply than tone.
    smooth = cv2.blur(darkness, (3, 3))
    inks = _inks(_hues(smooth[is_inked]))
    if len(inks) < 2:
        return grey
    is_marked = grey > FAINTEST_INK // 2
    labels = np.full(grey.shape, -1, np.int8)
    labels[is_marked] = np.linalg.norm(_hues(smooth[is_marked])[:, None] - inks, axis=2).argmin(axis=1)
    layers = [grey * (labels == number) for number in range(len(inks))]
    written, marked = np.array([_lengths(layer) for layer in layers]).T
    is_print = (written < 0.4 * written.max()) & (written < 0.4 * marked)
    is_print &= marked < 12 * written.max()  # a ringed signature must not give way to crumbs of print
    if not is_print.any():
        return grey
    is_printed = np.isin(labels, np.flatnonzero(is_print))
    # The edge of a stroke often has another hue than its middle, and is not another ink.
    near_writing = widened(is_inked & ~is_printed, 2)
    if near_writing[is_printed & is_inked].mean() > 0.6:
        return grey
    return erase(grey, grey * is_printed, 3)


def _hues(colours: Pixels) -> Floats:
    """The share of its darkness that is in each channel, which does not change as an ink fades."""
    hues: Floats = colours / np.maximum(colours.sum(axis=1, keepdims=True, dtype=np.float32), 1)
    return hues


def _inks(hues: Floats) -> Floats:
    """The most crowded hue, then the most crowded that is unlike it, and so on."""
    hues = hues[:: len(hues) // 400 + 1]
    distances = np.linalg.norm(hues[:, None] - hues, axis=2)
    crowds = (distances < _DISTINCT / 3).mean(axis=1) if len(hues) else np.zeros(0)
    inks: list[int] = []
    while len(inks) < _MOST_INKS and crowds.max(initial=0) > 0.05:
        inks.append(int(crowds.argmax()))
        crowds[distances[inks[-1]] < _DISTINCT] = 0
    return hues[inks]


def _lengths(layer: Pixels) -> tuple[float, float]:
    """Of one ink's free strokes, which a stamp's letters and border are not, and of all its marks."""
    whole = Marks.of(layer)
    if not whole:
        return 0, 0
    marks, written = handwriting(layer), 0.0
    if marks and (groups := groups_of(marks)) and not _is_bordered(marks, groups[0]):
        written = marks.lengths[groups[0] & (marks.sizes > 6 * marks.pen_width)].sum()
    return written, whole.lengths.sum()


def _is_bordered(marks: Marks, group: Mask) -> bool:
    hull = cv2.convexHull(np.concatenate([marks.outlines[i] for i in np.flatnonzero(group)]))
    rim = cv2.polylines(np.zeros_like(marks.pixels), [hull], True, 1)
    return cv2.mean(cv2.dilate(marks.pixels, np.ones((7, 7), np.uint8)).clip(max=1), rim)[0] > _BORDERED


def erase(darkness: Pixels, printed: Pixels, thickness: float) -> Pixels:
    """`printed` is the most darkness that print accounts for at each pixel, in lines of this thickness.

    A pixel under print is ink if it is darker than that, or if a stroke runs in at one side and out at
    the other.
    """
    is_bare = printed < _FAINTEST_PRINT
    shows_through = darkness > cv2.convertScaleAbs(printed, alpha=1.08, beta=16)
    kept = darkness * (is_bare | shows_through)
    beside = darkness * (is_bare | (shows_through & (printed < darkness // 2)))
    faint = max(2 * _FAINTEST_PRINT, min(int(beside.max()) // 6, 30))
    reach = min(round(thickness) + 4, 24)
    crossings = widened(widened(beside > faint, 2) & ~is_bare, reach + 4).view(np.uint8)
    for outline in cv2.findContours(crossings, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        left, top, width, height = cv2.boundingRect(outline)
        near = np.s_[top : top + height, left : left + width]
        kept[near] = np.maximum(kept[near], np.minimum(darkness[near], _continued(beside[near], reach)))
    # Slivers, where print was darker than expected, touch no ink beside it.
    labels = pieces(kept > faint)
    is_attached = np.bincount(labels[beside > faint], minlength=labels.max() + 1) > 3
    is_attached[0] = True
    return np.where(is_attached[labels], kept, 0)


def _continued(strokes: Pixels, reach: int) -> Pixels:
    """Strokes carried straight on across gaps."""
    strokes = np.pad(strokes, reach)  # OpenCV takes what is past the border for ink
    continued = np.zeros_like(strokes)
    for step in range(_DIRECTIONS):
        joined = cv2.morphologyEx(strokes, cv2.MORPH_CLOSE, _bar(reach, step))
        # Only a stroke going this way is longer than the gap; two neighbours bridged slantwise are not.
        continued = cv2.max(continued, cv2.morphologyEx(joined, cv2.MORPH_OPEN, _bar(reach + 2, step)))
    return continued[reach:-reach, reach:-reach]


@cache
def _bar(reach: int, step: int) -> Pixels:
    bar = np.zeros((2 * reach + 1, 2 * reach + 1), np.uint8)
    places = np.arange(-reach, reach + 1) * np.exp(1j * np.pi * step / _DIRECTIONS)
    bar[reach + places.imag.round().astype(int), reach + places.real.round().astype(int)] = 1
    return bar
