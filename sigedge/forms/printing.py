"""Print enrolment sheets, one A4 page a person."""

from collections.abc import Iterable

from sigedge.forms import sheets
from sigedge.forms.drawing import SheetCanvas
from sigedge.reports.canvas import Style
from sigedge.text import clean_id, clean_name

_LEFT, _WIDTH = 32, 94  # millimetres, of the heading
_LONGEST_CODE = 270  # bytes; the squares of a fuller code are too fine for a camera
_INSTRUCTION = "Sign once in each box, as you usually do, in blue or black ink. Stay inside the lines."
_CARE = "Keep this sheet private, and keep its code and corner marks clean."


def enrolment_sheets(people: Iterable[tuple[str, str | None]]) -> bytes:
    """A PDF for these IDs and names."""
    pages = SheetCanvas("Enrolment sheets")
    for person_id, name in people:
        _draw_sheet(pages, clean_id(person_id), clean_name(name) or "")
    return pages.finish()


def _draw_sheet(pages: SheetCanvas, person_id: str, name: str) -> None:
    fits = len((person_id + name).encode()) <= _LONGEST_CODE
    pages.pdf.add_page()
    pages.mark([sheets.KIND, person_id, name if fits else ""], sheets.CODE_PLACE, sheets.CODE_SIDE)
    pages.write("Specimen signatures", (_LEFT, 23), Style(20), _WIDTH)
    pages.write(f"ID {person_id}", (_LEFT, 40), Style(15), _WIDTH)
    pages.write(name, (_LEFT, 51), Style(15), _WIDTH)
    pages.write(_INSTRUCTION, (15, 70), Style(11), 180)
    pages.write(_CARE, (_LEFT, 270), Style(9), 146)
    for place in sheets.BOX_PLACES:
        pages.box(place, sheets.BOX_SIZE)
