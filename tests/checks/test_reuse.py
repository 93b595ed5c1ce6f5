import base64
import io
import json
import sqlite3
import zipfile
from contextlib import closing
from datetime import timedelta

import pytest

from sigedge.checks import reuse, service
from sigedge.checks.findings import examine
from sigedge.checks.records import Ruling
from sigedge.doctor import service as doctor
from sigedge.exports import ToBrowser
from sigedge.matching.copies import imprint_of
from sigedge.people import service as people
from sigedge.roles import Role, Staff
from sigedge.store import clock
from support.copying import trimmed
from support.hall import signed
from support.purging import purge_as_confirmed

ADMIN = Staff("admin1", Role.ADMIN)


@pytest.fixture(autouse=True)
def enrolled(base):
    for seed in (1, 2):
        base.enrol(str(seed), [signed(seed, number) for number in range(4)])


@pytest.fixture
def purge(base, monkeypatch):
    def purge():
        later = clock.now() + timedelta(days=4000)
        monkeypatch.setattr(clock, "now", lambda: later)
        assert purge_as_confirmed(base)

    return purge


def show(base, picture, claiming=None):
    return service.check_unattended(base, picture, claiming, service.record)


def imprints_in(file):
    with closing(sqlite3.connect(file)) as db:
        return {key for (key,) in db.execute("SELECT check_key FROM imprints")}


def kept(base):
    return imprints_in(base.home / "casebase.sqlite")


@pytest.mark.parametrize("claiming", [None, "2"])
def test_a_signing_matches_once(base, claiming):
    first, again, new = (
        show(base, each, claiming) for each in (signed(2), trimmed(signed(2)), signed(2, 11))
    )
    assert [each.reason_code for each in (first, again, new)] == ["agrees", "reused", "agrees"]
    assert service.waiting(base) == [again]
    assert service.view_evidence(base, ADMIN, again.key).originals == [first]


@pytest.mark.parametrize(
    ("ruling", "reason"),
    [
        (None, "agrees"),
        (Ruling.TRY_AGAIN, "agrees"),
        (Ruling.ACCEPTED, "reused"),
        (Ruling.REJECTED, "reused"),
    ],
)
def test_the_same_paper_may_be_captured_again_until_staff_accept_or_reject_it(base, ruling, reason):
    base.suspend("2")
    doubted = show(base, signed(2))
    base.suspend("2", False)
    if ruling:
        service.rule(base, ADMIN, doubted.key, ruling, "Compared")
    assert show(base, signed(2)).reason_code == reason


def test_only_what_is_surely_the_persons_own_outlasts_its_picture(base, purge):
    own, strangers, anothers = (show(base, signed(seed), "2") for seed in (2, 9, 1))
    service.rule(base, ADMIN, anothers.key, Ruling.ACCEPTED, "A mistake")
    service.rule(base, ADMIN, strangers.key, Ruling.REJECTED, "Another hand")
    assert kept(base) == {own.key, strangers.key, anothers.key}
    purge()
    assert kept(base) == {own.key}
    assert show(base, trimmed(signed(2))).copy_of == [own.key]


def test_an_erasure_leaves_no_imprint_in_any_file(base, purge):
    show(base, signed(2))
    other = show(base, signed(1))
    purge()
    show(base, signed(2, 11), "1")
    doctor.maintain(base, ADMIN)
    traces = [imprint_of(base.read(signed(2, number)))[:200] for number in (10, 11)]

    def holding():
        files = [each for each in base.home.rglob("*") if each.is_file()]
        return {(each.parent.name, trace) for each in files for trace in traces if trace in each.read_bytes()}

    assert len(holding()) == 4
    base.erase("2")
    assert (holding(), kept(base)) == (set(), {other.key})
    base.enrol("2", [signed(2, number) for number in range(4, 8)])
    assert show(base, signed(2)).decision == "match"


def test_a_persons_imprints_are_bounded_and_failures_push_out_no_accepted_one(base, monkeypatch):
    monkeypatch.setattr(reuse, "MOST_IMPRINTS", 2)
    pictures = [signed(seed, number) for seed in (2, 9) for number in (10, 11, 12)]
    checks = [service.record(base, examine(base, each, "2")) for each in pictures]
    assert kept(base) == {each.key for each in checks[1:3] + checks[4:]}


def test_a_persons_export_holds_their_imprints(base, purge):
    check = show(base, signed(2))
    purge()
    archive = zipfile.ZipFile(io.BytesIO(people.export_person(base, ADMIN, "2", ToBrowser()).content))
    imprint = json.loads(archive.read("record.json"))["imprints"][check.key]
    assert base64.b64decode(imprint) == imprint_of(base.read(signed(2)))
