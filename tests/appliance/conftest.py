import os
import socketserver
import sys
import threading
from pathlib import Path

import pytest

from sigedge.appliance import disk, luks, paths, root_helper, upgrade
from sigedge.appliance.programs import run


@pytest.fixture
def box(tmp_path, monkeypatch):
    """The box's folders, under a scratch one."""
    for name, place in vars(paths).copy().items():
        if isinstance(place, Path):
            monkeypatch.setattr(paths, name, tmp_path / place.relative_to("/"))
    for folder in (paths.HOME, paths.RELEASES, paths.STICKS, paths.KEY_STICKS):
        folder.mkdir(parents=True)
    monkeypatch.setenv("SIGEDGE_STICKS", str(paths.STICKS))


@pytest.fixture
def passphrase():
    return "five unrelated words, café"


@pytest.fixture
def volume(box, tmp_path, monkeypatch, passphrase):
    """A real LUKS2 header, whose passphrase is quick to try."""
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}:/usr/sbin:/sbin")
    monkeypatch.setattr(luks, "_SLOW_TO_GUESS", ("--pbkdf=pbkdf2", "--pbkdf-force-iterations=1000"))
    with (file := tmp_path / "volume").open("wb") as blank:
        blank.truncate(20 << 20)
    luks.format_volume(file, passphrase)
    monkeypatch.setattr(disk, "find_volume", lambda: file)
    return file


@pytest.fixture
def running_root_helper(box, tmp_path_factory, monkeypatch):
    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            with self.request.makefile("r") as requests, self.request.makefile("w") as answers:
                root_helper.answer(requests, answers)

    address = str(tmp_path_factory.mktemp("keeper") / "socket")
    monkeypatch.setenv("SIGEDGE_KEEPER", address)
    with socketserver.UnixStreamServer(address, Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield
        server.shutdown()


@pytest.fixture
def release(box, tmp_path):
    for owner in ("admin", "stranger"):
        run("minisign", "-G", "-W", "-p", tmp_path / f"{owner}.pub", "-s", tmp_path / owner)
    upgrade.trust(upgrade.key_in(tmp_path / "admin.pub"))

    def make(signer="admin", doctor="true", **fields):
        control = {
            "Package": "sigedge",
            "Version": "99.0",
            "Architecture": run("dpkg", "--print-architecture"),
            "Python": f"{sys.version_info.major}.{sys.version_info.minor}",
            **fields,
        }
        (folder := tmp_path / "tree/opt/sigedge" / control["Version"]).mkdir(parents=True)
        (folder / "doctor").write_text(f"#!/bin/sh\n{doctor}\n")
        (folder / "doctor").chmod(0o755)
        (tmp_path / "tree/DEBIAN").mkdir(mode=0o755)
        (tmp_path / "tree/DEBIAN/control").write_text("".join(f"{k}: {v}\n" for k, v in control.items()))
        run("dpkg-deb", "--nocheck", "--build", tmp_path / "tree", package := tmp_path / "next.deb")
        if signer:
            run("minisign", "-S", "-s", tmp_path / signer, "-m", package)
        return package

    return make


def script(file, body):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(f"#!/bin/sh\n{body}\n")
    file.chmod(0o755)


@pytest.fixture
def system_programs(box, tmp_path, monkeypatch):
    """Stand-ins for those that need root, and a launcher of this code or of a made-up release."""
    script(tmp_path / "bin/systemctl", "true")
    script(tmp_path / "bin/sync", "true")
    script(tmp_path / "bin/setpriv", 'shift 4; exec "$@"')
    script(
        tmp_path / "bin/sigedge",
        f'[ "$SIGEDGE_RELEASE" ] && exec "$SIGEDGE_RELEASE/$1"; exec "{sys.executable}" -m sigedge "$@"',
    )
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=os.pathsep)
