"""What staff do with a fleet: start or join one, admit and revoke devices, sync, settle disputes."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from sqlite_utils import Database

from sigedge.casebase import CaseBase
from sigedge.cases import erasing, rebuilding, retaining
from sigedge.confirming import Shown, fingerprint, require_unchanged
from sigedge.errors import InvalidInputError, StaleError, UnknownPersonError
from sigedge.jobs import Job
from sigedge.language import N_, _
from sigedge.progress import Progress, silently
from sigedge.roles import Permission, Staff
from sigedge.store import events, identity, log, policy, records, settings, shared_pictures
from sigedge.store.changes import Changes
from sigedge.store.locks import between_syncs
from sigedge.sync import (
    authority,
    bundles,
    devices,
    disputes,
    erased_ids,
    erasures,
    incoming,
    membership,
    merging,
    outgoing,
    pictures,
    setups,
    sticks,
    upgrades,
)
from sigedge.sync.bundles import Bundle
from sigedge.sync.devices import Device, LimitChange, NextStep
from sigedge.sync.disputes import DisputedRecord, MergePlan
from sigedge.sync.erased_ids import ErasedIdUse
from sigedge.sync.incoming import StickContents, SyncReport
from sigedge.sync.membership import DeviceKeys, Fleet, FleetError, JoinRequest, code_of
from sigedge.sync.setups import Setup
from sigedge.sync.sticks import RefusedFileError, Stick, StickError
from sigedge.text import clean_id, clean_name, clean_passphrase

_IN_A_FLEET = "this device is already in a fleet: sync it, or use 'sigedge fleet leave' first"
_PICTURES_AT_ONCE = 50  # to a transaction, which checks have to wait for
_ASK_AGAIN = "use 'sigedge fleet join' here and 'sigedge fleet approve' on the admin's device"


# Starting, joining and leaving


@dataclass(frozen=True)
class FleetStatus:
    devices: list[Device]  # this one first, and none until it is in a fleet
    is_admins: bool
    must_join: bool
    authority_code: str | None  # on the admin's device, while some other has yet to accept its new authority


@dataclass(frozen=True)
class FleetApproval:
    """A fleet has admitted this device, which has yet to trust it."""

    fleet: Fleet
    code: str


def status(base: CaseBase, by: Staff) -> FleetStatus:
    by.require(Permission.SYNC)
    with base.reading() as db:
        listed, fleet, is_admins = devices.listed(db), membership.fleet_of(db), bool(policy.authority(db))
        is_awaited = is_admins and any(NextStep.ACCEPT_AUTHORITY in each.next_steps for each in listed)
        code = code_of(fleet.id) if fleet and is_awaited else None
        return FleetStatus(listed, is_admins, devices.needs_approval(db) or not listed, code)


def is_admins_device(base: CaseBase) -> bool:
    with base.reading() as db:
        return policy.authority(db) is not None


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
            raise FleetError(_IN_A_FLEET)
        changes.record(membership.start_fleet(changes.db), events.FleetCreated())
        _name(changes, _keys_and_fleet(changes)[0].device, name)


def join(base: CaseBase, by: Staff, folder: Path, name: str | None = None) -> str:
    """Put a request on the stick, and return the code that the admin's device will show for it."""
    with base.changing(by, Permission.MANAGE_FLEET) as changes:
        stick, keys, fleet = Stick(folder), membership.keys(changes.db), membership.fleet_of(changes.db)
        if fleet and (keys.device in fleet.members or policy.authority(changes.db)):
            raise FleetError(_IN_A_FLEET)
        _name(changes, keys.device, name)
        request = membership.join_request(changes.db)
    with stick.failures_explained():
        sticks.write_request(stick, keys, request)
    return request.code


def join_requests(base: CaseBase, by: Staff, folder: Path) -> tuple[list[JoinRequest], dict[str, str]]:
    """Those on a stick, and the causes, by file name, of any that cannot be read."""
    with base.changing(by, Permission.MANAGE_FLEET) as changes:
        fleet = _as_admin(changes)[1]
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
        key, fleet = _as_admin(changes)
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
    found = [fleet for fleet in _fleets_on(stick) if not known or fleet.id == known.id]
    admitting = [fleet for fleet in found if device in fleet.members]
    if len(admitting) > 1:
        raise FleetError(
            "more than one fleet has approved this device: have it approved again on a blank stick"
        )
    if not admitting:
        state = "has a new identity" if known else "is not in a fleet"
        raise FleetError(f"this device {state}, and the stick holds no approval of it: {_ASK_AGAIN}")
    return FleetApproval(admitting[0], code_of(admitting[0].id, device))


