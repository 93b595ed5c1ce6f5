import zipfile

import pytest

import sigedge
from sigedge.checks import service as check_service
from sigedge.checks.findings import examine
from sigedge.errors import StaleError
from sigedge.exports import ToFile
from sigedge.people import service as people
from sigedge.sync import service as fleet
from support.fleet import ADMIN, agree, bytes_in, decision, enrol, ids, seat, sync
from support.writers import picture


@pytest.fixture
def disputed(trio, stick):
    a, b, _ = trio
    enrol(a, "7", 1)
    enrol(b, "7", 2)
    assert sync(stick, a, b, a).disputed == 1
    return a, b


def keys(base, person_id="7"):
    return [record.key for record in fleet.dispute(base, ADMIN, person_id).records]


def test_one_roster_imported_twice_is_one_person(trio, stick):
    a, b, c = trio
    for base in trio:
        enrol(base, "7", 2)
    enrol(b, "7", 2, [3])
    c.set_note("7", "Left-handed")
    sync(stick, a, b, c, a, b, c)
    assert [(each.specimens, each.note, each.disputed) for each in a.people()] == [(4, "Left-handed", False)]
    assert decision(c, "7", 2) == "match"
    assert agree(a, b, c)


def test_a_disputed_id_gives_no_match_and_takes_no_specimens(disputed):
    for base in disputed:
        assert [decision(base, "7", writer) for writer in (1, 2)] == ["review", "review"]
        assert base.identify(picture(2, 10)).decision == "review"
        with pytest.raises(sigedge.InvalidInputError, match="must decide"):
            enrol(base, "7", 2, [5])


def test_the_admin_makes_them_one_person(disputed, trio, stick):
    a, b = disputed
    shown = fleet.dispute(a, ADMIN, "7").shown
    enrol(c := trio[2], "7", 2, [3])
    sync(stick, c, a)
    with pytest.raises(StaleError, match="records is not the same"):
        fleet.settle_as_one(a, ADMIN, "7", keys(a)[0], shown)
    fleet.settle_as_one(a, ADMIN, "7", keys(a)[0])
    sync(stick, a, b)
    assert [(each.specimens, each.disputed) for each in b.people()] == [(7, False)]
    assert agree(a, b)


def test_the_admin_makes_them_two_people(disputed, stick):
    a, b = disputed
    with pytest.raises(sigedge.InvalidInputError, match="is taken"):
        fleet.settle_as_two(a, ADMIN, "7", keys(a)[0], "7")
    fleet.settle_as_two(a, ADMIN, "7", keys(a)[0], "8")
    sync(stick, a, b)
    found = [b.identify(picture(writer, 10)).candidates[0].person_id for writer in (1, 2)]
    assert (sorted(found), [each.disputed for each in b.people()]) == (["7", "8"], [False, False])


def test_erasing_one_of_two_who_shared_a_misfiled_scan_keeps_the_other(trio, stick):
    a, b, _ = trio
    enrol(a, "7", 1)
    b.enrol("7", [picture(2, 0), picture(2, 1), picture(1, 0)])
    assert sync(stick, a, b, a).disputed == 1
    fleet.settle_as_two(a, ADMIN, "7", keys(a)[0], "8")
    a.erase("7")
    sync(stick, a, b, a)
    assert ids(a) == ids(b) == ["8"]


def test_a_held_scan_does_not_pool_its_writer_with_the_person_it_was_misfiled_under(trio, stick):
    a, b, _ = trio
    enrol(a, "7", 1, [0])
    enrol(b, "7", 2)
    enrol(b, "7", 1, [0])
    assert (b.person("7").held, sync(stick, a, b).disputed) == (1, 1)


def test_of_two_admins_who_settle_apart_the_one_who_saw_two_people_is_believed(disputed, trio, stick):
    a, b = disputed
    fleet.settle_as_one(a, ADMIN, "7", keys(a)[0])
    fleet.settle_as_two(b, ADMIN, "7", keys(b)[1], "8")
    sync(stick, a, b, a, trio[2])
    assert ([(each.person_id, each.specimens) for each in a.people()], agree(*trio)) == (
        [("7", 3), ("8", 3)],
        True,
    )


def test_records_that_were_parted_can_be_pooled_knowingly(disputed, stick):
    a, b = disputed
    fleet.settle_as_two(a, ADMIN, "7", keys(a)[0], "8")
    fleet.settle_as_two(b, ADMIN, "7", keys(b)[1], "8")
    sync(stick, b, a)
    fleet.settle_as_one(a, ADMIN, "8", keys(a, "8")[0])
    sync(stick, a, b)
    assert (ids(b), agree(a, b)) == (["8"], True)


