import io
import zipfile

import pyrage
import pytest

from sigedge.store import log
from support.events import Undeclared
from support.fleet import PASSPHRASE

pytestmark = pytest.mark.usefixtures("two_people")


def ids(lines):
    return [line["person_id"] for line in lines]


def test_people_are_searched_suspended_and_asked_for_consent(run, run_json):
    assert ids(run_json("people", "ONE", "synth")) == ["0042"]
    assert "Nobody was found" in run("people", "three").stderr
    assert "suspended" in run("suspend", "42").stdout
    assert ids(run_json("people", "--only", "suspended")) == ["42"]
    assert "suspended" not in run("suspend", "42", "--lift").stdout
    run("consent", "42", "in_writing")
    assert ids(run_json("people", "--only", "no_consent")) == ["0042"]
    assert run("renewal", 5).stdout == run("renewal").stdout == "5 years\n"


def test_an_addition_is_undone(run, run_json, signings):
    run("enrol", "0042", signings[1][5], "--consent", "in_person")
    assert run_json("people", "0042")[0]["consent"] == "in_person"
    assert [line["status"] for line in run_json("specimens", "0042", "--undo")][-2:] == ["active", "retired"]
    assert "no addition" in run("specimens", "0042", "--undo", status=1).stderr


def test_an_export_is_encrypted_with_age(run, tmp_path, monkeypatch, quick_passphrases):
    monkeypatch.setenv("SIGEDGE_PASSPHRASE", PASSPHRASE)
    run("export", "0042", file := tmp_path / "record.zip.age")
    content = pyrage.passphrase.decrypt(file.read_bytes(), PASSPHRASE)
    assert "files/004.png" in zipfile.ZipFile(io.BytesIO(content)).namelist()
    assert "exists" in run("export", "0042", file, status=1).stderr


def test_a_plain_export_is_private_and_never_on_a_stick(run, tmp_path, monkeypatch):
    (stick := tmp_path / "sticks" / "RED").mkdir(parents=True)
    monkeypatch.setenv("SIGEDGE_STICKS", str(stick.parent))
    assert "must be encrypted" in run("export", "0042", stick / "a.zip", "--unencrypted", status=1).stderr
    assert "nobody is enrolled" in run("export", "9", tmp_path / "a.zip", "--unencrypted", status=1).stderr
    assert not list(tmp_path.rglob("a.zip*"))
    run("export", "0042", file := tmp_path / "a.zip", "--unencrypted")
    assert zipfile.is_zipfile(file)
    assert file.stat().st_mode & 0o077 == 0


def test_an_id_that_is_only_on_a_list_is_erased(run, base):
    with base.changing() as changes:
        changes.record(log.new_key(), Undeclared("hall.seated", personal={"person_id": "9"}))
    assert "from the lists" in run("erase", "9", "--yes").stdout
    assert "nobody is enrolled" in run("erase", "9", "--yes", status=1).stderr
