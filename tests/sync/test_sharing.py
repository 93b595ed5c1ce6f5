import shutil
from datetime import UTC, datetime

import pytest

from sigedge.cases import rebuilding
from sigedge.checks import service as check_service
from sigedge.checks.findings import examine
from sigedge.progress import silently
from sigedge.store import clock
from sigedge.sync import devices
from sigedge.sync import service as fleet
from support import history
from support.fleet import ADMIN, agree, bytes_in, decision, enrol, ids, readable_on, sync
from support.writers import picture


@pytest.mark.parametrize("seed", range(3))
def test_a_random_history_converges(seed, tmp_path):
    history.set_up(tmp_path / "template", devices=10)
    history.live(seed, tmp_path / "template", tmp_path / "fleet")


def test_a_device_relays_the_others_changes_on_a_blank_stick(trio, stick, tmp_path):
    a, b, c = trio
    enrol(a, "0042", 2)
    check_service.record(a, examine(a, picture(2, 10)))
    sync(stick, a, b)
    (blank := tmp_path / "blank").mkdir()
    receipt = sync(blank, b, c)
    assert [receipt.incoming[heading] for heading in ("people", "specimens", "checks")] == [1, 3, 1]
    assert c.identify(picture(2, 10)) == a.identify(picture(2, 10))


def test_a_stick_shows_nothing_personal_and_keeps_its_other_files(trio, stick):
    others = [stick / "notes.txt", stick / "sigedge" / "notes.txt", stick / "sigedge" / "._a.bundle"]
    for other in others:
        other.write_text("kept")
    enrol(trio[0], "SECRET", 2)
    assert not sync(stick, trio[0]).refused
    for trace in (b"SECRET", picture(2, 0)[99:139]):
        assert trace in readable_on(stick, trio[1])
        assert trace not in bytes_in(stick)
    assert [other.read_text() for other in others] == ["kept"] * 3


def test_only_what_others_may_lack_is_written_and_the_rest_is_cleared_away(trio, stick):
    enrol(trio[0], "1", 1)
    assert sync(stick, trio[0]).outgoing == 5
    assert sync(stick, trio[0]).outgoing == 1  # that it has synced
    sync(stick, *trio, *trio)
    assert readable_on(stick, trio[0]) == b""


def test_a_preview_says_what_the_receipt_will_and_changes_nothing(trio, stick):
    a, b, _ = trio
    enrol(a, "1", 1)
    sync(stick, a, b)
    a.erase("1")
    enrol(a, "2", 2)
    sync(stick, a)
    before = bytes_in(stick)
    preview = fleet.preview(b, ADMIN, stick)
    assert (ids(b), bytes_in(stick), preview.erased) == (["1"], before, {"1"})
    receipt = sync(stick, b)
    assert (receipt.incoming, receipt.erased, ids(b)) == (preview.incoming, {"1"}, ["2"])


def test_the_edit_made_knowing_the_other_wins_whatever_the_clocks_say(trio, stick, monkeypatch):
    a, b, c = trio
    enrol(a, "1", 1)
    sync(stick, a, b, c)
    b.rename("1", "Earlier")
    c.set_note("1", "Meanwhile")
    sync(stick, b, a)
    with monkeypatch.context() as wrong:
        wrong.setattr(clock, "now", lambda: datetime(2000, 1, 1, tzinfo=UTC))
        a.rename("1", "Later")
    sync(stick, a, c, b, a)
    assert (c.person("1").name, a.person("1").note) == ("Later", "Meanwhile")
    assert agree(a, b, c)


def test_an_old_stick_does_no_harm(trio, stick, tmp_path):
    a, b, _ = trio
    enrol(a, "1", 1)
    sync(stick, a, b)
    old = shutil.copytree(stick, tmp_path / "old")
    b.rename("1", "Renamed")
    receipt = sync(old, b, b)
    assert (receipt.refused, receipt.incoming, b.person("1").name) == ({}, {}, "Renamed")


def test_specimens_that_a_crash_left_unmeasured_are_measured_on_opening(trio, stick, device, monkeypatch):
    a, b, _ = trio
    enrol(a, "2", 2)
    sync(stick, a)
    with monkeypatch.context() as crash:
        crash.setattr(rebuilding, "catch_up", lambda *_: None)
        fleet.sync(b, ADMIN, stick, silently)
    assert (decision(b, "2", 2), b.identify(picture(2, 10)).reason_code) == ("match", "still_measuring")
    assert device("b").identify(picture(2, 10)).decision == "match"


def test_each_device_shows_how_fresh_its_copies_are(trio, stick):
    a, b, _ = trio
    enrol(b, "1", 1)
    sync(stick, b, a)
    with a.reading() as db, b.reading() as other:
        this, *others = devices.listed(db)
        own = devices.listed(other)[0]
        assert devices.last_sync(db) is not None
    [copy] = [each for each in others if each.code == own.code]
    assert (this.name, this.is_this, copy.held, copy.last_event) == ("Office", True, own.held, own.last_event)
    assert copy.arrived is not None


def test_a_preview_counts_a_person_once_however_many_devices_enrolled_them(trio, stick):
    a, b, c = trio
    for base in trio:
        enrol(base, "1", 1, [0])
    for base in (a, b):
        enrol(base, "2", 2, [0])
    a.erase("1")
    sync(stick, a, b)
    preview = fleet.preview(c, ADMIN, stick)
    assert (preview.incoming["people"], preview.incoming["again"], preview.erased) == (1, 1, {"1"})
    assert sync(stick, c).incoming == preview.incoming
