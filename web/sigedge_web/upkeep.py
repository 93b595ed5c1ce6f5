"""What the kiosk does by itself while it runs."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from sigedge import CaseBase, StorageError
from sigedge.checks import service

_EVERY_SECONDS = 3600


@contextmanager
def purging(base: CaseBase) -> Iterator[None]:
    """Delete the pictures whose time is up: at once, and then every hour."""
    stop = threading.Event()
    thread = threading.Thread(target=_keep_purging, args=[base, stop])
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


def _keep_purging(base: CaseBase, stop: threading.Event) -> None:
    while True:
        try:
            service.purge_pictures(base)
        except StorageError as error:
            logging.getLogger(__name__).error("old pictures were not deleted: %s", error)
        if stop.wait(_EVERY_SECONDS):
            return
