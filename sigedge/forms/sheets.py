"""Print enrolment sheets, and read them back, or any other sheet that is ruled into boxes."""

from collections.abc import Iterable
from dataclasses import dataclass

from sigedge.arrays import Integers, Pixels
from sigedge.errors import NoSignatureError, SheetError
from sigedge.forms import markers
from sigedge.forms.markers import SheetCanvas
from sigedge.imaging.cleaning import without_rules
from sigedge.imaging.ink import find_ink
from sigedge.imaging.page import darkness_of_page
from sigedge.imaging.ruled_lines import find_rules
from sigedge.imaging.tables import find_boxes, split_boxes
from sigedge.imaging.tone import darkness_of, grey_of, with_colour_of
from sigedge.language import N_, _
from sigedge.reasons import Reason
from sigedge.reports.canvas import Style
from sigedge.text import clean_id, clean_name

KIND = "enrol"  # the first field of an enrolment sheet's code; the ID and the name follow
CODE_PLACE, CODE_SIDE = (132, 14), 44  # millimetres
BOX_SIZE = (87, 54)
BOX_PLACES = [(left, top) for top in (78, 137, 196) for left in (15, 108)]
MOST_BOXES = 100
NO_BOXES = N_("No boxes were found. The picture must show the whole sheet, flat and sharp.")
_SIDE = 2700  # pixels

_LEFT, _WIDTH = 32, 94  # millimetres, of the heading
_LONGEST_CODE = 270  # bytes; the squares of a fuller code are too fine for a camera
_INSTRUCTION = N_("Sign once in each box, as you usually do, in blue or black ink. Stay inside the lines.")
_CARE = N_("Keep this sheet private, and keep its code and corner marks clean.")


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
            _("Box %(number)s was left out. %(sentence)s", number=number, sentence=_(box.advice.sentence))
            for number, box in enumerate(self.boxes, 1)
            if box.advice and not box.is_empty
        ]


def read_sheet(picture: Pixels) -> Sheet:
    """Raises NoSignatureError, saying what to do, where the picture shows no boxes."""
    ours = markers.upright(picture)
    if ours is None:
        return Sheet(_boxes(darkness_of_page(picture, _SIDE)[0]), is_ours=False)
    boxes = _boxes(darkness_of(ours), [markers.in_pixels(place, BOX_SIZE) for place in BOX_PLACES])
    match markers.read_code(ours, CODE_PLACE, CODE_SIDE):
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
        raise SheetError(
            _("The sheet has more than %(most)s boxes. Use one with larger boxes.", most=MOST_BOXES)
        )
    pictures = split_boxes(with_colour_of(coloured, without_rules(darkness, rules)), outlines)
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


def enrolment_sheets(people: Iterable[tuple[str, str | None]]) -> bytes:
    """A PDF for these IDs and names."""
    pages = SheetCanvas(_("Enrolment sheets"))
    for person_id, name in people:
        _draw_sheet(pages, clean_id(person_id), clean_name(name) or "")
    return pages.finish()


def _draw_sheet(pages: SheetCanvas, person_id: str, name: str) -> None:
    fits = len((person_id + name).encode()) <= _LONGEST_CODE
    pages.pdf.add_page()
    pages.mark([KIND, person_id, name if fits else ""], CODE_PLACE, CODE_SIDE)
    pages.write(_("Specimen signatures"), (_LEFT, 23), Style(20), _WIDTH)
    pages.write(f"ID {person_id}", (_LEFT, 40), Style(15), _WIDTH)
    pages.write(name, (_LEFT, 51), Style(15), _WIDTH)
    pages.write(_(_INSTRUCTION), (15, 70), Style(11), 180)
    pages.write(_(_CARE), (_LEFT, 270), Style(9), 146)
    for place in BOX_PLACES:
        pages.box(place, BOX_SIZE)
