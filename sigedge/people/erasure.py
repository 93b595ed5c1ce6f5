"""What an erasure would take, to show before it is confirmed."""

from dataclasses import dataclass

from sqlite_utils import Database

from sigedge.confirming import Shown, fingerprint
from sigedge.language import N_
from sigedge.store import aliases, erasure, records


@dataclass(frozen=True)
class Footprint:
    """All that is held under one ID."""

    person_id: str
    keys: list[str]  # none where the ID is only on lists, and several where it is disputed
    names: list[str]
    specimens: int
    listings: list[str]  # the subjects that name the ID: seats, places on mandates and checks

    @property
    def shown(self) -> Shown:
        return {
            N_("ID"): self.person_id,
            N_("name"): " / ".join(self.names),
            N_("person with this ID"): fingerprint(self.keys),
            N_("number of specimens"): str(self.specimens),
            N_("number of entries on lists"): str(len(self.listings)),
        }


def footprint(db: Database, person_id: str) -> Footprint:
    """Raises where nothing is held."""
    listings, keys = erasure.listings(db, person_id), records.keys_of(db, person_id)
    if not listings:
        records.key_of(db, person_id)
    names = [name for key in keys if (name := records.person(db, key).name)]
    return Footprint(person_id, keys, names, sum(len(records.specimens(db, key)) for key in keys), listings)


def subjects_of(db: Database, held: Footprint) -> list[str]:
    return [key for person in held.keys for key in aliases.group(db, person)] + held.listings
