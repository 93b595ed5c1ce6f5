"""Wait, but never for ever."""

import time
from collections.abc import Callable

PATIENCE = 300  # seconds


def until(is_so: Callable[[], object], what: str, patience: float = PATIENCE, pause: float = 0.05) -> None:
    deadline = time.monotonic() + patience
    while not is_so():
        if time.monotonic() > deadline:
            raise TimeoutError(f"it is still not so that {what}")
        time.sleep(pause)
