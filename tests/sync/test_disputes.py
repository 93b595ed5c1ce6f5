import pytest

import sigedge
from sigedge.checks import service as check_service
from sigedge.checks.findings import examine
from sigedge.errors import StaleError
from sigedge.sync import service as fleet
from support.fleet import ADMIN, agree, decision, enrol, ids, sync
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
        with pytest.raises(sigedge.InvalidInputError, match="settle"):
            enrol(base, "7", 2, [5])


def test_the_admin_makes_them_one_person(disputed, trio, stick):
    a, b = disputed
    shown = fleet.dispute(a, ADMIN, "7").shown
    enrol(c := trio[2], "7", 2, [3])
    sync(stick, c, a)
    with pytest.raises(StaleError, match="records is not the same"):
        fleet.settle_as_one(a, ADMIN, "7", shown)
    fleet.settle_as_one(a, ADMIN, "7")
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
    fleet.settle_as_one(a, ADMIN, "7")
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
    fleet.settle_as_one(a, ADMIN, "8")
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
