"""What goes wrong at a counter, and how staff mend it on the screen."""

import numpy as np
import pytest

from sigedge.counter import service
from sigedge.forms.layout import Area
from sigedge.imaging.decoding import encode_png
from sigedge.roles import Role
from sigedge.staff import service as staff_service
from support import scenes
from support.bank import ADMIN, CLERK, A, B, check, csv, load, slip, stack
from support.client import PASSWORD

COUNTER = "/staff/counter"


@pytest.fixture
def clerk(accounts, one_browser):
    one_browser.sign_in("operator1")
    return one_browser


def call_over(browser, name):
    browser.type("[name=second_name]", name)
    browser.type("[name=second_password]", PASSWORD)


def test_a_large_doubt_takes_a_supervisor_and_the_slip_names_everybody(base, clerk, nothing_is_strict):
    staff_service.add(base, ADMIN, "operator2", Role.OPERATOR, PASSWORD)
    key = check(base, "100", A, amount="250,000").slip.key
    clerk.open(f"{COUNTER}/slips/{key}")
    for control in ("Review", "Accept", "Known to staff"):
        clerk.press(control)
    clerk.see("A supervisor must approve this")
    clerk.audit("counter-large-doubt")
    call_over(clerk, "operator2")
    clerk.press("Pass")
    clerk.see("Passing this amount on a signature that is not a very close match needs a supervisor.")
    call_over(clerk, "supervisor1")
    clerk.press("Pass")
    clerk.see("is passed for 250,000.00")
    clerk.open(f"{COUNTER}/slips/{key}")
    for words in (
        "approved by supervisor1",
        "The result was “review”",
        "Accepted by operator1: Known to staff",
    ):
        clerk.see(words)
    clerk.audit("counter-overridden")


def test_who_is_missing_is_named_and_so_is_whoever_vouches_for_them(base, clerk):
    clerk.open(f"{COUNTER}/slips/{check(base, '200', A, amount='600').slip.key}")
    clerk.see(f"Missing: Synthetic writer B ({B}).")
    clerk.press("Checked without a signature")
    clerk.press("Synthetic writer B")
    clerk.type("How did you check that they agreed?", "Telephoned")
    call_over(clerk, "supervisor1")
    clerk.press("Count as signed")
    clerk.see("Confirmed by operator1 (approved by supervisor1): Telephoned")
    clerk.audit("counter-vouched")


def test_a_wrong_pass_is_voided_and_leaves_the_days_total(base, clerk):
    wrong = service.pass_slip(base, CLERK, check(base, "100", A, amount="45").slip.key)
    clerk.open(f"{COUNTER}/slips/{wrong.slip.key}")
    clerk.press("Void")
    clerk.type("Why it is voided", "It is for 450")
    call_over(clerk, "supervisor1")
    clerk.press("Void 45.00")
    clerk.see("It is for 450")
    clerk.see(f"By operator1 (approved by supervisor1). It was passed on {wrong.slip.day} by operator1.")
    clerk.audit("counter-voided")
    service.pass_slip(base, CLERK, check(base, "100", A, amount="450").slip.key)
    clerk.open(f"{COUNTER}/day")
    clerk.see("450.00\nPassed: 1")
    clerk.see("45.00\nVoided: 1")


def test_a_stacks_rows_are_swapped_corrected_and_captured_again_without_being_decided(base, clerk):
    rows = ["100,10,21", "100,20,22", "101,30,23"]
    checked = stack(base, rows, [slip(A, number=number) for number in (11, 10, 12)])
    clerk.open(page := f"{COUNTER}/batches/{checked.key}")
    clerk.ask("document.querySelector('tbody').innerText.includes('101')")
    clerk.audit("counter-unknown-account")
    clerk.press("23")
    clerk.press("Correct the details")
    clerk.type("Account", "100")
    clerk.press("Save the correction")
    clerk.see("Mandate met")
    clerk.open(page)
    clerk.press("Open slip 1")
    clerk.press("It is in the wrong place")
    clerk.type("Swap with the slip at place", "2")
    clerk.audit("counter-swap")
    clerk.press("Swap the two papers")
    clerk.see("The two papers are swapped.")
    clerk.press("Open slip 1")
    clerk.see("Corrected from 22, for 20.00.")
    check(base, "100", A, amount="10", reference="21")
    clerk.open(page)
    clerk.see("Decided\n0")
    clerk.ask("document.querySelectorAll('.papers img').length == 3")
    clerk.see("Pass these for 60.00")


def test_an_extra_page_among_the_scans_is_removed_without_scanning_again(clerk, tmp_path):
    (tmp_path / "list.csv").write_bytes(csv("100,10,21", "200,20,22", header="Account,Amount,Reference"))
    for number, page in enumerate([slip(A), np.full((300, 600), 255, np.uint8), slip(B)]):
        (tmp_path / f"{number}.png").write_bytes(encode_png(page))
    clerk.open(f"{COUNTER}/batches")
    clerk.upload("The list", tmp_path / "list.csv")
    clerk.upload("The scans", *tmp_path.glob("?.png"))
    clerk.press("Check the scans")
    clerk.see("has 2 pages but the stack has 3")
    clerk.audit("counter-extra-page")
    clerk.press("See each page")
    clerk.press("Remove page 2")
    clerk.see("2 of 2 pages taken")
    clerk.press("Finish")
    clerk.see("Pass these for 30.00")


def test_yesterdays_open_slip_is_carried_over_and_passing_it_leaves_yesterday_alone(
    base, accounts, one_browser, days_later
):
    check(base, "100", A, amount="7", reference="OPEN")
    days_later(1)
    service.pass_slip(base, CLERK, check(base, "200", B, amount="30", reference="PAID").slip.key)
    (clerk := one_browser).sign_in("operator1")
    clerk.open(f"{COUNTER}/day")
    clerk.press("Undecided only")
    clerk.ask("!document.body.innerText.includes('PAID')")
    clerk.audit("counter-undecided")
    clerk.press("OPEN")
    clerk.press("Pass")
    clerk.see("is passed for 7.00")
    clerk.open(f"{COUNTER}/day")
    clerk.see("37.00\nPassed: 2")
    clerk.press("The day before")
    clerk.see("0.00\nPassed: 0")
    clerk.see("7.00\nUndecided: 1")


def test_an_account_is_found_by_name_and_a_layout_is_not_removed_at_one_tap(base, accounts, one_browser):
    load(base, f"400,{B},Self")
    chance = np.random.default_rng(0)
    base.layouts.add("Withdrawal", scenes.scanned(scenes.form(chance), chance), [Area(21, 28, 79, 72)])
    (admin := one_browser).sign_in("admin1")
    admin.open(f"{COUNTER}/accounts")
    admin.type("Account number", "writer b\n")
    admin.ask("[...document.querySelectorAll('.row-link')].map((each) => each.innerText) == '200,300,400'")
    admin.press("Papers")
    admin.press("Remove")
    admin.see("Remove Withdrawal?")
    assert list(base.layouts.areas()) == ["Withdrawal"]
    admin.press("Remove it")
    admin.see("Show the device one of each")
    assert base.layouts.areas() == {}
