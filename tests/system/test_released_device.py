"""A fleet upgrades over weeks, so sticks pass both ways between this code and each release's own."""

import json
import os
import re
import subprocess
import sys
import tarfile
from io import BytesIO
from pathlib import Path

import pytest

from sigedge import CaseBase
from sigedge.audit import chain
from sigedge.cases.measuring import digest_of
from sigedge.checks import pictures
from sigedge.checks import service as checks
from sigedge.checks.records import Ruling
from sigedge.counter import service as counter
from sigedge.jobs import Job
from sigedge.people import service as people
from sigedge.roles import Role
from sigedge.staff import service as staff
from sigedge.store import log, registry
from sigedge.sync import membership
from sigedge.sync import service as fleet
from sigedge.sync.bundles import Bundle
from sigedge.sync.membership import FleetError
from support import bank
from support.backups import spoil_picture
from support.fleet import (
    ADMIN,
    PASSPHRASE,
    admit,
    agree,
    bytes_in,
    code_of,
    decision,
    enrol,
    flip_a_bit,
    ids,
    seat,
    share_account,
    share_setting,
    sync,
)
from support.writers import picture

pytestmark = pytest.mark.system

_ANY = {int: 1, bool: True, float: 1.0, list[str]: ["any"]}
RELEASES = {"0.1.0": "f54cabe"}


@pytest.fixture(scope="module", params=RELEASES)
def source(request, tmp_path_factory):
    archive = ["git", "-C", Path(__file__).parents[2], "archive", RELEASES[request.param], "sigedge", "web"]
    with tarfile.open(fileobj=BytesIO(subprocess.check_output(archive))) as files:
        files.extractall(folder := tmp_path_factory.mktemp("release"), filter="data")
    return folder


@pytest.fixture
def old(source, tmp_path):
    """Runs a command on the device that has not been upgraded."""

    def run(*arguments, status=0):
        command = [sys.executable, "-m", "sigedge", "--home", tmp_path / "old", *arguments]
        environment = {**os.environ, "PYTHONPATH": f"{source}:{source / 'web'}"}
        done = subprocess.run(command, cwd=source, env=environment, capture_output=True, text=True)
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout + done.stderr

    return run


@pytest.fixture
def ends(old, device, stick, tmp_path):
    """Two upgraded devices, each with a stick that goes only to the old one."""
    a, c = device("a"), device("c")
    fleet.create(a, ADMIN, "Office")
    old("fleet", "join", stick)
    admit(a, [c], stick)
    old("sync", stick, "--yes")
    (other := tmp_path / "other").mkdir()

    def sync_the_old_one(on):
        """Its status is 1 where the note for it is refused, which must be all that is."""
        notes = len(list(on.glob("sigedge/The list*")))
        assert old("sync", on, "--yes", status=notes).count("refused") == notes

    def relay(first, second):
        mine, theirs = (stick, other) if first is a else (other, stick)
        assert not sync(mine, first).refused
        sync_the_old_one(mine)
        sync_the_old_one(theirs)
        assert not sync(theirs, second).refused

    return a, c, relay


def scan(tmp_path, writer, number):
    (file := tmp_path / f"{writer}-{number}.png").write_bytes(picture(writer, number))
    return file


