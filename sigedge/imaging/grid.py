"""Find the ruled tables on a page. Each rule is followed in short steps, so the paper may be bent."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from itertools import compress, groupby, pairwise

import cv2
import numpy as np

from sigedge.arrays import Floats, Mask, Pixels
from sigedge.imaging.cleaning import without_rules
from sigedge.imaging.page import darkness_of_page, rectangle
from sigedge.imaging.tone import darkness_of, grain_of, grey_of, local_grain, reduced, with_colour_of
from sigedge.imaging.traced_lines import TracedLine

_SIDE = 2700  # pixels, in which the lengths below are given: about nine to a millimetre
_MOST_ENLARGED = 2
_LEAST_TILT = 1  # degrees
_THICKEST, _STRAIGHT = 17, 33  # a rule is thinner than the first, and straight for longer than the second
_STEP = 12
_LONGEST_GAP = 260
_SHORTEST = 100
_SAME_RULE = 16  # between two traces of one rule, or a double rule
_INSET = 5  # from a rule to the inside of its cell
_MOST_RULES = 400
_SPANNING = 0.6  # of the table's width, or of its rows, for a rule to count
_LOWEST_ROW = 0.55  # of the usual height; a lower one is the gap between two tables
_ONE_ROW = 1.2  # of the usual height; two rows that are no higher together are one, with a crease through it
_IN_SIGHT = 0.8  # of a cell's rule
_SHADING = 27  # a tint is wider than this both ways, and ink is not
_STUB = np.arange(8, 24)  # past a table's edge, where none of its rules should be


class TableSide(Enum):
    TOP = auto()
    RIGHT = auto()
    BOTTOM = auto()
    LEFT = auto()


@dataclass(frozen=True)
class Grid:
    """One table."""

    crossings: Floats  # x and y, for each rule across and each rule down

    @property
    def shape(self) -> tuple[int, int]:
        """Rows and columns."""
        return len(self.crossings) - 1, self.crossings.shape[1] - 1

    @property
    def cells(self) -> list[Floats]:
        """Row by row."""
        return [self.cell(row, column) for row, column in np.ndindex(self.shape)]

    def cell(self, row: int, column: int) -> Floats:
        """Four corners, clockwise from the top left."""
        return self.crossings[[row, row, row + 1, row + 1], [column, column + 1, column + 1, column]]


@dataclass(frozen=True)
class RuledPage:
    """It is level, but perhaps on its side or upside down. A rule is its points, as x + iy."""

    darkness: Pixels  # 0 only beyond the picture
    written: Pixels  # the same without its rules
    is_ruled: Mask
    across: list[Floats]
    down: list[Floats]

    @classmethod
    def find(cls, picture: Pixels) -> "RuledPage | None":
        """A hard shadow can pass for the paper's edge, so a table that lacks an edge is sought beyond it."""
        flat = cls._traced_in(darkness_of_page(picture, _SIDE)[0])
        if flat and (tables := flat.tables()) and not flat.open_sides(tables[0]):
            return flat
        whole = cls._traced_in(darkness_of(reduced(picture, _SIDE)))
        return max(
            filter(None, (whole, flat)),
            key=lambda page: sum(map(page.is_in_sight, (c for g in page.tables()[:1] for c in g.cells))),
            default=None,
        )

    @classmethod
    def _traced_in(cls, darkness: Pixels) -> "RuledPage | None":
        unshaded = cv2.morphologyEx(darkness, cv2.MORPH_TOPHAT, np.ones((_SHADING, _SHADING), np.uint8))
        coloured = _levelled(unshaded.clip(1))
        grey = grey_of(coloured)
        (flat, across), (upright, down) = _rules_across(grey), _rules_across(np.ascontiguousarray(grey.T))
        across, down = _crossed(across, down), _crossed(down, across)
        if not (2 <= len(across) < _MOST_RULES and 1 <= len(down) < _MOST_RULES):
            return None
        paths = [*map(_filled, across), *(_swapped(_filled(rule)) for rule in down)]
        bare = without_rules(grey, [part for path in paths for part in _traced(grey, path)])
        return cls(coloured, with_colour_of(coloured, bare), flat | upright.T, across, [*map(_swapped, down)])

    def turned(self) -> "RuledPage":
        """By a quarter, anticlockwise."""
        last = self.darkness.shape[1] - 1
        pictures = (np.ascontiguousarray(np.rot90(each)) for each in (self.darkness, self.written))
        across = [(last - rule) * 1j for rule in self.down]
        down = [(last - rule[::-1]) * 1j for rule in self.across]
        return RuledPage(next(pictures), next(pictures), np.rot90(self.is_ruled), across, down)

    def tables(self) -> list[Grid]:
        """The one with most rows first."""
        columns = [_swapped(rule) for rule in self.down]
        usual = np.percentile([len(rule) for rule in self.across], 75)
        long = [rule for rule in self.across if len(rule) > _SPANNING * usual]
        if len(long) < 2:
            return []
        middle = np.median(np.concatenate(long).real)
        rows = sorted(long, key=lambda rule: float(_at(rule, middle)))
        rows = _closed(_without_creases(rows, columns, middle), columns)
        found = [self._table(run, columns) for run in self._runs(rows, columns)]
        return sorted(filter(None, found), key=lambda grid: -grid.shape[0])

    def is_in_sight(self, cell: Floats) -> bool:
        """The rule above or below it is there, so that nothing hides it and it is not cut off."""
        corners = cell @ [1, 1j]
        beside = (corners[:2] + corners[:1:-1]) / 2 + [-_STEP, _STEP]
        if not _looked_up(self.darkness, beside[:, None] + 1j * np.arange(-4, 5)).any(axis=1).all():
            return False
        return bool((self._drawn(corners[:2]) | self._drawn(corners[:1:-1])).mean() > _IN_SIGHT)

    def open_sides(self, grid: Grid) -> set[TableSide]:
        """Where the table may go on out of sight: no rule bounds it, or most of those that meet it run on."""
        found = set()
        for turns, side in enumerate(TableSide):
            edge, inner = np.rot90(grid.crossings @ [1, 1j], turns)[:2]
            outward = ((edge - inner) / abs(edge - inner))[:, None, None]
            stubs = edge[:, None, None] + outward * (_STUB[:, None] + 1j * np.arange(-3, 4))
            runs_on = _looked_up(self.is_ruled, stubs).any(axis=2).mean(axis=1) > _IN_SIGHT
            if runs_on.mean() > 0.5 or self._drawn(edge).mean() < _IN_SIGHT:
                found.add(side)
        return found

    def _drawn(self, points: Floats) -> Mask:
        """Where along the line through these there is a rule."""
        along = np.concatenate([np.linspace(*pair, 40) for pair in pairwise(points)])
        aside = 1j * (points[-1] - points[0]) / abs(points[-1] - points[0])
        near = along[:, None] + aside * np.arange(-_SAME_RULE, _SAME_RULE)
        return np.asarray(_looked_up(self.is_ruled, near).any(axis=1))

    def _runs(self, rows: list[Floats], columns: list[Floats]) -> Iterator[list[Floats]]:
        """The rules of each table. No rule runs down through the space between two."""
        middle = np.median(np.concatenate(rows).real)
        heights = np.diff([_at(rule, middle) for rule in rows])
        is_row = (heights > _LOWEST_ROW * np.median(heights)) & _joins(rows, columns).any(axis=0)
        for is_table, run in groupby(range(len(is_row)), is_row.__getitem__):
            if is_table and (numbers := list(run)):
                yield rows[numbers[0] : numbers[-1] + 2]

    def _table(self, rows: list[Floats], columns: list[Floats]) -> Grid | None:
        joins = _joins(rows, columns)
        if not (is_own := joins.mean(axis=1) > _SPANNING).any():
            return None
        inner = np.flatnonzero(joins[is_own].mean(axis=0) >= 0.5)  # the paper's edges can make one more row
        own, rows = list(compress(columns, is_own)), rows[inner[0] : inner[-1] + 2]
        middle = np.median(np.concatenate(rows).imag)
        own = _closed(sorted(own, key=lambda rule: float(_at(rule, middle))), rows)
        return Grid(_crossings(rows, own)) if own[1:] else None


