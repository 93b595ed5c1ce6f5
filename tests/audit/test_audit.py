import io
import json
from datetime import date, timedelta
from unittest.mock import ANY

import openpyxl
import pytest

import sigedge
from sigedge.audit import search, service
from sigedge.audit.search import AuditSearch
from sigedge.exports import ToBrowser, ToFile
from sigedge.roles import Role, Staff
from sigedge.store import aliases, clock, log, projection
from sigedge.topics import Topic
from support import bank, hall
from support.events import Undeclared

SUPERVISOR = Staff("supervisor1", Role.SUPERVISOR)


@pytest.fixture
def found(worked, base):
    def found(**wanted):
        return service.find(base, SUPERVISOR, AuditSearch(**wanted))

    return found


def said(found):
    return [line.words for line in found]


def test_a_search_for_overrides_by_somebody_with_no_entries_finds_nothing(found):
    assert found(topic=Topic.OVERRIDES, staff="operator9") == []


def test_entries_say_who_did_what_to_whom_the_latest_first(found):
    assert [(line.actor, line.words, line.person_id, line.reason) for line in found()[:9]] == [
        ("operator1", "Set the strictness to strict", None, None),
        ("operator1", "Erased this person", None, None),
        ("operator1", "Kept a coded note of an erased ID, so that other devices erase it too", None, None),
        ("operator1", "Changed the note", "ID-001", None),
        ("supervisor1", "Checked without a signature", "ID-404", "Student card"),
        ("supervisor1", "Typed a reason or a note", None, None),
        ("supervisor1", "Accepted a signature that did not match", "ID-002", "Passport seen"),
        ("supervisor1", "Typed a reason or a note", None, None),
        ("operator1", "Checked a signature against the ID given: no match", "ID-002", None),
    ]
    assert len({line.device for line in found()}) == 2


def test_an_erased_person_is_a_reference_that_can_be_searched_for(found):
    [erasure] = found(topic=Topic.ERASURES)
    theirs = found(person=erasure.erased.upper())
    assert said(theirs) == [
        "Erased this person",
        "Identified a signature: a match",
        *["Added a specimen"] * 3,
        "Enrolled",
    ]
    assert {(line.person_id, line.name, line.erased) for line in theirs} == {(None, None, erasure.erased)}
    assert found(person="ID-003") == found(person="writer 3") == []


@pytest.mark.parametrize(
    ("wanted", "count"),
    [
        ({"person": "ID-002"}, 6),
        ({"person": " WRITER  synthetic 2"}, 6),
        ({"person": "ID-404"}, 1),
        ({"person": "%"}, 0),
        ({"person": "' OR 1 --"}, 0),
        ({"staff": "Supervisor1"}, 4),
        ({"staff": "nobody"}, 0),
        ({"topic": Topic.CHECKS}, 4),
        ({"topic": Topic.OVERRIDES}, 2),
        ({"topic": Topic.OVERRIDES, "person": "ID-002", "staff": "supervisor1"}, 1),
        ({"topic": Topic.DEVICE}, 1),
        ({"topic": Topic.EXAMS}, 0),
        ({"topic": Topic.SET_ASIDE}, 0),
    ],
)
def test_searching(found, wanted, count):
    assert len(found(**wanted)) == count


def test_a_search_that_cannot_be_made_says_why(found, monkeypatch):
    monkeypatch.setattr(search, "MOST_PEOPLE", 1)
    with pytest.raises(sigedge.InvalidInputError, match="give an ID"):
        found(person="writer")
    with pytest.raises(sigedge.InvalidInputError, match="after the last"):
        found(since=date(2027, 1, 2), until=date(2027, 1, 1))
    with pytest.raises(sigedge.InvalidInputError, match="year"):
        found(until=date.max)


def test_days_are_local_and_both_ends_count(found, base, monkeypatch, zone):
    zone("Pacific/Auckland")
    midnight = clock.now().astimezone().replace(hour=0, minute=0, second=0, microsecond=0) + timedelta(days=9)
    for moment in (midnight - timedelta(seconds=1), midnight):
        monkeypatch.setattr(clock, "now", lambda moment=moment: moment.astimezone(clock.UTC))
        base.set_strictness("standard")
    day, eve = midnight.date(), midnight.date() - timedelta(days=1)
    assert [line.time for line in found(since=day, until=day)] == [midnight]
    assert [line.time for line in found(since=eve, until=eve)] == [midnight - timedelta(seconds=1)]


def test_entries_are_in_order_of_time_and_a_doubtful_clock_is_marked(found, base, monkeypatch):
    yesterday = clock.now() - timedelta(days=1)
    monkeypatch.setattr(clock, "now", lambda: yesterday)
    base.suspend("ID-001")
    assert [(line.words, line.clock_in_doubt) for line in (found()[0], found()[-1])] == [
        ("Set the strictness to strict", False),
        ("Suspended", True),
    ]
    for wanted in ({}, {"person": "ID-001"}, {"staff": "operator1"}):
        times = [line.time for line in found(**wanted)]
        assert times == sorted(times, reverse=True)


