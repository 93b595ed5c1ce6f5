"""Recorded checks, as the tables have them."""

import json
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime
from enum import StrEnum
from typing import Any

from sqlite_utils import Database

from sigedge.confirming import Shown
from sigedge.errors import InvalidInputError
from sigedge.language import N_, _
from sigedge.results import Band, Decision
from sigedge.roles import Permission
from sigedge.store import events, remarks


class Ruling(StrEnum):
    ACCEPTED = "accepted"
    REJECTED = "rejected"
    TRY_AGAIN = "try_again"

    @property
    def words(self) -> str:
        return _(
            {"accepted": N_("Accepted"), "rejected": N_("Rejected"), "try_again": N_("Asked to try again")}[
                self
            ]
        )


_RULING = N_("decision")
UNRULED = {_RULING: ""}


@dataclass(frozen=True)
class Check:
    key: str
    subject: str  # the key of its person or, where there is none, its own
    time: datetime
    clock_in_doubt: bool
    actor: str
    context: str | None  # the key of the sitting or the slip that it belongs to
    is_signed_off: bool  # its sitting is closed
    claimed: bool  # an ID was given, rather than found
    person_id: str | None
    name: str | None
    note: str | None
    is_suspended: bool  # its person is, now
    decision: Decision | None  # None where the person was checked by other means
    reason: str
    reason_code: str | None  # None for a check that an older release made
    score: float | None
    band: Band | None  # of a doubt, unless there was no specimen or an older release made it
    resembles: str | None  # the ID of somebody else, whose specimens it matches
    copy_of: list[str]  # the keys of earlier checks that show the very same signing
    ruling: Ruling | None
    ruling_reason: str | None
    ruled_by: str | None
    has_picture: bool
    has_consent: bool  # to be enrolled from it
    made_on: str | None = None  # the name of its device, if that is another and has one

    @property
    def is_waiting(self) -> bool:
        return self.ruling is None and self.decision != Decision.MATCH

    @property
    def is_routine(self) -> bool:
        """A mild doubt that staff may rule on among many."""
        return self.is_waiting and self.band == Band.MILD and self.has_picture and not self.is_suspended

    @property
    def is_accepted(self) -> bool:
        """Staff have the last word."""
        return self.ruling == Ruling.ACCEPTED if self.ruling else self.decision == Decision.MATCH

    @property
    def is_override(self) -> bool:
        """It stands on the word of staff, not on a match."""
        return self.is_accepted and self.decision != Decision.MATCH

    @property
    def shown(self) -> Shown:
        """What a ruling rests on. The words are not translated, so that a change of language is no change."""
        ruling = (
            f"{self.ruling.replace('_', ' ')} by {self.ruled_by}: {self.ruling_reason or ''}"
            if self.ruling
            else ""
        )
        return {N_("ID"): self.person_id or "", _RULING: ruling}

    def permissions_to(self, ruling: Ruling) -> list[Permission]:
        needed = {
            Permission.CHANGE_RULING: self.ruling is not None,
            Permission.CHANGE_CLOSED_REGISTER: self.is_signed_off,
            Permission.OVERRIDE_NO_MATCH: ruling == Ruling.ACCEPTED and self.decision == Decision.NO_MATCH,
        }
        return [permission for permission, is_needed in needed.items() if is_needed]


@dataclass(frozen=True)
class RulingMade:
    """One of a check's rulings. The last one stands."""

    ruling: Ruling
    reason: str
    actor: str
    time: datetime
    clock_in_doubt: bool
    rank: int
    device: str
    by_supervisor: bool = False  # or an admin; an older release did not say


_RULINGS = """
    SELECT detail, content, time, clock_in_doubt, rank, device
    FROM accepted_events LEFT JOIN personal ON event = position
    WHERE (+kind = ?1 OR +kind = ?3 AND json_extract(detail, '$.ruling') IS NOT NULL) AND subject IN (
        SELECT value FROM json_each(?2)
        UNION SELECT alias FROM aliases WHERE person IN (SELECT value FROM json_each(?2))
    ) ORDER BY rank, device
"""
# The admin's device has the other devices' too, once their pictures have come.
_WAITING = """
    WHERE ruling IS NULL AND decision != 'match' AND (
        checks.device IN (SELECT device FROM identities)
        OR EXISTS (SELECT 1 FROM fleet WHERE authority NOTNULL)
        AND EXISTS (SELECT 1 FROM pictures WHERE check_key = checks.key)
    )
"""
_CHECKS = """
    SELECT checks.key, subject, time, clock_in_doubt, actor, context, claimed,
        coalesce(people.person_id, checks.person_id) AS person_id, people.name, people.note,
        decision, reason, reason_code, score, band, other.person_id AS resembles, copy_of,
        people.suspended AS is_suspended,
        ruling, ruling_reason, ruled_by, consent NOTNULL AND on_proof AS has_consent,
        EXISTS (SELECT 1 FROM pictures WHERE check_key = checks.key) AS has_picture,
        (SELECT named.name FROM device_names AS named WHERE named.subject = checks.device
            AND checks.device NOT IN (SELECT device FROM identities)) AS made_on,
        EXISTS (SELECT 1 FROM closed_contexts AS done WHERE done.context = checks.context) AS is_signed_off
    FROM checks
    LEFT JOIN people ON people.key = subject
    LEFT JOIN aliases ON alias = checks.resembles
    LEFT JOIN people AS other ON other.key = coalesce(aliases.person, checks.resembles)
"""


