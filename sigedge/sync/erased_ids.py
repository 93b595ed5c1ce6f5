"""What a device recorded under an ID before it heard that another had erased that ID.

It may be the erased person's, or somebody else's, so the ID is disputed until an admin erases or keeps it.
Each erasure logs a hash of its ID for this. An ID can be guessed from its hash, so that goes too in time.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import timedelta

from sqlite_utils import Database

from sigedge.cases import erasing
from sigedge.store import aliases, clock, erasure, events, identity, log, projection, records, registry
from sigedge.store.changes import Changes
from sigedge.store.log import Entry
from sigedge.sync import devices, erasures, membership
from sigedge.sync.membership import Fleet
from sigedge.topics import Topic

KEPT_FOR = timedelta(days=90)  # at least, for a device that is yet to join or is restored
_GIVING_AN_ID = (events.PersonAdded.kind, events.PersonRenumbered.kind)


@dataclass(frozen=True)
class ErasedIdUse:
    """All that one device made under the ID."""

    code: str
    device: str  # its name
    subjects: list[str] = field(default_factory=list)
    names: list[str | None] = field(default_factory=list)  # of the records among them
    listings: Counter[Topic] = field(default_factory=Counter)  # the rest


def find(changes: Changes, arrived: Sequence[Entry]) -> None:
    """Among entries that have just gone in and, where an erasure is one of them, all that it had not seen."""
    db = changes.db
    if not (fleet := membership.fleet_of(db)) or not db.execute("SELECT 1 FROM erased_ids").fetchone():
        return
    new = defaultdict(list)
    for entry in arrived:
        if entry.event.kind == events.IdErased.kind and not entry.is_blanked:
            new[entry.event.device].append(entry.event.counter)
    unseen = [entry for device, counters in new.items() for entry in _meanwhile(db, fleet, device, counters)]
    for entry in (*arrived, *unseen):
        if person_id := _id_given_by(db, entry):
            for key in _erasures_unknown_to(db, fleet, entry.event, person_id):
                event = entry.event
                found = events.FoundUnderErasedId(erasure=key, chain=event.device, counter=event.counter)
                Changes(db, "erasure").record(event.subject, found)


def uses_of(db: Database, person_id: str) -> list[ErasedIdUse]:
    """Those that wait for an admin, one for each device."""
    query = """
        SELECT chain, found.subject, min(kind) FROM erased_id_disputes AS found
        CROSS JOIN events USING (position) WHERE person_id = ? COLLATE NOCASE GROUP BY 1, 2
    """
    uses: dict[str, ErasedIdUse] = {}
    for chain, subject, kind in db.execute(query, [person_id]).fetchall():
        use = uses.setdefault(chain, ErasedIdUse(membership.code_of(chain), devices.name_of(db, chain)))
        use.subjects.append(subject)
        if records.exists(db, subject):
            use.names.append(records.person(db, subject).name)
        else:
            use.listings.update(registry.topics_of(kind)[:1])
    return list(uses.values())


def id_of(db: Database, subject: str) -> str | None:
    row = db.execute("SELECT person_id FROM erased_id_disputes WHERE subject = ?", [subject]).fetchone()
    return row[0] if row else None


def keep(changes: Changes, subjects: Sequence[str]) -> None:
    query = "SELECT erasure FROM erased_id_disputes WHERE subject = ?"
    for subject in subjects:
        for (key,) in changes.db.execute(query, [subject]).fetchall():
            changes.record(subject, events.KeptUnderErasedId(erasure=key))


def erase(changes: Changes, subjects: Sequence[str]) -> None:
    """Only these, so that a new holder of the ID stays. Follow the transaction with `erasing.finish`."""
    db = changes.db
    erasing.remove_from_remarks(changes, [key for each in subjects for key in aliases.group(db, each)])
    for subject in subjects:
        is_listing = not records.exists(db, subject)
        changes.erase(subject, is_listing=is_listing, specimens=records.unshared_specimens(db, subject))
    erasures.forget_leftovers(changes)


def forget_old(changes: Changes) -> None:
    """Those that every member has heard of, so that all that it made before has been looked at here."""
    db, fleet = changes.db, membership.fleet_of(changes.db)
    if clock.doubt(db):
        return
    others = fleet.members.keys() - fleet.successors.keys() - {identity.peek(db)} if fleet else set()
    known, oldest = membership.known_heads(db), (clock.now() - KEPT_FOR).isoformat(timespec="seconds")
    query = "SELECT key, device, counter FROM erased_ids CROSS JOIN events ON position = event WHERE time < ?"
    for key, device, counter in db.execute(query, [oldest]).fetchall():
        if all(known.get(other, {}).get(device, 0) >= counter for other in others - {device}):
            changes.record(key, events.ListingErased(id_hash=True))
            erasure.forget(db, key)


def _id_given_by(db: Database, entry: Entry) -> str | None:
    """Unless its subject has since been given another, or erased."""
    event, person_id = entry.event, entry.fields().get("person_id")
    if not isinstance(person_id, str) or projection.is_erased(db, event.subject):
        return None
    if event.kind in _GIVING_AN_ID:
        return person_id if aliases.resolve(db, event.subject) in records.keys_of(db, person_id) else None
    return person_id if log.is_listing(event.kind, entry.fields()) else None


def _erasures_unknown_to(db: Database, fleet: Fleet, event: log.Event, person_id: str) -> list[str]:
    """Those of the ID that had not seen the event either, and for which it has not been found already."""
    query = """
        SELECT key, device, counter FROM erased_ids CROSS JOIN events ON position = event WHERE tag = ?
        AND NOT EXISTS (SELECT 1 FROM found_under_erased_ids WHERE subject = ? AND erasure = key)
    """
    found = db.execute(query, [erasure.tag_of(person_id), aliases.resolve(db, event.subject)]).fetchall()
    return [
        key
        for key, device, counter in found
        if _seen_at(db, fleet, event.device, event.counter).get(device, 0) < counter
        and _seen_at(db, fleet, device, counter).get(event.device, 0) < event.counter
    ]


def _seen_at(db: Database, fleet: Fleet, device: str, counter: int) -> dict[str, int]:
    """The last counter of each chain that a device is known to have held when it made that event."""
    admission = fleet.admissions.get(device, {})
    chains = [(device, counter)] + [
        (former, admission["brings"].get(former, 0) + 1) for former in admission.get("was", ())
    ]
    query = """
        SELECT detail FROM events WHERE subject = ?1 AND +device = ?1 AND +kind = ?2 AND +counter < ?3
        ORDER BY position DESC
    """
    synced = (db.execute(query, [chain, events.SyncMade.kind, before]).fetchone() for chain, before in chains)
    holds: dict[str, int] = next((json.loads(row[0])["holds"] for row in synced if row), {})
    return {**holds, **{chain: before - 1 for chain, before in chains}}


def _meanwhile(db: Database, fleet: Fleet, device: str, counters: list[int]) -> Iterator[Entry]:
    """What other devices did that one had not seen by these events, until they had heard of them all."""
    seen = _seen_at(db, fleet, device, min(counters))
    for chain in membership.heads(db).keys() - {device}:
        for _, entry in log.of_chain(db, chain, seen.get(chain, 0)):
            is_sync = entry.event.kind == events.SyncMade.kind
            if fleet.sets_aside(chain, entry.event.counter) or (
                is_sync and entry.fields()["holds"].get(device, 0) >= max(counters)
            ):
                break
            if '"person_id":' in (entry.personal or ""):
                yield entry
