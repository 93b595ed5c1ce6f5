"""Use a device as its users do: by its commands, and by the pages of a real kiosk on 127.0.0.1."""

import io
import json
import os
import re
import subprocess
import sys
import urllib.request
import zipfile
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import Any
from urllib.error import HTTPError
from urllib.parse import urlsplit

from click.testing import CliRunner
from werkzeug.datastructures import FileStorage, MultiDict
from werkzeug.test import encode_multipart

from sigedge.cli import main
from sigedge.imaging.decoding import encode_png
from sigedge.synthetic import Writer
from support.pages import Page
from support.rig import until

PASSWORD = "only for this trial"  # of every account and backup
PATIENCE, LONGEST_JOB = 300, 1800  # seconds


class UnexpectedPageError(OSError):
    pass


class Browser:
    """It runs no script. A form is sent with the hidden fields that the last page gave it."""

    def __init__(self, address: str) -> None:
        self._address, self._page = address.rstrip("/"), Page("/", "")
        self._opener = urllib.request.build_opener(
            urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor()
        )
        self._token = ""

    def sign_in(self, name: str) -> bytes:
        self.see("/staff/sign-in")
        return self.post("/staff/sign-in", name=name, password=PASSWORD)

    def get(self, path: str) -> str:
        return self._open(path).decode()

    def see(self, path: str, fields: dict[str, str] | None = None) -> str:
        """The page, even where it is a refusal. With fields, it is the answer to a form."""
        try:
            return self.get(path) if fields is None else self.post(path, **fields).decode()
        except HTTPError as refusal:
            return self._read(refusal).decode()

    def post(self, path: str, /, **fields: str | list[FileStorage]) -> bytes:
        if not self._token:
            self.get("/staff/sign-in")
        form = {**self._page.hidden_for(path), "csrf_token": self._token, **fields}
        boundary, body = encode_multipart(MultiDict(form))
        return self._open(path, body, {"Content-Type": f"multipart/form-data; boundary={boundary}"})

    def finished(self, path: str) -> str:
        """The page of some work in the background, once that has ended."""
        return until(lambda: "data-refresh" not in (page := self.get(path)) and page, LONGEST_JOB, pause=1)

    def await_camera(self, state: str, path: str = "/staff/camera/watch") -> None:
        until(lambda: json.loads(self.post(path))["state"] == state, PATIENCE)

    def _open(self, path: str, body: bytes | None = None, headers: dict[str, str] | None = None) -> bytes:
        request = urllib.request.Request(self._address + path, body, headers or {})
        with self._opener.open(request, timeout=PATIENCE) as answer:
            return self._read(answer)

    def _read(self, answer: Any) -> bytes:
        content = bytes(answer.read())
        if answer.headers.get_content_type() == "text/html":
            self._page = Page(urlsplit(answer.url).path, text := content.decode())
            self._token = next(iter(re.findall(r'name="csrf.token" \w+="(.+?)"', text)), self._token)
        return content


class Site(ExitStack):
    """A device in a folder, with a stick plugged in. Its processes end with the `with` block."""

    def __init__(self, folder: Path | str, home: str = "home") -> None:
        super().__init__()
        self.folder = Path(folder).absolute()
        self.home, self.replayed = self.folder / home, self.folder / "under-the-camera.png"
        self.stick = self.folder / "sticks" / "STICK"
        self.stick.mkdir(parents=True, exist_ok=True)
        self._variables = {"SIGEDGE_PASSPHRASE": PASSWORD, "SIGEDGE_STICKS": str(self.stick.parent)}
        self.environment = {
            k: v for k, v in os.environ.items() if not k.startswith("SIGEDGE_")
        } | self._variables

    def run(self, *arguments: object, status: int = 0) -> str:
        """A command, in this process, which saves its start-up. Only one thread may do that at a time."""
        words = ["--home", str(self.home), *map(str, arguments)]
        result = CliRunner().invoke(main, words, env=self._variables, catch_exceptions=False)
        assert result.exit_code == status, f"{words[2:6]}: {result.output[-1000:]}"
        return result.stdout

    def run_json(self, *arguments: object) -> list[dict[str, Any]]:
        return [json.loads(line) for line in self.run(*arguments, "--json").splitlines()]

    def command_line(self, *arguments: object) -> list[str]:
        # -P: a folder called sigedge in the working directory must not stand in for the installed package.
        return [sys.executable, "-P", "-m", "sigedge", "--home", str(self.home), *map(str, arguments)]

    def start(self, *arguments: object) -> "subprocess.Popen[str]":
        process = subprocess.Popen(
            self.command_line(*arguments), env=self.environment, stdout=subprocess.PIPE, text=True
        )
        self.enter_context(process)
        self.callback(process.terminate)
        return process

    def start_daemon(self) -> None:
        self.daemon = self.start("capture", f"--source=replay:{self.replayed}")

    def start_kiosk(self) -> None:
        self.kiosk = self.start("serve", "--port=0")
        self.address = found(r"(http://\S+)", self.kiosk.stdout.readline())

    def add_staff(self, name: str) -> None:
        """The name gives the role, as in operator3."""
        self.run("staff", "add", name, "--role", name.rstrip("0123456789"))

    def form_fleet(self, member: "Site") -> None:
        self.run("fleet", "create")
        member.run("fleet", "join", self.stick)
        self.run("fleet", "approve", self.stick, "--yes")
        for site in member, self:
            site.run("sync", self.stick, "--yes")

    def signed_in(self, name: str) -> Browser:
        (browser := Browser(self.address)).sign_in(name)
        return browser

    def table(self, name: str, headings: str, rows: Iterable[str]) -> Path:
        (self.folder / name).write_text("\n".join([headings, *rows]))
        return self.folder / name


def found(pattern: str, page: str) -> str:
    if match := re.search(pattern, page, re.DOTALL):
        return match[1]
    raise UnexpectedPageError(f"the kiosk's answer does not hold {pattern}:\n{page}")


def upload(content: bytes, name: str) -> list[FileStorage]:
    return [FileStorage(io.BytesIO(content), name)]


def intake(writers: Iterable[int], specimens: int) -> bytes:
    """A zip to import."""
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for writer in writers:
            for number in range(specimens):
                archive.writestr(f"{writer}/{number}.png", encode_png(Writer(writer).sign(number)))
    return file.getvalue()


def preview_import(admin: Browser, zipped: bytes) -> None:
    admin.post("/staff/import", pictures=upload(zipped, "intake.zip"))
    admin.finished("/staff/import/preview")


def confirm_import(admin: Browser) -> None:
    admin.post("/staff/import/go-ahead")
    found("(The import is finished)", admin.finished("/staff/import/preview"))
    admin.post("/staff/import/close")


def resident_mb(pid: int | str, field: str = "VmRSS") -> float:
    return int(found(rf"{field}:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())) * 1024 / 10**6
