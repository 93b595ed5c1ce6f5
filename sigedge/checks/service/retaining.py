"""Learn from accepted signatures, and confirm those that a clerk proposes."""

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress

from sigedge.casebase import CaseBase
from sigedge.checks import learning
from sigedge.checks.learning import Learned, Lesson
from sigedge.checks.records import Check
from sigedge.confirming import Shown
from sigedge.errors import InvalidInputError, StaleError, StorageError
from sigedge.language import _
from sigedge.progress import Progress, silently
from sigedge.roles import Permission, Staff
from sigedge.store import events
from sigedge.store.settings import LEARNING


def learn(base: CaseBase, progress: Progress = silently) -> Counter[Learned]:
    """From every check on this device that has become ready, as a sitting's do when it is closed."""
    return learning.learn(base, None, progress)


def learn_from(base: CaseBase, checks: Iterable[Check]) -> None:
    """After the transaction that may have made them ready. A full disk leaves them to `learn`."""
    with suppress(StorageError):
        learning.learn(base, [check.key for check in checks if check.is_accepted])


def is_learning(base: CaseBase) -> bool:
    with base.reading() as db:
        return LEARNING.of(db)


def proposals(base: CaseBase) -> list[Check]:
    """The signatures that clerks have vouched for on this device, and that wait for a supervisor."""
    with base.reading() as db:
        return [each.check for each in learning.proposals(db)]


def confirm_proposals(base: CaseBase, by: Staff, keys: Iterable[str], shown: Shown | None = None) -> int:
    """Each is a transaction of its own. Returns how many were kept. `shown` is `shown_of` the proposals."""
    kept = 0
    for lesson in _proposed(base, by, keys, shown):
        with base.changing(by):
            kept += learning.offer(base, lesson) != Learned.PASSED_OVER
    return kept


def decline_proposals(base: CaseBase, by: Staff, keys: Iterable[str], shown: Shown | None = None) -> None:
    """The checks stand as they were ruled, but their signatures join no case."""
    with base.changing(by) as changes:
        for lesson in _proposed(base, by, keys, shown):
            changes.record(lesson.check.subject, events.ProposalDeclined(key=lesson.check.key))
            learning.pass_over(changes.db, lesson.check.key)


def _proposed(base: CaseBase, by: Staff, keys: Iterable[str], shown: Shown | None) -> list[Lesson]:
    by.require(Permission.CONFIRM_PROPOSALS)
    if not (keys := list(dict.fromkeys(keys))):
        raise InvalidInputError(_("Tick at least one signature."))
    with base.reading() as db:
        waiting = {each.check.key: each for each in learning.proposals(db)}
    for key in keys:
        if key not in waiting or (shown is not None and shown.get(key) != waiting[key].check.person_id):
            raise StaleError(_("Nothing was done, because one of those is no longer waiting."))
    return [waiting[key] for key in keys]
