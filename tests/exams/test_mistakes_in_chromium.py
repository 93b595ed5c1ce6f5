"""What goes wrong in a hall, and how staff mend it on the screen."""

from datetime import timedelta

import pytest

from sigedge.exams import service
from sigedge.exams.sittings import Sitting
from sigedge_web.demo.paper import photograph
from support.hall import (
    HERE,
    NEXT_DOOR,
    START,
    USUAL,
    arrive,
    id_of,
    import_rows,
    report,
    row,
    signed,
    spreadsheet,
    text_in,
)

SITTING = f"/staff/sittings/{HERE.key}"


@pytest.fixture
def supervisor(hall, accounts, one_browser):
    one_browser.sign_in("supervisor1")
    return one_browser


def correct(browser, button, reason):
    browser.type("[name=reason]", reason)
    browser.press(button)
    browser.see("The correction is on the register.")


def rule(browser, *controls):
    for control in controls:
        browser.press(control)
    browser.see("Reason for a correction" if "Accept" in controls else "Rejected by")


def close(browser):
    browser.open(f"{SITTING}/closing")
    browser.press("Close it early")
    browser.press("Close the sitting")
    browser.see("Closed by supervisor1")


def seats(browser, *wanted):
    browser.ask(
        "[...document.querySelectorAll('td:first-child')].map((cell) => cell.innerText) == arguments[0]",
        ",".join(wanted),
    )


def test_whoever_was_sent_away_or_mistyped_counts_nowhere(hall, supervisor):
    for writer, claiming in ((5, 5), (6, 6), (9, 99)):
        arrive(hall, signed(writer), claiming)
    supervisor.open(next_door := f"/staff/sittings/{NEXT_DOOR.key}")
    supervisor.see(f"Came to {HERE}, and was sent here.")
    for who in ("Synthetic writer 5", id_of(99)):
        supervisor.open(f"{SITTING}?show=visitors")
        supervisor.press(who)
        correct(supervisor, "Mark absent", "Did not sit here")
    supervisor.open(f"{SITTING}?show=visitors")
    supervisor.see("1\nNot on the list")
    supervisor.audit("exams-unlisted")
    close(supervisor)
    assert "Came, but not listed 1" in text_in(report(hall, "pdf"))
    supervisor.open(next_door)
    assert "Hall A" not in supervisor.text


def test_an_impostor_is_rejected_with_evidence_and_the_real_candidate_can_follow(hall, supervisor):
    arrive(hall, signed(6), 1)
    supervisor.open(SITTING)
    rule(supervisor, "Synthetic writer 1", "Review", "Reject", "Unlike the specimens")
    supervisor.see(f"The rejected signature matches somebody else: {id_of(6)}.")
    supervisor.audit("exams-rejected")
    supervisor.open(f"{SITTING}/closing")
    supervisor.see("1\nRejected")
    supervisor.see("Evidence pages")
    arrive(hall, signed(1))
    supervisor.open(f"{SITTING}?show=flagged")
    supervisor.press("Synthetic writer 1")
    correct(supervisor, "Clear the flag", "Passport")
    supervisor.open(f"{SITTING}/closing")
    supervisor.see("1\nPresent")
    supervisor.see("Evidence pages")


def test_a_reopened_register_shows_its_first_closing_and_every_ruling(hall, supervisor):
    arrive(hall, signed(6), 1)
    close(supervisor)
    supervisor.open(SITTING)
    rule(supervisor, "Synthetic writer 1", "Review", "Reject", "Unlike the specimens")
    rule(supervisor, "Look", "Accept", "Photo ID seen")
    supervisor.open(f"{SITTING}/closing")
    supervisor.press("Reopen the sitting")
    supervisor.ask("!document.body.innerText.includes('Closed by')")
    close(supervisor)
    supervisor.chromium.execute_script("document.querySelector('table').scrollIntoView()")
    supervisor.audit("exams-reopened")
    said = [
        "0 present, 1 flagged",
        "Unlike the specimens",
        "Photo ID seen",
        "Reopened",
        "1 present, 0 flagged",
    ]
    for text in (supervisor.text, text_in(report(hall, "pdf"))):
        assert [each for each in said if each not in text] == []


def test_readiness_shows_another_name_and_a_near_miss_and_a_seat_is_found_alone(hall, supervisor):
    hall.rename(id_of(1), "Somebody Else")
    import_rows(hall, *USUAL, row(6, "A10").replace(id_of(6), "C-6"))
    supervisor.open(f"{SITTING}/readiness")
    supervisor.see("This ID is enrolled as Somebody Else.")
    supervisor.see(f"Did the list mean {id_of(6)}?")
    supervisor.audit("exams-other-name")
    supervisor.press("Register")
    supervisor.type("Name, ID or seat", "a1\n")
    seats(supervisor, "A1")


def test_check_in_is_neither_stopped_unseen_nor_started_early_at_one_tap(hall, supervisor):
    import_rows(hall, row(6, sitting=(later := Sitting.of("Art", "Gym", START + timedelta(days=2)))))
    supervisor.open(f"/staff/sittings/{later.key}")
    supervisor.press("Start check-in")
    supervisor.see(f"This device is checking in {HERE}")
    supervisor.see("is not today")
    supervisor.audit("exams-door")
    assert service.checking_in(hall) == [HERE]
    supervisor.press("Check in both")
    supervisor.press("Stop check-in")
    supervisor.see(f"Check-in continues for {HERE}")
    supervisor.open(f"/staff/sittings/{later.key}/closing")
    supervisor.press("Close the sitting")
    supervisor.ask("document.activeElement.matches('[name=early]:invalid')")


def test_a_change_of_room_leaves_those_who_have_checked_in_present(hall, supervisor, tmp_path):
    arrive(hall, signed(1))
    gym = Sitting.of("Maths", "Gym", START)
    (tmp_path / "list.csv").write_bytes(spreadsheet(*(row(writer, sitting=gym) for writer in (1, 2, 3, 4))))
    supervisor.open("/staff/sittings")
    supervisor.press("Import a candidate list")
    supervisor.upload("Spreadsheet", tmp_path / "list.csv")
    supervisor.press("Preview")
    supervisor.see("stay on its register")
    supervisor.audit("exams-change-of-room")
    supervisor.press("Import these")
    supervisor.see("The import is finished.")
    supervisor.open(f"{SITTING}?show=present")
    seats(supervisor, "A1")
    supervisor.open(f"/staff/sittings/{gym.key}?show=absent")
    seats(supervisor, "A2", "A3", "A4")


def test_signing_again_for_ones_own_seat_frees_the_classmates(hall, accounts, camera, one_browser):
    arrive(hall, signed(2), claiming=1)
    one_browser.open("/")
    one_browser.keys(f"{id_of(2)}\n")
    camera.lay(photograph(signed(2, 11)))
    one_browser.see("Synthetic writer 2")
    one_browser.sign_in("operator1")
    one_browser.open(f"{SITTING}?show=absent")
    seats(one_browser, "A1", "A3", "A4")
    one_browser.see("Check-in undone by the device")


def test_a_refused_page_is_named_without_scrolling(supervisor, tmp_path):
    (tmp_path / "torn.png").write_bytes(b"not a picture")
    supervisor.open(f"{SITTING}/reading")
    supervisor.press("Use files")
    supervisor.upload("[type=file]", tmp_path / "torn.png")
    supervisor.press("Send")
    supervisor.see("1 page could not be used")
    supervisor.ask("document.querySelector('#progress').getBoundingClientRect().bottom < innerHeight")
    supervisor.audit("exams-refused")
