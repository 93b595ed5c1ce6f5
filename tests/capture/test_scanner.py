"""These run the real scanimage, on SANE's back ends that need no hardware."""

import os

import numpy as np
import pytest
from PIL import Image

from sigedge.capture import acquisition
from sigedge.capture.sources import scanner
from sigedge.capture.sources.choice import opener
from sigedge.capture.status import CaptureError, CaptureState, CaptureStatus, Kind
from support.rig import reach, reach_fault, running, slip, until


@pytest.fixture
def glass(sane, tmp_path):
    glass = tmp_path / "glass.ppm"
    put(slip(1), glass)
    return glass


def put(page, glass):
    Image.fromarray(page).save(glass.with_suffix(".new"), "PPM")
    glass.with_suffix(".new").replace(glass)


def pnm(kind, glass, *options):
    return opener(f"{kind}:pnm:0", [f"--filename={glass}", *options])


def test_a_flatbed_scans_on_request_but_not_the_last_persons_paper(home, glass):
    with running(home, pnm("scanner", glass)) as client:
        until(lambda: client.watch() == CaptureStatus(CaptureState.WAITING, Kind.FLATBED))
        assert np.array_equal(client.capture(), slip(1))
        with pytest.raises(CaptureError, match="read already"):
            client.capture()
        put(slip(2), glass)
        assert np.array_equal(client.capture(), slip(2))


def test_a_page_fed_for_someone_who_has_gone_is_dropped(home, glass, monkeypatch):
    with running(home, pnm("feeder", glass)) as client:
        reach(client, CaptureState.ARRIVED)
        put(slip(2), glass)
        with monkeypatch.context() as absence:
            absence.setattr(acquisition, "LAPSE_SECONDS", 0)
            client.watch()
        assert np.array_equal(client.capture(), slip(2))


@pytest.mark.parametrize("emptiness", ["--status-nodocs=yes", "--status-eof=yes"])
def test_an_empty_feeder_is_no_fault(home, glass, emptiness):
    with running(home, pnm("feeder", glass, emptiness)) as client:
        reach(client, CaptureState.WAITING)
        with pytest.raises(CaptureError, match="No paper has arrived"):
            client.capture()
        assert client.watch().state == CaptureState.WAITING


@pytest.mark.parametrize(
    ("status", "words"), [("jammed", "jammed"), ("coveropen", "cover is open"), ("ioerror", "failed")]
)
def test_a_fault_is_put_into_words(home, glass, status, words):
    with running(home, pnm("feeder", glass, f"--status-{status}=yes")) as client:
        reach_fault(client, words)


def test_an_idle_scanner_is_missed_when_unplugged_and_found_again(home, sane, glass, monkeypatch):
    monkeypatch.setattr(scanner, "ROLL_CALL_SECONDS", 0.1)
    with running(home, pnm("scanner", glass)) as client:
        reach(client, CaptureState.WAITING)
        sane.write_text("")
        reach_fault(client, "No scanner was found")
        sane.write_text("pnm\n")
        reach(client, CaptureState.WAITING)
        assert np.array_equal(client.capture(), slip(1))


def test_a_hung_scan_is_ended_and_work_resumes(home, glass, monkeypatch):
    glass.unlink()
    os.mkfifo(glass)  # opening it blocks
    with running(home, pnm("feeder", glass)) as client:
        with monkeypatch.context() as impatience:
            impatience.setattr(scanner, "SILENCE_SECONDS", 0.3)
            reach_fault(client, "not responding")
            put(slip(1), glass)
        reach(client, CaptureState.ARRIVED)
        assert np.array_equal(client.capture(), slip(1))


@pytest.mark.parametrize(("source", "kind"), [("scanner", Kind.FLATBED), ("feeder", Kind.FEEDER)])
def test_the_device_is_asked_what_it_offers(sane, monkeypatch, source, kind):
    sane.write_text("test\n")
    monkeypatch.setattr(scanner, "SILENCE_SECONDS", 2)
    monkeypatch.setattr(scanner, "QUESTION_SECONDS", 2)

    def attempt():
        try:
            device = opener(source, ["--test-picture=Color pattern", "-x25", "-y50"])()
            return device, device.read()
        except CaptureError:  # this back end hangs now and then
            return None

    device, page = until(attempt)
    assert device.kind == kind
    assert page.shape[:2] == pytest.approx(np.array([50, 25]) / 25.4 * scanner.DPI, abs=1)
    assert np.ptp(page, axis=2).max() > 100


def test_a_missing_scanimage_is_named(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(CaptureError, match="sane-utils"):
        opener("scanner")()
