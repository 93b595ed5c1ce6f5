"""A device at work: the real kiosk and daemon on 127.0.0.1, with a person enrolled for each clerk."""

import os
import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import cv2

from sigedge import CaseBase
from sigedge.imaging.decoding import encode_png
from sigedge.staff.accounts import Accounts
from sigedge.staff.roles import Role, Staff
from sigedge.synthetic import Writer
from support.processes import Browser, command, found
from system.stresses.waiting import PATIENCE

CLERKS = range(1, 9)
ADMIN = Staff("admin1", Role.ADMIN)
_PASSWORD = "a trial under stress"
_WIDTH = 400  # pixels


class Site:
    def __init__(self, folder: Path, running: ExitStack) -> None:
        self.folder, self.home, self.replayed = folder, folder / "home", folder / "under-the-camera.png"
        self.stick, self._running = folder / "sticks" / "STICK", running
        self.stick.mkdir(parents=True)
        os.environ["SIGEDGE_STICKS"] = str(self.stick.parent)
        with CaseBase(self.home) as base:
            Accounts(base).add(ADMIN.name, Role.ADMIN, _PASSWORD, ADMIN)
            for number in CLERKS:
                Accounts(base).add(f"operator{number}", Role.OPERATOR, _PASSWORD, ADMIN)
                base.enrol(id_of(number), [signed(number, each) for each in range(3)])
        self.start_daemon()
        self.start_kiosk()

    def start_daemon(self) -> None:
        self.daemon = self._running.enter_context(
            command(self.home, "capture", f"--source=replay:{self.replayed}")
        )

    def start_kiosk(self) -> None:
        self.kiosk = self._running.enter_context(command(self.home, "serve", "--port=0"))
        assert self.kiosk.stdout
        self.address = found(r"(http://\S+)", self.kiosk.stdout.readline())

    def signed_in(self, name: str) -> Browser:
        browser = Browser(self.address)
        browser.post("/staff/sign-in", name=name, password=_PASSWORD)
        return browser

    def require_health(self) -> None:
        asking = [sys.executable, "-P", "-m", "sigedge", "--home", str(self.home), "doctor"]
        doctor = subprocess.run(asking, capture_output=True, text=True, check=False)
        require(doctor.returncode == 0, "the doctor finds no fault", doctor.stdout)


@contextmanager
def site_in(folder: Path) -> Iterator[Site]:
    socket.setdefaulttimeout(PATIENCE)
    with ExitStack() as running:
        yield Site(folder, running)


def id_of(clerk: int) -> str:
    return f"OWN-{clerk}"


def signed(writer: int, number: int) -> bytes:
    """A small picture, so that the trial is of the kiosk more than of the matcher."""
    picture = Writer(writer).sign(number)
    scale = min(1, _WIDTH / picture.shape[1])
    return encode_png(cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA))


def require(is_so: object, what: str, otherwise: object = "") -> None:
    print(f"ok     {what}" if is_so else f"FAILED {what}\n{otherwise}", flush=True)
    if not is_so:
        raise SystemExit(1)
