"""The one way by which every job's checks reach `CaseBase.retain`.

A recorded picture waits until its check stands and its sitting or slip is concluded. It is then offered once,
by the device that holds it. Nothing is kept in memory, so work that is interrupted is simply taken up again.
"""

import json
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from enum import StrEnum

from sqlite_utils import Database

from sigedge.casebase import CaseBase
from sigedge.cases import retaining
from sigedge.cases.measuring import Offer
from sigedge.checks import pictures, records
from sigedge.checks.records import Check
from sigedge.errors import InvalidInputError, NoSignatureError, UnknownPersonError
from sigedge.features.query import Query
from sigedge.language import N_, _
from sigedge.progress import Progress, silently
from sigedge.results import Decision, Origin
from sigedge.roles import Role, Staff
from sigedge.store import clock, events, learned, spellings
from sigedge.store import records as people
from sigedge.store.changes import Changes
from sigedge.store.settings import LEARNING
from sigedge.text import folded

PHOTO_ID = N_("Photo ID seen")
PROOFS = (PHOTO_ID, N_("Known to staff"))

# A vouched signature comes before the same day's match, since it is the one that the case did not know.
_STANDING = """
    SELECT key, context, on_proof, consent, consent_taken_by, signed_with
    FROM unoffered CROSS JOIN checks ON key = check_key WHERE {} AND (decision = 'match' OR on_proof)
    AND resembles IS NULL AND coalesce(reason_code, '') NOT IN ('copy', 'reused')
    ORDER BY on_proof DESC, event
"""
# Asked by itself, because in a join SQLite would work out the whole view for each check.
_CONCLUDED = "SELECT day, needs_confirming FROM concluded_contexts WHERE context = ?"


class Learned(StrEnum):
    ENROLLED = "enrolled"
    KEPT = "kept"
    PASSED_OVER = "passed_over"


@dataclass(frozen=True)
class Lesson:
    """A check that stands, and whose signature has yet to be offered."""

    check: Check
    signed_on: date
    is_vouched: bool
    needs_confirming: bool  # the signer can draw money, so one clerk's word is not enough
    consent: str | None  # of a newcomer
    consent_taken_by: str
    signed_with: list[str]


def is_proof(reason: str) -> bool:
    """Whether staff chose one of the standard proofs of who the signer is, in any of the device's words."""
    return folded(reason) in {folded(words) for proof in PROOFS for words in (proof, _(proof))}


def await_offer(db: Database, key: str) -> None:
    """Only the device that made a check learns from it, or two might learn it at once."""
    query = """
        INSERT OR IGNORE INTO unoffered SELECT check_key FROM pictures CROSS JOIN checks ON key = check_key
        WHERE check_key = ? AND +device IN (SELECT device FROM identities)
    """
    if LEARNING.of(db):
        db.execute(query, [key])


def take_back(changes: Changes, checks: Iterable[Check]) -> None:
    """Call it after whatever may have turned these down."""
    for check in checks:
        retaining.withdraw_discredited(changes, check.key)


def proposals(db: Database) -> list[Lesson]:
    """What waits for a supervisor, the earliest first."""
    return [each for each in _lessons(db) if each.needs_confirming] if LEARNING.of(db) else []


def learn(
    base: CaseBase, keys: Iterable[str] | None = None, progress: Progress = silently
) -> Counter[Learned]:
    """From these checks or, by default, from all that are ready."""
    with base.reading() as db:
        found = _lessons(db) if keys is None else [each for key in keys for each in _lessons(db, key)]
    ready = [each for each in found if not each.needs_confirming]
    return Counter(offer(base, each) for each in (progress(ready, N_("Learning")) if ready else ()))


def offer(base: CaseBase, lesson: Lesson) -> Learned:
    outcome = Learned.PASSED_OVER
    with suppress(InvalidInputError, UnknownPersonError, NoSignatureError):  # erased or purged meanwhile
        outcome = _enrol(base, lesson) if _is_newcomer(base, lesson) else _retain(base, lesson)
    with base.changing() as changes:
        pass_over(changes.db, lesson.check.key)
    return outcome


def pass_over(db: Database, key: str) -> None:
    db.execute("DELETE FROM unoffered WHERE check_key = ?", [key])


def _lessons(db: Database, only: str | None = None) -> list[Lesson]:
    rows = db.query(_STANDING.format("check_key = ?" if only else "TRUE"), [only] if only else [])
    lessons, today = [], clock.now().astimezone().date()
    for row in list(rows):
        if not (concluded := db.execute(_CONCLUDED, [row["context"]]).fetchone()) and row["context"]:
            continue
        check = records.get(db, row["key"])
        person_id = check.person_id or ""
        if learned.is_discredited(db, check.key) or not (row["consent"] or _is_enrolled(db, person_id)):
            continue
        day = date.fromisoformat(concluded[0]) if concluded else check.time.astimezone().date()
        is_guarded = bool(concluded and concluded[1]) or people.is_guarded(db, person_id)
        # Where it would take a supervisor, a match stands on its own merits.
        is_vouched = bool(row["on_proof"]) and not (is_guarded and check.decision == Decision.MATCH)
        consent = row["consent"], row["consent_taken_by"] or "", json.loads(row["signed_with"] or "[]")
        lessons.append(Lesson(check, min(day, today), is_vouched, is_vouched and is_guarded, *consent))
    return lessons


def _is_enrolled(db: Database, person_id: str) -> bool:
    return people.find_key(db, spellings.id_meant(db, person_id)) is not None


def _is_newcomer(base: CaseBase, lesson: Lesson) -> bool:
    with base.reading() as db:
        return not _is_enrolled(db, lesson.check.person_id or "")


def _retain(base: CaseBase, lesson: Lesson) -> Learned:
    check = lesson.check
    with base.reading() as db:
        ink = pictures.ink_of(db, check.key)
    kept = base.retain(check.person_id or "", ink, lesson.is_vouched, lesson.signed_on, check_key=check.key)
    return Learned.KEPT if kept else Learned.PASSED_OVER


def _enrol(base: CaseBase, lesson: Lesson) -> Learned:
    """If what they signed is in two hands, neither is trusted, as in any enrolment."""
    check, person_id = lesson.check, lesson.check.person_id or ""
    source = {"origin": Origin.FIRST_SITTING, "signed_on": str(lesson.signed_on), "check_key": check.key}
    offers = replace(base.measure(person_id, _offers(base, [check.key, *lesson.signed_with])), source=source)
    with base.changing(Staff(lesson.consent_taken_by, Role.OPERATOR)) as changes:
        db = changes.db
        listed = db.execute(
            "SELECT name FROM listed_in_contexts WHERE context = ? AND person_id = ?",
            [check.context, person_id],
        ).fetchone()
        if not (listed and lesson.consent and LEARNING.of(db) and _lessons(db, check.key)):
            return Learned.PASSED_OVER
        if _is_enrolled(db, person_id):
            return _retain(base, lesson)
        base.enrol(person_id, offers, listed[0])
        changes.record(people.key_of(db, person_id), events.ConsentRecorded(means=lesson.consent))
    return Learned.ENROLLED


def _offers(base: CaseBase, keys: list[str]) -> list[Offer]:
    """Of those whose pictures are on this device, and fit to keep."""
    offers = []
    for key in keys:
        with suppress(InvalidInputError, NoSignatureError):
            with base.reading() as db:
                ink = pictures.ink_of(db, key)
            offers.append(retaining.offer_of(Query(ink)))
    return offers
