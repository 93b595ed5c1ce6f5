import io
import re

import openpyxl
import pytest

from sigedge.audit import service as audit
from sigedge.audit.search import AuditSearch
from sigedge.leads import service
from sigedge.topics import Topic
from support.fleet import ADMIN, enrol, ids
from support.leads import enrol_twice, searched, sign


@pytest.fixture
def planted(base):
    """One lead of each kind."""
    enrol_twice(base, 1, "0001", "0099")
    for writer in (2, 3, 4):
        enrol(base, f"000{writer}", writer, (0, 1))
    sign(base, 6, "0002", 0)
    sign(base, 6, "0003", 1)
    sign(base, 10, "0004", 0, 1)


def test_the_commands(planted, base, run, run_json, tmp_path):
    assert "run 'sigedge leads search'" in run("leads", "list").stderr
    assert run("leads", "search").stdout == "Searched 5 IDs. Open leads: 3.\n"
    shared, hands, twice = run_json("leads", "list")
    assert [(each["kind"], each["person_ids"]) for each in (shared, hands, twice)] == [
        ("several_ids", ["0002", "0003"]),
        ("two_hands", ["0004"]),
        ("duplicate", ["0001", "0099"]),
    ]
    assert re.findall(r"hand (\d)  (\w+)", run("leads", "show", hands["key"]).stdout) == [
        *[("1", "Specimen")] * 2,
        *[("2", "Check")] * 2,
    ]
    run("leads", "dismiss", hands["key"], "--reason", "=a new name")
    assert [each["reason"] for each in run_json("leads", "list", "--dismissed")] == ["=a new name"]
    assert "no such lead" in run("leads", "show", "0004", status=1).stderr

    run("leads", "export", tmp_path / "leads.xlsx")
    book = openpyxl.load_workbook(tmp_path / "leads.xlsx")
    rows = [(row[2], row[5], row[6]) for row in book["Leads"].iter_rows(min_row=2, values_only=True)]
    assert rows[1:3] == [("0003", "open", None), ("0004", "dismissed", "=a new name")]
    assert (len(rows), book["Signatures"].max_row) == (5, 1 + 2 + 4 + 4)
    run("leads", "reopen", hands["key"])

    assert (
        "no longer enrolled" in run("leads", "merge", "0099", "--into", "0001", typed="n\n", status=1).stdout
    )
    assert "0099" in ids(base)
    run("leads", "merge", "0099", "--into", "0001", "--yes")
    assert "0099 into 0001" in run("leads", "unmerge").stdout
    assert len(run_json("leads", "list")) == 2
    run("leads", "unmerge", "0099", typed="y\n")
    assert len(run_json("leads", "list")) == 3


def test_seeing_a_lead_takes_a_supervisor_and_is_on_the_record(planted, base, staff):
    address = f"/staff/leads/{searched(base)[2].key}"
    assert staff("operator").get(address).status_code == 403
    supervisor = staff("supervisor")
    page = supervisor.get(address).text
    viewings = audit.find(base, ADMIN, AuditSearch(topic=Topic.VIEWINGS), 9)
    assert sorted(each.person_id for each in viewings) == ["0001", "0099"]
    pictures = re.findall(r'<img src="(/staff/.*?)"', page)
    assert [supervisor.get(each).mimetype for each in pictures] == ["image/png"] * 4
    assert "an admin can merge them" in page
    assert supervisor.get(f"{address}/merge").status_code == 403
    sheet = openpyxl.load_workbook(io.BytesIO(supervisor.post("/staff/leads/export").data))["Leads"]
    assert sheet.max_row == 6


def test_a_lead_of_three_ids_is_merged_two_at_a_time(base, staff):
    enrol_twice(base, 1, "a", "b")
    enrol(base, "c", 1, (4,))
    [lead], admin = searched(base), staff("admin")
    a, _, c = (party.subject for party in lead.parties)
    assert "two different IDs" in admin.get(f"/staff/leads/{lead.key}/merge", main=a, duplicate=a).text
    assert "c is merged into a" in admin.confirm(f"/staff/leads/{lead.key}/merge?main={a}&duplicate={c}").text
    assert [list(each.names) for each in service.leads(base, ADMIN)] == [["a", "b"]]


def test_an_admin_works_through_the_leads(planted, accounts, base, one_browser):
    browser = one_browser
    browser.sign_in("admin1")
    browser.press("Leads")
    browser.audit("leads-unsearched")
    browser.press("Search now")
    browser.see("Perhaps enrolled twice")
    browser.audit("leads")
    browser.press("Different handwriting under one ID")
    browser.see("Handwriting 2")
    browser.audit("lead-two-hands")
    browser.type("Why can it be dismissed?", "A new name")
    browser.press("Dismiss it")
    browser.see("The lead is dismissed.")
    browser.press("One signature under several IDs")
    browser.audit("lead-several-ids")
    browser.press("Back")
    browser.press("Perhaps enrolled twice")
    browser.audit("lead-duplicate")
    browser.press("0099")
    browser.press("Preview the merge")
    browser.see("Merge 0001 into 0099?")
    browser.audit("lead-merging")
    browser.press("Merge them")
    browser.see("0001 is merged into 0099.")
    browser.press("Merged")
    browser.audit("leads-merged")
    browser.press("Undo")
    browser.press("Undo the merge")
    browser.see("The merge is undone.")
    assert {"0001", "0099"} <= set(ids(base))