def trust(base: CaseBase, by: Staff, approved: FleetApproval) -> None:
    """The admin's device showed the same code."""
    with between_syncs(base.home), base.changing(by, Permission.MANAGE_FLEET) as changes:
        known = membership.fleet_of(changes.db) or approved.fleet
        if known.id != approved.fleet.id:
            raise FleetError(_IN_A_FLEET)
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


def _keys_and_fleet(changes: Changes) -> tuple[DeviceKeys, Fleet]:
    """The admin's device admits itself: when it starts the fleet, and when it has been restored."""
    if not (fleet := membership.fleet_of(changes.db)):
        raise FleetError("this device is not in a fleet: see 'sigedge fleet create' and 'sigedge fleet join'")
    keys, key = membership.keys(changes.db), policy.authority(changes.db)
    if key and keys.device not in fleet.admissions:
        fleet = fleet.admitting(key, membership.join_request(changes.db))
        merging.adopt(changes, fleet)
        changes.record(keys.device, events.DeviceApproved())
        _name(changes, keys.device, None)
    return keys, fleet


def _require_member(fleet: Fleet, device: str) -> None:
    if device in fleet.revocations:
        raise FleetError(f"this device has been revoked: to come back, {_ASK_AGAIN}")
    if device not in fleet.members:
        raise FleetError(
            "this device was restored, cloned or revoked, and its new identity needs approval: " + _ASK_AGAIN
        )


def _as_admin(changes: Changes) -> tuple[Ed25519PrivateKey, Fleet]:
    keys, fleet = _keys_and_fleet(changes)
    if not (key := policy.authority(changes.db)):
        raise FleetError("only the admin's device, which holds the fleet's authority, can do that")
    _require_member(fleet, keys.device)
    return key, fleet


def _fleets_on(stick: Stick) -> list[Fleet]:
    found: dict[str, Fleet] = {}
    with stick.failures_explained():
        for path in stick.files(bundles.SUFFIX):
            with suppress(RefusedFileError, OSError):
                bundle = Bundle.at(path)
                so_far = found.get(bundle.fleet, Fleet(bundle.fleet, {}))
                found[bundle.fleet] = so_far.joined(bundle.statements)
    return list(found.values())


def _name(changes: Changes, device: str, name: str | None) -> None:
    if name := clean_name(name) or devices.own_name(changes.db):
        changes.record(device, events.DeviceNamed(name=name))


# Set-up sticks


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
            (key, fleet), keys = _as_admin(changes), membership.keys(changes.db)
            if not policy.has_an_admin(changes.db):
                raise FleetError(
                    "nobody could look after the new device: first add an admin's account for the whole fleet"
                )
        if setup.name in setups.on(stick):
            raise InvalidInputError(f"the stick is already prepared for a device called {setup.name!r}")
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
            raise InvalidInputError(f"the stick is not prepared for a device called {name!r}")
        setup, fleet = setups.read(file, passphrase)
        contents, device = StickContents.of(stick, fleet), setup.request.device
    if device not in contents.fleet.members or any(each.chain == device for each in contents.bundles):
        raise FleetError("that set-up has been used or revoked: prepare another on the admin's device")
    if not any(device in each.readers for each in contents.bundles):
        raise FleetError("the stick does not hold the case base yet: sync it on the admin's device first")
    return OpenedSetup(stick, file, setup, contents.fleet)


def take_setup(base: CaseBase, by: Staff, opened: OpenedSetup) -> None:
    """Follow it with a sync. The file goes before the commit, since two devices must never share its keys."""
    with between_syncs(base.home), base.changing(by, Permission.MANAGE_FLEET) as changes:
        if membership.fleet_of(changes.db):
            raise FleetError(_IN_A_FLEET)
        if setups.has_records(changes.db):
            raise FleetError(
                "this device holds records of its own: use 'sigedge fleet join' to bring them along"
            )
        if opened.setup.request.device in membership.own_identities(changes.db):
            raise FleetError("that set-up has been used: prepare another on the admin's device")
        setups.become(changes.db, opened.setup)
        merging.adopt(changes, opened.fleet)
        changes.record(opened.fleet.id, events.DeviceSetUp())
        _name(changes, opened.setup.request.device, opened.setup.name)
        changes.set_setting(settings.JOB, opened.setup.job)
        changes.set_setting(settings.AUTO_SYNC, "on")
        with opened.stick.failures_explained():
            opened.stick.require_plugged_in()
            opened.stick.delete([opened.file])


