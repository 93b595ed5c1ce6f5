"""What the kiosk does by itself while it runs."""

import itertools
import logging
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from sigedge import CaseBase, StorageError
from sigedge.checks import service
from sigedge.progress import Item
from sigedge.sync import service as sync

_EVERY_SECONDS = 60
_ROUNDS_TO_A_PURGE = 60


@contextmanager
def running(base: CaseBase) -> Iterator[None]:
    """Measure and learn what a sync or a stack has left, and every hour delete the pictures that are due."""
    stop = threading.Event()
    thread = threading.Thread(target=_keep_up, args=[base, stop])
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


def _keep_up(base: CaseBase, stop: threading.Event) -> None:
    def until_stopped(items: Sequence[Item], label: str, /) -> Iterator[Item]:
        return itertools.takewhile(lambda item: not stop.is_set(), items)

    for number in itertools.count():
        try:
            if number % _ROUNDS_TO_A_PURGE == 0:
                service.purge_pictures(base)
            sync.measure_the_rest(base, until_stopped)
            service.learn(base, until_stopped)
        except StorageError as error:
            logging.getLogger(__name__).error("the kiosk's upkeep failed: %s", error)
        if stop.wait(_EVERY_SECONDS):
            return
