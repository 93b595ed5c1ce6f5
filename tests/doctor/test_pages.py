import json
from datetime import datetime, timedelta

import numpy as np
import pytest

from sigedge.doctor import doctor, self_test, timekeeping
from sigedge.doctor.finding import Finding, Level, Topic
from sigedge.store import clock
from sigedge.synthetic import Writer
from support.rig import slip, until


@pytest.fixture(autouse=True)
def _in_a_worked_home(worked):
    pass


@pytest.fixture
def slow_clock(monkeypatch):
    """Two days behind, until somebody sets it."""
    real, offset = clock.now, [-timedelta(days=2)]
    monkeypatch.setattr(clock, "now", lambda: real() + offset[0])
    monkeypatch.setattr(timekeeping, "set_system_clock", lambda moment: offset.insert(0, moment - real()))
    monkeypatch.setenv("SIGEDGE_KEEPER", "none")


def test_operators_see_the_status_but_start_nothing(staff):
    operator = staff("operator")
    page = operator.get("/staff/status").text
    assert "The capture service is not running." in page
    assert "Check now" not in page
    for deed in ("check", "back-up", "support-file", "go-back", "clock/confirm"):
        assert "takes a" in operator.post(f"/staff/status/{deed}").text


def test_an_admin_checks_and_backs_up_with_no_shell(staff, home):
    admin = staff("admin")
    assert "Checking and backing up" in admin.post("/staff/status/back-up").text
    assert "Wait for the check" in admin.post("/staff/status/check").text
    until(lambda: "Checking" not in admin.get("/staff/status").text, 120)
    page = admin.get("/staff/status").text
    assert all(words in page for words in ("The local backup reaches", "The chain verifies", "Passed."))
    findings = json.loads(admin.post("/staff/status/support-file").data)["findings"]
    assert {finding["topic"] for finding in findings} == set(Topic)


def test_a_fault_found_at_night_shows_on_supervisors_pages(staff, home, tamper, monkeypatch):
    monkeypatch.setattr(self_test, "run", lambda: Finding(Topic.SELF_TEST, Level.OK, "Skipped."))
    tamper("DELETE FROM checks")
    list(doctor.examine(home))
    assert "found a fault" in staff("supervisor").get("/staff").text
    assert "found a fault" not in staff("operator").get("/staff").text
    assert "disagrees with the log" in staff("admin").get("/staff/status").text


def test_a_test_capture_without_a_signature_says_so_and_records_nothing(staff, camera, base):
    operator = staff("operator")
    before = base.home.joinpath("casebase.sqlite-wal").stat().st_size
    assert operator.post("/staff/status/capture", np.full((300, 500), 255, np.uint8)).status_code == 400
    assert "A signature was found" in operator.post("/staff/status/capture", Writer(5).sign(0)).text
    assert [operator.get("/staff/status/capture.png").status_code for _ in range(2)] == [200, 404]
    assert base.home.joinpath("casebase.sqlite-wal").stat().st_size == before


def test_whoever_is_there_can_set_a_doubtful_clock(accounts, slow_clock, staff):
    operator, right = staff("operator"), datetime.now() + timedelta(minutes=5)
    assert "The clock is in doubt" in operator.get("/staff").text
    typed = {part: getattr(right, part) for part in ("year", "month", "day", "hour", "minute")}
    assert "no such date" in operator.post("/staff/status/clock", **typed | {"month": 13}).text
    assert "The clock is set." in operator.post("/staff/status/clock", **typed).text
    assert "The clock is in doubt" not in operator.get("/staff").text
    assert operator.post("/staff/status/clock", **typed).status_code == 403
    assert "Set the clock, which had said" in staff("supervisor").get("/staff/audit").text


def test_a_walk_through_the_clock_the_status_and_the_trail(accounts, camera, slow_clock, browser):
    browser.sign_in("supervisor1")
    browser.press("Check the clock")
    browser.see("no picture is purged")
    browser.audit("clock")
    browser.press("That is right")
    browser.see("The camera is working.")
    browser.audit("status")
    browser.press("Test capture")
    browser.see("Scribble")
    browser.audit("test-capture")
    camera.lay(slip(5))
    browser.see("A signature was found")
    browser.audit("test-captured")
    browser.open("/staff")
    browser.press("Audit trail")
    browser.see("Confirmed the clock")
    browser.audit("audit")
    browser.type("Person", "writer 2")
    browser.choose("What", "Accepted without")
    browser.press("Search")
    browser.ask("document.querySelectorAll('tbody tr').length == 1")
    browser.see("Passport seen")
    browser.audit("audit-found")