# The authority


@dataclass(frozen=True)
class TakeOver:
    """What replacing the authority would do."""

    revoked: list[str]  # the admin's device, under each of its identities, unless that is this one
    members: list[str]  # the others that stay
    accounts: list[str]  # the fleet's, which stay too

    @property
    def shown(self) -> Shown:
        return {N_("list of devices and accounts"): fingerprint(self)}


class NewAuthorityError(FleetError):
    """The stick says that the fleet's authority has been replaced, which an admin has yet to accept here."""


def heir_named(base: CaseBase, by: Staff, code: str) -> str:
    """The device that `hand_over` would offer the authority to."""
    with base.changing(by, Permission.MANAGE_FLEET) as changes:
        return devices.name_of(changes.db, _heir(changes, code))


def hand_over(base: CaseBase, by: Staff, code: str, shown: Shown | None = None) -> None:
    """The other device takes the authority at its next sync. This one gives it up when it hears of that."""
    with between_syncs(base.home), base.changing(by, Permission.MANAGE_FLEET) as changes:
        heir = _heir(changes, code)
        require_unchanged(shown, {N_("device"): devices.name_of(changes.db, heir)})
        authority.offer(changes, *_as_admin(changes), heir)
    erasing.finish_if_interrupted(base.store)


def _heir(changes: Changes, code: str) -> str:
    fleet = _as_admin(changes)[1]
    heir = _device_with(fleet, code)
    if heir == identity.peek(changes.db):
        raise FleetError("this is the admin's device already")
    if heir not in fleet.members or heir in fleet.successors:
        raise FleetError("the authority can go only to a member that is in use, and not to a former identity")
    return heir


def preview_take_over(base: CaseBase, by: Staff) -> TakeOver:
    with base.changing(by, Permission.MANAGE_FLEET) as changes:
        db, (keys, fleet) = changes.db, _keys_and_fleet(changes)
        _require_member(fleet, keys.device)
        lost = _lost_with_the_authority(db, fleet)
        return TakeOver(
            sorted(devices.name_of(db, each) for each in lost),
            sorted(devices.name_of(db, each) for each in fleet.members.keys() - {keys.device, *lost}),
            sorted({f"{row['staff_name']} ({row['role']})" for row in policy.accounts(db)}),
        )


def take_over(base: CaseBase, by: Staff, shown: Shown | None = None) -> str:
    """Make this the admin's device, under a new authority. Returns the code to type on each of the others."""
    with between_syncs(base.home), base.changing(by, Permission.MANAGE_FLEET) as changes:
        require_unchanged(shown, preview_take_over(base, by).shown)
        keys, fleet = _keys_and_fleet(changes)
        lost = _lost_with_the_authority(changes.db, fleet)
        authority.replace(changes, fleet, keys.device)
        for device in lost:
            _revoke(changes, device, log.head(changes.db, device)[0])
        code = code_of(_as_admin(changes)[1].id)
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
    return bool(known and _replacing(Stick(folder), known))


def accept_authority(base: CaseBase, by: Staff, folder: Path, code: str) -> None:
    """`code` is the one that the new admin's device shows. Follow it with a sync."""
    with between_syncs(base.home), base.changing(by, Permission.MANAGE_FLEET) as changes:
        known = membership.fleet_of(changes.db)
        if not (found := _replacing(Stick(folder), known) if known else []):
            raise FleetError("the stick holds no new authority for this device's fleet")
        if not (
            new := next((each for each in found if code_of(each.id) == membership.tidied_code(code)), None)
        ):
            raise InvalidInputError(
                "that is not the code of the authority on this stick: compare it with the new admin's device"
            )
        authority.accept(changes, new)
        erasures.suspend_misplaced(changes)
    erasing.finish_if_interrupted(base.store)
    rebuilding.finish_if_interrupted(base.store, silently)


def _replacing(stick: Stick, known: Fleet) -> list[Fleet]:
    found = []
    for fleet in _fleets_on(stick):
        with suppress(ValueError, TypeError, RecursionError):  # a stranger's statements may be anything
            found += [fleet] if known.id in fleet.replaced and fleet.id != known.id else []
    return found


# Revoking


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
        _revoke(changes, revocation.device, revocation.last)
    erasing.finish_if_interrupted(base.store)
    rebuilding.finish_if_interrupted(base.store, silently)
    return revocation


