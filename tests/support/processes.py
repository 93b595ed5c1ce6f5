"""The daemon and the kiosk as processes of their own, and a client that uses them as a browser would."""

import re
import secrets
import subprocess
import sys
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from werkzeug.datastructures import FileStorage, MultiDict
from werkzeug.test import encode_multipart

from sigedge import CaseBase
from sigedge.jobs import Job, set_job
from sigedge.staff.accounts import Accounts
from sigedge.staff.roles import Role, Staff

_SUPERVISOR, _PASSWORD = "supervisor1", secrets.token_hex(8)


class Browser:
    def __init__(self, address: str) -> None:
        self._address = address.rstrip("/")
        self._opener = urllib.request.build_opener(
            urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor()
        )
        self._token = found(r'name="csrf-token" content="(.+?)"', self.get("/staff/sign-in"))

    def sign_in(self) -> None:
        self.post("/staff/sign-in", name=_SUPERVISOR, password=_PASSWORD)

    def get(self, path: str) -> str:
        with self._opener.open(self._address + path) as answer:
            return str(answer.read().decode())

    def post(self, path: str, /, **fields: str | list[FileStorage]) -> bytes:
        boundary, body = encode_multipart(MultiDict({"csrf_token": self._token, **fields}))
        headers = {"Content-Type": f"multipart/form-data; boundary={boundary}"}
        with self._opener.open(urllib.request.Request(self._address + path, body, headers)) as answer:
            return bytes(answer.read())


def found(pattern: str, page: str) -> str:
    if match := re.search(pattern, page, re.DOTALL):
        return match[1]
    raise SystemExit(f"the kiosk's answer does not hold {pattern}:\n{page}")


def set_up(base: CaseBase) -> None:
    Accounts(base).add(_SUPERVISOR, Role.SUPERVISOR, _PASSWORD, Staff("rehearsal", Role.ADMIN))
    with base.changing() as changes:
        set_job(changes, Job.EXAMS)


@contextmanager
def running(home: Path, replayed: Path) -> Iterator[str]:
    """Gives the kiosk's address."""
    with (
        command(home, "capture", f"--source=replay:{replayed}"),
        command(home, "serve", "--port=0") as kiosk,
    ):
        assert kiosk.stdout
        yield found(r"(http://\S+)", kiosk.stdout.readline())


@contextmanager
def command(home: Path, *arguments: str) -> Iterator["subprocess.Popen[str]"]:
    command = [sys.executable, "-P", "-m", "sigedge", "--home", str(home), *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.terminate()
