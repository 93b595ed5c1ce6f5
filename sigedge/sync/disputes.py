"""Two records of one ID are merged as one person, or parted as two. Where admins differ, they stay two.

A sync merges those that come from the same files. Any others give no match until an admin has decided.
"""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from itertools import combinations
from statistics import median
from typing import Any

from sqlite_utils import Database

from sigedge.casebase import CaseBase
from sigedge.cases import checking, rebuilding
from sigedge.errors import NoSignatureError, UnreadableImageError
from sigedge.features.query import Query
from sigedge.imaging.ink import read_ink
from sigedge.matching.fitted import fitted
from sigedge.results import Specimen, Status
from sigedge.roles import Staff
from sigedge.store import aliases, events, log, projection, records
from sigedge.store.changes import Changes
from sigedge.store.log import Entry
from sigedge.sync import devices, erasures
from sigedge.text import folded

MERGED, RENUMBERED = events.PersonMerged.kind, events.PersonRenumbered.kind
KINDS = (MERGED, RENUMBERED)
_MOST_COMPARED = 5  # specimens of a record
_BATCH = 50  # IDs to a transaction, which checks have to wait for


@dataclass(frozen=True)
class DisputedRecord:
    key: str
    name: str | None
    specimens: list[Specimen]
    enrolled_on: str  # the device's name
    enrolled_by: str


@dataclass(frozen=True)
class MergePlan:
    """What becomes of some records if they are one person, and this is the main one."""

    main: str
    name: str | None
    note: str | None
    is_suspended: bool
    always_review: bool
    dropped_names: list[str]
    dropped_notes: list[str]
    held: dict[str, list[str]]  # the active specimens of each record that is in another hand

    @property
    def loses_something(self) -> bool:
        return bool(self.dropped_names or self.dropped_notes or self.held)


def disputed_ids(db: Database, most: int = -1) -> dict[str, str]:
    """Each with the key of one of its records or listings."""
    query = """
        SELECT person_id, min(key) FROM people GROUP BY person_id HAVING count(*) > 1
        UNION ALL SELECT person_id, min(subject) FROM erased_id_disputes GROUP BY person_id LIMIT ?
    """
    return dict(db.execute(query, [most]))


def records_of(db: Database, person_id: str) -> list[DisputedRecord]:
    return [_record(db, key) for key in records.keys_of(db, person_id)]


def _record(db: Database, key: str) -> DisputedRecord:
    query = "SELECT device, actor FROM events WHERE subject = ? AND +kind = ?"
    device, actor = db.execute(query, [key, events.PersonAdded.kind]).fetchone() or ("", "")
    name = records.person(db, key).name
    return DisputedRecord(key, name, records.specimens(db, key), devices.name_of(db, device), actor)


def plan_merge(db: Database, main: str, others: list[str], *, compare: bool = True) -> MergePlan:
    """The main record's name and note stay, if it has them. A suspension stays, whoever's it was."""
    people = [records.person(db, key) for key in (main, *others)]
    names = list(dict.fromkeys(each.name for each in people if each.name))
    notes = list(dict.fromkeys(each.note for each in people if each.note))
    own = {each.key for each in records.specimens(db, main)}
    held = {
        key: [each for each in _active(db, key) if each not in own]
        for key in others
        if compare and _is_another_hand(db, key, main)
    }
    flags = any(each.suspended for each in people), any(each.always_review for each in people)
    return MergePlan(
        main, next(iter(names), None), next(iter(notes), None), *flags, names[1:], notes[1:], held
    )


def _active(db: Database, person: str) -> list[str]:
    return [each.key for each in records.specimens(db, person) if each.status == Status.ACTIVE]


def _is_another_hand(db: Database, other: str, main: str) -> bool:
    """By its specimens that the main record lacks, since a scan that both have may be misfiled."""
    own, found = {each.key for each in records.specimens(db, main)}, []
    for specimen in [each for each in _active(db, other) if each not in own][-_MOST_COMPARED:]:
        with suppress(NoSignatureError, UnreadableImageError):
            found.append(checking.resemblance_to(db, main, Query(read_ink(records.image(db, specimen)))))
    known = [each for each in found if each is not None]
    return bool(known) and median(known) < fitted().other_hand


