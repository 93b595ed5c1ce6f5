"""Start a fleet, join one, and admit its devices."""

from contextlib import suppress
from dataclasses import dataclass

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from sigedge.casebase import CaseBase
from sigedge.cases import erasing
from sigedge.store import events, identity
from sigedge.store.changes import Changes
from sigedge.store.locks import between_syncs
from sigedge.sync import codes, freshness, membership, merging, requests
from sigedge.sync.bundle import Bundle
from sigedge.sync.errors import FleetError, RefusedError
from sigedge.sync.membership import Keys
from sigedge.sync.requests import Request
from sigedge.sync.roll import Roll
from sigedge.sync.sticks import Stick
from sigedge.sync.survey import SUFFIX
from sigedge.text import clean_name

_IN_A_FLEET = "this device is already in a fleet: sync it, or use 'sigedge fleet leave' first"
_ASK_AGAIN = "use 'sigedge fleet join' here and 'sigedge fleet approve' on the admin's device"


@dataclass(frozen=True)
class Welcome:
    """A fleet that has admitted this device, which has yet to trust it."""

    roll: Roll
    code: str


def create(base: CaseBase, name: str | None = None) -> None:
    with base.changing() as changes:
        if membership.roll(changes.db):
            raise FleetError(_IN_A_FLEET)
        authority = Ed25519PrivateKey.generate()
        fleet = identity.public_hex(authority)
        changes.db.execute("INSERT INTO fleet VALUES (?, ?)", [fleet, authority.private_bytes_raw()])
        changes.record(fleet, events.FleetCreated())
        _name(changes, standing(changes)[0].device, name)


def join(base: CaseBase, stick: Stick, name: str | None = None) -> str:
    """Put a request on the stick, and return the code that the admin's device will show for it."""
    with base.changing() as changes:
        keys, roll = membership.keys(changes.db), membership.roll(changes.db)
        if roll and (keys.device in roll.members or membership.authority(changes.db)):
            raise FleetError(_IN_A_FLEET)
        _name(changes, keys.device, name)
        asking = membership.introduction(changes.db)
    with stick.failures_explained():
        requests.write(stick, keys, asking)
    return codes.of(keys.device)


def waiting(base: CaseBase, stick: Stick) -> tuple[list[Request], dict[str, str]]:
    """The requests on a stick, and the causes, by file name, of any that cannot be read."""
    with base.changing() as changes:
        _, roll = as_admin(changes)
    found, refused = [], {}
    with stick.failures_explained():
        for path in stick.files(requests.SUFFIX):
            try:
                found.append(Request.at(path))
            except RefusedError as error:
                refused[path.name] = str(error)
    return [request for request in found if request.asking.device not in roll.revocations], refused


def approve(base: CaseBase, request: Request) -> str:
    """Returns the code that the new device will show. A sync then tells it, and gives it the case base."""
    device = request.asking.device
    with between_syncs(base.home), base.changing() as changes:
        authority, roll = as_admin(changes)
        if device not in roll.admissions:
            merging.adopt(changes, roll.admitting(authority, request.asking))
            changes.record(device, events.DeviceApproved())
    return codes.of(roll.fleet, device)


def welcome(base: CaseBase, stick: Stick) -> Welcome | None:
    """None where this device is in a fleet already, under the identity that it has now."""
    with base.reading() as db:
        if (known := membership.roll(db)) and not freshness.needs_approval(db):
            return None
        device = identity.peek(db) or ""
    admitting = [roll for roll in _rolls_on(stick, known) if device in roll.members]
    if len(admitting) > 1:
        raise FleetError(
            "more than one fleet has approved this device: have it approved again on a blank stick"
        )
    if not admitting:
        standing = "has a new identity" if known else "is not in a fleet"
        raise FleetError(f"this device {standing}, and the stick holds no approval of it: {_ASK_AGAIN}")
    return Welcome(admitting[0], codes.of(admitting[0].fleet, device))


def trust(base: CaseBase, welcomed: Welcome) -> None:
    with between_syncs(base.home), base.changing() as changes:
        known = membership.roll(changes.db) or welcomed.roll
        if known.fleet != welcomed.roll.fleet:
            raise FleetError(_IN_A_FLEET)
        merging.adopt(changes, known.joined(welcomed.roll.signatures))
        changes.record(known.fleet, events.FleetJoined())
    erasing.finish_if_interrupted(base.store)


def standing(changes: Changes) -> tuple[Keys, Roll]:
    """The admin's device admits itself: when it starts the fleet, and when it has been restored."""
    if not (roll := membership.roll(changes.db)):
        raise FleetError("this device is not in a fleet: see 'sigedge fleet create' and 'sigedge fleet join'")
    keys, authority = membership.keys(changes.db), membership.authority(changes.db)
    if authority and keys.device not in roll.admissions:
        roll = roll.admitting(authority, membership.introduction(changes.db))
        merging.adopt(changes, roll)
        changes.record(keys.device, events.DeviceApproved())
        _name(changes, keys.device, None)
    return keys, roll


def require_member(roll: Roll, device: str) -> None:
    if device in roll.revocations:
        raise FleetError(f"this device has been revoked: to come back, {_ASK_AGAIN}")
    if device not in roll.members:
        raise FleetError(
            "this device was restored, cloned or revoked, and its new identity needs approval: " + _ASK_AGAIN
        )


def as_admin(changes: Changes) -> tuple[Ed25519PrivateKey, Roll]:
    keys, roll = standing(changes)
    if not (authority := membership.authority(changes.db)):
        raise FleetError("only the admin's device, which started the fleet, can do that")
    require_member(roll, keys.device)
    return authority, roll


def _rolls_on(stick: Stick, known: Roll | None) -> list[Roll]:
    """Of every fleet, unless this device is in one."""
    rolls: dict[str, Roll] = {}
    with stick.failures_explained():
        for path in stick.files(SUFFIX):
            with suppress(RefusedError, OSError):
                bundle = Bundle.at(path)
                rolls[bundle.fleet] = rolls.get(bundle.fleet, Roll(bundle.fleet, {})).joined(bundle.roll)
    return [roll for roll in rolls.values() if not known or roll.fleet == known.fleet]


def _name(changes: Changes, device: str, name: str | None) -> None:
    """By default it keeps the name that it had, under any identity."""
    query = "SELECT name FROM identities JOIN device_names ON subject = device ORDER BY number DESC"
    [had] = changes.db.execute(query).fetchone() or [None]
    if name := clean_name(name) or had:
        changes.record(device, events.DeviceNamed(name=name))
