"""The signatures that one picture brings to an enrolment: a slip has one, and a sheet one in each box."""

from sigedge.cases.measuring import Offer
from sigedge.errors import InvalidInputError, NoSignatureError, SheetError
from sigedge.forms import markers
from sigedge.forms.sheets import Sheet, read_sheet
from sigedge.imaging.decoding import ImageSource, read_file, read_picture
from sigedge.language import _
from sigedge.reasons import Reason

_LABEL = "A signature"


def signings_in(image: ImageSource, person_id: str) -> tuple[list[Offer], list[str]]:
    """At least one, and why any signed box was left out. Raises NoSignatureError, saying what to do."""
    file = read_file(image)
    page = read_picture(file)
    if markers.upright(page) is not None:
        return _in_boxes(read_sheet(page), person_id)
    try:
        return [Offer.of(_LABEL, file)], []
    except NoSignatureError as advice:
        if advice.reason_code != Reason.SEVERAL_SIGNATURES:
            raise
        try:
            return _in_boxes(read_sheet(page), person_id)
        except NoSignatureError:
            raise advice from None


def _in_boxes(sheet: Sheet, person_id: str) -> tuple[list[Offer], list[str]]:
    if sheet.person_id not in (None, person_id):
        raise InvalidInputError(_("This sheet was printed for another ID."))
    if not sheet.specimens:
        raise SheetError(_("No box on the sheet holds a signature."))
    return [Offer.of(_LABEL, read_file(picture)) for picture in sheet.specimens], sheet.advice
