import pytest

import sigedge
from sigedge.counter.accounts import Accounts
from sigedge.counter.calendar import today
from sigedge.counter.day import Day
from sigedge.counter.grounds import Flag
from sigedge.counter.teller import Teller
from sigedge.sync import fleet
from support.bank import CLERK, SUPERVISOR, A, B, check, load, now
from support.fleet import admit, agree, sync


@pytest.fixture
def other(base, tmp_path):
    (tmp_path / "stick").mkdir()
    with sigedge.CaseBase(tmp_path / "other") as other:
        fleet.create(base, "Branch")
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
    Accounts(other).suspend("400", B, SUPERVISOR)
    in_step()
    for device in (base, other):
        same, different = map(Accounts(device).get, ("400", "500"))
        assert (same.rivals, same.bars) == ([], {B: "suspended"})
        assert (len(different.rivals), different.version) == (1, Accounts(base).get("500").version)
    slip = check(other, "500", A)
    assert slip.grounds.flags == (Flag.RIVAL_MANDATE,)
    assert load(base, f"500,{A},any").changed == 1
    in_step()
    assert now(other, slip).state == "clear"


def test_a_slip_passed_on_one_and_refused_on_the_other_stands_as_passed(base, other, in_step):
    slip = check(base, "100", A)
    in_step()
    Teller(base, CLERK).refuse(slip.slip.key, "The customer left")
    Teller(other, CLERK).pass_slip(slip.slip.key)
    Teller(base, CLERK).pass_slip(check(base, "200", A, number=11).slip.key)
    twice = Teller(other, CLERK).pass_slip(check(other, "200", A, number=11).slip.key)
    in_step()
    for device in (base, other):
        assert now(device, slip).state == "passed"
        assert now(device, twice).flags_since == [Flag.ALREADY_PASSED]
        with device.reading() as db:
            totals = Day(device, today(db)).totals()
        assert (totals["passed"], totals["refused"]) == ((3, 300), (0, 0))
