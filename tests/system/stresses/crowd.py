"""Eight clerks check while imports and a sync run, and then the kiosk is killed under them."""

import io
import time
import zipfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
from werkzeug.datastructures import FileStorage

from sigedge import CaseBase
from sigedge.checks import Desk
from sigedge.counter.importing import import_mandates
from sigedge.counter.mandate_file import read_mandates
from sigedge.exams import importing
from sigedge.exams.lists import Given, read_lists
from sigedge.importing.spreadsheets import File
from sigedge.sync import exchange, fleet
from sigedge.sync.sticks import Stick
from support.fleet import admit
from support.processes import found
from system.stresses.clerks import Clerks
from system.stresses.site import ADMIN, CLERKS, Site, require, signed
from system.stresses.waiting import until

LONGEST_WAIT = 5  # seconds
_PAUSE, _QUIET_SECONDS, _LONGEST_JOB = 2, 10, 1800
_HALL = 250


def run(site: Site, people: int, rows: int) -> None:
    """`people` come by the import, and as many by the sync. Each spreadsheet has `rows`, and the sync too."""
    intake, clerks = _zip_of(people), Clerks(site)
    _fill_stick(site, people, rows)
    phases: dict[str, list[Callable[[], object]]] = {
        "nothing": [partial(time.sleep, _QUIET_SECONDS)],
        "an import and a sync": [partial(_import, site, intake), partial(_sync, site)],
        "mandates from another program": [partial(_import_mandates, site, rows)],
        "a candidate list from another program": [partial(_import_candidates, site, rows)],
    }
    with clerks.working(_PAUSE):
        longest = max([_timed(clerks, name, jobs) for name, jobs in phases.items()])
        require(not clerks.failures, "no check has failed", clerks.failures)
        site.kiosk.kill()
        site.start_kiosk()
        clerks.await_everybody()
    clerks.require_on_record()
    with CaseBase(site.home) as base:
        require(base.head_count() == len(CLERKS) + 2 * people, "everybody is enrolled", base.head_count())
    site.require_health()
    require(longest <= LONGEST_WAIT, f"no check has taken over {LONGEST_WAIT} s")


def _timed(clerks: Clerks, name: str, jobs: list[Callable[[], object]]) -> float:
    began = time.monotonic()
    with ThreadPoolExecutor() as threads:
        list(threads.map(lambda job: job(), jobs))
    ended = time.monotonic()
    clerks.await_everybody()
    waits = [each.seconds for each in clerks.receipts if began - each.seconds <= each.began <= ended] or [0]
    median, most, longest = np.percentile(waits, [50, 95, 100])
    print(
        f"       beside {name}, for {ended - began:.0f} s: {len(waits)} checks,"
        f" median {median:.2f} s, 95% within {most:.2f} s, longest {longest:.2f} s",
        flush=True,
    )
    return float(longest)


def _zip_of(people: int) -> bytes:
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for writer in range(1000, 1000 + people):
            for number in range(2):
                archive.writestr(f"{writer}/{number}.png", signed(writer, number))
    return file.getvalue()


def _fill_stick(site: Site, people: int, checks: int) -> None:
    with CaseBase(site.home) as base, CaseBase(site.folder / "other") as other:
        fleet.create(base)
        admit(base, [other], site.stick)
        for writer in range(100_000, 100_000 + people):
            other.enrol(str(writer), [signed(writer, number) for number in range(2)])
        with other.changing():
            for _ in range(checks):
                Desk(other).by_other_means("100000", "Known to staff", ADMIN)
        exchange.sync(other, Stick(site.stick))


def _import(site: Site, intake: bytes) -> None:
    admin = site.signed_in(ADMIN.name)
    admin.post("/staff/import", pictures=[FileStorage(io.BytesIO(intake), "intake.zip")])
    until(lambda: "data-refresh" not in admin.get("/staff/import"), "the preview ends", _LONGEST_JOB, 1)
    key = found(r'name="preview" value="(\w+)"', admin.get("/staff/import"))
    admin.post("/staff/import/go-ahead", preview=key)
    until(lambda: "data-refresh" not in admin.get("/staff/import"), "the import ends", _LONGEST_JOB, 1)
    found("(The import is finished)", admin.get("/staff/import"))


def _sync(site: Site) -> None:
    admin = site.signed_in(ADMIN.name)
    admin.post("/staff/fleet/sync", stick=site.stick.name)
    until(lambda: "data-refresh" not in admin.get("/staff/fleet/work"), "the sync ends", _LONGEST_JOB, 1)
    found("(The sync is finished)", admin.get("/staff/fleet/work"))


def _import_mandates(site: Site, rows: int) -> None:
    lines = ["Account,Signatory,Rule", *(f"{number},{number},any one" for number in range(rows))]
    with CaseBase(site.home) as base:
        import_mandates(base, read_mandates(File("mandates.csv", "\n".join(lines).encode())), ADMIN)


def _import_candidates(site: Site, rows: int) -> None:
    lines = ["ID,Seat,Room", *(f"{number},{number % _HALL},Hall {number // _HALL}" for number in range(rows))]
    lists = read_lists(
        File("list.csv", "\n".join(lines).encode()), Given("Physics", "", "2031-06-01", "09:00")
    )
    with CaseBase(site.home) as base:
        importing.carry_out(base, lists, ADMIN)
