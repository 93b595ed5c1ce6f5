"""Voiding a pass, correcting figures, and putting a stack right."""

import re
from datetime import timedelta

import pytest

from sigedge.audit.chain import faults
from sigedge.checks import service as check_service
from sigedge.checks.records import Ruling
from sigedge.counter import service
from sigedge.counter.figures import SlipFigures
from sigedge.errors import InvalidInputError
from sigedge.spreadsheets.formats import File
from sigedge.store import clock, events
from support.bank import CLERK, SUPERVISOR, A, B, C, check, csv, load, now, slip, stack
from support.client import PASSWORD, shown_on

SLIPS, BATCHES = "/staff/counter/slips", "/staff/counter/batches"


def correct(base, view, *figures):
    return service.correct_slip(base, CLERK, view.slip.key, SlipFigures.of(*figures))


def papers(base):
    with base.reading() as db:
        return db.table("pictures").count_where("check_key IN (SELECT key FROM slips)")


def test_a_supervisor_voids_a_pass_and_the_cheque_is_then_passed_for_the_right_amount(base, staff):
    wrong = service.pass_slip(base, CLERK, check(base, "100", A, amount="45").slip.key)
    clerk, page = staff(), f"{SLIPS}/{wrong.slip.key}"
    assert clerk.confirm(f"{page}/void", page=page, voiding="Mistyped").status_code == 403
    second = {"second_name": "supervisor1", "second_password": PASSWORD}
    assert "reason" in clerk.confirm(f"{page}/void", page=page, voiding=" ", **second).text
    seen = clerk.shown(page)
    voided = clerk.post(f"{page}/void", shown=seen, voiding="Mistyped", **second).text
    assert ("By operator1 (approved by supervisor1)." in voided, "Mistyped" in voided) == (True, True)
    assert clerk.post(f"{page}/void", shown=seen, voiding="Twice", **second).status_code == 409
    service.pass_slip(base, CLERK, check(base, "100", A, amount="450").slip.key)
    totals = service.period_totals(base, service.chosen_period(base))
    assert (totals["passed"], totals["voided"]) == ((1, 450), (1, 45))
    assert not list(faults(base.store))


def test_figures_are_corrected_without_the_paper_and_without_a_flag(base, staff):
    wrong = check(base, "100", A, amount="45", reference="R9")
    page = f"{SLIPS}/{wrong.slip.key}"
    corrected = staff().confirm(f"{page}/correction", page=page, account="200", amount="450", reference="R1")
    assert "Corrected from R9, for 45.00." in corrected.text
    right = service.latest_slip(base, "200", "R1")
    assert (now(base, wrong).state, right.state, right.slip.amount) == ("replaced", "clear", 450)
    assert right.checks[0].score == pytest.approx(wrong.checks[0].score)
    for amount in ("451", "452", "453"):
        right = correct(base, right, "200", amount, "R1")
    assert right.state == "clear"
    assert check(base, "200", A).state == "clear"  # nor is a new capture a copy of the first


def test_a_correction_follows_the_new_amounts_rules(base, nothing_is_strict):
    assert correct(base, check(base, "200", B), "200", "600", "R1").state == "not_met"
    assert correct(base, check(base, "100", A), "100", "6000", "R1").state == "waiting"
    unsigned = service.enter_unsigned(base, CLERK, SlipFigures.of("100", "5", "R2"))
    vouched = service.vouch(base, SUPERVISOR, unsigned.slip.key, A, "Telephoned")
    assert correct(base, vouched, "100", "500", "R2").state == "not_met"  # they agreed to 5


def test_a_correction_washes_out_neither_a_rejection_nor_an_earlier_pass(base):
    rejected = check(base, "100", A)
    check_service.rule(base, CLERK, rejected.checks[0].key, Ruling.REJECTED, "Another hand")
    twice = correct(base, correct(base, rejected, "100", "100", "R2"), "100", "100", "R3")
    assert twice.assessment.flags == ("rejected",)
    service.pass_slip(base, CLERK, check(base, "200", B).slip.key)
    assert correct(base, check(base, "200", B), "200", "100", "R2").assessment.flags == ("copy",)


def test_a_correction_that_cannot_be_right_is_refused(base):
    one, other = check(base, "100", A), check(base, "200", B)
    for figures, cause in (
        (("100", "100", "R1"), "nothing was changed"),
        (("200", "100", "r-01"), "another undecided slip"),
        (("999", "100", "R1"), "no account 999"),
    ):
        with pytest.raises(InvalidInputError, match=cause):
            correct(base, one, *figures)
    with base.changing() as changes:
        changes.db.execute("DELETE FROM pictures")
    with pytest.raises(InvalidInputError, match="capture it again"):
        correct(base, other, "200", "5", "R1")
    assert [each.state for each in service.undecided_slips(base)] == ["clear", "clear"]


def test_a_cheque_that_is_captured_again_keeps_its_place_in_the_stack(base):
    first = stack(base, ["200,600,1", "100,5,2"], [slip(B), slip(A, number=11)])
    again = check(base, "200", A, B, amount="600", reference="1")
    checked = service.checked_stack(base, first.key)
    assert (checked.decided, checked.ready[0].slip.key, again.has_paper) == ([], again.slip.key, True)
    assert (len(checked.slips), len(service.recent_stacks(base))) == (2, 1)
    stack(base, ["100,5,2"], [slip(A, number=11)])
    checked = service.checked_stack(base, first.key)
    assert (checked.decided, len(checked.replaced)) == ([], 1)