def _revoke(changes: Changes, device: str, last: int) -> None:
    key, fleet = _as_admin(changes)
    found = log.of_chain(changes.db, device, last - 1, last)
    last_hash = next((entry.event.hash() for _position, entry in found), None)
    merging.adopt(changes, fleet.revoking(key, device, last, last_hash))
    changes.record(device, events.DeviceRevoked(last=last))
    erasures.suspend_misplaced(changes)


def _revocation(changes: Changes, code: str, last: int | None) -> Revocation:
    db, fleet = changes.db, _as_admin(changes)[1]
    if (device := _device_with(fleet, code)) == identity.peek(db):
        raise FleetError("the admin's device cannot revoke itself")
    last = _last_to_accept(db, fleet, device, last)
    change, had_authority = devices.limit_change(db, device, last), authority.was_held_by(db, fleet, device)
    return Revocation(device, devices.name_of(db, device), last, change, had_authority)


def _device_with(fleet: Fleet, code: str) -> str:
    for device in fleet.admissions:
        if code_of(device) == membership.tidied_code(code):
            return device
    raise InvalidInputError(f"no device of this fleet has the code {code!r}: see 'sigedge fleet status'")


def _last_to_accept(db: Database, fleet: Fleet, device: str, last: int | None) -> int:
    held = log.head(db, device)[0]
    if last is not None:
        if not 0 <= last <= held:
            raise InvalidInputError(f"this device holds that one's events up to {held}, not {last}")
        return last
    if device in fleet.revocations:
        return int(fleet.revocations[device]["last"])
    if devices.may_lack_events_of(db, fleet, device):
        raise FleetError(
            "other devices may hold later work of that one, which would be set aside: take a stick round "
            f"them and back here first, or name {held} as the last event to accept"
        )
    return held


# Syncing


class UnwrittenError(StickError):
    """What the stick held has gone in, as the receipt says, but it cannot be written to."""

    def __init__(self, cause: StickError, receipt: SyncReport) -> None:
        super().__init__(f"what the stick held has gone in, but this device {cause}")
        self.receipt = receipt


def syncs_unasked(base: CaseBase, folder: Path) -> bool:
    """Whether the kiosk should, now that this is plugged in. It leaves alone any stick but the fleet's."""
    with base.reading() as db:
        if not settings.AUTO_SYNC.of(db) or not (fleet := membership.fleet_of(db)):
            return False
    return any(outgoing.is_ours(path, fleet) for path in Stick(folder).files(bundles.SUFFIX)) or (
        has_new_authority(base, folder)
    )


def upgrade_on(folder: Path) -> tuple[str, Path] | None:
    """The version and the package of a later release."""
    with suppress(OSError):
        return upgrades.latest_on(folder)
    return None


def preview(base: CaseBase, by: Staff, folder: Path, progress: Progress = silently) -> SyncReport:
    """What `sync` would take in, and about how many of this device's events it would write."""
    by.require(Permission.SYNC)
    stick = Stick(folder)
    with stick.failures_explained():
        keys, contents, report = _begin(base, by, stick)
        if keys.device in contents.fleet.revocations:  # there is nothing to decide, and it must hear of it
            return sync(base, by, folder, progress)
        _require_member(contents.fleet, keys.device)
        incoming.read(base, by, contents, keys, report, progress, for_real=False)
        stick.require_plugged_in()
        with base.reading() as db:
            report.outgoing = outgoing.plan(db, stick, contents, keys.device).events
    return report


def sync(
    base: CaseBase, by: Staff, folder: Path, progress: Progress = silently, shown: Shown | None = None
) -> SyncReport:
    """Each step is whole or not at all, so after any interruption it can simply be run again.

    Once it returns, the stick is safe to pull.
    """
    by.require(Permission.SYNC)
    stick = Stick(folder)
    with between_syncs(base.home), stick.failures_explained():
        keys, contents, report = _begin(base, by, stick)
        require_unchanged(shown, report.shown)
        try:
            with base.changing(by) as changes:
                merging.adopt(changes, contents.fleet)
            _require_member(contents.fleet, keys.device)
            incoming.read(base, by, contents, keys, report, progress, for_real=True)
            _settle(base, by, report)
            _follow_the_admin(base, by, contents, keys, report)
            _mend(base, by, stick, contents, keys, report, progress)
            _exchange_pictures(base, by)
        finally:  # what has gone in must take effect, even if the stick has been pulled
            erasing.finish_if_interrupted(base.store)
            rebuilding.catch_up(base.store, progress)
        stick.require_plugged_in()
        _write(base, by, stick, contents, keys, report, progress)
    return report


