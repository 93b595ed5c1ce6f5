import socket
import threading
import time

import pytest

from sigedge import watchdog
from support.rig import command


@pytest.fixture
def systemd(tmp_path_factory, monkeypatch):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as listener:
        listener.bind(address := str(tmp_path_factory.mktemp("systemd") / "notify"))
        listener.settimeout(60)
        monkeypatch.setenv("NOTIFY_SOCKET", address)
        monkeypatch.setenv("WATCHDOG_USEC", "80000")
        yield listener


@pytest.fixture
def answers_once():
    turns = threading.Semaphore(1)
    yield turns.acquire
    turns.release()


def stays_silent(systemd):
    systemd.settimeout(0.2)
    with pytest.raises(TimeoutError):
        systemd.recv(100)
    return True


@pytest.mark.parametrize("arguments", [["serve", "--port=0"], ["capture", "--source=usb:/nowhere"]])
def test_a_service_reports_that_it_is_ready_and_then_alive(systemd, home, arguments):
    with command("--home", home, *arguments):
        assert [systemd.recv(100), systemd.recv(100)] == [b"READY=1", b"WATCHDOG=1"]


def test_a_service_that_cannot_answer_is_never_ready(systemd):
    def refused():
        raise ConnectionRefusedError

    with watchdog.watching(refused):
        assert stays_silent(systemd)


@pytest.mark.parametrize(("load", "busy_seconds"), [(0, 60), (1, 0)], ids=["deadlocked", "spinning"])
def test_a_stuck_service_is_not_fed(systemd, answers_once, monkeypatch, load, busy_seconds):
    monkeypatch.setattr(time, "process_time", lambda: load * time.monotonic())
    with watchdog.watching(answers_once, busy_seconds=busy_seconds):
        assert systemd.recv(100) == b"READY=1"
        assert stays_silent(systemd)


def test_a_service_that_is_hard_at_work_is_spared(systemd, answers_once, monkeypatch):
    monkeypatch.setattr(time, "process_time", time.monotonic)
    with watchdog.watching(answers_once, busy_seconds=60):
        assert [systemd.recv(100), systemd.recv(100)] == [b"READY=1", b"WATCHDOG=1"]
