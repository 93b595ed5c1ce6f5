import html
import re
from functools import partial

import pytest

from sigedge.audit import search
from sigedge.audit.chain import faults
from sigedge.checks import service as check_service
from sigedge.checks.findings import examine
from sigedge.store import records
from sigedge.topics import Topic
from support.client import PASSWORD, shown_on
from support.doubts import record_doubts


@pytest.fixture
def waiting(base, signer):
    def waiting(frame, person_id=None):
        return check_service.record(base, examine(base, frame, person_id)).key

    return waiting


def test_a_case_shows_note_and_pictures_and_is_one_audited_viewing(base, slips, waiting, staff, logged):
    base.set_note("ID-7301", "Wrist in <i>plaster</i>")
    operator = staff()
    page = operator.get(f"/staff/review/{waiting(slips.copied)}").text
    assert "Wrist in &lt;i&gt;plaster" in page
    pictures = [operator.get(address) for address in re.findall(r'<img src="(.+?)"', page)]
    assert [(each.mimetype, each.headers["Cache-Control"]) for each in pictures] == [
        ("image/png", "no-store")
    ] * 7
    with base.reading() as db:
        assert logged("specimens.viewed") == [("operator1", records.key_of(db, "ID-7301"))]


def test_a_picture_fetched_by_itself_is_audited_too(slips, waiting, staff, logged):
    key = waiting(slips.copied)
    staff("operator").get(f"/staff/review/{key}/specimen-0.png")
    staff("supervisor").get(f"/staff/review/{key}/overlay.png")
    assert [actor for actor, _ in logged("specimens.viewed")] == ["operator1", "supervisor1"]


def test_overriding_no_match_takes_a_reason_and_a_supervisor(base, slips, waiting, staff):
    key, operator = waiting(slips.strangers, "ID-7301"), staff()

    def accept(reason="Photo ID seen", **second):
        return operator.confirm(f"/staff/review/{key}", ruling="accepted", reason=reason, **second).text

    assert "needs a supervisor." in accept()
    assert "needs a supervisor." not in accept(second_name="supervisor1", second_password="a wrong one")
    assert "somebody else" in accept(second_name="operator1", second_password=PASSWORD)
    assert "A reason is needed." in accept(" ", second_name="supervisor1", second_password=PASSWORD)
    assert check_service.get(base, key).is_waiting
    assert "Nothing is waiting" in accept(second_name="supervisor1", second_password=PASSWORD)
    assert (check_service.get(base, key).is_override, check_service.get(base, key).ruled_by) == (
        True,
        "operator1 (approved by supervisor1)",
    )
    for name in ("operator1", "supervisor1"):
        with base.reading() as db:
            assert len(search.positions(db, search.AuditSearch(staff=name, topic=Topic.RULINGS))) == 1
    assert not list(faults(base.store))


def test_an_open_case_does_not_undo_a_colleagues_ruling_unseen(base, slips, waiting, staff):
    page, supervisor = f"/staff/review/{waiting(slips.copied)}", staff("supervisor")
    shown = supervisor.shown(page)
    staff().confirm(page, ruling="rejected", reason="The person left")
    refused = supervisor.post(page, ruling="accepted", reason="Known to staff", shown=shown)
    assert (refused.status_code, "rejected by operator1: The person left" in refused.text) == (409, True)
    assert supervisor.post(page, ruling="accepted", reason="Known to staff").status_code == 409
    assert check_service.get(base, key := page.rpartition("/")[2]).ruling == "rejected"
    supervisor.post(page, ruling="accepted", reason="Known to staff", shown=shown_on(refused))
    assert check_service.get(base, key).ruling == "accepted"


def test_an_unrecognised_signature_can_be_held_against_an_id(base, slips, waiting, staff):
    key, operator = waiting(slips.strangers), staff()
    assert "Nobody is enrolled with" in operator.post(f"/staff/review/{key}/again", person_id="9").text
    operator.post(f"/staff/review/{key}/again", person_id="ID-7301")
    assert [(check.person_id, check.actor) for check in check_service.waiting(base)] == [
        ("ID-7301", "operator1")
    ]


@pytest.mark.parametrize(("then", "page"), [("/staff", "/staff"), ("//kiosk.example/staff", "/staff/review")])
def test_a_ruling_leads_only_to_a_staff_page(slips, waiting, staff, then, page):
    response = staff().confirm(
        f"/staff/review/{waiting(slips.copied)}?then={then}", ruling="rejected", reason="No"
    )
    assert response.request.path == page


