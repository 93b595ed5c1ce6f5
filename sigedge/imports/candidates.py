"""Bring the sittings into line with a spreadsheet. The same one again changes nothing."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime
from enum import StrEnum

from sqlite_utils import Database

from sigedge.casebase import CaseBase
from sigedge.errors import InvalidInputError
from sigedge.exams import attendance, candidates, sittings
from sigedge.exams.candidates import ExamCandidate
from sigedge.exams.sittings import Sitting
from sigedge.imports.candidate_lists import Lists
from sigedge.roles import Permission, Staff
from sigedge.store import events
from sigedge.store.changes import Changes

_AT_ONCE = 250  # candidates to a transaction, for which the door waits


class Others(StrEnum):
    """What becomes of a sitting's candidates who are not in the file."""

    WITHDRAW = "withdraw"
    KEEP = "keep"


@dataclass(frozen=True)
class Revision:
    """What an import does to one sitting."""

    sitting: Sitting
    is_new: bool = False
    added: list[ExamCandidate] = field(default_factory=list)
    changed: list[ExamCandidate] = field(default_factory=list)
    withdrawn: list[ExamCandidate] = field(default_factory=list)
    unchanged: int = 0
    is_moved_from: bool = False  # the file does not name it, but has some of its candidates in another room

    @property
    def edits(self) -> list[ExamCandidate]:
        return self.added + self.changed + self.withdrawn

    @property
    def is_drastic(self) -> bool:
        """More likely a list of additions than a corrected list."""
        return not self.is_moved_from and len(self.withdrawn) > self.unchanged + len(self.changed)


@dataclass(frozen=True)
class Plan:
    revisions: list[Revision]
    warnings: list[str]


def plan(db: Database, lists: Lists, others: Others | None = None) -> Plan:
    """Changes nothing."""
    revisions = [_revision(db, sitting, listed, others) for sitting, listed in lists.sittings.items()]
    warnings = list(lists.warnings)
    for old, starts in _overlaps(db, lists):
        listed = candidates.listed(db, old.key)
        if moved := [replace(each, withdrawn=True) for each in listed if old.start in starts[each.person_id]]:
            revisions.append(
                Revision(old, withdrawn=moved, unchanged=len(listed) - len(moved), is_moved_from=True)
            )
        elif any(starts[each.person_id] for each in listed):
            warnings.append(f"some candidates are also listed for {old}: remove that sitting if it has moved")
    closed = [each for each in revisions if each.sitting.closing]
    warnings += [f"{each.sitting} is closed, so its list stays as it is" for each in closed if each.edits]
    return Plan([each for each in revisions if not each.sitting.closing], warnings)


def carry_out(base: CaseBase, lists: Lists, by: Staff, others: Others | None = None) -> Plan:
    """Unless `others` says so, it will not withdraw most of a list, and then changes nothing.

    Each sitting goes in whole or not at all, so it is safe to run again after any interruption.
    """
    by.require(Permission.IMPORT_CANDIDATES)
    with base.reading() as db:
        planned = plan(db, lists, others)
    for revision in planned.revisions:
        if revision.is_drastic and others is None:
            raise InvalidInputError(
                f"the file leaves out most of the candidates of {revision.sitting}: "
                "say whether to withdraw the others or to keep them"
            )
    for batch in _batches(planned.revisions):
        with base.changing(by) as changes:
            for revision in batch:
                _revise(changes, revision)
    return planned


def _batches(revisions: list[Revision]) -> Iterator[list[Revision]]:
    batch, size = [], 0
    for revision in revisions:
        batch.append(revision)
        if (size := size + 1 + len(revision.edits)) >= _AT_ONCE or revision is revisions[-1]:
            yield batch
            batch, size = [], 0


def _revision(
    db: Database, sitting: Sitting, wanted: dict[str, ExamCandidate], others: Others | None
) -> Revision:
    known = sittings.lookup(db, sitting.key)
    old = {each.person_id: each for each in candidates.listed(db, sitting.key)}
    added = [each for each in wanted.values() if each.person_id not in old]
    changed = [each for each in wanted.values() if old.get(each.person_id, each) != each]
    missing = [] if others == Others.KEEP else [each for each in old.values() if each.person_id not in wanted]
    withdrawn = [replace(each, withdrawn=True) for each in missing]
    is_new = known is None or known.removed
    return Revision(known or sitting, is_new, added, changed, withdrawn, len(old) - len(changed + withdrawn))


def _overlaps(db: Database, lists: Lists) -> list[tuple[Sitting, defaultdict[str, list[datetime]]]]:
    """Open sittings of the file's papers that it does not name, with when it has each ID sit that paper."""
    starts: dict[str, defaultdict[str, list[datetime]]] = {}
    for sitting, listed in lists.sittings.items():
        for person_id in listed:
            starts.setdefault(sitting.paper.casefold(), defaultdict(list))[person_id].append(sitting.start)
    named = {sitting.key for sitting in lists.sittings}
    unnamed = [old for old in sittings.every(db) if old.is_open and old.key not in named]
    return [(old, starts[old.paper.casefold()]) for old in unnamed if old.paper.casefold() in starts]


def _revise(changes: Changes, revision: Revision) -> None:
    sitting = revision.sitting
    if (known := sittings.lookup(changes.db, sitting.key)) and known.closing:
        raise InvalidInputError(f"{sitting} has just been closed: import the file again for the others")
    if revision.is_new:
        added = events.SittingAdded(paper=sitting.paper, room=sitting.room, start=sitting.start.isoformat())
        changes.record(sitting.key, added)
    old = candidates.ever_listed(changes.db, sitting.key)
    for candidate in revision.edits:
        candidates.put(changes, sitting.key, candidate, old.get(candidate.person_id))
    if (
        revision.is_moved_from
        and not revision.unchanged
        and not attendance.has_entries(changes.db, sitting.key)
    ):
        changes.record(sitting.key, events.SittingRemoved(removed=True))
