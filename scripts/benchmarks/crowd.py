"""Case bases of very many synthetic people, three specimens each."""

import hashlib
import multiprocessing
import shutil
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import cv2
import numpy as np

import sigedge
from sigedge.cases import index
from sigedge.features.extraction import Features
from sigedge.features.query import Query
from sigedge.imaging.ink import find_ink
from sigedge.store import records
from sigedge.store.changes import Changes
from sigedge.store.database import Store
from sigedge.synthetic import Writer

SPECIMENS = 3
FIRST_SEED = 10**6
_BATCH = 100
_DISTINCT = 1_000


def crowd_of(size: int, folder: Path) -> Path:
    """The home of a crowd inside `folder`. It is kept, and grows from the largest smaller one there."""
    home = folder / str(size)
    smaller = [int(other.name) for other in folder.glob("[0-9]*") if int(other.name) < size]
    if smaller and not home.exists():
        shutil.copytree(folder / str(max(smaller)), home)
    while seeds := _missing(size, home):
        with multiprocessing.Pool() as pool:
            pool.map(partial(_add, home), [seeds[at : at + _BATCH] for at in range(0, len(seeds), _BATCH)], 1)
    return home


def repeating_crowd_of(size: int, folder: Path) -> Path:
    """For timing alone. Past a thousand, the same signatures come again under new IDs."""
    source, home = crowd_of(min(size, _DISTINCT), folder), folder / f"repeating-{size}"
    if size <= _DISTINCT:
        return source
    if not home.exists():
        shutil.copytree(source, home)
    with closing(Store(home)) as store:
        pad(store, size)
    return home


def pad(store: Store, size: int) -> None:
    """For timing alone. The synthetic people come again, with outlines unlike those of other rounds."""
    with store.reading() as db:
        query = "SELECT key FROM people WHERE person_id NOT GLOB '*[^0-9]*' ORDER BY rowid"
        people, missing = [key for (key,) in db.execute(query)], size - records.head_count(db)
    if missing <= 0:
        return
    for start in range(0, missing, _BATCH):
        with store.writing() as db:
            for number in range(start, min(start + _BATCH, missing)):
                rounds, place = divmod(number, len(people))
                _repeat(Changes(db, "benchmark"), people[place], str(2 * FIRST_SEED + number), rounds + 1)
    with store.writing() as db:
        index.learn_fences(db)


def _repeat(changes: Changes, original: str, person_id: str, shift: int) -> None:
    [case], person = index.cases_of(changes.db, original), changes.add_person(person_id, None)
    files = [records.image(changes.db, key) for key in case.keys]
    keys = [
        changes.add_specimen(person, sigedge.Status.ACTIVE, hashlib.sha256(file).hexdigest(), file)
        for file in files
    ]
    specimens = case.specimens.copy()
    specimens["outline"] = np.roll(specimens["outline"], shift, axis=1)
    index.store_cases(changes.db, person, [replace(case, keys=keys, specimens=specimens)])


def _missing(size: int, home: Path) -> range:
    with sigedge.CaseBase(home) as base:
        taken = [int(person.person_id) for person in base.people() if person.person_id.isdecimal()]
    start = max(taken, default=FIRST_SEED) + 1
    return range(start, start + size - len(taken))


def _add(home: Path, seeds: range) -> None:
    """Straight into the store, many at a time, which takes half as long as `enrol`."""
    people: dict[int, list[tuple[bytes, Features]]] = {}
    for seed in seeds:
        pictures = map(Writer(seed).sign, range(SPECIMENS))
        with suppress(sigedge.NoSignatureError):
            people[seed] = [
                (cv2.imencode(".png", p)[1].tobytes(), Query(find_ink(p)).as_specimen()) for p in pictures
            ]
    with closing(Store(home)) as store, store.writing() as db:
        changes = Changes(db, "benchmark")
        for seed, specimens in people.items():
            person, known = changes.add_person(str(seed), None), {}
            for file, features in specimens:
                digest = hashlib.sha256(file).hexdigest()
                known[changes.add_specimen(person, sigedge.Status.ACTIVE, digest, file)] = features
            index.revise(db, person, known)
