"""The devices of the fleet, and how up to date this one's copy of each is."""

import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from enum import StrEnum

from sqlite_utils import Database

from sigedge.store import aliases, clock, events, identity, log, policy, records, registry
from sigedge.sync import erasures, membership, own_accounts, upgrades
from sigedge.sync.membership import Fleet, code_of
from sigedge.sync.wording import named
from sigedge.topics import Topic

LONGEST_UNHEARD, LONGEST_WITHOUT_BACKUP = timedelta(days=7), timedelta(days=30)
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


class NextStep(StrEnum):
    SET_UP = "set_up"
    FIRST_SYNC = "first_sync"
    ACCEPT_AUTHORITY = "accept_authority"
    TAKE_AUTHORITY = "take_authority"
    REVOKE = "revoke"
    TELL_OF_LEAVERS = "tell_of_leavers"
    REMOVE_LEAVERS = "remove_leavers"
    MEND = "mend"
    SYNC = "sync"
    UPGRADE = "upgrade"
    BACK_UP = "back_up"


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
    is_admins: bool = False
    version: str | None = None  # at its last sync
    predates_policy: bool = False
    last_sync: datetime | None = None  # this and the next are by its own clock
    last_backup: datetime | None = None  # that left it
    faults: list[str] | None = None  # the doctor's topics. None until its daily round has said.
    warnings: list[str] = field(default_factory=list)
    unheard_leavers: list[str] = field(default_factory=list)  # whose removal it is not known to have had
    own_leavers: list[str] = field(default_factory=list)  # who still have an account of its own
    next_steps: list[NextStep] = field(default_factory=list)


@dataclass(frozen=True)
class LimitChange:
    """What follows here from naming a device's last accepted event."""

    sets_aside: bool  # or else it accepts some that were set aside
    count: int  # of events
    enrolled: list[str]  # whose enrolment is among them
    edited: list[str]  # others, whose records they change
    erased: list[str]  # whom accepting them erases for good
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
    news = _News(db, fleet)
    found, is_admins = [], policy.authority(db) is not None
    for device, standing in standings.items():
        held, limit, successor = heads.get(device, 0), fleet.limits.get(device), fleet.successors.get(device)
        described = Device(
            code=code_of(device),
            name=names.get(device),
            standing=standing,
            is_this=device == this,
            successor=successor and code_of(successor),
            answer=code_of(fleet.id, device)
            if is_admins and device in fleet.members.keys() - news.by_stick and not held
            else None,
            held=held,
            lacking=max([held, *(holds.get(device, 0) for holds in holdings)]) - held,
            set_aside=0 if limit is None else max(0, held - limit),
            last_event=_time(times.get(device)),
            arrived=_time(arrivals.get(device)),
        )
        found.append(news.added_to(described, device))
    return sorted(found, key=lambda each: (not each.is_this, each.standing, each.name or each.code))


class _News:
    """What the log tells of each device's state."""

    def __init__(self, db: Database, fleet: Fleet) -> None:
        self._fleet, self._admins = fleet, membership.admins_device(db, fleet)
        self._syncs = {row[0]: row[1:] for row in db.execute("SELECT subject, time, version FROM holdings")}
        self._health = {
            row[0]: row[1:] for row in db.execute("SELECT subject, faults, warnings FROM device_health")
        }
        self._leavers, self._own_leavers = policy.leavers(db).values(), own_accounts.of_leavers(db, fleet)
        self._holdings = membership.known_heads(db)
        self._heirs = {heir for (heir,) in db.execute("SELECT heir FROM authority_offers")}
        self.by_stick = membership.admitted_by_stick(db)
        query = """
            SELECT device, time FROM accepted_events WHERE kind = ?
            AND NOT instr(detail, '"left_device":false') ORDER BY rank
        """
        made = db.execute(query, [events.BackupMade.kind])
        self._backups = {fleet.latest_identity(device): time for device, time in made}
        under_it = db.execute("SELECT device FROM events WHERE subject = ?", [fleet.id])
        self._following = {fleet.latest_identity(device) for (device,) in under_it}
        versions = (self._syncs.get(each, (None, None))[1] or "" for each in fleet.members)
        self._newest = max(map(upgrades.order, (upgrades.running_version(), *versions)))

    def added_to(self, known: Device, device: str) -> Device:
        time, version = self._syncs.get(device, (None, None))
        version = upgrades.running_version() if known.is_this else version
        faults, warnings = map(json.loads, self._health.get(device, ("null", "[]")))
        known = replace(
            known,
            is_admins=device == self._admins,
            version=version or (time and upgrades.FIRST_RELEASE),
            predates_policy=bool(time) and not version,
            last_sync=_time(time),
            last_backup=_time(self._backups.get(device)),
            faults=faults,
            warnings=warnings,
            unheard_leavers=self._unheard_leavers(device) if version and not known.is_this else [],
            own_leavers=self._own_leavers.get(device, []),
        )
        return replace(known, next_steps=self._next_steps(known, device, version))

    def _unheard_leavers(self, device: str) -> list[str]:
        holds = self._holdings.get(device, {})
        return [
            each.name
            for each in self._leavers
            if each.device != device and holds.get(each.device, 0) < each.counter
        ]

    def _next_steps(self, known: Device, device: str, version: str | None) -> list[NextStep]:
        if known.standing != DeviceState.MEMBER:
            return []
        if known.successor:
            return [NextStep.REVOKE]
        if not known.held:
            return [NextStep.SET_UP if device in self.by_stick else NextStep.FIRST_SYNC]
        heard = known.last_sync if known.is_this else known.arrived
        due = {
            NextStep.ACCEPT_AUTHORITY: self._fleet.replaced and device not in self._following,
            NextStep.TAKE_AUTHORITY: device in self._heirs,
            NextStep.TELL_OF_LEAVERS: known.unheard_leavers,
            NextStep.REMOVE_LEAVERS: known.own_leavers,
            NextStep.MEND: known.faults,
            NextStep.SYNC: known.lacking or _is_older(heard, LONGEST_UNHEARD),
            NextStep.UPGRADE: known.version and upgrades.order(version or "") < self._newest,
            NextStep.BACK_UP: known.is_admins and _is_older(known.last_backup, LONGEST_WITHOUT_BACKUP),
        }
        return [step for step, is_due in due.items() if is_due]