def test_a_picture_taken_during_a_dispute_goes_with_either_person(disputed):
    a, _ = disputed
    checks = [check_service.record(a, examine(a, picture(writer, 10), "7")) for writer in (1, 2)]
    fleet.settle_as_two(a, ADMIN, "7", keys(a)[1], "8")
    a.erase("8")
    for check in checks:
        with pytest.raises(sigedge.InvalidInputError, match="no picture"):
            check_service.ink(a, check.key)


def exported_checks(base, person_id, tmp_path):
    people.export_person(base, ADMIN, person_id, ToFile(file := tmp_path / f"{person_id}.zip", str))
    return [name for name in zipfile.ZipFile(file).namelist() if name.startswith("checks/")]


def test_a_check_during_a_dispute_is_filed_under_its_writer_and_exported_to_nobody_else(disputed, tmp_path):
    a, _ = disputed
    first, second, stranger = (check_service.check(a, ADMIN, picture(each, 10), "7") for each in (1, 2, 3))
    evidence = check_service.view_evidence(a, ADMIN, second.key)
    assert picture(2, 0) in [a.specimen_image(each.key) for each in evidence.specimens]
    fleet.settle_as_two(a, ADMIN, "7", second.subject, "8")
    assert [check_service.get(a, each.key).person_id for each in (first, second, stranger)] == ["7", "8", "7"]
    assert decision(a, "8", 2) == "match"
    assert exported_checks(a, "7", tmp_path) == [f"checks/{first.key}.png"]
    assert exported_checks(a, "8", tmp_path) == [f"checks/{second.key}.png"]


def test_merging_two_hands_takes_a_choice_and_holds_the_other_hand(trio, stick):
    a, b, _ = trio
    enrol(a, "7", 1)
    b.enrol("7", [picture(2, n) for n in range(3)], "Another name")
    b.set_note("7", "Left-handed")
    sync(stick, b, a)
    with pytest.raises(sigedge.InvalidInputError, match="choose the main one"):
        fleet.settle_as_one(a, ADMIN, "7")
    [main] = [each.key for each in fleet.dispute(a, ADMIN, "7").records if each.name == "Another name"]
    assert fleet.settle_as_one(a, ADMIN, "7", main).dropped_names == ["Synthetic writer 7"]
    sync(stick, a, b)
    assert [(each.name, each.note, each.held) for each in b.people()] == [("Another name", "Left-handed", 3)]
    assert [decision(b, "7", writer) for writer in (1, 2)] == ["review", "match"]


@pytest.mark.parametrize("files", [(0, 1, 2), (3, 4, 5)], ids=["by a sync", "by the admin"])
def test_merging_one_hand_takes_no_choice_and_lifts_no_suspension(trio, stick, files):
    a, b, _ = trio
    enrol(a, "7", 2)
    a.suspend("7")
    enrol(b, "7", 2, files)
    for suspended in (True, False) * 4:  # so that its last word ranks above the other device's
        b.suspend("7", suspended)
    if sync(stick, b, a).disputed:
        fleet.settle_as_one(a, ADMIN, "7")
    assert [(each.suspended, each.held) for each in a.people()] == [(True, 0)]


@pytest.mark.parametrize("corrected", [0, 1])
def test_a_sync_that_merges_a_repeat_keeps_a_corrected_name_and_picks_between_no_others(
    trio, stick, corrected
):
    a, b, _ = trio
    for base in (a, b):
        for person_id in "1234":  # the order of their random keys must not decide
            enrol(base, person_id, int(person_id), [0])
        base.enrol("5", picture(5, 0), f"Enrolled on {base.home.name}")
    for person_id in "1234":
        trio[corrected].rename(person_id, "Corrected")
    assert sync(stick, b, a).disputed == 1
    assert sorted(each.name for each in a.people()) == ["Corrected"] * 4 + ["Enrolled on a", "Enrolled on b"]


def test_a_seat_in_the_name_of_the_one_who_was_given_another_id_is_still_theirs(trio, stick, tmp_path):
    a, b, _ = trio
    enrol(a, "7", 1, [0])
    b.enrol("7", picture(2, 0), "Zebulon Erasable")
    second = people.find(b, "7").key
    seat(b, "7", "Zebulon Erasable")
    sync(stick, b, a)
    fleet.settle_as_two(a, ADMIN, "7", second, "8")
    people.export_person(a, ADMIN, "7", ToFile(tmp_path / "7.zip", str))
    assert b"Zebulon" not in zipfile.ZipFile(tmp_path / "7.zip").read("record.json")
    a.erase("8")
    sync(stick, a, b)
    assert [b"Zebulon" in bytes_in(base.home) for base in (a, b)] == [False, False]
