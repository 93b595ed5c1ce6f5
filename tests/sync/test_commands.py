import json
import re

import pytest
from click.testing import CliRunner

from sigedge.backup import local
from sigedge.cli import main
from support.fleet import code_of, enrol, ids, sync
from support.writers import picture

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
    assert all(words in said for words in ("Took in 1 further record", "sigedge disputes", "safe to remove"))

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
    assert "odd.bundle was refused: it is damaged or incomplete" in on("a", "sync", stick, "--yes", status=1)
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


def test_a_mistyped_last_event_names_the_people_whom_it_would_remove(on, trio, stick):
    a, b, c = trio
    enrol(a, "1", 1, [0])
    sync(stick, a, c)
    enrol(c, "2", 2, [0])
    c.suspend("1")
    sync(stick, c, a, b)
    said = on("a", "fleet", "revoke", code_of(c), "--last", "1", answers="n\n", status=1)
    assert ("removed: 2 (Synthetic writer 2)" in said, "change for: 1 (" in said) == (True, True)
    assert ids(a) == ["1", "2"]
    on("a", "fleet", "revoke", code_of(c), "--last", "1", "--yes")
    sync(stick, a)
    assert "The revocation removes 2 (" in on("b", "sync", stick, answers="n\n", status=1)
    assert "come back: 2 (" in on("a", "fleet", "revoke", code_of(c), "--last", "6", "--yes")


def test_a_merge_that_drops_a_name_or_a_hand_is_shown_first(on, trio, stick):
    a, b, _ = trio
    enrol(a, "7", 1)
    b.enrol("7", picture(2, 0), "Another name")
    sync(stick, b, a)
    assert "add --main N" in on("a", "disputes", "7", "--one", "--yes", status=1)
    said = on("a", "disputes", "7", "--one", "--main", "2", answers="n\n", status=1)
    assert all(words in said for words in ("different hands", "is dropped", "in different handwriting")), said
    assert ids(a) == ["7", "7"]
    on("a", "disputes", "7", "--one", "--main", "2", "--yes")
    assert ids(a) == ["7"]


def test_what_a_device_holds_under_an_erased_id_is_listed_and_erased(on, trio, stick):
    a, b, _ = trio
    enrol(a, "7", 2, [0])
    enrol(b, "7", 2, [1])
    a.erase("7")
    sync(stick, b)
    assert "1 disputed ID" in on("a", "sync", stick, "--yes")
    assert "This ID was erased" in on("a", "disputes")
    on("a", "disputes", "7", "--erase", answers="y\n")
    assert ids(a) == []


def test_a_fleet_is_run_from_the_admins_device(on, device, stick, monkeypatch, quick_passphrases):
    monkeypatch.setenv("SIGEDGE_PASSPHRASE", "correct horse battery")
    assert "not in a fleet" in on("a", "settings", "strictness", "strict", "--fleet", status=1)
    on("a", "fleet", "create", "--name", "Office")
    on("a", "staff", "add", "chief", "--role", "admin", "--fleet")
    on("a", "settings", "strictness", "strict", "--fleet")
    on("a", "counter", "approval", "50", "--fleet")
    for name in "Hall A", "Hall B":
        on("a", "fleet", "prepare", stick, "--name", name, "--job", "exams")
    assert "Hall A, Hall B" in on("b", "fleet", "setup", stick, status=1)
    on("b", "fleet", "setup", stick, "--name", "Hall A")
    on("c", "fleet", "setup", stick)
    assert on("c", "staff", "list").split() == ["admin", "chief", "(fleet)"]
    assert ("strict  (fleet)" in on("c", "settings"), "above 50" in on("c", "counter", "approval")) == (
        True,
        True,
    )
    assert "on the admin's device" in on("c", "settings", "strictness", "lenient", status=1)

    on("a", "fleet", "hand-over", code_of(device("b")), "--yes")
    on("a", "sync", stick, "--yes")
    assert "This is now the admin's device" in on("b", "sync", stick, "--yes")
    assert "last backup never" in on("b", "fleet", "status")
    on("c", "sync", stick, "--yes")
    said = on("c", "fleet", "take-over", "--yes")
    assert re.search(f"Hall A .{CODE}. is revoked", said)
    on("c", "sync", stick, "--yes")
    assert "fleet accept" in on("a", "sync", stick, "--yes", status=1)
    assert "safe to remove" in on("a", "fleet", "accept", stick, re.findall(CODE, said)[-1])