def flat_cell(picture: Pixels, cell: Floats) -> Pixels:
    """The inside of a cell, as a rectangle."""
    width, height = (max(round(np.linalg.norm(cell[end] - cell[0])), 3 * _INSET) for end in (1, 3))
    view = cv2.getPerspectiveTransform(cell.astype(np.float32), rectangle(width, height) - _INSET)
    return cv2.warpPerspective(picture, view, (width - 2 * _INSET, height - 2 * _INSET))


def _looked_up(picture: Pixels, points: Floats) -> Pixels:
    """Nothing, for a point beyond it."""
    x, y = points.real.astype(int), points.imag.astype(int)
    is_inside = (x >= 0) & (x < picture.shape[1]) & (y >= 0) & (y < len(picture))
    found = picture[y * is_inside, x * is_inside]
    found[~is_inside] = 0
    return np.asarray(found)


def _levelled(darkness: Pixels) -> Pixels:
    """Turned so that most edges run across or down, and enlarged if it is small."""
    small = cv2.GaussianBlur(reduced(grey_of(darkness), 1000), (0, 0), 1.5)
    edges = cv2.Scharr(small, cv2.CV_32F, 1, 0) + 1j * cv2.Scharr(small, cv2.CV_32F, 0, 1)
    votes = np.bincount((np.angle(edges, deg=True).round().astype(int) % 90).ravel(), abs(edges).ravel(), 90)
    tilt = (int(np.sum([np.roll(votes, shift) for shift in range(-2, 3)], axis=0).argmax()) + 45) % 90 - 45
    height, width = darkness.shape[:2]
    scale = min(_SIDE / max(height, width), _MOST_ENLARGED)
    if abs(tilt) <= _LEAST_TILT and scale < 1.2:
        return darkness
    turn = scale * np.exp(-1j * np.radians(tilt))
    corners = np.array([0, width, 1j * height, width + 1j * height]) * turn
    view = np.array(
        [[turn.real, -turn.imag, -corners.real.min()], [turn.imag, turn.real, -corners.imag.min()]]
    )
    size = (int(np.ptp(corners.real)), int(np.ptp(corners.imag)))
    return cv2.warpAffine(darkness, view, size, flags=cv2.INTER_CUBIC)


