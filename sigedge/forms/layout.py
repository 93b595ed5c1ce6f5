"""A form that staff have described once: its blank, the areas where it is signed, and where its number is."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from sigedge.arrays import Floats, Mask, Pixels
from sigedge.errors import InvalidInputError, NoSignatureError
from sigedge.forms.redaction import is_signed, redacted
from sigedge.imaging import quality
from sigedge.imaging.alignment import (
    FEWEST_LANDMARKS,
    Landmarks,
    find_form,
    flattened,
    scaling,
    shared_print,
    without_form,
    without_redacted_form,
)
from sigedge.imaging.decoding import ImageSource, read_grey, read_picture
from sigedge.imaging.ink import find_ink
from sigedge.imaging.page import page_in, rectangle
from sigedge.imaging.print_maps import FormFit, FormPrint, SeenPrint
from sigedge.imaging.tables import split_rows
from sigedge.imaging.tone import darkness_of, grey_of, paper_of, quickly_reduced, reduced
from sigedge.language import _
from sigedge.reasons import Reason

MOST_AREAS, MOST_HOLDERS = 50, 9
FEWEST_TO_LEARN_FROM = 3
_BLANK_SIDE = 3000  # pixels
_LONGEST_AREA = 1000  # pixels that an area is given at most
_SPILL = 0.7  # how far a signature may run out of its area, over the area's shorter side
_NUMBER_SPILL = 0.25
_SOFTNESS = 1.2  # pixels

_GRID, _AREA, _NUMBER = (70, 130, 220), (210, 30, 30), (10, 120, 70)


@dataclass(frozen=True)
class Area:
    """Its edges, as percentages of the blank's width and height from the top left corner.

    On a joint card, `holder` says whose it is.
    """

    left: float
    top: float
    right: float
    bottom: float
    holder: int = 1

    def __post_init__(self) -> None:
        if not (0 <= self.left < self.right <= 100 and 0 <= self.top < self.bottom <= 100):
            raise InvalidInputError(
                f"the area {self} must be in percent, 0 to 100, with left before right and top before bottom"
            )
        if self.holder not in range(1, MOST_HOLDERS + 1):
            raise InvalidInputError(f"the holders of a card are numbered from 1 to {MOST_HOLDERS}")

    def __str__(self) -> str:
        return f"{self.holder}:" * (self.holder != 1) + ",".join(f"{edge:g}" for edge in self.edges)

    @property
    def edges(self) -> tuple[float, float, float, float]:
        return self.left, self.top, self.right, self.bottom

    @classmethod
    def parse(cls, text: str) -> "Area":
        holder, _, edges = text.rpartition(":")
        try:
            left, top, right, bottom = (float(edge.strip().removesuffix("%")) for edge in edges.split(","))
            number = int(holder or 1)
        except ValueError as error:
            raise InvalidInputError(
                f"an area is four numbers, LEFT,TOP,RIGHT,BOTTOM, after any holder and a colon, not {text!r}"
            ) from error
        return cls(left, top, right, bottom, number)

    def overlaps(self, other: "Area") -> bool:
        across = max(self.left, other.left) < min(self.right, other.right)
        return across and max(self.top, other.top) < min(self.bottom, other.bottom)


@dataclass(frozen=True)
class Layout:
    """A blank that `is_redacted` was made from a filled-in form, and has only rules and bars."""

    blank: Pixels
    areas: tuple[Area, ...]
    numbers: tuple[Area, ...] = ()  # at most one for each holder
    is_redacted: bool = False
    learned: Pixels | None = None  # the whole blank, as a stack of the forms has shown it

    @classmethod
    def of(
        cls,
        sample: ImageSource,
        areas: Sequence[Area],
        numbers: Sequence[Area] = (),
        *,
        is_filled_in: bool | None = None,
    ) -> "Layout":
        """Unless told, a sample is taken to be filled in if it is signed.

        Raises InvalidInputError, naming the area or the sample, where it could not be used.
        """
        layout = cls(reduced(read_grey(sample), _BLANK_SIDE), ()).with_areas(areas, numbers)
        if is_filled_in or (
            is_filled_in is None and is_signed(layout.blank, [layout.corners(area) for area in areas])
        ):
            layout = layout._laid_flat()
            zones = ([layout.corners(area) for area in each] for each in (layout.areas, layout.numbers))
            layout = replace(layout, blank=redacted(layout.blank, *zones), is_redacted=True)
            is_known = layout._print.find(SeenPrint(read_grey(sample)), is_expected=True) is not None
        else:
            is_known = len(layout._landmarks.places) >= 3 * FEWEST_LANDMARKS
        if not is_known:
            raise InvalidInputError(
                "the form has too little print to be recognised by; such paper needs no layout"
            )
        return layout

    def with_areas(self, areas: Sequence[Area], numbers: Sequence[Area] = ()) -> "Layout":
        if not 0 < len(areas) <= MOST_AREAS:
            raise InvalidInputError(
                _(
                    "a layout has from 1 to %(most)d signature areas, not %(count)d",
                    most=MOST_AREAS,
                    count=len(areas),
                )
            )
        for number, area in enumerate(areas, 1):
            if np.ptp(self.corners(area), axis=0).min() < 20:
                raise InvalidInputError(
                    _(
                        "area %(number)d is under 20 pixels across: make it larger, or scan with more detail",
                        number=number,
                    )
                )
            if any(area.overlaps(other) for other in areas[: number - 1]):
                raise InvalidInputError(_("area %(number)d overlaps an earlier one", number=number))
        holders, numbered = {area.holder for area in areas}, [area.holder for area in numbers]
        if unsigned := set(range(1, max([*holders, *numbered]) + 1)) - holders:
            raise InvalidInputError(_("holder %(number)d has no area to sign in", number=min(unsigned)))
        if len(set(numbered)) < len(numbered):
            raise InvalidInputError("each holder can have only one area for a number")
        if any(np.ptp(self.corners(area), axis=0).min() < 10 for area in numbers):
            raise InvalidInputError("a number's area is under 10 pixels across: mark more")
        return replace(self, areas=tuple(areas), numbers=tuple(numbers))

    @property
    def holders(self) -> range:
        return range(1, max(area.holder for area in self.areas) + 1)

    def corners(self, area: Area) -> Floats:
        """In the blank's pixels, clockwise from the top left."""
        start, end = np.reshape(area.edges, (2, 2)) / 100 * self.blank.shape[::-1]
        corners: Floats = rectangle(*(end - start)) + start
        return corners

    def fit(self, seen: SeenPrint) -> FormFit | None:
        """A quick look, which needs most of the form in view."""
        return self._print.find(seen, is_expected=False) if _could_be_a_form(seen.grey) else None

    def find(self, picture: Pixels) -> Floats:
        """The homography from the blank to the picture. Raises NoSignatureError for another form."""
        if not _could_be_a_form(grey := grey_of(picture)):
            raise NoSignatureError(Reason.ANOTHER_FORM)
        if quality.is_too_dark(paper_of(quickly_reduced(grey, 500))):
            raise NoSignatureError(Reason.TOO_DARK)
        fit = self._print.find(SeenPrint(grey), is_expected=True)
        if (fit and fit.is_close) or (self.is_redacted and self.learned is None):
            view = fit.view if fit else None
        elif (view := find_form(self._landmarks, Landmarks.of(grey))) is not None:
            view = view @ scaling(self._legible.shape[1] / self.blank.shape[1])
        elif fit and self.is_redacted:
            view = fit.view
        if view is None:
            raise NoSignatureError(Reason.ANOTHER_FORM)
        return view

    def cut(self, image: ImageSource, view: Floats | None = None) -> list[Pixels]:
        """For each area, a picture of what is written there. Raises NoSignatureError for another form.

        `view` is what `find` gave, if it has been asked already.
        """
        picture = read_picture(image)
        view = self.find(picture) if view is None else view
        corners = np.array([self.corners(area) for area in self.areas])
        if (abs(cv2.perspectiveTransform(corners, view) / picture.shape[1::-1] - 0.5) > 0.52).any():
            raise NoSignatureError(Reason.CUT_OFF)
        sides = np.ptp(corners, axis=1)
        scale = np.clip(
            _fineness(corners[0], view), 40 / sides.min(), _LONGEST_AREA / sides.max(axis=1).min()
        )
        to_blank, size = self._around(corners, _SPILL * sides.min(axis=1).max(), scale)
        blank, fineness = self._legible, self._legible.shape[1] / self.blank.shape[1]
        blank = blank if scale > 0.8 * fineness else cv2.GaussianBlur(blank, (0, 0), 0.35 * fineness / scale)
        without = without_redacted_form if self.is_redacted and self.learned is None else without_form
        added = without(
            flattened(picture, view @ to_blank, size), flattened(blank, scaling(fineness) @ to_blank, size)
        )
        cells = cv2.perspectiveTransform(corners, np.linalg.inv(to_blank))
        return [_crisp(each) for each in split_rows(added, list(cells), list(range(len(cells))))]

    def signature(self, image: ImageSource, view: Floats | None = None) -> Pixels:
        """A picture of the form's one signature alone. Raises NoSignatureError, saying what to do."""
        signed, advice = [], []
        for picture in self.cut(image, view):
            try:
                find_ink(picture)
                signed.append(picture)
            except NoSignatureError as error:
                advice.append(error.reason_code)
        if len(signed) > 1 or Reason.SEVERAL_SIGNATURES in advice:
            raise NoSignatureError(Reason.SEVERAL_SIGNATURES)
        if not signed:
            raise NoSignatureError(quality.most_useful(advice))
        return signed[0]

    def number_pictures(self, picture: Pixels, view: Floats) -> dict[int, Pixels]:
        """By holder: each number's area, upright and grey, with a little of what is around it."""
        pictures = {}
        for area in self.numbers:
            corners = self.corners(area)
            spill = _NUMBER_SPILL * np.ptp(corners, axis=0).min()
            to_blank, size = self._around(
                corners, spill, min(2 * _fineness(corners, view), 1600 / np.ptp(corners, axis=0).max())
            )
            pictures[area.holder] = grey_of(flattened(picture, view @ to_blank, size))
        return pictures

    def learned_from(self, found: Sequence[tuple[Pixels, Floats]]) -> "Layout":
        """With a whole blank, which is what these pictures share. Each comes with its view.

        It is for one stack, and must not be stored: several of the forms may be one person's.
        """
        if not self.is_redacted or len(found) < FEWEST_TO_LEARN_FROM:
            return self
        whole = rectangle(*self.blank.shape[::-1])
        scale = min(
            float(np.median([_fineness(whole, view) for _, view in found])), 2400 / max(self.blank.shape)
        )
        to_blank, size = self._around(whole, 0, scale)
        flat = [darkness_of(flattened(grey_of(picture), view @ to_blank, size)) for picture, view in found]
        return replace(self, learned=cv2.bitwise_not(shared_print(flat)))

    @cached_property
    def _landmarks(self) -> Landmarks:
        return Landmarks.of(self._legible)

    @property
    def _legible(self) -> Pixels:
        return self.blank if self.learned is None else self.learned

    @cached_property
    def _print(self) -> FormPrint:
        return FormPrint(
            self.blank, np.array([self.corners(area) for area in self.areas]), is_sharp=not self.is_redacted
        )

    def _around(self, corners: Floats, margin: float, scale: float) -> tuple[Floats, tuple[int, int]]:
        """The homography to the blank from a picture of these places at this scale, and that one's size."""
        start = np.maximum(corners.reshape(-1, 2).min(axis=0) - margin, 0)
        end = np.minimum(corners.reshape(-1, 2).max(axis=0) + margin, self.blank.shape[::-1])
        width, height = np.maximum((end - start) * scale, 8).round().astype(int).tolist()
        return np.array([[1, 0, start[0]], [0, 1, start[1]], [0, 0, 1]]) @ scaling(1 / scale), (width, height)

    def _laid_flat(self) -> "Layout":
        """A photograph loses its desk and its perspective, and the areas go with the paper."""
        if not (found := page_in(self.blank, _BLANK_SIDE)):
            return self
        page, on_page, view = found

        def moved(area: Area) -> Area:
            corners = cv2.perspectiveTransform(self.corners(area)[None], np.linalg.inv(view))[0]
            starts, ends = np.sort(corners / page.shape[::-1], axis=0).reshape(2, 2, 2).mean(axis=1)
            left, top, right, bottom = (round(100 * float(edge), 1) for edge in (*starts, *ends))
            return Area(left, top, right, bottom, area.holder)

        try:
            flat = Layout(_without_desk(page, on_page), ())
            return replace(flat, areas=tuple(map(moved, self.areas)), numbers=tuple(map(moved, self.numbers)))
        except InvalidInputError:  # an area lies outside it, so it was only a panel of the form
            return self


