"""Fill a small file system under `sigedge serve`, and get back to work with nothing but its screen.

    unshare --mount --map-root-user sh -c \\
        'mkdir -p build/small && mount -t tmpfs -o size=100m none build/small && \\
         python scripts/trials/full_disk.py build/small'
"""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

import sigedge
from sigedge.backup import local
from sigedge.staff.accounts import Accounts
from sigedge.synthetic import Writer

ADMIN = {"name": "admin1", "password": "a trial of a full disk"}
FULL, DAMAGED, SIGNED_IN = "The disk is full", "The records are damaged", "Signed in as"
_LARGEST_DISK = 500 * 10**6


class Screen:
    def __init__(self, address: str) -> None:
        self._address, self._browser = (
            address.rstrip("/"),
            build_opener(HTTPCookieProcessor(), ProxyHandler({})),
        )

    def see(self, path: str = "/", form: dict[str, str] | None = None) -> str:
        body = urlencode(form).encode() if form else None
        try:
            return str(self._browser.open(self._address + path, body).read().decode())
        except HTTPError as page:
            return page.read().decode()

    def send(self, path: str, on: str, **fields: str) -> str:
        token = re.findall(r'name="csrf.token" \w+="(.+?)"', self.see(on))[0]
        return self.see(path, {"csrf_token": token, **fields})

    def sign_in(self) -> str:
        return self.send("/staff/sign-in", "/staff/sign-in", **ADMIN)

    def repair(self, way: str) -> str:
        return self.send("/rescue", "/", way=way, **ADMIN)


def main(disk: Path) -> None:
    if shutil.disk_usage(disk).total > _LARGEST_DISK or not disk.is_mount():
        raise SystemExit(f"{disk} is not a small file system of its own")
    home, filler = disk / "home", disk / "filler"
    with sigedge.CaseBase(home) as base:
        Accounts(base).add_first_admin(**ADMIN)
        base.enrol("1", map(Writer(1).sign, range(3)))
    local.take(home)

    with _serving(home) as screen:
        fill(filler)
        _expect("full while serving", any(FULL in screen.sign_in() for _ in range(50)))
        _expect("the doctor says so", FULL in _doctor(home))
        _expect("an admin makes room", FULL not in screen.repair("room") and SIGNED_IN in screen.sign_in())
    fill(filler)
    with _serving(home) as screen:
        _expect("full at start-up, with the reserve spent", FULL in screen.see())
        filler.unlink()
        _expect("room is made by hand", FULL not in screen.send("/rescue/try-again", "/"))
    (home / "casebase.sqlite").write_bytes(os.urandom(8192))
    fill(filler)
    with _serving(home) as screen:
        _expect("damaged and full at once", DAMAGED in screen.see())
        _expect("no room to go back", "Make room first" in screen.repair("local:1.sqlite"))
        screen.repair("room")
        _expect("back to the backup", DAMAGED not in screen.repair("local:1.sqlite"))
        _expect("work goes on", SIGNED_IN in screen.sign_in())
    _expect("the records are whole", "Every page is sound. People: 1." in (said := _doctor(home)))
    _expect("the chain verifies", "The chain verifies" in said)


@contextmanager
def _serving(home: Path) -> Iterator[Screen]:
    with subprocess.Popen(_command(home, "serve", "--port=0"), stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            yield Screen(re.findall(r"http://\S+", server.stdout.readline())[0])
        finally:
            server.terminate()


def _doctor(home: Path) -> str:
    return subprocess.run(_command(home, "doctor"), capture_output=True, text=True, check=False).stdout


def _command(home: Path, *arguments: str) -> list[str]:
    return [sys.executable, "-m", "sigedge", "--home", str(home), *arguments]


def fill(filler: Path) -> None:
    with suppress(OSError), filler.open("ab", buffering=0) as file:
        while file.write(bytes(4096)):
            pass


def _expect(what: str, is_so: bool) -> None:
    print(f"{'ok' if is_so else 'FAILED':7}{what}", flush=True)
    if not is_so:
        raise SystemExit(1)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        raise SystemExit(__doc__)
    main(Path(sys.argv[1]))
