"""These run the real scanimage, on SANE's back ends that need no hardware."""

import os
import shutil
import time
from contextlib import closing, suppress

import numpy as np
import pytest
from PIL import Image

from sigedge.capture import acquisition
from sigedge.capture.sources import scanimage, scanner
from sigedge.capture.sources.choice import opener
from sigedge.capture.status import CaptureError, CaptureState, CaptureStatus, Kind
from support.fake_escl import DriverlessScanner
from support.rig import reach, reach_fault, running, slip, until


@pytest.fixture
def glass(sane, tmp_path):
    glass = tmp_path / "glass.ppm"
    put(slip(1), glass)
    return glass


@pytest.fixture
def simulated_scanner(sane, monkeypatch):
    """It hangs now and then, so its users try again."""
    sane.write_text("test\n")
    for wait in ("WARMING_SECONDS", "SILENCE_SECONDS", "QUESTION_SECONDS"):
        monkeypatch.setattr(scanimage, wait, 2)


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
        until(lambda: client.look().newly_dropped)
        assert np.array_equal(client.capture(), slip(2))
        assert (client.look().dropped, client.look().newly_dropped) == (1, 0)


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


def test_an_idle_scanner_is_missed_when_unplugged_and_found_again(
    home, sane, glass, stand_in, monkeypatch, tmp_path
):
    stand_in(f'[ -s {sane} ] || [ "$1" != -d ] || set -- -d pnm:9')  # SANE opens even what it does not list
    monkeypatch.setattr(scanner, "USB_DEVICES", tmp_path / "usb")
    (plug := tmp_path / "usb/001/004").mkdir(parents=True)
    with running(home, opener("scanner", [f"--filename={glass}"])) as client:
        reach(client, CaptureState.WAITING)
        sane.write_text("")
        plug.rmdir()
        reach_fault(client, "No scanner was found")
        sane.write_text("pnm\n")
        reach(client, CaptureState.WAITING)
        assert np.array_equal(client.capture(), slip(1))


def test_a_hung_scan_is_ended_and_work_resumes(home, glass, monkeypatch):
    glass.unlink()
    os.mkfifo(glass)  # opening it blocks
    with running(home, pnm("feeder", glass)) as client:
        with monkeypatch.context() as impatience:
            impatience.setattr(scanimage, "WARMING_SECONDS", 0.3)
            reach_fault(client, "not responding")
            put(slip(1), glass)
        reach(client, CaptureState.ARRIVED)
        assert np.array_equal(client.capture(), slip(1))


@pytest.mark.parametrize(("source", "kind"), [("scanner", Kind.FLATBED), ("feeder", Kind.FEEDER)])
@pytest.mark.parametrize(("area", "millimetres"), [([], [200, 200]), (["-x25", "-y50"], [50, 25])])
def test_the_device_is_asked_what_it_offers(simulated_scanner, source, kind, area, millimetres):

    def attempt():
        try:
            with closing(opener(source, ["--test-picture=Color pattern", *area])()) as device:
                return device, device.read()
        except CaptureError:
            return None

    device, page = until(attempt)
    assert device.kind == kind
    assert page.shape[:2] == pytest.approx(np.array(millimetres) / 25.4 * scanner.DPI, abs=1)
    assert np.ptp(page, axis=2).max() > 100


def test_a_missing_scanimage_is_named(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(CaptureError, match="sane-utils"):
        opener("scanner")()


def test_one_process_reads_a_feeders_stack_and_leaves_no_page_behind(
    simulated_scanner, stand_in, monkeypatch, tmp_path
):
    """This back end has ten sheets for each process."""
    monkeypatch.setattr(scanimage, "_IN_MEMORY", str(memory := tmp_path / "memory"))
    memory.mkdir()

    def attempt():
        (calls := stand_in()).write_text("")
        with suppress(CaptureError), closing(opener("feeder", ["-x10", "-y10"])()) as feeder:
            assert all(feeder.read() is not None for _ in range(11))
            assert not list(memory.glob("*/*"))
            return calls.read_text().count("--batch=")

    assert until(attempt) == 2
    assert not list(memory.iterdir())


def test_a_scan_that_is_too_large_is_stopped(glass, monkeypatch):
    monkeypatch.setattr(scanimage, "_MOST_BYTES", 1000)
    with closing(pnm("scanner", glass)()) as flatbed, pytest.raises(CaptureError, match="too large"):
        flatbed.read()


@pytest.fixture
def stand_in(tmp_path, monkeypatch):
    """Runs lines of shell before the real scanimage, for what its back ends cannot do, and logs each call."""
    real = shutil.which("scanimage")
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)

    def install(lines=""):
        (tmp_path / "scanimage").write_text(
            f'#!/bin/sh\necho "$*" >>{tmp_path}/calls\n{lines}\nexec {real} "$@"\n'
        )
        (tmp_path / "scanimage").chmod(0o755)
        return tmp_path / "calls"

    return install


