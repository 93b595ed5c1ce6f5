"""The authority is handed to another device, or replaced where it is stolen."""

import re

import pytest

from sigedge import InvalidInputError, settings
from sigedge.audit import chain
from sigedge.backup import service as backups
from sigedge.exports import ToFile
from sigedge.roles import Role
from sigedge.staff import service as staff
from sigedge.store import policy
from sigedge.sync import service as fleet
from sigedge.sync.membership import FleetError
from support.client import PASSWORD
from support.fleet import (
    ADMIN,
    PASSPHRASE,
    admit,
    agree,
    bytes_in,
    code_of,
    enrol,
    ids,
    readable_on,
    share_account,
    share_setting,
    sync,
)


def admins(*bases):
    return [fleet.is_admins_device(base) for base in bases]


def test_the_codes_that_an_admin_types_have_no_look_alike_characters(trio):
    codes = [*map(code_of, trio), fleet.take_over(trio[1], ADMIN)]
    assert [code for code in codes if not re.fullmatch(r"([ACDEFHJ-NP-RT-Y347]{4}-?){3}", code)] == []


def test_it_is_handed_over_and_back_and_a_lost_stick_loses_nothing(trio, stick, device, tmp_path):
    a, b, c = trio
    with a.reading() as db:
        key = policy.authority(db).private_bytes_raw()
    fleet.hand_over(a, ADMIN, code_of(b))
    (lost := tmp_path / "lost").mkdir()
    sync(lost, a)
    sync(stick, a, c)
    assert admins(*trio) == [True, False, False]
    assert not any(each in bytes_in(c.home) + readable_on(stick, c) for each in (key, key.hex().encode()))
    assert sync(stick, b).has_become_admins
    share_account(b, "ana", Role.OPERATOR)
    admit(b, [d := device("d")], stick)
    sync(stick, a, c)
    assert (admins(a, b, c, d), staff.get(a, "ana").is_the_fleets) == ([False, True, False, False], True)
    assert fleet.preview_revocation(b, ADMIN, code_of(a)).had_authority
    assert not fleet.preview_revocation(b, ADMIN, code_of(c)).had_authority

    fleet.hand_over(b, ADMIN, code_of(a))
    sync(stick, b, a, b)
    sync(lost, b)
    assert admins(*trio) == [True, False, False]


def test_going_back_to_a_local_backup_keeps_an_authority_that_came_since(trio, stick):
    a, b, _ = trio
    backups.back_up_locally(b.home, is_sound=True)
    fleet.hand_over(a, ADMIN, code_of(b))
    sync(stick, a, b)
    backups.recover(b.home, ADMIN)
    assert admins(b) == [True]


def test_a_stolen_one_is_replaced_and_all_that_the_thief_did_is_void(trio, stick, device, tmp_path):
    a, b, c = trio
    share_account(a, "chief", Role.ADMIN)
    share_setting(a, "strictness", "strict")
    enrol(a, "1", 1, [0])
    sync(stick, a, b, c, b)
    (thiefs := tmp_path / "thiefs").mkdir()
    share_account(a, "thief", Role.ADMIN)
    share_setting(a, "strictness", "lenient")
    enrol(accomplice := device("accomplice"), "2", 2, [0])
    admit(a, [accomplice], thiefs)
    sync(thiefs, c)
    assert (ids(c), c.strictness(), len(staff.everyone(c))) == (["1", "2"], "lenient", 2)

    planned = fleet.preview_take_over(b, ADMIN)
    assert (planned.revoked, planned.accounts) == ([f"Office ({code_of(a)})"], ["chief (admin)"])
    code = fleet.take_over(b, ADMIN, planned.shown)
    enrol(b, "3", 3, [0])
    assert (sync(stick, b).refused, readable_on(stick, a), fleet.status(b, ADMIN).authority_code) == (
        {},
        b"",
        code,
    )
    with pytest.raises(fleet.NewAuthorityError):
        sync(stick, c)
    fleet.accept_authority(c, ADMIN, stick, code.lower())
    assert [each.name for each in staff.everyone(c)] == ["chief"]
    sync(stick, c, b, c)
    assert (ids(c), c.strictness(), fleet.status(b, ADMIN).is_code_awaited) == (["1", "3"], "strict", False)
    assert staff.authenticate(c, "chief", PASSWORD).is_the_fleets

    share_account(a, "later", Role.ADMIN)
    sync(thiefs, a)
    sync(thiefs, c)
    assert (staff.find(c, "later"), readable_on(thiefs, a)) == (None, b"")
    assert (agree(b, c), list(chain.faults(c.store))) == (True, [])


