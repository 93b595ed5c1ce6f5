"""Accounts and settings that the admin's device sets once, for the whole fleet."""

import pytest

from sigedge import InvalidInputError, settings
from sigedge.audit import chain
from sigedge.backup import service as backups
from sigedge.counter import service as counter
from sigedge.doctor import rescue
from sigedge.errors import NotAllowedError
from sigedge.roles import Role
from sigedge.staff import service as staff
from sigedge.store import events, log, policy
from sigedge.sync import service as fleet
from sigedge.sync import wording
from sigedge.sync.membership import FleetError
from support.client import PASSWORD
from support.fleet import ADMIN, agree, bytes_in, code_of, readable_on, share_account, share_setting, sync


def roles(base):
    return {each.name: each.role for each in staff.everyone(base)}


def test_an_account_works_everywhere_and_its_hash_leaves_with_the_leaver(trio, stick):
    a, b, c = trio
    staff.add(b, ADMIN, "keeper", Role.ADMIN, PASSWORD)
    share_account(a, "Ana", Role.OPERATOR)
    first = staff.get(a, "ana").password_hash.encode()
    sync(stick, a, b)
    assert (first in readable_on(stick, b), first in bytes_in(stick)) == (True, False)
    assert staff.authenticate(b, "ana", PASSWORD).staff.role == Role.OPERATOR
    staff.set_role(a, ADMIN, "ana", Role.SUPERVISOR)
    second = staff.reset_password(a, ADMIN, "ana", "another good one").password_hash.encode()
    sync(stick, a, b, c)
    assert staff.authenticate(c, "ana", "another good one").staff.role == Role.SUPERVISOR
    backups.back_up_locally(b.home, is_sound=True)
    assert (first in bytes_in(b.home), second in bytes_in(b.home / "backups")) == (False, True)

    assert staff.remove(a, ADMIN, "ana").namesakes == []
    sync(stick, a, b, c)
    assert [roles(each) for each in trio] == [{}, {"keeper": Role.ADMIN}, {}]
    assert not any(
        second in held for held in (readable_on(stick, a), *(bytes_in(each.home) for each in trio))
    )
    sync(stick, a, b)
    assert (agree(*trio), [list(chain.faults(each.store)) for each in trio]) == (True, [[], [], []])


def test_a_devices_own_account_stays_and_removing_its_namesake_says_so(trio, stick):
    a, b, _ = trio
    for name in "keeper", "ana":
        staff.add(b, ADMIN, name, Role.ADMIN, PASSWORD)
    staff.add(a, ADMIN, "Ana", Role.OPERATOR, PASSWORD)
    staff.share(a, ADMIN, "ana")
    sync(stick, a, b, a)
    assert (staff.get(a, "ana").is_the_fleets, roles(b)["ana"]) == (True, Role.ADMIN)
    assert staff.remove(a, ADMIN, "ana").namesakes == [fleet.status(b, ADMIN).devices[0].code]


def test_settings_follow_the_admins_device_until_it_leaves_them_to_each(trio, stick):
    a, b, _ = trio
    settings.change(b, ADMIN, {"job": "exams", "strictness": "lenient"})
    share_setting(a, "strictness", "strict")
    counter.set_approval_limit(a, ADMIN, "250", for_fleet=True)
    assert sync(stick, a, b).policy == ["approval-above 250.00", "strictness strict"]
    assert (b.strictness(), settings.job(b), counter.approval_limit(b).amount) == ("strict", "exams", 250)
    for change in lambda: b.set_strictness("lenient"), lambda: counter.set_approval_limit(b, ADMIN, "9000"):
        with pytest.raises(InvalidInputError, match="same for the whole fleet"):
            change()
    with pytest.raises(InvalidInputError, match="belongs to each device"):
        share_setting(a, "job", "counter")
    settings.change(a, ADMIN, {}, for_each_device=["strictness"])
    sync(stick, a, b)
    assert b.strictness() == "strict"
    b.set_strictness("lenient")
    assert (sync(stick, b).policy, b.strictness(), list(chain.faults(b.store))) == ([], "lenient", [])