def _rules_across(darkness: Pixels) -> tuple[Mask, list[Floats]]:
    """Where there is thin ink that runs across, and the rules that it makes."""
    ridges = cv2.morphologyEx(cv2.blur(darkness, (7, 1)), cv2.MORPH_TOPHAT, np.ones((_THICKEST, 1), np.uint8))
    thick = cv2.dilate(ridges, np.ones((3, 1), np.uint8))
    straight = cv2.morphologyEx(thick, cv2.MORPH_OPEN, np.ones((1, _STRAIGHT), np.uint8))
    is_ruled = straight > local_grain(ridges, 1.5).clip(int(max(grain_of(ridges), 10)))
    tracks: list[list[complex]] = []
    ended: list[list[complex]] = []
    for x in range(_STEP // 2, darkness.shape[1], _STEP):
        ended += [track for track in tracks if _has_ended(track, x) and len(track) > 3]
        tracks = [track for track in tracks if not _has_ended(track, x)]
        _extend(tracks, x, _peaks(np.minimum(ridges[:, x], straight[:, x]) * is_ruled[:, x]))
    return is_ruled, _joined([np.array(track) for track in ended + tracks if len(track) > 3])


def _has_ended(track: list[complex], x: int) -> bool:
    return x - track[-1].real > min(_LONGEST_GAP, _STEP * (len(track) + 1))


def _peaks(profile: Pixels) -> Floats:
    """The middle of each ridge, to a fraction of a pixel."""
    strong = np.where(profile > cv2.dilate(profile[:, None], np.ones((7, 1), np.uint8))[:, 0] / 2, profile, 0)
    ridge = np.cumsum(np.diff(strong > 0, prepend=False) & (strong > 0))
    weights, moments = (np.bincount(ridge, each)[1:] for each in (strong, strong * np.arange(len(strong))))
    return np.asarray(moments / weights)


def _extend(tracks: list[list[complex]], x: int, peaks: Floats) -> None:
    """The longer a track, the sooner it may choose. A peak that none takes begins another."""
    is_free = np.ones(len(peaks), bool)
    for track in sorted(tracks, key=len, reverse=True) if len(peaks) else ():
        recent, before = sum(track[-3:]) / len(track[-3:]), sum(track[-20:][:3]) / len(track[:3])
        slope = (recent - before).imag / (recent - before).real if len(track) > 3 else 0
        misses = abs(peaks - recent.imag - slope * (x - recent.real))
        nearest = int(misses.argmin())
        if is_free[nearest] and misses[nearest] < (2 if len(track) > 3 else 4) + 0.025 * (x - track[-1].real):
            track.append(complex(x, peaks[nearest]))
            is_free[nearest] = False
    tracks += [[complex(x, y)] for y in peaks[is_free]]


def _joined(tracks: list[Floats]) -> list[Floats]:
    """The pieces of each rule as one, without the strokes that led a track astray."""
    rules: list[Floats] = []
    for track in sorted(tracks, key=len, reverse=True):
        if len(track) * _STEP < _SHORTEST:
            break
        gaps = [np.percentile(abs(_at(rule, track.real) - track.imag), 70) for rule in rules[:_MOST_RULES]]
        if gaps and min(gaps) < _SAME_RULE:
            rule = rules[nearest := int(np.argmin(gaps))]
            is_new = (track.real < rule[0].real) | (track.real > rule[-1].real)
            rules[nearest] = _smoothed(np.sort(np.r_[rule, track[is_new]]))
        else:
            rules.append(_smoothed(track))
    return rules


def _smoothed(points: Floats) -> Floats:
    sweep = np.polyval(np.polyfit(points.real, points.imag, 1 + (len(points) > 40) * 2), points.real)
    ripples = np.lib.stride_tricks.sliding_window_view(np.pad(points.imag - sweep, 5, "reflect"), 11)
    return np.asarray(points.real + 1j * (sweep + np.median(ripples, axis=1)))


def _at(rule: Floats, x: Floats | float) -> Floats:
    """The height of a rule that runs across, carried straight on past its ends."""
    slope = (rule[-1] - rule[0]).imag / (rule[-1] - rule[0]).real
    return np.asarray(np.interp(x, rule.real, rule.imag - slope * rule.real) + slope * np.asarray(x))


def _swapped(rule: Floats) -> Floats:
    return np.asarray(rule.imag + 1j * rule.real)


def _crossings(rows: list[Floats], columns: list[Floats]) -> Floats:
    """x and y, for each rule across and each swapped one."""
    x = np.tile([column[len(column) // 2].imag for column in columns], (len(rows), 1))
    for _ in range(2):
        y = np.array([_at(row, places) for row, places in zip(rows, x, strict=True)])
        x = np.array([_at(column, places) for column, places in zip(columns, y.T, strict=True)]).T
    return np.dstack([x, y])


def _covers(rule: Floats, start: float, end: float) -> float:
    """The share of that stretch in which the rule was seen."""
    return int(np.diff(np.searchsorted(rule.real, [start, end]))[0]) * _STEP / max(end - start, 1)


def _joins(rows: list[Floats], columns: list[Floats]) -> Mask:
    """Whether each swapped rule runs through each row. The paper's edge does not, as no rule reaches it."""
    places = _crossings(rows, columns)
    is_met = _reaches(rows, places[..., 0]).T
    covered = [
        [_covers(column, *pair) for pair in pairwise(levels)]
        for column, levels in zip(columns, places[..., 1].T, strict=True)
    ]
    return np.asarray((is_met[:, :-1] | is_met[:, 1:]) & (np.array(covered) > _SPANNING))


def _crossed(rules: list[Floats], others: list[Floats]) -> list[Floats]:
    """Those that belong to a table. A row of print or a pen's stroke does not reach from rule to rule."""
    rules, others = ([*filter(_is_solid, some)][:_MOST_RULES] for some in (rules, others))
    if not (rules and others):
        return []
    places = _crossings(rules, others)
    meets = _reaches(rules, places[..., 0]) & _reaches(others, places[..., 1].T).T
    usual = _usual_length(rules, meets)
    is_long = np.array([len(each) for each in others]) > _SPANNING * _usual_length(others, meets.T)

    def is_held(rule: Floats, crossings: Floats) -> bool:
        return all(abs(crossings - end.real).min(initial=np.inf) < 2 * _STEP for end in rule[[0, -1]])

    return [
        rule
        for rule, crossings in zip(rules, places[:, is_long, 0], strict=True)
        if len(rule) > 0.5 * usual or (len(rule) > 0.25 * usual and is_held(rule, crossings))
    ]


def _is_solid(rule: Floats) -> bool:
    return _covers(rule, rule[0].real, rule[-1].real) > _SPANNING


def _reaches(rules: list[Floats], places: Floats) -> Mask:
    """For each rule, which of its row of places lie along it."""
    starts, ends = np.array([rule[[0, -1]].real for rule in rules]).T[..., None]
    return np.asarray((places > starts - 3 * _STEP) & (places < ends + 3 * _STEP))


def _usual_length(rules: list[Floats], meets: Mask) -> float:
    """Of those that meet most others. A crease or the paper's edge can be far longer than a short table."""
    counts = meets.sum(axis=1)
    return float(np.median([len(rule) for rule in compress(rules, counts >= _SPANNING * counts.max())]))


def _without_creases(rows: list[Floats], columns: list[Floats], middle: float) -> list[Floats]:
    """A fold, or a line that strikes a name out, parts a row in two."""
    while len(rows) > 3:
        heights, joined = np.diff([_at(rule, middle) for rule in rows]), _joins(rows, columns).sum(axis=0)
        is_row = joined > 0.75 * joined.max()  # and not of a small table above, with fewer columns
        pairs = np.where(is_row[1:] & is_row[:-1], heights[1:] + heights[:-1], np.inf)
        if not is_row.any() or pairs.min() > _ONE_ROW * np.median(heights[is_row]):
            break
        rows = [rule for at, rule in enumerate(rows) if at != pairs.argmin() + 1]
    return rows


def _closed(rules: list[Floats], others: list[Floats]) -> list[Floats]:
    """Where the other rules run on past the outermost, their ends are the table's edge."""
    for end, sign in ((0, -1), (-1, 1)):
        beyond = [sign * (other[end].real - _at(rules[end], other[end].imag)) for other in others]
        if (reach := float(np.percentile(beyond, 25))) > 3 * _SAME_RULE:
            edge = rules[end] + 1j * sign * reach
            rules = [*rules, edge] if end else [edge, *rules]
    return rules


def _filled(rule: Floats) -> Floats:
    """A point for each pixel."""
    x = np.arange(rule[0].real - _STEP, rule[-1].real + _STEP)
    return np.asarray(x + 1j * _at(rule, x))


def _traced(darkness: Pixels, path: Floats) -> Iterator[TracedLine]:
    """In stretches, because a photograph is neither equally sharp nor equally lit all over."""
    for part in np.array_split(path, max(len(path) // 450, 1)):
        if line := TracedLine.along(darkness, part):
            yield line
