"""A bit flips on a device's card, or a stick does not keep what it is given."""

import pytest

from sigedge import UnreadableImageError, files
from sigedge.audit import chain
from sigedge.doctor import service as doctor
from sigedge.sync import bundles
from sigedge.sync.sticks import StickError
from support.fleet import ADMIN, admit, agree, decision, enrol, flip_a_bit, ids, readable_on, sync
from support.writers import picture

PICTURE = picture(2, 1)


def is_whole(base):
    return list(chain.faults(base.store)) == []


def test_with_no_good_copy_the_person_is_named_and_all_else_syncs(trio, stick):
    a, b, _ = trio
    enrol(a, "2", 2)
    enrol(a, "3", 3, [0])
    flip_a_bit(a, PICTURE)
    for receipt in sync(stick, a), sync(stick, b):
        assert (receipt.damaged, receipt.refused, receipt.unsent) == (["2 (Synthetic writer 2)"], {}, [])
    assert (ids(b), decision(b, "2", 2)) == (["2", "3"], "match")
    with pytest.raises(UnreadableImageError, match="was damaged"):
        b.specimen_image(lost := b.specimens("2")[1].key)
    b.retire("2", lost)
    assert (sync(stick, b, a).damaged, agree(a, b)) == ([], True)


def test_a_device_that_has_a_good_copy_mends_the_others(trio, stick, tmp_path):
    a, b, c = trio
    enrol(a, "2", 2)
    sync(stick, a, b)
    flip_a_bit(a, PICTURE)
    (blank := tmp_path / "blank").mkdir()
    assert sync(blank, a, c).damaged
    receipts = [sync(blank, base) for base in (b, a, c)]
    assert [(each.mended, each.damaged) for each in receipts] == [(0, []), (1, []), (1, [])]
    sync(blank, *trio, *trio)
    assert (all(map(is_whole, trio)), agree(*trio), readable_on(blank, a)) == (True, True, b"")


def test_what_the_daily_round_finds_is_mended_although_every_device_had_it_already(trio, stick):
    a, b, _ = trio
    enrol(a, "2", 2)
    sync(stick, *trio, *trio)
    flip_a_bit(b, PICTURE)
    doctor.maintain(b, ADMIN)
    assert (sync(stick, b, a, b).mended, is_whole(b)) == (1, True)


def test_a_learned_picture_is_named_mended_and_measured_too(trio, stick, tmp_path):
    a, b, c = trio
    enrol(a, "2", 2, [0])
    learned = a.specimen_image(a.retain("2", picture(2, 5), vouched=True).specimen)
    sync(stick, a, b)
    flip_a_bit(a, learned)
    (blank := tmp_path / "blank").mkdir()
    assert sync(blank, a, c).damaged == ["2 (Synthetic writer 2)"]
    sync(blank, b, a, c, b, a)
    assert (is_whole(c), agree(a, b, c)) == (True, True)


def test_the_only_good_copy_is_not_replaced_by_a_damaged_one(trio, stick, device):
    a = trio[0]
    enrol(a, "2", 2)
    sync(stick, a)
    flip_a_bit(a, PICTURE)
    admit(a, [newcomer := device("d")], stick)  # every bundle is written again, for one more reader
    assert (is_whole(a), is_whole(newcomer)) == (True, True)


def test_a_damaged_picture_that_its_writer_did_not_notice_stops_nothing(trio, stick, monkeypatch, tmp_path):
    a, b, c = trio
    enrol(a, "2", 2)
    sync(stick, a, c)
    flip_a_bit(a, PICTURE)
    (blank := tmp_path / "blank").mkdir()
    with monkeypatch.context() as older:
        older.setattr(bundles.BundledEvent, "of", bundles.BundledEvent)
        sync(blank, a)
    assert (sync(blank, b).refused, ids(b), sync(blank, c, b).mended) == ({}, ["2"], 1)


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE personal SET content = replace(content, 'writer 3', 'writer 7')",
        "UPDATE events SET actor = 'x' WHERE position = (SELECT max(event) - 1 FROM personal)",
        "UPDATE events SET signature = zeroblob(64) WHERE position = (SELECT max(event) - 1 FROM personal)",
        "DELETE FROM personal WHERE content LIKE '%writer 3%'",
    ],
)
def test_a_damaged_entry_is_reported_by_its_own_device_and_never_written(trio, stick, damage):
    a, b, _ = trio
    enrol(a, "2", 2, [0])
    enrol(a, "3", 3, [0])
    with a.changing() as changes:
        changes.db.execute(damage)
    assert ["is damaged on this device" in each for each in sync(stick, a).unsent] == [True]
    receipt = sync(stick, b)
    assert (receipt.refused, receipt.incoming["people"], ids(b)) == ({}, 1, ["2"])


def test_a_stick_that_gives_back_something_else_is_not_called_safe(trio, stick, monkeypatch):
    def worn(finished, file, put=files.put_in_place):
        put(finished, file)
        file.write_bytes(file.read_bytes()[::-1])

    enrol(trio[0], "2", 2, [0])
    with monkeypatch.context() as patch:
        patch.setattr(files, "put_in_place", worn)
        with pytest.raises(StickError, match="worn out"):
            sync(stick, trio[0])
    assert sync(stick, trio[1]).refused == {}
