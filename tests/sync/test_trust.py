import random
import shutil
from pathlib import Path

import pytest

from sigedge.audit import chain
from sigedge.store import identity
from sigedge.sync import devices
from sigedge.sync import service as fleet
from sigedge.sync.membership import FleetError
from sigedge.sync.sticks import Stick, StickError
from support.fleet import ADMIN, admit, agree, code_of, decision, enrol, ids, readable_on, sync


def newest_bundle(stick):
    return max(Stick(stick).files(".bundle"), key=lambda path: path.stat().st_size)


def test_both_devices_show_the_same_codes_before_either_trusts_the_other(device, stick):
    admin, newcomer = device("a"), device("b")
    fleet.create(admin, ADMIN)
    code = fleet.join(newcomer, ADMIN, stick)
    with pytest.raises(FleetError, match="no approval"):
        fleet.approval(newcomer, ADMIN, stick)
    [request], _ = fleet.join_requests(admin, ADMIN, stick)
    answer = fleet.approve(admin, ADMIN, stick, request.code)
    sync(stick, admin)
    assert (request.code, fleet.approval(newcomer, ADMIN, stick).code) == (code, answer)
    assert fleet.join_requests(admin, ADMIN, stick) == ([], {})


def test_only_the_admins_device_approves_or_revokes(trio, stick):
    with pytest.raises(FleetError, match="only the admin's device"):
        fleet.join_requests(trio[1], ADMIN, stick)
    with pytest.raises(FleetError, match="only the admin's device"):
        fleet.revoke(trio[1], ADMIN, code_of(trio[2]))


def test_a_bundle_changed_anywhere_is_refused_whole(trio, stick):
    a, b, _ = trio
    enrol(a, "1", 1, [0])
    sync(stick, a)
    path, chance = newest_bundle(stick), random.Random(0)
    whole = path.read_bytes()
    for place in [
        0,
        15,
        16,
        17,
        len(whole) - 1,
        *chance.sample(range(3000), 12),
        *chance.sample(range(len(whole)), 4),
    ]:
        for spoiled in (
            whole[:place],
            whole[:place] + bytes([whole[place] ^ 1 << chance.randrange(8)]) + whole[place + 1 :],
        ):
            path.write_bytes(spoiled)
            assert (list(sync(stick, b).refused), ids(b)) == ([path.name], [])
    sync(stick, a, b)
    assert ids(b) == ["1"]


def test_foreign_and_newer_bundles_are_left_and_good_ones_still_go_in(trio, stick, device, tmp_path):
    a, b, _ = trio
    (other := tmp_path / "other").mkdir()
    fleet.create(stranger := device("x"), ADMIN)
    enrol(stranger, "foreign", 2)
    admit(stranger, [device("y")], other)
    foreign = shutil.copy(newest_bundle(other), stick / "sigedge" / "foreign.bundle")
    enrol(a, "1", 1)
    sync(stick, a)
    newer = newest_bundle(stick).with_stem(newest_bundle(stick).stem + "0")
    newer.write_bytes(b"sigedge bundle 3\nanything")
    refused = sync(stick, b).refused
    assert ("another fleet" in refused[foreign.name], "newer release" in refused[newer.name]) == (True, True)
    assert (ids(b), foreign.exists(), newer.exists()) == (["1"], True, True)


def test_a_full_stick_is_explained_and_leaves_both_usable(trio, stick, monkeypatch):
    a, b, _ = trio
    enrol(a, "1", 1)

    def full(*_):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as filled:
        filled.setattr("sigedge.files.put_in_place", full)
        with pytest.raises(StickError, match="it is full"):
            sync(stick, a)
    assert (sync(stick, a, b).refused, ids(b), list(stick.rglob("*.part"))) == ({}, ["1"], [])


def test_a_revoked_devices_later_events_are_set_aside_even_where_they_had_gone_in(trio, stick, tmp_path):
    a, b, c = trio
    enrol(c, "before", 1)
    sync(stick, c, a, b)
    last = fleet.revoke(a, ADMIN, code_of(c).lower()).last
    enrol(c, "after", 2)
    c.rename("before", "Defaced")
    (other := tmp_path / "other").mkdir()
    sync(other, c, b)
    assert ids(b) == ["after", "before"]
    assert sync(other, a).incoming["set_aside"] == 6
    sync(other, b, a)
    assert (ids(b), b.person("before").name, agree(a, b)) == (["before"], "Synthetic writer before", True)
    assert [
        each.person_id for each in b.identify(b.specimen_image(b.specimens("before")[0].key)).candidates
    ] == ["before"]
    assert list(chain.faults(b.store)) == []
    with a.reading() as db:
        assert [(each.standing, each.set_aside) for each in devices.listed(db)][-1] == ("revoked", 6)

    fleet.revoke(a, ADMIN, code_of(c), last + 4)  # the admin has looked, and accepts the enrolment
    sync(other, a, b)
    assert (decision(b, "after", 2), b.person("before").name) == ("match", "Synthetic writer before")