def get(db: Database, key: str) -> Check:
    if found := _select(db, "WHERE checks.key = ?", key):
        return found[0]
    raise InvalidInputError("there is no such check: its person may have been erased")


def in_context(db: Database, context: str, person_id: str | None = None) -> list[Check]:
    """A sitting's or a slip's, or one person's among those, the earliest first."""
    theirs = "(?2 IS NULL OR coalesce(people.person_id, checks.person_id) = ?2)"
    return _select(db, f"WHERE context = ?1 AND {theirs} ORDER BY event", context, person_id)


def originals_of(db: Database, check: Check) -> list[Check]:
    return [found for key in check.copy_of for found in _select(db, "WHERE checks.key = ?", key)]


def rulings_on(
    db: Database, checks: Iterable[Check], *, with_other_means: bool = False
) -> defaultdict[str, list[RulingMade]]:
    """By the check's key, the earliest first. A check by other means had its first as it was made."""
    subjects, found = json.dumps([check.subject for check in checks if check.ruling]), defaultdict(list)
    sought = [events.CheckRuled.kind, subjects, events.CheckMade.kind if with_other_means else None]
    for detail, personal, time, in_doubt, rank, device in db.execute(_RULINGS, sought):
        said = json.loads(detail)
        reason = remarks.text(db, json.loads(personal or "{}").get("ruling_reason", ""))
        when, senior = (datetime.fromisoformat(time), bool(in_doubt)), said.get("by_supervisor", False)
        found[said["key"]].append(
            RulingMade(Ruling(said["ruling"]), reason, said["ruled_by"], *when, rank, device, senior)
        )
    return found


def rejected_contexts(db: Database, since: date, until: date) -> list[str]:
    """The sittings and slips in which staff rejected a signature on those days."""
    query = """
        SELECT context FROM accepted_events AS ruled CROSS JOIN checks ON key = json_extract(detail, '$.key')
        WHERE kind = ? AND json_extract(detail, '$.ruling') = 'rejected' AND context IS NOT NULL
        AND date(ruled.time, 'localtime') BETWEEN ? AND ? GROUP BY context ORDER BY min(rank)
    """
    return [key for (key,) in db.execute(query, [events.CheckRuled.kind, str(since), str(until)])]


def waiting(db: Database, most: int, skipping: int, latest_first: bool) -> list[Check]:
    order = "event DESC" if latest_first else "gravity DESC, event DESC"
    return _select(db, f"{_WAITING} ORDER BY {order} LIMIT ? OFFSET ?", most, skipping)


def routine(db: Database, most: int, skipping: int) -> list[Check]:
    """Each `is_routine`. The earliest come first, so that new ones move nothing on a page."""
    clause = f"{_WAITING} AND gravity = 0 AND has_picture AND is_suspended IS NOT 1 ORDER BY event"
    return _select(db, f"{clause} LIMIT ? OFFSET ?", most, skipping)


def accepted_beside(db: Database, check: Check, most: int) -> list[Check]:
    """Their other signatures that stand and have pictures, but are no specimens. The latest first."""
    stands = "coalesce(ruling = 'accepted', decision = 'match')"
    unlearned = "NOT EXISTS (SELECT 1 FROM specimens WHERE specimens.check_key = checks.key)"
    clause = f"WHERE subject = ? AND checks.key != ? AND {stands} AND has_picture AND {unlearned}"
    return _select(db, f"{clause} ORDER BY event DESC LIMIT ?", check.subject, check.key, most)


def waiting_count(db: Database) -> int:
    return int(db.execute(f"SELECT count(*) FROM checks {_WAITING}").fetchone()[0])


def _select(db: Database, clause: str, *parameters: object) -> list[Check]:
    return [_check(db, row) for row in db.query(_CHECKS + clause, parameters)]


def _check(db: Database, row: dict[str, Any]) -> Check:
    row["note"], row["ruling_reason"] = remarks.text(db, row["note"]), remarks.text(db, row["ruling_reason"])
    row["time"], row["copy_of"] = datetime.fromisoformat(row["time"]), json.loads(row["copy_of"] or "[]")
    row["decision"] = row["decision"] and Decision(row["decision"])
    row["ruling"] = row["ruling"] and Ruling(row["ruling"])
    row["band"] = row["band"] and Band(row["band"])
    for flag in ("clock_in_doubt", "claimed", "has_picture", "has_consent", "is_signed_off", "is_suspended"):
        row[flag] = bool(row[flag])
    return Check(**row)
