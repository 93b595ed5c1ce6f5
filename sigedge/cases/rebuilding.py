"""Images are the truth. Measure them again when the extractor changes, and as other devices send them."""

from contextlib import suppress

from sqlite_utils import Database

from sigedge.cases import index, retaining
from sigedge.errors import InvalidInputError, NoSignatureError, UnreadableImageError
from sigedge.features import extraction
from sigedge.features.extraction import Features
from sigedge.features.query import Query
from sigedge.files import locked
from sigedge.imaging.ink import read_ink
from sigedge.progress import Progress
from sigedge.results import Status
from sigedge.store import aliases, cache, records
from sigedge.store.changes import Changes
from sigedge.store.database import Store
from sigedge.store.locks import SYNC_LOCK

_BATCH = 20  # people to a transaction, which checks have to wait for


def put_off(db: Database, key: str) -> None:
    """Note that a person's specimens have changed. Until `catch_up`, their cases stay as they were."""
    person, *others = aliases.group(db, key)
    db.conn.executemany("UPDATE cases SET person = ? WHERE person = ?", [(person, other) for other in others])
    if records.exists(db, person):
        db.execute("INSERT OR IGNORE INTO unmeasured VALUES (?)", [person])
    else:
        db.execute("DELETE FROM cases WHERE person = ?", [person])


def catch_up(store: Store, progress: Progress) -> None:
    people = _waiting(store)
    measured: dict[str, dict[str, Features]] = {}
    for person in progress(people, "Measuring specimens") if people else ():
        measured[person] = _features(store, person)
        if len(measured) == _BATCH or person == people[-1]:
            with store.writing() as db:
                for key, known in measured.items():
                    db.execute("DELETE FROM unmeasured WHERE person = ?", [key])
                    if records.exists(db, key):
                        retaining.withdraw_surplus(Changes(db, "learning"), key)
                        index.revise(db, key, known)
            measured.clear()


def measure_damaged(store: Store) -> None:
    for person in cache.damaged(store):
        with store.writing() as db:
            cache.drop(db, person)
            if records.exists(db, person):
                index.revise(db, person, {})


def finish_if_interrupted(store: Store, progress: Progress) -> None:
    if _waiting(store):
        with locked(store.home / SYNC_LOCK, wait=False) as no_sync_is_running:
            if no_sync_is_running:
                catch_up(store, progress)


def _waiting(store: Store) -> list[str]:
    with store.reading() as db:
        return [person for (person,) in db.execute("SELECT person FROM unmeasured")]


def _features(store: Store, person: str) -> dict[str, Features]:
    with store.reading() as db:
        known = index.features_of(index.cases_of(db, person))
        wanted = [each.key for each in records.specimens(db, person) if each.status != Status.RETIRED]
    for key in set(wanted) - set(known):
        # Erased in the meantime, or taken by another version and not by this one.
        with suppress(InvalidInputError, NoSignatureError, UnreadableImageError):
            with store.reading() as db:
                file = records.image(db, key)
            known[key] = Query(read_ink(file)).as_specimen()
    return known


def ensure_current_features(store: Store, progress: Progress) -> None:
    """Programs on the old version keep working meanwhile, and an interrupted rebuild resumes."""
    with store.reading() as db:
        statistics = cache.statistics(db)
        if statistics and statistics.version == extraction.VERSION:
            return
        stale = cache.people_without_cases(db, extraction.VERSION)
    for person in progress(stale, "Measuring the specimens again") if stale else ():
        with store.writing() as db:
            index.build_cases(db, person, {})
    with store.writing() as db:
        for person in cache.people_without_cases(db, extraction.VERSION):  # changed in the meantime
            index.build_cases(db, person, {})
        cache.keep_only(db, extraction.VERSION)
        index.learn_fences(db)