def test_nothing_is_lost_on_the_way_through_a_released_device(ends, old, tmp_path):
    a, c, relay = ends
    for person_id in (bank.A, bank.B):
        a.enrol(person_id, [bank.signature(person_id, n) for n in range(4)])
    bank.load(a, bank.MANDATES[0])
    counter.pass_slip(a, bank.CLERK, slip := bank.check(a, "100", bank.A).slip.key)
    counter.void_slip(a, ADMIN, slip, "Passed by mistake")
    enrol(a, "typo", 5, [0])
    people.correct_id(a, ADMIN, people.find(a, "typo").key, "5")
    assert a.retain("5", picture(5, 4), vouched=True).kept
    a.enrol("6", picture(6, 0), "Zebulon Erasable")
    a.set_note("5", "Twin of Zebulon Erasable")
    seat(a, "6", "Zebulon Erasable")
    check = checks.check(a, ADMIN, picture(7, 0), "5")
    checks.rule(a, ADMIN, check.key, Ruling.REJECTED, "Zebulon Erasable signed this")
    old("enrol", "8", scan(tmp_path, 8, 0), scan(tmp_path, 8, 1), "--name", "From the old one")
    relay(a, c)
    assert checks.get(c, check.key).ruling_reason == "Zebulon Erasable signed this"
    assert {"5", "6", "8"} <= {json.loads(line)["person_id"] for line in old("people", "--json").splitlines()}

    old("erase", "6", "--yes")
    for first, second in [(c, a), (a, c), (c, a)]:
        relay(first, second)
    assert (checks.get(c, check.key).ruling_reason, c.person("5").note) == (
        "[erased] signed this",
        "Twin of [erased]",
    )
    assert [b"Zebulon" in bytes_in(tmp_path / home) for home in ("a", "old", "c")] == [False] * 3
    with CaseBase(tmp_path / "old") as upgraded:
        assert (agree(a, c, upgraded), ids(upgraded)) == (True, sorted([bank.A, bank.B, "5", "8"]))
        assert [list(chain.faults(base.store)) for base in (a, c, upgraded)] == [[], [], []]


def test_every_kind_that_a_release_does_not_know_passes_through_it_whole(ends, source, stick, old, tmp_path):
    a, c, _ = ends
    code = "".join(path.read_text() for ending in ("py", "sql") for path in source.rglob(f"*.{ending}"))
    kinds = [kind for name, kind in registry.KINDS.items() if name not in code]
    assert {"remark.made", "id.erased", "signature.stored"} <= {kind.kind for kind in kinds}
    sent = []
    with a.changing() as changes:
        for kind in kinds:
            said = {name: _ANY.get(field.type, "any") for name, field in kind.fields.items()}
            said |= {"file": digest_of(b"ink")} if kind.has_file else {}
            entry = log.compose(changes.db, "library", kind.kind, log.new_key(), {}, said)
            log.insert(changes.db, entry, b"ink" if kind.has_file else None)
            sent.append((entry, b"ink" if kind.has_file else None))
    sync(stick, a)
    (blank := tmp_path / "blank").mkdir()
    for each in (stick, blank):
        old("sync", each, "--yes")
    with c.changing() as changes:
        keys = membership.keys(changes.db)
    relayed = [item for path in blank.rglob("*.bundle") for item in Bundle.at(path).read(keys)]
    assert [each for each in sent if each not in relayed] == []


def test_an_erased_id_is_disputed_when_the_other_record_comes_from_a_released_device(ends, old, tmp_path):
    a, c, relay = ends
    enrol(a, "7", 2)
    old("enrol", "7", *(scan(tmp_path, 2, n) for n in (3, 4, 5)), "--name", "Zebulon Erasable")
    a.erase("7")
    relay(a, c)
    assert decision(c, "7", 2) == "review"
    fleet.settle_erased_id(c, ADMIN, "7", keep=False)
    relay(c, a)
    assert (ids(a), b"Zebulon" in bytes_in(tmp_path / "old")) == ([], False)


def test_a_damaged_picture_on_either_side_loses_nothing(ends, old, stick, tmp_path):
    a, c, _ = ends
    old("enrol", "8", scan(tmp_path, 8, 0), scan(tmp_path, 8, 1))
    spoil_picture(tmp_path / "old" / "casebase.sqlite", picture(8, 1))
    old("sync", stick, "--yes")
    receipt = sync(stick, a)
    assert (receipt.refused, receipt.damaged, ids(a)) == ({}, ["8"], ["8"])

    enrol(a, "2", 2)
    enrol(a, "3", 3, [0])
    flip_a_bit(a, picture(2, 1))
    sync(stick, a)
    assert "upgrade this device" in old("sync", stick, "--yes", status=1)
    assert (sync(stick, c).refused, ids(c)) == ({}, ["2", "3", "8"])
    with CaseBase(tmp_path / "old") as upgraded:
        assert (sync(stick, upgraded).refused, ids(upgraded)) == ({}, ["2", "3", "8"])


