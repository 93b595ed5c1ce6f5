"""A stack of signed enrolment sheets. It is in memory until it is saved, and can then be undone."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from enum import StrEnum

from sigedge.arrays import Pixels
from sigedge.cases.measuring import Offer
from sigedge.confirming import Shown, fingerprint
from sigedge.errors import InvalidInputError, NoSignatureError, SheetError, StaleError, UnreadableImageError
from sigedge.forms.sheets import read_sheet
from sigedge.imaging.decoding import ImageSource, count_pages, read_file, read_pages
from sigedge.language import N_, _
from sigedge.people.enrolment import Enrolled, owner_of, require_same_name
from sigedge.progress import Progress
from sigedge.store import log

MOST_SHEETS = 500
_REFUSALS = (InvalidInputError, NoSignatureError, StaleError, UnreadableImageError)


class SheetState(StrEnum):
    WAITING = "waiting"
    SAVED = "saved"
    UNDONE = "undone"


@dataclass
class FedSheet:
    scan: str  # the file's name, which a capture lacks
    page: int
    key: str = field(default_factory=log.new_key)
    state: SheetState = SheetState.WAITING
    person_id: str | None = None
    name: str | None = None
    boxes: dict[int, bytes] = field(default_factory=dict)  # by number; as files, they take the least memory
    advice: list[str] = field(default_factory=list)
    error: str | None = None  # why it goes no further than its state
    enrolled: Enrolled | None = None  # what saving would do, and then what it did
    specimens: list[str] = field(default_factory=list)  # the keys of those that it added

    @property
    def warnings(self) -> list[str]:
        return [*self.advice, *(self.enrolled.enrolment if self.enrolled else ())]

    def offers(self) -> list[Offer]:
        return [Offer.of(_("Box %(number)d", number=number), file) for number, file in self.boxes.items()]

    def note_saved(self, enrolled: Enrolled, specimens: list[str]) -> None:
        self.state, self.enrolled, self.specimens, self.boxes = SheetState.SAVED, enrolled, specimens, {}

    @contextmanager
    def refusing(self) -> Iterator[None]:
        """A fault in one sheet must not stop the rest."""
        try:
            yield
        except _REFUSALS as refusal:
            self.error, self.boxes = str(refusal), {}


class EnrolmentStack:
    """A task may add to it while a page reads it."""

    def __init__(self, latest_erasure: int) -> None:
        self.latest_erasure = latest_erasure
        self._sheets: dict[str, FedSheet] = {}

    @property
    def sheets(self) -> list[FedSheet]:
        """In the order that they were fed."""
        return list(self._sheets.values())

    @property
    def waiting(self) -> list[FedSheet]:
        return self._in(SheetState.WAITING)

    @property
    def saved(self) -> list[FedSheet]:
        return self._in(SheetState.SAVED)

    @property
    def undone(self) -> list[FedSheet]:
        return self._in(SheetState.UNDONE)

    @property
    def refused(self) -> list[FedSheet]:
        return [each for each in self.sheets if each.error]

    @property
    def is_being_fed(self) -> bool:
        return all(each.state == SheetState.WAITING for each in self.sheets)

    @property
    def shown(self) -> Shown:
        sheets = [(each.key, each.state) for each in self.sheets if not each.error]
        return {N_("stack of sheets"): fingerprint(sheets)}

    def require_room(self) -> None:
        if not self.is_being_fed:
            raise InvalidInputError(_("Those sheets have been enrolled. Close them before you feed more."))
        if len(self._sheets) >= MOST_SHEETS:
            words = N_("A stack can have at most %(most)d sheets. Enrol these, and then feed the rest.")
            raise InvalidInputError(_(words, most=MOST_SHEETS))

    def add(self, sheet: FedSheet) -> None:
        """A person's later sheet takes the place of their earlier one, as it may be the same paper."""
        with sheet.refusing():
            for earlier in self.waiting if sheet.enrolled else ():
                if _owner(earlier) == _owner(sheet):
                    require_same_name(sheet.person_id or "", earlier.name, sheet.name)
                    self._sheets.pop(earlier.key, None)
                    sheet.advice.append(_("It replaces an earlier sheet with this ID."))
        self._sheets[sheet.key] = sheet

    def remove(self, key: str) -> None:
        if not (sheet := self._sheets.get(key)) or sheet.state != SheetState.WAITING:
            raise StaleError(_("That sheet is no longer waiting."))
        self._sheets.pop(key, None)

    def _in(self, state: SheetState) -> list[FedSheet]:
        return [each for each in self.sheets if each.state == state and not each.error]


def sheets_in(name: str, scan: ImageSource, given_id: str | None, progress: Progress) -> Iterator[FedSheet]:
    """One for each page, and one with an error for whatever of the file cannot be decoded."""
    done = 0
    try:
        file = read_file(scan)
        numbers = progress(range(1, count_pages(file) + 1), N_("Reading the sheets"))
        for done, picture in zip(numbers, read_pages(file), strict=False):
            sheet = FedSheet(name, done)
            with sheet.refusing():
                _read(sheet, picture, given_id)
            yield sheet
    except UnreadableImageError as error:
        yield FedSheet(name, done + 1, error=str(error))


def _read(sheet: FedSheet, picture: Pixels, given_id: str | None) -> None:
    found = read_sheet(picture)
    sheet.person_id, sheet.name, sheet.advice = owner_of(found, given_id), found.name, found.advice
    sheet.boxes = {at: read_file(box.picture) for at, box in enumerate(found.boxes, 1) if not box.advice}
    if not sheet.boxes:
        raise SheetError(_("No box on the sheet holds a signature."))


def _owner(sheet: FedSheet) -> str | None:
    return sheet.enrolled.person_id if sheet.enrolled else None
