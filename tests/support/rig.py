"""Daemons for tests to talk to, and paper to put under them."""

import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from functools import cache

from sigedge.capture import daemon
from sigedge.capture.acquisition import Acquisition
from sigedge.capture.client import CaptureClient
from sigedge.capture.status import CaptureState
from sigedge.synthetic import Writer
from sigedge_web.demo.paper import photograph

PATIENCE = 60  # seconds; only a failing test waits this long


@cache
def slip(writer, number=0, placing=0):
    return photograph(Writer(writer).sign(number), placing)


def until(condition, patience=PATIENCE, pause=0.02):
    deadline = time.monotonic() + patience
    while not (outcome := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(pause)
    return outcome


def reach(client, state):
    until(lambda: client.watch().state == state)


def reach_fault(client, words):
    until(lambda: words in (client.watch().fault or ""))


def settle(client):
    """Watch a camera until its view is still, and return what the daemon makes of it."""
    return until(
        lambda: (state := client.watch().state) not in (CaptureState.MOVING, CaptureState.FAULT) and state
    )


@contextmanager
def running(home, open_source):
    """A daemon in a thread, and its client."""
    stop, client = threading.Event(), CaptureClient(home)
    thread = threading.Thread(target=daemon.serve, args=[home, Acquisition(open_source, 0.03), stop])
    thread.start()
    try:
        until(lambda: "not running" not in (client.watch().fault or ""))
        yield client
    finally:
        stop.set()
        thread.join()


@contextmanager
def command(*arguments, **options):
    """`sigedge` as a process of its own."""
    line = [sys.executable, "-m", "sigedge", *map(str, arguments)]
    with subprocess.Popen(
        line, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options
    ) as process:
        try:
            yield process
        finally:
            process.terminate()