def test_entries_set_aside_are_marked_and_still_name_their_person(found, base):
    with base.changing() as changes:
        changes.db.execute("UPDATE chains SET accepted_until = 4 WHERE counter = 12")
        for (key,) in changes.db.execute("SELECT key FROM people").fetchall():
            projection.replay(changes.db, key)
    aside = found(topic=Topic.SET_ASIDE)
    assert aside == [line for line in found() if line.is_set_aside]
    assert (len(aside), aside[-1].person_id) == (8, "ID-002")


def test_a_person_is_found_under_all_their_keys(found, base):
    with base.changing() as changes:
        aliases.link(changes.db, *(keys := [key for (key,) in changes.db.execute("SELECT key FROM people")]))
        projection.replay(changes.db, keys[0])
    assert [line.person_id for line in found(person="ID-001")] == ["ID-001"] * 12


def test_entries_of_the_jobs_name_their_sitting_account_or_slip(base):
    for person_id in (bank.A, bank.B):
        base.enrol(person_id, [bank.signature(person_id, number) for number in range(3)])
    bank.load(base, bank.MANDATES[1])
    bank.check(base, "200", bank.A, reference="R7")
    hall.import_rows(base, f"{bank.A},,B12,Mathematics 1,Hall A,2031-06-02,09:00")
    theirs = service.find(base, SUPERVISOR, AuditSearch(person=bank.A), 3)
    [slip] = service.find(base, SUPERVISOR, AuditSearch(topic=Topic.COUNTER), 1)
    assert [(line.words, line.concerning, line.person_id) for line in theirs] == [
        ("Listed a candidate, in seat B12", "Mathematics 1 in Hall A, 2031-06-02 09:00", bank.A),
        (ANY, "Slip R7 on account 200", bank.A),
        ("Listed a signatory", "Account 200", bank.A),
    ]
    assert slip.words == "Checked a slip for 100.00"


def test_unknown_and_damaged_entries_can_be_read(found, base, tamper):
    with base.changing() as changes:
        changes.record(log.new_key(), Undeclared("visa.stamp_checked", {"level": [1]}))
        changes.record("operator2", Undeclared("staff.added"))
    tamper("UPDATE events SET detail = '{' WHERE position = 1")
    assert said(found())[:2] == ["Staff added", "Visa stamp checked"]
    assert said(found())[-1] == "This entry is damaged. Make a full check, on the Status page"


def test_an_export_keeps_text_as_text_and_is_itself_an_entry(found, base):
    base.rename("ID-002", "=HYPERLINK(1)")
    file = service.export_spreadsheet(base, SUPERVISOR, AuditSearch(person="ID-002"), ToBrowser()).content
    header, *rows = openpyxl.load_workbook(io.BytesIO(file)).active.rows
    first = {heading.value: cell for heading, cell in zip(header, rows[0], strict=True)}
    assert (len(rows), first["What happened"].value) == (7, "Enrolled")
    assert (first["Name"].value, first["Name"].data_type) == ("=HYPERLINK(1)", "s")
    assert [(line.actor, line.words) for line in found(topic=Topic.EXPORTS)] == [
        ("supervisor1", "Exported entries of the audit trail: 7")
    ]
    base.erase("ID-002")
    assert b"ID-002" not in b"".join(file.read_bytes() for file in base.home.glob("casebase*"))


def test_an_export_is_refused_to_operators_and_past_its_limit(found, base, monkeypatch):
    with pytest.raises(sigedge.NotAllowedError):
        service.export_spreadsheet(base, Staff("operator1", Role.OPERATOR), AuditSearch(), ToBrowser())
    monkeypatch.setattr(service, "MOST_ENTRIES", 5)
    with pytest.raises(sigedge.InvalidInputError, match="fewer days"):
        service.export_spreadsheet(base, SUPERVISOR, AuditSearch(), ToBrowser())
    assert found(topic=Topic.EXPORTS) == []


def test_the_command(worked, run, tmp_path):
    [line] = run("audit", "--person", "ID-002", "--kind", "rulings").stdout.splitlines()
    assert (
        'supervisor1: ID-002 (Synthetic writer 2) · Accepted a signature that did not match · "Pass' in line
    )
    entries = [
        json.loads(line) for line in run("audit", "--json", "--since", "2020-01-01").stdout.splitlines()
    ]
    assert sorted(entry["position"] for entry in entries) == list(range(1, 24))
    assert entries == sorted(entries, key=lambda entry: (entry["time"], entry["position"]))
    assert len(run("audit", "--last", 3).stdout.splitlines()) == 3
    assert run("audit", "--until", "2020-01-01").stderr == "Nothing was found.\n"
    run("audit", "--export", tmp_path / "trail.csv", status=2)
    run("audit", "--export", tmp_path / "trail.xlsx")
    assert openpyxl.load_workbook(tmp_path / "trail.xlsx").active.max_row == 25


def test_json_for_a_program_is_an_export_too(found, run):
    [entry] = map(json.loads, run("audit", "--json", "--last", 1).stdout.splitlines())
    assert entry["matter"] is None
    assert said(found(topic=Topic.EXPORTS)) == ["Exported entries of the audit trail: 1"]


def test_an_export_that_was_not_written_leaves_no_entry(found, base, tmp_path):
    with pytest.raises(sigedge.InvalidInputError, match="cannot write"):
        service.export_spreadsheet(base, SUPERVISOR, AuditSearch(), ToFile(tmp_path / "pulled/a.xlsx", str))
    assert found(topic=Topic.EXPORTS) == []