def merge(changes: Changes, plan: MergePlan, others: list[str]) -> None:
    """Each change is logged under its own record's key, so that it stays there if they are parted again."""
    db = changes.db
    for other in others:
        for specimen in plan.held.get(other, ()):
            changes.set_status(other, specimen, Status.HELD)
        person = aliases.resolve(db, plan.main)
        changes.record(
            other, events.PersonMerged(into=person, overrules=sorted(_partings(db, person, other)))
        )
        _link(changes, person, other)
    now = records.person(db, aliases.resolve(db, plan.main))
    wanted: dict[str, Any] = {
        "name": plan.name,
        "note": plan.note,
        "suspended": plan.is_suspended,
        "always_review": plan.always_review,
    }
    for name, value in wanted.items():
        if getattr(now, name) != value:
            changes.record(plan.main, events.PersonEdited(**{name: value}))


def part(changes: Changes, person: str, others: Iterable[str], new_id: str) -> None:
    apart = sorted(key for other in others for key in aliases.group(changes.db, other))
    changes.record(person, events.PersonRenumbered(apart=apart, person_id=new_id))


def follow(changes: Changes, entry: Entry) -> set[str]:
    """Follow another device's merging or parting. Returns the keys that are erased because of it."""
    db, subject = changes.db, entry.event.subject
    if entry.event.kind == MERGED:
        return _link(changes, subject, entry.fields()["into"]) if _stands(db, entry) else set()
    if (group := set(aliases.group(db, subject))) & set(entry.fields()["apart"]):
        relink(db, group)
        for key in group:
            projection.replay(db, key)
            rebuilding.put_off(db, key)
    return set()


def named_in(entry: Entry) -> list[str]:
    """The keys of the other records that a merging or a parting concerns."""
    fields = entry.fields()
    return [fields["into"]] if entry.event.kind == MERGED else list(fields["apart"])


def relink(db: Database, subjects: set[str]) -> None:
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
        forgotten = erasures.forget(changes, one) | erasures.forget(changes, other)
    aliases.link(changes.db, one, other)
    projection.replay(changes.db, one)
    rebuilding.put_off(changes.db, one)
    return forgotten


def merge_repeats(base: CaseBase, by: Staff) -> int:
    """Join the records of one ID where all the files of one are the other's too. Returns how many."""
    with base.reading() as db:
        ids = list(disputed_ids(db))
    merged = 0
    for start in range(0, len(ids), _BATCH):
        with base.changing(by) as changes:
            for person_id in ids[start : start + _BATCH]:
                while pair := _repeat(changes, person_id):
                    merge(changes, plan_merge(changes.db, pair[0], [pair[1]], compare=False), [pair[1]])
                    merged += 1
    return merged


def _repeat(changes: Changes, person_id: str) -> tuple[str, str] | None:
    """The main record first. A corrected name wins, and two names as they were enrolled take an admin."""
    files = {
        person: {
            specimen.key: specimen.status
            for specimen in records.specimens(changes.db, person)
            if not specimen.origin.is_learned
        }
        for person in records.keys_of(changes.db, person_id)
    }
    for one, other in combinations(files, 2):
        if _repeats(files[one], files[other]):
            renamed = {key: _last_renamed(changes.db, key) for key in (one, other)}
            names = {folded(name) for key in renamed if (name := records.person(changes.db, key).name)}
            if len(names) < 2 or any(renamed.values()):
                return (other, one) if renamed[other] > renamed[one] else (one, other)
    return None


def _last_renamed(db: Database, person: str) -> int:
    """The rank of that event, or 0."""
    edits = (
        entry for key in aliases.group(db, person) for entry in _accepted(db, key, events.PersonEdited.kind)
    )
    return max((entry.event.rank for entry in edits if "name" in entry.fields()), default=0)


def _repeats(one: dict[str, Status], other: dict[str, Status]) -> bool:
    """A held file may be misfiled, so it does not show that a record with more files is its writer's."""
    shared = one.keys() & other.keys()
    if len(shared) < min(len(one), len(other)) or not shared:
        return False
    return len(one) == len(other) or any(Status.HELD not in (one[key], other[key]) for key in shared)
