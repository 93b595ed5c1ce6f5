"""Where this device stands in its fleet: a member, the admin's, or yet to be approved."""

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from sigedge.language import N_
from sigedge.store import events, policy
from sigedge.store.changes import Changes
from sigedge.sync import (
    devices,
    membership,
    merging,
)
from sigedge.sync.membership import DeviceKeys, Fleet, FleetError
from sigedge.text import clean_name

IN_A_FLEET = N_("this device is already in a fleet: sync it, or leave that fleet first")


def keys_and_fleet(changes: Changes) -> tuple[DeviceKeys, Fleet]:
    """The admin's device admits itself: when it starts the fleet, and when it has been restored."""
    if not (fleet := membership.fleet_of(changes.db)):
        raise FleetError("this device is not in a fleet: start or join one first")
    keys, key = membership.keys(changes.db), policy.authority(changes.db)
    if key and keys.device not in fleet.admissions:
        fleet = fleet.admitting(key, membership.join_request(changes.db))
        merging.adopt(changes, fleet)
        changes.record(keys.device, events.DeviceApproved())
        name_device(changes, keys.device, None)
    return keys, fleet


def require_member(fleet: Fleet, device: str) -> None:
    if device in fleet.revocations:
        raise FleetError(
            "this device has been revoked: to come back, ask to join here, "
            "and approve that on the admin's device"
        )
    if device not in fleet.members:
        raise FleetError(
            "this device was restored, copied or revoked, and its new identity needs approval: "
            "ask to join here, and approve that on the admin's device"
        )


def as_admin(changes: Changes) -> tuple[Ed25519PrivateKey, Fleet]:
    keys, fleet = keys_and_fleet(changes)
    if not (key := policy.authority(changes.db)):
        raise FleetError("only the admin's device can do that")
    require_member(fleet, keys.device)
    return key, fleet


def name_device(changes: Changes, device: str, name: str | None) -> None:
    if name := clean_name(name) or devices.own_name(changes.db):
        changes.record(device, events.DeviceNamed(name=name))
