import shutil

import pytest

from sigedge.audit import chain
from sigedge.backup import local
from sigedge.checks import service as check_service
from sigedge.checks.findings import examine
from sigedge.roles import Role, Staff
from sigedge.store.database import Store
from support.fleet import admit, agree, bytes_in, decision, enrol, ids, readable_on, sync
from support.writers import picture

TRACES = (b"TO-ERASE", picture(2, 0)[99:139])


def is_clean(content):
    return not any(trace in content for trace in TRACES)


def test_it_reaches_every_device_and_stick_and_no_old_stick_undoes_it(trio, stick, tmp_path):
    a, b, c = trio
    enrol(a, "TO-ERASE", 2)
    sync(stick, a, b)
    old = shutil.copytree(stick, tmp_path / "old")
    check_service.record(b, examine(b, picture(2, 10)))
    b.set_note("TO-ERASE", "Written before B heard TO-ERASE")
    local.take(b.store.home)
    sync(old, b)
    a.erase("TO-ERASE")
    sync(stick, a, c, b)
    assert not is_clean(readable_on(old, c))
    sync(old, c, a, b)
    for base in trio:
        assert ids(base) == []
        assert is_clean(bytes_in(base.home) + readable_on(stick, base) + readable_on(old, base))
        assert list(chain.faults(base.store)) == []


def test_the_same_files_enrolled_on_a_device_that_had_not_heard_go_too(trio, stick):
    a, b, _ = trio
    enrol(a, "TO-ERASE", 2)
    enrol(b, "TO-ERASE", 2)
    a.erase("TO-ERASE")
    sync(stick, b, a)
    assert is_clean(bytes_in(a.store.home) + readable_on(stick, a))
    sync(stick, b)
    assert is_clean(bytes_in(b.store.home))


def test_the_id_can_be_enrolled_afresh_even_from_the_same_files(trio, stick):
    a, b, c = trio
    enrol(a, "7", 2)
    enrol(b, "7", 2)
    a.erase("7")
    enrol(a, "7", 2)
    sync(stick, b, a, c, b, a, c)
    assert [decision(base, "7", 2) for base in trio] == ["match"] * 3
    assert agree(a, b, c)


def test_a_list_made_where_the_erasure_was_not_known_loses_the_id(trio, stick):
    a, b, _ = trio
    check_service.by_other_means(b, Staff("operator1", Role.OPERATOR), "TO-ERASE", "Card seen")
    enrol(a, "TO-ERASE", 2)
    sync(stick, a)
    (elsewhere := stick.with_name("elsewhere")).mkdir()
    sync(shutil.copytree(stick, stick.with_name("copy")), b)
    a.erase("TO-ERASE")
    sync(elsewhere, a, b, a)
    assert is_clean(bytes_in(a.store.home) + bytes_in(b.store.home))


def test_a_newcomer_clears_a_stick_that_it_cannot_read(trio, stick, device, tmp_path):
    a = trio[0]
    enrol(a, "TO-ERASE", 2)
    sync(stick, a)
    (other := tmp_path / "other").mkdir()
    admit(a, [newcomer := device("d")], other)
    newcomer.erase("TO-ERASE")
    sync(stick, newcomer)
    assert is_clean(readable_on(stick, a))


def test_going_back_to_a_backup_still_knows_the_erased_files(trio, stick):
    a, b, _ = trio
    for base in (a, b):
        enrol(base, "TO-ERASE", 2, [0])
    local.take(a.store.home)
    a.erase("TO-ERASE")
    local.recover(a.store.home)
    sync(stick, a, b)
    assert ids(b) == []
    sync(stick, a)
    assert ids(a) == []


def test_an_erasure_cut_off_before_the_journal_was_emptied_is_finished_on_opening(device, monkeypatch):
    def power_cut(*_, **__):
        raise KeyboardInterrupt

    enrol(kiosk := device("a"), "TO-ERASE", 2, [0])
    with monkeypatch.context() as cut:
        cut.setattr(Store, "scrub", power_cut)
        with pytest.raises(KeyboardInterrupt):
            kiosk.erase("TO-ERASE")
    assert is_clean(bytes_in(device("a").store.home))
