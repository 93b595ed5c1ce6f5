"""A seat or a mandate names an ID. It must not pass to somebody else who comes to have that ID."""

from sqlite_utils import Database

from sigedge.store import aliases, erasure, events, records
from sigedge.store.changes import Changes

# The places on accounts that were made for a person, or that waited on the device which enrolled them.
_NEVER_SUSPENDED = """
    WITH theirs AS (
        SELECT event FROM listings WHERE holder = ?1
        UNION
        SELECT listings.event FROM events AS added CROSS JOIN personal ON personal.event = added.position
        CROSS JOIN listings ON person_id = json_extract(content, '$.person_id') AND +holder IS NULL
        CROSS JOIN events AS listed ON listed.position = listings.event
        WHERE added.subject = ?1 AND +added.kind = ?3
        AND listed.device = added.device AND listed.counter < added.counter
    )
    SELECT key, person_id FROM theirs CROSS JOIN events ON event = position
    CROSS JOIN signatories ON key = subject
    WHERE NOT EXISTS (SELECT 1 FROM accepted_events WHERE subject = key AND +kind = ?2)
"""


def made_here_for(db: Database, person: str) -> set[str]:
    """This device's listings of a person's ID, less those made for somebody else who has it too."""
    person_id = records.person(db, person).person_id
    others = set(records.keys_of(db, person_id)) - {person}
    query = """
        SELECT subject, holder FROM listings CROSS JOIN events ON event = position
        WHERE person_id = ? AND +device IN (SELECT device FROM identities)
    """
    found = db.execute(query, [person_id]).fetchall()
    return {listing for listing, holder in found if not holder or aliases.resolve(db, holder) not in others}


def of_the_erased(db: Database) -> set[str]:
    """Lists stay with an ID, so one who was given another ID takes none with them."""
    query = """
        SELECT events.subject, holder FROM erased CROSS JOIN listings ON holder = erased.subject
        CROSS JOIN events ON event = position
    """
    found, renumbered = db.execute(query).fetchall(), _renumbered(db)
    return {listing for listing, holder in found if holder not in renumbered}


def suspend_strays(changes: Changes) -> int:
    """Suspend, once, each signatory who was listed under an ID that is no longer theirs. Returns how many.

    Only a supervisor can tell whether the account meant them, or whoever has the ID now.
    """
    db, strays = changes.db, set()
    for holder in _renumbered(db).union(erasure.set_aside_people(db)):
        for place, person_id in db.execute(
            _NEVER_SUSPENDED, [holder, events.SignatorySuspended.kind, events.PersonAdded.kind]
        ).fetchall():
            if aliases.resolve(db, holder) not in records.keys_of(db, person_id):
                strays.add(place)
    for place in sorted(strays):
        changes.record(place, events.SignatorySuspended(suspended=True))
    return len(strays)


def _renumbered(db: Database) -> set[str]:
    found = db.execute(
        "SELECT subject FROM accepted_events WHERE kind = ?", [events.PersonRenumbered.kind]
    ).fetchall()
    return {key for (person,) in found for key in aliases.group(db, person)}
