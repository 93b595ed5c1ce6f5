"""What the audit trail tells of the other devices' own staff accounts, which the fleet cannot change."""

import json
from collections import defaultdict

from sqlite_utils import Database

from sigedge.roles import Role
from sigedge.store import events, identity
from sigedge.sync import devices, membership
from sigedge.text import folded

_KINDS = (events.StaffAdded.kind, events.RoleChanged.kind, events.StaffRemoved.kind)


def devices_with(db: Database, name: str) -> list[str]:
    return sorted(devices.name_of(db, each) for each, roles in _roles(db).items() if roles.get(folded(name)))


def devices_without_an_admin(db: Database) -> list[str]:
    """Among those where staff sign in."""
    found = _roles(db).items()
    return sorted(devices.name_of(db, each) for each, roles in found if Role.ADMIN not in roles.values())


def _roles(db: Database) -> dict[str, dict[str, str | None]]:
    """By member and name. A box from a set-up stick begins with none."""
    if not (fleet := membership.fleet_of(db)):
        return {}
    found = defaultdict[str, dict[str, str | None]](dict)
    query = "SELECT subject FROM accepted_events WHERE kind = ? AND json_extract(detail, '$.by_stick')"
    found.update(
        {fleet.latest_identity(each): {} for (each,) in db.execute(query, [events.DeviceApproved.kind])}
    )
    query = "SELECT device, subject, detail FROM accepted_events WHERE kind IN (?, ?, ?) ORDER BY rank"
    for device, name, detail in db.execute(query, _KINDS):
        found[fleet.latest_identity(device)][folded(name)] = json.loads(detail).get("role")
    return {
        each: roles for each, roles in found.items() if each in fleet.members and each != identity.peek(db)
    }
