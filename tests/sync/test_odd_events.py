"""A member whose software has gone wrong signs what it should not."""

import io
import json

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from sigedge.store import log
from sigedge.store.identity import public_hex
from sigedge.store.log import Entry
from sigedge.sync import membership, sticks
from sigedge.sync.sticks import DamagedFileError
from support.fleet import ids, sync


def sign_oddly(base, kind, detail, personal, **odd):
    with base.changing() as changes:
        good = log.compose(changes.db, "library", kind, log.new_key(), detail, personal)
        event = good.event._replace(**odd)
        signature = membership.keys(changes.db).signing.sign(bytes.fromhex(event.hash()))
        log.insert(changes.db, Entry(event, signature, good.salt, good.personal), None)
        changes.db.execute("UPDATE chains SET rank = ? WHERE device = ?", [good.event.rank, event.device])


@pytest.mark.parametrize(
    ("kind", "detail", "personal", "odd", "cause"),
    [
        ("screen.resumed", {}, {}, {"rank": 2**63 - 1}, "malformed"),
        ("screen.resumed", {}, {}, {"time": "9999-12-31T23:59:59+00:00"}, "malformed"),
        ("specimen.added", {"specimen": "1", "status": "active"}, {"digest": "2"}, {}, "malformed"),
        ("check.made", {"key": "1"}, {}, {}, "cannot be stored"),
    ],
)
def test_its_bundle_is_refused_and_work_goes_on(trio, stick, kind, detail, personal, odd, cause):
    a, b, c = trio
    sign_oddly(b, kind, detail, personal, **odd)
    with c.changing() as changes:
        changes.add_person("1", None)
    tally = sync(stick, c, b, a)
    assert (ids(a), tally.incoming["checks"]) == (["1"], 0)
    assert [cause in each for each in tally.refused.values()] == [True]


def test_a_signed_manifest_with_text_that_is_not_unicode_is_spoiled():
    key = Ed25519PrivateKey.generate()
    fields = json.dumps({"writer": public_hex(key), "roll": {"\ud800": ""}})
    lines = f"sigedge bundle {sticks.FORMAT}\n{fields}\n".encode()
    with pytest.raises(DamagedFileError):
        sticks.read_header("bundle", io.BytesIO(lines + key.sign(lines).hex().encode() + b"\n"))
