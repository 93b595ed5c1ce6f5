"""Prepare a set-up stick on the admin's device, and use it on a new one."""

from dataclasses import dataclass
from pathlib import Path

from sigedge.casebase import CaseBase
from sigedge.errors import InvalidInputError
from sigedge.jobs import Job
from sigedge.language import _
from sigedge.roles import Permission, Staff
from sigedge.store import events, policy, settings
from sigedge.store.locks import between_syncs
from sigedge.sync import (
    devices,
    incoming,
    membership,
    merging,
    setups,
    standing,
)
from sigedge.sync.devices import DeviceState
from sigedge.sync.incoming import StickContents
from sigedge.sync.membership import Fleet, FleetError
from sigedge.sync.setups import Setup
from sigedge.sync.sticks import Stick
from sigedge.text import clean_name, clean_passphrase, folded


@dataclass(frozen=True)
class OpenedSetup:
    stick: Stick
    file: Path
    setup: Setup
    fleet: Fleet


def prepare_setup(base: CaseBase, by: Staff, folder: Path, name: str, job: Job, passphrase: str) -> None:
    """Admit a device that is yet to be set up. Follow it with a sync, which writes the case base."""
    stick, passphrase = Stick(folder), clean_passphrase(passphrase)
    if not (cleaned := clean_name(name)):
        raise InvalidInputError("the new device needs a name")
    setup = Setup(cleaned, job)
    with between_syncs(base.home), stick.failures_explained():
        with base.changing(by, Permission.MANAGE_FLEET) as changes:
            (key, fleet), keys = standing.as_admin(changes), membership.keys(changes.db)
            if not policy.has_an_admin(changes.db):
                raise FleetError(
                    "nobody could look after the new device: first add an admin's account for the whole fleet"
                )
            for each in devices.listed(changes.db):
                is_in_use = each.standing == DeviceState.MEMBER and not each.successor
                if is_in_use and folded(each.name or "") == folded(setup.name):
                    raise InvalidInputError(
                        _(
                            "the fleet already has a device called %(name)r: choose another name or, if "
                            "that device or its set-up stick is lost, first revoke %(code)s",
                            name=each.name,
                            code=each.code,
                        )
                    )
            heads = membership.heads(changes.db)
        stick.shred(setups.used_up(stick, fleet, heads))
        if setup.name in setups.on(stick):
            raise InvalidInputError(
                _("the stick is already prepared for a device called %(name)r", name=setup.name)
            )
        fleet = fleet.admitting(key, setup.request)
        setups.write(stick, setup, fleet, keys, passphrase)  # first, so that a bad stick admits nobody
        with base.changing(by) as changes:
            merging.adopt(changes, fleet)
            changes.record(setup.request.device, events.DeviceApproved(by_stick=True))
            changes.record(setup.request.device, events.DeviceNamed(name=setup.name))


def setups_on(folder: Path) -> list[str]:
    """The names of the devices that a stick is prepared for."""
    stick = Stick(folder)
    with stick.failures_explained():
        return sorted(setups.on(stick))


def open_setup(folder: Path, name: str, passphrase: str) -> OpenedSetup:
    """It changes nothing."""
    stick = Stick(folder)
    with stick.failures_explained():
        if not (file := setups.on(stick).get(name)):
            raise InvalidInputError(_("the stick is not prepared for a device called %(name)r", name=name))
        setup, fleet = setups.read(file, passphrase)
        contents, device = StickContents.of(stick, fleet), setup.request.device
    if contents.has_other_fleets and incoming.replacements_on(stick, fleet):
        raise FleetError(
            "the admin's device has been replaced since that set-up was prepared: revoke it on the admin's "
            "device, and prepare another"
        )
    if device not in contents.fleet.members or any(each.chain == device for each in contents.bundles):
        raise FleetError("that set-up has been used or revoked: prepare another on the admin's device")
    if not any(device in each.readers for each in contents.bundles):
        raise FleetError("the stick does not hold the records yet: sync it on the admin's device first")
    return OpenedSetup(stick, file, setup, contents.fleet)


def take_setup(base: CaseBase, by: Staff, opened: OpenedSetup) -> None:
    """Follow it with a sync. The file goes before the commit, since two devices must never share its keys."""
    with between_syncs(base.home), base.changing(by, Permission.MANAGE_FLEET) as changes:
        if membership.fleet_of(changes.db):
            raise FleetError(standing.IN_A_FLEET)
        if setups.has_records(changes.db):
            raise FleetError(
                "this device holds records of its own: ask to join the fleet instead, so that they are kept"
            )
        if opened.setup.request.device in membership.own_identities(changes.db):
            raise FleetError("that set-up has been used: prepare another on the admin's device")
        setups.become(changes, opened.setup)
        merging.adopt(changes, opened.fleet)
        changes.record(opened.fleet.id, events.DeviceSetUp())
        standing.name_device(changes, opened.setup.request.device, opened.setup.name)
        changes.set_setting(settings.JOB, opened.setup.job)
        changes.set_setting(settings.AUTO_SYNC, "on")
        with opened.stick.failures_explained():
            opened.stick.require_plugged_in()
            opened.stick.shred([opened.file])
