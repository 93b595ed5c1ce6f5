"""A set-up stick brings a new device in at one visit, and the fleet's page then says what to do next."""

import shutil
from datetime import timedelta

import pytest

from sigedge import InvalidInputError, settings
from sigedge.audit import chain
from sigedge.doctor import service as doctor
from sigedge.errors import NotAllowedError
from sigedge.jobs import Job
from sigedge.roles import Role, Staff
from sigedge.staff import service as staff
from sigedge.store import clock
from sigedge.sync import service as fleet
from sigedge.sync import wording
from sigedge.sync.membership import FleetError
from sigedge.sync.sticks import Stick
from support.client import PASSWORD
from support.fleet import (
    ADMIN,
    PASSPHRASE,
    agree,
    code_of,
    enrol,
    flip_a_bit,
    ids,
    readable_on,
    share_account,
    sync,
)
from support.writers import picture


@pytest.fixture
def office(device, stick, quick_passphrases):
    fleet.create(a := device("office"), ADMIN, "Office")
    with pytest.raises(FleetError, match="first add an admin's account"):
        fleet.prepare_setup(a, ADMIN, stick, "Hall A", Job.EXAMS, PASSPHRASE)
    share_account(a, "chief", Role.ADMIN)
    enrol(a, "1", 1, [0])
    fleet.prepare_setup(a, ADMIN, stick, "Hall A", Job.EXAMS, PASSPHRASE)
    sync(stick, a)
    return a


def steps(base):
    return {each.name or each.code: each.next_steps for each in fleet.status(base, ADMIN).devices}


def test_one_visit_brings_the_name_job_accounts_and_people(office, device, stick):
    assert steps(office) == {"Office": ["back_up"], "Hall A": ["set_up"]}
    with pytest.raises(InvalidInputError, match="passphrase does not open"):
        fleet.open_setup(stick, "Hall A", "some other passphrase")
    staff.set_up_unclaimed(hall := device("hall"), fleet.open_setup(stick, "Hall A", PASSPHRASE))
    assert (staff.is_unclaimed(hall), fleet.setups_on(stick), fleet.syncs_unasked(hall, stick)) == (
        False,
        [],
        True,
    )
    fleet.sync(hall, Staff("operator1", Role.OPERATOR), stick)
    assert (settings.job(hall), ids(hall), staff.authenticate(hall, "chief", PASSWORD).staff.role) == (
        "exams",
        ["1"],
        "admin",
    )
    sync(stick, office)
    assert (steps(office)["Hall A"], agree(office, hall), list(chain.faults(hall.store))) == ([], True, [])


def test_a_copy_of_a_used_one_is_refused_and_cleared_away(office, device, stick, tmp_path):
    copy = shutil.copytree(stick, tmp_path / "copy")
    fleet.take_setup(hall := device("hall"), ADMIN, fleet.open_setup(stick, "Hall A", PASSPHRASE))
    [file] = Stick(copy).files(".setup")
    sync(stick, hall)
    shutil.copy(file, stick / "sigedge")
    with pytest.raises(FleetError, match="has been used"):
        fleet.open_setup(stick, "Hall A", PASSPHRASE)
    sync(stick, office)
    sync(copy, office)
    assert fleet.setups_on(stick) + fleet.setups_on(copy) == []


def test_a_device_in_use_is_not_set_up_and_the_file_stays(office, device, stick):
    enrol(used := device("used"), "2", 2, [0])
    opened = fleet.open_setup(stick, "Hall A", PASSPHRASE)
    with pytest.raises(NotAllowedError):
        staff.set_up_unclaimed(used, opened)
    with pytest.raises(FleetError, match="records of its own"):
        fleet.take_setup(used, ADMIN, opened)
    assert fleet.setups_on(stick) == ["Hall A"]


def test_only_a_later_release_with_a_signature_is_offered(office, stick):
    for name in "sigedge_0.0.9_arm64.deb", "sigedge_70.10.0_arm64.deb", "sigedge_70.9.0_arm64.deb":
        (stick / name).touch()
        (stick / f"{name}.minisig").touch()
    (stick / "sigedge_80.0.0_arm64.deb").touch()
    assert sync(stick, office).upgrade == "70.10.0"


def test_the_office_sees_a_fault_a_silence_and_whose_bundle_was_refused(trio, stick, monkeypatch):
    a, b, c = trio
    enrol(b, "2", 2, [0])
    flip_a_bit(b, picture(2, 0))
    doctor.maintain(b, ADMIN)
    sync(stick, b, a)
    [seen] = [each for each in fleet.status(a, ADMIN).devices if each.code == code_of(b)]
    assert (wording.health(seen), seen.next_steps, seen.last_backup) == ("fault: audit", ["mend"], None)
    before = set(Stick(stick).files(".bundle"))
    sync(stick, c)
    for file in set(Stick(stick).files(".bundle")) - before:
        file.write_bytes(file.read_bytes()[:-9])
    receipt = sync(stick, a)
    assert (set(receipt.refused_from.values()), receipt.is_whole) == ({code_of(c)}, False)
    later = clock.now() + timedelta(days=8)
    monkeypatch.setattr(clock, "now", lambda: later)
    assert steps(a)[code_of(c)] == ["sync"]


def test_a_lost_one_is_revoked_before_its_device_gets_another(office, device, stick, tmp_path):
    (second := tmp_path / "second").mkdir()
    [lost] = [each.code for each in fleet.status(office, ADMIN).devices if each.name == "Hall A"]
    with pytest.raises(InvalidInputError, match=f"revoke {lost}"):
        fleet.prepare_setup(office, ADMIN, second, "hall a", Job.EXAMS, PASSPHRASE)
    fleet.revoke(office, ADMIN, lost)
    fleet.take_setup(finder := device("finder"), ADMIN, fleet.open_setup(stick, "Hall A", PASSPHRASE))
    enrol(finder, "9", 9, [0])
    fleet.prepare_setup(office, ADMIN, second, "Hall A", Job.EXAMS, PASSPHRASE)
    sync(stick, finder, office)
    sync(second, office)
    assert (ids(office), readable_on(second, finder), fleet.setups_on(second)) == (["1"], b"", ["Hall A"])


def test_one_from_before_the_authority_was_replaced_says_so_and_can_be_made_again(office, device, stick):
    fleet.take_over(office, ADMIN)
    sync(stick, office)
    with pytest.raises(FleetError, match="device has been replaced"):
        fleet.open_setup(stick, "Hall A", PASSPHRASE)
    fleet.revoke(office, ADMIN, fleet.status(office, ADMIN).devices[1].code)
    fleet.prepare_setup(office, ADMIN, stick, "Hall A", Job.EXAMS, PASSPHRASE)
    sync(stick, office)
    fleet.take_setup(hall := device("hall"), ADMIN, fleet.open_setup(stick, "Hall A", PASSPHRASE))
    sync(stick, hall)
    assert ids(hall) == ["1"]


def test_a_used_one_cannot_be_undeleted_and_the_office_learns_of_earlier_accounts(office, device, stick):
    [file] = Stick(stick).files(".setup")
    staff.add(hall := device("hall"), ADMIN, "ana", Role.ADMIN, PASSWORD)
    with file.open("rb") as blocks:
        fleet.take_setup(hall, ADMIN, fleet.open_setup(stick, "Hall A", PASSPHRASE))
        assert set(blocks.read()) == {0}
    share_account(office, "ana", Role.OPERATOR)
    sync(stick, hall, office)
    assert staff.remove(office, ADMIN, "ana").namesakes == [f"Hall A ({code_of(hall)})"]
    assert list(chain.faults(hall.store)) == []
