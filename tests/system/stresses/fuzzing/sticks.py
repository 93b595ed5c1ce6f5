"""Files on a stick whose signatures are good and whose contents are odd, as a faulty device might write."""

import hashlib
import json
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import pyrage
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from sigedge import CaseBase
from sigedge.errors import SigedgeError
from sigedge.store import events
from sigedge.store.events import Event
from sigedge.store.identity import public_hex
from sigedge.sync import departures, envelope, exchange, fleet, freshness, membership
from sigedge.sync.errors import RefusedError
from sigedge.sync.membership import Keys
from sigedge.sync.sticks import FOLDER, Stick
from support.fleet import admit
from system.stresses.fuzzing import odd
from system.stresses.fuzzing.harness import Case

_FILE = b"not a picture"
_DIGEST = hashlib.sha256(_FILE).hexdigest()
_CHANGES: list[tuple[str, dict[str, Any], dict[str, Any]]] = [  # a kind, its detail and its personal content
    ("person.added", {}, {"person_id": "7", "name": "Synthetic writer 7"}),
    ("person.edited", {}, {"name": "Renamed", "note": "A note", "suspended": True}),
    ("person.merged", {"into": "0" * 32}, {}),
    ("person.erased", {"specimens": ["1" * 32]}, {}),
    ("specimen.added", {"specimen": "2" * 32, "status": "active"}, {"digest": "3" * 64, "file": _DIGEST}),
    ("check.made", {"key": "4" * 32, "decision": "match", "claimed": True}, {"reason": "", "person_id": "7"}),
    ("device.named", {}, {"name": "Hall A"}),
    ("sync.made", {"holds": {"5" * 64: 1}}, {}),
]


class _Bundle(NamedTuple):
    manifest: dict[str, Any]
    ciphertext: bytes
    described: str


@dataclass(frozen=True)
class _Pair:
    """The admin's device, and the keys of a member that writes to it."""

    admin: CaseBase
    stick: Stick
    keys: Keys

    def put(self, kind: str, fields: dict[str, Any], rest: bytes = b"") -> None:
        line = json.dumps({**fields, "writer": self.keys.device})
        lines = f"sigedge {kind} {envelope.FORMAT}\n{line}\n".encode()
        shutil.rmtree(self.stick.root / FOLDER, ignore_errors=True)
        self.stick.write(f"odd.{kind}", lines, self.keys.signing.sign(lines).hex().encode(), b"\n", rest)

    def next_bundle(self, spoil: Callable[[dict[str, Any]], dict[str, Any]], chance: Random) -> _Bundle:
        """`spoil` is given the event's detail, its personal content or the event itself."""
        kind, *parts = chance.choice(_CHANGES)
        spoilt = chance.randrange(4)
        detail, personal = (
            json.dumps(spoil(each) if at == spoilt else each) for at, each in enumerate(parts)
        )
        with self.admin.changing() as changes:
            own = events.compose(changes.db, "fuzz", kind, f"{chance.randrange(5):032}", {}, {}).event
            (counter, last), roll = events.head(changes.db, self.keys.device), fleet.standing(changes)[1]
        changed = {
            "device": self.keys.device,
            "counter": counter + 1,
            "previous_hash": last,
            "detail": detail,
        }
        fields: dict[str, Any] = own._asdict() | changed | {"personal_hash": events.salted(b"salt", personal)}
        if kind in ("device.named", "sync.made"):
            fields["subject"] = self.keys.device
        event = Event(**fields | (spoil(fields) if spoilt >= len(parts) else {}))
        digest = hashlib.sha256(events.canonical(event).encode(errors="replace")).hexdigest()
        file = _FILE if _DIGEST in personal else b""
        line = [
            event,
            self.keys.signing.sign(bytes.fromhex(digest)).hex(),
            b"salt".hex(),
            personal,
            len(file),
        ]
        readers = [pyrage.x25519.Recipient.from_str(each) for each in roll.members.values()]
        ciphertext = pyrage.encrypt(json.dumps(line).encode() + b"\n" + file, readers)
        manifest = {
            **{"fleet": roll.fleet, "roll": roll.signatures, "readers": sorted(roll.members), "subjects": ""},
            **{"chain": self.keys.device, "first": counter + 1, "last": counter + 1, "last_hash": digest},
            **{"size": len(ciphertext), "digest": hashlib.sha256(ciphertext).hexdigest()},
        }
        return _Bundle(
            manifest, ciphertext, f"{kind} {_changes(fields, event._asdict())} {detail} {personal}"
        )

    def sync(self) -> None:
        """One bad file is refused by name. It never stops a sync, nor the device's own work afterwards."""
        try:
            refused = exchange.sync(self.admin, self.stick).refused
            with self.admin.changing() as changes:
                freshness.devices(changes.db)
                changes.record("screen.resumed", "public screen")
        except SigedgeError as error:
            raise AssertionError(f"the sync has stopped: {error}") from error
        if refused:
            raise RefusedError(str(refused))

    def approve(self) -> None:
        found, refused = fleet.waiting(self.admin, self.stick)
        if refused:
            raise RefusedError(str(refused))
        fleet.approve(self.admin, found[0])
        departures.revoke(self.admin, found[0].code)  # or every later sync would have more to write


def request_cases(folder: Path, chance: Random, rounds: int) -> Iterator[Case]:
    with _pair(folder) as pair:
        for _ in range(rounds):
            key = Ed25519PrivateKey.from_private_bytes(chance.randbytes(32))
            newcomer = replace(pair, keys=replace(pair.keys, device=public_hex(key), signing=key))
            former = chance.choice([pair.keys.device, "5" * 64, chance.choice(odd.TEXTS)])
            brings = {former: chance.choice([0, 1, chance.choice(odd.VALUES)])}
            fields = {"recipient": pair.keys.recipient, "was": [former], "brings": brings}
            fields = odd.fields(fields, chance) if chance.random() < 0.5 else fields
            newcomer.put("request", fields)
            yield fields, newcomer.approve


def manifest_cases(folder: Path, chance: Random, rounds: int) -> Iterator[Case]:
    with _pair(folder) as pair:
        for _ in range(rounds):
            manifest, ciphertext, _described = pair.next_bundle(dict, chance)
            spoilt = odd.fields(manifest, chance) if chance.random() < 0.9 else manifest
            pair.put("bundle", spoilt, ciphertext)
            yield _changes(manifest, spoilt), pair.sync


def event_cases(folder: Path, chance: Random, rounds: int) -> Iterator[Case]:
    with _pair(folder) as pair:
        for _ in range(rounds):
            manifest, ciphertext, described = pair.next_bundle(partial(odd.fields, chance=chance), chance)
            pair.put("bundle", manifest, ciphertext)
            yield described, pair.sync


@contextmanager
def _pair(folder: Path) -> Iterator[_Pair]:
    with CaseBase(folder / "admin") as admin, CaseBase(folder / "member") as member:
        fleet.create(admin)
        admit(admin, [member], folder)
        with member.changing() as changes:
            keys = membership.keys(changes.db)
        yield _Pair(admin, Stick(folder), keys)


def _changes(good: dict[str, Any], spoilt: dict[str, Any]) -> dict[str, Any]:
    return {name: spoilt.get(name) for name in good if spoilt.get(name) != good[name]}
