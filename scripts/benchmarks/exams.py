"""Time the exam hall: a page of 20 rows (the target is 2 s), and a list of the usual size and ten times it.

PYTHONPATH=scripts python -m benchmarks.exams DATA
"""

import os

from sigedge.reasons import Reason

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # as the command does

import itertools
import tempfile
import time
from collections.abc import Callable, Iterator
from datetime import datetime
from functools import partial
from pathlib import Path

import click
import numpy as np

from benchmarks.tables import table
from rehearsal.cast import SPECIMENS, Part, cast
from sigedge import CaseBase, Decision
from sigedge.checks import Finding
from sigedge.exams import door, importing, printing, register, reports
from sigedge.exams.lists import Given, read_lists
from sigedge.exams.own_sheets import OwnSheet
from sigedge.exams.readiness import unready
from sigedge.exams.sittings import Sitting
from sigedge.exams.stack import Stack
from sigedge.forms.attendance import SheetLayout
from sigedge.imaging.ink import find_ink
from sigedge.importing.tables import File
from sigedge.staff.roles import Role, Staff
from sigedge.synthetic import Writer
from support import paper

STAFF = Staff("supervisor1", Role.SUPERVISOR)
START = datetime(2090, 3, 25, 9)
Timer = Callable[[Callable[[], object]], float]


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.option("--cpu", is_flag=True, help="Count processor time, for a machine that is busy with other work.")
def main(data: Path, cpu: bool) -> None:
    def timed(work: Callable[[], object]) -> float:
        clock = time.process_time if cpu else time.perf_counter
        begun = clock()
        work()
        return clock() - begun

    for line in table(["Photographed page", "Median, s", "Slowest, s"], _pages(data, timed)):
        click.echo(line)
    usual, large = (_halls(count, timed) for count in (2000, 20000))
    rows = ([step, f"{usual[step]:.3f}", f"{large[step]:.3f}"] for step in usual)
    click.echo("\n".join(table(["Seconds, with three halls", "2,000 candidates", "20,000"], rows)))


def _import(base: CaseBase, papers_and_rooms: list[tuple[str, str]]) -> Sitting:
    """Lists a candidate for each, and returns the first one's sitting."""
    rows = (f"{n:04},Candidate {n},{n},{place[0]},{place[1]}" for n, place in enumerate(papers_and_rooms, 1))
    file = File("list.csv", "\n".join(["ID,Name,Seat,Paper,Room", *rows]).encode())
    importing.carry_out(base, read_lists(file, Given(date=START.isoformat())), STAFF)
    return Sitting.of(*papers_and_rooms[0], START)


def _pages(data: Path, timed: Timer) -> Iterator[list[str]]:
    seats, rng = cast(data, 100, seed=0), np.random.default_rng(0)
    rows = [
        [] if seat.part == Part.ABSENT else list(itertools.islice(seat.signatures(), 2)) for seat in seats
    ]
    with tempfile.TemporaryDirectory() as home, CaseBase(home) as base:
        for seat in seats:
            base.enrol(seat.person_id, seat.listed.pictures(seat.listed.genuine[:SPECIMENS]))
        for layout in [*SheetLayout, None]:
            sitting = _import(base, [(str(layout), "Hall A")] * len(seats))
            if layout:
                pdf, boxes = (
                    printing.print_sheets(base, sitting.key, layout),
                    [row.boxes for row in layout.rows],
                )
            else:
                pdf, boxes = paper.own_sheets([seat.person_id for seat in seats]), paper.OWN_BOXES
            stack = Stack(base, sitting.key, STAFF, OwnSheet(paper.OWN_COLUMN))
            pages = itertools.islice(paper.signed(pdf, boxes, rows, rng), 5)
            times = [timed(partial(_read, stack, paper.photographed(page, rng))) for page in pages]
            yield [
                f"{layout or 'own sheet'}, {len(boxes)} rows",
                f"{np.median(times):.2f}",
                f"{max(times):.2f}",
            ]


def _read(stack: Stack, photograph: bytes) -> None:
    [page] = stack.read(photograph)
    if page.error:
        raise click.ClickException(page.error)


def _halls(count: int, timed: Timer) -> dict[str, float]:
    """Everybody in the first hall checks in. Matching takes no longer for the list, and is left out."""
    places, ink = [("Maths", f"Hall {n % 3}") for n in range(count)], find_ink(Writer(1).sign(0))
    with tempfile.TemporaryDirectory() as home, CaseBase(home) as base:
        times = {step: timed(partial(_import, base, places)) for step in ("Import", "The same again")}
        key = Sitting.of(*places[0], START).key
        with base.changing() as changes:
            door.set_sittings(changes, [key])
        arrivals = [
            Finding(ink, Decision.MATCH, Reason.AGREES, 1, f"{n:04}", True) for n in range(1, count + 1, 3)
        ]
        with base.changing():
            for finding in arrivals[1:]:
                door.check_in(base, finding)
        times["The last check-in"] = timed(lambda: door.check_in(base, arrivals[0]))
        with base.reading() as db:
            times["One hall's readiness"] = timed(lambda: unready(db, key))
            times["Its live register"] = timed(lambda: register.of(db, key).counts)
        times["Its register as PDF"] = timed(lambda: reports.register_pdf(base, key))
        times["As a spreadsheet"] = timed(lambda: reports.register_workbook(base, key))
        times["Its sheets"] = timed(lambda: printing.print_sheets(base, key))
    return times


if __name__ == "__main__":
    main()
