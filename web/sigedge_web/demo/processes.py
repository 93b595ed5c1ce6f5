"""Run the daemon and the kiosk as processes of their own, and leave nothing behind."""

import secrets
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sigedge import CaseBase, files, settings
from sigedge.jobs import Job
from sigedge.progress import Progress
from sigedge.roles import Role
from sigedge.staff import service as staff
from sigedge_web.demo.jobs import CONTENT
from sigedge_web.demo.paper import DEMO, enrol_changed_writer, enrol_people

REPLAYED, PASSWORD = "under-the-camera.png", "password"
ACCOUNTS = {f"{role}1": role for role in Role}
_STOPPING_SECONDS = 10


def run(port: int, job: Job, progress: Progress) -> int:
    """Until Ctrl-C, or until one of the two ends, which has then said why. Returns that one's status."""
    with tempfile.TemporaryDirectory(prefix="sigedge-demo-") as folder:
        home, replayed = Path(folder, "home"), Path(folder, REPLAYED)
        with command(home, "capture", f"--source=replay:{replayed}") as daemon:
            with CaseBase(home, actor="demo") as base:
                prepare(base, Path(folder), job, progress)
            with command(home, "serve", f"--port={port}", f"--demo-folder={folder}") as kiosk:
                while daemon.poll() is None and kiosk.poll() is None:
                    time.sleep(0.2)
                return daemon.returncode or kiosk.returncode or 0


def prepare(base: CaseBase, folder: Path, job: Job, progress: Progress) -> None:
    """The accounts are ordinary ones, with a password that is made up for this run and shown on its pages."""
    password = f"demo-{secrets.token_hex(3)}"
    files.write(folder / PASSWORD, password.encode())
    for name, role in ACCOUNTS.items():
        staff.add(base, DEMO, name, role, password)
    enrol_people(base, progress)
    enrol_changed_writer(base)
    for content in CONTENT.values():
        content.prepare(base)
    settings.change(base, DEMO, {"job": job})


@contextmanager
def command(home: Path, *arguments: str) -> Iterator[subprocess.Popen[bytes]]:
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
