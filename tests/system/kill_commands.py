"""Kill enrol, import, erase, sync and restore at random moments, and run the doctor after each.

Usage: python scripts/kill_commands.py [KILLS] [SEED]
"""

import sys
import tempfile
from pathlib import Path

import cv2

from system.kills import Trial


def main(kills: int = 200, seed: int = 0) -> None:
    cv2.setNumThreads(0)  # its threads would not survive a fork
    with tempfile.TemporaryDirectory() as folder:
        trial = Trial(Path(folder), seed)
        try:
            trial.run(kills)
        except AssertionError:
            print(Path(folder, "last.log").read_text())
            raise
    print(f"{kills} kills lost nothing, and the doctor passed after each: {dict(trial.killed)}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
