import io
import re

import openpyxl
import pytest

from support.pages import Page

pytestmark = pytest.mark.usefixtures("worked")


def entries_on(page):
    return page.text.count("<tr") - 1


def test_the_trail_is_for_supervisors(staff):
    operator = staff("operator")
    assert operator.get("/staff/audit").status_code == operator.post("/staff/audit/export").status_code == 403


def test_a_search_keeps_the_person_out_of_the_address_and_exports_what_it_found(staff):
    supervisor = staff("supervisor")
    page = supervisor.post("/staff/audit", person="writer 2", topic="enrolment")
    assert entries_on(page) == 4
    assert "writer" not in page.request.url
    file = supervisor.post("/staff/audit/export", person="writer 2", topic="enrolment")
    assert openpyxl.load_workbook(io.BytesIO(file.data)).active.max_row == 5
    assert "is too old" in staff("admin").get("/staff/audit", **page.request.args).text


def test_the_export_holds_what_the_form_shows_even_before_it_is_searched(staff):
    supervisor = staff("supervisor")
    page = supervisor.post("/staff/audit", person="writer 2", topic="enrolment")
    [form] = [each for each in Page(page.request.path, page.text).forms if each.action.endswith("/export")]
    assert (form.fields["person"], "topic" in form.fields) == ("writer 2", True)
    file = supervisor.post(form.action, **form.fields | {"person": "ID-001", "topic": ""})
    rows = list(openpyxl.load_workbook(io.BytesIO(file.data)).active.values)
    assert {row[rows[0].index("ID")] for row in rows[1:]} == {"ID-001"}


def test_pages_keep_the_search(staff, base):
    for _ in range(30):
        base.rename("ID-001", "<b>Synthetic</b>")
    supervisor = staff("supervisor")
    first = supervisor.post("/staff/audit", person="ID-001")
    second = supervisor.get(re.search(r'rel="next" href="(.+?)"', first.text)[1].replace("&amp;", "&"))
    assert (entries_on(first), entries_on(second)) == (25, 11)
    assert "<b>Synthetic" not in first.text


@pytest.mark.parametrize("query", ["topic=no", "since=3/4", "until=9999-12-31", "key=00", "staff=%00"])
def test_a_search_that_cannot_be_made_is_explained(staff, query):
    page = staff("supervisor").get(f"/staff/audit?{query}")
    assert (page.status_code, 'role="alert"' in page.text) == (400, True)
