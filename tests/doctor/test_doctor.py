import json
import shutil
import threading
import time
from contextlib import closing
from datetime import timedelta
from types import SimpleNamespace

import pytest

import sigedge
from sigedge.backup import local
from sigedge.doctor import examination, integrity, self_test, service
from sigedge.doctor.diagnosis import DevicePart, Diagnosis, Severity
from sigedge.language import N_
from sigedge.store import clock
from sigedge.store.database import Store, local_backups
from support import fleet


@pytest.fixture
def doctor(run, monkeypatch):
    """The findings by topic, with no time spent on the self-test."""
    monkeypatch.setattr(
        self_test, "run", lambda: Diagnosis(DevicePart.SELF_TEST, Severity.OK, N_("Skipped."))
    )

    def doctor(*options, status=0):
        findings = [
            json.loads(line) for line in run("doctor", "--json", *options, status=status).stdout.splitlines()
        ]
        assert all(finding["advice"] for finding in findings if finding["level"] != "ok")
        return {finding["topic"]: finding for finding in findings}

    return doctor


def levels(findings):
    return {topic: finding["level"] for topic, finding in findings.items()}


def days_later(monkeypatch, days):
    moment = clock.now() + timedelta(days=days)
    monkeypatch.setattr(clock, "now", lambda: moment)


def test_a_sound_device_without_a_camera_passes(worked, run):
    local.take(worked)
    said = {line.split()[1]: line for line in run("doctor").stdout.splitlines() if not line.startswith(" ")}
    assert {topic: line.split()[0] for topic, line in said.items()} == dict.fromkeys(DevicePart, "ok") | {
        "camera": "warning"
    }
    assert "ms" in said["self-test"]


def test_it_begins_no_case_base(home, doctor):
    assert doctor()["database"]["summary"] == "There are no records here yet."
    assert not home.exists()


def test_tampering_is_a_fault_with_a_one_line_cause(worked, tamper, run):
    tamper("UPDATE events SET actor = 'other'")
    result = run("doctor", "--only", "audit", status=1)
    assert "entry 1 of device" in result.stdout
    assert result.stderr == "Error: The records are damaged, or were changed outside this program.\n"


@pytest.mark.parametrize(
    "harm", ["gone", "emptied", "header", "schema", "cut", "page", "index", "definition"]
)
def test_a_damaged_or_missing_case_base_is_explained(worked, doctor, damage, harm):
    damage(harm)
    found = doctor(status=1)["database"]
    assert found["level"] == "fault"
    assert "Go back to the local backup" in found["advice"]
    assert (worked / "casebase.sqlite").exists() == (harm != "gone")


def test_damaged_text_is_not_quoted(worked, tamper, run):
    tamper("UPDATE people SET name = name || CAST(x'ff' AS TEXT)")
    said = run("people", status=1).stderr
    assert "damaged text" in said
    assert "writer" not in said


def test_a_case_base_from_a_newer_release_is_explained(worked, doctor, tamper):
    tamper("PRAGMA user_version = 999")
    assert "upgrade sigedge" in doctor(status=1)["database"]["details"][0]


@pytest.mark.parametrize(("free", "level"), [(10**12, "ok"), (10**8, "warning"), (0, "fault")])
def test_the_disk(worked, doctor, monkeypatch, free, level):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=free))
    assert levels(doctor("--only", "disk", status=int(level == "fault"))) == {"disk": level}


def test_no_backup_is_begun_that_would_fill_the_disk(worked, doctor, run, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=examination.FULL_BYTES + 1000))
    assert "made no backup" in run("maintain").stdout
    assert local_backups(worked) == []


def test_a_backup_that_lacks_old_work_is_a_warning(worked, doctor, monkeypatch, run):
    assert doctor()["backup"]["level"] == "warning"
    local.take(worked)
    days_later(monkeypatch, 10)
    run("settings", "strictness", "lenient")
    assert doctor()["backup"]["level"] == "ok"
    days_later(monkeypatch, 10)
    assert doctor()["backup"]["level"] == "warning"


