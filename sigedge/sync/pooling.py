"""Records of one ID are pooled as one person, or parted as two. Where admins differ, they stay two."""

from collections.abc import Iterable

from sqlite_utils import Database

from sigedge.cases import rebuilding
from sigedge.store import aliases, events, log, projection, records
from sigedge.store.changes import Changes
from sigedge.store.log import Entry
from sigedge.sync import forgetting

MERGED, RENUMBERED = events.PersonMerged.kind, events.PersonRenumbered.kind
KINDS = (MERGED, RENUMBERED)


def merge(changes: Changes, person: str, other: str) -> None:
    db = changes.db
    name = records.person(db, person).name or records.person(db, other).name
    overruled = sorted(_partings(db, person, other))
    changes.record(other, events.PersonMerged(into=person, overrules=overruled))
    _link(changes, person, other)
    if records.person(db, person := aliases.resolve(db, person)).name != name:
        changes.record(person, events.PersonEdited(name=name))


def part(changes: Changes, person: str, others: Iterable[str], new_id: str) -> None:
    apart = sorted(key for other in others for key in aliases.group(changes.db, other))
    changes.record(person, events.PersonRenumbered(apart=apart, person_id=new_id))


def follow(changes: Changes, entry: Entry) -> set[str]:
    """Follow another device's merging or parting. Returns the keys that are erased because of it."""
    db, subject = changes.db, entry.event.subject
    if entry.event.kind == MERGED:
        return _link(changes, subject, entry.fields()["into"]) if _stands(db, entry) else set()
    if (group := set(aliases.group(db, subject))) & set(entry.fields()["apart"]):
        link_afresh(db, group)
        for key in group:
            projection.replay(db, key)
            rebuilding.put_off(db, key)
    return set()


def named_in(entry: Entry) -> list[str]:
    """The keys of the other records that a merging or a parting concerns."""
    fields = entry.fields()
    return [fields["into"]] if entry.event.kind == MERGED else list(fields["apart"])


def link_afresh(db: Database, subjects: set[str]) -> None:
    for subject in subjects:
        db.execute("DELETE FROM aliases WHERE alias = ?", [subject])
        db.execute("DELETE FROM cases WHERE person = ?", [subject])  # it may pool two people's specimens
    for subject in subjects:
        for entry in _accepted(db, subject, MERGED):
            if _stands(db, entry):
                aliases.link(db, subject, entry.fields()["into"])


def _stands(db: Database, merging: Entry) -> bool:
    fields = merging.fields()
    return _partings(db, merging.event.subject, fields["into"]) <= set(fields.get("overrules", ()))


def _partings(db: Database, one: str, other: str) -> set[str]:
    """The hashes of the events which say that these are two people."""
    return {
        entry.event.hash()
        for subject, apart in ((one, other), (other, one))
        for entry in _accepted(db, subject, RENUMBERED)
        if apart in entry.fields()["apart"]
    }


def _accepted(db: Database, subject: str, kind: str) -> list[Entry]:
    return [entry for _, entry in log.accepted_about(db, subject, kind)]


def _link(changes: Changes, one: str, other: str) -> set[str]:
    """Returns the keys that are erased because the other record was."""
    forgotten: set[str] = set()
    if projection.is_erased(changes.db, one) or projection.is_erased(changes.db, other):
        forgotten = forgetting.forget(changes, one) | forgetting.forget(changes, other)
    aliases.link(changes.db, one, other)
    projection.replay(changes.db, one)
    rebuilding.put_off(changes.db, one)
    return forgotten
