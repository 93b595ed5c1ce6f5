"""Merge two IDs that are one person, and part them again.

The duplicate takes the main ID. They are then two records of one ID, which `sync.disputes` joins and parts.
"""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from sqlite_utils import Database

from sigedge.confirming import Shown, fingerprint
from sigedge.errors import InvalidInputError
from sigedge.language import N_, _
from sigedge.results import Person, Status
from sigedge.store import aliases, events, log, records, spellings
from sigedge.store.changes import Changes
from sigedge.sync import disputes
from sigedge.sync.disputes import MergePlan

_ADDING_A_SPECIMEN = (events.SpecimenAdded.kind, events.SignatureLearned.kind)
_MERGES = """
    SELECT merged.key, record, main, former_id, held, subject AS person, person_id, name, actor, time, rank
    FROM merged_duplicates AS merged CROSS JOIN people ON people.key = subject ORDER BY rank DESC
"""


@dataclass(frozen=True)
class DuplicateMerge:
    """What merging would do."""

    main: Person
    duplicate: Person
    duplicate_key: str
    checks: int  # the duplicate's
    appointments: int  # the sittings that list the duplicate's ID
    plan: MergePlan

    @property
    def shown(self) -> Shown:
        return {N_("record of one of the two"): fingerprint(self)}


@dataclass(frozen=True)
class PastMerge:
    key: str
    record: str  # the duplicate's key
    main: str
    former_id: str
    held: list[str]  # the specimens that it held
    person: str  # the key that stands for both
    person_id: str
    name: str | None
    actor: str
    time: datetime
    rank: int


@dataclass(frozen=True)
class Parting:
    """What undoing a merge would do.

    Entries since the merge are under the lesser key. Where that is the duplicate's, they go with it.
    """

    merge: PastMerge
    moved_specimens: list[str]
    moved_checks: int

    @property
    def shown(self) -> Shown:
        return {N_("record of the merged person"): fingerprint(self)}


def plan_merge(db: Database, main_id: str, duplicate_id: str) -> DuplicateMerge:
    main, duplicate = (records.undisputed_key_of(db, each) for each in (main_id, duplicate_id))
    if main == duplicate:
        raise InvalidInputError(_("A merge needs two different IDs."))
    spelt = spellings.spellings_of(db, duplicate_id)
    if any(records.is_guarded(db, each) for each in spelt):
        said = N_("A mandate lists %(id)s. Keep that ID, or change the mandate first.")
        raise InvalidInputError(_(said, id=duplicate_id))
    listed = "SELECT count(*) FROM appointments WHERE person_id = ?"
    return DuplicateMerge(
        records.person(db, main),
        records.person(db, duplicate),
        duplicate,
        db.execute("SELECT count(*) FROM checks WHERE subject = ?", [duplicate]).fetchone()[0],
        sum(db.execute(listed, [each]).fetchone()[0] for each in spelt),
        disputes.plan_merge(db, main, [duplicate]),
    )


def merge(changes: Changes, planned: DuplicateMerge) -> None:
    duplicate, former_id = planned.duplicate_key, planned.duplicate.person_id
    changes.record(duplicate, events.PersonRenumbered(apart=[], person_id=planned.main.person_id))
    disputes.merge(changes, planned.plan, [duplicate])
    main, held = planned.plan.main, planned.plan.held.get(duplicate, [])
    merged = events.DuplicateMerged(
        key=log.new_key(), record=duplicate, main=main, former_id=former_id, held=held
    )
    changes.record(duplicate, merged)


def past_merges(db: Database) -> list[PastMerge]:
    """The latest first."""
    found = []
    for row in db.query(_MERGES):
        row["time"], row["held"] = datetime.fromisoformat(row["time"]), json.loads(row["held"])
        found.append(PastMerge(**row))
    return [each for each in found if aliases.resolve(db, each.main) == each.person]


def plan_parting(db: Database, key: str) -> Parting:
    merges = past_merges(db)
    if not (merged := next((each for each in merges if each.key == key), None)):
        raise InvalidInputError(_("There is no such merge. It may have been undone."))
    if (latest := next(each for each in merges if each.person == merged.person)) != merged:
        raise InvalidInputError(_("First undo the later merge of %(id)s.", id=latest.former_id))
    if records.find_key(db, spellings.id_meant(db, merged.former_id)):
        said = N_("The ID %(id)s now belongs to somebody else. Correct their ID first.")
        raise InvalidInputError(_(said, id=merged.former_id))
    if merged.person != (record := merged.record):
        return Parting(merged, [], 0)
    since = [entry for _, entry in log.projected_about(db, [record]) if entry.event.rank > merged.rank]
    added = {entry.fields().get("specimen") for entry in since if entry.event.kind in _ADDING_A_SPECIMEN}
    in_use = [each.key for each in records.specimens(db, record) if each.status != Status.RETIRED]
    checks = sum(entry.event.kind == events.CheckMade.kind for entry in since)
    return Parting(merged, [each for each in in_use if each in added], checks)


def part(changes: Changes, planned: Parting) -> None:
    db, merged = changes.db, planned.merge
    person_id, edits = merged.person_id, list(_edits_since(db, merged))
    for each in records.specimens(db, merged.person):
        if each.key in merged.held and each.status == Status.HELD:
            changes.set_status(merged.record, each.key, Status.ACTIVE)
    for specimen in planned.moved_specimens:  # they were given under the main ID
        changes.set_status(merged.record, specimen, Status.RETIRED)
    changes.record(merged.record, events.DuplicateParted(key=merged.key))
    changes.record(merged.record, events.PersonRenumbered(apart=[merged.main], person_id=merged.former_id))
    *_earlier, (_position, parting) = log.accepted_about(db, merged.record, disputes.RENUMBERED)
    disputes.follow(changes, parting)
    main = aliases.resolve(db, merged.main)
    if records.person(db, main).person_id != person_id:  # it was corrected under the duplicate's key
        changes.record(main, events.PersonRenumbered(apart=[], person_id=person_id))
    for edit in edits:
        changes.record(main, edit)


def _edits_since(db: Database, merged: PastMerge) -> Iterator[events.PersonEdited]:
    """Those that were meant for the main ID, such as a suspension, and would go with the duplicate."""
    now = records.person(db, merged.person)
    edits = log.accepted_about(db, merged.record, events.PersonEdited.kind)
    edited = {name for _, entry in edits if entry.event.rank > merged.rank for name in entry.fields()}
    for name in sorted(edited & events.PersonEdited.fields.keys()):
        yield events.PersonEdited(**{name: getattr(now, name)})
