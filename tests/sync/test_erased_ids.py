"""One device erases an ID, and another uses it before it has heard."""

from datetime import timedelta

import pytest

from sigedge import InvalidInputError
from sigedge.audit import chain
from sigedge.counter import service as counter
from sigedge.doctor import service as doctor
from sigedge.store import clock, erasure, identity
from sigedge.sync import service as fleet
from support.fleet import ADMIN, admit, agree, appoint, bytes_in, code_of, decision, enrol, ids, seat, sync
from support.writers import picture

ID = "TO-ERASE"


def disputes(base):
    return list(fleet.disputed_ids(base, ADMIN))


@pytest.fixture(params=["the eraser first", "the other first"])
def revived(request, trio, stick):
    a, b, c = trio
    enrol(a, ID, 2)
    enrol(b, ID.lower(), 2, [3, 4, 5])
    a.erase(ID)
    sync(stick, *([a, b, a] if request.param == "the eraser first" else [b, a, b]), c)
    return trio


def test_the_record_gives_no_match_anywhere_until_the_admin_keeps_it(revived, stick):
    a, b, c = revived
    assert [decision(base, ID, 2) for base in revived] == ["review"] * 3
    assert a.identify(picture(2, 10)).reason_code == "disputed"
    with pytest.raises(InvalidInputError, match="admin must decide"):
        b.suspend(ID, False)
    fleet.settle_erased_id(a, ADMIN, ID, keep=True)
    sync(stick, c, b, a, b, c, a)
    assert ([decision(base, ID, 2) for base in revived], agree(a, b, c)) == (["match"] * 3, True)


def test_a_new_holder_waits_for_the_admin_and_outlasts_the_old_record(trio, stick):
    a, b, _ = trio
    enrol(a, ID, 1, [0])
    b.enrol(ID, picture(1, 1), "THE FORMER HOLDER")
    seat(b, ID, "THE FORMER HOLDER")
    a.erase(ID)
    enrol(a, ID, 2)
    sync(stick, b, a)
    assert decision(a, ID, 2) == "review"
    with pytest.raises(InvalidInputError, match="first erase or keep"):
        fleet.settle_as_one(a, ADMIN, ID)
    fleet.settle_erased_id(a, ADMIN, ID, keep=False)
    sync(stick, a, b, a)
    for base in (a, b):
        assert (ids(base), decision(base, ID, 2), list(chain.faults(base.store))) == ([ID], "match", [])
        assert b"FORMER HOLDER" not in bytes_in(base.home)


def test_a_mandate_from_a_device_that_never_knew_the_person_does_not_pass_to_a_new_holder(trio, stick):
    a, b, c = trio
    enrol(a, ID, 1, [0])
    appoint(b, "100", ID)
    appoint(c, "200", ID)
    a.erase(ID)
    enrol(a, ID, 2)
    assert (sync(stick, b, c, a).disputed, decision(a, ID, 2)) == (1, "review")
    fleet.settle_erased_id(a, ADMIN, ID, keep=False, code=code_of(b))
    assert decision(a, ID, 2) == "review"
    fleet.settle_erased_id(a, ADMIN, ID, keep=True, code=code_of(c))
    named = [list(counter.account(a, number).mandate.person_ids) for number in ("100", "200")]
    assert (named, decision(a, ID, 2)) == ([[], [ID]], "match")


def test_a_device_that_has_heard_gives_the_id_afresh_with_no_dispute(trio, stick):
    a, b, c = trio
    enrol(a, ID, 1, [0])
    enrol(c, ID.lower(), 3, [0])  # somebody else, whom the eraser knows of
    sync(stick, c, a)
    a.erase(ID)
    sync(stick, a, b)
    with b.changing() as changes:
        identity.give_up(changes.db)  # its card moves to another board
    appoint(b, "100", ID)
    admit(a, [b], stick)
    sync(stick, a, c)
    assert [disputes(base) for base in trio] == [[], [], []]


def test_a_device_that_joins_later_does_not_bring_the_person_back(device, stick):
    enrol(a := device("a"), ID, 2, [0])
    enrol(b := device("b"), ID, 2, [1])
    a.erase(ID)
    fleet.create(a, ADMIN)
    admit(a, [b], stick)
    sync(stick, a)
    assert disputes(a) == disputes(b) == [ID]


def test_the_hash_of_the_id_goes_once_it_is_old_and_every_device_has_heard(trio, stick, monkeypatch):
    a, b, c = trio
    enrol(a, ID, 1, [0])
    a.erase(ID)
    sync(stick, a, b, a)
    monkeypatch.setattr(clock, "now", lambda now=clock.now: now() + timedelta(days=91))
    doctor.maintain(a, ADMIN)
    assert (tag := erasure.tag_of(ID).encode()) in bytes_in(a.home)
    sync(stick, c, a, b, c)
    assert [tag in bytes_in(base.home) for base in trio] == [False] * 3
