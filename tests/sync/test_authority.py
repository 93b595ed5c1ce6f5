"""The authority is handed to another device, or replaced where it is stolen."""

import pytest

from sigedge import InvalidInputError
from sigedge.audit import chain
from sigedge.backup import service as backups
from sigedge.roles import Role
from sigedge.staff import service as staff
from sigedge.store import policy
from sigedge.sync import service as fleet
from sigedge.sync.membership import FleetError
from support.client import PASSWORD
from support.fleet import (
    ADMIN,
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
    assert (ids(c), c.strictness(), fleet.status(b, ADMIN).authority_code) == (["1", "3"], "strict", None)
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
    with pytest.raises(InvalidInputError, match="not the code"):
        fleet.accept_authority(b, ADMIN, other, code)
    with pytest.raises(FleetError, match="no new authority"):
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
