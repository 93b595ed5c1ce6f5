"""The exam hall and the counter at their busiest. Commands run in this process, so start-up is left out."""

import itertools
from collections.abc import Iterator
from functools import partial

import cv2
import numpy as np

from benchmarks.latency.pages import Crawler
from benchmarks.latency.timing import Plan, Timing, timed, timed_command
from sigedge import CaseBase
from sigedge.forms.attendance import SheetLayout
from sigedge.synthetic import Writer
from sigedge_web.demo.paper import photograph
from support import paper
from support.processes import Site

_SEATS, _SPECIMENS, _PAGES = 100, 3, 5
_WRITER, _SLIPS_TIMED = Writer(2), 20


def exams(plan: Plan, site: Site) -> Iterator[Timing]:
    yield from _sheets(plan, site)
    for candidates in plan.people // 50, plan.people // 5:
        for timing in _halls(Site(site.folder, f"home-{candidates}"), candidates):
            timing.note = f"{candidates:,} candidates in three halls"
            yield timing


def counter(plan: Plan, site: Site) -> Iterator[Timing]:
    """A third each of the accounts have one signatory, two in two bands, and three. One writer signs."""
    accounts, slips = plan.people // 2, max(3 * plan.people // 100, _SLIPS_TIMED)
    bands = [["any one,,"], ["any one,,500", "all,500.01,"], ["2 of 3,,"]]
    rows = (
        f"{number:08},{number}-{place},{band},2020-01-01"
        for number in range(accounts)
        for place in range(number % 3 + 1)
        for band in bands[number % 3]
    )
    mandates = site.table("mandates.csv", "Account,Signatory,Rule,From amount,Up to,Start", rows)
    for work in f"Import {accounts:,} accounts", "The same again":
        yield timed_command(work, site, "counter", "import", mandates)
    with CaseBase(site.home) as base:
        base.enrol("0-0", map(_WRITER.sign, range(5)))
    picture = site.folder / "slip.png"
    check = partial(site.run_json, "counter", "check", "00000000", 10)
    for number in range(slips):
        cv2.imwrite(str(picture), _WRITER.sign(100 + number))
        if (slip := check(number, picture)[0])["met"] and not slip["flags"]:
            site.run("counter", "pass", "00000000", number)
    for kind, first, step in ("new", 10, 1), ("copied", 100, slips // _SLIPS_TIMED):
        timing, flagged = Timing(f"Check a {kind} signature, after {slips:,} slips"), 0
        for number in range(_SLIPS_TIMED):
            cv2.imwrite(str(picture), photograph(_WRITER.sign(first + number * step), number))
            timing.add(partial(check, f"{kind}{number}", picture))
            flagged += "copy" in site.run_json("counter", "show", "00000000", f"{kind}{number}")[0]["flags"]
        timing.note = f"{flagged} of {_SLIPS_TIMED} flagged as copies"
        yield timing
    for file in "day.pdf", "day.xlsx":
        yield timed(f"The report, {file}", [partial(site.run, "counter", "report", site.folder / file)])
    site.run("settings", "job", "counter")
    site.start_daemon()
    site.add_staff("admin1")
    with Crawler(site) as admin:
        admin.sign_in()
        admin.crawl("/staff/counter/day", f"/staff/counter/accounts?page={accounts // 25}")
        admin.post("/staff/counter/accounts", words="7-1")
        yield from (each for each in admin.slowest() if each.note.startswith("/staff/counter"))


def _sheets(plan: Plan, site: Site) -> Iterator[Timing]:
    """From a photograph of a page to the register. The target is 2 s for 20 rows."""
    rng = np.random.default_rng(0)
    signers = sorted(plan.signers, key=lambda _: rng.random())[:_SEATS]
    ids = [f"{seat:04}" for seat in range(1, len(signers) + 1)]
    rows = [list(signer.queries(_SPECIMENS, 2)) for signer in signers]
    with CaseBase(site.home) as base:
        for person_id, signer in zip(ids, signers, strict=True):
            base.enrol(person_id, signer.pictures(signer.genuine[:_SPECIMENS]))
    pdf, scan = site.folder / "sheets.pdf", site.folder / "page.jpg"
    for layout in [*SheetLayout, None]:
        name = str(layout or "own sheet")
        _import(site, [f"{name},Hall A"] * len(ids))
        [sitting] = (each["sitting"] for each in site.run_json("exam", "list") if each["paper"] == name)
        if layout:
            site.run("exam", "sheets", sitting, pdf, *["--compact"] * (layout == SheetLayout.COMPACT))
            printed, boxes, options = pdf.read_bytes(), [row.boxes for row in layout.rows], []
        else:
            printed, boxes, options = paper.own_sheets(ids), paper.OWN_BOXES, [f"--column={paper.OWN_COLUMN}"]
        timing = Timing(f"Read a page: {name}, {len(boxes)} rows")
        for page in itertools.islice(paper.signed(printed, boxes, rows, rng), _PAGES):
            scan.write_bytes(paper.photographed(page, rng))
            timing.add(partial(site.run, "exam", "read", sitting, scan, *options))
        yield timing


def _halls(site: Site, candidates: int) -> Iterator[Timing]:
    """Everybody else in the first hall is present when its last candidate checks in."""
    halls = [f"Maths,Hall {number % 3}" for number in range(candidates)]
    yield from (timed(work, [partial(_import, site, halls)]) for work in ("Import", "The same again"))
    [sitting] = (each["sitting"] for each in site.run_json("exam", "list") if each["room"] == "Hall 0")
    with CaseBase(site.home) as base:
        base.enrol("0001", map(_WRITER.sign, range(_SPECIMENS)))
    cv2.imwrite(str(slip := site.folder / "slip.png"), _WRITER.sign(10))
    site.run("exam", "door", sitting)
    for number in range(4, candidates + 1, 3):
        site.run("exam", "correct", sitting, f"{number:04}", "present", "--reason", "Seen")
    for command, *arguments in (
        ["check-in", slip, "--id", "0001"],
        ["readiness", sitting],
        ["register", sitting],
        ["report", sitting, site.folder / f"report-{candidates}"],
        ["sheets", sitting, site.folder / "sheets.pdf"],
    ):
        yield timed(f"`exam {command}`", [partial(site.run, "exam", command, *arguments)])


def _import(site: Site, papers_and_rooms: list[str]) -> None:
    rows = (
        f"{n:04},Candidate {n},{n},{place},2090-03-25,09:00" for n, place in enumerate(papers_and_rooms, 1)
    )
    site.run("exam", "import", site.table("list.csv", "ID,Name,Seat,Paper,Room,Date,Time", rows))
