"""A signing counts once. Each one that is recorded is compared with its person's earlier ones, in every job.

The matcher has already compared it with their specimens. An earlier signing is known by its imprint, which
outlasts the picture if it was accepted. docs/copies.md has the whole rule.
"""

import json
from collections.abc import Collection
from dataclasses import replace
from datetime import timedelta

from sqlite_utils import Database

from sigedge.checks import pictures
from sigedge.checks.findings import Finding
from sigedge.errors import UnreadableImageError
from sigedge.features.query import Query
from sigedge.matching import copies
from sigedge.reasons import Reason
from sigedge.results import Decision
from sigedge.store import aliases, clock
from sigedge.store.settings import PICTURE_DAYS

MOST_IMPRINTS = 5000  # of one person's accepted signatures, and as many of the rest
_BATCH = 20  # pictures to a transaction, which checks have to wait for
_THEIRS = "person IN (SELECT value FROM json_each(:keys))"
# A try that came to nothing, outside any sitting or slip, may be followed by a better capture of its paper.
_EARLIER = f"""
    SELECT check_key, imprint FROM imprints CROSS JOIN checks ON key = check_key WHERE {_THEIRS} AND iif(
        context IS NULL,
        coalesce(ruling, decision) IN ('match', 'accepted', 'rejected'),
        context NOT IN (SELECT value FROM json_each(:occasion))
    )
"""
# The two are counted apart, so that no run of failures can push out an accepted signature.
_SURPLUS = f"""
    DELETE FROM imprints WHERE check_key IN (
        SELECT check_key FROM (
            SELECT check_key, row_number() OVER (
                PARTITION BY EXISTS (SELECT 1 FROM accepted_checks WHERE key = check_key) ORDER BY event DESC
            ) AS place FROM imprints CROSS JOIN checks ON key = check_key WHERE {_THEIRS}
        ) WHERE place > :most
    )
"""
_DUE = """
    SELECT check_key FROM imprints INDEXED BY imprints_to_take CROSS JOIN pictures USING (check_key)
    WHERE imprint IS NULL AND time < ? LIMIT ?
"""


def originals(db: Database, person: str, query: Query, occasion: Collection[str]) -> list[str]:
    """The keys of the person's checks that show this very signing. Call it in a transaction.

    `occasion` holds the sitting, or the slip's captures, in which the same paper may be shown again.
    """
    theirs = {"keys": json.dumps(aliases.group(db, person))}
    if db.execute(
        untaken := f"SELECT check_key FROM imprints WHERE {_THEIRS} AND imprint IS NULL", theirs
    ).fetchone():
        _drop_surplus(db, person)
        _take(db, [key for (key,) in db.execute(untaken, theirs)])
    earlier = db.execute(_EARLIER, {**theirs, "occasion": json.dumps(list(occasion))}).fetchall()
    return [earlier[at][0] for at in copies.originals(query, [imprint for _, imprint in earlier])]


def as_reused(finding: Finding) -> Finding:
    decision = Decision.REVIEW if finding.decision == Decision.MATCH else finding.decision
    return replace(finding, decision=decision, reason=Reason.REUSED)


def keep(db: Database, person: str, check: str, query: Query) -> None:
    db.execute("INSERT INTO imprints VALUES (?, ?, ?)", [check, person, copies.imprint_of(query)])
    _drop_surplus(db, person)


def imprints_of(db: Database, person: str) -> dict[str, bytes]:
    """By the check's key."""
    query = f"SELECT check_key, imprint FROM imprints WHERE {_THEIRS} AND imprint IS NOT NULL"
    return dict(db.execute(query, {"keys": json.dumps(aliases.group(db, person))}).fetchall())


def take_before_purge(db: Database) -> bool:
    """Give imprints to a few of an older release's pictures that are due. Returns whether there were any."""
    by_the_clock = (clock.now() - timedelta(days=PICTURE_DAYS.of(db))).isoformat(timespec="seconds")
    due = [key for (key,) in db.execute(_DUE, [by_the_clock, _BATCH])]
    _take(db, due)
    return bool(due)


def _take(db: Database, checks: list[str]) -> None:
    for check in checks:
        try:
            imprint = copies.imprint_of(Query(pictures.ink_of(db, check)))
            db.execute("UPDATE imprints SET imprint = ? WHERE check_key = ?", [imprint, check])
        except UnreadableImageError:  # a damaged picture must not stop the person's later checks
            db.execute("DELETE FROM imprints WHERE check_key = ?", [check])


def _drop_surplus(db: Database, person: str) -> None:
    theirs = {"keys": json.dumps(aliases.group(db, person))}
    if db.execute(f"SELECT count(*) FROM imprints WHERE {_THEIRS}", theirs).fetchone()[0] > MOST_IMPRINTS:
        db.execute(_SURPLUS, {**theirs, "most": MOST_IMPRINTS})
