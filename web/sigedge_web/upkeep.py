"""What the kiosk does by itself while it runs."""

import itertools
import logging
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from sigedge import CaseBase, StorageError
from sigedge.checks import service
from sigedge.progress import Item

_EVERY_SECONDS = 60
_ROUNDS_TO_A_PURGE = 60


@contextmanager
def running(base: CaseBase) -> Iterator[None]:
    """Learn from what a sync or a stack has made ready, and every hour delete the pictures that are due."""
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
            service.learn(base, until_stopped)
        except StorageError as error:
            logging.getLogger(__name__).error(
                "old pictures were not deleted, or checks not learned: %s", error
            )
        if stop.wait(_EVERY_SECONDS):
            return
