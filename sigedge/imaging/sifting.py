"""Sift the handwriting out of all that is on a page.

Clean-up's rules know geometry and colour, and the pen filter knows what handwriting looks like. A plain
signature needs neither. On anything else the filter looks at the whole, and then closely at each find.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import TypeAlias

import cv2
import numpy as np

from sigedge.arrays import Floats, Integers, Mask, Pixels
from sigedge.imaging import cleaning, emblems
from sigedge.imaging.marks import INK_LEVEL, Marks, borders_of, pieces, widened
from sigedge.imaging.pen_filter import pen_odds
from sigedge.imaging.printed_text import find_printed_text
from sigedge.imaging.tone import strongest_grey, without_grain
from sigedge.imaging.traced_lines import TracedLine, find_lines, is_smooth, points_of

Place: TypeAlias = tuple[slice, slice]

_PAGE = 220  # strokes; with more, clean-up is kept for the parts that hold handwriting
_FAR_SIDE, _NEAR_SIDE = 340, 1000  # pixels along all that is marked, in the looks at the whole
_CLOSE_SIDE = 250  # pixels along a find, in the close look
_MOST_ZOOM = 2.0
_MOST_FINDS = 6
_SLIGHTEST = 0.1  # of the largest find
_LEAST_CELLS, _SURROUNDINGS = 20, 24  # in cells of the look at the whole
_FULL_INK = 200
_INKED = 0.2  # of the level of full ink
_LIKELY, _UNLIKELY, _SURELY_NOT = 0.8, -2, -3  # log odds
_SPECKLED = 100  # marks
_LEANINGS = (-0.7, 0.9, 3)  # log odds, for the pixels of a mark of which little, some or most is handwriting
_CRUMB = -0.2
_FEW, _LETTERING = 5, 15  # strokes
_AGAINST_AN_EMBLEM = 5
_AGAINST_A_ROW = 2.5  # log odds, for marks that line up as print does
_TRUST_IN_WHOLE = 0.35
_DENSE = 11  # line, over the longer side
_STRAY = 0.05  # so much of a plain signature may be taken for something else
_OVERPRINTED = 0.1  # of the ink in a signature's box
_AIRY_SIZE, _FLOWING, _AIRY_FILL = 35, 40, 0.2  # pen widths along a signature and its longest stroke; ink
_BROADEST_PEN = 4  # pixels, as the filter sees it
_HANDWRITTEN = 0.3  # of the ink, by the filter
_MIRRORS_ITSELF, _LONE_STROKE = 0.85, 0.06  # shares of the ink, and of its box


@dataclass(frozen=True)
class Sifted:
    marks: Marks | None = None  # the handwriting, if there is any
    has_print: bool = False  # whether anything but rules was taken out
    is_page: bool = False  # where notes may stand close above or below the signature
    with_print: Marks | None = None  # where text or a stamp was taken out by its shape

    def is_overprinted(self, group: Mask) -> bool:
        """Whether so much was taken out from among these marks that strokes may have gone with it."""
        if not self.marks or not self.with_print or self.with_print is self.marks:
            return False
        place = _place(self.marks.box(group) + self.marks.origin * 2)
        before, after = (each.darkness[place] for each in (self.with_print, self.marks))
        inked = before > before.max() // 2
        return bool(np.count_nonzero(after[inked]) < (1 - _OVERPRINTED) * np.count_nonzero(inked))


@dataclass(frozen=True)
class _Find:
    box: Floats  # in cells of `overall`
    level: float  # the darkness of the pen
    size: float  # pixels along the handwriting
    overall: Floats  # the odds from the look at the whole, which saw more of the surroundings
    scale: float  # pixels to a cell
    origin: tuple[int, int]  # of the first cell, on the paper

    @property
    def place(self) -> Place:
        return _place(self.box * self.scale + self.origin * 2)

    @property
    def odds(self) -> Floats:
        return self.overall[_place(self.box)]

    def followed(self, written: Pixels) -> "_Find | None":
        """With more room on the sides that its handwriting runs out of. None where there is no such side."""
        steps = np.array([-1, -1, 1, 1]) * [edge.max() > self.level / 2 for edge in borders_of(written)]
        box = _within(self.box + steps * (0.5 * self.size / self.scale + _SURROUNDINGS), self.overall)
        if abs(box - self.box).max() < _SURROUNDINGS / 4:
            return None
        size = _size_of(*cv2.boundingRect(written)[2:])
        return replace(self, box=box, size=max(size, self.size))


def sift(darkness: Pixels) -> Sifted:
    marks = Marks.of(grey := strongest_grey(darkness))
    if marks and marks.nears_the_edge and (inner := cleaning.without_dark_edges(grey)) is not grey:
        marks = Marks.of(grey := inner)
    if (not marks or len(marks.outlines) > _SPECKLED) and (smooth := without_grain(grey)) is not grey:
        # Print that shows through is no grain, and smoothing it away would take thin strokes with it.
        is_print = marks and marks.is_stroke.mean() > 0.5
        if is_print and (sharp := cleaning.without_pattern(grey)) is not grey:
            smooth = sharp
        darkness, marks = smooth, Marks.of(grey := smooth)
    if not marks:
        return Sifted()
    if marks.is_stroke.sum() > _PAGE:
        return _sifted_page(darkness, marks)
    if (unstamped := cleaning.without_stamps(darkness, grey)) is grey:
        return _sifted_in_grey(marks)
    if not (left := Marks.of(unstamped)):
        return Sifted()
    sifted = _sifted_in_grey(left)
    had_letters = marks.is_stroke.sum() - left.is_stroke.sum() > _LETTERING
    return replace(sifted, has_print=True) if had_letters else sifted


def _sifted_in_grey(marks: Marks) -> Sifted:
    if not (inner := cleaning.without_slivers(marks) if marks.nears_the_edge else marks):
        return Sifted()
    if (is_plain := cleaning.is_plain(inner)) and not _may_hold_more(inner):
        return Sifted(inner)
    unruled = inner if is_plain else cleaning.unruled(inner)
    return replace(_sifted_slip(unruled), with_print=unruled) if unruled else Sifted()


def looks_handwritten(pixels: Pixels, pen_width: float) -> bool:
    """Whether what was taken for a signature is no logo, code or printed word. Most need no filter."""
    inked = pixels > INK_LEVEL // 2
    fill = np.count_nonzero(inked) / inked.size
    if fill > _LONE_STROKE and emblems.symmetry(inked, round(pen_width / 4)) > _MIRRORS_ITSELF:
        return False
    is_airy = max(pixels.shape) > _AIRY_SIZE * pen_width and fill < _AIRY_FILL
    if is_airy and _has_line(inked, _FLOWING * pen_width):
        return True
    # The filter never saw a pen as broad as a logo's lines, so it looks from further off.
    odds = _odds_alone(pixels, min(_BROADEST_PEN / pen_width, _MOST_ZOOM))
    return bool(np.average(_chances(odds), weights=pixels) > _HANDWRITTEN)


def _has_line(inked: Mask, length: float) -> bool:
    edges = cv2.findContours(inked.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]
    return any(cv2.arcLength(edge, True) > 2 * length for edge in edges)


def _odds_alone(pixels: Pixels, most_zoom: float = _MOST_ZOOM) -> Floats:
    size = _size_of(*pixels.shape)
    margin = round(0.03 * size) + 1
    padded = np.pad(pixels, margin)
    odds = pen_odds(padded, 1.15 * INK_LEVEL, min(_CLOSE_SIDE / size, most_zoom))
    return cv2.resize(odds, padded.shape[::-1])[margin:-margin, margin:-margin]


def _is_sparse(marks: Marks) -> bool:
    """A few long strokes are no print, though the filter may take a great loop for the rim of a stamp."""
    return bool(marks.is_stroke.sum() <= _FEW and not _is_dense(marks))


def _is_one_line(marks: Marks) -> bool:
    """Of a few letters, as a name is."""
    sides = marks.pixels.shape
    return bool(_FEW < marks.is_stroke.sum() <= _LETTERING and max(sides) > 5 * min(sides))


def _is_dense(marks: Marks) -> bool:
    return bool(marks.lengths.sum() > _DENSE * max(marks.pixels.shape))


def _may_hold_more(marks: Marks) -> bool:
    """Many small marks and loops, or some whose edges line up, as in letters, stamps and codes."""
    if len(marks.outlines) <= _FEW:
        return _is_dense(marks)
    small = marks.boxes[(marks.sizes > 1.5 * marks.pen_width) & (marks.sizes < 0.3 * max(marks.pixels.shape))]
    if len(small) > 16 or (len(small) > 9 and len(small) + len(marks.holes) > 30) or _is_dense(marks):
        return True
    return len(small) > _FEW and bool((abs(small[:, None] - small) <= 1).sum(axis=1).max() > _FEW)


def _sifted_slip(marks: Marks) -> Sifted:
    """The filter has doubts about neat hands and felt pens, so little is taken out on its word alone."""
    cleaned, nearly_all = cleaning.without_text(marks), 0.8 * marks.lengths.sum()
    has_text = not cleaned or bool(cleaned.lengths.sum() < nearly_all)
    if not cleaned or (has_text and (_may_hold_more(cleaned) or not _stands_clear(cleaned, marks))):
        written = _written_on(_unstamped(marks))
        is_lost = (
            cleaned and not written and _share_below(_UNLIKELY, cleaned, _odds_alone(cleaned.pixels)) < _STRAY
        )
        return Sifted(cleaned if is_lost else written, has_print=True)
    if _is_sparse(cleaned) and not has_text:
        return Sifted(cleaned)
    doubted = _share_below(_UNLIKELY, cleaned, odds := _odds_alone(cleaned.pixels))
    is_mottled = len(cleaned.outlines) + len(cleaned.holes) > _SPECKLED  # as a photograph is, and no hand
    condemned = doubted if is_mottled else _share_below(_SURELY_NOT, cleaned, odds)
    if condemned < _STRAY * (4 if _is_sparse(cleaned) else 1):
        return Sifted(cleaned, has_text)
    unstamped = _unstamped(marks)
    may_be_signed = has_text or unstamped is not marks or _share_below(0, cleaned, odds) < 1 - _STRAY / 3
    written = _written_on(unstamped) if may_be_signed else None
    left = written.lengths.sum() if written else 0
    if not (may_be_signed or is_mottled) and _is_one_line(cleaned):
        return Sifted(cleaned)  # a name in neat, separate letters. Enrolment asks about it
    if not is_mottled and left < (0.84 - 3 * doubted) * cleaned.lengths.sum():  # more went than was doubted
        return Sifted(cleaned, has_text)
    return Sifted(written, has_print=bool(left < nearly_all))


def _share_below(bar: float, marks: Marks, odds: Floats) -> float:
    return float(np.average(odds < bar, weights=marks.pixels))


def _stands_clear(cleaned: Marks, marks: Marks) -> bool:
    """No print was taken out from among what is left, so none was missed there either."""
    place = _place(np.add(cleaned.box(cleaned.lengths >= 0), cleaned.origin * 2))
    return bool(cleaned.darkness[place].sum() > 0.99 * marks.darkness[place].sum())


def _unstamped(marks: Marks) -> Marks:
    """A round stamp would hide from the filter a signature that lies mostly within it."""
    level = _level_of(marks.darkness, marks.darkness > marks.darkness.max() // 3)
    rings = emblems.find_rings(marks.darkness, level)
    return (Marks.of(emblems.without_stamp(marks.darkness, rings, level)) if rings else None) or marks


def _sifted_page(darkness: Pixels, marks: Marks) -> Sifted:
    def cleaned(place: Place) -> Pixels:
        return cleaning.without_pattern(cleaning.without_stamps(darkness[place], marks.darkness[place]))

    return Sifted(_written_on(marks, cleaned), has_print=True, is_page=True, with_print=marks)


def _written_on(marks: Marks, part_at: Callable[[Place], Pixels] | None = None) -> Marks | None:
    written, part_at = np.zeros_like(marks.darkness), part_at or marks.darkness.__getitem__
    for find in _finds_on(marks):
        own = _written_in(find, part_at(find.place))
        if wider := find.followed(own):
            find, own = wider, _written_in(wider, part_at(wider.place))
        # A pale signature must not be lost beside a note in black.
        if own.any():
            own = cv2.convertScaleAbs(own, alpha=_FULL_INK / _level_of(own, own > _INKED * find.level))
        written[find.place] = cv2.max(written[find.place], own)
    return Marks.of(written)


def _finds_on(marks: Marks) -> Iterator[_Find]:
    """The largest first."""
    (left, top), (height, width) = marks.origin, marks.pixels.shape
    marked = marks.darkness[top : top + height, left : left + width]
    level = _level_of(marked[::2, ::2], marks.pixels[::2, ::2] > 0)
    near, odds = _odds_overall(marked, level)
    cells = cv2.resize(marked, odds.shape[::-1], interpolation=cv2.INTER_AREA)
    written = (cells > 0.6 * _INKED * level) & (odds > -0.7)
    reach = max(odds.shape) // 60 + 6
    labels = pieces(cv2.dilate(written.view(np.uint8), np.ones((reach // 3, reach), np.uint8))) * written
    amounts = np.bincount(labels.ravel(), ((odds - 0.2).clip(0, 2) / 2 * written).ravel())
    scale, seen = height / len(odds), np.zeros_like(written)
    for label in np.argsort(-amounts)[:_MOST_FINDS]:
        if amounts[label] < max(_LEAST_CELLS, _SLIGHTEST * amounts.max()):
            return
        if seen[own := labels == label].all():
            continue
        x, y, across, down = cv2.boundingRect(own.view(np.uint8))
        size = _size_of(across, down)
        wide, high = _SURROUNDINGS + size * np.array([0.3, 0.1] if across > down else [0.1, 0.3])
        box = _within(np.array([x - wide, y - high, x + across + wide, y + down + high]), near)
        seen[_place(box)] = True
        is_own = cv2.resize(own[_place(box)].view(np.uint8), marked[_place(box * scale)].shape[::-1])
        pen = _level_of(marked[_place(box * scale)], is_own.view(bool), 92)
        yield _Find(box, pen, size * scale, near, scale, marks.origin)


def _odds_overall(marked: Pixels, level: float) -> tuple[Floats, Floats]:
    """From near, and from near or far: a signature may fill the picture or a tenth of it."""
    side = max(marked.shape)
    far = pen_odds(marked, level, min(_FAR_SIDE / max(side, 0.8 * _size_of(*marked.shape)), _MOST_ZOOM))
    if side < 1.5 * _FAR_SIDE:
        return far, far
    near = pen_odds(marked, level, min(_NEAR_SIDE / side, 0.75))
    return near, np.maximum(near, cv2.resize(far, near.shape[::-1]) - 1)


def _written_in(find: _Find, darkness: Pixels) -> Pixels:
    """A mark that is mostly one thing is taken to be so throughout."""
    darkness, odds = _weighed(find, darkness)
    inked = darkness > _INKED * find.level
    labels = pieces(inked)
    leanings = np.interp(_means(labels, _chances(odds)), [0.1, 0.4, 0.8], _LEANINGS)
    written = inked & (odds + leanings[labels] > 0)
    parts = pieces(written)
    areas = np.bincount(parts.ravel())
    is_crumb = (areas < 0.03 * areas[1:].sum()) & (_means(parts, odds.clip(-4, 4)) < _CRUMB)
    written &= ~is_crumb[parts]
    if not written.any() or np.percentile(odds[written], 75) < _LIKELY:
        return np.zeros_like(darkness)
    return darkness * (written | (widened(written, 2) & ~widened(inked & ~written, 1)))


def _weighed(find: _Find, darkness: Pixels) -> tuple[Pixels, Floats]:
    """Without its rules and rings; and the filter's odds, less where marks are too exact for a hand."""
    is_emblem = emblems.within_symmetric_marks(darkness > 2 * _INKED * find.level, max(0.2 * find.size, 30))
    odds = _close_odds(find, darkness)
    lines = filter(is_smooth, find_lines(darkness, 0.2 * find.size))
    rules = [line for line in lines if len(line.path) > 0.35 * find.size and _is_printed(line, odds)]
    darkness = cleaning.without_rules(darkness, rules)
    if rings := emblems.find_rings(darkness, find.level):
        darkness = emblems.without_stamp(darkness, rings, find.level)
        odds = _close_odds(find, darkness)
    if marks := Marks.of(darkness):
        _lower_in_rows(odds, marks)
    odds[is_emblem] -= _AGAINST_AN_EMBLEM
    return darkness, odds


