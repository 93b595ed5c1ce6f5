"""Show staff a person's specimens. Whoever sees one can practise it, so each viewing is on the record."""

from sigedge.casebase import CaseBase
from sigedge.checks.pictures import drawn
from sigedge.checks.service import record_viewing
from sigedge.errors import InvalidInputError, NoSignatureError
from sigedge.imaging.decoding import encode_png, read_picture
from sigedge.imaging.ink import find_ink
from sigedge.results import Specimen
from sigedge.store import records


def view_specimens(base: CaseBase, person: str) -> list[Specimen]:
    """Oldest first. `person` is a key, and the viewer is the case base's actor."""
    with base.changing() as changes:
        record_viewing(changes, person)
        return records.specimens(changes.db, person)


def specimen_picture(base: CaseBase, person: str, specimen: str) -> bytes:
    """A PNG of the ink alone, whatever kind of file was enrolled and whatever else was on the paper."""
    if specimen not in (each.key for each in view_specimens(base, person)):
        raise InvalidInputError("this person has no such specimen")
    page = read_picture(base.specimen_image(specimen))
    try:
        return drawn(find_ink(page))
    except NoSignatureError:  # a later release may refuse what an earlier one took
        return encode_png(page)
