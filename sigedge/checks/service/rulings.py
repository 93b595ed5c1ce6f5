"""The checks that wait for staff, and their rulings."""

from collections.abc import Iterable
from typing import NamedTuple

from sigedge.casebase import CaseBase
from sigedge.checks import learning, lockout, records
from sigedge.checks.records import Check, Ruling
from sigedge.checks.service.retaining import learn_from
from sigedge.confirming import Shown, require_unchanged
from sigedge.errors import InvalidInputError, StaleError
from sigedge.language import _
from sigedge.roles import Permission, Staff
from sigedge.store import events
from sigedge.text import clean_reason


class Calls(NamedTuple):
    """What needs a member of staff."""

    waiting: int
    is_paused: bool


def rule(
    base: CaseBase,
    by: Staff,
    key: str,
    ruling: Ruling,
    reason: str,
    shown: Shown | None = None,
    *,
    on_proof: bool = False,
) -> Check:
    """A later ruling is a new entry, and the earlier one stays in the log. `shown` is `Check.shown`.

    `on_proof` says that staff made sure who the signer is. So does a reason among `learning.PROOFS`.
    """
    check = record_ruling(base, by, key, ruling, reason, shown, on_proof)
    learn_from(base, [check])
    return check


def record_ruling(
    base: CaseBase,
    by: Staff,
    key: str,
    ruling: Ruling,
    reason: str,
    shown: Shown | None = None,
    on_proof: bool = False,
) -> Check:
    """`rule`, for a service that has more to do before anything is learned."""
    reason = clean_reason(reason)
    with base.changing(by) as changes:
        check = records.get(changes.db, key)
        require_unchanged(shown, check.shown)
        if ruling == Ruling.ACCEPTED and check.person_id is None:
            raise InvalidInputError("nobody was recognised, so there is nobody to accept: ask for an ID")
        for permission in check.permissions_to(ruling):
            by.require(permission)
        ruled = events.CheckRuled(
            key=key,
            decision=check.decision,
            ruling=ruling,
            ruled_by=by.actor,
            ruling_reason=reason,
            by_supervisor=by.may(Permission.CHANGE_RULING),
            on_proof=(is_vouched := ruling == Ruling.ACCEPTED and (on_proof or learning.is_proof(reason))),
        )
        changes.record(check.subject, ruled)
        learning.take_back(changes, [check])
        if is_vouched:
            learning.await_offer(changes.db, key)
        return records.get(changes.db, key)


def rule_on_many(
    base: CaseBase,
    by: Staff,
    keys: Iterable[str],
    ruling: Ruling,
    reason: str,
    shown: Shown | None = None,
    *,
    on_proof: bool = False,
) -> list[Check]:
    """On all of these routine doubts, or on none. `shown` is `shown_of` the ones that staff saw."""
    if not (keys := list(dict.fromkeys(keys))):
        raise InvalidInputError(_("Tick at least one signature."))
    with base.changing(by) as changes:
        for check in [records.get(changes.db, key) for key in keys]:
            who = check.person_id or check.key
            if check.ruling:
                said = _("Nothing was done, because %(actor)s has already decided on %(who)s.")
                raise StaleError(said % {"actor": check.ruled_by, "who": who})
            if shown is not None and shown.get(check.key) != check.person_id:
                raise StaleError(_("Nothing was done, because %(who)s was not on the page.", who=who))
            if not check.is_routine:
                said = _("Nothing was done, because the check of %(who)s needs its own decision.", who=who)
                raise InvalidInputError(said)
        ruled = [record_ruling(base, by, key, ruling, reason, None, on_proof) for key in keys]
    learn_from(base, ruled)
    return ruled


def shown_of(checks: Iterable[Check]) -> Shown:
    return {check.key: check.person_id or "" for check in checks}


def waiting(base: CaseBase, most: int = 50, skipping: int = 0, *, latest_first: bool = False) -> list[Check]:
    """The review queue, which on the admin's device is the fleet's. The worst band first, then the latest."""
    with base.reading() as db:
        return records.waiting(db, most, skipping, latest_first)


def routine(base: CaseBase, most: int = 50, skipping: int = 0) -> list[Check]:
    """The part of the queue that `rule_on_many` takes, the earliest first."""
    with base.reading() as db:
        return records.routine(db, most, skipping)


def calls(base: CaseBase) -> Calls:
    with base.reading() as db:
        return Calls(records.waiting_count(db), lockout.is_paused(db))


def is_paused(base: CaseBase, *, keeps_going: bool = False) -> bool:
    """Whether the public screen is calling for staff."""
    with base.reading() as db:
        return lockout.is_paused(db, keeps_going)


def resume_screen(base: CaseBase, by: Staff) -> None:
    with base.changing(by) as changes:
        lockout.resume(changes)