def _lower_in_rows(odds: Floats, marks: Marks) -> None:
    """Beside a stroke, the filter takes a letter for handwriting. The rest of its row says otherwise."""
    if not (rows := [row.chosen for row in find_printed_text(marks)]):
        return
    labels, (left, top) = marks.labels(), marks.origin
    odds = odds[top : top + labels.shape[0], left : left + labels.shape[1]]
    is_letter = np.append(False, np.any(rows, axis=0)) & (_means(labels, odds) < 2 * _LIKELY)
    odds[widened(is_letter.take(labels), 1)] -= _AGAINST_A_ROW


def _close_odds(find: _Find, darkness: Pixels) -> Floats:
    overall = 2 * len(find.odds) / len(darkness)
    close = pen_odds(darkness, find.level, min(_CLOSE_SIDE / find.size, 1.8 * overall, _MOST_ZOOM))
    trust = _TRUST_IN_WHOLE if find.size * overall < 1.5 * _CLOSE_SIDE else 0
    close += trust * (cv2.resize(find.odds, close.shape[::-1]) - close)
    return cv2.resize(close, darkness.shape[::-1])


def _is_printed(line: TracedLine, odds: Floats) -> bool:
    """Near a signature the filter doubts, so the stretches that it is sure of decide."""
    x, y = points_of(line.path).clip(0, np.subtract(odds.shape[::-1], 1)).T
    return bool(np.percentile(odds[y, x], 30) < -1)


def _means(labels: Integers, values: Floats) -> Floats:
    """For each piece."""
    own = labels[inside := labels > 0]
    return np.bincount(own, values[inside], 1) / np.maximum(np.bincount(own, minlength=1), 1)


def _chances(odds: Floats) -> Floats:
    return np.asarray(0.5 + 0.5 * np.tanh(odds / 2))


def _level_of(darkness: Pixels, inked: Mask, percentile: float = 85) -> float:
    return max(float(np.percentile(darkness[inked], percentile)), 16) if inked.any() else 255


def _size_of(width: float, height: float) -> float:
    """A round signature counts as larger than a long one of the same width."""
    return float(max(width, height, 1.7 * (width * height) ** 0.5))


def _within(box: Floats, cells: Floats) -> Floats:
    return np.clip(box, 0, cells.shape[::-1] * 2)


def _place(box: Floats) -> Place:
    left, top, right, bottom = box.astype(int).tolist()
    return np.s_[top : bottom + 1, left : right + 1]
