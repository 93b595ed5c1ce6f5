"""The contact sheet of an import of cards, as a PDF: every cut beside its card and its ID, doubts first."""

import io

import cv2
import numpy as np

from sigedge.arrays import Pixels
from sigedge.imaging.decoding import read_grey
from sigedge.imports.cards import CardImport, Contact
from sigedge.language import _
from sigedge.progress import Progress
from sigedge.reports.canvas import PdfCanvas, Style

_LEFT, _TOP, _WIDTH, _FOOT = 12, 20, 186, 285  # millimetres
_TILE = (240, 130)  # pixels
_TILES = 6  # across: the card, its numbers and its cuts
_TEXT, _HEADING = Style(8), Style(9, bold=True)


def contact_sheet(work: CardImport, progress: Progress) -> bytes:
    canvas, top = PdfCanvas(_("Contact sheet")), float(_FOOT)
    for contact in progress(work.contacts, _("Writing the contact sheet")):
        lines = [line for words in _doubts(contact) for line in canvas.lines(words, _TEXT, _WIDTH)]
        strip = _strip(work, contact)
        height = _WIDTH * len(strip) / strip.shape[1]
        if top + height + _TEXT.leading * (len(lines) + 2) > _FOOT:
            canvas.pdf.add_page()
            title = _("Contact sheet of %(name)s, page %(page)d", name=work.name, page=canvas.pdf.page)
            canvas.write(title, (_LEFT, _TOP - 6), Style(11, bold=True), _WIDTH)
            top = _TOP
        canvas.pdf.line(_LEFT, top, _LEFT + _WIDTH, top)
        canvas.write(_heading(work, contact), (_LEFT, top := top + _HEADING.leading), _HEADING, _WIDTH)
        for line in lines:
            canvas.write(line, (_LEFT, top := top + _TEXT.leading), _TEXT)
        file = cv2.imencode(".jpg", strip, [cv2.IMWRITE_JPEG_QUALITY, 60])[1].tobytes()
        canvas.pdf.image(io.BytesIO(file), _LEFT, top + 1, _WIDTH)
        top += height + 2
    return canvas.finish()


def _heading(work: CardImport, contact: Contact) -> str:
    def whose(person_id: str | None) -> str:
        name = work.listed.roster.names.get(person_id or "")
        return f"{person_id} ({name})" if name else person_id or _("No ID")

    holders = " + ".join(whose(each.person_id) for each in contact.holders.values())
    return f"{holders or whose(None)}: {contact.page.place}"


def _doubts(contact: Contact) -> list[str]:
    return [
        f"{_('Left out') if each.is_error else _('Warning')}: {contact.words(each)}"
        for each in contact.remarks
    ]


def _strip(work: CardImport, contact: Contact) -> Pixels:
    """Each cut has its area's number, and on a joint card its holder's before that."""
    page, (width, height) = contact.page, _TILE
    is_joint = any(cut.holder > 1 for cut in page.cuts)
    tiles = [("", work.stack.picture(page.number))]
    tiles += [("", work.stack.picture(page.number, holder)) for holder in page.numbered]
    tiles += [(f"{cut.holder}:" * is_joint + str(cut.area), work.stack.shown(cut)) for cut in page.cuts]
    strip = np.full((height * -(-len(tiles) // _TILES), width * _TILES), 255, np.uint8)
    for position, (label, file) in enumerate(tiles):
        tile = strip[position // _TILES * height :, position % _TILES * width :][:height, :width]
        if file:
            picture = read_grey(file)
            scale = min((width - 12) / picture.shape[1], (height - 4) / len(picture))
            size = [max(round(side * scale), 1) for side in picture.shape[::-1]]
            tile[: size[1], : size[0]] = cv2.resize(picture, size, interpolation=cv2.INTER_AREA)
        cv2.putText(tile, label, (2, 13), cv2.FONT_HERSHEY_SIMPLEX, 0.45, 90)
    return strip
