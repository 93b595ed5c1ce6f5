"""The shell scripts that choose the displays, and that must not leave a Pi without its camera."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).parents[2]


def run(*command, **settings):
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | settings)


@pytest.mark.parametrize(
    ("modes", "chosen", "lines"),
    [
        ({"HDMI-A-1": "1920x1080i", "HDMI-A-2": None, "Writeback-1": ""}, None, ["HDMI-A-1 normal"]),
        ({"DSI-1": "720x1280"}, "auto", ["DSI-1 90"]),
        ({"DSI-1": "720x1280"}, "normal", ["DSI-1 normal"]),
        ({"HDMI-A-1": "1024x600", "DSI-1": "720x1280"}, "270", ["DSI-1 270", "HDMI-A-1 normal"]),
        ({"DSI-1": ""}, "90; exec sh", ["DSI-1 normal"]),
        ({}, "90", []),
    ],
)
def test_a_portrait_display_is_turned_unless_the_admin_chose_otherwise(tmp_path, modes, chosen, lines):
    for name, mode in modes.items():
        (port := tmp_path / f"card1-{name}").mkdir()
        (port / "status").write_text("disconnected\n" if mode is None else "connected\n")
        (port / "modes").write_text(f"{mode}\n640x480\n" if mode else "")
    if chosen:
        (tmp_path / "rotation").write_text(chosen)
    done = run(REPOSITORY / "firmware/kiosk/displays", tmp_path, tmp_path / "rotation")
    assert (done.returncode, done.stdout.splitlines()) == (0, lines)


@pytest.fixture
def pi(tmp_path, monkeypatch):
    """Raspberry Pi OS Lite, as dpkg describes it. apt only notes what it is asked."""
    (programs := tmp_path / "bin").mkdir()
    for name, line in {
        "dpkg": "echo arm64",
        "dpkg-query": 'case "$*" in *raspi-firmware) printf installed ;; *) exit 1 ;; esac',
        "apt-get": f'echo "$*" >>{tmp_path}/apt.log',
        "apt-cache": "true",
        "sync": "true",
        "python3": f'exec {sys.executable} "$@"',
    }.items():
        (programs / name).write_text(f"#!/bin/sh\n{line}\n")
        (programs / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(programs), prepend=os.pathsep)
    return tmp_path / "apt.log"


@pytest.fixture
def bundle(tmp_path):
    (folder := tmp_path / "MY STICK").mkdir()
    shutil.copy(REPOSITORY / "scripts/install", folder)
    suite = run("sed", "-n", "s/^VERSION_CODENAME=//p", "/etc/os-release").stdout.strip()
    (folder / "built-for").write_text(f"{suite} arm64\n")
    (folder / "Packages").write_text("Package: sigedge\n")
    (folder / "SHA256SUMS").write_text(run("env", "-C", folder, "sha256sum", "Packages").stdout)
    return folder


def test_the_installer_stops_before_any_change_on_a_pi_without_picamera2(pi, bundle):
    done = run("bash", bundle / "install")
    assert done.returncode == 1
    assert "apt install --no-install-recommends python3-picamera2" in done.stderr
    assert not pi.exists()


def test_the_installer_refuses_a_damaged_copy(pi, bundle):
    (bundle / "Packages").write_text("Package: sig")
    assert "damaged" in run("bash", bundle / "install", "--no-pi-camera").stderr
    assert not pi.exists()


def test_setup_stops_early_on_a_pi_without_picamera2(pi, tmp_path):
    done = run(REPOSITORY / "scripts/setup", SIGEDGE_VENV=str(tmp_path / "venv"))
    assert (done.returncode, "python3-picamera2" in done.stderr) == (1, True)
    assert not (tmp_path / "venv").exists()
