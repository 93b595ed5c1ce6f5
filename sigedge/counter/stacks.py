"""A scanner's stack, with a list that gives each page its account, amount and reference.

Where its reference cannot be read, the order is all that ties a page to its row. One page too few would then
check every later cheque against another's amount, so nothing is recorded unless the counts agree.
"""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from decimal import Decimal
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from sigedge import folders
from sigedge.arrays import Pixels
from sigedge.casebase import CaseBase
from sigedge.confirming import Shown, fingerprint
from sigedge.counter.assessment import SlipState
from sigedge.counter.figures import DecimalMark, SlipFigures, plain_reference, require_one_reading
from sigedge.counter.mandate_rows import ACCOUNT
from sigedge.counter.signatures import ExaminedSlip, as_paper, examine_page
from sigedge.counter.slips import SlipView
from sigedge.errors import InvalidInputError, StaleError, UnreadableImageError
from sigedge.imaging.decoding import ImageSource, count_pages, read_file, read_pages, read_picture
from sigedge.language import N_, _
from sigedge.progress import Progress, silently
from sigedge.spreadsheets.formats import File
from sigedge.spreadsheets.headings import Column
from sigedge.spreadsheets.tables import Record, is_total, read_records
from sigedge.store import log
from sigedge.text import natural_order, written_amount

Scan = tuple[str, Path | bytes]  # a file of one or more pages, or a folder of them, after its name

MOST_SLIPS = 1000
_MOST_SPARE_PAGES = 50
AMOUNT = Column(
    "Amount", "(cheque|check|slip)amount|amount[a-z]{3}|amount[$£€₹]|amt|sum|value", required=True
)
REFERENCE = Column(
    "Reference", "ref(erence)?(no|number)?", "(cheque|check|chq|slip|serial)(no|number)?", required=True
)
PAGE = Column("Page", "page(no|number)")


class FedPage(NamedTuple):
    key: str
    paper: bytes
    examined: ExaminedSlip | None  # against the row that it stood at when it was fed


class PlacedPage(NamedTuple):
    number: int
    key: str
    row: SlipFigures | None  # None past the end of the list
    is_back: bool


