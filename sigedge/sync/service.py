"""What an admin does with a fleet: start or join one, approve and revoke devices, sync, settle disputes."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from sqlite_utils import Database

from sigedge.casebase import CaseBase
from sigedge.cases import erasing, rebuilding, retaining
from sigedge.confirming import Shown, fingerprint, require_unchanged
from sigedge.errors import InvalidInputError, StaleError, UnknownPersonError
from sigedge.language import N_, _
from sigedge.progress import Progress, silently
from sigedge.roles import Permission, Staff
from sigedge.store import events, identity, log, records
from sigedge.store.changes import Changes
from sigedge.store.locks import between_syncs
from sigedge.sync import (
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
    sticks,
)
from sigedge.sync.bundles import Bundle
from sigedge.sync.devices import Device, LimitChange
from sigedge.sync.disputes import DisputedRecord, MergePlan
from sigedge.sync.erased_ids import ErasedIdUse
from sigedge.sync.incoming import StickContents, SyncReport
from sigedge.sync.membership import DeviceKeys, Fleet, FleetError, JoinRequest, code_of
from sigedge.sync.sticks import RefusedFileError, Stick, StickError
from sigedge.text import clean_id, clean_name

_IN_A_FLEET = "this device is already in a fleet: sync it, or use 'sigedge fleet leave' first"
_ASK_AGAIN = "use 'sigedge fleet join' here and 'sigedge fleet approve' on the admin's device"


# Starting, joining and leaving


@dataclass(frozen=True)
class FleetStatus:
    devices: list[Device]  # this one first, and none until it is in a fleet
    is_admins: bool
    must_join: bool


@dataclass(frozen=True)
class FleetApproval:
    """A fleet has admitted this device, which has yet to trust it."""

    fleet: Fleet
    code: str


def status(base: CaseBase, by: Staff) -> FleetStatus:
    by.require(Permission.SYNC)
    with base.reading() as db:
        listed = devices.listed(db)
        return FleetStatus(listed, bool(membership.authority(db)), devices.needs_approval(db) or not listed)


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
        if fleet and (keys.device in fleet.members or membership.authority(changes.db)):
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
        authority, fleet = _as_admin(changes)
        if request.device not in fleet.admissions:
            merging.adopt(changes, fleet.admitting(authority, request))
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
    admitting = [fleet for fleet in _fleets_on(stick, known) if device in fleet.members]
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
        membership.forget_fleet(changes.db)
        changes.record(fleet.id, events.FleetLeft())


def _keys_and_fleet(changes: Changes) -> tuple[DeviceKeys, Fleet]:
    """The admin's device admits itself: when it starts the fleet, and when it has been restored."""
    if not (fleet := membership.fleet_of(changes.db)):
        raise FleetError("this device is not in a fleet: see 'sigedge fleet create' and 'sigedge fleet join'")
    keys, authority = membership.keys(changes.db), membership.authority(changes.db)
    if authority and keys.device not in fleet.admissions:
        fleet = fleet.admitting(authority, membership.join_request(changes.db))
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
    if not (authority := membership.authority(changes.db)):
        raise FleetError("only the admin's device, which started the fleet, can do that")
    _require_member(fleet, keys.device)
    return authority, fleet


def _fleets_on(stick: Stick, known: Fleet | None) -> list[Fleet]:
    """Every one, unless this device is in one."""
    found: dict[str, Fleet] = {}
    with stick.failures_explained():
        for path in stick.files(bundles.SUFFIX):
            with suppress(RefusedFileError, OSError):
                bundle = Bundle.at(path)
                so_far = found.get(bundle.fleet, Fleet(bundle.fleet, {}))
                found[bundle.fleet] = so_far.joined(bundle.statements)
    return [fleet for fleet in found.values() if not known or fleet.id == known.id]


def _name(changes: Changes, device: str, name: str | None) -> None:
    if name := clean_name(name) or devices.own_name(changes.db):
        changes.record(device, events.DeviceNamed(name=name))


# Revoking


@dataclass(frozen=True)
class Revocation:
    device: str
    name: str
    last: int  # its last event that counts
    change: LimitChange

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
    authority, fleet = _as_admin(changes)
    found = log.of_chain(changes.db, device, last - 1, last)
    last_hash = next((entry.event.hash() for _position, entry in found), None)
    merging.adopt(changes, fleet.revoking(authority, device, last, last_hash))
    changes.record(device, events.DeviceRevoked(last=last))
    erasures.suspend_misplaced(changes)


def _revocation(changes: Changes, code: str, last: int | None) -> Revocation:
    db, fleet = changes.db, _as_admin(changes)[1]
    device = next((each for each in fleet.admissions if code_of(each) == membership.tidied_code(code)), None)
    if device is None:
        raise InvalidInputError(f"no device of this fleet has the code {code!r}: see 'sigedge fleet status'")
    if device == identity.peek(db):
        raise FleetError("the admin's device cannot revoke itself")
    last = _last_to_accept(db, fleet, device, last)
    return Revocation(device, devices.name_of(db, device), last, devices.limit_change(db, device, last))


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
            _mend(base, by, stick, contents, keys, report, progress)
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
    with base.reading() as db:
        revoked = contents.fleet.revocations.keys() - fleet.revocations.keys()
        names = sorted(devices.name_of(db, device) for device in revoked)
        limits = [
            devices.limit_change(db, each, its["last"]) for each, its in contents.fleet.revocations.items()
        ]
    removed = [person for each in limits if each.sets_aside for person in each.enrolled]
    return keys, contents, SyncReport(revoked=names, removed=removed, shown=contents.shown)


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
    report.refused |= contents.causes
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
        made = events.SyncMade(holds=holds, wants=wants) if wants else events.SyncMade(holds=holds)
        changes.record(keys.device, made)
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
