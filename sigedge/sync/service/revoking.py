"""Shut a lost device out of the fleet."""

from dataclasses import dataclass

from sqlite_utils import Database

from sigedge.casebase import CaseBase
from sigedge.cases import erasing, rebuilding
from sigedge.confirming import Shown, fingerprint, require_unchanged
from sigedge.errors import InvalidInputError
from sigedge.language import N_, _
from sigedge.progress import silently
from sigedge.roles import Permission, Staff
from sigedge.store import identity, log
from sigedge.store.changes import Changes
from sigedge.store.locks import between_syncs
from sigedge.sync import (
    authority,
    devices,
    standing,
)
from sigedge.sync.devices import LimitChange
from sigedge.sync.membership import Fleet, FleetError


@dataclass(frozen=True)
class Revocation:
    device: str
    name: str
    last: int  # its last event that counts
    change: LimitChange
    had_authority: bool  # so that its card or its backups may still hold the key

    @property
    def shown(self) -> Shown:
        return {
            N_("device"): self.name,
            N_("last entry to accept"): str(self.last),
            N_("list of what is set aside"): fingerprint(self.change),
        }


def preview_revocation(base: CaseBase, by: Staff, code: str, last: int | None = None) -> Revocation:
    """What `revoke` would do."""
    with base.changing(by, Permission.MANAGE_FLEET) as changes:
        return _revocation(changes, code, last)


def revoke(
    base: CaseBase, by: Staff, code: str, last: int | None = None, shown: Shown | None = None
) -> Revocation:
    """Set aside a device's events after `last`, by default the last one held here."""
    with between_syncs(base.home), base.changing(by, Permission.MANAGE_FLEET) as changes:
        revocation = _revocation(changes, code, last)
        require_unchanged(shown, revocation.shown)
        authority.revoke(changes, revocation.device, revocation.last)
    erasing.finish_if_interrupted(base.store)
    rebuilding.finish_if_interrupted(base.store, silently)
    return revocation


def _revocation(changes: Changes, code: str, last: int | None) -> Revocation:
    db, fleet = changes.db, standing.as_admin(changes)[1]
    if (device := fleet.device_with(code)) == identity.peek(db):
        raise FleetError("the admin's device cannot revoke itself")
    last = _last_to_accept(db, fleet, device, last)
    change, had_authority = (
        devices.limit_change(db, device, last),
        authority.may_be_held_by(db, fleet, device),
    )
    return Revocation(device, devices.name_of(db, device), last, change, had_authority)


def _last_to_accept(db: Database, fleet: Fleet, device: str, last: int | None) -> int:
    held = log.head(db, device)[0]
    if last is not None:
        if not 0 <= last <= held:
            raise InvalidInputError(
                _("this device has that device's entries up to %(held)s, not %(last)s", held=held, last=last)
            )
        return last
    if device in fleet.revocations:
        return int(fleet.revocations[device]["last"])
    if devices.may_lack_events_of(db, fleet, device):
        raise FleetError(
            _(
                "other devices may hold later work of that one, which would be set aside: sync them and "
                "then this device first, or give %(held)s as the last entry to accept",
                held=held,
            )
        )
    return held
