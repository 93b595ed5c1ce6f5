"""Run the daemon and the kiosk as processes of their own, and leave nothing behind."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sigedge import CaseBase
from sigedge.progress import Progress
from sigedge_web.demo.paper import enrol_people

_STOPPING_SECONDS = 10


def run(port: int, progress: Progress) -> int:
    """Until Ctrl-C, or until one of the two ends, which has then said why. Returns that one's status."""
    with tempfile.TemporaryDirectory(prefix="sigedge-demo-") as folder:
        home, replayed = Path(folder, "home"), Path(folder, "under-the-camera.png")
        with _command(home, "capture", f"--source=replay:{replayed}") as daemon:
            with CaseBase(home, actor="demo") as base:
                enrol_people(base, progress)
            with _command(home, "serve", f"--port={port}", f"--demo-paper={replayed}") as kiosk:
                while daemon.poll() is None and kiosk.poll() is None:
                    time.sleep(0.2)
                return daemon.returncode or kiosk.returncode or 0


@contextmanager
def _command(home: Path, *arguments: str) -> Iterator[subprocess.Popen[bytes]]:
    # -P: a folder called sigedge in the working directory must not stand in for the installed package.
    with subprocess.Popen([sys.executable, "-P", "-m", "sigedge", "--home", home, *arguments]) as process:
        try:
            yield process
        finally:
            process.terminate()
            try:
                process.wait(_STOPPING_SECONDS)
            except subprocess.TimeoutExpired:
                process.kill()
