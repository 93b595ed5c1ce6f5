"""Start, join or leave a fleet, and see its state."""

from dataclasses import dataclass
from pathlib import Path

from sigedge.casebase import CaseBase
from sigedge.cases import erasing
from sigedge.errors import StaleError
from sigedge.language import _
from sigedge.roles import Permission, Staff
from sigedge.store import events, identity, log, policy
from sigedge.store.locks import between_syncs
from sigedge.sync import (
    devices,
    incoming,
    membership,
    merging,
    standing,
    sticks,
    wording,
)
from sigedge.sync.devices import Device, NextStep
from sigedge.sync.membership import Fleet, FleetError, JoinRequest, code_of
from sigedge.sync.service.moving_authority import NewAuthorityError
from sigedge.sync.sticks import RefusedFileError, Stick


@dataclass(frozen=True)
class FleetStatus:
    devices: list[Device]  # this one first, and none until it is in a fleet
    is_admins: bool
    must_join: bool
    authority_code: str | None  # on the admin's device, if the authority has been replaced
    is_code_awaited: bool  # some device has yet to accept it


@dataclass(frozen=True)
class FleetApproval:
    """A fleet has admitted this device, which has yet to trust it."""

    fleet: Fleet
    code: str


def status(base: CaseBase, by: Staff) -> FleetStatus:
    by.require(Permission.SYNC)
    with base.reading() as db:
        listed, fleet, is_admins = devices.listed(db), membership.fleet_of(db), bool(policy.authority(db))
        is_awaited = any(NextStep.ACCEPT_AUTHORITY in each.next_steps for each in listed)
        code = code_of(fleet.id) if fleet and fleet.replaced and is_admins else None
        return FleetStatus(listed, is_admins, devices.needs_approval(db) or not listed, code, is_awaited)


def is_admins_device(base: CaseBase) -> bool:
    with base.reading() as db:
        return policy.authority(db) is not None


def policy_warning(base: CaseBase) -> str | None:
    """For whoever is about to rely on an account or a setting for the fleet."""
    with base.reading() as db:
        names = devices.ignoring_policy(db)
    return wording.ignoring_policy(names) if names else None


def note_health(base: CaseBase, by: Staff, faults: list[str], warnings: list[str]) -> None:
    """The doctor's topics, for the other devices' Fleet pages. It is logged only when it changes."""
    with base.changing(by) as changes:
        if membership.fleet_of(changes.db) and (device := identity.peek(changes.db)):
            query = "SELECT faults, warnings FROM device_health WHERE subject = ?"
            if changes.db.execute(query, [device]).fetchone() != (
                log.canonical(faults),
                log.canonical(warnings),
            ):
                changes.record(device, events.DeviceExamined(faults=faults, warnings=warnings))


def create(base: CaseBase, by: Staff, name: str | None = None) -> None:
    with base.changing(by, Permission.MANAGE_FLEET) as changes:
        if membership.fleet_of(changes.db):
            raise FleetError(standing.IN_A_FLEET)
        changes.record(membership.start_fleet(changes.db), events.FleetCreated())
        standing.name_device(changes, standing.keys_and_fleet(changes)[0].device, name)


def join(base: CaseBase, by: Staff, folder: Path, name: str | None = None) -> str:
    """Put a request on the stick, and return the code that the admin's device will show for it."""
    with base.changing(by, Permission.MANAGE_FLEET) as changes:
        stick, keys, fleet = Stick(folder), membership.keys(changes.db), membership.fleet_of(changes.db)
        if fleet and (keys.device in fleet.members or policy.authority(changes.db)):
            raise FleetError(standing.IN_A_FLEET)
        standing.name_device(changes, keys.device, name)
        request = membership.join_request(changes.db)
    with stick.failures_explained():
        sticks.write_request(stick, keys, request)
    return request.code


def join_requests(base: CaseBase, by: Staff, folder: Path) -> tuple[list[JoinRequest], dict[str, str]]:
    """Those on a stick, and the causes, by file name, of any that cannot be read."""
    with base.changing(by, Permission.MANAGE_FLEET) as changes:
        fleet = standing.as_admin(changes)[1]
    stick, found, refused = Stick(folder), [], {}
    with stick.failures_explained():
        for path in stick.files(sticks.REQUEST_SUFFIX):
            try:
                found.append(sticks.read_request(path))
            except RefusedFileError as error:
                refused[path.name] = str(error)
    return [request for request in found if request.device not in fleet.revocations], refused


def approve(base: CaseBase, by: Staff, folder: Path, code: str) -> str:
    """Admit the device whose code was shown. Returns the code that its first sync will show."""
    request = next((each for each in join_requests(base, by, folder)[0] if each.code == code), None)
    if request is None:
        raise StaleError(_("That request is no longer on the stick."))
    with between_syncs(base.home), base.changing(by, Permission.MANAGE_FLEET) as changes:
        key, fleet = standing.as_admin(changes)
        if request.device not in fleet.admissions:
            merging.adopt(changes, fleet.admitting(key, request))
            changes.record(request.device, events.DeviceApproved())
    return code_of(fleet.id, request.device)


def approval(base: CaseBase, by: Staff, folder: Path) -> FleetApproval | None:
    """None where this device is in a fleet already, under the identity that it has now."""
    by.require(Permission.SYNC)
    stick = Stick(folder)
    with base.reading() as db:
        if (known := membership.fleet_of(db)) and not devices.needs_approval(db):
            return None
        device = identity.peek(db) or ""
    found = [fleet for fleet in incoming.fleets_on(stick) if not known or fleet.id == known.id]
    admitting = [fleet for fleet in found if device in fleet.members]
    if len(admitting) > 1:
        raise FleetError(
            "more than one fleet has approved this device: have it approved again on a blank stick"
        )
    if not admitting and known and incoming.replacements_on(stick, known):
        raise NewAuthorityError
    if not admitting:
        raise FleetError(
            _(
                "this device has a new identity, and the stick holds no approval of it: "
                "ask to join here, and approve that on the admin's device"
            )
            if known
            else _(
                "this device is not in a fleet, and the stick holds no approval of it: "
                "ask to join here, and approve that on the admin's device"
            )
        )
    return FleetApproval(admitting[0], code_of(admitting[0].id, device))


def trust(base: CaseBase, by: Staff, approved: FleetApproval) -> None:
    """The admin's device showed the same code."""
    with between_syncs(base.home), base.changing(by, Permission.MANAGE_FLEET) as changes:
        known = membership.fleet_of(changes.db) or approved.fleet
        if known.id != approved.fleet.id:
            raise FleetError(standing.IN_A_FLEET)
        merging.adopt(changes, known.joined(approved.fleet.signatures))
        changes.record(known.id, events.FleetJoined())
    erasing.finish_if_interrupted(base.store)


def leave(base: CaseBase, by: Staff) -> None:
    """The device keeps all that it holds, and brings that to the next fleet that it starts or joins."""
    with between_syncs(base.home), base.changing(by, Permission.MANAGE_FLEET) as changes:
        if not (fleet := membership.fleet_of(changes.db)):
            raise FleetError("this device is not in a fleet")
        has_own_admin = changes.db.execute("SELECT 1 FROM staff WHERE role = 'admin'").fetchone()
        if policy.has_an_admin(changes.db) and not has_own_admin:
            raise FleetError(
                "the fleet's accounts would stop working here: first add an admin of this device's own"
            )
        membership.forget_fleet(changes.db)
        changes.record(fleet.id, events.FleetLeft())
