"""The folder of backups may hold a site's own files, and the disk may be nearly full."""

import shutil

import pytest

from sigedge.backup import local
from sigedge.capture.sources.choice import chosen_source
from sigedge.store import erasure, events, log, sweeping
from sigedge.store.database import connect, local_backups
from support.fleet import bytes_in, enrol, ids


@pytest.mark.parametrize("what", ["picture", "secret", "id_hash"])
def test_upkeep_costs_no_copy_and_an_erasure_does(base, home, run, what):
    enrol(base, "1", 1, [0])
    with local.scratch(home) as under_way:
        (replaced := home / "backups" / "replaced-1.damaged").write_text("evidence")
        with base.changing() as changes:
            changes.record(key := log.new_key(), events.ListingErased(**{what: True}))
            erasure.forget(changes.db, key)
            assert erasure.latest(changes.db) == 0
        run("people")
        assert (under_way.exists(), replaced.exists(), sweeping.ledger(home)) == (True, True, {key})
        base.erase("1")
        assert (under_way.exists(), replaced.exists()) == (False, False)


def test_a_sites_own_files_are_left_alone(base, home, run, file):
    enrol(base, "1", 1, [0])
    names = (
        "notes.txt",
        "a/1.sqlite",
        "9.sqlite/b",
        "ours.sqlite",
        "20270104.sqlite",
        "007.sqlite",
        "c.part",
    )
    for path in (own := [home / "backups" / name for name in names]):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("the site's own")
    for command in (*["maintain"] * 3, "erase 1 --yes", "recover --yes", f"backup {file}", "people"):
        run(*command.split())
    run("restore", file, "--yes")
    run("copies", "--delete-replaced", "--yes")
    assert {path.read_text() for path in own} == {"the site's own"}


def test_an_erasure_reaches_a_copy_of_the_case_base_that_the_site_has_put_there(base, home):
    enrol(base, "TO-ERASE", 1, [0])
    shutil.copy(local.take(home), home / "backups" / "before the audit.sqlite")
    base.erase("TO-ERASE")
    assert b"TO-ERASE" not in bytes_in(home)


def test_a_backup_that_cannot_be_cleaned_yet_is_kept_and_cleaned_later(base, home, run, monkeypatch):
    """SQLite's own limit on pages stands in for the disk: system/test_full_disk.py fills a real one."""

    def with_no_room(path):
        db = connect(path)
        db.execute("PRAGMA max_page_count = 1")
        db.execute("CREATE TABLE filler AS SELECT zeroblob(10000000)")
        return db

    enrol(base, "TO-ERASE", 1, [0])
    backups = [local.take(home), local.take(home)]
    with monkeypatch.context() as patch:
        patch.setattr(sweeping, "connect", with_no_room)
        assert "not yet from a local backup" in run("erase", "TO-ERASE", "--yes", status=1).stderr
        run("people")
    assert (ids(base), local_backups(home)[::-1]) == ([], backups)
    run("people")
    assert b"TO-ERASE" not in bytes_in(home)


def test_a_restore_brings_the_source_back(home, run, file):
    run("settings", "source", "folder:/srv/scans")
    run("backup", file)
    shutil.rmtree(home)
    assert "Restored 0 people" in run("restore", file).stdout
    assert chosen_source(home) == "folder:/srv/scans"
