"""A sync that brings very many people frees the stick first, and measures them while the device answers."""

import subprocess

import pytest

from sigedge import CaseBase
from sigedge.cases import rebuilding, workers
from sigedge.store.locks import between_syncs
from sigedge.sync import service as fleet
from sigedge_web import upkeep
from support.fleet import ADMIN, admit, agree, decision, enrol, sync
from support.rig import until
from support.writers import picture


@pytest.fixture
def pair(device, stick, monkeypatch):
    """The second has just taken in the first's people, who count as very many."""
    monkeypatch.setattr(rebuilding, "MANY", 3)
    monkeypatch.setattr(workers, "COUNT", 1)
    fleet.create(a := device("a"), ADMIN)
    admit(a, [b := device("b")], stick)
    for writer in 1, 2, 3:
        enrol(a, str(writer), writer)
    assert sync(stick, a, b).unmeasured == 3
    return a, b


def test_checks_are_right_meanwhile_and_the_kiosk_finishes_it_after_a_restart(pair, monkeypatch):
    a, b = pair
    assert (decision(b, "2", 2), decision(b, "2", 3)) == ("match", "no_match")
    assert b.identify(picture(2, 10)).reason_code == "still_measuring"
    monkeypatch.setattr(workers, "measure_here", None)  # so only a worker can do it
    with CaseBase(b.home, catching_up=False) as kiosks:
        assert fleet.unmeasured(kiosks) == 3
        with upkeep.running(kiosks):
            until(lambda: not fleet.unmeasured(b), 60)
    assert (b.identify(picture(2, 10)), agree(a, b)) == (a.identify(picture(2, 10)), True)


def test_it_gives_way_to_a_sync_and_outlives_a_worker(pair, monkeypatch):
    a, b = pair
    with between_syncs(b.home):
        fleet.measure_the_rest(b)
    assert fleet.unmeasured(b) == 3
    start = subprocess.Popen
    monkeypatch.setattr(subprocess, "Popen", lambda command, **options: start(["false"], **options))
    fleet.measure_the_rest(b)
    assert (fleet.unmeasured(b), agree(a, b)) == (0, True)
