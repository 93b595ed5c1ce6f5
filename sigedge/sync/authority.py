"""The fleet's authority moves: it is handed to another device, or replaced where it is lost or stolen.

Handing over keeps the key, so every device follows unasked. A thief may hold that key, so it cannot vouch for
its replacement: on each device, an admin types the new one's code.
"""

from contextlib import suppress

import pyrage
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from sqlite_utils import Database

from sigedge.store import events, identity, log, policy
from sigedge.store.changes import Changes
from sigedge.sync import erasures, membership, merging, standing
from sigedge.sync.membership import DeviceKeys, Fleet


def offer(changes: Changes, key: Ed25519PrivateKey, fleet: Fleet, heir: str) -> None:
    """This device keeps the key until it hears that the heir has it, so a lost stick loses nothing."""
    _withdraw_offers(changes)
    recipient = pyrage.x25519.Recipient.from_str(fleet.members[heir])
    sealed = pyrage.encrypt(key.private_bytes_raw(), [recipient]).hex()
    changes.record(log.new_key(), events.AuthorityOffered(heir=heir, sealed=sealed))


def take_any_offer(changes: Changes, keys: DeviceKeys, fleet: Fleet) -> Fleet:
    """Returns the fleet as it then is."""
    for device, sealed in changes.db.execute("SELECT heir, sealed FROM authority_offers").fetchall():
        if device in keys.secrets and (key := _opened(sealed, keys.secrets[device], fleet)):
            changes.db.execute("UPDATE fleet SET authority = ?", [key.private_bytes_raw()])
            fleet = fleet.kept_by(key, keys.device)
            merging.adopt(changes, fleet)
            changes.record(fleet.id, events.AuthorityTaken())
            _withdraw_offers(changes)
            break
    return fleet


def revoke(changes: Changes, device: str, last: int) -> None:
    key, fleet = standing.as_admin(changes)
    found = log.of_chain(changes.db, device, last - 1, last)
    last_hash = next((entry.event.hash() for _position, entry in found), None)
    merging.adopt(changes, fleet.revoking(key, device, last, last_hash))
    changes.record(device, events.DeviceRevoked(last=last))
    erasures.suspend_misplaced(changes)


def was_held_by(db: Database, fleet: Fleet, device: str) -> bool:
    kinds = (events.FleetCreated.kind, events.AuthorityTaken.kind, events.AuthorityReplaced.kind)
    holders = db.execute(
        "SELECT device FROM events WHERE subject = ? AND +kind IN (?, ?, ?)", [fleet.id, *kinds]
    )
    return not {device, *fleet.admissions[device]["was"]}.isdisjoint(each for (each,) in holders)


def replace(changes: Changes, fleet: Fleet, device: str) -> None:
    """A new key says again all that the old one is known here to have said."""
    key = Ed25519PrivateKey.generate()
    new = fleet.restated(key, policy.warrants(changes.db)).kept_by(key, device)
    _switch(changes, new, key)
    changes.record(new.id, events.AuthorityReplaced())
    _withdraw_offers(changes)


def accept(changes: Changes, new: Fleet) -> None:
    _switch(changes, new, None)
    changes.record(new.id, events.AuthorityAccepted())


def _switch(changes: Changes, new: Fleet, key: Ed25519PrivateKey | None) -> None:
    """The work of a device that only the old authority has admitted is set aside, until it joins again."""
    db = changes.db
    old, own = membership.fleet_of(db), membership.own_identities(db)
    unknown = old.limits.keys() - new.limits.keys() - own if old else set()
    db.execute("DELETE FROM roll")
    db.execute("UPDATE fleet SET id = ?, authority = ?", [new.id, key and key.private_bytes_raw()])
    merging.adopt(changes, new, disowned=unknown)


def _withdraw_offers(changes: Changes) -> None:
    for (key,) in changes.db.execute("SELECT key FROM authority_offers").fetchall():
        changes.erase_secret(key)


def _opened(sealed: str, secret: pyrage.x25519.Identity, fleet: Fleet) -> Ed25519PrivateKey | None:
    with suppress(pyrage.DecryptError, ValueError):
        key = Ed25519PrivateKey.from_private_bytes(pyrage.decrypt(bytes.fromhex(sealed), [secret]))
        return key if identity.public_hex(key) == fleet.id else None
    return None
