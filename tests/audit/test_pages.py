import io
import re

import openpyxl
import pytest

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
    file = supervisor.post("/staff/audit/export", **page.request.args)
    assert openpyxl.load_workbook(io.BytesIO(file.data)).active.max_row == 5
    assert "is too old" in staff("admin").get("/staff/audit", **page.request.args).text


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
