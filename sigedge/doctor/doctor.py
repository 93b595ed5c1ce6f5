"""Look at every part of the device. It repairs nothing, and never begins a case base."""

from collections.abc import Callable, Collection, Iterator
from contextlib import closing
from pathlib import Path

from sigedge.capture.client import CaptureClient
from sigedge.doctor import backups, device, last_report, records, self_test
from sigedge.doctor.finding import Finding, Topic
from sigedge.errors import DamagedError, StorageError
from sigedge.store.database import FILE_NAME, LEDGER, Store


def examine(home: Path, topics: Collection[Topic] = tuple(Topic)) -> Iterator[Finding]:
    """The quickest first. What a whole examination finds is kept for the Status page."""
    findings = []
    for finding in _findings(home, topics):
        findings.append(finding)
        yield finding
    if set(topics) == set(Topic):
        last_report.keep(home, findings)


def _findings(home: Path, topics: Collection[Topic]) -> Iterator[Finding]:
    if Topic.CAMERA in topics:
        yield device.camera(CaptureClient(home))
    if Topic.DISK in topics:
        yield device.disk(home)
    if wanted := [topic for topic in _IN_THE_STORE if topic in topics]:
        yield from _of_the_store(home, wanted)
    if Topic.SELF_TEST in topics:
        yield self_test.run()


def _of_the_store(home: Path, topics: list[Topic]) -> Iterator[Finding]:
    if not (home.is_file() or (home / FILE_NAME).exists() or (home / LEDGER).exists()):
        yield records.not_begun()
        return
    try:
        store = Store(home)
    except StorageError as error:
        yield records.unusable(Topic.DATABASE, error)
        return
    with closing(store):
        for topic in topics:
            try:
                yield _IN_THE_STORE[topic](store)
            except StorageError as error:
                yield records.unusable(topic, error)
            except (TypeError, ValueError) as error:  # a damaged page can put anything in any column
                yield records.unusable(topic, DamagedError(f"reading it gave a {type(error).__name__}"))


_IN_THE_STORE: dict[Topic, Callable[[Store], Finding]] = {
    Topic.CLOCK: device.clock,
    Topic.BACKUP: backups.finding,
    Topic.DATABASE: records.database,
    Topic.AUDIT: records.audit,
}
