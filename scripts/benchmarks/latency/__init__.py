"""The one latency benchmark. Each part times some work as users start it, and all print the same table."""

import tempfile
from collections.abc import Callable, Iterator

from benchmarks.latency import commands, jobs, library, pages
from benchmarks.latency.timing import HEADINGS, Plan, Timing
from benchmarks.tables import table
from support.processes import Site

PARTS: dict[str, Callable[[Plan, Site], Iterator[Timing]]] = {
    "signet": library.signet,
    "library": library.calls,
    "commands": commands.every_command,
    "fleet": commands.fleet,
    "intake": commands.first_intake,
    "audit": commands.audit,
    "pages": pages.every_page,
    "screen": pages.screen,
    "import": pages.checks_during_an_import,
    "exams": jobs.exams,
    "counter": jobs.counter,
}
_AT_EVERY_SIZE = ("library", "commands", "fleet")


def measure(plan: Plan, parts: list[str]) -> Iterator[str]:
    plan.crowds.mkdir(parents=True, exist_ok=True)
    for part in parts:
        for size in plan.sizes if part in _AT_EVERY_SIZE else [plan.people]:
            with tempfile.TemporaryDirectory(dir=plan.crowds) as folder, Site(folder) as site:
                timings = PARTS[part](plan._replace(sizes=[size]), site)
                yield from table([f"{part}, --people {size}", *HEADINGS], map(Timing.row, timings))