class SlipStack:
    """A list, and the pages fed for it. With `has_backs`, each slip's back follows its front."""

    def __init__(
        self, listed: Sequence[SlipFigures], layout: str | None = None, *, has_backs: bool = False
    ) -> None:
        self.key, self._listed, self._layout = log.new_key(), listed, layout
        self._sides = 2 if has_backs else 1
        self._fed: list[FedPage] = []
        self.pages_wanted = len(listed) * self._sides

    @property
    def pages(self) -> list[PlacedPage]:
        return [self._placed(at, page.key) for at, page in enumerate(self._fed)]

    @property
    def shown(self) -> Shown:
        return {N_("order of the pages"): fingerprint([page.key for page in self._fed])}

    def next_page(self, before: str | None = None) -> PlacedPage:
        """Where one would go: at the end, or before the page with that key."""
        return self._placed(self._index_of(before) if before else len(self._fed), "")

    def paper_of(self, key: str) -> bytes:
        return self._fed[self._index_of(key)].paper

    def feed(self, base: CaseBase, image: ImageSource, before: str | None = None) -> None:
        if len(self._fed) >= self.pages_wanted + _MOST_SPARE_PAGES:
            raise InvalidInputError(
                _("the stack is %(most)s pages longer than its list: remove some", most=_MOST_SPARE_PAGES)
            )
        place, page = self.next_page(before), read_picture(image)
        paper, row = as_paper(page), None if place.is_back else place.row
        examined = examine_page(base, row, page, self._layout, paper) if row else None
        self._fed.insert(self.next_page(before).number - 1, FedPage(log.new_key(), paper, examined))

    def is_just_out(self, scans: Sequence[Scan]) -> bool:
        """Whether they have a few pages too many or too few, which staff can mend as they would a feed."""
        count = _count_of(scans)
        has_backs_unsaid = count == 2 * len(self._listed) > 2
        return 0 < abs(count - self.pages_wanted) <= _MOST_SPARE_PAGES and not has_backs_unsaid

    def feed_scans(self, scans: Sequence[Scan], progress: Progress = silently) -> None:
        """No page is examined yet, since any may move to another row."""
        counting = progress(range(_count_of(scans)), N_("Reading the stack"))
        pages = zip(counting, _pages_of(scans), strict=True)
        self._fed = [FedPage(log.new_key(), as_paper(page), None) for _count, page in pages]

    def remove(self, key: str) -> None:
        """Those after it move up a row."""
        del self._fed[self._index_of(key)]

    def examine_fed(self, base: CaseBase, progress: Progress = silently) -> list[ExaminedSlip]:
        """A page that has moved to another row is read again, from its picture."""
        self.require_pages(len(self._fed))
        fronts = list(zip(self._listed, self._fed[:: self._sides], strict=True))
        return [
            page.examined
            if page.examined and page.examined.figures == row
            else examine_page(base, row, page.paper, self._layout, page.paper)
            for row, page in progress(fronts, N_("Reading the stack"))
        ]

    def examine_scans(
        self,
        base: CaseBase,
        scans: Sequence[Scan],
        progress: Progress = silently,
        without: Collection[int] = (),
    ) -> list[ExaminedSlip]:
        """The whole stack, in the order given. It is refused at once unless the counts agree.

        `without` numbers the pages to leave out, from 1 and through all the files.
        """
        count = _count_of(scans)
        if beyond := [number for number in without if not 1 <= number <= count]:
            raise InvalidInputError(
                _(
                    "the stack has %(count)s pages, so there is no page %(beyond)s",
                    count=count,
                    beyond=beyond[0],
                )
            )
        self.require_pages(count - len(set(without)))
        pages = (page for number, page in enumerate(_pages_of(scans), 1) if number not in without)
        fronts = islice(pages, 0, None, self._sides)
        rows = progress(self._listed, N_("Reading the stack"))
        return [
            examine_page(base, row, page, self._layout, as_paper(page))
            for row, page in zip(rows, fronts, strict=True)
        ]

    def require_pages(self, pages: int) -> None:
        if pages == self.pages_wanted:
            return
        advice = _("look for a slip that is missing, doubled or not listed")
        if pages == 2 * len(self._listed):
            advice = _("if both sides were scanned, say so")
        raise InvalidInputError(
            _(
                "the list has %(pages_wanted)s pages but the stack has %(pages)s, so nothing was recorded: "
                "%(advice)s",
                pages_wanted=self.pages_wanted,
                pages=pages,
                advice=advice,
            )
        )

    def _placed(self, at: int, key: str) -> PlacedPage:
        row = self._listed[at // self._sides] if at < self.pages_wanted else None
        return PlacedPage(at + 1, key, row, bool(at % self._sides))

    def _index_of(self, key: str) -> int:
        for at, page in enumerate(self._fed):
            if page.key == key:
                return at
        raise StaleError(N_("That page has been removed."))


@dataclass(frozen=True)
class StackView:
    """A recorded stack, as its slips stand now."""

    key: str
    slips: list[SlipView]

    @property
    def ready(self) -> list[SlipView]:
        return [each for each in self.slips if each.state == SlipState.CLEAR]

    @property
    def exceptions(self) -> list[SlipView]:
        return [each for each in self.slips if not each.slip.outcome and each.state != SlipState.CLEAR]

    @property
    def decided(self) -> list[SlipView]:
        return [each for each in self.slips if each.slip.outcome and each.state != SlipState.REPLACED]

    @property
    def replaced(self) -> list[SlipView]:
        """Those that were checked again in another stack, where they may still be undecided."""
        return [each for each in self.slips if each.state == SlipState.REPLACED]

    @property
    def total(self) -> Decimal:
        """Of those that are ready."""
        return sum((each.slip.amount for each in self.ready), Decimal(0))

    @property
    def shown(self) -> Shown:
        return {
            N_("total that is ready to pass"): f"{len(self.ready)} for {written_amount(self.total)}",
            N_("list of slips"): fingerprint([each.slip.key for each in self.ready]),
        }


def _count_of(scans: Sequence[Scan]) -> int:
    return sum(_counted(file) for scan in scans for file in _files_of(scan))


def _pages_of(scans: Sequence[Scan]) -> Iterator[Pixels]:
    for scan in scans:
        for name, file in _files_of(scan):
            with _naming(name):
                yield from read_pages(file)


def _files_of(scan: Scan) -> list[Scan]:
    """A file, or the pictures in a folder, with scan2 before scan10 as the scanner made them."""
    if not (isinstance(scan[1], Path) and scan[1].is_dir()):
        return [scan]
    files = filter(folders.is_picture, folders.entries(scan[1]))
    return [(file.name, file) for file in sorted(files, key=lambda file: natural_order(file.name))]


def _counted(scan: Scan) -> int:
    with _naming(scan[0]):
        return count_pages(read_file(scan[1]))


@contextmanager
def _naming(file: str) -> Iterator[None]:
    try:
        yield
    except UnreadableImageError as error:
        raise UnreadableImageError(f"{file}: {_(str(error))}") from error


def read_list(file: Path | File, mark: DecimalMark | None = None) -> list[SlipFigures]:
    """In the order of the stack: that of the rows, or of a Page column where there is one."""
    try:
        rows = [row for row in read_records(file, (ACCOUNT, AMOUNT, REFERENCE, PAGE)) if not _is_total(row)]
        if not 0 < len(rows) <= MOST_SLIPS:
            raise InvalidInputError(
                _(
                    "a stack has from 1 to %(most)s slips, not %(count)s",
                    most=f"{MOST_SLIPS:,}",
                    count=f"{len(rows):,}",
                )
            )
        if not mark:
            require_one_reading(row[AMOUNT] for row in rows)
        return _listed(_by_page(rows) if PAGE in rows[0] else rows, mark)
    except InvalidInputError as error:
        raise type(error)(f"{file}: {error}") from error


def _is_total(row: Record) -> bool:
    with row.at_fault():
        return (not row[ACCOUNT] or is_total(row[ACCOUNT])) and not row[REFERENCE]


def _by_page(rows: list[Record]) -> list[Record]:
    pages = {row[PAGE].lstrip("0"): row for row in rows}
    for number in range(1, len(rows) + 1):
        if str(number) not in pages:
            raise InvalidInputError(
                _(
                    "no row has page %(number)s: number the slips from 1 to %(count)s",
                    number=number,
                    count=len(rows),
                )
            )
    return [pages[str(number)] for number in range(1, len(rows) + 1)]


def _listed(rows: list[Record], mark: DecimalMark | None) -> list[SlipFigures]:
    listed = []
    places: dict[tuple[str, str], str] = {}
    for row in rows:
        with row.at_fault():
            listed.append(figures := SlipFigures.of(row[ACCOUNT], row[AMOUNT], row[REFERENCE], mark))
            if (same := (figures.account, plain_reference(figures.reference))) in places:
                raise InvalidInputError(
                    _("it has the same account and reference as %(places)s", places=places[same])
                )
            places[same] = row.place
    return listed
