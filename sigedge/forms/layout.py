"""A form that staff have described once: its blank, and the areas where it is signed."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass
from functools import cached_property

import cv2
import numpy as np

from sigedge.arrays import Floats, Integers, Pixels
from sigedge.errors import InvalidInputError, NoSignatureError
from sigedge.imaging import quality
from sigedge.imaging.alignment import FEWEST_LANDMARKS, Landmarks, find_form, flattened, scaling, without_form
from sigedge.imaging.decoding import ImageSource, read_grey, read_picture
from sigedge.imaging.ink import find_ink
from sigedge.imaging.page import rectangle
from sigedge.imaging.tables import split_boxes
from sigedge.imaging.tone import grey_of, paper_of, reduced
from sigedge.reasons import Reason

MOST_AREAS = 50
_BLANK_SIDE = 3000  # pixels
_LONGEST_AREA = 1000  # pixels that an area is given at most
_SPILL = 0.7  # how far a signature may run out of its area, over the area's shorter side

_GRID, _AREA = (70, 130, 220), (210, 30, 30)


@dataclass(frozen=True)
class Area:
    """Its edges, as percentages of the blank's width and height from the top left corner."""

    left: float
    top: float
    right: float
    bottom: float

    def __post_init__(self) -> None:
        if not (0 <= self.left < self.right <= 100 and 0 <= self.top < self.bottom <= 100):
            raise InvalidInputError(
                f"the area {self} must be in percent, 0 to 100, with left before right and top before bottom"
            )

    def __str__(self) -> str:
        return ",".join(f"{edge:g}" for edge in astuple(self))

    @classmethod
    def parse(cls, text: str) -> "Area":
        try:
            left, top, right, bottom = (float(edge.strip().removesuffix("%")) for edge in text.split(","))
        except ValueError as error:
            raise InvalidInputError(
                f"an area is four numbers, LEFT,TOP,RIGHT,BOTTOM, not {text!r}"
            ) from error
        return cls(left, top, right, bottom)

    def overlaps(self, other: "Area") -> bool:
        across = max(self.left, other.left) < min(self.right, other.right)
        return across and max(self.top, other.top) < min(self.bottom, other.bottom)


@dataclass(frozen=True)
class Layout:
    blank: Pixels
    areas: tuple[Area, ...]

    @classmethod
    def of(cls, blank: ImageSource, areas: Sequence[Area]) -> "Layout":
        """Raises InvalidInputError, naming the area or the blank, where it could not be used."""
        if not 0 < len(areas) <= MOST_AREAS:
            raise InvalidInputError(f"a layout has from 1 to {MOST_AREAS} signature areas, not {len(areas)}")
        layout = cls(reduced(read_grey(blank), _BLANK_SIDE), tuple(areas))
        for number, area in enumerate(areas, 1):
            if np.ptp(layout.corners(area), axis=0).min() < 20:
                raise InvalidInputError(
                    f"area {number} is under 20 pixels across: mark more, or scan the blank finer"
                )
            if any(area.overlaps(other) for other in areas[: number - 1]):
                raise InvalidInputError(f"area {number} overlaps an earlier one")
        if len(layout._landmarks.places) < 3 * FEWEST_LANDMARKS:
            raise InvalidInputError(
                "the blank has too little print to be recognised by; such paper needs no layout"
            )
        return layout

    def corners(self, area: Area) -> Floats:
        """In the blank's pixels, clockwise from the top left."""
        start, end = np.reshape(astuple(area), (2, 2)) / 100 * self.blank.shape[::-1]
        corners: Floats = rectangle(*(end - start)) + start
        return corners

    def cut(self, image: ImageSource) -> list[Pixels]:
        """For each area, a picture of what is written there. Raises NoSignatureError for another form."""
        picture = read_picture(image)
        if min(picture.shape[:2]) < max(picture.shape[:2]) / 20 or min(picture.shape[:2]) < 64:
            raise NoSignatureError(Reason.ANOTHER_FORM)
        grey = grey_of(picture)
        if quality.is_too_dark(paper_of(grey)):
            raise NoSignatureError(Reason.TOO_DARK)
        view = find_form(self._landmarks, Landmarks.of(grey))
        if view is None:
            raise NoSignatureError(Reason.ANOTHER_FORM)
        return [self._written_in(number, picture, view) for number in range(len(self.areas))]

    def signature(self, image: ImageSource) -> Pixels:
        """A picture of the form's one signature alone. Raises NoSignatureError, saying what to do."""
        signed, advice = [], []
        for picture in self.cut(image):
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

    @cached_property
    def _landmarks(self) -> Landmarks:
        return Landmarks.of(self.blank)

    def _written_in(self, number: int, picture: Pixels, view: Floats) -> Pixels:
        corners = self.corners(self.areas[number])
        seen = cv2.perspectiveTransform(corners[None], view)[0]
        if (abs(seen / picture.shape[1::-1] - 0.5) > 0.52).any():
            raise NoSignatureError(Reason.CUT_OFF)
        sides = np.ptp(corners, axis=0)
        start = np.maximum(corners[0] - _SPILL * sides.min(), 0)
        end = np.minimum(corners[2] + _SPILL * sides.min(), self.blank.shape[::-1])
        # As fine as the picture shows the area, however coarse the blank.
        scale = np.sqrt(cv2.contourArea(seen.astype(np.float32)) / sides.prod())
        scale = np.clip(scale, 40 / sides.min(), _LONGEST_AREA / sides.max())
        to_blank = np.array([[1, 0, start[0]], [0, 1, start[1]], [0, 0, 1]]) @ scaling(1 / scale)
        width, height = ((end - start) * scale).astype(int).tolist()
        blank = self.blank if scale > 0.8 else cv2.GaussianBlur(self.blank, (0, 0), 0.35 / scale)
        added = without_form(
            flattened(picture, view @ to_blank, (width, height)), flattened(blank, to_blank, (width, height))
        )
        boxes: list[Integers] = [
            ((self.corners(area) - start) * scale).astype(np.int32) for area in self.areas
        ]
        return split_boxes(added, boxes)[number]


def preview(layout: Layout) -> Pixels:
    """The blank in RGB, under its numbered areas and a line every ten percent to read places from."""
    picture = cv2.cvtColor(layout.blank, cv2.COLOR_GRAY2RGB)
    height, width = layout.blank.shape
    unit = max(1, round(max(width, height) / 900))

    def label(text: str, x: int, y: int, colour: tuple[int, int, int]) -> None:
        cv2.putText(
            picture, text, (x + 4 * unit, y + 16 * unit), cv2.FONT_HERSHEY_SIMPLEX, unit / 2, colour, unit
        )

    for percent in range(10, 100, 10):
        x, y = width * percent // 100, height * percent // 100
        picture[:, x : x + unit] = picture[y : y + unit] = _GRID
        label(str(percent), x, 0, _GRID)
        label(str(percent), 0, y, _GRID)
    for number, area in enumerate(layout.areas, 1):
        corners = layout.corners(area).astype(np.int32)
        cv2.polylines(picture, [corners], True, _AREA, 2 * unit)
        label(str(number), corners[0, 0], corners[0, 1], _AREA)
    return picture
