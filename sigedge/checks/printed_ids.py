"""The ID that a slip or a card shows, in a barcode, a QR code or print."""

from dataclasses import dataclass

from sigedge.arrays import Pixels
from sigedge.casebase import CaseBase
from sigedge.imaging.number_fields import FieldReading, read_codes, read_fields
from sigedge.imaging.printed_numbers import PrintedNumbers
from sigedge.store import spellings

_LABEL = r"(?:id|(?:account|a/c|customer|member|student|candidate|roll|reg)\.? ?(?:number|no|id|#))"


@dataclass(frozen=True)
class PaperIds:
    """Where there are several, the device does not choose."""

    known: list[str]  # enrolled, or on a candidate list or a mandate
    unlisted: list[str]  # only where none is known
    is_coded: bool = False  # so that it cannot have been misread


def ids_on(
    base: CaseBase, picture: Pixels, layout: str | None = None, holder: int = 1, *, reads_print: bool = True
) -> PaperIds:
    """From the number's area, if the paper has a layout with one. That is read even without `reads_print`."""

    def known(numbers: set[str]) -> list[str]:
        with base.reading() as db:
            return sorted({each for number in numbers if (each := spellings.known_as(db, number))})

    if reading := _in_its_area(base, picture, layout, holder):
        numbers = list(reading.numbers) if reading.is_sure else []
        found = known(set(numbers))
        return PaperIds(found, [] if found else numbers, reading.is_checked)
    printed = PrintedNumbers(picture)
    if found := known(printed.in_codes):
        return PaperIds(found, [], True)
    if reads_print and (found := known(printed.in_print)):
        return PaperIds(found, [])
    if printed.codes and (coded := read_codes(printed.codes)):
        return PaperIds([], list(coded.numbers), True)
    return PaperIds([], sorted(printed.labelled(_LABEL)) if reads_print else [])


def _in_its_area(base: CaseBase, picture: Pixels, name: str | None, holder: int) -> FieldReading | None:
    if name is None and not any(each.numbers for each in base.layouts.summaries().values()):
        return None
    if not (found := base.layouts.find(picture, name)) or (name is None and len(found[0].holders) > 1):
        return None
    field = found[0].number_pictures(picture, found[1]).get(holder)
    return None if field is None else read_fields([field])[0]
