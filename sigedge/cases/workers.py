"""Measure very many specimens on several cores. Threads cannot, because most of the work holds the GIL.

These are plain child processes. Those of `multiprocessing` would run a library user's script again, and
would outlive a parent that is killed.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from queue import SimpleQueue
from typing import TypeAlias

from sigedge.errors import NoSignatureError, UnreadableImageError
from sigedge.features.extraction import Features
from sigedge.features.query import Query
from sigedge.imaging.ink import read_ink

Measure: TypeAlias = Callable[[bytes], Features | None]

COUNT = min(os.cpu_count() or 1, 3)  # each takes about 80 MB, and a Pi's fourth core is for checks


def measure_here(file: bytes) -> Features | None:
    """None where another version took the picture, and this one does not."""
    with suppress(NoSignatureError, UnreadableImageError):
        return Query(read_ink(file)).as_specimen()
    return None


@contextmanager
def started() -> Iterator[Measure]:
    """`COUNT` threads may call it at once. If a worker dies, its share is measured in this process."""
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"}
    idle: SimpleQueue[subprocess.Popen[bytes]] = SimpleQueue()

    def measure(file: bytes) -> Features | None:
        worker = idle.get()
        try:
            assert worker.stdin
            assert worker.stdout
            pickle.dump(file, worker.stdin)
            worker.stdin.flush()
            features: Features | None = pickle.load(worker.stdout)
            return features
        except (OSError, EOFError, pickle.UnpicklingError):
            worker.kill()
            return measure_here(file)
        finally:
            idle.put(worker)

    with ExitStack() as running:
        running.enter_context(suppress(BrokenPipeError))
        for _ in range(COUNT):
            worker = subprocess.Popen(
                [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=environment,
                process_group=0,  # Ctrl-C is for the parent
            )
            idle.put(running.enter_context(worker))
        yield measure


def serve() -> None:
    """As a worker, until the parent closes the pipe."""
    os.nice(10)
    with suppress(EOFError, BrokenPipeError):
        while True:
            pickle.dump(measure_here(pickle.load(sys.stdin.buffer)), sys.stdout.buffer)
            sys.stdout.buffer.flush()
