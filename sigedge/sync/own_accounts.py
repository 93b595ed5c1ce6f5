"""What the audit trail tells of each device's own staff accounts, which the fleet cannot change."""

import json
from collections import defaultdict
from typing import NamedTuple

from sqlite_utils import Database

from sigedge.roles import Role
from sigedge.store import events, identity, policy
from sigedge.sync import membership
from sigedge.sync.membership import Fleet
from sigedge.text import folded

_KINDS = (events.StaffAdded.kind, events.RoleChanged.kind, events.StaffRemoved.kind)


class OwnAccount(NamedTuple):
    role: str
    added: tuple[str, int]  # the chain and counter of that event


def devices_with(db: Database, name: str) -> list[str]:
    """Other than this one."""
    return [device for device, accounts in _of_the_others(db).items() if folded(name) in accounts]


def devices_without_an_admin(db: Database) -> list[str]:
    """Among the others where staff sign in."""
    found = _of_the_others(db).items()
    return [device for device, accounts in found if Role.ADMIN not in (a.role for a in accounts.values())]


def of_leavers(db: Database, fleet: Fleet) -> dict[str, list[str]]:
    """By device. One that was added by a device that knew of the removal is meant to be there."""
    leavers = policy.leavers(db)
    return {
        device: [
            removal.name
            for name, removal in leavers.items()
            if name in accounts and not _had_heard(db, *accounts[name].added, removal)
        ]
        for device, accounts in (_of_all(db, fleet) if leavers else {}).items()
    }


def _had_heard(db: Database, device: str, counter: int, removal: policy.FleetRemoval) -> bool:
    query = "SELECT detail FROM events WHERE device = ? AND counter < ? AND +kind = ? ORDER BY counter DESC"
    last_sync = db.execute(query, [device, counter, events.SyncMade.kind]).fetchone()
    held: dict[str, int] = (json.loads(last_sync[0])["holds"] if last_sync else {}) | {device: counter}
    return held.get(removal.device, 0) >= removal.counter


def _of_the_others(db: Database) -> dict[str, dict[str, OwnAccount]]:
    if not (fleet := membership.fleet_of(db)):
        return {}
    others = fleet.members.keys() - {identity.peek(db)}
    return {device: accounts for device, accounts in _of_all(db, fleet).items() if device in others}


def _of_all(db: Database, fleet: Fleet) -> dict[str, dict[str, OwnAccount]]:
    """By device and name. A box from a set-up stick begins with none."""
    found = defaultdict[str, dict[str, OwnAccount]](dict)
    found.update({fleet.latest_identity(each): {} for each in membership.admitted_by_stick(db)})
    query = "SELECT device, subject, detail, counter FROM accepted_events WHERE kind IN (?, ?, ?)"
    for device, name, detail, counter in db.execute(f"{query} ORDER BY rank", _KINDS):
        accounts = found[fleet.latest_identity(device)]
        earlier = accounts.pop(folded(name), None)
        if role := json.loads(detail).get("role"):
            accounts[folded(name)] = OwnAccount(role, earlier.added if earlier else (device, counter))
    return found
