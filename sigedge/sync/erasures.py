"""What another device's erasure takes with it here, and the seats and mandates that name an ID.

Those must not pass to somebody else who comes to have the ID.
"""

from collections.abc import Iterable

from sqlite_utils import Database

from sigedge.cases import erasing
from sigedge.store import aliases, erasure, events, learned, projection, records, remarks, shared_pictures
from sigedge.store.changes import Changes
from sigedge.store.log import Entry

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
    CROSS JOIN guarded_listings ON key = subject
    WHERE NOT EXISTS (SELECT 1 FROM accepted_events WHERE subject = key AND +kind = ?2)
"""


def forget(changes: Changes, subject: str) -> set[str]:
    """Returns the keys that are newly erased."""
    db, keys = changes.db, aliases.group(changes.db, subject)
    if projection.is_erased(db, subject):
        return set()
    theirs = set()
    if records.exists(db, keys[0]):
        theirs = _listings_made_here_for(db, keys[0]).union(erasure.listings_under_former_ids(db, keys[0]))
    erasing.remove_from_remarks(changes, [*keys, *theirs])
    for listing in theirs:
        changes.erase(listing, is_listing=True)
    erasing.erase_learned_pictures(changes, subject)
    erasure.forget(db, subject)
    return set(keys)


def people_erased_by(db: Database, entry: Entry) -> set[str]:
    """Their keys, were it to be accepted. With those who were enrolled here from the same files."""
    people = {aliases.resolve(db, entry.event.subject)} if entry.is_blanked else set()
    if entry.event.kind == events.PersonErased.kind:
        people.add(aliases.resolve(db, entry.event.subject))
        for specimen in entry.fields().get("specimens", []):
            people |= {
                key for (key,) in db.execute("SELECT person FROM specimens WHERE specimen = ?", [specimen])
            }
    return {key for key in people if records.exists(db, key)}


def twins(db: Database, specimens: Iterable[str]) -> set[str]:
    """An erased person may also have been enrolled from the same files on a device that had not heard."""
    query = "SELECT person FROM erased_specimens JOIN specimens ON specimen = key WHERE key = ?"
    return {twin for specimen in specimens for (twin,) in db.execute(query, [specimen])}


def forget_leftovers(changes: Changes) -> None:
    """The lists that other devices made for erased people, and the twins that are set aside."""
    for listing in _listings_of_the_erased(changes.db):
        changes.erase(listing, is_listing=True)
    for twin in erasure.set_aside_twins(changes.db):
        changes.erase(twin)
    for picture in learned.left_behind(changes.db):
        changes.erase_picture(picture)
    for remark in remarks.left_behind(changes.db):
        changes.erase_remark(remark)
    changes.erase_removed_accounts()
    shared_pictures.erase_of_the_erased(changes)


def _listings_made_here_for(db: Database, person: str) -> set[str]:
    """This device's listings of a person's ID, less those made for somebody else who has it too."""
    person_id = records.person(db, person).person_id
    others = set(records.keys_of(db, person_id)) - {person}
    query = """
        SELECT subject, holder FROM listings CROSS JOIN events ON event = position
        WHERE person_id = ? AND +device IN (SELECT device FROM identities)
    """
    found = db.execute(query, [person_id]).fetchall()
    return {listing for listing, holder in found if not holder or aliases.resolve(db, holder) not in others}


def _listings_of_the_erased(db: Database) -> set[str]:
    """Lists stay with an ID, so one who was given another ID takes none with them."""
    query = """
        SELECT events.subject, holder FROM erased CROSS JOIN listings ON holder = erased.subject
        CROSS JOIN events ON event = position
    """
    found, renumbered = db.execute(query).fetchall(), _renumbered(db)
    return {listing for listing, holder in found if holder not in renumbered}


def suspend_misplaced(changes: Changes) -> int:
    """Suspend, once, each signatory who was listed under an ID that is no longer theirs. Returns how many.

    Only a supervisor can tell whether the account meant them, or whoever has the ID now.
    """
    db, misplaced = changes.db, set()
    for holder in _renumbered(db).union(erasure.set_aside_people(db)):
        for place, person_id in db.execute(
            _NEVER_SUSPENDED, [holder, events.SignatorySuspended.kind, events.PersonAdded.kind]
        ).fetchall():
            if aliases.resolve(db, holder) not in records.keys_of(db, person_id):
                misplaced.add(place)
    for place in sorted(misplaced):
        changes.record(place, events.SignatorySuspended(suspended=True))
    return len(misplaced)


def _renumbered(db: Database) -> set[str]:
    found = db.execute(
        "SELECT subject FROM accepted_events WHERE kind = ?", [events.PersonRenumbered.kind]
    ).fetchall()
    return {key for (person,) in found for key in aliases.group(db, person)}
