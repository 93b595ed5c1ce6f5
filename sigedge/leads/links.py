"""What the search has found, a pair of hands at a time. It is this device's own, and goes with its people."""

import json
from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple

from sqlite_utils import Database

from sigedge.language import N_, _
from sigedge.store import aliases, projection


class LeadKind(StrEnum):
    SEVERAL_IDS = "several_ids"
    TWO_HANDS = "two_hands"
    DUPLICATE = "duplicate"

    @property
    def words(self) -> str:
        words = {
            "several_ids": N_("One signature under several IDs"),
            "two_hands": N_("Different handwriting under one ID"),
            "duplicate": N_("Perhaps enrolled twice"),
        }
        return _(words[self])


class Side(NamedTuple):
    subject: str  # a person's key or, under an ID that is only on a list, the check's own
    signatures: list[str]  # the keys of specimens and checks


class Link(NamedTuple):
    """For two hands, both sides are one person's, and the main hand is first."""

    kind: LeadKind
    one: Side
    other: Side
    resemblance: float


_THEIRS = "(subject IN (SELECT value FROM json_each(?1)) OR other IN (SELECT value FROM json_each(?1)))"
# A search could not find it again, because it rests on a check whose picture has been purged.
_IS_LASTING = """EXISTS (
    SELECT 1 FROM (
        SELECT value FROM json_each(signatures) UNION SELECT value FROM json_each(other_signatures)
    ) CROSS JOIN checks ON checks.key = value
    WHERE NOT EXISTS (SELECT 1 FROM pictures WHERE check_key = value)
)"""


def partners_of(db: Database, subject: str) -> set[str]:
    rows = db.execute(f"SELECT subject, other FROM lead_links WHERE {_THEIRS}", _keys(db, subject))
    return {aliases.resolve(db, each) for row in rows.fetchall() for each in row} - {subject}


def drop(db: Database, subject: str) -> None:
    """Those that a new search of this subject replaces."""
    db.execute(f"DELETE FROM lead_links WHERE {_THEIRS} AND NOT {_IS_LASTING}", _keys(db, subject))


def add(db: Database, links: Iterable[Link]) -> None:
    for kind, *sides, resemblance in links:
        one, other = sorted(sides, key=lambda side: side.subject)
        if not any(projection.is_erased(db, side.subject) for side in sides):  # since they were compared
            row = [kind, one.subject, json.dumps(one.signatures), other.subject, json.dumps(other.signatures)]
            db.execute("REPLACE INTO lead_links VALUES (?, ?, ?, ?, ?, ?)", [*row, resemblance])


def _keys(db: Database, subject: str) -> list[str]:
    return [json.dumps(aliases.group(db, subject))]