def test_a_backup_grows_stale_even_where_a_sync_came_straight_after_it(trio, stick, monkeypatch):
    here, other, _ = trio
    fleet.enrol(other, "1", 1)
    fleet.sync(stick, other)
    local.take(here.home)
    fleet.sync(stick, here)
    here.set_strictness("strict")
    days_later(monkeypatch, 10)
    assert examination.backup(here.store).level == Severity.WARNING


def test_a_clock_that_is_behind_is_a_warning_until_it_is_confirmed(worked, doctor, monkeypatch, run):
    days_later(monkeypatch, -2)
    assert "behind the last recorded event" in doctor()["clock"]["summary"]
    assert run("clock").stdout.startswith("warning")
    assert run("clock", "--confirm").stdout.startswith("ok")
    assert doctor()["clock"]["level"] == "ok"


def test_an_absurd_clock_cannot_be_confirmed(worked, monkeypatch, run):
    days_later(monkeypatch, -365 * (clock.now().year - 1971))
    assert "cannot be right" in run("clock", "--confirm", status=1).stderr


def test_the_self_test_fails_a_matcher_that_accepts_everybody(monkeypatch):
    accepted = sigedge.Identification(
        sigedge.Decision.MATCH, sigedge.Reason.AGREES, (sigedge.Candidate("1", None, 9.0),)
    )
    monkeypatch.setattr(sigedge.CaseBase, "identify", lambda *_: accepted)
    finding = self_test.run()
    assert finding.level == Severity.FAULT
    assert "a stranger was a match" in finding.details


def test_the_self_test_explains_a_broken_installation(monkeypatch):
    monkeypatch.delattr("cv2.resize")
    assert "resize" in self_test.run().details[0]


@pytest.mark.parametrize("harm", [None, "header", "index"])
def test_the_support_file_holds_nothing_personal(worked, doctor, damage, tamper, tmp_path, harm):
    with closing(Store(worked)) as store, store.reading() as db:
        [key] = db.execute("SELECT hex(private_key) FROM identities WHERE board IS NOT NULL").fetchone()
    tamper("UPDATE personal SET content = content || CAST(x'ff' AS TEXT); UPDATE people SET name = note")
    if harm:
        damage(harm)
    doctor("--support-file", file := tmp_path / "support.json", status=1)
    text = file.read_text()
    assert json.loads(text)["packages"]["numpy"]
    assert "fault" in text
    for secret in (
        "ID-",
        "writer",
        "wrist",
        "passport",
        "student",
        "operator1",
        "supervisor1",
        str(worked),
        key,
    ):
        assert secret.lower() not in text.lower().replace("xlsxwriter", "")


def test_the_last_report_is_kept_until_a_backup_is_put_back(worked, doctor, tamper):
    local.take(worked)
    tamper("DELETE FROM checks")
    doctor(status=1)
    doctor("--only", "disk")
    assert service.last_report(worked).has_fault
    local.recover(worked)
    assert service.last_report(worked) is None


def test_the_long_read_gives_way_to_an_erasure(worked, monkeypatch):
    check, reading, tries = integrity._check, threading.Event(), []

    def endless_at_first(db):
        tries.append(time.monotonic())
        if len(tries) == 1:
            reading.set()
            db.execute(
                "WITH n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n"
            ).fetchone()
        return check(db)

    monkeypatch.setattr(integrity, "_check", endless_at_first)
    with closing(Store(worked)) as store, sigedge.CaseBase(worked) as base:
        eraser = threading.Thread(target=lambda: reading.wait() and base.erase("ID-001"))
        eraser.start()
        assert integrity.faults(store) == []
        eraser.join()
        assert (len(tries), base.head_count()) == (2, 1)
        assert (worked / "casebase.sqlite-wal").stat().st_size == 0
