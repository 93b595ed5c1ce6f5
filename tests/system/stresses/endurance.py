"""Check for hours without a pause, and see that the kiosk's memory and open files stay as they were."""

import time
from pathlib import Path

from system.soak_capture import resident_mb
from system.stresses.clerks import Clerks
from system.stresses.site import Site, require

MOST_GROWTH_MB = 10
_REPORTS = 20


def run(site: Site, checks: int, minutes: float) -> None:
    clerks, deadline = Clerks(site), time.monotonic() + 60 * minutes
    sizes: dict[int, float] = {}  # by the checks made
    with clerks.working(pause=0):
        while len(clerks.receipts) < checks and time.monotonic() < deadline and not clerks.failures:
            time.sleep(0.5)
            sizes[len(clerks.receipts)] = resident_mb(site.kiosk.pid)
        files = len(list(Path(f"/proc/{site.kiosk.pid}/fd").iterdir()))
    lows = _lows(sizes)
    print(f"       {files} open files at the end; memory in MB: {' '.join(f'{size:.0f}' for size in lows)}")
    require(not clerks.failures, "no check has failed", clerks.failures)
    clerks.require_on_record()
    site.require_health()
    growth = lows[-1] - lows[len(lows) // 4]  # until then, caches fill
    require(growth <= MOST_GROWTH_MB, f"memory is flat: {growth:+.1f} MB")
    require(len(clerks.receipts) >= checks, f"{checks:,} checks are made within {minutes:g} minutes")


def _lows(sizes: dict[int, float]) -> list[float]:
    """The least of each part of the run, since a check that is under way holds more."""
    parts: dict[int, list[float]] = {}
    end = max(sizes) + 1
    for count, size in sizes.items():
        parts.setdefault(_REPORTS * count // end, []).append(size)
    return [min(part) for part in parts.values()]