def test_no_other_member_can_make_change_or_bring_back_either(trio, stick):
    a, b, c = trio
    share_setting(a, "strictness", "lenient")
    share_account(a, "ana", Role.OPERATOR)
    sync(stick, a, b)
    for attempt in (
        lambda: share_account(b, "mole", Role.ADMIN),
        lambda: share_setting(b, "learning", "off"),
        lambda: staff.set_role(b, ADMIN, "ana", Role.ADMIN),
        lambda: staff.reset_password(b, ADMIN, "ana", "another good one"),
        lambda: staff.remove(b, ADMIN, "ana"),
    ):
        with pytest.raises(NotAllowedError, match="on the admin's device"):
            attempt()
    share_setting(a, "strictness", "strict")
    with b.changing() as changes:
        [ana], [old] = policy.accounts(changes.db), list(changes.db["fleet_settings"].rows)
        said = {name: ana[name] for name in ("staff_name", "password_hash", "warrant")}
        changes.record(log.new_key(), events.FleetAccountSet(**said, role="admin", serial=9))
        changes.record(
            log.new_key(),
            events.FleetSettingSet(setting="strictness", value="lenient", serial=9, warrant=old["warrant"]),
        )
    sync(stick, a, b, c)
    assert (roles(c), c.strictness()) == ({"ana": Role.OPERATOR}, "strict")


def test_no_device_is_left_without_an_admin(trio, stick):
    a, b, _ = trio
    staff.add(a, ADMIN, "office", Role.ADMIN, PASSWORD)
    staff.add(b, ADMIN, "keeper", Role.ADMIN, PASSWORD)
    share_account(a, "chief", Role.ADMIN)
    sync(stick, a, b)
    staff.remove(b, ADMIN, "keeper")
    with pytest.raises(FleetError, match="add an admin of this device's own"):
        fleet.leave(b, ADMIN)
    sync(stick, b, a)
    with pytest.raises(InvalidInputError, match="only admin of"):
        staff.remove(a, ADMIN, "chief")
    staff.add(b, ADMIN, "keeper", Role.ADMIN, PASSWORD)
    fleet.leave(b, ADMIN)
    assert (roles(a)["chief"], roles(b)) == (Role.ADMIN, {"keeper": Role.ADMIN})


def test_the_fleets_admin_can_rescue_a_device(trio, stick):
    a, b, _ = trio
    share_account(a, "chief", Role.ADMIN)
    sync(stick, a, b)
    assert rescue.RescueAdmins(b.home).authenticate("Chief", PASSWORD).name == "chief"


@pytest.mark.parametrize("remover", [0, 1])
def test_a_removal_wins_over_a_change_made_apart_and_the_name_can_be_used_again(trio, stick, remover):
    a, b, c = trio
    share_account(a, "ana", Role.OPERATOR)
    fleet.hand_over(a, ADMIN, code_of(b))
    sync(stick, a, b)
    staff.remove(trio[remover], ADMIN, "ana")
    late = staff.reset_password(trio[1 - remover], ADMIN, "ana", "another good one").password_hash.encode()
    sync(stick, a, b, c, a)
    assert [(roles(each), late in bytes_in(each.home)) for each in trio] == [({}, False)] * 3
    share_account(b, "Ana", Role.SUPERVISOR)
    sync(stick, b, c)
    assert roles(c) == {"Ana": Role.SUPERVISOR}


def test_a_leaver_with_both_kinds_of_account_loses_both_or_the_admin_is_told(trio, stick):
    a, b, c = trio
    for each in b, c:
        staff.add(each, ADMIN, "ana", Role.OPERATOR, PASSWORD)
    share_account(a, "ana", Role.OPERATOR)
    fleet.hand_over(a, ADMIN, code_of(b))
    sync(stick, a, b, c)
    assert "can still sign in" in " ".join(staff.remove(c, ADMIN, "ana").warnings())
    staff.remove(b, ADMIN, "ana")
    sync(stick, b, c)
    assert (roles(b), roles(c)) == ({}, {})


def test_the_fleet_page_names_where_a_leaver_can_still_sign_in(trio, stick):
    def advice():
        listed = fleet.status(a, ADMIN).devices
        said = {each.code: " ".join(wording.next_steps(each)) for each in listed}
        return [
            ("ana" in said[code_of(each)], "remove the account" in said[code_of(each)]) for each in (b, c)
        ]

    a, b, c = trio
    share_account(a, "ana", Role.OPERATOR)
    for name, role in ("keeper", Role.ADMIN), ("ana", Role.OPERATOR):
        staff.add(b, ADMIN, name, role, PASSWORD)
    sync(stick, a, b, c, a)
    staff.remove(a, ADMIN, "ana")
    assert advice() == [(True, True), (True, False)]
    sync(stick, a, b, c, a)
    assert advice() == [(True, True), (False, False)]
    staff.remove(b, ADMIN, "ana")
    sync(stick, b, a)
    assert advice() == [(False, False)] * 2
    staff.add(c, ADMIN, "ana", Role.OPERATOR, PASSWORD)  # knowing that the fleet's has gone
    sync(stick, c, a)
    assert advice() == [(False, False)] * 2
