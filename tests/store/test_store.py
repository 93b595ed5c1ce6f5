import hashlib
import json
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

import sigedge
from sigedge.features import extraction
from sigedge.imaging.decoding import encode_png
from sigedge.store.database import FILE_NAME
from sigedge.synthetic import Writer


def rows(home, query):
    with closing(sqlite3.connect(home / FILE_NAME)) as connection, connection:
        return connection.execute(query).fetchall()


def everything_in(home):
    return {file.name: file.read_bytes() for file in home.iterdir()}


def first_candidate(base, seed):
    return base.identify(Writer(seed).sign(50)).candidates[0].person_id


def test_the_home_is_private_even_where_it_was_made_beforehand(home):
    home.mkdir(mode=0o755)
    with sigedge.CaseBase(home) as base:
        base.enrol("1", Writer(1).sign(0))
        assert {path.stat().st_mode & 0o077 for path in (home, *home.iterdir())} == {0}


def test_a_newer_case_base_is_refused_untouched(home):
    sigedge.CaseBase(home).close()
    rows(home, "PRAGMA user_version = 999")
    before = everything_in(home)
    with pytest.raises(sigedge.StorageError, match="newer release"):
        sigedge.CaseBase(home)
    assert everything_in(home) == before


def test_a_damaged_case_base_is_refused_untouched(home):
    home.mkdir()
    (home / FILE_NAME).write_bytes(b"not a database" * 100)
    with pytest.raises(sigedge.StorageError, match="not a database"):
        sigedge.CaseBase(home)
    assert everything_in(home) == {FILE_NAME: b"not a database" * 100}


def test_a_home_that_cannot_be_made_names_the_cause(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(sigedge.StorageError, match="Not a directory"):
        sigedge.CaseBase(tmp_path / "file" / "home")


def test_each_user_sees_the_others_changes(base, home, enrol):
    enrol(1, 2)
    with sigedge.CaseBase(home) as other:
        assert first_candidate(other, 2) == "2"
        enrol(3)
        base.erase("2")
        assert first_candidate(other, 3) == "3"
        assert {c.person_id for c in other.identify(Writer(2).sign(50)).candidates} == {"1", "3"}
        base.erase("1")
        base.erase("3")
        assert other.identify(Writer(2).sign(50)).candidates == ()
        enrol(2)
        assert first_candidate(other, 2) == "2"


def test_processes_can_create_and_write_at_once(home):
    program = """if True:
        import sys, sigedge, sigedge.synthetic
        with sigedge.CaseBase(sys.argv[1]) as base:
            for seed in map(int, sys.argv[2:]):
                base.enrol(str(seed), sigedge.synthetic.Writer(seed).sign(0))
    """
    writers = [
        subprocess.Popen([sys.executable, "-c", program, home, *seeds]) for seeds in ("012", "345", "678")
    ]
    assert [writer.wait() for writer in writers] == [0, 0, 0]
    assert rows(home, "SELECT count(*) FROM people") == [(9,)]
    assert rows(home, "SELECT counter FROM events") == [(counter,) for counter in range(1, 19)]


def test_threads_can_share_one_case_base(base, enrol):
    def enrol_and_find(seed):
        enrol(seed)
        return first_candidate(base, seed)

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(enrol_and_find, range(8))) == list("01234567")


def test_checks_change_nothing(base, home, enrol):
    enrol(1)
    before = everything_in(home)
    base.identify(Writer(1).sign(50))
    base.verify("1", Writer(1).sign(50))
    assert all(everything_in(home)[name] == before[name] for name in before if not name.endswith("-shm"))


def test_an_erasure_leaves_no_trace_and_a_whole_chain(base, home, enrol):
    enrol(1)
    file = encode_png(Writer(2).sign(0))
    base.enrol("ID-TO-ERASE", file, name="NAME-TO-ERASE")
    base.set_note("ID-TO-ERASE", "NOTE-TO-ERASE")
    ((features, vectors),) = rows(
        home, "SELECT features, vectors FROM cases JOIN outlines ON number = case_number"
    )[1:]
    traces = [
        b"TO-ERASE",
        file[500:540],
        hashlib.sha256(file).hexdigest().encode(),
        features[99:139],
        vectors[:40],
    ]
    assert all(trace in b"".join(everything_in(home).values()) for trace in traces)

    base.erase("ID-TO-ERASE")

    assert not any(trace in b"".join(everything_in(home).values()) for trace in traces)
    previous = None
    for _, *fields, digest, signature in rows(home, "SELECT * FROM events"):
        assert hashlib.sha256(json.dumps(fields, separators=(",", ":")).encode()).hexdigest() == digest
        Ed25519PublicKey.from_public_bytes(bytes.fromhex(fields[0])).verify(signature, bytes.fromhex(digest))
        assert fields[-1] == previous
        previous = digest
    assert fields[3] == "person.erased"
    assert base.enrol("ID-TO-ERASE", file).added == 1


def test_features_are_capped_once_there_are_people_to_learn_from(home, enrol):
    enrol(*range(3), specimens=1)
    assert rows(home, "SELECT fences FROM feature_statistics") == [(None,)]
    enrol(*range(3, 16), specimens=1)
    assert rows(home, "SELECT length(fences) FROM feature_statistics") == [(2 * 4 * 128,)]


def test_a_new_extractor_rebuilds_its_features_and_resumes_if_interrupted(base, home, enrol, monkeypatch):
    enrol(1, 2, 3)
    before = base.verify("2", Writer(2).sign(50))

    def interrupted(people, label):
        yield people[0]
        raise KeyboardInterrupt

    with monkeypatch.context() as upgraded:
        upgraded.setattr(extraction, "VERSION", "next")
        with pytest.raises(KeyboardInterrupt):
            sigedge.CaseBase(home, progress=interrupted)
    assert first_candidate(base, 2) == "2"

    with monkeypatch.context() as upgraded:
        upgraded.setattr(extraction, "VERSION", "next")
        remaining = []
        with sigedge.CaseBase(home, progress=lambda people, label: remaining.extend(people) or people) as new:
            assert new.verify("2", Writer(2).sign(50)) == before
    assert len(remaining) == 2
    assert rows(home, "SELECT version, count(*) FROM cases GROUP BY version") == [("next", 3)]
    with pytest.raises(sigedge.StorageError, match="restart"):
        base.verify("2", Writer(2).sign(50))
