"""Nobody may practise against the public screen, or fill the disk from it: past a point, it calls for staff.

All of it is on the disk and none of it is timed, so neither a restart nor the clock ends a call.
"""

from dataclasses import replace

from sqlite_utils import Database

from sigedge.checks.desk import Finding
from sigedge.reasons import Reason
from sigedge.results import Decision
from sigedge.store import records
from sigedge.store.changes import Changes

FAILURES_FOR_ONE_ID = 3
FAILURES_ON_THE_DEVICE, AMONG_THE_LAST = 8, 12
MOST_UNATTENDED = 5000
_FAILED, _MATCHED = "x", "."


def is_failing(db: Database) -> bool:
    return bool(db.execute("SELECT recent FROM vigil").fetchone()[0].count(_FAILED) >= FAILURES_ON_THE_DEVICE)


def is_left_alone(db: Database) -> bool:
    return bool(db.execute("SELECT unattended FROM vigil").fetchone()[0] >= MOST_UNATTENDED)


def failures_against(db: Database, person_id: str) -> int:
    """On this device, since the person's last check that matched or that staff ruled on."""
    query = """
        WITH own AS (SELECT * FROM checks WHERE subject = ? AND device IN (SELECT device FROM identities))
        SELECT count(*) FROM own WHERE event >
            (SELECT coalesce(max(event), 0) FROM own WHERE ruling IS NOT NULL OR decision = 'match')
    """
    return int(db.execute(query, [records.find_key(db, person_id)]).fetchone()[0])


def counted(db: Database, finding: Finding) -> Finding:
    """Call it in the transaction that records the finding. Repeated failures turn a match into `review`."""
    is_match = finding.decision == Decision.MATCH
    if is_match and finding.person_id and failures_against(db, finding.person_id) >= FAILURES_FOR_ONE_ID:
        is_match, finding = False, replace(finding, decision=Decision.REVIEW, reason=Reason.LOCKED_OUT)
    db.execute("UPDATE vigil SET unattended = unattended + 1")
    if not is_failing(db):  # only staff end a call
        mark = _MATCHED if is_match else _FAILED
        db.execute("UPDATE vigil SET recent = substr(recent || ?, ?)", [mark, -AMONG_THE_LAST])
    return finding


def attend(changes: Changes) -> None:
    """A member of staff is here."""
    changes.db.execute("UPDATE vigil SET unattended = 0")


def resume(changes: Changes) -> None:
    changes.db.execute("UPDATE vigil SET recent = '', unattended = 0")
    changes.record("screen.resumed", "public screen")
