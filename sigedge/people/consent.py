"""The record that a person agreed to have their signature kept. Withdrawing that is an erasure."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # the command line lists the means in its help, which must not wait for the store
    from sqlite_utils import Database

    from sigedge.store.changes import Changes


class Means(StrEnum):
    IN_PERSON = "in_person"
    IN_WRITING = "in_writing"


@dataclass(frozen=True)
class Consent:
    means: Means
    taken_by: str
    time: datetime


def record_consent(changes: "Changes", person: str, means: Means) -> None:
    from sigedge.store import events

    changes.record(person, events.ConsentRecorded(means=means))


def consent_of(db: "Database", person: str) -> Consent | None:
    row = db.execute("SELECT means, actor, time FROM consents WHERE person = ?", [person]).fetchone()
    return Consent(Means(row[0]), row[1], datetime.fromisoformat(row[2])) if row else None
