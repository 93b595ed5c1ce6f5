"""Files on a stick whose signatures are good and whose contents are odd, as a faulty device might write."""

import hashlib
import json
import shutil
from dataclasses import dataclass, replace

import pyrage
import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from hypothesis import strategies as st

from sigedge import CaseBase
from sigedge.errors import SigedgeError
from sigedge.store import events, log
from sigedge.store.identity import public_hex
from sigedge.store.log import Event
from sigedge.sync import devices, membership, sticks
from sigedge.sync import service as fleet
from sigedge.sync.membership import DeviceKeys
from sigedge.sync.sticks import FOLDER, RefusedFileError, Stick
from support import odd
from support.fleet import ADMIN, admit

_FILE = b"not a picture"
_DIGEST = hashlib.sha256(_FILE).hexdigest()
_CHANGES = [  # a kind, its detail and its personal content
    ("person.added", {}, {"person_id": "7", "name": "Synthetic writer 7"}),
    ("person.edited", {}, {"name": "Renamed", "note": "A note", "suspended": True}),
    ("person.merged", {"into": "0" * 32}, {}),
    ("person.erased", {"specimens": ["1" * 32]}, {}),
    ("specimen.added", {"specimen": "2" * 32, "status": "active"}, {"digest": "3" * 64, "file": _DIGEST}),
    ("check.made", {"key": "4" * 32, "decision": "match", "claimed": True}, {"reason": "", "person_id": "7"}),
    ("device.named", {}, {"name": "Hall A"}),
    ("sync.made", {"holds": {"5" * 64: 1}}, {}),
]


@dataclass(frozen=True)
class _Pair:
    """The admin's device, and the keys of a member that writes to it."""

    admin: CaseBase
    stick: Stick
    keys: DeviceKeys

    def put(self, kind, fields, rest=b""):
        line = json.dumps({**fields, "writer": self.keys.device})
        lines = f"sigedge {kind} {sticks.FORMAT}\n{line}\n".encode()
        shutil.rmtree(self.stick.root / FOLDER, ignore_errors=True)
        self.stick.write(f"odd.{kind}", lines, self.keys.signing.sign(lines).hex().encode(), b"\n", rest)

    def next_bundle(self, draw, spoil):
        """`spoil` is given the event's detail, its personal content or the event itself."""
        kind, *parts = draw(st.sampled_from(_CHANGES))
        spoilt, subject = draw(st.integers(0, 3)), draw(st.integers(0, 4))
        detail, personal = (
            json.dumps(spoil(each) if at == spoilt else each) for at, each in enumerate(parts)
        )
        with self.admin.changing() as changes:
            own = log.compose(changes.db, "fuzz", kind, f"{subject:032}", {}, {}).event
            (counter, last), roll = log.head(changes.db, self.keys.device), membership.fleet_of(changes.db)
        changed = {
            "device": self.keys.device,
            "counter": counter + 1,
            "previous_hash": last,
            "detail": detail,
        }
        fields = own._asdict() | changed | {"personal_hash": log.salted(b"salt", personal)}
        if kind in ("device.named", "sync.made"):
            fields["subject"] = self.keys.device
        event = Event(**fields | (spoil(fields) if spoilt >= len(parts) else {}))
        digest = hashlib.sha256(log.canonical(event).encode(errors="replace")).hexdigest()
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
            **{"fleet": roll.id, "roll": roll.signatures, "readers": sorted(roll.members), "subjects": ""},
            **{"chain": self.keys.device, "first": counter + 1, "last": counter + 1, "last_hash": digest},
            **{"size": len(ciphertext), "digest": hashlib.sha256(ciphertext).hexdigest()},
        }
        return manifest, ciphertext

    def sync(self):
        """One bad file is refused by name. It never stops a sync, nor the device's own work afterwards."""
        try:
            refused = fleet.sync(self.admin, ADMIN, self.stick.root).refused
            with self.admin.changing() as changes:
                devices.listed(changes.db)
                changes.record("public screen", events.ScreenResumed())
        except SigedgeError as error:
            raise AssertionError(f"the sync has stopped: {error}") from error
        if refused:
            raise RefusedFileError(str(refused))

    def approve(self):
        found, refused = fleet.join_requests(self.admin, ADMIN, self.stick.root)
        if refused:
            raise RefusedFileError(str(refused))
        fleet.approve(self.admin, ADMIN, self.stick.root, found[0].code)
        fleet.revoke(self.admin, ADMIN, found[0].code)  # or every later sync would have more to write


@pytest.fixture
def pair(device, stick):
    fleet.create(admin := device("admin"), ADMIN)
    admit(admin, [member := device("member")], stick)
    with member.changing() as changes:
        return _Pair(admin, Stick(stick), membership.keys(changes.db))


def test_requests_to_join(fuzz, pair):
    def case(draw):
        key = Ed25519PrivateKey.generate()
        newcomer = replace(pair, keys=replace(pair.keys, device=public_hex(key), signing=key))
        former = draw(st.sampled_from([pair.keys.device, "5" * 64]) | odd.texts)
        brings = {former: draw(st.integers(0, 1) | odd.values)}
        fields = {"recipient": pair.keys.recipient, "was": [former], "brings": brings}
        newcomer.put("request", draw(st.just(fields) | odd.fields(fields)))
        return newcomer.approve

    fuzz(case, quick=30, long=300)


def test_manifests(fuzz, pair):
    def case(draw):
        manifest, ciphertext = pair.next_bundle(draw, spoil=dict)
        pair.put("bundle", draw(odd.fields(manifest)) if draw(st.integers(0, 9)) else manifest, ciphertext)
        return pair.sync

    fuzz(case, quick=30, long=300)


def test_events(fuzz, pair):
    def case(draw):
        pair.put("bundle", *pair.next_bundle(draw, spoil=lambda good: draw(odd.fields(good))))
        return pair.sync

    fuzz(case, quick=20, long=400)
