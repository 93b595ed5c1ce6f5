"""Fill a real file system under the kiosk. Each trial runs in a namespace of its own, on a small tmpfs."""

import html
import os
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager, suppress

import pytest

from sigedge import CaseBase
from sigedge.backup import local
from sigedge.store.database import local_backups
from sigedge.synthetic import Writer
from support.clerks import CLERKS, Clerks
from support.fleet import bytes_in
from support.processes import PASSWORD, PATIENCE, Browser, Site
from support.rig import until

pytestmark = pytest.mark.system

FULL, DAMAGED, SIGNED_IN = "The disk is full", "The records are damaged", "Signed in as"
ADMIN = {"name": "admin1", "password": PASSWORD}
DISK_BYTES = 300 * 10**6
ROOM = (0, 100_000, 300_000, 600_000, 1_500_000)  # bytes that are left free


def work_goes_on_once_there_is_room(site):
    clerks = Clerks(site)
    screen = Browser(site.address)

    def is_full():
        _fill(site)
        return FULL in screen.see("/")

    with clerks.working(pause=0.2):
        for _ in range(3):
            clerks.failures.clear()
            until(is_full, PATIENCE, pause=1)
            until(lambda: len(clerks.failures) >= len(CLERKS), PATIENCE)
            assert not [failure for failure in clerks.failures if "500" in failure], clerks.failures
            (site.folder / "filler").unlink()
            until(
                lambda: FULL not in screen.see("/") or FULL not in _send(screen, "/rescue/try-again"),
                PATIENCE,
            )
            clerks.await_everybody()
    clerks.require_sound_records()


def the_screen_alone_gets_an_admin_back_to_work(site):
    site.add_staff("admin1")
    with CaseBase(site.home) as base:
        base.enrol("1", map(Writer(1).sign, range(3)))
    site.run("maintain")
    with _serving(site) as screen:
        _fill(site)
        assert any(FULL in _sign_in(screen) for _ in range(50))
        assert FULL in site.run("doctor", status=1)
        assert FULL not in _repair(screen, "room")
        assert SIGNED_IN in _sign_in(screen)
    _fill(site)
    with _serving(site) as screen:
        assert FULL in screen.see("/"), "at start-up, with the reserve spent"
        (site.folder / "filler").unlink()
        assert FULL not in _send(screen, "/rescue/try-again")
    (site.home / "casebase.sqlite").write_bytes(os.urandom(8192))
    _fill(site)
    with _serving(site) as screen:
        assert DAMAGED in screen.see("/")
        assert "Make room first" in _repair(screen, "local:1.sqlite")
        _repair(screen, "room")
        assert DAMAGED not in _repair(screen, "local:1.sqlite")
        assert SIGNED_IN in _sign_in(screen)
    said = subprocess.run(site.command_line("doctor"), capture_output=True, text=True).stdout
    assert "No damage was found. People: 1." in said
    assert "Nothing has been changed" in said


def no_command_loses_a_backup_for_want_of_room(site):
    with CaseBase(site.home) as base:
        for number in range(len(ROOM) + 1):
            base.enrol(f"PERSON-{number}", map(Writer(number).sign, range(2)))
    site.run("maintain")
    site.run("maintain")
    for number, room in enumerate(ROOM):
        erase = ["erase", f"PERSON-{number}", "--yes"]
        for command in (erase, ["maintain"], ["recover", "--yes"], ["backup", site.stick / "all.backup"]):
            _fill(site)
            os.truncate(filler := site.folder / "filler", filler.stat().st_size - room)
            ran = subprocess.run(
                site.command_line(*command), env=site.environment, capture_output=True, text=True
            )
            print(room, command[0], ran.returncode, ran.stderr.strip())
            filler.unlink()
            assert "Traceback" not in ran.stderr
            assert [local.is_intact(file) for file in local_backups(site.home)] == [True, True]
            if command is erase and ran.returncode:
                subprocess.run(site.command_line(*erase), capture_output=True)
            assert erase[1].encode() not in bytes_in(site.home)
            site.run("doctor", "--only", "database", "--only", "audit")
            assert len(site.run_json("people")) == len(ROOM) - number


@pytest.mark.parametrize(
    "trial",
    [
        work_goes_on_once_there_is_room,
        the_screen_alone_gets_an_admin_back_to_work,
        no_command_loses_a_backup_for_want_of_room,
    ],
)
def test_on_a_small_disk(trial, tmp_path):
    mount = ["sh", "-c", f'mount -t tmpfs -o size={DISK_BYTES} none "$0" && exec "$@" "$0"', tmp_path]
    command = ["unshare", "--mount", "--map-root-user", *mount, sys.executable, __file__, trial.__name__]
    assert subprocess.call(command, env={**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)}) == 0


@contextmanager
def _serving(site):
    site.start_kiosk()
    yield Browser(site.address)
    site.kiosk.terminate()
    site.kiosk.wait()


def _send(screen, path, on="/", **fields):
    if shown := re.search(r'name="shown" value="(.*?)"', screen.see(on)):
        fields["shown"] = html.unescape(shown[1])
    return screen.see(path, fields)


def _sign_in(screen):
    return _send(screen, "/staff/sign-in", "/staff/sign-in", **ADMIN)


def _repair(screen, way):
    return _send(screen, "/rescue", way=way, **ADMIN)


def _fill(site):
    assert shutil.disk_usage(site.folder).total < 2 * DISK_BYTES, "this is not the trial's own small disk"
    with suppress(OSError), (site.folder / "filler").open("ab", buffering=0) as file:
        while file.write(bytes(4096)):
            pass


if __name__ == "__main__":
    with Site(sys.argv[2]) as site:
        globals()[sys.argv[1]](site)
