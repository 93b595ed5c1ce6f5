"""The ink of recorded checks.

The rest of the paper, with its amounts and other names, is kept only while a slip in a stack is undecided.
"""

from collections.abc import Iterable
from datetime import timedelta

from sqlite_utils import Database

from sigedge.errors import InvalidInputError
from sigedge.imaging.decoding import encode_png, read_grey
from sigedge.imaging.ink import Ink
from sigedge.imaging.ink import drawn as drawn
from sigedge.store import clock, events, shared_pictures
from sigedge.store.changes import Changes
from sigedge.store.settings import APPEAL_DAYS, PICTURE_DAYS

# The undecided slips, and the checks that wait for a ruling or had one after :appeals. Where a ruling's time
# cannot be believed, as another device's cannot, it counts from this device's next entry that can.
_IN_DISPUTE = """
    SELECT key FROM checks WHERE ruling IS NULL AND decision != 'match'
    UNION ALL SELECT context FROM undecided_contexts
    UNION ALL SELECT json_extract(detail, '$.key') FROM events WHERE kind = :ruled
    AND (time >= :appeals OR clock_in_doubt OR device NOT IN (SELECT device FROM identities))
    AND position > coalesce((
        SELECT position FROM events WHERE time < :appeals AND NOT clock_in_doubt
        AND +device IN (SELECT device FROM identities) ORDER BY position DESC
    ), 0)
"""
_IS_DUE = f"time < :oldest AND check_key NOT IN ({_IN_DISPUTE})"


def keep(db: Database, check: str, ink: Ink, subjects: Iterable[str]) -> None:
    time = clock.now().isoformat(timespec="seconds")
    row = [check, time, float(ink.pen_width), float(ink.line_length), encode_png(ink.pixels)]
    db.execute("INSERT INTO pictures VALUES (?, ?, ?, ?, ?)", row)
    ascribe(db, check, subjects)
    clock.note_running(db)


def keep_paper(db: Database, key: str, file: bytes, subjects: Iterable[str]) -> None:
    """It is erased and purged as ink is."""
    time = clock.now().isoformat(timespec="seconds")
    db.execute("INSERT INTO pictures VALUES (?, ?, 0, 0, ?)", [key, time, file])
    ascribe(db, key, subjects)


def has_paper(db: Database, key: str) -> bool:
    return db.execute("SELECT 1 FROM pictures WHERE check_key = ?", [key]).fetchone() is not None


def paper_of(db: Database, key: str) -> bytes | None:
    row = db.execute("SELECT file FROM pictures WHERE check_key = ?", [key]).fetchone()
    return row[0] if row else None


def drop_paper(db: Database, key: str) -> None:
    db.execute("DELETE FROM pictures WHERE check_key = ?", [key])


def ascribe(db: Database, check: str, subjects: Iterable[str]) -> None:
    """Any of these may have written it, so erasing any of them erases the picture."""
    db.conn.executemany("INSERT OR IGNORE INTO pictured VALUES (?, ?)", [(each, check) for each in subjects])


def ink_of(db: Database, check: str) -> Ink:
    query = "SELECT file, pen_width, line_length FROM pictures WHERE check_key = ?"
    if row := db.execute(query, [check]).fetchone():
        return Ink(read_grey(row[0]), row[1], row[2])
    raise InvalidInputError("this device keeps no picture of that check")


def await_the_clock(db: Database) -> bool:
    """Whether some are past their time by the clock, though the device has not seen that time pass."""
    query = f"SELECT count(*) FROM pictures WHERE {_IS_DUE}"
    by_the_clock, surely = (db.execute(query, _limits(db, each)).fetchone()[0] for each in (False, True))
    return bool(by_the_clock > surely)


def purge(changes: Changes) -> int:
    """Delete the pictures whose time is up, unless the clock is in doubt. Returns how many."""
    db = changes.db
    if clock.doubt(db):
        return 0
    # A picture taken under a doubtful clock counts from when staff next confirmed it.
    db.execute(
        "UPDATE pictures SET time = (SELECT time FROM events WHERE kind = ?1 AND position > checks.event"
        " AND device IN (SELECT device FROM identities) ORDER BY position LIMIT 1)"
        " FROM checks WHERE checks.key = check_key AND checks.clock_in_doubt"
        " AND checks.device IN (SELECT device FROM identities)",
        [events.ClockConfirmed.kind],
    )
    now = clock.now().isoformat(timespec="seconds")
    db.execute("UPDATE pictures SET time = ?1 WHERE time > ?1", [now])  # the clock was ahead
    clock.note_running(db)
    query = f"DELETE FROM pictures WHERE {_IS_DUE} RETURNING check_key"
    limits = _limits(db, surely=True)
    shared_pictures.erase_set_aside(changes, limits["oldest"])
    if purged := [check for (check,) in db.execute(query, limits)]:
        shared_pictures.erase_of_checks(changes, purged)
        changes.record(PICTURE_DAYS.name, events.PicturesPurged(count=len(purged)))
    return len(purged)


def _limits(db: Database, surely: bool) -> dict[str, str]:
    """The parameters of `_IS_DUE`: by the clock, or by the time that has `surely` passed."""

    def ago(days: int) -> str:
        span = timedelta(days=days)
        return (clock.surely_ago(db, span) if surely else clock.now() - span).isoformat(timespec="seconds")

    times = {"oldest": ago(PICTURE_DAYS.of(db)), "appeals": ago(APPEAL_DAYS.of(db))}
    return {**times, "ruled": events.CheckRuled.kind}
