"""Going back to a backup keeps the work that was done since, and says what it could not keep."""

import shutil

import pytest

import sigedge
from sigedge.audit import chain
from sigedge.backup import local, service
from sigedge.counter.assessment import SlipFlag
from sigedge.staff import service as staff_service
from sigedge.store.database import FILE_NAME, local_backups, replaced_copies
from support import bank
from support.backups import ADMIN, back_up, flip_a_bit, work_around_a_backup
from support.fleet import PASSPHRASE, admit, agree, bytes_in, decision, enrol, ids, sync


@pytest.fixture(scope="module")
def branch(tmp_path_factory):
    work_around_a_backup(home := tmp_path_factory.mktemp("branch"))
    return home


@pytest.fixture
def worked(branch, home):
    return shutil.copytree(branch, home)


def assert_nothing_is_undone(home):
    with sigedge.CaseBase(home) as base:
        assert list(chain.faults(base.store)) == []
        assert [each.name for each in staff_service.everyone(base)] == ["admin1", "operator1"]
        assert staff_service.authenticate(base, "admin1", "a later password")
        assert [each.person_id for each in base.people() if each.suspended] == [bank.B]
        assert (base.strictness(), decision(base, "LATER", 1)) == ("strict", "match")
        assert SlipFlag.ALREADY_PASSED in bank.check(base, "100", bank.A, number=11).assessment.flags
        assert SlipFlag.COPY in bank.check(base, "100", bank.A, reference="R2").assessment.flags


@pytest.mark.parametrize("harm", [None, "header", "schema", "index", "definition"])
def test_all_that_can_be_read_is_carried_over(worked, run, damage, harm):
    if harm:
        damage(harm)
    said = run("recover", "--yes")
    assert ("Recovered 3 people" in said.stdout, "that were kept" in said.stdout) == (True, True)
    assert "Warning" not in said.stderr
    assert_nothing_is_undone(worked)


def test_an_entry_that_cannot_be_read_is_counted_and_those_after_it_are_kept(worked, run):
    flip_a_bit(worked / FILE_NAME, b'"A NOTE THAT GETS DAMAGED"')
    assert "entries that could not be read: 1." in run("recover", "--yes").stderr
    assert_nothing_is_undone(worked)


def test_where_nothing_can_be_read_it_says_from_when_work_is_missing(worked, run, damage):
    damage("gone")
    assert "may be missing" in run("recover", "--yes").stderr


def test_an_older_backup_is_used_when_the_latest_is_damaged(worked, run, damage):
    latest = local.take(worked)
    flip_a_bit(latest, b"LATER")
    damage("gone")
    assert f"{latest.name} is damaged, and was not used" in run("recover", "--yes").stderr
    with sigedge.CaseBase(worked) as base:
        assert [each.name for each in staff_service.everyone(base)] == ["admin1", "operator1"]


def test_with_no_backup_the_records_are_rebuilt_from_what_can_be_read(worked, run, damage):
    shutil.rmtree(worked / "backups")
    damage("definition")
    run("recover", "--yes")
    assert_nothing_is_undone(worked)


def test_the_replaced_case_base_is_kept_until_an_admin_deletes_it(worked, run):
    run("recover", "--yes")
    run("erase", "LATER", "--yes")
    run("maintain")
    run("maintain")
    assert ("replaced-1.sqlite" in run("copies").stdout, b"LATER" in bytes_in(worked)) == (True, False)
    run("copies", "--delete-replaced", typed="n\n", status=1)
    assert "Deleted 1 copy" in run("copies", "--delete-replaced", "--yes").stdout
    assert replaced_copies(worked) == []


def test_restoring_another_devices_file_deletes_nothing_and_can_be_undone(worked, run, device, file):
    run("maintain")
    enrol(other := device("other"), "THEIRS", 2, [0])
    back_up(other, file, PASSPHRASE)
    assert "go back to replaced-3.sqlite" in run("restore", file, "--yes").stderr
    run("maintain")
    assert (len(replaced_copies(worked)), len(local_backups(worked))) == (3, 1)
    run("recover", "--from", "replaced-3.sqlite", "--yes")
    assert_nothing_is_undone(worked)


def test_a_recovered_device_goes_on_in_its_fleet(trio, stick):
    a, b, c = trio
    local.take(b.home)
    enrol(b, "synced", 1, [0])
    sync(stick, b, a)
    enrol(b, "unsynced", 2, [0])
    assert "new identity" in service.recover(b.home, ADMIN).fleet_advice
    admit(a, [b], stick)
    sync(stick, b, a, c, b, a)
    assert (ids(c), agree(a, b, c)) == (["synced", "unsynced"], True)