def _begin(base: CaseBase, by: Staff, stick: Stick) -> tuple[DeviceKeys, StickContents, SyncReport]:
    with base.changing(by) as changes:
        keys, fleet = _keys_and_fleet(changes)
    contents = StickContents.of(stick, fleet)
    if contents.has_other_fleets and _replacing(stick, fleet):
        raise NewAuthorityError(
            "the stick says that the fleet has a new admin's device: an admin must type its code here, under "
            "Fleet or with 'sigedge fleet accept'. If no admin made that change, use another stick"
        )
    with base.reading() as db:
        revoked = contents.fleet.revocations.keys() - fleet.revocations.keys()
        names = sorted(devices.name_of(db, device) for device in revoked)
        limits = [
            devices.limit_change(db, each, its["last"]) for each, its in contents.fleet.revocations.items()
        ]
    removed = [person for each in limits if each.sets_aside for person in each.enrolled]
    upgrade = (upgrade_on(stick.root) or [None])[0]
    return keys, contents, SyncReport(revoked=names, removed=removed, upgrade=upgrade, shown=contents.shown)


def _settle(base: CaseBase, by: Staff, report: SyncReport) -> None:
    """This waits until every chain has been read, since one may explain another."""
    report.merged = disputes.merge_repeats(base, by)
    with base.changing(by) as changes:
        erasures.forget_leftovers(changes)
        retaining.withdraw_lost(changes)
        retaining.withdraw_discredited(changes)
        erased_ids.forget_old(changes)
        report.suspended = erasures.suspend_misplaced(changes)
    with base.reading() as db:
        report.disputed = len(disputes.disputed_ids(db))


def _follow_the_admin(
    base: CaseBase, by: Staff, contents: StickContents, keys: DeviceKeys, report: SyncReport
) -> None:
    with base.changing(by) as changes:
        before, contents.fleet = contents.fleet, authority.take_any_offer(changes, keys, contents.fleet)
        report.has_become_admins = contents.fleet is not before
        for name, value in sorted(policy.settings(changes.db).items()):
            if (
                (setting := settings.BY_NAME.get(name))
                and setting.is_policy
                and setting.text(changes.db) != value
            ):
                with suppress(InvalidInputError):  # a later release may allow more
                    changes.set_setting(setting, value)
                    report.policy.append(f"{setting.public_name} {setting.shown(value)}")


def _exchange_pictures(base: CaseBase, by: Staff) -> None:
    """Those of doubtful and rejected checks."""
    with base.changing(by) as changes:
        shared_pictures.unpack(changes.db)
        checks = shared_pictures.unshared(changes.db)
    for start in range(0, len(checks), _PICTURES_AT_ONCE):
        with base.changing(by) as changes:
            for check in checks[start : start + _PICTURES_AT_ONCE]:
                shared_pictures.share(changes, check)


def _mend(
    base: CaseBase,
    by: Staff,
    stick: Stick,
    contents: StickContents,
    keys: DeviceKeys,
    report: SyncReport,
    progress: Progress,
) -> None:
    with base.reading() as db:
        plan = outgoing.plan(db, stick, contents, keys.device)
    outgoing.find_damaged_pictures(base.store, plan, progress)
    report.mended = incoming.mend_pictures(base, by, contents, keys)
    incoming.note_refusals(base, contents, report)
    with base.reading() as db:
        report.damaged = pictures.owners(db)


def _write(
    base: CaseBase,
    by: Staff,
    stick: Stick,
    contents: StickContents,
    keys: DeviceKeys,
    report: SyncReport,
    progress: Progress,
) -> None:
    with base.changing(by) as changes:
        holds, wants = membership.heads(changes.db), pictures.request(changes.db)
        said: dict[str, Any] = {"wants": wants} if wants else {}
        changes.record(keys.device, events.SyncMade(holds=holds, version=upgrades.running_version(), **said))
    try:
        with stick.failures_explained():
            with base.reading() as db:
                plan = outgoing.plan(db, stick, contents, keys.device)
            report.outgoing, report.unsent = outgoing.carry_out(
                base.store, stick, plan, contents.fleet, keys, progress
            )
    except StickError as error:
        raise UnwrittenError(error, report) from error


# Disputes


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
            raise InvalidInputError(f"the ID {person_id!r} is not disputed")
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
            raise InvalidInputError("nothing of that kind waits under this ID: see 'sigedge disputes'")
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
            raise InvalidInputError("the records differ in their name, note or hand: choose the main one")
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
            raise InvalidInputError(f"the ID {new_id!r} is taken")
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