def test_accounts_policy_and_pictures_pass_through_it_and_leave_it_when_erased(ends, old, tmp_path):
    a, c, relay = ends
    share_account(a, "ana", Role.OPERATOR)
    share_account(a, "ben", Role.OPERATOR)
    share_setting(a, "strictness", "strict")
    enrol(a, "1", 1)
    relay(a, c)
    leavers_hash, check = (
        staff.get(c, "ana").password_hash.encode(),
        checks.check(c, ADMIN, picture(7, 0), "1"),
    )
    relay(c, a)
    with a.reading() as db:
        ink = pictures.paper_of(db, check.key)
    assert (c.strictness(), [each.key for each in checks.waiting(a)]) == ("strict", [check.key])
    assert [each.next_steps for each in fleet.status(a, ADMIN).devices if each.predates_policy] == [
        ["upgrade"]
    ]
    assert (old("staff", "list"), "scrypt" in old("audit") + old("audit", "--json")) == ("", False)
    assert [each in bytes_in(tmp_path / "old") for each in (leavers_hash, ink)] == [True, True]

    old("erase", "1", "--yes")
    assert ink not in bytes_in(tmp_path / "old")
    staff.remove(a, ADMIN, "ana")
    relay(a, c)
    relay(c, a)
    assert not any(
        each in bytes_in(tmp_path / home) for each in (leavers_hash, ink) for home in ("a", "old", "c")
    )
    with CaseBase(tmp_path / "old") as upgraded:
        sync(tmp_path / "other", upgraded)
        assert ([each.name for each in staff.everyone(upgraded)], upgraded.strictness()) == (
            ["ben"],
            "strict",
        )
        assert list(chain.faults(upgraded.store)) == []


def test_it_says_what_it_cannot_read_and_the_admin_hears_of_a_leaver_there(
    ends, old, stick, tmp_path, monkeypatch
):
    a, c, _ = ends
    monkeypatch.setenv("SIGEDGE_PASSPHRASE", PASSPHRASE)
    old("staff", "add", "Ana", "--role", "operator")
    assert "refused" not in old("sync", stick, "--yes")
    share_account(a, "ana", Role.OPERATOR)
    enrol(a, "1", 1, [0])
    sync(stick, a, c)
    said = old("sync", stick, "--yes", status=1)
    assert re.search(r"staff accounts and settings.* refused: .*upgrade this device", said)
    assert "Took in 1 new person" in said
    [it] = [each.code for each in fleet.status(a, ADMIN).devices if each.predates_policy]
    with pytest.raises(FleetError, match="cannot be the admin's device"):
        fleet.hand_over(a, ADMIN, it)
    share_setting(a, "strictness", "strict")
    removal = staff.remove(a, ADMIN, "ana")
    assert (removal.namesakes, removal.ignoring) == ([it], [it])
    with CaseBase(tmp_path / "old") as upgraded:
        assert (sync(stick, upgraded, a).refused, list(stick.glob("sigedge/The list*"))) == ({}, [])


def test_it_follows_a_hand_over_and_a_set_up_and_asks_for_an_upgrade_at_a_new_authority(
    ends, old, stick, device, tmp_path, quick_passphrases
):
    a, c, relay = ends
    fleet.hand_over(a, ADMIN, code_of(c))
    relay(a, c)
    share_account(c, "chief", Role.ADMIN)
    fleet.prepare_setup(c, ADMIN, stick, "Hall B", Job.GENERAL, PASSPHRASE)
    sync(stick, c)
    fleet.take_setup(hall := device("hall"), ADMIN, fleet.open_setup(stick, "Hall B", PASSPHRASE))
    enrol(hall, "2", 2, [0])
    sync(stick, hall)
    old("sync", stick, "--yes", status=1)
    assert json.loads(old("people", "--json"))["person_id"] == "2"

    old("enrol", "8", scan(tmp_path, 8, 0))
    code = fleet.take_over(c, ADMIN)
    sync(stick, c)
    assert "upgrade this device" in old("sync", stick, "--yes", status=1)
    with CaseBase(tmp_path / "old") as upgraded:
        fleet.accept_authority(upgraded, ADMIN, stick, code)
        assert (sync(stick, upgraded, c).refused, ids(c)) == ({}, ["2", "8"])
