"""A damaged picture travels as a gap, which any device that holds a good copy fills.

Each sync logs the pictures that its device wants, and the others put those events on the stick again.
"""

import json
from collections import defaultdict
from collections.abc import Iterable

from sqlite_utils import Database

from sigedge.store import mending, records
from sigedge.sync.wording import named

Places = dict[str, list[int]]  # counters, by chain

_MOST_WANTED = 500  # in one request, which the log keeps for ever
_WANTED = "FROM wanted_pictures CROSS JOIN events ON position = event"


def damaged_among(db: Database, chain: str, counters: range) -> list[int]:
    """The positions of those events whose pictures are not as they were signed."""
    query = """
        SELECT position FROM events CROSS JOIN personal ON event = position
        WHERE device = ? AND counter BETWEEN ? AND ? AND instr(content, '"file":')
    """
    found = db.execute(query, [chain, counters[0], counters[-1]]).fetchall()
    return [position for (position,) in found if mending.is_damaged(db, position)]


def wanted(db: Database) -> dict[tuple[str, int], int]:
    """By this device: the position of each event, by its chain and counter."""
    found = db.execute(f"SELECT device, counter, position {_WANTED} ORDER BY position DESC")
    return {(chain, counter): position for chain, counter, position in found}


def request(db: Database) -> Places:
    places = defaultdict(list)
    for chain, counter in list(wanted(db))[:_MOST_WANTED]:
        places[chain].append(counter)
    return dict(places)


def to_supply(db: Database, members: Iterable[str]) -> set[tuple[str, int]]:
    """What these devices have asked for, and this one has."""
    query = "SELECT wants FROM holdings WHERE subject IN (SELECT value FROM json_each(?))"
    asked = {
        (chain, counter)
        for (wants,) in db.execute(query, [json.dumps(list(members))])
        for chain, counters in json.loads(wants).items()
        for counter in counters
    }
    query = "SELECT 1 FROM events CROSS JOIN files ON event = position WHERE device = ? AND counter = ?"
    return {place for place in asked - wanted(db).keys() if db.execute(query, place).fetchone()}


def owners(db: Database) -> list[str]:
    """Whose pictures this device still lacks, less the specimens that staff have retired."""
    found = set()
    for position, subject in db.execute(f"SELECT position, subject {_WANTED}").fetchall():
        if records.exists(db, key := mending.owner(db, subject)) and not mending.is_retired(db, position):
            person = records.person(db, key)
            found.add(named(person.person_id, person.name))
        elif db.execute("SELECT 1 FROM layouts WHERE event = ?", [position]).fetchone():
            found.add(subject)
    return sorted(found)
