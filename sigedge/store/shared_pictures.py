"""The pictures of doubtful and rejected checks travel, so that the office can review them.

Each is a subject of its own in the log, and every device copies it among the pictures that it keeps. It is
erased everywhere with anybody who may have written it, or as soon as one device's time for keeping it is up.
"""

import hashlib
import json
from collections.abc import Iterable

from sqlite_utils import Database

from sigedge.store import clock, events, log, projection
from sigedge.store.changes import Changes

_UNSHARED = """
    SELECT key FROM pictures CROSS JOIN checks ON key = check_key
    WHERE (decision != 'match' OR ruling = 'rejected') AND +device IN (SELECT device FROM identities)
    AND NOT EXISTS (SELECT 1 FROM shared_pictures WHERE shared_pictures.check_key = checks.key)
"""
_TO_SHARE = """
    SELECT file, pen_width, line_length, coalesce(people.person_id, checks.person_id), people.key
    FROM pictures CROSS JOIN checks ON checks.key = check_key LEFT JOIN people ON people.key = subject
    WHERE check_key = ?
"""
_IS_OF_THE_ERASED = "EXISTS (SELECT 1 FROM json_each(writers) CROSS JOIN erased ON subject = value)"
# A revoked device's have no row, but their files are kept in case its entries are accepted after all.
_SET_ASIDE = f"""
    SELECT subject AS key, time, json_extract(content, '$.writers') AS writers
    FROM chains CROSS JOIN events USING (device) CROSS JOIN personal ON event = position
    WHERE events.counter > accepted_until AND +kind = '{events.CheckPictured.kind}'
"""
_ARRIVED = f"""
    SELECT event, check_key, pen_width, line_length, writers FROM shared_pictures AS shared
    WHERE NOT EXISTS (SELECT 1 FROM pictures WHERE check_key = shared.check_key) AND NOT {_IS_OF_THE_ERASED}
    AND event NOT IN (SELECT event FROM wanted_pictures)
"""


def unshared(db: Database) -> list[str]:
    """The keys of this device's checks whose pictures should travel, and never have."""
    found = db.execute(_UNSHARED).fetchall()
    return [check for (check,) in found if not projection.is_erased(db, _subject(check))]


def share(changes: Changes, check: str) -> None:
    db = changes.db
    if not (row := db.execute(_TO_SHARE, [check]).fetchone()):  # it has just been erased
        return
    file, pen_width, line_length, person_id, holder = row
    writers = [each for (each,) in db.execute("SELECT subject FROM pictured WHERE check_key = ?", [check])]
    pictured = events.CheckPictured(
        check_key=check,
        pen_width=pen_width,
        line_length=line_length,
        writers=writers,
        person_id=person_id,
        holder=holder,
    )
    changes.record(_subject(check), pictured, file)


def unpack(db: Database) -> None:
    """Those that have arrived. This device's time for keeping them begins now."""
    now = clock.now().isoformat(timespec="seconds")
    for position, check, pen_width, line_length, writers in db.execute(_ARRIVED).fetchall():
        if file := log.file_of(db, position):
            row = [check, now, pen_width, line_length, file]
            db.execute("INSERT OR IGNORE INTO pictures VALUES (?, ?, ?, ?, ?)", row)
            subjects = [_subject(check), *json.loads(writers)]
            db.conn.executemany(
                "INSERT OR IGNORE INTO pictured VALUES (?, ?)", [(s, check) for s in subjects]
            )
            clock.note_running(db)


def erase_of_checks(changes: Changes, checks: Iterable[str]) -> None:
    """The device that took one keeps its own copy, for as long as its own settings say."""
    for check in checks:
        query = "SELECT key FROM shared_pictures WHERE check_key = ?"
        for (key,) in changes.db.execute(query, [check]).fetchall():
            changes.erase_picture(key, of_check=True)


def erase_of_the_erased(changes: Changes) -> None:
    for source in "shared_pictures", f"({_SET_ASIDE})":
        query = f"SELECT held.key FROM {source} AS held WHERE {_IS_OF_THE_ERASED}"
        for (key,) in changes.db.execute(query).fetchall():
            changes.erase_picture(key, of_check=True)


def erase_set_aside(changes: Changes, before: str) -> None:
    """No ruling will ever come for them."""
    for (key,) in changes.db.execute(f"SELECT key FROM ({_SET_ASIDE}) WHERE time < ?", [before]).fetchall():
        changes.erase_picture(key, of_check=True)


def _subject(check: str) -> str:
    return hashlib.sha256(f"picture of {check}".encode()).hexdigest()[:32]
