"""What the parts of the latency benchmark share: their sizes, and the ways to time work."""

import shutil
import subprocess
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.crowd import repeating_crowd_of
from benchmarks.large import large
from benchmarks.signers import Signer
from support.processes import Site

HEADINGS = ("Median, ms", "95th percentile", "Median CPU", "Note")


class Plan(NamedTuple):
    signers: list[Signer]
    sizes: list[int]
    crowds: Path

    @property
    def people(self) -> int:
        return max(self.sizes)

    def copy_crowd(self, site: Site) -> None:
        """People with real features, and a short audit trail."""
        shutil.copytree(repeating_crowd_of(self.people, self.crowds), site.home)

    def copy_long_trail(self, site: Site) -> None:
        """People with token specimens, and ten audit entries for each."""
        shutil.copytree(large(self.crowds / f"trail-{self.people}", self.people, 10 * self.people), site.home)
        site.add_staff("admin1")


@dataclass
class Timing:
    work: str
    seconds: list[float] = field(default_factory=list)
    cpu_seconds: list[float] = field(default_factory=list)  # none where other processes do the work
    note: str = ""

    def add(self, call: Callable[[], object]) -> None:
        began, cpu = time.perf_counter(), time.process_time()
        call()
        self.seconds.append(time.perf_counter() - began)
        self.cpu_seconds.append(time.process_time() - cpu)

    @property
    def median(self) -> float:
        return float(np.median(self.seconds))

    @property
    def slow(self) -> float:
        return float(np.quantile(self.seconds, 0.95))

    def row(self) -> list[str]:
        cpu = f"{1000 * np.median(self.cpu_seconds):,.1f}" if self.cpu_seconds else ""
        return [self.work, f"{1000 * self.median:,.1f}", f"{1000 * self.slow:,.1f}", cpu, self.note]


def timed(work: str, calls: Iterable[Callable[[], object]]) -> Timing:
    timing = Timing(work)
    for call in calls:
        timing.add(call)
    return timing


def timed_command(work: str, site: Site, *arguments: object) -> Timing:
    """With its start-up and peak memory. GNU time starts it, as a child of ours would inherit our peak."""
    command, began = ["time", "--format=%U %S %M", *site.command_line(*arguments)], time.perf_counter()
    done = subprocess.run(command, env=site.environment, cwd=site.folder, capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(f"{arguments} failed: {done.stdout[-500:]}{done.stderr[-500:]}")
    user, system, kibibytes = map(float, done.stderr.split()[-3:])
    return Timing(work, [time.perf_counter() - began], [user + system], f"{kibibytes * 1024 / 10**6:,.0f} MB")