def test_a_replacement_counts_only_with_its_own_code(trio, stick, tmp_path):
    a, b, c = trio
    (other := tmp_path / "other").mkdir()
    fleet.take_over(c, ADMIN)
    sync(other, c)
    code = fleet.take_over(a, ADMIN)
    with pytest.raises(InvalidInputError, match="not the right code"):
        fleet.accept_authority(b, ADMIN, other, code)
    with pytest.raises(FleetError, match="no new admin's device"):
        fleet.accept_authority(b, ADMIN, stick, code)
    sync(stick, a)
    fleet.accept_authority(b, ADMIN, stick, code)
    assert (sync(stick, b, a).refused, agree(a, b), admins(a, b)) == ({}, True, [True, False])


def test_a_device_that_the_new_admin_had_not_heard_of_joins_again_with_its_work(
    trio, stick, device, tmp_path
):
    a, b, c = trio
    (other := tmp_path / "other").mkdir()
    enrol(d := device("d"), "4", 4, [0])
    admit(a, [d], other)
    sync(other, c)
    code = fleet.take_over(b, ADMIN)
    sync(stick, b)
    for each in c, d:
        fleet.accept_authority(each, ADMIN, stick, code)
    assert (ids(c), ids(d)) == ([], ["4"])
    admit(b, [d], stick)
    sync(stick, b, c)
    assert (ids(b), ids(c)) == (["4"], ["4"])


@pytest.fixture
def spare(tmp_path):
    (tmp_path / "spare").mkdir()
    return tmp_path / "spare"


@pytest.mark.parametrize("order", [(1, 2), (2, 1)])
def test_of_two_hand_overs_on_two_sticks_the_later_counts(trio, stick, spare, order):
    a, first, second = trio[0], *(trio[each] for each in order)
    for heir, its_stick in (first, spare), (second, stick):
        fleet.hand_over(a, ADMIN, code_of(heir))
        sync(its_stick, a, heir)
    assert admins(*trio) == [True] * 3
    sync(spare, second)
    assert sync(spare, first).new_admins_device == code_of(second)
    sync(spare, a)
    assert admins(a, first, second) == [False, False, True]


def test_an_heir_that_is_revoked_on_the_way_leaves_the_authority_where_it_was(trio, stick, spare):
    a, b, c = trio
    fleet.hand_over(a, ADMIN, code_of(b))
    sync(spare, a)
    assert fleet.revoke(a, ADMIN, code_of(b)).had_authority
    sync(spare, b, a, c)
    assert admins(a, c) == [True, False]
    assert [each.name for each in fleet.status(c, ADMIN).devices if each.is_admins] == ["Office"]


def test_whoever_replaces_it_can_still_sign_in_though_the_thief_changed_their_password(trio, stick, spare):
    a, b, c = trio
    share_account(a, "chief", Role.ADMIN)
    sync(stick, a, b, c, b)
    staff.reset_password(a, ADMIN, "chief", "only the thief knows")
    sync(spare, a, c)
    code = fleet.take_over(b, staff.get(b, "chief").staff)
    sync(stick, b)
    fleet.accept_authority(c, ADMIN, stick, code)
    sync(stick, c, b)
    assert [staff.authenticate(each, "chief", PASSWORD).staff.role for each in (b, c)] == ["admin"] * 2


