"""Settle an ID that two devices gave to different records."""

from dataclasses import dataclass

from sigedge.casebase import CaseBase
from sigedge.cases import erasing, rebuilding
from sigedge.confirming import Shown, fingerprint, require_unchanged
from sigedge.errors import InvalidInputError, UnknownPersonError
from sigedge.language import N_, _
from sigedge.progress import silently
from sigedge.roles import Permission, Staff
from sigedge.store import records
from sigedge.sync import (
    disputes,
    erased_ids,
    erasures,
    membership,
)
from sigedge.sync.disputes import DisputedRecord, MergePlan
from sigedge.sync.erased_ids import ErasedIdUse
from sigedge.text import clean_id


@dataclass(frozen=True)
class Dispute:
    """The uses of an erased ID are settled first. Then any records that are left are one person, or two."""

    person_id: str
    records: list[DisputedRecord]
    erased_id_uses: list[ErasedIdUse]
    merges: list[MergePlan]  # with each record as the main one

    @property
    def takes_a_choice(self) -> bool:
        """Whether it matters which record is the main one."""
        return any(each.loses_something for each in self.merges)

    @property
    def hands_differ(self) -> bool:
        return any(each.held for each in self.merges)

    @property
    def shown(self) -> Shown:
        return {N_("list of this ID's records"): fingerprint(self)}


def disputed_ids(base: CaseBase, by: Staff, most: int = -1) -> dict[str, str]:
    """Each with the key of one of its records."""
    by.require(Permission.SETTLE_DISPUTE)
    with base.reading() as db:
        return disputes.disputed_ids(db, most)


def dispute(base: CaseBase, by: Staff, person_id: str) -> Dispute:
    by.require(Permission.SETTLE_DISPUTE)
    person_id = base.id_meant(person_id)
    with base.reading() as db:
        found, uses = disputes.records_of(db, person_id), erased_ids.uses_of(db, person_id)
        if len(found) < 2 and not uses:
            raise InvalidInputError(_("the ID %(id)r is not disputed", id=person_id))
        keys = [] if uses else [record.key for record in found]
        merges = [disputes.plan_merge(db, main, [key for key in keys if key != main]) for main in keys]
        return Dispute(person_id, found, uses, merges)


def dispute_about(base: CaseBase, by: Staff, key: str) -> Dispute:
    """By the key of one of its records or listings, since an address must not hold an ID."""
    with base.reading() as db:
        person_id = (
            records.person(db, key).person_id if records.exists(db, key) else erased_ids.id_of(db, key)
        )
        if person_id is None:
            raise UnknownPersonError("there is no such record")
        return dispute(base, by, person_id)


def settle_erased_id(
    base: CaseBase,
    by: Staff,
    person_id: str,
    *,
    keep: bool,
    code: str | None = None,
    shown: Shown | None = None,
) -> None:
    """Erase, or keep, what devices made under an ID before they heard of its erasure: all, or one's."""
    with base.changing(by, Permission.SETTLE_DISPUTE if keep else Permission.ERASE) as changes:
        found = dispute(base, by, person_id)
        require_unchanged(shown, found.shown)
        uses = [
            each for each in found.erased_id_uses if not code or each.code == membership.tidied_code(code)
        ]
        if not uses:
            raise InvalidInputError("there is no such decision to make for this ID")
        (erased_ids.keep if keep else erased_ids.erase)(
            changes, [key for use in uses for key in use.subjects]
        )
    erasing.finish_if_interrupted(base.store)


def forget_old_erased_ids(base: CaseBase, by: Staff) -> None:
    """For the daily round, since a device may never sync."""
    with base.changing(by, Permission.ERASE) as changes:
        erased_ids.forget_old(changes)
    erasing.finish_if_interrupted(base.store)


def settle_as_one(
    base: CaseBase, by: Staff, person_id: str, main: str | None = None, shown: Shown | None = None
) -> MergePlan:
    """`main` is the key of the record whose name and hand count. It must be given where that matters."""
    with base.changing(by, Permission.SETTLE_DISPUTE) as changes:
        found = _between_records(base, by, person_id, main, shown)
        if main is None and found.takes_a_choice:
            raise InvalidInputError(
                "the records differ in their name, note or handwriting: choose the main one"
            )
        plan = next(each for each in found.merges if main in (None, each.main))
        disputes.merge(changes, plan, [record.key for record in found.records if record.key != plan.main])
    rebuilding.finish_if_interrupted(base.store, silently)
    return plan


def settle_as_two(
    base: CaseBase, by: Staff, person_id: str, key: str, new_id: str, shown: Shown | None = None
) -> int:
    """Give one of the records an ID of its own. Returns on how many accounts that suspends the old ID."""
    with base.changing(by, Permission.SETTLE_DISPUTE) as changes:
        found, new_id = _between_records(base, by, person_id, key, shown), clean_id(new_id)
        if records.find_key(changes.db, base.id_meant(new_id)):
            raise InvalidInputError(_("the ID %(new_id)r is taken", new_id=new_id))
        disputes.part(changes, key, {record.key for record in found.records} - {key}, new_id)
        return erasures.suspend_misplaced(changes)


def _between_records(
    base: CaseBase, by: Staff, person_id: str, key: str | None, shown: Shown | None
) -> Dispute:
    found = dispute(base, by, person_id)
    require_unchanged(shown, found.shown)
    if found.erased_id_uses:
        raise InvalidInputError("this ID was erased: first erase or keep what another device holds under it")
    if key not in (None, *(record.key for record in found.records)):
        raise InvalidInputError("that is not one of this ID's records")
    return found