def _crisp(cut: Pixels) -> Pixels:
    """A signature on a form is small, and both the lens and laying it flat have widened its strokes."""
    darkness = cv2.bitwise_not(cut).astype(np.float32)
    darkness = (2 * darkness - cv2.GaussianBlur(darkness, (0, 0), _SOFTNESS)).clip(min=0)
    return cv2.bitwise_not(cv2.convertScaleAbs(darkness, alpha=255 / max(float(darkness.max()), 255)))


def _could_be_a_form(grey: Pixels) -> bool:
    return bool(min(grey.shape) >= max(max(grey.shape) / 20, 64))


def _fineness(corners: Floats, view: Floats) -> float:
    """The picture's pixels to one of the blank's, within these corners."""
    seen = cv2.perspectiveTransform(corners[None].astype(float), view)[0]
    return float(np.sqrt(cv2.contourArea(seen.astype(np.float32)) / np.ptp(corners, axis=0).prod()))


def sample_in(image: ImageSource, *, is_captured: bool) -> Pixels:
    """To draw areas on. A camera's picture loses its desk and its perspective."""
    grey = read_grey(image)
    found = page_in(grey, _BLANK_SIDE) if is_captured else None
    return _without_desk(*found[:2]) if found else reduced(grey, _BLANK_SIDE)