def test_later_sticks_are_closed_to_a_revoked_device_until_it_joins_again(trio, stick):
    a, _, c = trio
    enrol(a, "earlier", 1)
    sync(stick, a)
    fleet.revoke(a, ADMIN, code_of(c))
    enrol(a, "later", 2)
    sync(stick, a)
    assert readable_on(stick, c) == b""
    with pytest.raises(FleetError, match="has been revoked"):
        sync(stick, c)
    admit(a, [c], stick)
    assert ids(c) == ["earlier", "later"]


def test_a_card_in_another_board_takes_a_new_identity(trio, stick, device, tmp_path, monkeypatch):
    a, b, _ = trio
    b.store.scrub()
    shutil.copytree(b.store.home, tmp_path / "clone")
    enrol(b, "original", 1)
    with monkeypatch.context() as moved:
        moved.setattr(identity, "board", lambda: "another")
        enrol(clone := device("clone"), "cloned", 2)
        with pytest.raises(FleetError, match="new identity"):
            sync(stick, clone)
        fleet.join(clone, ADMIN, stick)
    fleet.approve(a, ADMIN, stick, fleet.join_requests(a, ADMIN, stick)[0][0].code)
    sync(stick, a)
    with monkeypatch.context() as moved:
        moved.setattr(identity, "board", lambda: "another")
        sync(stick, clone)
    assert (sync(stick, b, a).refused, ids(a)) == ({}, ["cloned", "original"])


def test_a_fork_is_reported_until_the_device_is_revoked_before_it(trio, stick, device, tmp_path):
    a, b, c = trio
    sync(stick, b, a, c)
    b.store.scrub()
    shutil.copytree(b.store.home, tmp_path / "copy")
    with a.reading() as db:
        [shared] = [each.held for each in devices.listed(db) if each.code == code_of(b)]
    enrol(b, "one branch", 1)
    enrol(copy := device("copy"), "the other", 2)
    other = shutil.copytree(stick, tmp_path / "other")
    sync(stick, b, a)
    sync(other, copy, c)
    assert any("forked" in cause for cause in sync(other, a).refused.values())
    assert ids(a) == ["one branch"]
    fleet.revoke(a, ADMIN, code_of(b), shared)
    assert (sync(other, a, c, a).refused, agree(a, c), ids(c)) == ({}, True, [])


def test_a_bundle_that_cannot_be_read_does_not_stop_the_others(trio, stick, monkeypatch):
    a, b, c = trio
    enrol(a, "1", 1)
    enrol(c, "2", 2, [0])
    sync(stick, c, a)
    bad, opened = newest_bundle(stick), Path.open

    def open_unless_bad(path, *arguments):
        if path == bad:
            raise OSError(5, "Input/output error")
        return opened(path, *arguments)

    monkeypatch.setattr(Path, "open", open_unless_bad)
    assert (list(sync(stick, b).refused), ids(b)) == ([bad.name], ["2"])
    assert (sync(stick, a, b).refused, ids(b)) == ({}, ["1", "2"])


def test_the_empty_folder_that_a_pulled_stick_leaves_is_not_taken_for_it(trio, stick, monkeypatch):
    def pulled(items, _label):
        monkeypatch.setattr(
            Path, "stat", lambda path, **how: stat(Path("/proc") if path == stick else path, **how)
        )
        return items

    stat = Path.stat
    shutil.rmtree(stick / "sigedge")
    with pytest.raises(StickError, match="was removed"):
        fleet.sync(trio[0], ADMIN, stick, pulled)
    assert list(stick.iterdir()) == []


def test_accepting_more_of_a_revoked_device_names_those_whom_that_erases(trio, stick):
    a, _, c = trio
    enrol(a, "1", 1, [0])
    sync(stick, a, c, a)
    fleet.revoke(a, ADMIN, code_of(c))
    c.erase("1")
    sync(stick, c, a)
    [held] = [each.held for each in fleet.status(a, ADMIN).devices if each.code == code_of(c)]
    assert (ids(a), fleet.preview_revocation(a, ADMIN, code_of(c), held).change.erased) == (
        ["1"],
        ["1 (Synthetic writer 1)"],
    )
