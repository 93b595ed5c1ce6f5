"""A case base of very many people with a long audit trail, for timing pages.

Three devices have shared two years' work. Every entry is signed and the tables follow the log, but only the
people with the IDs 1 to 5 have real (synthetic) specimens: the rest share one tiny picture, with no features.
"""

import hashlib
import random
import shutil
from collections.abc import Mapping
from datetime import timedelta
from pathlib import Path
from typing import Any

import cv2
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from sqlite_utils import Database

import sigedge
from sigedge.imaging.decoding import encode_png
from sigedge.store import clock, database, identity, log, projection
from sigedge.synthetic import Writer

REAL_PEOPLE = range(1, 6)
_INTAKES = 20
_SPAN = timedelta(days=730)
_ERASED, _WAITING = 20, 200
_WORDS = ("Synthetic writer", "Écrivain synthétique", "نویسندهٔ ساختگی", "कृत्रिम लेखक", "合成書き手")
_OPERATORS = [f"operator{number}" for number in range(1, 21)]
_STAMP = "built-from"


def large(home: Path, people: int, entries: int) -> Path:
    """It is kept until this file or a migration changes. Copy it before changing it."""
    sources = b"".join(source.read_bytes() for source in (Path(__file__), *database.MIGRATIONS))
    stamp = f"{people} {entries} {hashlib.sha256(sources).hexdigest()}"
    if (home / _STAMP).exists():
        if (home / _STAMP).read_text() == stamp:
            return home
    elif home.exists() and any(home.iterdir()):
        raise SystemExit(f"{home} holds something else")
    unfinished = home.with_name(f"{home.name}.part")
    shutil.rmtree(unfinished, ignore_errors=True)
    with sigedge.CaseBase(unfinished, actor="admin1") as base:
        _build(base, people, entries)
    (unfinished / _STAMP).write_text(stamp)
    shutil.rmtree(home, ignore_errors=True)
    return unfinished.rename(home)


def _build(base: sigedge.CaseBase, people: int, entries: int) -> None:
    with base.changing() as changes:
        changes.db.execute("PRAGMA cache_size = -1000000")
        log = _Log(changes.db, entries)
        for intake in range(1, _INTAKES + 1):
            while len(log.people) < people * intake // _INTAKES:
                log.enrol()
            while log.rank < entries * intake // _INTAKES:
                log.work_a_shift()
    for seed in REAL_PEOPLE:
        base.enrol(str(seed), map(Writer(seed).sign, range(4)), f"Synthetic writer {seed}")
    for number in range(_ERASED):
        base.erase(_person_id(people * number // _ERASED))


def _person_id(number: int) -> str:
    return f"{number + 100:07}"


class _Log:
    """Writes the log as its devices would have, without the look-ups that `Changes.record` makes."""

    def __init__(self, db: Database, entries: int) -> None:
        self._db, self._entries, self._random = db, entries, random.Random(0)
        self._start = clock.now() - _SPAN - timedelta(days=1)
        self._picture = encode_png(cv2.resize(Writer(0).sign(0), (32, 12), interpolation=cv2.INTER_AREA))
        keys = [identity.current(db)[1], Ed25519PrivateKey.generate(), Ed25519PrivateKey.generate()]
        self._keys = {identity.public_hex(key): key for key in keys}
        self.people: list[str] = []
        self.rank = 0
        for number, device in enumerate(self._keys, start=1):
            self._device = device
            self._record("admin1", "device.named", device, {"name": f"Desk {number}"})

    def enrol(self) -> None:
        person, number = self._key(), len(self.people)
        name = f"{_WORDS[number % len(_WORDS)]} {number + 100}"
        self._record("admin1", "person.added", person, {}, {"person_id": _person_id(number), "name": name})
        self._record("admin1", "consent.recorded", person, {}, {"means": "in_writing"})
        file = hashlib.sha256(self._picture).hexdigest()
        for _ in range(3):
            detail, personal = (
                {"specimen": self._key(), "status": "active"},
                {"digest": self._key(), "file": file},
            )
            self._record("admin1", "specimen.added", person, detail, personal, self._picture)
        self.people.append(person)

    def work_a_shift(self) -> None:
        self._device, operator = self._random.choice(list(self._keys)), self._random.choice(_OPERATORS)
        self._record(operator, "staff.signed_in", operator, {})
        for person in self._random.choices(self.people, k=50):
            self._check(person, operator)
        self._record(operator, "staff.signed_out", operator, {"cause": "idle"})

    def _check(self, person: str, operator: str) -> None:
        [decision] = self._random.choices(["match", "review", "no_match"], [88, 10, 2])
        check = {"key": self._key(), "decision": decision}
        found = {"reason": "Made up for a benchmark.", "score": self._random.random(), "resembles": None}
        self._record("kiosk", "check.made", person, {**check, "claimed": True, "context": None}, found)
        if decision != "match" and self.rank < self._entries - 8 * _WAITING:
            self._record(operator, "specimens.viewed", person, {})
            ruled = {"ruling": "accepted" if decision == "review" else "rejected", "ruled_by": operator}
            self._record(operator, "check.ruled", person, check | ruled, {"ruling_reason": "Compared by eye"})

    def _record(
        self,
        actor: str,
        kind: str,
        subject: str,
        detail: Mapping[str, Any],
        personal: Mapping[str, Any] | None = None,
        file: bytes | None = None,
    ) -> None:
        self.rank += 1
        counter, previous = log.head(self._db, self._device)
        time = (self._start + _SPAN * min(self.rank / self._entries, 1)).isoformat(timespec="seconds")
        salt, content = (self._random.randbytes(16), log.canonical(personal)) if personal else (None, None)
        hashed = log.salted(salt, content) if salt and content else None
        said = (kind, subject, actor, time, 0, log.canonical(detail), hashed, previous)
        event = log.Event(self._device, counter + 1, self.rank, *said)
        entry = log.Entry(event, self._keys[self._device].sign(bytes.fromhex(event.hash())), salt, content)
        projection.apply(self._db, log.insert(self._db, entry, file), entry, subject)

    def _key(self) -> str:
        return self._random.randbytes(16).hex()