def _without_desk(page: Pixels, on_page: Mask) -> Pixels:
    return np.where(on_page, page, np.median(page[on_page]).astype(np.uint8)) if on_page.any() else page


def preview(layout: Layout, *, has_grid: bool = True) -> Pixels:
    """The blank in RGB, under its numbered areas and a line every ten percent to read places from."""
    picture = cv2.cvtColor(layout.blank, cv2.COLOR_GRAY2RGB)
    height, width = layout.blank.shape
    unit = max(1, round(max(width, height) / 900))

    def label(text: str, x: int, y: int, colour: tuple[int, int, int]) -> None:
        cv2.putText(
            picture, text, (x + 4 * unit, y + 16 * unit), cv2.FONT_HERSHEY_SIMPLEX, unit / 2, colour, unit
        )

    for percent in range(10, 100, 10) if has_grid else ():
        x, y = width * percent // 100, height * percent // 100
        picture[:, x : x + unit] = picture[y : y + unit] = _GRID
        label(str(percent), x, 0, _GRID)
        label(str(percent), 0, y, _GRID)
    marked = [(str(number), area, _AREA) for number, area in enumerate(layout.areas, 1)]
    for name, area, colour in marked + [("Number", area, _NUMBER) for area in layout.numbers]:
        corners = layout.corners(area).astype(np.int32)
        cv2.polylines(picture, [corners], True, colour, 2 * unit)
        label(
            name + f", holder {area.holder}" * (len(layout.holders) > 1), corners[0, 0], corners[0, 1], colour
        )
    return picture