def test_a_setting_that_only_the_thief_made_goes_back_to_the_devices_own(trio, stick, spare):
    a, b, c = trio
    c.set_strictness("strict")
    share_setting(a, "strictness", "lenient")
    share_setting(a, "learning", "off")
    sync(spare, a, c)
    code = fleet.take_over(b, ADMIN)
    sync(stick, b)
    fleet.accept_authority(c, ADMIN, stick, code)
    assert (c.strictness(), settings.current(c)["learning"]) == ("strict", "on")


def test_after_two_replacements_at_once_one_side_is_told_to_join_the_other(trio, stick, spare):
    _, b, c = trio
    enrol(c, "3", 3, [0])
    for each in b, c:
        fleet.take_over(each, ADMIN)
    sync(spare, b)
    assert "replaced twice" in sync(spare, c).refused.popitem()[1]
    fleet.leave(c, ADMIN)
    admit(b, [c], stick)
    sync(stick, b)
    assert (ids(b), admins(b, c)) == (["3"], [True, False])


@pytest.fixture
def back_up(tmp_path, quick_passphrases):
    return lambda base: backups.back_up(base, ADMIN, ToFile(tmp_path / "old.backup", str), PASSPHRASE).file


@pytest.mark.parametrize("is_replaced", [False, True])
def test_restoring_an_older_backup_keeps_an_authority_that_came_since(trio, stick, back_up, is_replaced):
    a, b, c = trio
    file = back_up(b)
    if is_replaced:
        code = fleet.take_over(b, ADMIN)
        sync(stick, b)
        fleet.accept_authority(c, ADMIN, stick, code)
    else:
        fleet.hand_over(a, ADMIN, code_of(b))
        sync(stick, a, b, a)
    backups.restore(b.home, ADMIN, file, PASSPHRASE, replace=True)
    share_account(b, "ana", Role.OPERATOR)
    sync(stick, b, c)
    assert (staff.get(c, "ana").is_the_fleets, list(chain.faults(b.store))) == (True, [])


def test_restoring_an_older_backup_does_not_take_the_authority_back(trio, stick, back_up):
    a, b, _ = trio
    file = back_up(a)
    fleet.hand_over(a, ADMIN, code_of(b))
    sync(stick, a, b, a)
    backups.restore(a.home, ADMIN, file, PASSPHRASE, replace=True)
    assert admins(a, b) == [False, True]


def test_a_backup_from_before_a_replacement_comes_back_on_another_board(trio, stick, device, back_up):
    _, b, c = trio
    enrol(c, "3", 3, [0])
    file, code = back_up(c), fleet.take_over(b, ADMIN)
    sync(stick, b)
    fleet.accept_authority(c, ADMIN, stick, code)
    sync(stick, c, b)
    backups.restore((again := device("again")).home, ADMIN, file, PASSPHRASE)
    with pytest.raises(fleet.NewAuthorityError):
        fleet.approval(again, ADMIN, stick)
    fleet.accept_authority(again, ADMIN, stick, fleet.status(b, ADMIN).authority_code)
    admit(b, [again], stick)
    assert (sync(stick, b, again).refused, agree(b, again)) == ({}, True)


@pytest.mark.parametrize("is_admins", [False, True])
def test_a_restore_keeps_the_admin_whose_password_has_changed_since(trio, stick, back_up, is_admins):
    a, b, _ = trio
    share_account(a, "chief", Role.ADMIN)
    sync(stick, a, b)
    file = back_up(base := a if is_admins else b)
    chief = staff.reset_password(a, ADMIN, "chief", "another good one").staff
    sync(stick, a, b)
    done = backups.restore(base.home, chief, file, PASSPHRASE, replace=True)
    assert staff.authenticate(base, "chief", "another good one").is_the_fleets == is_admins
    assert ("chief" in " ".join(done.notes()), list(chain.faults(base.store))) == (True, [])
