"""Nobody may practise against the public screen, or fill the disk from it: past a point, it calls for staff.

All of it is on the disk and none of it is timed, so neither a restart nor the clock ends a call.
"""

from dataclasses import replace

from sqlite_utils import Database

from sigedge.checks.findings import Finding
from sigedge.errors import SigedgeError
from sigedge.language import public
from sigedge.reasons import Reason
from sigedge.results import Decision
from sigedge.store import events, records
from sigedge.store.changes import Changes

FAILURES_FOR_ONE_ID = 3
FAILURES_ON_THE_DEVICE, AMONG_THE_LAST = 8, 12
MOST_UNATTENDED = 5000
CALL_STAFF = public("Please call a member of staff.")
_FAILED, _MATCHED = "x", "."


class PausedError(SigedgeError):
    """The public screen takes no check until staff have come."""


class IdNeededError(SigedgeError):
    """After repeated failures, the public screen names nobody who has not given an ID."""


def is_paused(db: Database, keeps_going: bool = False) -> bool:
    is_left_alone = db.execute("SELECT unattended FROM lockout").fetchone()[0] >= MOST_UNATTENDED
    return bool(is_left_alone or (_is_failing(db) and not keeps_going))


def admit(db: Database, person_id: str | None, keeps_going: bool) -> None:
    if is_paused(db, keeps_going):
        raise PausedError(CALL_STAFF)
    if person_id is None and _is_failing(db):
        raise IdNeededError("there have been repeated failures, so an ID must be given")


def is_locked_out(db: Database, person_id: str) -> bool:
    """By failures on this device, since the person's last check that matched or that staff ruled on."""
    query = """
        WITH own AS (SELECT * FROM checks WHERE subject = ? AND device IN (SELECT device FROM identities))
        SELECT count(*) FROM own WHERE event >
            (SELECT coalesce(max(event), 0) FROM own WHERE ruling IS NOT NULL OR decision = 'match')
    """
    return bool(db.execute(query, [records.find_key(db, person_id)]).fetchone()[0] >= FAILURES_FOR_ONE_ID)


def counted(db: Database, finding: Finding) -> Finding:
    """Call it in the transaction that records the finding. Repeated failures turn a match into `review`."""
    is_match = finding.decision == Decision.MATCH
    if is_match and finding.person_id and is_locked_out(db, finding.person_id):
        is_match, finding = False, replace(finding, decision=Decision.REVIEW, reason=Reason.LOCKED_OUT)
    db.execute("UPDATE lockout SET unattended = unattended + 1")
    if not _is_failing(db):  # only staff end a call
        mark = _MATCHED if is_match else _FAILED
        db.execute("UPDATE lockout SET recent = substr(recent || ?, ?)", [mark, -AMONG_THE_LAST])
    return finding


def attend(changes: Changes) -> None:
    """A member of staff is here."""
    changes.db.execute("UPDATE lockout SET unattended = 0")


def resume(changes: Changes) -> None:
    changes.db.execute("UPDATE lockout SET recent = '', unattended = 0")
    changes.record("public screen", events.ScreenResumed())


def _is_failing(db: Database) -> bool:
    return bool(
        db.execute("SELECT recent FROM lockout").fetchone()[0].count(_FAILED) >= FAILURES_ON_THE_DEVICE
    )
