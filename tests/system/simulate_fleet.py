"""Run seeded histories of ten devices, with wrong clocks and lost, stale and pulled sticks.

Usage: python scripts/simulate_fleet.py [HISTORIES] [FIRST_SEED]. TMPDIR=/dev/shm makes it quicker.
"""

import sys
import tempfile
import traceback
from pathlib import Path

from support import history

DEVICES = 10


def main(histories: int = 1000, first_seed: int = 0) -> None:
    failed = []
    with tempfile.TemporaryDirectory() as folder:
        history.set_up(template := Path(folder, "template"), DEVICES)
        for seed in range(first_seed, first_seed + histories):
            try:
                history.live(seed, template, Path(folder, str(seed)))
            except Exception:
                failed.append(seed)
                print(f"Seed {seed}: {traceback.format_exc(limit=-4)}", flush=True)
    print(f"{histories - len(failed)} of {histories} histories converged, with nothing lost and nobody back")
    sys.exit(bool(failed))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
