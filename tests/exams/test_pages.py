import re
import signal
import subprocess
import sys

from sigedge.checks.findings import examine
from sigedge.exams import door, wording
from sigedge.jobs import Job
from sigedge.store.settings import JOB
from sigedge_web.demo.paper import photograph
from sigedge_web.exams import demo
from support.client import PASSWORD
from support.doubts import as_doubt
from support.hall import (
    HERE,
    USUAL,
    arrive,
    attendance,
    id_of,
    imitated,
    import_rows,
    line,
    open_door,
    row,
    signed,
    spreadsheet,
)
from support.imports import ImportPages
from support.processes import Browser, found
from support.rig import slip, until

SITTING = f"/staff/sittings/{HERE.key}"


def test_nobody_is_absent_before_the_sitting_begins(hall, staff, monkeypatch):
    operator = staff()
    for has_begun, words, other in ((False, "Not here yet", "Absent"), (True, "Absent", "Not here yet")):
        monkeypatch.setattr(type(HERE), "has_begun", has_begun)
        page = operator.get(SITTING).text
        assert (page.count(words), other in page) == (1 + len(attendance(hall)), False)


def test_the_public_screen_shows_the_seat_and_a_name_only_for_a_match(hall, visitor, camera):
    def show(frame, person_id=""):
        camera.present(frame)
        return visitor.post("/check", person_id=person_id).text

    assert "Hall A · Maths" in visitor.get("/").text
    seated, doubted = show(slip(2, 10)), show(photograph(imitated(3)), id_of(3))
    assert ("Seat A2" in seated, "Synthetic writer 2" in seated) == (True, True)
    assert ("Seat A3" in doubted, 'data-then="same_id"' in doubted, "Synthetic" in doubted) == (
        True,
        True,
        False,
    )
    assert "Hall B" in show(slip(5, 10))
    open_door(hall)
    assert "Check-in is not open" in show(slip(1, 10))
    start, now = visitor.get("/").text, visitor.post("/watch").json
    assert ("Check-in is not open" in start, "Show your signature" in start) == (True, False)
    assert (now["heading"], now["advice"]) == ("Check-in is not open", "Please wait for the invigilator.")


