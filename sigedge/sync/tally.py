"""What a sync will do, or did."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from sqlite_utils import Database

from sigedge.store import aliases, events, projection, records
from sigedge.store.log import Entry
from sigedge.sync.bundle import Parcel
from sigedge.sync.roll import Roll

_HEADINGS = {
    events.PersonAdded.kind: "people",
    events.SpecimenAdded.kind: "specimens",
    events.PersonEdited.kind: "edits",
    events.PersonRenumbered.kind: "edits",
    events.SpecimenStatusChanged.kind: "edits",
    events.CheckMade.kind: "checks",
}


@dataclass
class Tally:
    # New events under the headings above, "again" for an ID that is taken, "other" and "set_aside".
    incoming: Counter[str] = field(default_factory=Counter)
    erased: set[str] = field(default_factory=set)  # the IDs, of those who were enrolled here
    revoked: list[str] = field(default_factory=list)  # the devices that this one learns are shut out
    outgoing: int = 0  # events
    refused: dict[str, str] = field(default_factory=dict)  # causes, by file name
    waiting: int = 0  # bundles that are closed to this device, or follow changes that it lacks
    merged: int = 0
    suspended: int = 0  # signatories, whose enrolment was given another ID or set aside
    disputed: int = 0  # IDs, from this sync or an earlier one
    _arriving: set[str] = field(default_factory=set, repr=False)  # IDs, which a preview does not store

    @contextmanager
    def counting(self, db: Database, parcels: Iterable[Parcel], roll: Roll) -> Iterator[None]:
        """Around taking them in. They count only if that succeeds."""
        headings, erased = Counter[str](), set[str]()
        for entry, _ in parcels:
            if roll.sets_aside(entry.event.device, entry.event.counter):
                headings["set_aside"] += 1
            else:
                erased |= _erased_by(db, entry)
                headings[self._heading(db, entry, erased)] += 1
        yield
        self.incoming += headings
        self.erased |= erased

    def _heading(self, db: Database, entry: Entry, erased: set[str]) -> str:
        if entry.is_blanked or projection.is_erased(db, entry.event.subject):
            return "other"
        if entry.event.kind == events.PersonAdded.kind:
            person_id = entry.fields()["person_id"]
            is_here = (
                records.find_key(db, person_id) and person_id not in erased and person_id not in self.erased
            )
            if is_here or person_id in self._arriving:
                return "again"
            self._arriving.add(person_id)
        return _HEADINGS.get(entry.event.kind, "other")


def _erased_by(db: Database, entry: Entry) -> set[str]:
    """With those who were enrolled here from the same files."""
    people = {aliases.resolve(db, entry.event.subject)} if entry.is_blanked else set()
    if entry.event.kind == events.PersonErased.kind:
        people.add(aliases.resolve(db, entry.event.subject))
        for specimen in entry.fields().get("specimens", []):
            people |= {
                key for (key,) in db.execute("SELECT person FROM specimens WHERE specimen = ?", [specimen])
            }
    return {records.person(db, key).person_id for key in people if records.exists(db, key)}
