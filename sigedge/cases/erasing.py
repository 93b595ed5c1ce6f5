"""Erase an ID: its person, the lists that name it, and what was learned from their specimens."""

from collections.abc import Collection
from contextlib import suppress

from sigedge.cases import index, retaining
from sigedge.store import (
    aliases,
    cache,
    erasure,
    events,
    learned,
    log,
    records,
    remarks,
    shared_pictures,
    sweeping,
)
from sigedge.store.changes import Changes
from sigedge.store.database import Store


def erase(changes: Changes, person_id: str) -> None:
    """An ID that is only on a list can be erased too. Both records of a disputed one go."""
    listings = erasure.listings(changes.db, person_id)
    if not listings:
        records.key_of(changes.db, person_id)
    changes.record(log.new_key(), events.IdErased(tag=erasure.tag_of(person_id)))
    people = records.keys_of(changes.db, person_id)
    listings += [each for person in people for each in erasure.listings_under_former_ids(changes.db, person)]
    remove_from_remarks(
        changes, [key for person in people for key in aliases.group(changes.db, person)] + listings
    )
    for person in people:
        erase_learned_pictures(changes, person)
        # Their files were keyed under the ID as it was spelt then. They may come back under another spelling.
        is_corrected = any(log.accepted_about(changes.db, person, events.PersonRenumbered.kind))
        spelt = [person_id] if is_corrected else []
        is_mixed = person_id not in (person_id.upper(), person_id.lower())
        spelt += (
            [person_id.lower()] if is_mixed and not records.find_key(changes.db, person_id.lower()) else []
        )
        digests = sorted(records.digests(changes.db, person))
        rekeyed = [records.specimen_key(each, digest) for each in spelt for digest in digests]
        changes.erase(person, specimens=records.unshared_specimens(changes.db, person) + rekeyed)
    for listing in listings:
        changes.erase(listing, is_listing=True)


def erase_learned_pictures(changes: Changes, person: str) -> None:
    for picture in learned.pictures_of(changes.db, aliases.group(changes.db, person)):
        changes.erase_picture(picture)


def remove_from_remarks(changes: Changes, subjects: Collection[str]) -> None:
    """Call it before the subjects are forgotten, while their names are still known."""
    for key in remarks.about(changes.db, subjects):
        changes.erase_remark(key)
    mentions = remarks.Mentions.of(changes.db, set(subjects))
    for remark in mentions.remarks():
        if (rest := mentions.removed_from(remark.words)) != remark.words:
            changes.add_remark(remark.about, rest, remark.original)
            changes.erase_remark(remark.key)
    for remark in mentions.signed_remarks():
        if (rest := mentions.removed_from(remark.words)) != remark.words:
            changes.add_remark(remark.about, rest, remark.original)
    for person, note in mentions.notes():
        if (rest := mentions.removed_from(note)) != note:
            changes.record(person, events.PersonEdited(note=rest))


def finish(store: Store) -> None:
    with store.writing() as db:
        sweeping.catch_up(db, store.home)
        shared_pictures.erase_of_the_erased(Changes(db, "erasure"))
        retaining.withdraw_lost(Changes(db, "erasure"))
        index.learn_fences(db)
    sweeping.sweep(store)


def finish_if_interrupted(store: Store) -> None:
    if sweeping.is_due(store):
        with suppress(sweeping.UnsweptError):  # it is tried again at each opening
            finish(store)
    elif _lacks_fences(store):
        with store.writing() as db:
            index.learn_fences(db)
    sweeping.finish_if_due(store)


def _lacks_fences(store: Store) -> bool:
    """A backup loses them at an erasure, and may since have been put in the case base's place."""
    with store.reading() as db:
        statistics = cache.statistics(db)
        return statistics is not None and statistics.learned_at_case == 0 and cache.newest(db)[0] > 0