def test_killing_the_server_loses_no_check_in_that_was_shown(hall, home, camera):
    command = [sys.executable, "-m", "sigedge", "--home", home, "serve", "--port=0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            screen = Browser(found(r"(http://\S+)", server.stdout.readline()))
            for writer in (1, 3):
                camera.present(slip(writer, 10))
                assert f"Seat A{writer}".encode() in screen.post("/check")
        finally:
            server.kill()
    assert server.returncode == -signal.SIGKILL
    assert attendance(hall) == ["present", "absent", "present", "absent"]
    assert arrive(hall, signed(2)).outcome == "seated"


def test_an_ambiguous_list_is_asked_about_without_choosing_it_again(base, staff):
    assert staff("operator").get("/staff/sittings/import").status_code == 403
    supervisor = staff("supervisor")
    content = b"ID,Name,Seat,Paper,Room,Date,Time\n1,<b>x</b>,1,<i>Maths,A,01/02/2090,9:00"
    pages = ImportPages(supervisor, "/staff/sittings/import")
    assert "could be 1 February or 2 January" in pages.choose(list=(content, "l.csv"))
    assert "1 Feb 2090" in pages.press("go-ahead", dates="day-first", again="")
    pages.press("go-ahead")
    listing = pages.press("close")
    register = supervisor.get(re.search(r'href="(/staff/sittings/\w{32})"', listing)[1]).text
    assert ("&lt;b&gt;x" in register, "<b>x" in register, "<i>" in listing + register) == (True, False, False)


def test_the_register_is_filtered_and_searched_with_no_id_in_an_address(hall, staff):
    arrive(hall, signed(6), claiming=1)
    operator = staff()
    flagged, sought = (
        operator.get(SITTING, show="flagged").text,
        operator.post(f"{SITTING}/find", sought="WRITER 3"),
    )
    assert re.findall(r"Synthetic writer \d", flagged) == ["Synthetic writer 1"]
    assert f"matches somebody else: {id_of(6)}" in flagged
    assert re.findall(r"Synthetic writer \d", sought.text) == ["Synthetic writer 3"]
    assert not re.search("C-00|writer", " ".join([sought.request.url, *re.findall(r'href="(.*?)"', flagged)]))
    assert "seat <b><bdi>A1" in operator.get(f"/staff/review/{line(hall, 1).checks[0].key}").text
    assert "It matches somebody else" in operator.get("/staff/review").text
    assert operator.post(f"{SITTING}/evidence.pdf").status_code == 403
    assert staff("supervisor").post(f"{SITTING}/evidence.pdf").data.startswith(b"%PDF")


def test_a_search_for_a_seat_finds_that_seat_alone(hall, staff):
    import_rows(hall, *USUAL, *(row(writer) for writer in range(10, 20)))
    operator = staff()
    found = [
        operator.post(f"{SITTING}/find", sought=each).text.count("row-link")
        for each in ("a1", "C-001", "writer 1")
    ]
    assert found == [1, 1, 11]


def test_every_refused_page_is_named_above_the_viewfinder(hall, staff):
    operator, reading = staff(), f"{SITTING}/reading"
    operator.post(reading, picture=[(b"", "first.png"), (b"", "second.png")])

    def above():
        return operator.get(reading).text.partition('class="desk"')[0]

    until(lambda: "Reading…" not in above())
    assert all(words in above() for words in ("2 pages could not be used", "first.png", "second.png"))


def test_the_register_stays_live_under_the_focus_and_enter_corrects_nothing(hall, accounts, one_browser):
    arrive(hall, imitated(1), 1)
    one_browser.sign_in("operator1")
    one_browser.open(f"{SITTING}?show=flagged")
    one_browser.chromium.execute_script("document.querySelector('.row-link').focus()")
    arrive(hall, imitated(3), 3)
    one_browser.see("Synthetic writer 3")
    one_browser.keys("\n")
    one_browser.see("Reason for a correction")
    one_browser.type("Reason", "did not come")
    one_browser.keys("\n")
    one_browser.press("Back")
    one_browser.see("Synthetic writer 3")
    assert ("Synthetic writer 2" in one_browser.text, len(line(hall, 1).entries)) == (False, 1)
    one_browser.press("Synthetic writer 1")
    one_browser.type("Reason", "did not come")
    one_browser.press("Mark absent")
    one_browser.see("The correction is on the register.")


def test_a_supervisor_can_be_called_over_to_correct_a_closed_register(hall, staff):
    operator, address = staff(), f"{SITTING}/line/{line(hall, 1).key}"
    operator.confirm(f"{SITTING}/close", page=f"{SITTING}/closing", early="on")
    assert "second_password" in operator.get(address).text
    operator.confirm(address, way="present", reason="Passport")
    assert line(hall, 1).entries == []
    operator.confirm(
        address, way="present", reason="Passport", second_name="supervisor1", second_password=PASSWORD
    )
    assert [entry.actor for entry in line(hall, 1).entries] == ["operator1 (approved by supervisor1)"]


def test_the_pages_belong_to_this_job_alone(hall, staff):
    with hall.changing() as changes:
        changes.set_setting(JOB, Job.COUNTER)
    assert staff().get(SITTING).status_code == 404


def test_the_demos_sheet_is_read_as_it_is_laid_under_the_camera(base, app, accounts, camera, one_browser):
    demo.CONTENT.prepare(base)
    one_browser.sign_in("operator1")
    for control in ("Sittings", "Mathematics 1", "Sheets", "Read signed sheets"):
        one_browser.press(control)
    with app.app_context():
        camera.lay(demo.CONTENT.papers[0].frame(10))
    one_browser.see("Every candidate's sheet has been read.")
    one_browser.see("Unsigned")
    one_browser.chromium.execute_script("document.querySelector('#pages').scrollIntoView()")
    one_browser.audit("exams-read")
    one_browser.press("A5")
    one_browser.see("Mark present")


def test_a_candidate_in_doubt_signs_once_more_without_typing_again(hall, camera, one_browser):
    one_browser.open("/")
    one_browser.keys(f"{id_of(1)}\n")
    camera.lay(photograph(imitated(1, 1)))
    one_browser.see("Sign once more")
    one_browser.audit("exams-once-more")
    one_browser.press("Back")
    camera.lay(slip(1, 10))
    one_browser.see("Synthetic writer 1")
    one_browser.audit("exams-seated")
    assert [(entry.kind, entry.check.claimed) for entry in line(hall, 1).entries] == [
        ("door", True),
        ("again", True),
    ]


def test_a_sitting_from_the_list_to_its_reports(base, accounts, browser, tmp_path):
    (file := tmp_path / "list.csv").write_bytes(spreadsheet(*USUAL, row(9)))
    browser.sign_in("supervisor1")
    browser.press("Sittings")
    browser.press("Import a candidate list")
    browser.upload("Spreadsheet", file)
    browser.audit("exams-import")
    browser.press("Preview")
    browser.see("nothing has changed yet")
    browser.audit("exams-preview")
    browser.press("Import these")
    browser.see("The import is finished.")
    browser.press("Close")
    browser.audit("exams-sittings")
    browser.press("Maths")
    browser.press("Start check-in")
    browser.see("Check-in is open")
    for writer, claiming in ((2, 2), (6, 1)):
        arrive(base, signed(writer), claiming)
    browser.press("Readiness")
    browser.see("Not enrolled")
    browser.audit("exams-readiness")
    browser.press("Sheets")
    browser.press("Our own sheet has no IDs")
    browser.audit("exams-sheets")
    browser.press("Read signed sheets")
    browser.see("Show one whole page")
    browser.audit("exams-reading")
    browser.press("Register")
    browser.see("matches somebody else")
    browser.audit("exams-register")
    browser.press("Synthetic writer 1")
    browser.type("Reason", "The seat is empty")
    browser.audit("exams-line")
    browser.press("Mark absent")
    browser.see("The correction is on the register.")
    browser.press("Close")
    browser.press("Close it early")
    browser.press("Close the sitting")
    browser.see("Closed by supervisor1")
    browser.audit("exams-closed")
    assert line(base, 1).attendance == "absent"
    browser.open("/staff/sittings/results")
    browser.see("1 is not closed")
    browser.audit("exams-results")


def test_the_register_shows_each_doubts_band_and_puts_the_worst_first(hall, staff, run_json):
    for writer, band in [(1, "mild"), (2, "serious"), (3, "moderate")]:
        door.check_in(hall, as_doubt(examine(hall, signed(writer), id_of(writer)), band))
    page = staff().get(SITTING, show="flagged").text
    assert re.findall(r"(\w+) doubt<", page) == ["Serious", "Moderate", "Mild"]
    assert [each["band"] for each in run_json("exam", "register", HERE.key)][:4] == [
        "mild",
        "serious",
        "moderate",
        None,
    ]
    assert wording.remarks(line(hall, 2))[0] == "Serious doubt."


def test_marking_a_suspended_candidate_present_comes_with_a_warning(hall, staff):
    hall.suspend(id_of(1))
    pages = [staff().get(f"{SITTING}/line/{line(hall, writer).key}").text for writer in (1, 2)]
    assert ["is suspended." in page for page in pages] == [True, False]