def test_a_row_with_an_unknown_account_shows_it_never_doubles_and_is_corrected(base, staff):
    for _ in range(2):
        checked = stack(base, ["1009,5,1", "400,6,2"], [slip(A), slip(B)])
    assert "<bdi>1009</bdi>" in staff().get(f"{BATCHES}/{checked.key}").text
    assert len(service.undecided_slips(base)) == 2
    correct(base, checked.slips[0], "100", "5", "1")
    load(base, f"400,{B},self")
    correct(base, checked.slips[1], "400", "6", "2")
    mended = service.checked_stack(base, checked.key).slips
    assert [each.checks[0].person_id for each in mended] == [A, B]
    assert not [each for each in mended if each.state == "not_met" or each.assessment.flags]


def test_papers_are_kept_only_until_they_are_decided_or_a_writer_is_erased(base, home):
    checked = stack(
        base, ["100,5,1", "200,6,2", f"{C},7,3", "999,8,4"], [slip(A), slip(B), slip(C), slip(C, number=11)]
    )
    check(base, "100", A, reference="alone", number=12)
    assert papers(base) == 4
    service.pass_slip(base, CLERK, checked.slips[0].slip.key)
    assert papers(base) == 3
    base.erase(C)
    assert papers(base) == 1
    assert not [file for file in home.rglob("*") if file.is_file() and C.encode() in file.read_bytes()]
    assert not list(faults(base.store))


def test_an_undecided_slip_keeps_its_paper_past_the_days_of_a_picture(base, monkeypatch):
    checked, start = stack(base, ["100,5,1", "200,6,2"], [slip(A), slip(B)]), clock.now()
    monkeypatch.setattr(clock, "now", lambda: start + timedelta(days=400))
    with base.changing() as changes:
        changes.record("clock", events.ClockConfirmed())
    assert check_service.purge_pictures(base) == 2  # the ink of the two matches
    assert papers(base) == 2
    service.refuse_slip(base, CLERK, checked.slips[0].slip.key, "Stale")
    assert papers(base) == 1
    assert correct(base, now(base, checked.slips[1]), "200", "60", "2").state == "clear"


@pytest.mark.parametrize("second_account", ["100", "200"])
def test_two_papers_that_changed_places_are_seen_and_swapped(base, staff, second_account):
    signed = [slip(A), slip(A if second_account == "100" else B, number=11)]
    checked = stack(base, ["100,10,1", f"{second_account},400,2"], signed[::-1])
    clerk, page = staff(), f"{SLIPS}/{checked.slips[0].slip.key}"
    seen = [clerk.get(f"{SLIPS}/{each.slip.key}/paper.jpg").data for each in checked.slips]
    assert "no other slip 1" in clerk.confirm(f"{page}/swap", page=page, number="1").text
    assert "papers are swapped" in clerk.confirm(f"{page}/swap", page=page, number="2").text
    mended = service.checked_stack(base, checked.key).slips
    assert [(each.slip.amount, each.assessment.flags) for each in mended] == [(10, ()), (400, ())]
    assert [service.paper_picture(base, each.slip.key) for each in mended] == seen[::-1]
    assert "no_match" not in [found.decision for each in mended for found in each.checks]


def test_a_page_too_many_or_too_few_is_mended_without_feeding_the_rest_again(base, staff):
    clerk, listing = staff(), csv("100,1,1", "200,2,2", "300,3,3", header="Account,Amount,Reference")
    feed = clerk.post(BATCHES, list=(listing, "list.csv")).request.path
    for page in (slip(A), slip(A), slip(C)):
        answer = clerk.post(feed, page)
    assert feed in clerk.get(BATCHES).text
    last, doubled, _ = re.findall(r'name="page" value="(\w+)"', answer.text)
    assert clerk.get(f"{feed}/{last}.jpg").mimetype == "image/jpeg"
    clerk.post(f"{feed}/removal", page=doubled)
    assert "has been removed" in clerk.post(f"{feed}/removal", page=doubled).text
    assert "Next, as page 2" in clerk.get(feed, before=last).text
    clerk.post(feed, slip(B), before=last)
    finish = feed.replace("feed", "finish")
    assert "order of the pages" in clerk.post(finish, shown=shown_on(answer)).text
    clerk.confirm(finish, page=feed)
    assert [each.checks[0].person_id for each in service.undecided_slips(base)] == [C, B, A]
    assert feed not in clerk.get(BATCHES).text


def test_a_page_that_has_moved_up_is_checked_against_its_new_row(base):
    begun = service.begin_stack(
        File("list.csv", csv("200,2,2", header="Account,Amount,Reference")), has_backs=True
    )
    for page in (slip(C), slip(B), slip(A)):
        service.feed_page(base, begun, page)
    begun.remove(begun.pages[0].key)
    service.check_stack(base, CLERK, begun)
    assert [found.person_id for found in service.latest_slip(base, "200", "2").checks] == [B]
