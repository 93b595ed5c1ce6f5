"""Tell systemd that a service is ready, and then that it is alive, for only as long as it really answers."""

import os
import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

_FIRST_TRY_SECONDS = 0.1
_BUSY_SHARE = 0.1  # of one core


@contextmanager
def watching(probe: Callable[[], object], *, busy_seconds: float = 0) -> Iterator[None]:
    """`probe` asks the service as a client would: it returns, raises OSError or hangs.

    A service that is silent but computing, as in a large import, is spared for `busy_seconds`.
    """
    if "NOTIFY_SOCKET" not in os.environ:
        yield
        return
    watch = _Watch(os.environ["NOTIFY_SOCKET"], int(os.environ.get("WATCHDOG_USEC", "60000000")) / 4e6)
    threading.Thread(target=watch.keep_asking, args=[probe], daemon=True).start()
    threading.Thread(target=watch.spare_while_busy, args=[busy_seconds], daemon=True).start()
    try:
        yield
    finally:
        watch.ended.set()


class _Watch:
    def __init__(self, address: str, interval: float) -> None:
        self._address = f"\0{address[1:]}" if address.startswith("@") else address
        self._interval = interval
        self._answered: float | None = None
        self.ended = threading.Event()

    def keep_asking(self, probe: Callable[[], object]) -> None:
        while not self.ended.wait(self._interval if self._answered else _FIRST_TRY_SECONDS):
            with suppress(OSError):
                probe()
                self._notify("WATCHDOG=1" if self._answered else "READY=1")
                self._answered = time.monotonic()

    def spare_while_busy(self, seconds: float) -> None:
        used = time.process_time()
        while not self.ended.wait(self._interval):
            before, used = used, time.process_time()
            is_working = used - before > _BUSY_SHARE * self._interval
            if is_working and self._answered and time.monotonic() - self._answered < seconds:
                self._notify("WATCHDOG=1")

    def _notify(self, message: str) -> None:
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as connection:
            connection.sendto(message.encode(), self._address)
