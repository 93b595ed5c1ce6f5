"""Read a sheet of boxes: the product's own enrolment sheet, or any other ruled into boxes."""

from dataclasses import dataclass

from sigedge.arrays import Integers, Pixels
from sigedge.errors import NoSignatureError, SheetError
from sigedge.forms import marking
from sigedge.imaging.boxes import find_boxes, share_out
from sigedge.imaging.cleaning import without_rules
from sigedge.imaging.ink import find_ink
from sigedge.imaging.page import darkness_of_page
from sigedge.imaging.rules import find_rules
from sigedge.imaging.tone import darkness_of, grey_of, with_colour_of
from sigedge.reasons import Reason

KIND = "enrol"  # the first field of an enrolment sheet's code; the ID and the name follow
CODE_PLACE, CODE_SIDE = (132, 14), 44  # millimetres
BOX_SIZE = (87, 54)
BOX_PLACES = [(left, top) for top in (78, 137, 196) for left in (15, 108)]
MOST_BOXES = 100
NO_BOXES = "No boxes were found. Show the whole sheet, flat and in focus."
_SIDE = 2700  # pixels


@dataclass(frozen=True)
class Box:
    """`picture` holds this box's writing alone. `advice` says why it is no specimen, if it is not."""

    centre: tuple[float, float]  # as shares of the page's width and height
    picture: Pixels
    advice: Reason | None

    @property
    def is_empty(self) -> bool:
        return self.advice == Reason.NO_SIGNATURE


@dataclass(frozen=True)
class Sheet:
    """Only a sheet that the product printed says whose it is."""

    boxes: list[Box]
    is_ours: bool
    person_id: str | None = None
    name: str | None = None

    @property
    def specimens(self) -> list[Pixels]:
        return [box.picture for box in self.boxes if box.advice is None]

    @property
    def advice(self) -> list[str]:
        """Why each box that has been written in gave no specimen."""
        return [
            f"Box {number} was left out. {box.advice.sentence}"
            for number, box in enumerate(self.boxes, 1)
            if box.advice and not box.is_empty
        ]


def read_sheet(picture: Pixels) -> Sheet:
    """Raises NoSignatureError, saying what to do, where the picture shows no boxes."""
    ours = marking.upright(picture)
    if ours is None:
        return Sheet(_boxes(darkness_of_page(picture, _SIDE)[0]), is_ours=False)
    boxes = _boxes(darkness_of(ours), [marking.in_pixels(place, BOX_SIZE) for place in BOX_PLACES])
    match marking.read_code(ours, CODE_PLACE, CODE_SIDE):
        case [kind, person_id, name] if kind == KIND:
            return Sheet(boxes, True, person_id, name or None)
    return Sheet(boxes, is_ours=True)


def _boxes(coloured: Pixels, outlines: list[Integers] | None = None) -> list[Box]:
    darkness = grey_of(coloured)
    rules = find_rules(darkness, min(darkness.shape))
    outlines = outlines or find_boxes(rules, darkness.shape)
    if not outlines:
        raise SheetError(NO_BOXES)
    if len(outlines) > MOST_BOXES:
        raise SheetError(f"The sheet has more than {MOST_BOXES} boxes. Use one with larger boxes.")
    pictures = share_out(with_colour_of(coloured, without_rules(darkness, rules)), outlines)
    middles = [(outline.min(axis=0) + outline.max(axis=0)).ravel() / 2 for outline in outlines]
    return [
        Box(tuple(middle / darkness.shape[::-1]), picture, _advice(picture))
        for middle, picture in zip(middles, pictures, strict=True)
    ]


def _advice(picture: Pixels) -> Reason | None:
    try:
        find_ink(picture)
    except NoSignatureError as advice:
        return advice.reason_code
    return None
