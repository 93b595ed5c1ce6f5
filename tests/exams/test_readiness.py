"""Grades, and the forecast of a hall's flags."""

import re
from dataclasses import replace
from datetime import date, timedelta

import cv2
import pytest
from click.testing import CliRunner

from sigedge import CaseBase, Decision
from sigedge.audit.chain import faults
from sigedge.checks.findings import examine
from sigedge.cli import main
from sigedge.exams import door, service
from sigedge.features import extraction
from sigedge.imaging.decoding import count_pages, encode_png
from sigedge.imports import service as imports
from sigedge.imports.people import PeopleImport
from sigedge.matching.grading import CaseTraits, forecaster
from sigedge.people import service as people
from sigedge.store import clock
from support.doubts import as_doubt
from support.fleet import ADMIN
from support.hall import HERE, NEXT_DOOR, USUAL, close, id_of, import_rows, open_door, row, signed, text_in

READINESS = f"/staff/sittings/{HERE.key}/readiness"


def small(writer):
    picture = signed(writer, 0)
    scale = 130 / picture.shape[1]
    return cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)


def grading(base, writer):
    return people.find(base, id_of(writer)).grading


def with_weak_candidates(base):
    """Beside the usual four: A10 has one specimen, A11 a small one, and A12 none."""
    base.enrol(id_of(10), signed(10, 0))
    base.enrol(id_of(11), small(11))
    import_rows(base, *USUAL, row(10), row(11), row(12))
    return service.readiness(base, HERE.key)


def test_the_forecast_counts_those_with_no_specimen_and_ranks_the_rest_by_need(hall):
    ready = service.readiness(hall, HERE.key)
    assert (ready.unready, ready.sure, ready.grades.total(), ready.grades["poor"]) == ([], 0, 4, 0)
    weak = with_weak_candidates(hall)
    assert [each.candidate.seat for each in weak.unready] == ["A12", "A11", "A10"]
    assert (weak.candidates, weak.sure) == (7, 1)
    assert 1 <= weak.flags.fewest <= weak.flags.expected <= weak.flags.most <= 7
    assert weak.flags.expected >= ready.flags.expected + 2
    assert (grading(hall, 11).grade, grading(hall, 11).weaknesses[:2]) == ("poor", ("few", "small"))


def with_one_specimen_each(base):
    """Writers 10 to 19 sit here, and 20 to 39 next door."""
    for writer in range(10, 40):
        base.enrol(id_of(writer), signed(writer, 0))
    import_rows(base, *(row(each, sitting=HERE if each < 20 else NEXT_DOOR) for each in range(10, 40)))


@pytest.mark.parametrize("is_flagged", [False, True])
def test_a_closed_sitting_moves_the_next_forecast_and_counts_once(base, is_flagged):
    with_one_specimen_each(base)
    before = service.readiness(base, NEXT_DOOR.key)
    open_door(base, HERE)
    for writer in range(10, 20):
        finding = replace(examine(base, signed(writer), id_of(writer)), decision=Decision.MATCH)
        door.check_in(base, as_doubt(finding, "mild") if is_flagged else finding)
    close(base)
    after = service.readiness(base, NEXT_DOOR.key)
    assert (before.is_from_experience, after.is_from_experience) == (False, True)
    assert (after.flags.expected - before.flags.expected) * (1 if is_flagged else -1) >= 2
    service.reopen(base, ADMIN, HERE.key)
    for writer in range(10, 20):
        base.enrol(id_of(writer), signed(writer, 1))
    close(base)
    assert service.readiness(base, NEXT_DOOR.key).flags == after.flags
    assert list(faults(base.store)) == []


def test_a_tally_from_other_constants_or_an_odd_one_is_ignored():
    model = forecaster()
    tally = model.tally([(CaseTraits(1, 0, 0, 0, 0), True)], "standard")
    [mark] = tally
    assert [(each.seats, each.flagged) for each in model.rows_of(tally)] == [(1, 1)]
    assert replace(model, weights={}).rows_of(tally) == []
    odd = (None, "text", {mark: 3}, {mark: [[1]]}, {mark: [[0, 0, 1, 2]]}, {mark: [[0, float("inf"), 1, 1]]})
    assert [row for each in odd for row in model.rows_of(each)] == []


def test_a_stricter_device_expects_more_flags(base):
    with_one_specimen_each(base)
    expected = []
    for level in ("lenient", "standard", "strict"):
        base.set_strictness(level)
        expected.append(service.readiness(base, NEXT_DOOR.key).flags.expected)
    assert expected == sorted(expected)
    assert expected[0] < expected[2]


