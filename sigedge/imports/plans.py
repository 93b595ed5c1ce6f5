"""What every import is: a file that is read, then previewed or not, and then carried out."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import ClassVar

from sqlite_utils import Database

from sigedge.casebase import CaseBase
from sigedge.errors import StaleError
from sigedge.language import N_, _
from sigedge.progress import Progress
from sigedge.results import Grade, Grading
from sigedge.roles import Permission, Staff
from sigedge.spreadsheets.questions import Answers
from sigedge.spreadsheets.roster import twins
from sigedge.spreadsheets.tables import Remark
from sigedge.store import records, spellings

_NAMED = 5


@dataclass(frozen=True, slots=True)
class ImportChange:
    """What becomes of one person, candidate, sitting or account. A newcomer has nothing `before`."""

    about: str
    before: str
    after: str
    within: str = ""  # a candidate's sitting
    grading: Grading | None = None  # of a person's specimens, afterwards


@dataclass
class ImportReport:
    """What an import would do, or has done so far."""

    counts: Counter[str] = field(default_factory=Counter)  # by the keys of its kind's `figures`
    grades: Counter[Grade] = field(default_factory=Counter)  # of the people who gain specimens
    remarks: list[Remark] = field(default_factory=list)
    changes: list[ImportChange] = field(default_factory=list)
    newcomers: list[ImportChange] = field(default_factory=list)  # who need less of a look than the changes

    @property
    def errors(self) -> list[Remark]:
        return [remark for remark in self.remarks if remark.is_error]

    @property
    def warnings(self) -> list[Remark]:
        return [remark for remark in self.remarks if not remark.is_error]

    def tell(self, change: ImportChange) -> None:
        (self.changes if change.before else self.newcomers).append(change)


class Import(ABC):
    """Only `service` calls its methods, but for `close`."""

    permission: ClassVar[Permission]
    figures: ClassVar[Mapping[str, str]]  # the words for what its report counts

    def __init__(self, name: str) -> None:
        self.name = name  # of the file or folder
        self.answers, self.report = Answers(), ImportReport()
        self.is_read = self.is_previewed = False
        self.latest_erasure = 0  # that the case base had seen when it was read

    @abstractmethod
    def read(self) -> None:
        """With its `answers`, and without the case base. Raises InvalidInputError."""

    @abstractmethod
    def preview(self, base: CaseBase, by: Staff, progress: Progress) -> None:
        """Fill in the report, and change nothing."""

    @abstractmethod
    def stale(self, base: CaseBase) -> Iterable[str]:
        """Whatever is no longer as the preview found it."""

    @abstractmethod
    def carry_out(self, base: CaseBase, by: Staff, progress: Progress) -> None:
        """In small transactions, so that checks go on and it can be run again after any interruption."""

    @abstractmethod
    def summary(self, is_preview: bool) -> list[str]:
        """The report's counts, as lines for a terminal."""

    def close(self) -> None:  # noqa: B027 (most hold nothing open)
        pass


def near_misses(db: Database, ids: Iterable[str]) -> Iterator[Remark]:
    """Warnings of listed IDs that are easily taken for another, as when a spreadsheet has dropped zeros."""
    ids = list(dict.fromkeys(ids))
    yield from twins(ids)
    words = N_("nobody has the first ID, but somebody is enrolled with the second")
    for person_id in ids:
        others = spellings.easily_confused(db, person_id)
        if others and not records.find_key(db, spellings.id_meant(db, person_id)):
            yield Remark(_("%(one)s and %(other)s", one=person_id, other=others[0]), words)


def some_of(names: list[str]) -> str:
    more = _(" and %(count)s more", count=f"{len(names) - _NAMED:,}") if len(names) > _NAMED else ""
    return f"{', '.join(names[:_NAMED])}{more}"


def changed_midway(what: str) -> StaleError:
    return StaleError(
        _("The import stopped, because %(what)s has just been changed. Run it again.", what=what)
    )
