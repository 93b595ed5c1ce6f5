import pytest

from sigedge.checks import service as check_service
from sigedge.checks.records import Ruling
from sigedge.counter import service
from sigedge.synthetic import in_old_hand
from support.bank import CLERK, COLLEAGUE, STRANGER, SUPERVISOR, A, check, load, signature


def learned(base, person_id=A):
    return [each.origin for each in base.specimens(person_id) if each.origin != "enrolled"]


@pytest.fixture
def vouched(base):
    """An undecided slip, whose signature a clerk has accepted on proof."""
    base.enrol(STRANGER, in_old_hand(signature(STRANGER, 0)))
    load(base, f"400,{STRANGER},any one")
    base.set_strictness("strict")
    view = check(base, "400", STRANGER, number=11)
    assert view.checks[0].decision == "review"
    check_service.rule(base, CLERK, view.checks[0].key, Ruling.ACCEPTED, "Photo ID seen")
    return view.slip.key


def test_a_sure_match_is_kept_once_its_slip_is_passed_and_withdrawn_if_that_is_voided(base):
    refused = check(base, "100", A, reference="R0", number=11).slip.key
    service.refuse_slip(base, CLERK, refused, "No funds")
    key = check(base, "100", A).slip.key
    assert not check_service.learn(base)
    service.pass_slip(base, CLERK, key)
    assert learned(base) == ["matched"]
    service.void_slip(base, SUPERVISOR, key, "The customer disowns it")
    assert learned(base) == []


def test_a_proposal_lasts_only_while_its_slip_stands_as_passed(base, vouched):
    assert check_service.proposals(base) == []
    service.pass_slip(base, CLERK.approved_by(COLLEAGUE), vouched)
    assert (len(check_service.proposals(base)), learned(base, STRANGER)) == (1, [])
    service.void_slip(base, SUPERVISOR, vouched, "The customer disowns it")
    assert check_service.proposals(base) == []


def test_a_supervisor_confirms_the_days_proposals_on_one_page(base, vouched, staff, one_browser):
    service.pass_slip(base, CLERK.approved_by(COLLEAGUE), vouched)
    assert staff("operator").get("/staff/proposals").status_code == 403
    one_browser.sign_in("supervisor1")
    one_browser.press("Proposed specimens")
    one_browser.audit("proposals")
    one_browser.press("Tick all")
    one_browser.press("Confirm")
    one_browser.see("Kept as specimens: 1 of 1.")
    assert learned(base, STRANGER) == ["vouched"]
