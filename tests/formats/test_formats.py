"""What any release has stored opens whole in this one. Never rewrite a released zip."""

import json
import shutil
from datetime import timedelta
from pathlib import Path

import pytest
from click.testing import CliRunner

import sigedge
from sigedge.audit import chain
from sigedge.checks import service as checks
from sigedge.checks.findings import examine
from sigedge.cli import main
from sigedge.counter import service as counter
from sigedge.staff import service as staff_service
from sigedge.store import clock, identity
from support.formats import BOARD, PASSPHRASE
from support.purging import purge_as_confirmed


@pytest.fixture(autouse=True, params=sorted(Path(__file__).parent.glob("*.zip")), ids=lambda zip: zip.stem)
def release(request, tmp_path, monkeypatch):
    shutil.unpack_archive(request.param, tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SIGEDGE_PASSPHRASE", PASSPHRASE)
    monkeypatch.setattr(identity, "board", lambda: BOARD)


def run(home, *arguments):
    result = CliRunner().invoke(main, ["--home", home, *arguments], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def lines(home, *arguments):
    return [json.loads(line) for line in run(home, *arguments, "--json").splitlines()]


def assert_whole(home):
    people = [
        (each["person_id"], each["name"], each["specimens"], each["note"]) for each in lines(home, "people")
    ]
    assert people == [("0001", "Synthetic writer 1", 3, None), ("0002", "نویسنده ساختگی", 3, "Left-handed")]
    assert lines(home, "identify", "2-10.png")[0]["candidates"][0]["person_id"] == "0002"
    assert [each["name"] for each in lines(home, "layout", "list")] == ["cheque"]
    [sitting] = lines(home, "exam", "list")
    assert [seat["seat"] for seat in lines(home, "exam", "register", sitting["sitting"])] == ["A1", "A2"]
    [slip] = lines(home, "counter", "show", "1001", "R1")
    assert (slip["amount"], slip["met"]) == ("12.50", True)
    with sigedge.CaseBase(home) as base:
        assert list(chain.faults(base.store)) == []


def test_the_case_base_opens():
    assert_whole("admin")
    with sigedge.CaseBase("admin") as base:
        assert staff_service.authenticate(base, "admin1", PASSPHRASE).staff.role == "admin"


@pytest.mark.parametrize("is_purged", [False, True])
def test_a_signature_that_the_release_accepted_is_known_again(is_purged, monkeypatch):
    with sigedge.CaseBase("admin") as base:
        [accepted] = counter.latest_slip(base, "1001", "R1").checks
        ink = checks.ink(base, accepted.key)
        if is_purged:
            monkeypatch.setattr(clock, "now", lambda: accepted.time + timedelta(days=31))
            purge_as_confirmed(base)
            assert not checks.get(base, accepted.key).has_picture
        again = checks.record(base, examine(base, ink, accepted.person_id))
    assert (again.decision, again.reason_code) == ("review", "reused")
    assert accepted.key in again.copy_of


def test_the_stick_opens():
    run("member", "sync", "stick", "--yes")
    assert_whole("member")


def test_the_backup_opens():
    run("replacement", "restore", "admin.backup")
    assert_whole("replacement")
