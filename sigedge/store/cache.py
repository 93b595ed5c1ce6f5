"""The feature cache. The store keeps these bytes under an extractor's version, and never looks inside."""

import json
import zlib
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from sqlite_utils import Database

from sigedge.store.database import Readable

_GRADED = "cases CROSS JOIN outlines ON case_number = number WHERE cases.version = ? AND traits NOTNULL"


class StoredCase(NamedTuple):
    features: bytes
    outlines: bytes
    traits: bytes | None  # what its grade is worked out from; a held case has none


class Statistics(NamedTuple):
    version: str  # of the extractor in use
    learned_at_case: int
    fences: bytes | None


def statistics(db: Database) -> Statistics | None:
    row = db.execute("SELECT version, learned_at_case, fences FROM feature_statistics").fetchone()
    return Statistics(*row) if row else None


def set_statistics(db: Database, learned: Statistics) -> None:
    db.execute("DELETE FROM feature_statistics")
    db.table("feature_statistics").insert(learned._asdict())


def cases_of(db: Database, person: str, version: str) -> list[bytes]:
    rows = db.execute("SELECT features FROM cases WHERE person = ? AND version = ?", [person, version])
    return [features for (features,) in rows]


def is_unmeasured(db: Database, person: str) -> bool:
    return db.execute("SELECT 1 FROM unmeasured WHERE person = ?", [person]).fetchone() is not None


def lacks_somebody(db: Database) -> bool:
    """Whether people have arrived whom a search cannot find yet."""
    query = "SELECT 1 FROM unmeasured WHERE NOT EXISTS (SELECT 1 FROM cases WHERE person = unmeasured.person)"
    return db.execute(query).fetchone() is not None


def case(db: Database, number: int) -> tuple[str, bytes]:
    """Whose case it is, and its features."""
    person, features = db.execute("SELECT person, features FROM cases WHERE number = ?", [number]).fetchone()
    return person, features


def replace_cases(db: Database, person: str, version: str, cases: list[StoredCase]) -> None:
    """Those of other versions stay: see `drop_other_versions`."""
    db.execute("DELETE FROM cases WHERE person = ? AND version = ?", [person, version])
    for features, outlines, traits in cases:
        query = "INSERT INTO cases (person, version, features) VALUES (?, ?, ?)"
        number = db.execute(query, [person, version, features]).lastrowid
        row = [number, version, outlines, _checksum(features, outlines, traits), traits]
        db.execute("INSERT INTO outlines VALUES (?, ?, ?, ?, ?)", row)


def traits_of(db: Database, person: str, version: str) -> bytes | None:
    row = db.execute(
        f"SELECT CAST(traits AS BLOB) FROM {_GRADED} AND person = ?", [version, person]
    ).fetchone()
    return row[0] if row else None


def traits_by_id(db: Database, ids: Iterable[str], version: str) -> dict[str, bytes]:
    query = f"""
        SELECT person_id, CAST(traits AS BLOB) FROM people CROSS JOIN {_GRADED}
        AND person = key AND person_id IN (SELECT value FROM json_each(?))
    """
    return dict(db.execute(query, [version, json.dumps(list(ids))]))


def damaged(store: Readable) -> set[str]:
    """Whose cases are not as they were stored. It reads them all, a few at a time."""
    query = """
        SELECT number, person, checksum, CAST(features AS BLOB), CAST(vectors AS BLOB), CAST(traits AS BLOB)
        FROM cases CROSS JOIN outlines ON case_number = number
        WHERE number > ? AND checksum NOTNULL ORDER BY number LIMIT 200
    """
    people: set[str] = set()
    reached = 0
    while True:
        with store.reading() as db:
            rows = db.execute(query, [reached]).fetchall()
        people |= {person for _, person, checksum, *stored in rows if checksum != _checksum(*stored)}
        if not rows or rows[-1][0] <= reached:
            return people
        reached = rows[-1][0]


def drop(db: Database, person: str) -> None:
    db.execute("DELETE FROM cases WHERE person = ?", [person])


def _checksum(features: bytes, outlines: bytes, traits: bytes | None) -> int:
    return zlib.crc32(outlines + (traits or b""), zlib.crc32(features))


def drop_other_versions(db: Database, version: str, person: str) -> None:
    db.execute("DELETE FROM cases WHERE person = ? AND version != ?", [person, version])


def people_without_cases(db: Database, version: str) -> list[str]:
    query = "SELECT key FROM people WHERE NOT EXISTS (SELECT 1 FROM cases WHERE person = key AND version = ?)"
    return [key for (key,) in db.execute(query, [version])]


def keep_only(db: Database, version: str) -> None:
    db.execute(
        "DELETE FROM cases WHERE number IN (SELECT case_number FROM outlines WHERE version != ?)", [version]
    )


def newest(db: Database) -> tuple[int, int]:
    """The number of the last case added, and the position of the last one dropped."""
    query = "SELECT (SELECT max(case_number) FROM outlines), (SELECT max(position) FROM dropped_cases)"
    added, dropped = db.execute(query).fetchone()
    return added or 0, dropped or 0


def outlines_after(db: Database, version: str, number: int) -> Iterator[list[tuple[int, bytes]]]:
    """Case numbers and their outlines, some thousands at a time."""
    query = "SELECT case_number, vectors FROM outlines WHERE case_number > ? AND version = ?"
    rows = db.execute(query, [number, version])
    while batch := rows.fetchmany(4096):
        yield batch


def dropped_after(db: Database, position: int) -> list[int]:
    rows = db.execute("SELECT case_number FROM dropped_cases WHERE position > ?", [position])
    return [number for (number,) in rows]


def spread_of_outlines(db: Database, version: str, most: int) -> list[bytes]:
    """Outlines of cases from evenly across the case base, in a time that does not grow with it."""
    last = newest(db)[0]
    query = "SELECT case_number, vectors FROM outlines WHERE case_number > ? AND version = ? LIMIT 1"
    starts = {last * step // most for step in range(most)}
    return list(dict(row for start in starts for row in db.execute(query, [start, version])).values())
