"""Enrolment sheets in bulk, at the kiosk."""

from functools import cache

import numpy as np
import pytest

from sigedge.audit.chain import faults
from sigedge.errors import InvalidInputError, NotAllowedError
from sigedge.imaging.decoding import encode_png
from sigedge.people import service, sheet_stacks
from sigedge.people.consent import Means
from sigedge.synthetic import Writer
from sigedge_web import enrolment_sheets
from sigedge_web.demo.paper import photograph
from support.fleet import ADMIN
from support.hall import OPERATOR, text_in
from support.sheets import signed_sheet

SHEETS = "/staff/enrol/sheets"


@cache
def sheet(person_id, writer, name=None, boxes=3):
    return encode_png(signed_sheet(person_id, [Writer(writer).sign(10 + n) for n in range(boxes)], name))


def fed(base, *files):
    stack = service.begin_stack(base, ADMIN)
    service.feed_stack(base, ADMIN, stack, [("scan.png", file) for file in files])
    return stack


def in_use(base):
    return {each.person_id: each.specimens for each in base.people()}


def test_a_stack_is_previewed_saved_with_consent_and_undone(base, key):
    stack = fed(base, sheet("new", 3, "Synthetic writer 3"), sheet("ID-7301", 2))
    assert in_use(base) == {"ID-7301": 4}
    service.save_stack(base, ADMIN, stack, Means.IN_WRITING, stack.shown)
    assert in_use(base) == {"ID-7301": 7, "new": 3}
    found = service.find(base, "new")
    assert (found.person.name, found.consent.means) == ("Synthetic writer 3", "in_writing")
    with pytest.raises(InvalidInputError, match="have been enrolled"):
        service.feed_stack(base, ADMIN, stack, [("", sheet("new", 3, "Synthetic writer 3"))])
    with pytest.raises(NotAllowedError):
        service.undo_stack(base, OPERATOR, stack)
    service.undo_stack(base, ADMIN, stack, stack.shown)
    assert (in_use(base), len(stack.undone)) == ({"ID-7301": 4, "new": 0}, 2)
    assert base.verify("new", Writer(3).sign(1)).reason_code == "no_specimen"
    assert list(faults(base.store)) == []


def test_each_bad_page_is_left_out_with_its_cause(base, key):
    blank = encode_png(np.full((900, 700), 255, np.uint8))
    again = [sheet("new", 3, "Synthetic writer 3")] * 2
    stack = fed(
        base, b"not a picture", blank, sheet("x", 3, boxes=0), sheet("ID-7301", 3, "Another", 1), *again
    )
    causes = [each.error for each in stack.refused]
    assert len(causes) == 4
    assert ("No box on the sheet" in causes[2], "belongs to" in causes[3]) == (True, True)
    [waiting] = stack.waiting
    assert "replaces an earlier sheet" in waiting.warnings[0]
    base.enrol("new", Writer(5).sign(0))
    service.save_stack(base, ADMIN, stack, Means.IN_PERSON)
    assert (in_use(base), stack.saved) == ({"ID-7301": 4, "new": 1}, [])


def test_a_full_stack_takes_no_more(base, monkeypatch):
    monkeypatch.setattr(sheet_stacks, "MOST_SHEETS", 1)
    with pytest.raises(InvalidInputError, match="A stack can have at most 1 sheets"):
        fed(base, b"one", b"two")


def test_sheets_are_printed_for_a_list_or_a_search_a_file_at_a_time(base, key, staff, monkeypatch):
    monkeypatch.setattr(enrolment_sheets, "MOST_IN_A_FILE", 2)
    clerk = staff()
    listed = clerk.post(SHEETS, rows=(b"ID,Name\n1,One\n2,Two\n3,Three\n", "list.csv"))
    assert "Sheets 1 to 2 of 3" in listed.text
    last = text_in(clerk.confirm(f"{listed.request.full_path}&page=2").data)
    assert ("Three" in last, "Two" in last) == (True, False)
    base.enrol("other", Writer(5).sign(0))
    token = clerk.post("/staff/people", words="7301").request.args["words"]
    found = text_in(clerk.confirm(f"{SHEETS}/print?words={token}").data)
    assert ("ID-7301" in found, "other" in found) == (True, False)
    assert "That list is closed" in clerk.get(f"{SHEETS}/print", words="gone").text
    assert clerk.get(f"{SHEETS}/feed").status_code == 403


def test_an_erasure_closes_the_stack(base, key, staff):
    supervisor = staff("supervisor")
    supervisor.post(f"{SHEETS}/feed", b"not a picture")
    assert "Left out" in supervisor.get(f"{SHEETS}/preview").text
    base.erase("ID-7301")
    assert "the last stack was closed" in supervisor.get(f"{SHEETS}/preview").text


def test_sheets_from_the_camera_and_a_file_are_enrolled_by_touch(
    base, key, accounts, camera, one_browser, tmp_path
):
    browser = one_browser
    browser.sign_in("supervisor1")
    browser.open("/staff/enrol")
    browser.press("Enrolment sheets")
    browser.audit("sheets-choose")
    browser.press("Read signed sheets")
    camera.lay(photograph(signed_sheet("new", [Writer(3).sign(n) for n in range(3)], "Synthetic writer 3")))
    browser.see("Ready: 1.")
    browser.audit("sheets-feed")
    (tmp_path / "scan.png").write_bytes(sheet("ID-7301", 2))
    browser.press("Use files")
    browser.upload("Pictures", tmp_path / "scan.png")
    browser.press("Send")
    browser.see("Ready: 2.")
    browser.press("Preview")
    browser.press("Agreed in person")
    browser.audit("sheets-preview")
    browser.press("Enrol from 2 sheets")
    browser.see("2 sheets are enrolled.")
    browser.audit("sheets-enrolled")
    assert in_use(base) == {"ID-7301": 7, "new": 3}
    browser.press("Undo them all")
    browser.see("It is undone")
    assert in_use(base) == {"ID-7301": 4, "new": 0}
