"""A scanner's stack, with a list that gives each page its account, amount and reference.

The device reads no figures off the paper, so the order is all that ties a page to its row. One page too few
would check every later cheque against another's amount, so nothing is recorded unless the counts agree.
"""

import re
from collections.abc import Sequence
from pathlib import Path

from sigedge import folders
from sigedge.casebase import CaseBase
from sigedge.counter.accounts import UnknownAccountError
from sigedge.counter.examining import Examined, examine
from sigedge.counter.recording import Place, record
from sigedge.counter.slips import Entry
from sigedge.errors import InvalidInputError, NoSignatureError, UnreadableImageError
from sigedge.imaging.decoding import ImageSource, count_pages, read_file, read_pages
from sigedge.language import N_
from sigedge.progress import Progress, silently
from sigedge.roles import Staff
from sigedge.store import log

Scan = tuple[str, Path | bytes]  # a file of one or more pages, after its name

_NO_ACCOUNT = "There is no account with the number in the list."


class Batch:
    """Add the pages, then record it. With `has_backs`, each slip's back follows its front."""

    def __init__(
        self, entries: Sequence[Entry], layout: str | None = None, *, has_backs: bool = False
    ) -> None:
        self.key, self._entries, self._layout = log.new_key(), entries, layout
        self._sides = 2 if has_backs else 1
        self._examined: list[Examined] = []
        self.pages_added, self.pages_wanted = 0, len(entries) * self._sides

    @property
    def next_entry(self) -> Entry | None:
        """That of the page which is to come."""
        return (
            self._entries[self.pages_added // self._sides] if self.pages_added < self.pages_wanted else None
        )

    def add(self, base: CaseBase, page: ImageSource) -> None:
        if (entry := self.next_entry) and not self.pages_added % self._sides:
            self._examined.append(_examined(base, entry, page, self._layout))
        self.pages_added += 1

    def add_scans(self, base: CaseBase, scans: Sequence[Scan], progress: Progress = silently) -> None:
        """The whole stack, in the order given. It is refused at once unless the counts agree."""
        self.require_pages(sum(map(_counted, scans)))
        pages = (page for _, scan in scans for page in read_pages(scan))
        for _ in progress(range(self.pages_wanted), N_("Reading the stack")):
            self.add(base, next(pages))

    def record(self, base: CaseBase, by: Staff, progress: Progress = silently) -> list[str]:
        """Returns the slips' keys."""
        self.require_pages(self.pages_added)
        return [
            record(base, examined, by, Place(self.key, number, len(self._entries)))
            for number, examined in enumerate(progress(self._examined, N_("Recording the slips")), 1)
        ]

    def require_pages(self, pages: int) -> None:
        if pages == self.pages_wanted:
            return
        advice = "look for a slip that is missing, doubled or not listed"
        if pages == 2 * len(self._entries):
            advice = "if both sides were scanned, say so"
        raise InvalidInputError(
            f"the list calls for {self.pages_wanted} pages but the stack has {pages},"
            f" so nothing was recorded: {advice}"
        )


def files_of(scan: Path) -> list[Path]:
    """A file, or the pictures in a folder."""
    if not scan.is_dir():
        return [scan]
    return sorted(filter(folders.is_picture, folders.entries(scan)), key=lambda file: as_numbered(file.name))


def as_numbered(name: str) -> list[str]:
    """A key that puts scan2 before scan10, as the scanner made them."""
    return [part.zfill(20) if part.isdigit() else part.casefold() for part in re.split(r"(\d+)", name)]


def _examined(base: CaseBase, entry: Entry, page: ImageSource, layout: str | None) -> Examined:
    try:
        return examine(base, entry, page, layout)
    except UnknownAccountError:
        return Examined(entry, problem=_NO_ACCOUNT)
    except NoSignatureError as advice:
        return Examined(entry, problem=str(advice))


def _counted(scan: Scan) -> int:
    try:
        return count_pages(read_file(scan[1]))
    except UnreadableImageError as error:
        raise UnreadableImageError(f"{scan[0]}: {error}") from error
