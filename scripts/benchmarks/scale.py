"""Hide the real signers in a crowd of synthetic people."""

import multiprocessing
import re
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from timeit import timeit

import numpy as np

import sigedge
from benchmarks.crowd import SPECIMENS, crowd_of
from benchmarks.signers import Signer
from benchmarks.tables import percent, table

HEADINGS = (
    *("Synthetic people", "First candidate right", "Named as another", "Stranger named"),
    *("`identify`, ms", "`verify`, ms", "`enrol`, ms", "First answer, s", "Peak memory, MB"),
)


def measure(signers: list[Signer], sizes: Sequence[int], folder: Path) -> Iterator[str]:
    """Every fourth signer stays a stranger."""
    strangers = signers[::4]
    known = [signer for signer in signers if signer not in strangers]
    yield from table(
        HEADINGS, ([f"{size:,}", *_among(crowd_of(size, folder), known, strangers)] for size in sizes)
    )


def _among(home: Path, known: list[Signer], strangers: list[Signer]) -> list[str]:
    with sigedge.CaseBase(home) as base:
        try:
            for signer in known:
                signer.enrol(base, SPECIMENS)
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
                return fresh.submit(_figures, home, known, strangers, time.time()).result()
        finally:
            for person in base.people():
                if not person.person_id.isdecimal():
                    base.erase(person.person_id)


def _figures(home: Path, known: list[Signer], strangers: list[Signer], started: float) -> list[str]:
    """Runs in a new process, for its start-up time and its memory."""
    with sigedge.CaseBase(home) as base:
        base.identify(next(known[0].queries(SPECIMENS, 1)))
        first_answer = time.time() - started
        found = [(s.person_id, base.identify(query)) for s in known for query in s.queries(SPECIMENS, 6)]
        right = np.array([bool(r.candidates) and r.candidates[0].person_id == own for own, r in found])
        named = np.array([result.decision == "match" for _, result in found])
        let_in = [base.identify(query).decision == "match" for s in strangers for query in s.queries(0, 8)]
        identifying, verifying, enrolling = [], [], []
        for signer in known:
            query = next(signer.queries(SPECIMENS, 1))
            identifying.append(timeit(partial(base.identify, query), number=1))
            verifying.append(timeit(partial(base.verify, signer.person_id, query), number=1))
        for signer in strangers:
            specimens = list(signer.pictures(signer.genuine[:SPECIMENS]))
            enrolling.append(timeit(partial(base.enrol, signer.person_id, specimens), number=1))
    peak = int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) * 1024 / 10**6
    medians = (1000 * np.median(each) for each in (identifying, verifying, enrolling))
    times = (f"{taken:.1f}" for taken in (*medians, first_answer))
    return [percent(right), percent(named & ~right, 2), percent(let_in, 2), *times, f"{peak:.0f}"]
