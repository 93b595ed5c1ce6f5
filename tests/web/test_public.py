import re
import sqlite3
from contextlib import closing

import pytest

import sigedge
from sigedge.capture.client import CaptureClient
from sigedge.checks import lockout
from sigedge.checks import service as check_service
from sigedge.checks.records import Ruling
from sigedge.imaging.decoding import read_grey
from sigedge.roles import Role, Staff
from sigedge.store.database import FILE_NAME
from sigedge.store.settings import SOUND
from sigedge_web import create_app
from sigedge_web.demo.paper import photograph
from support.client import Client
from support.writers import first_decided


@pytest.fixture
def present(visitor, feed):
    def present(frame, person_id="", client=visitor):
        feed(frame)
        return client.post("/check", person_id=person_id)

    return present


def without_token(response):
    return response.status_code, [line for line in response.text.splitlines() if "csrf" not in line]


@pytest.mark.parametrize("person_id", ["", " ID-7301 "])
def test_a_match_shows_the_name_as_text_and_is_recorded(signer, slips, present, logged, person_id):
    page = present(slips.own, person_id).text
    assert "Synthetic &lt;b&gt;writer&lt;/b&gt; 1" in page
    assert [actor for actor, _ in logged("check.made")] == ["kiosk"]


def test_every_kind_of_failure_looks_the_same(base, signer, slips, present):
    claims = [(slips.strangers, ""), (slips.copied, ""), (slips.strangers, "ID-7301"), (slips.own, "ID-9999")]
    first, *others = [present(*claim) for claim in claims]
    assert all(without_token(other) == without_token(first) for other in others)
    assert "Please see staff" in first.text
    assert "Synthetic" not in first.text
    unknown, *known = check_service.waiting(base)
    assert [check.decision for check in known] == ["no_match", "review", "no_match"]
    assert (unknown.person_id, unknown.resembles) == ("ID-9999", "ID-7301")


def test_blank_paper_gets_advice_whatever_the_id_and_is_not_recorded(signer, present, logged):
    known, unknown = (present(photograph(None), person_id) for person_id in ("ID-7301", "ID-9999"))
    assert "No signature was found" in known.text
    assert without_token(known) == without_token(unknown)
    assert logged("check.made") == []


def test_repeated_failures_bar_an_id_until_staff_rule_even_after_a_restart(
    base, home, signer, slips, present
):
    for _ in range(lockout.FAILURES_FOR_ONE_ID):
        failure = present(slips.strangers, "ID-7301")
    with sigedge.CaseBase(home) as restarted:
        client = Client(create_app(restarted, CaptureClient(home)))
        assert "Please see staff" in present(slips.own, client=client).text
    assert without_token(present(slips.own, "ID-7301")) == without_token(failure)
    check_service.rule(
        base,
        Staff("operator1", Role.OPERATOR),
        check_service.waiting(base, latest_first=True)[0].key,
        Ruling.ACCEPTED,
        "Known",
    )
    assert "Signature matches" in present(slips.next, "ID-7301").text


def test_repeated_failures_pause_the_device_until_staff_resume_it(base, home, slips, present, staff, logged):
    for number in range(lockout.FAILURES_ON_THE_DEVICE):
        assert "Please see staff" in present(slips.strangers, str(number)).text
    with sigedge.CaseBase(home) as restarted:
        client = Client(create_app(restarted, CaptureClient(home)))
        assert client.post("/watch").json["state"] == "paused"
        assert "call a member of staff" in client.post("/check").text
        assert len(logged("check.made")) == lockout.FAILURES_ON_THE_DEVICE
        operator = staff()
        assert operator.get("/staff/pulse").json["is_paused"]
        operator.post("/staff/resume")
        assert client.post("/watch").json["state"] == "waiting"


def test_even_matches_cannot_fill_the_disk_with_no_staff_by(
    signer, slips, present, visitor, staff, monkeypatch
):
    monkeypatch.setattr(lockout, "MOST_UNATTENDED", 1)
    present(slips.own)
    assert visitor.post("/check").status_code == 409
    staff()
    assert "Signature matches" in present(slips.next).text


def test_a_paper_that_matched_is_no_use_to_whoever_picks_it_up(base, signer, slips, present, staff):
    assert "Signature matches" in present(slips.own).text
    assert "Please see staff" in present(slips.own).text
    [again] = check_service.waiting(base)
    assert f"/staff/review/{again.copy_of[0]}" in staff().get(f"/staff/review/{again.key}").text


def test_the_public_get_no_picture_while_staff_have_the_camera(camera, visitor, staff):
    assert visitor.get("/preview.jpg").mimetype == "image/jpeg"
    operator = staff()
    operator.post("/staff/camera/watch")
    assert visitor.get("/preview.jpg").data == b""
    assert visitor.post("/watch").json["state"] == "taken"
    assert "Staff are using the camera" in visitor.post("/check").text
    operator.post("/staff/sign-out")
    assert visitor.get("/preview.jpg").mimetype == "image/jpeg"


def test_paper_that_staff_leave_behind_is_neither_shown_nor_checked(slips, camera, visitor, staff):
    operator = staff()
    camera.present(slips.own)
    operator.post("/staff/camera/watch")
    operator.post("/staff/sign-out")
    assert visitor.post("/watch").json["state"] == "used"
    assert visitor.get("/preview.jpg").data == camera.client.preview(veiled=True) != camera.client.preview()


def test_the_sound_is_optional(base, slips, present):
    assert "data-sound" not in present(slips.strangers).text
    with base.changing() as changes:
        changes.set_setting(SOUND, "on")
    assert 'data-sound="staff"' in present(slips.strangers).text


def test_a_missing_daemon_is_explained(visitor):
    assert visitor.post("/watch").json["advice"] == "The camera program is not running."
    assert "The camera program is not running." in visitor.post("/check").text
    assert visitor.get("/preview.jpg").status_code == 503


def test_nobody_is_asked_to_sign_while_the_camera_is_down_or_taken(visitor, staff, request):
    def headings():
        page = re.search(r"<h1.*?>(.+?)</h1>", visitor.get("/").text)[1]
        return {page, visitor.post("/watch").json["heading"]}

    assert headings() == {"Out of order"}
    request.getfixturevalue("camera")
    assert headings() == {"Show your signature"}
    staff().post("/staff/camera/watch")
    assert headings() == {"Please wait"}


def test_a_failing_case_base_does_not_show_its_folder(home, visitor):
    with closing(sqlite3.connect(home / FILE_NAME)) as db:
        db.execute("PRAGMA user_version = 9999")
    response = visitor.get("/")
    assert (response.status_code, "Out of order" in response.text) == (503, True)
    assert str(home) not in response.text


def test_real_writers_are_named_and_a_stranger_is_not(real_data, base, camera, visitor):
    writers = sorted((real_data / "utsig").iterdir())[:4]
    *enrolled, stranger = (sorted((writer / "genuine").iterdir()) for writer in writers)
    for number, files in enumerate(enrolled):
        base.enrol(f"{number:04}", files[:4], f"Writer {number}")
    own = first_decided(base, enrolled[1][4:], "match", person_id="0001")
    for file, words in [(own, "Writer 1"), (stranger[0], "Please see staff")]:
        camera.present(read_grey(file))
        assert words in visitor.post("/check").text
