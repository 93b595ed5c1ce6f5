"""What another device's erasure takes with it here: all of that person's that the eraser had not seen."""

from collections.abc import Iterable

from sqlite_utils import Database

from sigedge.cases import erasing
from sigedge.store import aliases, erasure, projection, records, remarks
from sigedge.store.changes import Changes
from sigedge.sync import listings


def forget(changes: Changes, subject: str) -> set[str]:
    """Returns the keys that are newly erased."""
    db, keys = changes.db, aliases.group(changes.db, subject)
    if projection.is_erased(db, subject):
        return set()
    theirs = listings.made_here_for(db, keys[0]) if records.exists(db, keys[0]) else set()
    erasing.remove_from_remarks(changes, [*keys, *theirs])
    for listing in theirs:
        changes.erase(listing, is_listing=True)
    erasure.forget(db, subject)
    return set(keys)


def twins(db: Database, specimens: Iterable[str]) -> set[str]:
    """An erased person may also have been enrolled from the same files on a device that had not heard."""
    query = "SELECT person FROM erased_specimens JOIN specimens ON specimen = key WHERE key = ?"
    return {twin for specimen in specimens for (twin,) in db.execute(query, [specimen])}


def forget_leftovers(changes: Changes) -> None:
    """The lists that other devices made for erased people, and the twins that are set aside."""
    for listing in listings.of_the_erased(changes.db):
        changes.erase(listing, is_listing=True)
    for twin in erasure.set_aside_twins(changes.db):
        changes.erase(twin)
    for remark in remarks.left_behind(changes.db):
        changes.erase_remark(remark)
