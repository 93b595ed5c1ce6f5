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
from sigedge.synthetic import Writer
from support.clerks import CLERKS, Clerks
from support.processes import PASSWORD, PATIENCE, Browser, Site
from support.rig import until

pytestmark = pytest.mark.system

FULL, DAMAGED, SIGNED_IN = "The disk is full", "The records are damaged", "Signed in as"
ADMIN = {"name": "admin1", "password": PASSWORD}
DISK_BYTES = 300 * 10**6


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
    assert "Every page is sound. People: 1." in said
    assert "The chain verifies" in said


@pytest.mark.parametrize(
    "trial", [work_goes_on_once_there_is_room, the_screen_alone_gets_an_admin_back_to_work]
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
