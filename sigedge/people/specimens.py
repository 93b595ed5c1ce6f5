"""A person's specimens over time, and the additions that can be undone."""

import json
from collections.abc import Container
from dataclasses import dataclass
from datetime import datetime

from sqlite_utils import Database

from sigedge.cases.enrolling import set_statuses
from sigedge.cases.retaining import withdraw_unsupported
from sigedge.confirming import Shown, fingerprint
from sigedge.errors import InvalidInputError
from sigedge.language import N_
from sigedge.results import Specimen, Status
from sigedge.store import events, records
from sigedge.store.changes import Changes


@dataclass(frozen=True)
class Addition:
    key: str
    specimens: list[str]
    displaced: dict[str, Status]  # those retired to make room, as they stood before
    made_by: str
    time: datetime


@dataclass(frozen=True)
class SpecimenHistory:
    specimens: list[Specimen]  # oldest first; retired ones stay, so each keeps its number
    additions: list[Addition]

    @property
    def shown(self) -> Shown:
        return {N_("list of specimens"): fingerprint([(each.key, each.status) for each in self.specimens])}


def history(db: Database, person: str) -> SpecimenHistory:
    return SpecimenHistory(records.specimens(db, person), additions(db, person))


def additions(db: Database, person: str, *, undone: bool = False) -> list[Addition]:
    """Oldest first."""
    rows = db.execute(
        "SELECT key, specimens, displaced, actor, time FROM additions WHERE person = ? AND undone = ?"
        " ORDER BY rank, device",
        [person, undone],
    )
    return [
        Addition(
            key,
            json.loads(specimens),
            {specimen: Status(status) for specimen, status in json.loads(displaced).items()},
            actor,
            datetime.fromisoformat(time),
        )
        for key, specimens, displaced, actor, time in rows
    ]


def undo_addition(changes: Changes, person: str, key: str | None = None) -> None:
    """Retire what was added, by default the last time, and bring back what was retired to make room."""
    db = changes.db
    if not (found := [each for each in additions(db, person) if key in (None, each.key)]):
        raise InvalidInputError("there is no addition to undo: it may have been undone already")
    addition = found[-1]
    now = {specimen.key: specimen.status for specimen in records.specimens(db, person)}
    unwanted = {specimen for each in additions(db, person, undone=True) for specimen in each.specimens}
    restored = {
        specimen: status
        for specimen, status in addition.displaced.items()
        if now.get(specimen) == Status.RETIRED and specimen not in unwanted
    }
    set_statuses(changes, person, restored | dict.fromkeys(addition.specimens, Status.RETIRED))
    changes.record(person, events.AdditionUndone(key=addition.key, undone=True))


def undo_first(changes: Changes, person: str, keys: Container[str], addition: str | None) -> None:
    """Retire the specimens of somebody who had none before, even if that leaves them with none again."""
    for specimen in records.specimens(changes.db, person):
        if specimen.key in keys and specimen.status != Status.RETIRED:
            changes.set_status(person, specimen.key, Status.RETIRED)
    withdraw_unsupported(changes, person)
    if addition:
        changes.record(person, events.AdditionUndone(key=addition, undone=True))
