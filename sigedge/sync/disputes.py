"""One ID enrolled from different files on two devices. It gives no match until an admin settles it."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlite_utils import Database

from sigedge.casebase import CaseBase
from sigedge.cases import rebuilding
from sigedge.errors import InvalidInputError
from sigedge.progress import silently
from sigedge.results import Specimen
from sigedge.store import aliases, events, records
from sigedge.sync import freshness, listings, pooling
from sigedge.text import clean_id


@dataclass(frozen=True)
class Record:
    key: str
    name: str | None
    specimens: list[Specimen]
    enrolled_on: str  # the device's name
    enrolled_by: str


def disputed_ids(db: Database) -> list[str]:
    return [each for (each,) in db.execute("SELECT person_id FROM people GROUP BY 1 HAVING count(*) > 1")]


def disputed_records(db: Database, most: int) -> list[tuple[str, str]]:
    """One key for each disputed ID, and that ID."""
    query = "SELECT min(key), person_id FROM people GROUP BY person_id HAVING count(*) > 1 LIMIT ?"
    return db.execute(query, [most]).fetchall()


def records_of(db: Database, person_id: str) -> list[Record]:
    keys = records.keys_of(db, clean_id(person_id))
    if len(keys) < 2:
        raise InvalidInputError(f"the ID {person_id!r} is not disputed")
    return [_record(db, key) for key in keys]


def one_person(base: CaseBase, person_id: str, seen: Sequence[str]) -> None:
    """Pool the records, which must be just those whose keys the admin has `seen`."""
    with base.changing() as changes:
        first, *others = keys = [record.key for record in records_of(changes.db, person_id)]
        if set(keys) != set(seen):
            raise InvalidInputError("a sync has changed the records of this ID: look at them again")
        for other in others:
            pooling.merge(changes, aliases.resolve(changes.db, first), other)
    rebuilding.finish_if_interrupted(base.store, silently)


def two_people(base: CaseBase, person_id: str, key: str, new_id: str) -> int:
    """Give one of the records an ID of its own. Returns on how many accounts that suspends the old ID."""
    new_id = clean_id(new_id)
    with base.changing() as changes:
        if key not in (keys := {record.key for record in records_of(changes.db, person_id)}):
            raise InvalidInputError("a sync has changed the records of this ID: look at them again")
        if records.find_key(changes.db, new_id):
            raise InvalidInputError(f"the ID {new_id!r} is taken")
        pooling.part(changes, key, keys - {key}, new_id)
        return listings.suspend_strays(changes)


def _record(db: Database, key: str) -> Record:
    query = "SELECT device, actor FROM events WHERE subject = ? AND +kind = ?"
    device, actor = db.execute(query, [key, events.PersonAdded.kind]).fetchone() or ("", "")
    name = records.person(db, key).name
    return Record(key, name, records.specimens(db, key), freshness.name_of(db, device), actor)