def _is_older(time: datetime | None, span: timedelta) -> bool:
    return time is None or clock.now() - time > span


def needs_approval(db: Database) -> bool:
    """It is in a fleet under an identity that it no longer has. The admin's device approves itself."""
    fleet = membership.fleet_of(db)
    return fleet is not None and identity.peek(db) not in fleet.members and not policy.authority(db)


def last_sync(db: Database) -> datetime | None:
    query = "SELECT time FROM identities JOIN holdings ON subject = device ORDER BY number DESC"
    row = db.execute(query).fetchone()
    return _time(row and row[0])


def name_of(db: Database, device: str) -> str:
    row = db.execute("SELECT name FROM device_names WHERE subject = ?", [device]).fetchone()
    return f"{row[0]} ({code_of(device)})" if row else code_of(device)


def names_of(db: Database, devices: Iterable[str]) -> list[str]:
    return sorted(name_of(db, each) for each in devices)


def ignoring_policy(db: Database) -> list[str]:
    """The names of the members that last synced on a release without the fleet's accounts and settings."""
    unversioned = {device for (device,) in db.execute("SELECT subject FROM holdings WHERE version IS NULL")}
    return names_of(db, unversioned & others_in_use(db))


def some_may_ignore_policy(db: Database) -> bool:
    """A member that has yet to sync may run any release, unless a set-up stick brought it in."""
    versioned = {device for (device,) in db.execute("SELECT subject FROM holdings WHERE version NOT NULL")}
    return bool(others_in_use(db) - versioned - membership.admitted_by_stick(db))


def others_in_use(db: Database) -> set[str]:
    fleet = membership.fleet_of(db)
    return fleet.members.keys() - fleet.successors.keys() - {identity.peek(db)} if fleet else set()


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
    others = others_in_use(db)
    return fleet.successors.get(device) == this and any(this not in known.get(each, {}) for each in others)


def limit_change(db: Database, device: str, last: int) -> LimitChange:
    query = "SELECT min(counter, coalesce(accepted_until, counter)) FROM chains WHERE device = ?"
    [now] = db.execute(query, [device]).fetchone() or [0]
    count, added, edited, by_topic = 0, dict[str, str](), set[str](), Counter[Topic]()
    erased = set[str]()
    for _, entry in log.of_chain(db, device, min(now, last), max(now, last)):
        count, kind, subject = count + 1, entry.event.kind, entry.event.subject
        by_topic.update(registry.topics_of(kind)[:1])
        erased |= erasures.people_erased_by(db, entry) if last > now else set()
        if kind == events.PersonAdded.kind and not entry.is_blanked and not aliases.group(db, subject)[1:]:
            added[subject] = named(entry.fields()["person_id"], entry.fields().get("name"))
        elif kind in _SHAPING_A_RECORD:
            edited.add(aliases.resolve(db, subject))
    changed = _named(db, edited - added.keys() - erased)
    return LimitChange(last < now, count, sorted(added.values()), changed, _named(db, erased), by_topic)


def _named(db: Database, keys: set[str]) -> list[str]:
    people = (records.person(db, key) for key in keys if records.exists(db, key))
    return sorted(named(each.person_id, each.name) for each in people)


def _time(text: str | None) -> datetime | None:
    return datetime.fromisoformat(text) if text else None
