"""Start a whole box under QEMU, and kill, freeze, unplug and upgrade it. It needs root and about 20 GB."""

import argparse
import os
import subprocess
import time
from pathlib import Path

from system.trials import running, upgrading
from system.trials.guest import Guest

TRIALS = [
    running.first_start,
    running.locked_down,
    running.clock,
    running.camera,
    running.killed_and_frozen,
    running.power_cuts,
    running.card_shows_nothing,
    running.screens,
    running.second_display,
    upgrading.strangers_upgrade,
    upgrading.failed_upgrades,
    upgrading.good_upgrade,
    upgrading.card_with_no_spare_room,
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite", nargs="?", default="trixie", choices=["trixie", "bookworm"])
    suite = parser.parse_args().suite
    work = Path(os.environ.get("SIGEDGE_TRIALS", "/var/tmp/sigedge-trials")) / f"box-{suite}"
    work.mkdir(parents=True, exist_ok=True)
    print(f"Logs and screenshots go to {work}", flush=True)
    with (work / "build.log").open("w") as log:
        build = ["nice", str(Path(__file__).parent / "trials/box-disks"), suite, str(work)]
        subprocess.run(build, stdout=log, stderr=log, check=True)
    guest = Guest(work, "spare-card")
    try:
        for trial in TRIALS:
            begun = time.monotonic()
            trial(guest)
            print(f"passed in {time.monotonic() - begun:4.0f} s: {trial.__doc__}", flush=True)
    except AssertionError:
        (work / "journal.log").write_text(guest.attempt("journalctl --boot")[1])
        raise
    finally:
        guest.cut_power()


if __name__ == "__main__":
    main()