def test_a_case_outlives_its_picture_but_not_its_person(base, slips, waiting, staff):
    key, operator = waiting(slips.copied), staff()
    with base.changing() as changes:
        changes.db.execute("DELETE FROM pictures")
    assert "keeps no picture" in operator.get(f"/staff/review/{key}").text
    base.erase("ID-7301")
    assert "no such check" in operator.get(f"/staff/review/{key}").text


@pytest.mark.parametrize(
    ("file", "person_id", "cause"),
    [
        (b"", "", "The file is empty."),
        (b"words", "", "The file is not"),
        (b"", "9", "Nobody is enrolled with"),
    ],
)
def test_a_bad_staff_check_is_explained_and_not_recorded(staff, logged, file, person_id, cause):
    response = staff().post("/staff/check", file, person_id=person_id)
    assert (response.status_code, cause in response.text) == (400, True)
    assert logged("check.made") == []


def test_the_grid_rules_only_on_what_it_showed(base, signer, staff, logged):
    first, second, serious = record_doubts(base, signer.sign(10), "ID-7301", "mild", "mild", "serious")
    operator = staff()
    page = operator.get("/staff/review/mild")
    assert (re.findall(r'name="key" value="(.+?)"', page.text), "<b>writer" in page.text) == (
        [first, second],
        False,
    )
    assert len(logged("specimens.viewed")) == 1
    [later] = record_doubts(base, signer.sign(10), "ID-7301", "mild")

    def accept(*keys):
        form = {
            "key": list(keys),
            "ruling": "accepted",
            "reason": "Like the specimens",
            "shown": shown_on(page),
        }
        return operator.post("/staff/review/mild", **form)

    assert [accept(first, each).status_code for each in (later, serious)] == [409, 409]
    assert "Accepted: 2." in accept(first, second).text
    assert [check.key for check in check_service.waiting(base)] == [serious, later]


@pytest.mark.parametrize(
    ("person_id", "warning"),
    [("id-7301", "(ID-7301) is suspended."), ("9", "Nobody is enrolled with the ID 9.")],
)
def test_other_means_are_recorded_only_once_a_warning_has_been_seen(
    base, signer, staff, logged, person_id, warning
):
    base.suspend("ID-7301")
    record = partial(staff().post, "/staff/check/other-means", means="Photo ID")
    page = record(person_id=person_id).text
    heeded = html.unescape(re.search(r'name="heeded" value="(.+?)"', page)[1])
    assert heeded.endswith(warning)
    assert "Nobody is enrolled with the ID 8." in record(person_id="8", heeded=heeded).text
    assert logged("check.made") == []
    record(person_id=person_id, heeded=heeded)
    assert len(logged("check.made")) == 1


def test_staff_zoom_in_and_rule_on_a_grid(base, signer, accounts, browser):
    check_service.record(base, examine(base, signer.sign(11), "ID-7301"))
    *mild, moderate = record_doubts(base, signer.sign(10), "ID-7301", "mild", "mild", "mild", "moderate")
    browser.sign_in("operator1")
    browser.press("Review")
    browser.see("Moderate doubt")
    browser.audit("bands")
    browser.press("Synthetic")
    browser.see("It may or may not be")
    browser.audit("doubt")
    browser.press("Matched")
    scales = "[...zoom.querySelectorAll('img')].map((it) => it.getBoundingClientRect().width / it.width)"
    browser.press("Zoom in")
    assert browser.ask(scales) == pytest.approx([1.6, 1.6], abs=0.01)
    if browser.hand == "touch":
        browser.pinch((300, 120), 50, 100)
        assert browser.ask(scales) == pytest.approx([3.2, 3.2], abs=0.05)
    browser.keys("r")
    browser.press("Previous picture")
    browser.press("Previous picture")
    browser.ask("zoom.innerText.includes('Orange shows differences')")
    browser.audit("zoom")
    browser.press("Close")
    assert browser.ask("!zoom.open && !document.querySelector(':checked')")

    browser.press("Back")
    browser.press("All mild doubts")
    browser.press("Tick all")
    browser.press(f"[value='{mild[0]}']")
    browser.see("2 of 3 ticked")
    browser.press("Accept")
    browser.audit("grid")
    browser.press("Like the specimens")
    browser.see("Accepted: 2.")
    assert [check.key for check in check_service.waiting(base)] == [moderate, mild[0]]
