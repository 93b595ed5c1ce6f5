"""Start a sync at the kiosk: from a page or, where the setting asks for it, as the fleet's stick goes in."""

import logging
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from flask import Flask

from sigedge.confirming import Shown
from sigedge.errors import InvalidInputError, SigedgeError
from sigedge.language import _
from sigedge.roles import Role, Staff
from sigedge.sync import service
from sigedge.sync.incoming import SyncReport
from sigedge.tasks import Task
from sigedge_web.state import KioskState, kiosk

_EVERY_SECONDS = 2
_BY = Staff("kiosk", Role.OPERATOR)


class StickWatcher:
    def __init__(self, state: KioskState) -> None:
        self._state, self._seen = state, set[Path]()

    def look(self) -> None:
        """A stick that stays in is synced once. One that comes during other work waits its turn."""
        state, plugged_in = self._state, set(self._state.sticks())
        self._seen &= plugged_in
        if state.synced_stick not in plugged_in:
            state.synced_stick = None
        for stick in sorted(plugged_in - self._seen):
            if state.syncer.task and state.syncer.task.is_running:
                return
            self._seen.add(stick)
            if service.syncs_unasked(state.base, stick):
                start_sync(state, _BY, stick)


def named_stick(name: str | None) -> Path:
    for stick in kiosk().sticks():
        if stick.name == name:
            return stick
    raise InvalidInputError(_("That stick is not plugged in."))


def sync_in_hand() -> Task[SyncReport] | None:
    """The latest, while its stick is still in."""
    state = kiosk()
    is_in = state.synced_stick is not None and state.synced_stick in state.sticks()
    return task if is_in and (task := state.syncer.task) and task.name == "sync" else None


def start_sync(state: KioskState, by: Staff, stick: Path, shown: Shown | None = None) -> None:
    state.syncer.start(
        "sync", state.base, lambda base, progress: service.sync(base, by, stick, progress, shown)
    )
    state.synced_stick = stick


@contextmanager
def watching(app: Flask) -> Iterator[None]:
    stop, watcher = threading.Event(), StickWatcher(app.extensions["sigedge"])

    def watch() -> None:
        while not stop.wait(_EVERY_SECONDS):
            try:
                watcher.look()
            except (SigedgeError, OSError, sqlite3.Error) as error:
                logging.getLogger(__name__).error("a stick was not synced: %s", error)

    thread = threading.Thread(target=watch)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()
