"""Hand the fleet's authority to another device, or replace it."""

from dataclasses import dataclass
from pathlib import Path

from sqlite_utils import Database

from sigedge.casebase import CaseBase
from sigedge.cases import erasing, rebuilding
from sigedge.confirming import Shown, fingerprint, require_unchanged
from sigedge.errors import InvalidInputError
from sigedge.language import N_, _
from sigedge.progress import silently
from sigedge.roles import Permission, Staff
from sigedge.store import identity, log, policy
from sigedge.store.changes import Changes
from sigedge.store.locks import between_syncs
from sigedge.sync import (
    authority,
    devices,
    erasures,
    incoming,
    membership,
    standing,
)
from sigedge.sync.membership import Fleet, FleetError, code_of
from sigedge.sync.sticks import Stick


@dataclass(frozen=True)
class TakeOver:
    """What replacing the authority would do."""

    revoked: list[str]  # the admin's device, under each of its identities, unless that is this one
    members: list[str]  # the others that stay
    accounts: list[str]  # the fleet's, which stay too
    older: list[str]  # the members whose release cannot follow a new authority

    @property
    def shown(self) -> Shown:
        return {N_("list of devices and accounts"): fingerprint(self)}


class NewAuthorityError(FleetError):
    """The fleet's authority is said to have been replaced, which an admin has yet to accept here."""

    command = "fleet accept"

    def __init__(self) -> None:
        super().__init__(
            N_(
                "the stick says that the fleet has a new admin's device: an admin must type its code here, "
                "on the Fleet page. If no admin made that change, use another stick"
            )
        )


def heir_named(base: CaseBase, by: Staff, code: str) -> str:
    """The device that `hand_over` would offer the authority to."""
    with base.changing(by, Permission.MANAGE_FLEET) as changes:
        return devices.name_of(changes.db, _heir(changes, code))


def hand_over(base: CaseBase, by: Staff, code: str, shown: Shown | None = None) -> None:
    """The other device takes the authority at its next sync. This one gives it up when it hears of that."""
    with between_syncs(base.home), base.changing(by, Permission.MANAGE_FLEET) as changes:
        heir = _heir(changes, code)
        require_unchanged(shown, {N_("device"): devices.name_of(changes.db, heir)})
        authority.offer(changes, *standing.as_admin(changes), heir)
    erasing.finish_if_interrupted(base.store)


def _heir(changes: Changes, code: str) -> str:
    fleet = standing.as_admin(changes)[1]
    heir = fleet.device_with(code)
    if heir == identity.peek(changes.db):
        raise FleetError("this is the admin's device already")
    if heir not in fleet.members or heir in fleet.successors:
        raise FleetError("the new admin's device must be a member that is in use, not an old identity")
    if (name := devices.name_of(changes.db, heir)) in devices.ignoring_policy(changes.db):
        raise FleetError(
            _("%(name)s runs a release that cannot be the admin's device: upgrade it, and sync it", name=name)
        )
    return heir


def preview_take_over(base: CaseBase, by: Staff) -> TakeOver:
    with base.changing(by, Permission.MANAGE_FLEET) as changes:
        db, (keys, fleet) = changes.db, standing.keys_and_fleet(changes)
        standing.require_member(fleet, keys.device)
        lost = _lost_with_the_authority(db, fleet)
        return TakeOver(
            devices.names_of(db, lost),
            devices.names_of(db, fleet.members.keys() - {keys.device, *lost}),
            sorted({f"{row['staff_name']} ({row['role']})" for row in policy.accounts(db)}),
            sorted(set(devices.ignoring_policy(db)) - set(devices.names_of(db, lost))),
        )


def take_over(base: CaseBase, by: Staff, shown: Shown | None = None) -> str:
    """Make this the admin's device, under a new authority. Returns the code to type on each of the others."""
    with between_syncs(base.home), base.changing(by, Permission.MANAGE_FLEET) as changes:
        require_unchanged(shown, preview_take_over(base, by).shown)
        keys, fleet = standing.keys_and_fleet(changes)
        lost = _lost_with_the_authority(changes.db, fleet)
        authority.replace(changes, fleet, keys.device, by.name)
        for device in lost:
            authority.revoke(changes, device, log.head(changes.db, device)[0])
        code = code_of(standing.as_admin(changes)[1].id)
    erasing.finish_if_interrupted(base.store)
    return code


def _lost_with_the_authority(db: Database, fleet: Fleet) -> list[str]:
    admins = membership.admins_device(db, fleet)
    if policy.authority(db) or admins == identity.peek(db):
        return []
    return [each for each in fleet.members if fleet.latest_identity(each) == admins]


def has_new_authority(base: CaseBase, folder: Path) -> bool:
    """Whether the stick claims so. Anybody can write such a claim."""
    with base.reading() as db:
        known = membership.fleet_of(db)
    return bool(known and incoming.replacements_on(Stick(folder), known))


def accept_authority(base: CaseBase, by: Staff, folder: Path, code: str) -> None:
    """`code` is the one that the new admin's device shows. Follow it with a sync."""
    with between_syncs(base.home), base.changing(by, Permission.MANAGE_FLEET) as changes:
        known = membership.fleet_of(changes.db)
        if not (found := incoming.replacements_on(Stick(folder), known) if known else []):
            raise FleetError("the stick names no new admin's device for this device's fleet")
        if not (
            new := next((each for each in found if code_of(each.id) == membership.tidied_code(code)), None)
        ):
            raise InvalidInputError(
                "that is not the right code: compare it with the one on the new admin's device"
            )
        authority.accept(changes, new)
        erasures.suspend_misplaced(changes)
    erasing.finish_if_interrupted(base.store)
    rebuilding.finish_if_interrupted(base.store, silently)
