import re

import pytest

from sigedge.audit import search
from sigedge.audit.chain import faults
from sigedge.checks import service as check_service
from sigedge.checks.findings import examine
from sigedge.store import records
from sigedge.topics import Topic
from support.client import PASSWORD, shown_on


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

    assert "takes a supervisor." in accept()
    assert "takes a supervisor." not in accept(second_name="supervisor1", second_password="a wrong one")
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
