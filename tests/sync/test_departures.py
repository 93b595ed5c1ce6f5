import pytest

from sigedge import StorageError
from sigedge.audit import chain
from sigedge.backup import local
from sigedge.sync import service as fleet
from sigedge.sync.membership import FleetError
from support.fleet import ADMIN, admit, agree, bytes_in, code_of, enrol, ids, sync


@pytest.fixture
def blank(tmp_path):
    (tmp_path / "blank").mkdir()
    return tmp_path / "blank"


def test_a_device_that_learns_of_its_revocation_in_a_preview_can_join_again(trio, stick):
    a, _, c = trio
    fleet.revoke(a, ADMIN, code_of(c))
    sync(stick, a)
    with pytest.raises(FleetError, match="has been revoked"):
        fleet.preview(c, ADMIN, stick)
    admit(a, [c], stick)


def test_a_preview_names_the_devices_that_have_been_revoked(trio, stick):
    a, b, c = trio
    fleet.revoke(a, ADMIN, code_of(c))
    sync(stick, a)
    assert fleet.preview(b, ADMIN, stick).revoked == sync(stick, b).revoked == [code_of(c)]
    assert sync(stick, b).revoked == []


def test_an_erasure_that_is_set_aside_is_no_fault_in_the_trail(trio, stick):
    a, _, c = trio
    fleet.revoke(a, ADMIN, code_of(c))
    enrol(c, "1", 1, [0])
    c.erase("1")
    sync(stick, c, a)
    assert list(chain.faults(a.store)) == []


@pytest.mark.parametrize("erased_first", [False, True])
def test_an_erasure_takes_what_a_revoked_device_enrolled(trio, stick, erased_first):
    a, _, c = trio
    fleet.revoke(a, ADMIN, code_of(c))
    enrol(c, "TO-ERASE", 2, [0])
    if erased_first:
        enrol(a, "TO-ERASE", 2, [0])
        a.erase("TO-ERASE")
    sync(stick, c, a)
    if not erased_first:
        a.erase("TO-ERASE")
    assert (b"TO-ERASE" in bytes_in(a.store.home), list(chain.faults(a.store))) == (False, [])


def test_a_restored_admin_does_not_revoke_away_what_it_did_since_the_backup(trio, stick):
    a, b, c = trio
    old = code_of(a)
    local.take(a.store.home)
    enrol(a, "1", 1, [0])
    sync(stick, a, b)
    local.recover(a.store.home)
    with pytest.raises(FleetError, match="may hold later"):
        fleet.revoke(a, ADMIN, old)
    sync(stick, a, b, c, a)
    fleet.revoke(a, ADMIN, old)
    sync(stick, a, b)
    assert ids(a) == ids(b) == ["1"]


def test_going_back_to_a_backup_does_not_open_sticks_to_a_revoked_device(trio, blank):
    a, _, c = trio
    local.take(a.store.home)
    fleet.revoke(a, ADMIN, code_of(c))
    local.recover(a.store.home)
    sync(blank, a)
    with pytest.raises(FleetError, match="has been revoked"):
        sync(blank, c)


@pytest.mark.parametrize(
    "deed", [lambda a, c: fleet.revoke(a, ADMIN, code_of(c)), lambda a, _: local.recover(a.store.home)]
)
def test_nothing_pulls_the_roll_or_the_case_base_from_under_a_sync(trio, stick, deed):
    a, _, c = trio
    local.take(a.store.home)

    def meanwhile(items, label):
        with pytest.raises(StorageError, match="a sync is running"):
            deed(a, c)
        return items

    assert fleet.sync(a, ADMIN, stick, meanwhile).outgoing


def test_devices_leave_a_fleet_for_a_new_one_with_all_that_they_hold(trio, stick, blank, device):
    a, b, c = trio
    enrol(a, "1", 1, [0])
    sync(stick, a, b, c)
    enrol(a, "2", 2, [0])
    sync(stick, a, c)
    for base in (b, c):
        fleet.leave(base, ADMIN)
    fleet.create(b, ADMIN)
    admit(b, [c, newcomer := device("d")], blank)
    sync(blank, b, c, newcomer)
    assert (ids(b), agree(b, c, newcomer)) == (["1", "2"], True)
    assert all("another fleet" in cause for cause in sync(blank, a).refused.values())
