from functools import partial

import pytest

import sigedge
from sigedge.counter import service
from sigedge.counter.assessment import SlipFlag
from sigedge.sync import service as fleet
from support.bank import CLERK, SUPERVISOR, A, B, check, load, now
from support.fleet import ADMIN, admit, agree, sync


@pytest.fixture
def other(base, tmp_path):
    (tmp_path / "stick").mkdir()
    with sigedge.CaseBase(tmp_path / "other") as other:
        fleet.create(base, ADMIN, "Branch")
        admit(base, [other], tmp_path / "stick")
        yield other


@pytest.fixture
def in_step(base, other, tmp_path):
    def in_step():
        sync(tmp_path / "stick", base, other, base)
        assert agree(base, other)

    return in_step


def test_mandates_set_on_both_give_one_answer(base, other, in_step):
    load(base, f"400,{A};{B},any", f"500,{A},any")
    load(other, f"500,{A};{B},any", f"400,{A};{B},any")
    service.suspend_signatory(other, SUPERVISOR, "400", B)
    in_step()
    for device in (base, other):
        same, different = map(partial(service.account, device), ("400", "500"))
        assert (same.rivals, same.ineligible) == ([], {B: "suspended"})
        assert (len(different.rivals), different.version) == (1, service.account(base, "500").version)
    slip = check(other, "500", A)
    assert slip.assessment.flags == (SlipFlag.RIVAL_MANDATE,)
    assert load(base, f"500,{A},any").counts["changed"] == 1
    in_step()
    assert now(other, slip).state == "clear"


def test_a_slip_passed_on_one_and_refused_on_the_other_stands_as_passed(base, other, in_step):
    slip = check(base, "100", A)
    in_step()
    service.refuse_slip(base, CLERK, slip.slip.key, "The customer left")
    service.pass_slip(other, CLERK, slip.slip.key)
    service.pass_slip(base, CLERK, check(base, "200", A, number=11).slip.key)
    twice = service.pass_slip(other, CLERK, check(other, "200", A, number=11).slip.key)
    in_step()
    for device in (base, other):
        assert now(device, slip).state == "passed"
        assert now(device, twice).flags_since == [SlipFlag.ALREADY_PASSED]
        totals = service.period_totals(device, service.chosen_period(device))
        assert (totals["passed"], totals["refused"]) == ((3, 300), (0, 0))


def test_a_void_travels_but_does_not_take_back_a_pass_that_it_did_not_know_of(base, other, in_step):
    key = check(base, "100", A).slip.key
    in_step()
    for device in (base, other):
        service.pass_slip(device, CLERK, key)
    service.void_slip(base, SUPERVISOR, key, "Mistyped")
    in_step()
    assert [service.slip(device, key).state for device in (base, other)] == ["passed"] * 2
    service.void_slip(base, SUPERVISOR, key, "That one too")
    in_step()
    totals = service.period_totals(other, service.chosen_period(other))
    assert (totals["passed"], totals["voided"], service.undecided_slips(other)) == ((0, 0), (1, 100), [])