def test_learned_specimens_raise_the_grade_and_held_ones_do_not(hall):
    with_weak_candidates(hall)
    before = grading(hall, 11)
    assert hall.enrol(id_of(11), signed(6, 11)).held
    assert grading(hall, 11) == before
    for week in range(1, 4):
        assert hall.retain(id_of(11), signed(11, week), True, date.today() - timedelta(weeks=week))
    assert grading(hall, 11).grade == "good"
    assert [each.candidate.seat for each in service.readiness(hall, HERE.key).unready] == ["A12", "A10"]


def test_specimens_that_are_due_for_renewal_are_listed(hall, monkeypatch):
    later = clock.now() + timedelta(days=366 * people.renewal_years(hall))
    monkeypatch.setattr(clock, "now", lambda: later)
    old = service.readiness(hall, HERE.key)
    assert ([each.problem for each in old.unready], old.sure) == (["old_specimens"] * 4, 0)


def test_a_case_base_from_before_there_were_grades_gets_them(base, home, monkeypatch):
    before = grading(base, 1)
    with base.changing() as changes:
        changes.db.execute("UPDATE outlines SET traits = NULL")
    monkeypatch.setattr(extraction, "VERSION", "later")
    with CaseBase(home) as upgraded:
        assert (grading(upgraded, 1), before.grade) == (before, "good")


def test_an_import_previews_the_grades_that_it_then_gives(base, tmp_path, staff):
    pictures = {"10/a": signed(10, 0), "10/b": signed(10, 1), "10/c": signed(10, 2), "11/a": small(11)}
    for name, picture in pictures.items():
        (file := tmp_path / "scans" / f"{name}.png").parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(encode_png(picture))
    imports.read(base, ADMIN, work := PeopleImport(tmp_path / "scans"))
    preview = imports.preview(base, ADMIN, work)
    report = imports.carry_out(base, ADMIN, work)
    assert preview.grades == report.grades == {"good": 1, "poor": 1}
    assert [each.grading.words for each in preview.newcomers] == [
        each.grading.words for each in report.newcomers
    ]
    page = staff().get(f"/staff/people/{people.find(base, '11').key}").text
    assert all(words in page for words in ("Poor", "a small or unclear picture", "will often be flagged"))


def test_the_commands_forecast_and_print_sheets(hall, exam, home, tmp_path):
    weak = with_weak_candidates(hall)
    [summary] = exam("readiness", HERE.key, "--summary", "--json")
    assert (summary["candidates"], summary["sure"], summary["most"]) == (7, 1, weak.flags.most)
    assert [each["grade"] for each in exam("readiness", HERE.key, "--json")][:2] == [None, "poor"]
    assert f"Expect about {weak.flags.expected} of 7" in exam("readiness", HERE.key)
    CliRunner().invoke(main, ["--home", str(home), "sheets", "print", "a.pdf", "--sitting", HERE.short_key])
    assert count_pages((tmp_path / "a.pdf").read_bytes()) == 3


def test_the_page_leads_to_enrolling_and_to_sheets_for_those_whom_signing_helps(hall, staff, one_browser):
    with_weak_candidates(hall)
    hall.suspend(id_of(3))
    printed = text_in(staff().confirm(f"/staff/enrol/sheets/print?sitting={HERE.key}").data)
    assert re.findall(r"ID (\S+)", printed) == [id_of(12), id_of(11), id_of(10)]
    browser = one_browser
    browser.sign_in("supervisor1")
    for control, words in (
        ("Print enrolment sheets", "Sheets 1 to 3 of 3"),
        ("Add specimens", "This ID is already enrolled."),
        ("Enrol", "Step 2 of 3"),
    ):
        browser.open(READINESS)
        browser.audit("exams-forecast")
        browser.press(control)
        browser.see(words)
        browser.audit(f"exams-forecast-{control.split()[0].lower()}")


@pytest.mark.parametrize(
    ("enrolled", "listed", "is_meant"),
    [
        ("AB-0012", "ab12", True),
        ("Ж–07", "ж 7", True),
        ("2031/٠٤٢", "2031-042", True),
        ("AB-1200", "ab12", False),
        ("Ж7", "Д7", False),
    ],
)
def test_a_listed_id_that_is_spelt_otherwise_is_traced_to_its_holder(base, enrolled, listed, is_meant):
    base.enrol(enrolled, signed(6, 0))
    import_rows(base, row(6).replace(id_of(6), listed))
    [unready] = service.readiness(base, HERE.key).unready
    assert unready.enrolled_as == ((enrolled, None) if is_meant else None)
