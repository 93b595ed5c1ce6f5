"""Look for leads among whatever has changed since the last search.

A person is searched when their case changes, or a check under their ID does not match. Their signatures are
sorted into hands, and each hand is compared with the nearest few of everybody else's. The work is kept a
batch at a time, so a search that is stopped carries on from there.
"""

import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import product
from typing import NamedTuple, TypeVar

import numpy as np
from sqlite_utils import Database

from sigedge.cases import index
from sigedge.checks import pictures
from sigedge.errors import InvalidInputError, NoSignatureError, UnreadableImageError
from sigedge.features import extraction, outline
from sigedge.features.extraction import Features
from sigedge.features.query import Query
from sigedge.language import N_
from sigedge.leads import hands, links
from sigedge.leads.hands import Hand
from sigedge.leads.links import LeadKind, Link, Side
from sigedge.matching.decision import is_same_design
from sigedge.matching.one_to_one import looks
from sigedge.progress import Progress
from sigedge.store import records
from sigedge.store.database import Store

Item = TypeVar("Item")

MOST_CHECKS = 30  # of one person: the latest
_FIRST_LOOK, _WIDE_LOOK = 5, 8  # cases and checks
_BATCH = 50  # to a transaction, which an erasure has to wait for

_UNMEASURED = """
    SELECT key, subject FROM pictures CROSS JOIN unmatched_checks ON key = pictures.check_key
    WHERE NOT EXISTS (SELECT 1 FROM check_features WHERE check_key = key AND version = ?1)
"""
_NEW_CASES = "cases NOT INDEXED WHERE number > (SELECT number FROM searched_cases) AND version = ?1"
_NEW_CHECKS = (
    "SELECT subject, key FROM check_features CROSS JOIN checks ON key = check_key WHERE NOT is_searched"
)
_MEASURED = "check_features JOIN unmatched_checks ON key = check_key WHERE version = ? AND outline NOTNULL"


class _Due(NamedTuple):
    subject: str
    last_case: int  # 0 where only checks are new
    new_checks: list[str]


@dataclass(frozen=True)
class _Signer:
    """All that is signed under one ID."""

    subject: str
    hands: list[Hand] = field(default_factory=list)  # the main one first
    active: frozenset[str] = frozenset()  # the keys of the specimens that are in use and not held

    def is_enrolled_with(self, hand: Hand) -> bool:
        return hand is self.hands[0] and not self.active.isdisjoint(hand.keys)


def is_due(db: Database) -> bool:
    query = f"SELECT EXISTS (SELECT 1 FROM {_NEW_CASES}) OR EXISTS ({_NEW_CHECKS}) OR EXISTS ({_UNMEASURED})"
    return bool(db.execute(query, [extraction.VERSION]).fetchone()[0])


def catch_up(store: Store, progress: Progress, most_seconds: float) -> int:
    """Returns how many people were searched. Once the time is up, each stage ends with its batch in hand."""
    deadline, searched = time.monotonic() + most_seconds, 0
    with store.reading() as db:
        unmeasured = db.execute(_UNMEASURED, [extraction.VERSION]).fetchall()
    for batch in _batches(unmeasured, progress, N_("Measuring checks"), deadline):
        _measure(store, batch)
    with store.reading() as db:
        if not (people := _due(db)):
            return 0
        crowd = _Crowd(db)
    for some in _batches(people, progress, N_("Comparing people"), deadline):
        with store.reading() as db:
            found = crowd.search(db, [each.subject for each in some])
        with store.writing() as db:
            for each in some:
                links.drop(db, each.subject)
            links.add(db, found)
            db.conn.executemany(
                "UPDATE check_features SET is_searched = 1 WHERE check_key = ?",
                [(key,) for each in some for key in each.new_checks],
            )
            db.execute("UPDATE searched_cases SET number = max(number, ?)", [some[-1].last_case])
        searched += len(some)
    return searched


def _due(db: Database) -> list[_Due]:
    """In the order of their cases' numbers, so that one number says how far the search has got."""
    checks = defaultdict(list)
    for subject, key in db.execute(_NEW_CHECKS):
        checks[subject].append(key)
    cases = db.execute(f"SELECT person, max(number) FROM {_NEW_CASES} GROUP BY person", [extraction.VERSION])
    last = dict.fromkeys(checks, 0) | dict(cases.fetchall())
    return [_Due(each, last[each], checks[each]) for each in sorted(last, key=last.__getitem__)]


