"""Every setting of a device: its stored name, default, allowed values and words in the audit trail."""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from decimal import Decimal
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from sigedge import language
from sigedge.errors import InvalidInputError
from sigedge.jobs import Job
from sigedge.language import N_
from sigedge.results import Strictness
from sigedge.text import written_amount

if TYPE_CHECKING:
    from sqlite_utils import Database

Value = TypeVar("Value")

BY_NAME: dict[str, "Setting[Any]"] = {}


@dataclass(frozen=True)
class Setting(Generic[Value]):
    """It is stored as text. Change it with `Changes.set_setting`."""

    name: str
    default: str
    read: Callable[[str], Value]
    words: str
    check: Callable[[str], object] = str  # raises at what the setting may not be
    shown: Callable[[str], str] = str
    is_policy: bool = False  # the admin's device may set it for the whole fleet

    def __post_init__(self) -> None:
        BY_NAME[self.name] = self

    @property
    def public_name(self) -> str:
        return self.name.replace("_", "-")

    def of(self, db: "Database") -> Value:
        return self.read(self.text(db))

    def text(self, db: "Database") -> str:
        row = db.execute("SELECT value FROM settings WHERE name = ?", [self.name]).fetchone()
        return row[0] if row else self.default


def _one_of(what: str, allowed: Callable[[], Iterable[str]]) -> Callable[[str], None]:
    def check(value: str) -> None:
        if value not in list(allowed()):
            raise InvalidInputError(f"{what} is one of {', '.join(allowed())}, not {value!r}")

    return check


def _up_to(most: int, what: str, unit: str) -> Callable[[str], None]:
    def check(value: str) -> None:
        if not (value.isdecimal() and len(value) < 10):
            raise InvalidInputError(f"{what} a whole number of {unit}, not {value!r}")
        if not 1 <= int(value) <= most:
            raise InvalidInputError(f"{what} 1 to {most} {unit}, not {value}")

    return check


JOB = Setting(
    "job", Job.GENERAL, Job, N_("Set this device's job to %(value)s"), _one_of("the job", lambda: Job)
)
# The daemon does not open the case base, so the value that counts is in a file of its own.
SOURCE = Setting("source", "auto", str, N_("Set the camera or scanner to %(value)s"))
STRICTNESS = Setting(
    "strictness",
    Strictness.STANDARD,
    Strictness,
    N_("Set the strictness to %(value)s"),
    _one_of("strictness", lambda: Strictness),
    is_policy=True,
)
PICTURE_DAYS = Setting(
    "picture_days",
    "30",
    int,
    N_("Set the days that pictures are kept to %(value)s"),
    _up_to(3650, "pictures are kept for", "days"),
    is_policy=True,
)
APPEAL_DAYS = Setting(
    "appeal_days",
    "90",
    int,
    N_("Set the days that pictures are kept after a decision to %(value)s"),
    _up_to(3650, "after a decision, pictures are kept for", "days"),
    is_policy=True,
)
SOUND = Setting(
    "sound",
    "off",
    lambda text: text == "on",
    N_("Turned the sound %(value)s"),
    _one_of("the sound", lambda: ("on", "off")),
)
PAPER_IDS = Setting(
    "paper_ids",
    "codes",
    str,
    N_("Set the reading of IDs from paper to %(value)s"),
    _one_of("paper-ids", lambda: ("off", "codes", "print")),
)
LEARNING = Setting(
    "learning",
    "on",
    lambda text: text == "on",
    N_("Turned learning %(value)s"),
    _one_of("learning", lambda: ("on", "off")),
    is_policy=True,
)
AUTO_SYNC = Setting(
    "auto_sync",
    "off",
    lambda text: text == "on",
    N_("Turned automatic sync %(value)s"),
    _one_of("auto-sync", lambda: ("on", "off")),
    is_policy=True,
)
LANGUAGE = Setting(
    "language",
    language.ENGLISH,
    str,
    N_("Set the language to %(value)s"),
    _one_of("the language", language.codes),
)
RENEWAL_YEARS = Setting(
    "renewal_years",
    "3",
    int,
    N_("Set the years after which specimens are due for renewal to %(value)s"),
    _up_to(50, "specimens are renewed after", "years"),
)
APPROVAL_ABOVE = Setting(
    "approval_above",
    "1000",
    Decimal,
    N_("Set the amount above which a slip needs approval to %(value)s"),
    shown=lambda text: written_amount(Decimal(text)),
    is_policy=True,
)
LARGE_DOUBTS = Setting(
    "large_doubts",
    "supervisor",
    str,
    N_("Set who may approve a doubtful signature on a large slip: %(value)s"),
    _one_of("who passes a doubt", lambda: ("supervisor", "clerk")),
    is_policy=True,
)
EXAM_DOOR = Setting("exam_door", "", str.split, N_("Chose the sittings that this door checks in"))
LIST_COLUMNS = Setting("list_columns", "{}", json.loads, N_("Chose what each column of a list means"))
