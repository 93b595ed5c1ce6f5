import json
import re
import threading
from datetime import datetime, timedelta

import numpy as np
import pytest

from sigedge.doctor import self_test, service
from sigedge.doctor.diagnosis import DevicePart, Diagnosis, Severity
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
    monkeypatch.setattr(service.clock, "set_system_clock", lambda moment: offset.insert(0, moment - real()))
    monkeypatch.setenv("SIGEDGE_KEEPER", "none")


def test_operators_see_the_status_but_start_nothing(staff):
    operator = staff("operator")
    page = operator.get("/staff/status").text
    assert "The camera program is not running." in page
    assert "Check now" not in page
    shown = json.dumps({"last confirmation of the clock": ""})
    for deed in ("check", "back-up", "support-file", "go-back", "clock/confirm"):
        assert "needs a" in operator.post(f"/staff/status/{deed}", shown=shown).text


def test_an_admin_checks_and_backs_up_with_no_shell(staff, home, monkeypatch):
    admin, was_seen, maintain = staff("admin"), threading.Event(), service.maintain_in_background
    monkeypatch.setattr(
        service, "maintain_in_background", lambda *given: was_seen.wait(60) and maintain(*given)
    )
    assert "Checking and backing up" in admin.post("/staff/status/back-up").text
    assert "Other work is still running" in admin.post("/staff/status/check").text
    was_seen.set()
    until(lambda: "Checking" not in admin.get("/staff/status").text, 120)
    page = admin.get("/staff/status").text
    assert all(
        words in page for words in ("The local backup has everything", "Nothing has been changed", "Passed.")
    )
    findings = json.loads(admin.post("/staff/status/support-file").data)["findings"]
    assert {finding["topic"] for finding in findings} == set(DevicePart)


def test_a_fault_found_at_night_shows_on_supervisors_pages(staff, home, tamper, monkeypatch):
    monkeypatch.setattr(self_test, "run", lambda: Diagnosis(DevicePart.SELF_TEST, Severity.OK, "Skipped."))
    tamper("DELETE FROM checks")
    list(service.examine(home))
    assert "found a fault" in staff("supervisor").get("/staff").text
    assert "found a fault" not in staff("operator").get("/staff").text
    assert "disagrees with the log" in staff("admin").get("/staff/status").text


def test_a_test_capture_without_a_signature_says_so_and_records_nothing(staff, camera, base):
    operator = staff("operator")
    before = base.home.joinpath("casebase.sqlite-wal").stat().st_size
    assert operator.post("/staff/status/capture", np.full((300, 500), 255, np.uint8)).status_code == 400
    page = operator.post("/staff/status/capture", Writer(5).sign(0)).text
    assert "A signature was found" in page
    ink = re.search(r"/staff/status/capture/\w+.png", page)[0]
    assert [operator.get(ink).status_code for _ in range(2)] == [200, 404]
    assert base.home.joinpath("casebase.sqlite-wal").stat().st_size == before


def test_whoever_is_there_can_set_a_doubtful_clock(accounts, slow_clock, staff):
    operator, right = staff("operator"), datetime.now() + timedelta(minutes=5)
    assert "The clock may be wrong" in operator.get("/staff").text
    typed = {part: getattr(right, part) for part in ("year", "month", "day", "hour", "minute")}
    assert "no such date" in operator.confirm("/staff/status/clock", **typed | {"month": 13}).text
    assert "The clock is set." in operator.confirm("/staff/status/clock", **typed).text
    assert "The clock may be wrong" not in operator.get("/staff").text
    now_shown = staff("supervisor").shown("/staff/status/clock")
    assert operator.post("/staff/status/clock", shown=now_shown, **typed).status_code == 403
    assert "Set the clock, which had said" in staff("supervisor").get("/staff/audit").text


def test_nobody_vouches_for_a_clock_that_they_have_not_seen(accounts, slow_clock, staff, monkeypatch):
    operator, colleague, path = staff("operator"), staff("supervisor"), "/staff/status/clock"
    shown, behind = operator.shown(path), clock.now
    monkeypatch.setattr(clock, "now", lambda: behind() - timedelta(hours=3))
    assert "The clock was" in operator.post(f"{path}/confirm", shown=shown).text
    assert "The clock is confirmed" in colleague.confirm(f"{path}/confirm", page=path).text
    typed = {"year": 2031, "month": 6, "day": 1, "hour": 9, "minute": 0}
    assert "is now “supervisor1, " in operator.post(path, shown=shown, **typed).text


def test_the_support_file_is_an_entry_unless_the_case_base_cannot_take_one(run, damage, tmp_path):
    run("doctor", "--only", "disk", "--support-file", tmp_path / "first.json")
    assert "Saved the support file" in run("audit").stdout
    damage("gone")
    run("doctor", "--only", "disk", "--support-file", tmp_path / "second.json")
    assert json.loads((tmp_path / "second.json").read_text())["case_base"] is None


def test_a_walk_through_the_clock_the_status_and_the_trail(accounts, camera, slow_clock, browser):
    browser.sign_in("supervisor1")
    browser.press("Check the clock")
    browser.see("old pictures are not deleted")
    browser.audit("clock")
    browser.press("That is right")
    browser.see("The camera is working.")
    browser.audit("status")
    browser.press("Test capture")
    browser.see("Write a made-up")
    browser.audit("test-capture")
    camera.lay(slip(5))
    browser.see("A signature was found")
    browser.audit("test-captured")
    browser.open("/staff")
    browser.press("Audit trail")
    browser.choose("What", "Settings")  # the slow clock has put its entry before all the others
    browser.press("Search")
    browser.see("Confirmed the clock")
    browser.audit("audit")
    browser.type("Person's ID or name", "writer 2")
    browser.choose("What", "Accepted without")
    browser.press("Search")
    browser.ask("document.querySelectorAll('tbody tr').length == 1")
    browser.see("Passport seen")
    browser.audit("audit-found")
