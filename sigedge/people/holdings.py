"""All that is held on one ID. It is read from the log, so whatever a job records about people comes along."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice

from sqlite_utils import Database

from sigedge.people.additions import additions
from sigedge.results import Status
from sigedge.store import aliases, erasure, log, records
from sigedge.store.log import Entry

_KEY = re.compile("[0-9a-f]{32}")


@dataclass(frozen=True)
class Holdings:
    subjects: list[str]  # the person's keys, then those of the listings that name them
    entries: list[tuple[int, Entry]]  # with their positions in the log
    context: list[Entry]  # the first entry of each thing that those point at, such as a sitting or a mandate
    pictures: dict[str, str]  # when each kept picture of their own checks was taken, by the check's key
    resembling: list[str]  # when others' checks were kept for resembling them; that ink may be anybody's
    doubted: set[str]  # specimens that may be somebody else's, misfiled


def subjects_of(db: Database, person_id: str) -> tuple[list[str], list[str]]:
    """The person's keys, and those of the listings that name them. Raises where there are neither."""
    listings = erasure.listings(db, person_id)
    if not listings:
        records.key_of(db, person_id)
    return [key for person in records.keys_of(db, person_id) for key in aliases.group(db, person)], listings


def holdings(db: Database, person_id: str) -> Holdings:
    """Refuses a disputed ID, which may be two people."""
    person = records.find_key(db, person_id) and records.undisputed_key_of(db, person_id)
    subjects = list(chain(*subjects_of(db, person_id)))
    entries = sorted(
        (
            (position, entry)
            for subject in subjects
            for position, entry in log.about(db, subject)
            if entry.fields().get("person_id", person_id) == person_id  # a listing may name several people
        ),
        key=lambda found: (found[1].event.rank, found[1].event.device),
    )
    pointed_at = dict.fromkeys(
        value for _, entry in entries for value in entry.fields().values() if isinstance(value, str)
    )
    kept = dict(_kept(db, subjects))
    own = {check: time for check, time in kept.items() if _subject_of(db, check) in subjects}
    resembling = sorted(time for check, time in kept.items() if check not in own)
    doubted = _doubted(db, person, [entry for _, entry in entries]) if person else set()
    return Holdings(subjects, entries, list(_context(db, pointed_at)), own, resembling, doubted)


def _doubted(db: Database, person: str, entries: list[Entry]) -> set[str]:
    """Those that were never active, or were taken back by undoing their addition."""
    changes = (entry.fields() for entry in entries if entry.event.kind.startswith("specimen."))
    once_active = {fields["specimen"] for fields in changes if fields["status"] == Status.ACTIVE}
    undone = {key for addition in additions(db, person, undone=True) for key in addition.specimens}
    unused = {each.key for each in records.specimens(db, person) if each.status != Status.ACTIVE}
    return unused - (once_active - undone)


def _context(db: Database, keys: Iterable[str]) -> Iterator[Entry]:
    """Never another person, nor a listing, which names one."""
    for key in filter(_KEY.fullmatch, keys):
        for _, first in islice(log.about(db, key), 1):
            if not first.is_blanked and not _names_anybody(db, first):
                yield first


def _names_anybody(db: Database, first: Entry) -> bool:
    query = "SELECT 1 FROM events JOIN listings ON event = position WHERE subject = ?"
    return first.event.kind.startswith("person.") or bool(db.execute(query, [first.event.subject]).fetchone())


def _kept(db: Database, subjects: list[str]) -> Iterator[tuple[str, str]]:
    for subject in subjects:
        yield from db.execute(
            "SELECT check_key, time FROM pictured JOIN pictures USING (check_key) WHERE subject = ?",
            [subject],
        )


def _subject_of(db: Database, check: str) -> str | None:
    row = db.execute("SELECT subject FROM checks WHERE key = ?", [check]).fetchone()
    return row[0] if row else None
