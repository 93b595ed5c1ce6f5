import random
import re
import shutil
import sqlite3
from contextlib import closing
from unittest import mock

import pytest

import sigedge
from sigedge import settings
from sigedge.audit import chain, tables
from sigedge.roles import Role, Staff
from sigedge.store import aliases, log, projection
from sigedge.store.database import Store

LAST = "(SELECT max(position) FROM events)"
FIRST_DEVICE = "(SELECT device FROM events WHERE position = 1)"
RULING = "(SELECT position FROM events WHERE kind = 'check.ruled')"
REWIND = f"""
    DELETE FROM events WHERE position = {LAST};
    UPDATE chains SET (counter, hash) = (
        SELECT max(counter), hash FROM events WHERE events.device = chains.device
    );
"""


@pytest.fixture(autouse=True)
def short_runs(monkeypatch):
    monkeypatch.setattr(chain, "RUN_LENGTH", 5)
    monkeypatch.setattr(tables, "EVENTS_AT_ONCE", 4)


def faults(home):
    with closing(Store(home)) as store:
        return "\n".join(chain.faults(store))


def test_a_new_case_base_and_one_with_an_erasure_verify(worked, tmp_path):
    assert faults(tmp_path / "new") == faults(worked) == ""
    with sigedge.CaseBase(worked) as base:
        base.erase("ID-404")
        base.erase("ID-002")
    assert faults(worked) == ""


def test_changed_settings_verify(base):
    wanted = {"job": "exams", "source": "usb", "picture-days": "7", "sound": "on"}
    settings.change(base, Staff("admin1", Role.ADMIN), wanted)
    assert list(chain.faults(base.store)) == []


def test_one_person_under_two_keys_verifies(worked):
    with closing(Store(worked)) as store, store.writing() as db:
        one, other = (key for (key,) in db.execute("SELECT key FROM people"))
        aliases.link(db, one, other)
        projection.replay(db, one)
    assert faults(worked) == ""


def test_entries_set_aside_verify_and_must_have_no_effect(worked, tamper):
    tamper(f"UPDATE chains SET accepted_until = 4 WHERE device = {FIRST_DEVICE}")
    assert "'people' disagrees" in faults(worked)
    with closing(Store(worked)) as store, store.writing() as db:
        for (key,) in db.execute("SELECT key FROM people").fetchall():
            projection.replay(db, key)
    assert faults(worked) == ""


@pytest.mark.parametrize(
    ("script", "fault"),
    [
        (
            "UPDATE events SET actor = 'operator2' WHERE position = 3",
            r"^entry 3 of device \S+ has been altered$",
        ),
        (f"UPDATE events SET time = '2020' WHERE position = {LAST}", "has been altered"),
        ("UPDATE events SET signature = zeroblob(64) WHERE position = 2", "entry 2 .* has been altered"),
        ("UPDATE events SET kind = x'00ff' WHERE position = 2", "entry 2 .* has been altered"),
        ("UPDATE events SET counter = 'two' WHERE position = 2", "1 of the log's entries belong to no chain"),
        ("DELETE FROM events WHERE position IN (5, 6)", "entries 5 to 6 .* are missing"),
        ("DELETE FROM events WHERE position = 1", "entry 1 .* is missing"),
        (f"DELETE FROM events WHERE position = {LAST}", r"^entry \d+ of device \S+ is missing$"),
        ("UPDATE events SET position = 99 WHERE position = 3", "entry 4 .* is out of order"),
        (
            "UPDATE events SET counter = -counter WHERE position IN (2, 3);"
            "UPDATE events SET counter = 5 + counter WHERE position IN (2, 3)",
            "entry 2 .* has been altered",
        ),
        (f"DELETE FROM events WHERE device = {FIRST_DEVICE}", "entries 1 to 12 .* are missing"),
        (f"DELETE FROM chains WHERE device = {FIRST_DEVICE}", "12 of the log's entries belong to no chain"),
        (
            f"DELETE FROM identities WHERE number = 1; DELETE FROM chains WHERE device = {FIRST_DEVICE};"
            "DELETE FROM events WHERE position <= 12",
            "12 of the log's places are empty",
        ),
        ("DELETE FROM events; DELETE FROM chains", "'people' disagrees"),
        ("UPDATE chains SET hash = 'other'", "not the one that ended its chain"),
        (f"UPDATE personal SET content = '{{}}' WHERE event = {RULING}", "personal details altered"),
        ("UPDATE personal SET content = CAST(x'ff' AS TEXT) WHERE event = 1", "personal details altered"),
        (f"DELETE FROM personal WHERE event = {RULING}", "lost its personal details without an erasure"),
        ("UPDATE files SET file = x'00' WHERE event = 2", "^entry 2 .* picture altered$"),
        ("DELETE FROM files WHERE event = 2", "^entry 2 .* lost its picture without an erasure$"),
        ("INSERT INTO files VALUES (1, x'00')", "a picture that it was not signed with"),
        ("INSERT INTO erased SELECT subject FROM events WHERE position = 1", "no such erasure"),
        ("INSERT INTO erased SELECT subject FROM events WHERE position = 1", "still holds personal details"),
        ("DELETE FROM erased", "no longer marked so"),
        ("UPDATE people SET name = 'Other'", "^the table 'people' disagrees with the log about 2 "),
        (
            "INSERT INTO people (key, person_id, person_id_folded) VALUES ('zz', '7', '7')",
            "'people' disagrees",
        ),
        ("UPDATE specimens SET status = 'retired' WHERE event = 2", "'specimens' disagrees"),
        ("UPDATE checks SET ruling = 'rejected' WHERE ruling = 'accepted'", "'checks' disagrees"),
        ("DELETE FROM checks", "'checks' disagrees"),
        ("UPDATE settings SET value = 'lenient'", "the setting 'strictness' is not as it was last set"),
    ],
)
def test_tampering_is_found_even_in_runs_that_were_verified_before(worked, tamper, script, fault):
    assert faults(worked) == ""
    tamper(script)
    found = faults(worked)
    assert re.search(fault, found), found
    assert not re.search("ID-|Synthetic|Passport", found)


