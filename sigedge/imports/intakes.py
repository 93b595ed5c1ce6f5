"""An intake is one import of cards. All that it added can be taken back, at any time."""

from dataclasses import dataclass
from datetime import datetime

from sqlite_utils import Database

from sigedge.cases import erasing
from sigedge.confirming import Shown
from sigedge.errors import InvalidInputError
from sigedge.language import N_, _, ngettext
from sigedge.people import specimens
from sigedge.results import Origin, Status
from sigedge.store import aliases, erasure, events, log, records, spellings
from sigedge.store.changes import Changes

SHORT_KEY = 8  # characters
_OF_AN_INTAKE = {each.kind for each in (events.PersonAdded, events.SpecimenAdded, events.ConsentRecorded)}


@dataclass(frozen=True)
class CardIntake:
    key: str
    layout: str
    made_by: str
    time: datetime
    people: int  # who have specimens from it that are not retired
    specimens: int
    is_undone: bool

    @property
    def short_key(self) -> str:
        return self.key[:SHORT_KEY]

    @property
    def words(self) -> str:
        added = ngettext("%(num)d specimen", "%(num)d specimens", self.specimens)
        return (
            _("undone")
            if self.is_undone
            else _("%(added)s of %(people)s", added=added, people=_people(self.people))
        )

    @property
    def shown(self) -> Shown:
        return {N_("number of people"): str(self.people), N_("number of specimens"): str(self.specimens)}


@dataclass
class Undoing:
    removed: int = 0  # people, of whom nothing is left
    retired: int = 0  # people who stay, with the intake's specimens retired
    disputed: int = 0  # people who were left as they are

    @property
    def words(self) -> str:
        said = {
            N_("Removed %(people)s."): self.removed,
            N_("Stopped using the specimens that it gave to %(people)s."): self.retired,
            N_(
                "Left %(people)s whose ID is disputed. An admin must decide that first, and then undo it "
                "again."
            ): self.disputed,
        }
        return " ".join(_(words, people=_people(count)) for words, count in said.items() if count)


def _people(count: int) -> str:
    return ngettext("%(num)d person", "%(num)d people", count)


def every(db: Database) -> list[CardIntake]:
    """The latest first. One that added nothing is not listed."""
    query = """
        SELECT key, layout, actor, intakes.time, count(DISTINCT person), count(person), undone FROM intakes
        LEFT JOIN specimens ON intake = key AND status != 'retired'
        GROUP BY key HAVING undone OR count(person) ORDER BY intakes.event DESC
    """
    return [
        CardIntake(
            key, layout, actor, datetime.fromisoformat(time), people, added, bool(undone) and not added
        )
        for key, layout, actor, time, people, added, undone in db.execute(query)
    ]


def find(db: Database, key: str) -> CardIntake:
    """By its key, or the start of that."""
    found = [each for each in every(db) if len(key) >= SHORT_KEY and each.key.startswith(key)]
    if len(found) != 1:
        raise InvalidInputError(_("There is no import of cards called %(key)s.", key=key))
    return found[0]


def people_of(db: Database, key: str) -> list[str]:
    query = "SELECT DISTINCT person FROM specimens WHERE intake = ? AND status != 'retired'"
    return [person for (person,) in db.execute(query, [key])]


def undone_digests(db: Database, person_id: str) -> set[str]:
    query = """
        SELECT digest FROM specimens CROSS JOIN intakes ON key = intake
        WHERE person = ? AND undone AND status = 'retired'
    """
    return {digest for (digest,) in db.execute(query, [records.find_key(db, person_id)])}


def take_back(changes: Changes, key: str, people: list[str], outcome: Undoing) -> None:
    """Removing somebody takes them off every list, on every device. So only those go whom none can name."""
    db, leaving = changes.db, []
    synced = "SELECT 1 FROM events WHERE kind = ? AND position > (SELECT event FROM intakes WHERE key = ?)"
    is_local = db.execute(synced, [events.SyncMade.kind, key]).fetchone() is None
    query = "SELECT specimen FROM specimens WHERE person = ? AND intake = ?"
    for person in (each for each in people if records.exists(db, each)):
        own, found = {each for (each,) in db.execute(query, [person, key])}, records.person(db, person)
        others = [each for each in records.specimens(db, person) if each.key not in own]
        if found.disputed:
            outcome.disputed += 1
        elif is_local and not others and _is_untouched(db, person, found.person_id):
            leaving.append(person)
        else:
            addition = next((each for each in specimens.additions(db, person) if each.key in own), None)
            is_left_some = any(
                each.status != Status.RETIRED and each.origin != Origin.MATCHED for each in others
            )
            if addition and (is_left_some or addition.displaced):
                specimens.undo_addition(changes, person, addition.key)
            else:
                specimens.undo_first(changes, person, own, addition.key if addition else None)
            outcome.retired += 1
    if leaving:
        erasing.remove_from_remarks(changes, leaving)
    for person in leaving:
        changes.erase(person)
    outcome.removed += len(leaving)


def _is_untouched(db: Database, person: str, person_id: str) -> bool:
    kinds = {entry.event.kind for _position, entry in log.about(db, person)}
    is_named = erasure.listings(db, spellings.id_meant(db, person_id)) or aliases.group(db, person)[1:]
    return not is_named and all(kind in _OF_AN_INTAKE or kind.endswith("viewed") for kind in kinds)
