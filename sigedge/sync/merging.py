"""Add other devices' events to the log, and bring the tables into line with the union."""

import sqlite3
from collections import defaultdict
from collections.abc import Collection, Sequence

from sigedge.cases import rebuilding
from sigedge.language import _
from sigedge.store import aliases, clock, erasure, events, identity, log, mending, projection
from sigedge.store.changes import Changes
from sigedge.store.log import Entry
from sigedge.sync import disputes, erased_ids, erasures, membership
from sigedge.sync.bundles import BundledEvent
from sigedge.sync.membership import Fleet
from sigedge.sync.sticks import RefusedFileError

_SHAPING_A_CASE = (
    events.PersonAdded.kind,
    events.SpecimenAdded.kind,
    events.SpecimenStatusChanged.kind,
    events.SignatureLearned.kind,
    events.SignatureWithdrawn.kind,
)


def take_in(changes: Changes, items: Sequence[BundledEvent], fleet: Fleet) -> None:
    """The items carry on one chain from where this device's copy of it ends."""
    try:
        _take_in(changes, items, fleet)
    except (sqlite3.IntegrityError, sqlite3.ProgrammingError, OverflowError, AttributeError) as error:
        raise RefusedFileError(
            _("one of its entries cannot be stored on this device (%(error)s)", error=error)
        ) from error


def _take_in(changes: Changes, items: Sequence[BundledEvent], fleet: Fleet) -> None:
    db, accepted = changes.db, defaultdict(list)
    for item in items:
        entry, event = item.entry, item.entry.event
        if projection.is_erased(db, event.subject):
            entry = entry._replace(salt=None, personal=None)
        position = log.insert(db, entry, item.file)
        if item.lacks_picture:
            mending.ask_the_fleet(db, [position])
        if not fleet.sets_aside(event.device, event.counter):
            accepted[event.subject].append((position, entry))
    for subject, arrivals in accepted.items():
        projection.follow(db, subject, arrivals)
    _act_on(changes, [entry for arrivals in accepted.values() for _, entry in arrivals])
    now = clock.now().isoformat(timespec="seconds")
    db.execute("REPLACE INTO arrivals VALUES (?, ?)", [items[0].entry.event.device, now])


def adopt(changes: Changes, fleet: Fleet, disowned: Collection[str] = ()) -> None:
    """Keep a fleet's statements, and set aside, or take back, the events that they move across a limit.

    `disowned` are chains that no longer belong in the fleet at all.
    """
    db = changes.db
    membership.keep(db, fleet)
    if identity.peek(db) in fleet.revocations:
        membership.resign(db)
    before = dict(db.execute("SELECT device, accepted_until FROM chains"))
    moved: list[Entry] = []
    for device, limit in (fleet.limits | dict.fromkeys(disowned, 0)).items():
        if limit != before.get(device):
            query = "INSERT INTO chains (device, accepted_until) VALUES (?1, ?2)"
            db.execute(f"{query} ON CONFLICT DO UPDATE SET accepted_until = ?2", [device, limit])
            start = min(each for each in (limit, before.get(device)) if each is not None)
            moved += [entry for _, entry in log.of_chain(db, device, start)]
    settlings = [entry for entry in moved if entry.event.kind in disputes.KINDS]
    named = {entry.event.subject for entry in moved}.union(*map(disputes.named_in, settlings))
    subjects = {key for subject in named for key in aliases.group(db, subject)}
    if settlings:
        disputes.relink(db, subjects)
    for subject in subjects:
        projection.replay(db, subject)
        rebuilding.put_off(db, subject)
    erased = {key for each in subjects if projection.is_erased(db, each) for key in aliases.group(db, each)}
    for subject in erased:
        erasure.forget(db, subject)
    changes.announce_erasures(erased)
    kept = (entry for entry in moved if entry.event.device not in disowned)
    _act_on(
        changes, [entry for entry in kept if not fleet.sets_aside(entry.event.device, entry.event.counter)]
    )


def _act_on(changes: Changes, entries: Sequence[Entry]) -> None:
    """What accepted events do beyond their own subject's rows."""
    db, specimens, forgotten = changes.db, [], set()
    for entry in entries:
        kind, subject = entry.event.kind, entry.event.subject
        # A member blanks an event only for an erasure, which may be in a bundle that never comes.
        if entry.is_blanked or kind in erasure.KINDS:
            forgotten |= erasures.forget(changes, subject)
        if kind in erasure.KINDS:
            specimens += (keys := entry.fields().get("specimens", []))
            erasure.forget_specimens(db, keys)
        elif kind in disputes.KINDS:
            forgotten |= disputes.follow(changes, entry)
        elif kind == events.SpecimenAdded.kind:
            specimens.append(entry.fields()["specimen"])
    for twin in erasures.twins(db, specimens):
        forgotten |= erasures.forget(changes, twin)
    changes.announce_erasures(forgotten)
    erased_ids.find(changes, entries)
    for subject in {entry.event.subject for entry in entries if entry.event.kind in _SHAPING_A_CASE}:
        rebuilding.put_off(db, subject)
