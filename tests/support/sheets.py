"""Sign the product's own enrolment sheet."""

from sigedge.forms import markers, sheets
from sigedge.forms.sheets import enrolment_sheets
from sigedge.imaging.decoding import read_grey


def signed_sheet(person_id, signatures, name=None):
    page = read_grey(enrolment_sheets([(person_id, name)])).copy()
    scale = page.shape[1] / markers.PAGE[0]
    for (left, top), signature in zip(sheets.BOX_PLACES, signatures, strict=False):
        box = page[round((top + 4) * scale) :, round((left + 4) * scale) :]
        box[: signature.shape[0], : signature.shape[1]] = signature
    return page
