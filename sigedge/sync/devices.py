"""The devices of the fleet, and how up to date this one's copy of each is."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from sqlite_utils import Database

from sigedge.store import aliases, events, identity, log, records, registry
from sigedge.sync import membership
from sigedge.sync.membership import Fleet, code_of
from sigedge.sync.wording import named
from sigedge.topics import Topic

_SHAPING_A_RECORD = {
    each.kind
    for each in (
        events.PersonEdited,
        events.PersonMerged,
        events.PersonRenumbered,
        events.SpecimenAdded,
        events.SpecimenStatusChanged,
    )
}


class DeviceState(StrEnum):
    MEMBER = "member"
    REVOKED = "revoked"
    UNAPPROVED = "unapproved"


@dataclass(frozen=True)
class Device:
    code: str
    name: str | None
    standing: DeviceState
    is_this: bool
    successor: str | None  # the code that it went on under, after a restore or in another board
    answer: str | None  # on the admin's device, the code that its first sync must show
    held: int  # of its events
    lacking: int  # more that some other device is known to hold
    set_aside: int
    last_event: datetime | None  # by its own clock
    arrived: datetime | None  # when the latest reached this device, by this one's clock


@dataclass(frozen=True)
class LimitChange:
    """What follows here from naming a device's last accepted event."""

    sets_aside: bool  # or else it accepts some that were set aside
    count: int  # of events
    enrolled: list[str]  # whose enrolment is among them
    edited: list[str]  # others, whose records they change
    by_topic: Counter[Topic]


def listed(db: Database) -> list[Device]:
    """This device first. There are none until it is in a fleet."""
    if not (fleet := membership.fleet_of(db)):
        return []
    this, heads, holdings = identity.peek(db), membership.heads(db), membership.known_heads(db).values()
    names = dict(db.execute("SELECT subject, name FROM device_names"))
    arrivals = dict(db.execute("SELECT device, time FROM arrivals"))
    times = dict(db.execute("SELECT device, time FROM chains CROSS JOIN events USING (device, counter)"))
    standings = {
        **({this: DeviceState.UNAPPROVED if needs_approval(db) else DeviceState.MEMBER} if this else {}),
        **dict.fromkeys(fleet.members, DeviceState.MEMBER),
        **dict.fromkeys(fleet.revocations, DeviceState.REVOKED),
    }
    found, is_admins = [], membership.authority(db) is not None
    for device, standing in standings.items():
        held, limit, successor = heads.get(device, 0), fleet.limits.get(device), fleet.successors.get(device)
        described = Device(
            code=code_of(device),
            name=names.get(device),
            standing=standing,
            is_this=device == this,
            successor=successor and code_of(successor),
            answer=code_of(fleet.id, device) if is_admins and device in fleet.members and not held else None,
            held=held,
            lacking=max([held, *(holds.get(device, 0) for holds in holdings)]) - held,
            set_aside=0 if limit is None else max(0, held - limit),
            last_event=_time(times.get(device)),
            arrived=_time(arrivals.get(device)),
        )
        found.append(described)
    return sorted(found, key=lambda each: (not each.is_this, each.standing, each.name or each.code))


def needs_approval(db: Database) -> bool:
    """It is in a fleet under an identity that it no longer has. The admin's device approves itself."""
    fleet = membership.fleet_of(db)
    return fleet is not None and identity.peek(db) not in fleet.members and not membership.authority(db)


def last_sync(db: Database) -> datetime | None:
    query = "SELECT time FROM identities JOIN holdings ON subject = device ORDER BY number DESC"
    row = db.execute(query).fetchone()
    return _time(row and row[0])


def name_of(db: Database, device: str) -> str:
    row = db.execute("SELECT name FROM device_names WHERE subject = ?", [device]).fetchone()
    return f"{row[0]} ({code_of(device)})" if row else code_of(device)


def own_name(db: Database) -> str | None:
    """The latest that this device has had, under any identity."""
    query = "SELECT name FROM identities JOIN device_names ON subject = device ORDER BY number DESC"
    row = db.execute(query).fetchone()
    return row[0] if row else None


def may_lack_events_of(db: Database, fleet: Fleet, device: str) -> bool:
    """A restored device lacks all that it did after its backup, until the others have answered it."""
    this, known = identity.peek(db) or "", membership.known_heads(db)
    held = membership.heads(db).get(device, 0)
    if any(heads.get(device, 0) > held for heads in known.values()):
        return True
    others = fleet.members.keys() - fleet.successors.keys() - {this}
    return fleet.successors.get(device) == this and any(this not in known.get(each, {}) for each in others)


def limit_change(db: Database, device: str, last: int) -> LimitChange:
    query = "SELECT min(counter, coalesce(accepted_until, counter)) FROM chains WHERE device = ?"
    [now] = db.execute(query, [device]).fetchone() or [0]
    count, added, edited, by_topic = 0, dict[str, str](), set[str](), Counter[Topic]()
    for _, entry in log.of_chain(db, device, min(now, last), max(now, last)):
        count, kind, subject = count + 1, entry.event.kind, entry.event.subject
        by_topic.update(registry.topics_of(kind)[:1])
        if kind == events.PersonAdded.kind and not entry.is_blanked and not aliases.group(db, subject)[1:]:
            added[subject] = named(entry.fields()["person_id"], entry.fields().get("name"))
        elif kind in _SHAPING_A_RECORD:
            edited.add(aliases.resolve(db, subject))
    people = (records.person(db, key) for key in edited - added.keys() if records.exists(db, key))
    names = sorted(named(each.person_id, each.name) for each in people)
    return LimitChange(last < now, count, sorted(added.values()), names, by_topic)


def _time(text: str | None) -> datetime | None:
    return datetime.fromisoformat(text) if text else None
