"""What an erasure would take, of one ID or of many, to show before it is confirmed."""

import json
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from sqlite_utils import Database

from sigedge.confirming import Shown, fingerprint
from sigedge.errors import InvalidInputError
from sigedge.language import N_, _
from sigedge.store import aliases, clock, erasure, events, learned, records, spellings
from sigedge.text import clean_id

_MOST_DAYS = 36500
# An entry that was made under a doubtful clock counts from the next one that was not.
_LAST_SEEN = """
    SELECT max(iif(clock_in_doubt, coalesce((
        SELECT time FROM events AS later WHERE later.position > events.position AND NOT later.clock_in_doubt
        ORDER BY later.position LIMIT 1
    ), time), time))
    FROM events WHERE subject IN (SELECT value FROM json_each(?))
    AND (+kind IN (?, ?, ?) OR EXISTS (SELECT 1 FROM listings WHERE event = position))
"""
_SIGHTINGS = [events.PersonAdded.kind, events.SpecimenAdded.kind, events.CheckMade.kind]


@dataclass(frozen=True)
class Footprint:
    """All that is held under one ID."""

    person_id: str
    keys: list[str]  # none where the ID is only on lists, and several where it is disputed
    names: list[str]
    specimens: int
    listings: list[str]  # the subjects that name the ID: seats, places on mandates and checks
    subjects: list[str]  # the keys with their aliases, then the listings and the learned pictures
    last_seen: datetime | None  # when they were last enrolled, checked or put on a list

    @property
    def shown(self) -> Shown:
        return {
            N_("ID"): self.person_id,
            N_("name"): " / ".join(self.names),
            N_("person with this ID"): fingerprint(self.keys),
            N_("number of specimens"): str(self.specimens),
            N_("number of entries on lists"): str(len(self.listings)),
        }


@dataclass
class ErasurePlan:
    by_id: dict[str, Footprint] = field(default_factory=dict)
    left_out: dict[str, str] = field(default_factory=dict)  # why, by ID
    remaining: int = 0  # beyond the most that were asked for

    def add(self, held: Footprint, most: int | None) -> None:
        if len(self.by_id) == most:
            self.remaining += 1
        else:
            self.by_id[held.person_id] = held

    def covers(self, now: Footprint) -> bool:
        """Whether the ID has gained nothing since. It may have lost a listing that it shared with another."""
        if not (then := self.by_id.get(now.person_id)):
            return False
        is_seen = now.last_seen and then.last_seen and now.last_seen > then.last_seen
        return not is_seen and set(now.subjects) <= set(then.subjects)

    @property
    def footprints(self) -> list[Footprint]:
        return list(self.by_id.values())

    @property
    def shown(self) -> Shown:
        return {
            N_("number of people"): str(len(self.footprints)),
            N_("name, last visit or record of one of them"): fingerprint(self.footprints),
        }


def footprint(db: Database, person_id: str) -> Footprint:
    """Raises where nothing is held."""
    person_id = spellings.id_meant(db, clean_id(person_id))
    listings, keys = erasure.listings(db, person_id), records.keys_of(db, person_id)
    if not listings:
        records.key_of(db, person_id)
    names = [name for key in keys if (name := records.person(db, key).name)]
    specimens = sum(len(records.specimens(db, key)) for key in keys)
    own = [key for person in keys for key in aliases.group(db, person)]
    subjects = own + listings + learned.pictures_of(db, own)
    [seen] = db.execute(_LAST_SEEN, [json.dumps(subjects), *_SIGHTINGS]).fetchone()
    return Footprint(
        person_id, keys, names, specimens, listings, subjects, seen and datetime.fromisoformat(seen)
    )


def cutoff(db: Database, days: int) -> datetime:
    if not 1 <= days <= _MOST_DAYS:
        raise InvalidInputError(
            _("the number of days is from 1 to %(most)s, not %(days)s", most=_MOST_DAYS, days=days)
        )
    if doubt := clock.doubt(db):
        raise InvalidInputError(
            _("%(doubt)s, so the days cannot be counted: check the clock first", doubt=doubt)
        )
    return clock.now() - timedelta(days=days)


def ids_unseen_since(db: Database, time: datetime) -> list[str]:
    """A quick first cut, by their own entries alone. `Footprint.last_seen` has the last word."""
    query = """
        SELECT person_id FROM people WHERE NOT EXISTS (
            SELECT 1 FROM events WHERE subject = people.key AND time >= ? AND +kind IN (?, ?, ?)
        ) UNION SELECT person_id FROM appointments WHERE person_id NOT IN (SELECT person_id FROM people)
        ORDER BY person_id
    """
    return [each for (each,) in db.execute(query, [time.isoformat(timespec="seconds"), *_SIGHTINGS])]


def why_kept(db: Database, person_id: str) -> str | None:
    """Why somebody who has not been seen is expected all the same."""
    if records.is_guarded(db, person_id):
        return N_("they are on a mandate: to erase them anyway, use their ID")
    today = clock.now().astimezone().date().isoformat()
    query = "SELECT 1 FROM appointments WHERE person_id = ? AND start >= ?"
    if any(db.execute(query, [each, today]).fetchone() for each in spellings.spellings_of(db, person_id)):
        return N_("they are listed for a sitting that is still to come")
    return None
