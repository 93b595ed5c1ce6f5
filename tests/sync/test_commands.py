import json
import re

import pytest
from click.testing import CliRunner

from sigedge.backup import local
from sigedge.cli import main
from support.fleet import enrol, ids, sync

CODE = r"[A-Z2-7]{4}-[A-Z2-7]{4}-[A-Z2-7]{4}"


@pytest.fixture
def on(tmp_path):
    def on(name, *arguments, answers=None, status=0):
        words = ["--home", tmp_path / name, *arguments]
        result = CliRunner().invoke(main, list(map(str, words)), input=answers, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result.output

    return on


def test_an_admin_walks_a_stick_round(on, device, stick):
    enrol(device("a"), "7", 1)
    enrol(device("b"), "7", 2)
    on("a", "fleet", "create", "--name", "Office")
    [request] = re.findall(CODE, on("b", "fleet", "join", stick, "--name", "Hall"))
    assert "no approval" in on("b", "sync", stick, "--yes", status=1)
    assert "nothing was approved" in on("a", "fleet", "approve", stick, answers="n\n", status=1)
    asked, _, answer = re.findall(CODE, on("a", "fleet", "approve", stick, answers="y\n"))
    assert (asked, answer in on("b", "sync", stick, answers="n\n", status=1)) == (request, True)

    assert "Would take in 1 further record of an ID, 3 specimens" in on(
        "b", "sync", stick, answers="y\nn\n", status=1
    )
    assert ids(device("b")) == ["7"]
    said = on("b", "sync", stick, "--yes")
    assert all(words in said for words in ("Took in 1 further record", "sigedge disputes", "safe to pull"))

    assert len(re.findall("enrolled on (Office|Hall)", on("b", "disputes"))) == 2
    on("b", "disputes", "7", "--two", "2", "8")
    on("b", "sync", stick, "--yes")
    on("a", "sync", stick, "--yes")
    assert ids(device("a")) == ["7", "8"]

    on("a", "fleet", "revoke", request, "--yes")
    devices = [json.loads(line) for line in on("a", "fleet", "status", "--json").splitlines()]
    assert [(each["name"], each["standing"]) for each in devices] == [
        ("Office", "member"),
        ("Hall", "revoked"),
    ]


def test_a_refused_bundle_or_a_missing_stick_is_status_1(on, trio, stick):
    (stick / "sigedge" / "odd.bundle").write_bytes(b"")
    assert "odd.bundle was refused: it is altered or truncated" in on("a", "sync", stick, "--yes", status=1)
    assert "no stick at" in on("a", "sync", stick / "nowhere", "--yes", status=1)


def test_with_nobody_to_answer_a_sync_says_what_it_needs(on, trio, stick):
    assert "add --yes" in on("a", "sync", stick, status=1)


def test_a_stick_that_cannot_be_written_still_gives_its_receipt(on, trio, stick, monkeypatch):
    def read_only(*_):
        raise OSError(30, "Read-only file system")

    enrol(trio[0], "1", 1, [0])
    sync(stick, trio[0])
    monkeypatch.setattr("sigedge.files.put_in_place", read_only)
    said = on("b", "sync", stick, "--yes", status=1)
    assert all(words in said for words in ("Took in 1 new person", "read-only", "another stick")), said


def test_a_recovered_device_keeps_its_name_shows_the_second_code_and_marks_its_old_self(on, device, stick):
    on("a", "fleet", "create")
    on("b", "fleet", "join", stick, "--name", "Hall")
    on("a", "fleet", "approve", stick, "--yes")
    on("b", "sync", stick, "--yes")
    local.take(device("b").store.home)
    on("b", "sync", stick, "--yes")
    on("b", "recover", "--yes")
    on("b", "fleet", "join", stick)
    new, answer = re.findall(CODE, on("a", "fleet", "approve", stick, "--yes"))[:2]
    assert answer in on("b", "sync", stick, "--yes")
    on("a", "sync", stick, "--yes")
    status = on("a", "fleet", "status")
    assert (status.count("Hall:"), f"succeeded by {new}" in status) == (2, True)
    on("b", "fleet", "leave", "--yes")
    assert "in no fleet" in on("b", "fleet", "status")
