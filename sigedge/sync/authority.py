"""The fleet's authority moves: it is handed to another device, or replaced where it is lost or stolen.

Handing over keeps the key, so every device follows unasked. A thief may hold that key, so it cannot vouch for
its replacement: on each device, an admin types the new one's code.
"""

from contextlib import suppress

import pyrage
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from sqlite_utils import Database

from sigedge.errors import InvalidInputError
from sigedge.store import events, identity, log, policy, settings
from sigedge.store.changes import Changes
from sigedge.sync import erasures, membership, merging, standing
from sigedge.sync.membership import DeviceKeys, Fleet
from sigedge.text import folded


def offer(changes: Changes, key: Ed25519PrivateKey, fleet: Fleet, heir: str) -> None:
    """This device keeps the key until it hears that the heir has it, so a lost stick loses nothing."""
    serial = _next_serial(changes.db, fleet)
    _withdraw_offers(changes)
    recipient = pyrage.x25519.Recipient.from_str(fleet.members[heir])
    sealed = pyrage.encrypt(key.private_bytes_raw(), [recipient]).hex()
    changes.record(log.new_key(), events.AuthorityOffered(heir=heir, sealed=sealed, serial=serial))


def take_any_offer(changes: Changes, keys: DeviceKeys, fleet: Fleet) -> Fleet:
    """Returns the fleet as it then is. An offer on an old stick may have been overtaken by a later one."""
    query = "SELECT key, heir, sealed, serial FROM authority_offers ORDER BY serial"
    for offered, device, sealed, serial in changes.db.execute(query).fetchall():
        key = _opened(sealed, keys.secrets[device], fleet) if device in keys.secrets else None
        if key and serial > fleet.keeper_serial:
            changes.db.execute("UPDATE fleet SET authority = ?", [key.private_bytes_raw()])
            merging.adopt(changes, fleet := fleet.kept_by(key, keys.device, serial))
            changes.record(fleet.id, events.AuthorityTaken())
        if device in keys.secrets:
            changes.erase_secret(offered)
    return fleet


def revoke(changes: Changes, device: str, last: int) -> None:
    key, fleet = standing.as_admin(changes)
    found = log.of_chain(changes.db, device, last - 1, last)
    last_hash = next((entry.event.hash() for _position, entry in found), None)
    if changes.db.execute("SELECT 1 FROM authority_offers WHERE heir = ?", [device]).fetchone():
        # It may yet take the offer from a stick, which must not then leave the fleet with no admin's device.
        fleet = fleet.kept_by(key, membership.keys(changes.db).device, _next_serial(changes.db, fleet))
        _withdraw_offers(changes)
    merging.adopt(changes, fleet.revoking(key, device, last, last_hash))
    changes.record(device, events.DeviceRevoked(last=last))
    erasures.suspend_misplaced(changes)


def may_be_held_by(db: Database, fleet: Fleet, device: str) -> bool:
    """It has had the key, or has been offered it."""
    kinds = (events.FleetCreated.kind, events.AuthorityTaken.kind, events.AuthorityReplaced.kind)
    query = """
        SELECT device FROM events WHERE subject = ?1 AND +kind IN (?2, ?3, ?4)
        UNION SELECT json_extract(detail, '$.heir') FROM events WHERE kind = ?5
        AND rank > (SELECT min(rank) FROM events WHERE subject = ?1)
    """
    holders = db.execute(query, [fleet.id, *kinds, events.AuthorityOffered.kind])
    return not {device, *fleet.admissions[device]["was"]}.isdisjoint(each for (each,) in holders)


def replace(changes: Changes, fleet: Fleet, device: str, admin: str) -> None:
    """A new key says again all that the old one is known here to have said.

    The admin's own account is made afresh, since a thief may have had other devices erase the present one.
    """
    key, serial = identity.new_key(), _next_serial(changes.db, fleet)
    new = fleet.restated(key, policy.warrants(changes.db)).kept_by(key, device, serial)
    _switch(changes, new, key)
    changes.record(new.id, events.AuthorityReplaced())
    _withdraw_offers(changes)
    for row in policy.accounts(changes.db, folded(admin))[-1:]:
        changes.set_fleet_account(row["staff_name"], row["role"], row["password_hash"], "authority")


def accept(changes: Changes, new: Fleet) -> None:
    _switch(changes, new, None)
    changes.record(new.id, events.AuthorityAccepted())


def carry_over(changes: Changes, replaced: Database) -> None:
    """Into a backup that takes a case base's place: the authority has not gone back in time with it."""
    then, now = membership.fleet_of(changes.db), membership.fleet_of(replaced)
    if not (then and now):
        return
    key = policy.authority(replaced) if now.keeper in membership.own_identities(changes.db) else None
    if then.id in now.replaced:
        _switch(changes, now, key)
    elif then.id == now.id:
        if key:
            changes.db.execute("UPDATE fleet SET authority = ?", [key.private_bytes_raw()])
        membership.keep(changes.db, then.joined(now.signatures))


def _switch(changes: Changes, new: Fleet, key: Ed25519PrivateKey | None) -> None:
    """The work of a device that only the old authority has admitted is set aside, until it joins again."""
    db = changes.db
    old, own = membership.fleet_of(db), membership.own_identities(db)
    unknown = old.limits.keys() - new.limits.keys() - own if old else set()
    followed = policy.setting_names(db)
    db.execute("DELETE FROM roll")
    db.execute("UPDATE fleet SET id = ?, authority = ?", [new.id, key and key.private_bytes_raw()])
    merging.adopt(changes, new, disowned=unknown)
    _undo_settings(changes, followed)


def _undo_settings(changes: Changes, followed: dict[str, str]) -> None:
    """Those that only the old authority has set go back to what they were here before."""
    db = changes.db
    standing_now, shared = policy.setting_names(db), policy.settings(db)
    query = """
        SELECT json_extract(detail, '$.value') FROM events WHERE subject = ? AND +kind = ?
        AND +device IN (SELECT device FROM identities)
        AND position < (SELECT position FROM events WHERE subject = ?) ORDER BY position DESC
    """
    first_void = {name: key for key, name in reversed(followed.items()) if key not in standing_now}
    for name, key in sorted(first_void.items()):
        if setting := settings.BY_NAME.get(name):
            [own] = db.execute(query, [name, events.SettingChanged.kind, key]).fetchone() or [setting.default]
            if (value := shared.get(name, own)) != setting.text(db):
                with suppress(InvalidInputError):  # a later release may allow more
                    changes.set_setting(setting, value)


def _next_serial(db: Database, fleet: Fleet) -> int:
    offered: int = db.execute("SELECT coalesce(max(serial), 0) FROM authority_offers").fetchone()[0]
    return max(offered, fleet.keeper_serial) + 1


def _withdraw_offers(changes: Changes) -> None:
    for (key,) in changes.db.execute("SELECT key FROM authority_offers").fetchall():
        changes.erase_secret(key)


def _opened(sealed: str, secret: pyrage.x25519.Identity, fleet: Fleet) -> Ed25519PrivateKey | None:
    with suppress(pyrage.DecryptError, ValueError):
        key = Ed25519PrivateKey.from_private_bytes(pyrage.decrypt(bytes.fromhex(sealed), [secret]))
        return key if identity.public_hex(key) == fleet.id else None
    return None
