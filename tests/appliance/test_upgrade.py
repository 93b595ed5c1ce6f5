"""Real packages, signatures and records. systemd is stood in for here, and is real in tests/system/box."""

import os
import sys
from pathlib import Path

import pytest

import sigedge
from sigedge.appliance import paths, upgrade
from sigedge.errors import ApplianceError
from sigedge.store.database import FILE_NAME
from sigedge.synthetic import Writer

WRECK_THE_RECORDS = f'echo wrecked >"$SIGEDGE_HOME/{FILE_NAME}"'
MIGRATE_THE_RECORDS = (
    f"{sys.executable} -c 'import sqlite3, sys; sqlite3.connect(sys.argv[1]).executescript(sys.argv[2])'"
    f' "$SIGEDGE_HOME/{FILE_NAME}" "ALTER TABLE people RENAME TO persons; PRAGMA user_version = 999"'
)


@pytest.fixture
def records(system_programs):
    with sigedge.CaseBase(paths.HOME) as base:
        base.enrol("0042", [Writer(1).sign(0)])


def enrolled():
    with sigedge.CaseBase(paths.HOME) as base:
        return [person.person_id for person in base.people()]


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"signer": "stranger"}, "not signed with the trusted key"),
        ({"signer": None}, "next.deb.minisig, is missing"),
        ({"Version": upgrade.running_version()}, "not newer"),
        ({"Package": "sigedge-appliance"}, "not a release of sigedge"),
        ({"Version": "9" * 40}, "not a release of sigedge"),
        ({"Python": "3|11"}, "with Python 3"),
        ({"Architecture": "riscv64"}, "is for riscv64"),
        ({"Python": "3.4"}, "with Python 3.4"),
    ],
)
def test_an_unsuitable_upgrade_is_refused_and_leaves_nothing(release, fields, cause):
    with pytest.raises(ApplianceError, match=cause):
        upgrade.prepare(release(**fields))
    assert not paths.CANDIDATE.exists()


def test_a_package_changed_after_signing_is_refused(release):
    with (package := release()).open("ab") as file:
        file.write(b"\n")
    with pytest.raises(ApplianceError, match="damaged"):
        upgrade.prepare(package)


def test_a_release_that_passes_is_kept_and_later_entries_stay(release, records):
    upgrade.prepare(release())
    upgrade.try_unpacked()
    with sigedge.CaseBase(paths.HOME) as base:
        base.erase("0042")
    upgrade.settle()
    assert [folder.name for folder in paths.RELEASES.iterdir()] == ["99.0"]
    assert upgrade.last_outcome().startswith("Upgraded")
    assert enrolled() == []


@pytest.mark.parametrize("deed", [WRECK_THE_RECORDS, MIGRATE_THE_RECORDS], ids=["wrecked", "migrated"])
def test_a_release_that_fails_is_undone_with_what_it_did_to_the_records(release, records, deed):
    upgrade.prepare(release(doctor=f"{deed}; echo Error: it sees nothing >&2; exit 1"))
    with pytest.raises(ApplianceError):
        upgrade.try_unpacked()
    with pytest.raises(ApplianceError, match="under way"):
        upgrade.prepare(paths.CANDIDATE)
    upgrade.settle()
    assert not list(paths.RELEASES.iterdir())
    assert upgrade.last_outcome().endswith("sigedge doctor failed: it sees nothing")
    assert enrolled() == ["0042"]


def test_roots_commands_are_entered_in_the_trail(release, records, tmp_path, monkeypatch, run):
    monkeypatch.setattr(Path, "is_mount", lambda folder: folder == paths.VOLUME)
    monkeypatch.setattr(os, "geteuid", lambda: 0)
    monkeypatch.setattr(os, "umask", lambda mask: 0)
    run("appliance", "trust", tmp_path / "stranger.pub")
    run("appliance", "upgrade", release(signer="stranger"))
    trail = run("--home", paths.HOME, "audit").stdout
    assert "Trusted a new key for upgrades" in trail
    assert "Began an upgrade to version 99.0" in trail