def test_a_chain_without_its_checksum_has_every_signature_verified_once(worked, tamper, monkeypatch):
    monkeypatch.setattr(chain, "RUN_LENGTH", 1000)
    monkeypatch.setattr(log, "is_signed", verify := mock.Mock(wraps=log.is_signed))
    assert (faults(worked), verify.call_count) == ("", 2)
    tamper("UPDATE chains SET checksum = 0")
    assert (faults(worked), verify.call_count > 20) == ("", True)
    verify.reset_mock()
    assert (faults(worked), verify.call_count) == ("", 2)


def test_an_entry_altered_with_its_hash_fails_its_signature(worked, tamper):
    with closing(Store(worked)) as store, store.reading() as db:
        [(_, entry)] = log._select(db, f"WHERE position = {LAST}", [])
    forged = entry.event._replace(actor="operator2").hash()
    tamper(f"""
        UPDATE events SET actor = 'operator2', hash = '{forged}' WHERE position = {LAST};
        UPDATE chains SET hash = '{forged}' WHERE device = '{entry.event.device}';
    """)
    assert faults(worked).endswith("has been altered")


def test_a_local_backup_shows_that_a_chain_was_cut_short(worked, tamper):
    (worked / "backups").mkdir()
    shutil.copy(worked / "casebase.sqlite", worked / "backups" / "1.sqlite")
    (worked / "backups" / "2.sqlite").write_bytes(b"damaged" * 100)
    assert faults(worked) == ""
    tamper(REWIND)
    assert "is in a local backup, but no longer in the log" in faults(worked)


def test_any_changed_byte_of_an_entry_is_found(worked):
    rng = random.Random(0)
    with closing(Store(worked)) as store, closing(sqlite3.connect(worked / "casebase.sqlite")) as other:
        other.isolation_level = None
        other.execute("PRAGMA synchronous = OFF")
        for column in (*log.Event._fields, "hash", "signature"):
            position = rng.randrange(2, 13)
            [value] = other.execute(f"SELECT {column} FROM events WHERE position = ?", [position]).fetchone()
            changed = bytearray(value if isinstance(value, bytes) else str(value).encode())
            changed[rng.randrange(len(changed))] ^= rng.choice([0x40, 0x80])
            kind = "BLOB" if isinstance(value, bytes) else "TEXT"
            other.execute(
                f"UPDATE events SET {column} = CAST(? AS {kind}) WHERE position = ?", [changed, position]
            )
            assert list(chain.faults(store)), column
            other.execute(f"UPDATE events SET {column} = ? WHERE position = ?", [value, position])
        assert list(chain.faults(store)) == []


def test_an_erasure_in_the_middle_of_the_search_neither_waits_nor_is_a_fault(worked, tamper):
    tamper("UPDATE events SET signature = x'00' WHERE position = 1")
    with closing(Store(worked)) as store, sigedge.CaseBase(worked) as base:
        found = chain.faults(store)
        for _ in found:
            base.erase("ID-001")
            break
        assert list(found) == []
