"""Whether the clock can be believed. Offline and with no battery, it may be days behind, or jump."""

from datetime import UTC, datetime, timedelta

from sqlite_utils import Database

_SLACK = timedelta(minutes=1)
_LONGEST_SILENCE = timedelta(days=180)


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
        return "the clock is behind the last recorded event"
    if silence > _LONGEST_SILENCE:
        return f"the clock is {silence.days} days past the last recorded event"
    return "the clock has jumped, and nobody has confirmed it since" if last[1] else None