class _Crowd:
    """Everybody's outlines, in memory for one search."""

    def __init__(self, db: Database) -> None:
        self._cases, self._people = index.CaseIndex(), records.head_count(db)
        rows = db.execute(f"SELECT key, subject, outline FROM {_MEASURED}", [extraction.VERSION]).fetchall()
        self._checks = [(key, subject) for key, subject, _ in rows]
        self._outlines = np.frombuffer(b"".join(row[2] for row in rows), np.float32).reshape(
            -1, outline.LENGTH
        )

    def search(self, db: Database, subjects: list[str]) -> list[Link]:
        recall = self._cases.recall(db)
        return [link for subject in subjects for link in self._links_of(recall, subject)]

    def _links_of(self, recall: index.Recall, subject: str) -> Iterator[Link]:
        signer = _signer(recall.db, subject)
        yield from _second_hands(signer)
        # A link may have been found from the other end, so earlier partners are always compared again.
        others = links.partners_of(recall.db, subject)
        for hand in signer.hands:
            glances = self._glances(recall, subject, hand, _FIRST_LOOK).items()
            others.update(other for other, glance in glances if hands.is_worth_a_look(glance))
        for other in others:
            # In a fixed order, so that both ends agree.
            pair = sorted([signer, _signer(recall.db, other)], key=lambda each: each.subject)
            yield from self._links_between(recall, *pair)

    def _links_between(self, recall: index.Recall, one: _Signer, other: _Signer) -> Iterator[Link]:
        for ours, theirs in product(one.hands, other.hands):
            resemblance = hands.resemblance(ours, theirs)
            background = partial(self._background, recall, {one.subject: ours, other.subject: theirs})
            if hands.is_same_signature(resemblance, (ours, theirs), background, self._people):
                is_twice = one.is_enrolled_with(ours) and other.is_enrolled_with(theirs)
                kind = LeadKind.DUPLICATE if is_twice else LeadKind.SEVERAL_IDS
                yield Link(kind, Side(one.subject, ours.keys), Side(other.subject, theirs.keys), resemblance)

    def _background(self, recall: index.Recall, ends: dict[str, Hand]) -> float:
        glances = (self._glances(recall, subject, hand, _WIDE_LOOK) for subject, hand in ends.items())
        return sum(hands.background(each.values()) for each in glances) / len(ends)

    def _glances(self, recall: index.Recall, subject: str, hand: Hand, most: int) -> dict[str, float]:
        """By subject, at the nearest of the others' cases and checks."""
        cases = recall.nearest(hand.outline, most + 1)  # their own is usually the first
        near = [(person, case.specimens) for person, case in cases if person != subject]
        near += self._nearest_checks(recall.db, subject, hand, most)
        near.sort(key=lambda each: -(each[1]["outline"] @ hand.outline).max())
        if not (near := near[:most]):
            return {}
        others, signatures = zip(*near, strict=True)
        best_last = sorted(zip(hands.glance(hand, signatures).tolist(), others, strict=True))
        return {other: glance for glance, other in best_last}

    def _nearest_checks(
        self, db: Database, subject: str, hand: Hand, most: int
    ) -> list[tuple[str, Features]]:
        distances = -(self._outlines @ hand.outline)
        pool = np.arange(len(distances))
        if len(pool) > (enough := MOST_CHECKS + most):  # their own are among them
            pool = np.argpartition(distances, enough)[:enough]
        nearest = [self._checks[row] for row in pool[np.argsort(distances[pool])]]
        query = "SELECT features FROM check_features WHERE check_key = ? AND version = ?"
        return [
            (other, np.frombuffer(stored, extraction.RECORD))
            for key, other in [each for each in nearest if each[1] != subject][:most]
            for (stored,) in db.execute(query, [key, extraction.VERSION])  # it may have been purged since
        ]


def _signer(db: Database, subject: str) -> _Signer:
    cases = sorted(index.cases_of(db, subject), key=lambda case: case.held)
    query = f"SELECT key, features FROM {_MEASURED} AND subject = ? ORDER BY event DESC LIMIT ?"
    checks = dict(db.execute(query, [extraction.VERSION, subject, MOST_CHECKS]).fetchall()[::-1])
    in_use = "SELECT check_key FROM specimens WHERE person = ? AND status != 'retired'"
    for (learned,) in db.execute(in_use, [subject]):
        checks.pop(learned, None)  # one signing must not count as two
    if not (keys := [*(key for case in cases for key in case.keys), *checks]):
        return _Signer(subject)
    checked = np.frombuffer(b"".join(checks.values()), extraction.RECORD)
    signatures = np.concatenate([*(case.specimens for case in cases), checked])
    active = frozenset(key for case in cases if not case.held for key in case.keys)
    return _Signer(subject, hands.hands_of(keys, signatures, active), active)


def _second_hands(signer: _Signer) -> Iterator[Link]:
    for hand in signer.hands[1:]:
        if hands.is_second_hand(hand, main := signer.hands[0]):
            sides = Side(signer.subject, main.keys), Side(signer.subject, hand.keys)
            yield Link(LeadKind.TWO_HANDS, *sides, hands.resemblance(main, hand))


def _measure(store: Store, checks: list[tuple[str, str]]) -> None:
    with store.reading() as db:
        rows = [(key, extraction.VERSION, *_stored(db, key, subject)) for key, subject in checks]
    with store.writing() as db:
        still_kept = "SELECT check_key, ?2, 0, ?3, ?4 FROM pictures WHERE check_key = ?1"
        db.conn.executemany(f"REPLACE INTO check_features {still_kept}", rows)


def _stored(db: Database, check: str, subject: str) -> tuple[bytes | None, bytes | None]:
    """Turned to lie as the person's specimens do. Two slips put down askew would pass for a second hand."""
    with suppress(InvalidInputError, NoSignatureError, UnreadableImageError):
        query = Query(pictures.ink_of(db, check))
        seen = (look for case in index.cases_of(db, subject) for look in looks(query, case))
        features = query.at(next((look.turn for look in seen if is_same_design(look)), 0))
        return features["outline"].tobytes(), features.tobytes()
    return None, None


def _batches(items: Sequence[Item], progress: Progress, label: str, deadline: float) -> Iterator[list[Item]]:
    batch = []
    for number, item in enumerate(progress(items, label) if items else (), 1):
        batch.append(item)
        if len(batch) == _BATCH or number == len(items):
            yield batch
            if time.monotonic() >= deadline:
                return
            batch = []
