"""Erase an ID: its person, the lists that name it, and what was learned from their specimens."""

from sigedge.cases import index
from sigedge.store import cache, erasure, records, sweeping
from sigedge.store.changes import Changes
from sigedge.store.database import Store


def erase(changes: Changes, person_id: str) -> None:
    """An ID that is only on a list can be erased too. Both records of a disputed one go."""
    listings = erasure.listings(changes.db, person_id)
    if not listings:
        records.key_of(changes.db, person_id)
    for person in records.keys_of(changes.db, person_id):
        changes.erase(person, specimens=records.unshared_specimens(changes.db, person))
    for listing in listings:
        changes.erase(listing, is_listing=True)


def finish(store: Store) -> None:
    with store.writing() as db:
        sweeping.catch_up(db, store.home)
        index.learn_fences(db)
    sweeping.sweep(store)


def finish_if_interrupted(store: Store) -> None:
    if sweeping.is_due(store):
        finish(store)
    elif _lacks_fences(store):
        with store.writing() as db:
            index.learn_fences(db)
    sweeping.scrub_if_due(store)


def _lacks_fences(store: Store) -> bool:
    """A backup loses them at an erasure, and may since have been put in the case base's place."""
    with store.reading() as db:
        learned = cache.statistics(db)
        return learned is not None and learned.learned_at_case == 0 and cache.newest(db)[0] > 0
