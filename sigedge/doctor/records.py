"""The findings that read the whole case base: the database, and the audit trail in it."""

import itertools
from collections.abc import Iterable

from sigedge.audit import chain
from sigedge.doctor import device, integrity
from sigedge.doctor.finding import Finding, Level, Topic, size
from sigedge.errors import DamagedError, DiskFullError, StorageError
from sigedge.language import N_
from sigedge.store import records
from sigedge.store.database import Store

MOST_DETAILS = 20
_GO_BACK = N_("Go back to the local backup, on the Status page or with 'sigedge recover'.")


def database(store: Store) -> Finding:
    if details := _first(integrity.faults(store)):
        return Finding(Topic.DATABASE, Level.FAULT, N_("The case base is damaged."), _GO_BACK, details)
    with store.reading() as db:
        people = records.head_count(db)
    summary = N_("Every page is sound. People: %(people)s. Size: %(size)s.")
    values = {"people": f"{people:,}", "size": size(device.case_base_bytes(store.home))}
    return Finding(Topic.DATABASE, Level.OK, summary, values=values)


def audit(store: Store) -> Finding:
    if details := _first(chain.faults(store)):
        advice = N_(
            "Tell whoever answers for these records, and keep a backup of them as evidence. "
            "Then go back to a backup from before the change."
        )
        summary = N_("The records are not as sigedge wrote them.")
        return Finding(Topic.AUDIT, Level.FAULT, summary, advice, details)
    with store.reading() as db:
        [entries] = db.execute("SELECT coalesce(sum(counter), 0) FROM chains").fetchone()
    summary = N_("The chain verifies. Entries: %(entries)s.")
    return Finding(Topic.AUDIT, Level.OK, summary, values={"entries": f"{entries:,}"})


def unusable(topic: Topic, error: StorageError) -> Finding:
    if isinstance(error, DamagedError):
        summary, advice = N_("The case base is damaged, or has gone."), _GO_BACK
    elif isinstance(error, DiskFullError):
        summary, advice = N_("The case base cannot be read on a full disk."), N_("Make room on the disk.")
    else:
        summary, advice = N_("The case base cannot be used."), N_("Put the cause right, and try again.")
    return Finding(topic, Level.FAULT, summary, advice, (str(error),))


def not_begun() -> Finding:
    advice = N_("Enrol somebody, or check that --home names the right folder.")
    return Finding(Topic.DATABASE, Level.WARNING, N_("There is no case base here yet."), advice)


def _first(faults: Iterable[str]) -> tuple[str, ...]:
    found = list(itertools.islice(faults, MOST_DETAILS + 1))
    return (*found[:MOST_DETAILS], "and more") if len(found) > MOST_DETAILS else tuple(found)
