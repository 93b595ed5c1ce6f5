"""Run cases, and gather whatever is neither an answer nor a refusal."""

import logging
import signal
import traceback
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from typing import TypeAlias

from sigedge.errors import SigedgeError

Case: TypeAlias = tuple[object, Callable[[], object]]  # the odd input, and the call that is given it
Target: TypeAlias = Callable[[Path, Random, int], Iterator[Case]]  # given an empty folder and the rounds
_HANG_SECONDS = 10  # of processor time, so that a busy machine makes no hang
_WAIT_SECONDS = 300


class Hang(BaseException):
    """Not an Exception, which a parser may catch."""


@dataclass
class Findings:
    outcomes: Counter[str] = field(default_factory=Counter)
    faults: dict[str, str] = field(default_factory=dict)  # the first input, by the error and its place

    def note(self, given: object, error: BaseException) -> None:
        frames = traceback.extract_tb(error.__traceback__)
        ours = [frame for frame in frames if "sigedge" in frame.filename and "stresses" not in frame.filename]
        place = f"{Path((last := (ours or frames)[-1]).filename).name}:{last.lineno}" if frames else ""
        self.faults.setdefault(f"{type(error).__name__} at {place}", f"{error!s:.150} <- {given!r:.300}")
        self.outcomes["faults"] += 1


def fuzz(target: Target, folder: Path, rounds: int, seed: int) -> Findings:
    findings = Findings()
    for given, call in target(folder, Random(seed), rounds):
        with _errors_logged() as logged:
            try:
                with _deadline():
                    call()
                findings.outcomes["taken"] += 1
            except SigedgeError:
                findings.outcomes["refused"] += 1
            except (Exception, Hang) as error:
                findings.note(given, error)
        for each in logged:
            findings.note(given, each)
    return findings


@contextmanager
def _deadline() -> Iterator[None]:
    def give_up(*_: object) -> None:
        raise Hang("it did not end")

    before = {number: signal.signal(number, give_up) for number in (signal.SIGPROF, signal.SIGALRM)}
    signal.setitimer(signal.ITIMER_PROF, _HANG_SECONDS)
    signal.alarm(_WAIT_SECONDS)
    try:
        yield
    finally:
        signal.alarm(0)
        signal.setitimer(signal.ITIMER_PROF, 0)
        for number, handler in before.items():
            signal.signal(number, handler)


@contextmanager
def _errors_logged() -> Iterator[list[BaseException]]:
    """Work in other threads logs its tracebacks, and does not raise them."""
    errors: list[BaseException] = []

    class Gatherer(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            if record.exc_info and record.exc_info[1]:
                errors.append(record.exc_info[1])

    logging.getLogger().addHandler(gatherer := Gatherer())
    try:
        yield errors
    finally:
        logging.getLogger().removeHandler(gatherer)
