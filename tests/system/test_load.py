"""The real kiosk and daemon under load, for hours, and killed at their work. `-s` shows the figures."""

import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from random import Random
from urllib.error import HTTPError

import numpy as np
import pytest

from sigedge import CaseBase
from sigedge.capture.client import CaptureClient
from sigedge.capture.status import CaptureState
from sigedge.checks import service
from sigedge.imaging.decoding import encode_png
from sigedge.roles import Role, Staff
from sigedge_web.demo.paper import lay
from support.clerks import CLERKS, Clerks
from support.processes import Site, confirm_import, found, intake, preview_import, resident_mb
from support.rig import reach, slip

pytestmark = pytest.mark.system

LONGEST_WAIT = 5  # seconds, for a check
CAPTURE_SECONDS = 0.1  # about as long as the daemon takes over one
# The daemon as `sigedge capture` runs it, but with no pause between frames or wait for still paper.
HURRIED_DAEMON = """
import sys, threading
from pathlib import Path
from sigedge.capture import daemon, acquisition
from sigedge.capture.sources.choice import opener
from sigedge.capture.acquisition import Acquisition
acquisition.STILL_SECONDS = 0
daemon.serve(Path(sys.argv[1]), Acquisition(opener(sys.argv[2]), frame_seconds=0.005), threading.Event())
"""


@pytest.fixture
def site(tmp_path):
    with Site(tmp_path) as site:
        yield site


def test_clerks_are_served_beside_imports_and_a_sync_and_after_the_kiosk_is_killed(site, size):
    clerks, people, rows = Clerks(site), size(3, 200), size(100, 20_000)
    zipped = intake(range(1000, 1000 + people), specimens=2)
    _fill_stick(site, people, checks=rows)
    mandates = site.table("mandates.csv", "Account,Signatory,Rule", (f"{n},{n},any one" for n in range(rows)))
    seats = (f"{n},{n % 250},Hall {n // 250},Physics,2031-06-01,09:00" for n in range(rows))
    candidates = site.table("list.csv", "ID,Seat,Room,Paper,Date,Time", seats)
    phases = {
        "nothing": [partial(time.sleep, size(1, 10))],
        "an import and a sync": [partial(_import, site, zipped), partial(_sync, site)],
        "mandates from another program": [partial(site.run, "counter", "import", mandates)],
        "a candidate list from another program": [partial(site.run, "exam", "import", candidates)],
    }
    with clerks.working(pause=2):
        longest = max([_longest_wait(clerks, name, jobs) for name, jobs in phases.items()])
        assert not clerks.failures
        site.kiosk.kill()
        site.start_kiosk()
        clerks.await_everybody()
    clerks.require_sound_records()
    assert len(site.run_json("people")) == len(CLERKS) + 2 * people
    assert longest <= LONGEST_WAIT


def test_endurance_of_the_kiosks_memory(site, size):
    clerks, checks, deadline = Clerks(site), size(400, 50_000), time.monotonic() + 3 * 3600
    parts = {}  # the sizes seen in each twentieth of the run
    with clerks.working(pause=0):
        while (made := len(clerks.receipts)) < checks and time.monotonic() < deadline and not clerks.failures:
            parts.setdefault(20 * made // checks, []).append(resident_mb(site.kiosk.pid))
            time.sleep(0.5)
    lows = [round(min(part)) for part in parts.values()]  # a check that is under way holds more
    print(f"{_open_files(site.kiosk)} open files at the end; memory in MB: {lows}")
    assert not clerks.failures
    clerks.require_sound_records()
    assert lows[-1] - lows[len(lows) // 4] <= size(30, 10)  # for the first quarter, caches fill
    assert len(clerks.receipts) >= checks


def test_endurance_of_the_daemons_memory(site, size):
    slips, client, sizes = (
        [encode_png(slip(seed, 0, seed)) for seed in range(7)],
        CaptureClient(site.home),
        [],
    )
    command = [sys.executable, "-c", HURRIED_DAEMON, site.home, f"replay:{site.replayed}"]
    site.callback((daemon := site.enter_context(subprocess.Popen(command))).terminate)
    reach(client, CaptureState.WAITING)
    for count in range(1, (captures := size(200, 10_000)) + 1):
        (unseen := site.replayed.with_suffix(".part")).write_bytes(slips[count % len(slips)])
        unseen.replace(site.replayed)
        reach(client, CaptureState.ARRIVED)
        client.preview()
        client.capture()
        if count % (captures // 10) == 0:
            sizes.append(resident_mb(daemon.pid))
            print(f"{count:>7} captures  {sizes[-1]:6.1f} MB  {_open_files(daemon)} open files")
    assert sizes[-1] - sizes[0] <= size(20, 5)  # a short run begins before the buffers have filled


def test_paper_that_a_killed_daemon_was_capturing_is_never_taken_for_the_next(site, size):
    clerks, chance, refusals = Clerks(site), Random(0), []
    browsers = {clerk: site.signed_in(f"operator{clerk}") for clerk in CLERKS}

    def present(clerk, number):
        site.replayed.unlink(missing_ok=True)
        browsers[clerk].await_camera("waiting")
        lay(slip(clerk, 20 + number, number), site.replayed)
        browsers[clerk].await_camera("arrived")

    for number in range(size(3, 20)):
        first, second = chance.sample(CLERKS, 2)
        present(first, 2 * number)
        threading.Timer(number and chance.uniform(0, CAPTURE_SECONDS), site.daemon.kill).start()
        try:
            clerks.check(browsers[first], first)
        except HTTPError as refusal:
            refusals.append(refusal.code)
        site.daemon.wait()
        browsers[first].await_camera("fault")
        site.start_daemon()
        browsers[second].await_camera("waiting")  # paper that lay there before is nobody's turn
        present(second, 2 * number + 1)
        clerks.check(browsers[second], second)
    assert set(refusals) == {409}  # some kills cut a check short, and each is explained
    clerks.require_sound_records()


def _open_files(process):
    return len(list(Path(f"/proc/{process.pid}/fd").iterdir()))


def _longest_wait(clerks, name, jobs):
    began = time.monotonic()
    with ThreadPoolExecutor() as threads:
        list(threads.map(lambda job: job(), jobs))
    ended = time.monotonic()
    clerks.await_everybody()
    waits = [each.seconds for each in clerks.receipts if began - each.seconds <= each.began <= ended] or [0]
    median, most, longest = np.percentile(waits, [50, 95, 100])
    print(
        f"Beside {name}, for {ended - began:.0f} s: {len(waits)} checks,"
        f" median {median:.2f} s, 95% within {most:.2f} s, longest {longest:.2f} s",
    )
    return longest


def _fill_stick(site, people, checks):
    site.form_fleet(other := Site(site.folder, "other"))
    (zipped := site.folder / "intake.zip").write_bytes(intake(range(100_000, 100_000 + people), specimens=2))
    other.run("import", zipped)
    with CaseBase(other.home) as base, base.changing():
        for _ in range(checks):
            service.by_other_means(base, Staff("admin1", Role.ADMIN), "100000", "Known to staff")
    other.run("sync", site.stick, "--yes")


def _import(site, zipped):
    preview_import(admin := site.signed_in("admin1"), zipped)
    confirm_import(admin)


def _sync(site):
    (admin := site.signed_in("admin1")).post("/staff/fleet/preview", stick=site.stick.name)
    admin.finished("/staff/fleet/work")
    admin.post("/staff/fleet/sync", stick=site.stick.name)
    found("(The sync is finished)", admin.finished("/staff/fleet/work"))
