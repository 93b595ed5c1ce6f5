"""Pictures that are no longer as they were signed. Any copy that has the signed digest can mend one."""

import hashlib
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from sqlite_utils import Database

from sigedge.store import aliases, events
from sigedge.store.changes import Changes
from sigedge.store.database import Readable, reading_leniently

_AT_ONCE = 50  # pictures to a read, which checks and erasures wait for
_SIGNED_DIGEST = "iif(json_valid(content), json_extract(content, '$.file'), NULL)"


class DamagedPicture(NamedTuple):
    position: int  # of its entry
    device: str
    counter: int
    digest: str  # as it was signed
    is_missing: bool


def damaged(store: Readable) -> Iterator[DamagedPicture]:
    """It reads every picture."""
    query = f"""
        SELECT event, device, counter, {_SIGNED_DIGEST} AS digest, CAST(file AS BLOB)
        FROM personal CROSS JOIN events ON position = event LEFT JOIN files USING (event)
        WHERE event > ? AND instr(content, '"file":') AND digest NOTNULL ORDER BY event LIMIT ?
    """
    reached = 0
    while True:
        with reading_leniently(store) as db:
            found = [
                (_digest(file), DamagedPicture(position, device, counter, signed, file is None))
                for position, device, counter, signed, file in db.execute(query, [reached, _AT_ONCE])
            ]
        yield from (picture for digest, picture in found if digest != picture.digest)
        if not found or found[-1][1].position <= reached:
            return
        reached = found[-1][1].position


def put_back(changes: Changes, position: int, picture: bytes) -> bool:
    """Whether this has mended that entry's picture. Bytes other than those that were signed change nothing.

    Its person is measured again at the next `rebuilding.catch_up`, or when the case base is next opened.
    """
    query = f"""
        SELECT subject, {_SIGNED_DIGEST}, CAST(file AS BLOB)
        FROM personal JOIN events ON position = event LEFT JOIN files USING (event) WHERE event = ?
    """
    subject, signed, held = changes.db.execute(query, [position]).fetchone() or ("", "", None)
    if _digest(picture) != signed or held == picture:
        return False
    changes.db.execute("REPLACE INTO files VALUES (?, ?)", [position, picture])
    changes.db.execute("DELETE FROM wanted_pictures WHERE event = ?", [position])
    person = owner(changes.db, subject)
    changes.db.execute("INSERT OR IGNORE INTO unmeasured SELECT key FROM people WHERE key = ?", [person])
    changes.record(subject, events.PictureMended())
    return True


def owner(db: Database, subject: str) -> str:
    """The key of the person, if any, whose picture it holds. A learned picture's subject is its specimen."""
    row = db.execute("SELECT person FROM specimens WHERE specimen = ?", [subject]).fetchone()
    return row[0] if row else aliases.resolve(db, subject)


def is_damaged(db: Database, position: int) -> bool:
    query = f"""
        SELECT {_SIGNED_DIGEST}, CAST(file AS BLOB) FROM personal LEFT JOIN files USING (event)
        WHERE event = ?
    """
    signed, held = db.execute(query, [position]).fetchone() or (None, None)
    return signed is not None and signed != _digest(held)


def ask_the_fleet(db: Database, positions: Iterable[int]) -> None:
    """The next sync asks the other devices for these entries' pictures."""
    query = "INSERT OR IGNORE INTO wanted_pictures SELECT event FROM personal WHERE event = ?"
    db.conn.executemany(query, [(position,) for position in positions])


def is_retired(db: Database, position: int) -> bool:
    """Staff have given this specimen up, so nothing rests on its picture."""
    query = """
        SELECT 1 FROM specimens WHERE status = 'retired'
        AND (event = ?1 OR specimen = (SELECT subject FROM events WHERE position = ?1))
    """
    return db.execute(query, [position]).fetchone() is not None


def _digest(picture: bytes | None) -> str | None:
    return None if picture is None else hashlib.sha256(picture).hexdigest()
