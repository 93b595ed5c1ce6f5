"""A device goes: the admin revokes it, or it leaves its fleet."""

from sqlite_utils import Database

from sigedge.casebase import CaseBase
from sigedge.cases import erasing, rebuilding
from sigedge.errors import InvalidInputError
from sigedge.progress import silently
from sigedge.store import events, identity, log
from sigedge.store.changes import Changes
from sigedge.store.locks import between_syncs
from sigedge.sync import codes, fleet, freshness, listings, membership, merging
from sigedge.sync.errors import FleetError
from sigedge.sync.roll import Roll


def proposal(base: CaseBase, code: str, last: int | None = None) -> tuple[str, int]:
    """The name of the device that `revoke` would shut out, and the last event that it would accept."""
    with base.changing() as changes:
        device, last = _terms(changes, code, last)
        return freshness.name_of(changes.db, device), last


def revoke(base: CaseBase, code: str, last: int | None = None) -> int:
    """Set aside a device's events after `last`, by default the last one held here, which is returned."""
    with between_syncs(base.home), base.changing() as changes:
        device, last = _terms(changes, code, last)
        authority, roll = fleet.as_admin(changes)
        found = log.of_chain(changes.db, device, last - 1, last)
        last_hash = next((entry.event.hash() for _, entry in found), None)
        merging.adopt(changes, roll.revoking(authority, device, last, last_hash))
        changes.record(device, events.DeviceRevoked(last=last))
        listings.suspend_strays(changes)
    erasing.finish_if_interrupted(base.store)
    rebuilding.finish_if_interrupted(base.store, silently)
    return last


def leave(base: CaseBase) -> None:
    """The device keeps all that it holds, and brings that to the next fleet that it starts or joins."""
    with between_syncs(base.home), base.changing() as changes:
        if not (roll := membership.roll(changes.db)):
            raise FleetError("this device is not in a fleet")
        membership.forget_fleet(changes.db)
        changes.record(roll.fleet, events.FleetLeft())


def _terms(changes: Changes, code: str, last: int | None) -> tuple[str, int]:
    db, roll = changes.db, fleet.as_admin(changes)[1]
    device = next((each for each in roll.admissions if codes.of(each) == codes.tidied(code)), None)
    if device is None:
        raise InvalidInputError(f"no device of this fleet has the code {code!r}: see 'sigedge fleet status'")
    if device == identity.peek(db):
        raise FleetError("the admin's device cannot revoke itself")
    held = log.head(db, device)[0]
    if last is not None:
        if not 0 <= last <= held:
            raise InvalidInputError(f"this device holds that one's events up to {held}, not {last}")
        return device, last
    if device in roll.revocations:
        return device, roll.revocations[device]["last"]
    if _may_lack_some(db, roll, device, held):
        raise FleetError(
            "other devices may hold later work of that one, which would be set aside: take a stick round "
            f"them and back here first, or name {held} as the last event to accept"
        )
    return device, held


def _may_lack_some(db: Database, roll: Roll, device: str, held: int) -> bool:
    """A restored device lacks all that it did after its backup, until the others have answered it."""
    this, holdings = identity.peek(db) or "", membership.holdings(db)
    if any(holds.get(device, 0) > held for holds in holdings.values()):
        return True
    others = roll.members.keys() - roll.successors.keys() - {this}
    return roll.successors.get(device) == this and any(this not in holdings.get(each, {}) for each in others)
