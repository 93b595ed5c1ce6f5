"""Seats and mandates name an ID, which may come to be somebody else's."""

import pytest

from sigedge.counter import service
from sigedge.roles import Role, Staff
from sigedge.store import records
from sigedge.sync import service as fleet
from support.fleet import ADMIN, admit, agree, appoint, bytes_in, code_of, enrol, seat, signatories, sync


def test_a_mandate_set_before_an_erasure_was_heard_of_never_passes_to_the_next_holder(trio, stick):
    a, b, _ = trio
    enrol(a, "7", 1, [0])
    sync(stick, a, b)
    appoint(b, "100", "7")
    seat(b, "7", "TO-ERASE")
    sync(stick, b)
    a.erase("7")
    enrol(a, "7", 2, [0])
    appoint(a, "200", "7")
    sync(stick, a)
    assert (signatories(a, "100"), signatories(a, "200")) == ([], ["7"])
    assert b"TO-ERASE" not in bytes_in(a.store.home)


def test_an_erasure_spares_the_lists_of_another_person_with_that_id(trio, stick):
    a, b, _ = trio
    enrol(b, "7", 2, [0])
    appoint(b, "200", "7")
    enrol(a, "7", 1, [0])
    sync(stick, a, b)
    a.erase("7")
    sync(stick, a, b)
    assert signatories(a, "200") == signatories(b, "200") == ["7"]


@pytest.fixture
def parted(trio, stick):
    """Two people were given the ID 7. The second, whom accounts 200 and 300 name, is now 8."""
    a, b, _ = trio
    enrol(a, "7", 1, [0])
    appoint(a, "100", "7")
    appoint(b, "300", "7")
    enrol(b, "7", 2, [0])
    appoint(b, "200", "7")
    with b.reading() as db:
        second = records.key_of(db, "7")
    sync(stick, b, a, b)
    fleet.settle_as_two(a, ADMIN, "7", second, "8")
    return a, b


def test_a_mandate_waits_for_a_supervisor_when_its_signatory_is_given_another_id(parted, stick):
    a, b = parted
    assert [signatories(a, account) for account in ("100", "200", "300")] == [["7"], [], []]
    sync(stick, a, b)
    assert [signatories(b, account) for account in ("100", "200", "300")] == [["7"], [], []]


def test_what_a_supervisor_gives_the_one_who_kept_the_id_outlasts_the_other(parted, stick, device):
    a, _ = parted
    service.suspend_signatory(a, Staff("supervisor1", Role.SUPERVISOR), "200", "7", False)
    a.erase("8")
    admit(a, [newcomer := device("d")], stick)
    sync(stick, a)
    assert (signatories(a, "200"), agree(a, newcomer)) == (["7"], True)


def test_a_mandate_waits_too_when_its_signatorys_enrolment_is_set_aside(trio, stick):
    a, b, c = trio
    fleet.revoke(a, ADMIN, code_of(c))
    enrol(a, "7", 1, [0])
    enrol(c, "7", 2, [0])
    sync(stick, c, b)
    appoint(b, "200", "7")
    sync(stick, a, b)
    assert (b.person("7").disputed, signatories(b, "200")) == (False, [])
