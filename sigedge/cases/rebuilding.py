"""Images are the truth. Measure them again when the extractor changes, and as other devices send them."""

from collections import deque
from collections.abc import Generator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from itertools import islice

from sqlite_utils import Database

from sigedge.cases import index, retaining, workers
from sigedge.errors import InvalidInputError, UnreadableImageError
from sigedge.features import extraction
from sigedge.features.extraction import Features
from sigedge.files import locked
from sigedge.language import N_
from sigedge.progress import Progress
from sigedge.results import Status
from sigedge.store import aliases, cache, records
from sigedge.store.changes import Changes
from sigedge.store.database import Store
from sigedge.store.locks import SYNC_LOCK

MANY = 300  # people, who are worth starting workers for, and too many to keep a stick waiting
_BATCH = 20  # people to a transaction, which checks have to wait for


def put_off(db: Database, key: str) -> None:
    """Note that a person's specimens have changed. Until `catch_up`, a search finds them as they were."""
    person, *others = aliases.group(db, key)
    db.conn.executemany("UPDATE cases SET person = ? WHERE person = ?", [(person, other) for other in others])
    if records.exists(db, person):
        db.execute("INSERT OR IGNORE INTO unmeasured VALUES (?)", [person])
    else:
        db.execute("DELETE FROM cases WHERE person = ?", [person])


def catch_up(store: Store, progress: Progress, *, giving_way: bool = False) -> None:
    """If `giving_way`, the caller does not hold the lock of syncs, and this stops once another does."""
    if not (people := _waiting(store)) or (giving_way and _is_syncing(store)):
        return
    measured: dict[str, dict[str, Features]] = {}
    with closing(_features_of_each(store, people)) as each:
        for person in progress(people, N_("Measuring specimens")):
            measured[person] = next(each)
            if len(measured) == _BATCH or person == people[-1]:
                if giving_way and _is_syncing(store):
                    return
                _store(store, measured)
                measured.clear()


def backlog(store: Store) -> int:
    """How many people are yet to be measured."""
    with store.reading() as db:
        return int(db.table("unmeasured").count)


def _is_syncing(store: Store) -> bool:
    with locked(store.home / SYNC_LOCK, wait=False) as no_sync_is_running:
        return not no_sync_is_running


def _store(store: Store, measured: dict[str, dict[str, Features]]) -> None:
    with store.writing() as db:
        for person, known in measured.items():
            db.execute("DELETE FROM unmeasured WHERE person = ?", [person])
            if records.exists(db, person):
                retaining.withdraw_surplus(Changes(db, "learning"), person)
                index.revise(db, person, known)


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


def _features_of_each(store: Store, people: list[str]) -> Generator[dict[str, Features], None, None]:
    """In order. Workers keep a batch ahead, so that they go on while the last is stored."""
    if len(people) < MANY:
        yield from (_features(store, person, workers.measure_here) for person in people)
        return
    with workers.started() as measure, ThreadPoolExecutor(workers.COUNT) as threads:
        begun = (threads.submit(_features, store, person, measure) for person in people)
        ahead = deque(islice(begun, _BATCH))
        while ahead:
            ahead.extend(islice(begun, 1))
            yield ahead.popleft().result()


def _features(store: Store, person: str, measure: workers.Measure) -> dict[str, Features]:
    with store.reading() as db:
        known = index.features_of(index.stored_cases_of(db, person))
        wanted = [each.key for each in records.specimens(db, person) if each.status != Status.RETIRED]
    for key in set(wanted) - set(known):
        with suppress(InvalidInputError, UnreadableImageError):  # erased in the meantime, or damaged
            with store.reading() as db:
                file = records.image(db, key)
            if (features := measure(file)) is not None:
                known[key] = features
    return known


def ensure_current_features(store: Store, progress: Progress) -> None:
    """Programs on the old version keep working meanwhile, and an interrupted rebuild resumes."""
    with store.reading() as db:
        statistics = cache.statistics(db)
        if statistics and statistics.version == extraction.VERSION:
            return
        stale = cache.people_without_cases(db, extraction.VERSION)
    for person in progress(stale, N_("Measuring the specimens again")) if stale else ():
        with store.writing() as db:
            index.build_cases(db, person, {})
    with store.writing() as db:
        for person in cache.people_without_cases(db, extraction.VERSION):  # changed in the meantime
            index.build_cases(db, person, {})
        cache.keep_only(db, extraction.VERSION)
        index.learn_fences(db)