def test_an_idle_scanner_is_not_asked_anything(glass, stand_in, monkeypatch):
    flatbed, calls = pnm("scanner", glass)(), stand_in()
    with monkeypatch.context() as later:
        later.setattr(time, "monotonic", lambda now=time.monotonic: now() + 3600)
        flatbed.idle()
    assert not calls.exists()
    flatbed.read()
    assert len(calls.read_text().splitlines()) == 1


def test_a_lamp_may_warm_for_longer_than_a_scan_may_pause(glass, stand_in, monkeypatch):
    flatbed = pnm("scanner", glass)()
    monkeypatch.setattr(scanimage, "SILENCE_SECONDS", 0.2)
    stand_in("printf 'Progress: 1.0%%\\r' >&2; exec sleep 60")
    with closing(flatbed), pytest.raises(CaptureError, match="not responding"):
        flatbed.read()
    stand_in('sleep 0.5; for word; do shift; [ "$word" = --progress ] || set -- "$@" "$word"; done')
    assert np.array_equal(flatbed.read(), slip(1))


@pytest.mark.parametrize(
    ("cause", "words"), [("Device busy", "in use"), ("Access to resource has been denied", "not allowed")]
)
def test_a_device_that_will_not_open_says_why(stand_in, cause, words):
    stand_in(f"echo 'scanimage: open of device pixma:04A91913 failed: {cause}' >&2; exit 1")
    with pytest.raises(CaptureError, match=words):
        opener("scanner:pixma:04A91913")()


def test_a_named_device_that_is_not_there_is_not_found(sane):
    with pytest.raises(CaptureError, match="No scanner was found"):
        opener("scanner:pnm:9")()


@pytest.mark.parametrize(
    ("sources", "kind", "settings"),
    [
        ("Normal|ADF Front", Kind.FLATBED, "--source=Normal -x215.872 -y279.364"),
        ("adf|fb", Kind.FLATBED, "--source=fb -x215.872 -y279.364"),
        (
            "ADF Front|ADF Duplex",
            Kind.FEEDER,
            "ADF Front --page-width=216 --page-height=356 -x215.872 -y355.9",
        ),
    ],
)
def test_glass_is_known_by_any_name_and_a_feeders_page_is_lengthened_first(stand_in, sources, kind, settings):
    """The area is listed as the fujitsu back end lists it."""
    calls = stand_in(f"""
        case "$*" in *--batch*) exit 7 ;; *--page-height=356*) length=355.9 ;; *) length=279.364 ;; esac
        echo "    --source {sources} [ADF Front]
            --page-width 0..221.121mm (in steps of 0.0211639) [215.872]
            --page-height 0..5500mm (in steps of 0.0211639) [279.364]
            -x 0..215.872mm (in steps of 0.0211639) [215.872]
            -y 0..${{length}}mm (in steps of 0.0211639) [279.364]"; exit""")
    device = opener("scanner:fujitsu:1")()
    assert (device.kind, device.read()) == (kind, None)
    assert calls.read_text().strip().endswith(settings)


@pytest.mark.parametrize("source", ["scanner", "feeder"])
def test_a_driverless_scanner_is_found_through_ipp_usb_and_scans_all_of_a4(monkeypatch, source):
    """Through the real sane-airscan, with the product's own settings."""
    monkeypatch.delenv("SANE_CONFIG_DIR", raising=False)
    with DriverlessScanner(stack=2) as device:
        scanner.IPP_USB_STATE.mkdir()
        (scanner.IPP_USB_STATE / "04a9-1912.state").write_text(f"[device]\nhttp-port       = {device.port}\n")
        with closing(opener(source)()) as opened:
            pages = [opened.read(), opened.read()]
    for page in pages:
        assert page.shape[:2] == pytest.approx(np.array([297, 216]) / 25.4 * scanner.DPI, abs=2)
        assert page[-20, 100].tolist() == pytest.approx(DriverlessScanner.COLOUR, abs=3)
    assert device.jobs == (1 if source == "feeder" else 2)
