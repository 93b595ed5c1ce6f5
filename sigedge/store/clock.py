"""Whether the clock can be believed. Offline and with no battery, it may be days behind, or jump."""

from datetime import UTC, datetime, timedelta

from sqlite_utils import Database

from sigedge.language import N_, _
from sigedge.store import events

_SLACK = timedelta(minutes=1)
_LONGEST_SILENCE = timedelta(days=180)
_LONGEST_UNSEEN = timedelta(days=4)  # a long weekend


def now() -> datetime:
    return datetime.now(UTC)


def doubt(db: Database) -> str | None:
    """Why the clock is in doubt, if it is. Only this device's own events count: another's may be wrong."""
    last = db.execute(
        "SELECT time, clock_in_doubt FROM identities CROSS JOIN chains USING (device)"
        " CROSS JOIN events USING (device, counter) ORDER BY number DESC"
    ).fetchone()
    if last is None:
        return None
    silence = now() - datetime.fromisoformat(last[0])
    if silence < -_SLACK:
        return N_("the clock is behind the last recorded event")
    if silence > _LONGEST_SILENCE:
        return _("the clock is %(days)s days past the last recorded event", days=silence.days)
    return N_("the clock has jumped, and nobody has confirmed it since") if last[1] else None


def note_running(db: Database) -> None:
    """Today counts towards `surely_ago`. Later days were noted under a clock that was ahead."""
    if not doubt(db):
        today = now().date().isoformat()
        db.execute("DELETE FROM days_running WHERE day > ?", [today])
        db.execute("INSERT OR IGNORE INTO days_running VALUES (?)", [today])


def surely_ago(db: Database, span: timedelta) -> datetime:
    """A moment at least so long ago, even if the clock has jumped ahead since.

    A jump looks like time switched off. Either counts in full only once staff confirm the clock.
    """
    reached, confirmed = now(), _last_confirmed(db)
    days = db.execute("SELECT day FROM days_running ORDER BY day DESC").fetchall()
    seen = [datetime.fromisoformat(day).replace(tzinfo=UTC) for (day,) in days]
    for earlier in [*(each for each in seen if confirmed < each <= reached), min(confirmed, reached)]:
        counted = min(reached - earlier, _LONGEST_UNSEEN)
        if counted >= span:
            break
        reached, span = earlier, span - counted
    return reached - span


def _last_confirmed(db: Database) -> datetime:
    """Setting the clock is no confirmation, because a slip of the finger there is just such a jump."""
    query = """
        SELECT time FROM events WHERE kind = ? AND +device IN (SELECT device FROM identities)
        AND json_extract(detail, '$.was') IS NULL AND time <= ? ORDER BY position DESC
    """
    row = db.execute(query, [events.ClockConfirmed.kind, now().isoformat()]).fetchone()
    return datetime.fromisoformat(row[0]) if row else datetime(2000, 1, 1, tzinfo=UTC)
