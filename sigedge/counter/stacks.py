"""A scanner's stack, with a list that gives each page its account, amount and reference.

The device reads no figures off the paper, so the order is all that ties a page to its row. One page too few
would check every later cheque against another's amount, so nothing is recorded unless the counts agree.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

from natsort import natsorted, ns

from sigedge import folders
from sigedge.casebase import CaseBase
from sigedge.confirming import Shown, fingerprint
from sigedge.counter.accounts import UnknownAccountError
from sigedge.counter.assessment import SlipState
from sigedge.counter.figures import DecimalMark, SlipFigures, plain_reference
from sigedge.counter.mandate_rows import ACCOUNT
from sigedge.counter.signatures import ExaminedSlip, examine
from sigedge.counter.slips import SlipView
from sigedge.errors import InvalidInputError, NoSignatureError, UnreadableImageError
from sigedge.imaging.decoding import ImageSource, count_pages, read_file, read_pages
from sigedge.language import N_
from sigedge.progress import Progress, silently
from sigedge.spreadsheets.tables import Column, File, Record, is_total, read_records
from sigedge.store import log
from sigedge.text import written_amount

Scan = tuple[str, Path | bytes]  # a file of one or more pages, or a folder of them, after its name

_NO_ACCOUNT = "There is no account with the number in the list."
MOST_SLIPS = 1000
AMOUNT = Column(
    "Amount", "(cheque|check|slip)amount|amount[a-z]{3}|amount[$£€₹]|amt|sum|value", required=True
)
REFERENCE = Column(
    "Reference", "ref(erence)?(no|number)?", "(cheque|check|chq|slip|serial)(no|number)?", required=True
)
PAGE = Column("Page", "page(no|number)")


class SlipStack:
    """Add the pages, then record it. With `has_backs`, each slip's back follows its front."""

    def __init__(
        self, listed: Sequence[SlipFigures], layout: str | None = None, *, has_backs: bool = False
    ) -> None:
        self.key, self._listed, self._layout = log.new_key(), listed, layout
        self._sides = 2 if has_backs else 1
        self.examined: list[ExaminedSlip] = []
        self.pages_added, self.pages_wanted = 0, len(listed) * self._sides

    @property
    def next_row(self) -> SlipFigures | None:
        """That of the page which is to come."""
        return self._listed[self.pages_added // self._sides] if self.pages_added < self.pages_wanted else None

    def add(self, base: CaseBase, page: ImageSource) -> None:
        if (figures := self.next_row) and not self.pages_added % self._sides:
            self.examined.append(_examined(base, figures, page, self._layout))
        self.pages_added += 1

    def add_scans(self, base: CaseBase, scans: Sequence[Scan], progress: Progress = silently) -> None:
        """The whole stack, in the order given. It is refused at once unless the counts agree."""
        scans = [file for scan in scans for file in _files_of(scan)]
        self.require_pages(sum(map(_counted, scans)))
        pages = (page for _, scan in scans for page in read_pages(scan))
        for _ in progress(range(self.pages_wanted), N_("Reading the stack")):
            self.add(base, next(pages))

    def require_pages(self, pages: int) -> None:
        if pages == self.pages_wanted:
            return
        advice = "look for a slip that is missing, doubled or not listed"
        if pages == 2 * len(self._listed):
            advice = "if both sides were scanned, say so"
        raise InvalidInputError(
            f"the list calls for {self.pages_wanted} pages but the stack has {pages},"
            f" so nothing was recorded: {advice}"
        )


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
        return [each for each in self.slips if each.slip.outcome]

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


def _files_of(scan: Scan) -> list[Scan]:
    """A file, or the pictures in a folder, with scan2 before scan10 as the scanner made them."""
    if not (isinstance(scan[1], Path) and scan[1].is_dir()):
        return [scan]
    files = filter(folders.is_picture, folders.entries(scan[1]))
    return [(file.name, file) for file in natsorted(files, key=lambda file: file.name, alg=ns.IGNORECASE)]


def _examined(base: CaseBase, figures: SlipFigures, page: ImageSource, layout: str | None) -> ExaminedSlip:
    try:
        return examine(base, figures, page, layout)
    except UnknownAccountError:
        return ExaminedSlip(figures, problem=_NO_ACCOUNT)
    except NoSignatureError as advice:
        return ExaminedSlip(figures, problem=str(advice))


def _counted(scan: Scan) -> int:
    try:
        return count_pages(read_file(scan[1]))
    except UnreadableImageError as error:
        raise UnreadableImageError(f"{scan[0]}: {error}") from error


def read_list(file: Path | File, mark: DecimalMark | None = None) -> list[SlipFigures]:
    """In the order of the stack: that of the rows, or of a Page column where there is one."""
    try:
        rows = [row for row in read_records(file, (ACCOUNT, AMOUNT, REFERENCE, PAGE)) if not _is_total(row)]
        if not 0 < len(rows) <= MOST_SLIPS:
            raise InvalidInputError(f"a stack has from 1 to {MOST_SLIPS:,} slips, not {len(rows):,}")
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
            raise InvalidInputError(f"no row has page {number}: number the slips from 1 to {len(rows)}")
    return [pages[str(number)] for number in range(1, len(rows) + 1)]


def _listed(rows: list[Record], mark: DecimalMark | None) -> list[SlipFigures]:
    listed = []
    places: dict[tuple[str, str], str] = {}
    for row in rows:
        with row.at_fault():
            listed.append(figures := SlipFigures.of(row[ACCOUNT], row[AMOUNT], row[REFERENCE], mark))
            if (same := (figures.account, plain_reference(figures.reference))) in places:
                raise InvalidInputError(f"it has the same account and reference as {places[same]}")
            places[same] = row.place
    return listed
