"""Find people, and keep each one's details and specimens."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from sigedge.casebase import CaseBase
from sigedge.cases.enrolling import set_statuses
from sigedge.checks.service import record_viewing
from sigedge.confirming import Shown, merged_edits, require_unchanged
from sigedge.errors import InvalidInputError
from sigedge.imaging.ink import drawn_specimen
from sigedge.language import N_, _
from sigedge.people import enrolment, profiles, specimens
from sigedge.people.consent import Means, record_consent
from sigedge.people.profiles import Profile
from sigedge.people.specimens import SpecimenHistory
from sigedge.people.wording import PeopleFilter
from sigedge.results import DETAILS, Caution, Status
from sigedge.roles import Permission, Staff
from sigedge.store import events, records, spellings
from sigedge.store.changes import Changes
from sigedge.store.settings import RENEWAL_YEARS
from sigedge.text import clean_detail, clean_id


def search(
    base: CaseBase, words: str = "", only: PeopleFilter | None = None, most: int = -1, skipping: int = 0
) -> list[Profile]:
    with base.reading() as db:
        return profiles.search(db, words, only, most, skipping)


def names_found(base: CaseBase, words: str = "", only: PeopleFilter | None = None) -> dict[str, str | None]:
    """By ID, everybody whom `search` would find."""
    with base.reading() as db:
        return profiles.names_found(db, words, only)


def find(base: CaseBase, person_id: str) -> Profile:
    """Raises UnknownPersonError."""
    with base.reading() as db:
        return profiles.profile(db, records.key_of(db, base.id_meant(person_id)))


def profile(base: CaseBase, key: str) -> Profile:
    with base.reading() as db:
        return profiles.profile(db, key)


def id_behind(base: CaseBase, key: str) -> str:
    """Here the key may also be one from `listing_of`."""
    with base.reading() as db:
        return profiles.id_behind(db, key)


def listing_of(base: CaseBase, person_id: str) -> str | None:
    """A key to stand for an ID that is on a list without being enrolled."""
    with base.reading() as db:
        return profiles.sole_listing(db, spellings.id_meant(db, person_id))


def edit(
    base: CaseBase, by: Staff, key: str, details: Mapping[str, str | bool | None], shown: Shown | None = None
) -> Profile:
    """Change some of the `DETAILS`. `shown` is `Profile.editable`: what was left alone is not written."""
    cleaned = {name: _clean(name, value) for name, value in details.items()}
    with _changing(base, by, Permission.EDIT_PERSON, key) as (changes, found):
        typed = {name: profiles.as_text(value) for name, value in cleaned.items()}
        edits: dict[str, Any] = {name: cleaned[name] for name in merged_edits(shown, found.editable, typed)}
        if "name" in edits:  # an entry of its own, which the audit trail spells out
            changes.record(found.key, events.PersonEdited(name=edits.pop("name")))
        if edits:
            changes.record(found.key, events.PersonEdited(**edits))
        return profile(base, key)


def suspend(
    base: CaseBase, by: Staff, key: str, suspended: bool = True, shown: Shown | None = None
) -> Profile:
    with _changing(base, by, Permission.EDIT_PERSON, key) as (changes, found):
        require_unchanged(shown, found.shown)
        changes.record(found.key, events.PersonEdited(suspended=suspended))
        return profile(base, key)


def correct_id(base: CaseBase, by: Staff, key: str, new_id: str, shown: Shown | None = None) -> list[Caution]:
    """Their specimens and checks go with them. Seats and places on mandates stay with the old ID."""
    new_id = clean_id(new_id)
    with _changing(base, by, Permission.EDIT_PERSON, key) as (changes, found):
        require_unchanged(shown, found.shown)
        if new_id == found.person.person_id:
            return []
        holders = records.keys_of(changes.db, base.id_meant(new_id))
        if set(holders) - {found.key}:
            raise InvalidInputError(_("The ID %(id)s belongs to somebody else.", id=new_id))
        new_id = new_id if holders else base.id_meant(new_id)
        changes.record(found.key, events.PersonRenumbered(apart=[], person_id=new_id))
        return enrolment.similar_ids(changes.db, new_id)


def take_consent(base: CaseBase, by: Staff, key: str, means: Means, shown: Shown | None = None) -> None:
    with _changing(base, by, None, key) as (changes, found):
        require_unchanged(shown, found.shown)
        record_consent(changes, found.key, means)


def renewal_years(base: CaseBase) -> int:
    with base.reading() as db:
        return RENEWAL_YEARS.of(db)


def set_renewal_years(base: CaseBase, by: Staff, years: int, shown: Shown | None = None) -> None:
    with base.changing(by, Permission.CHANGE_SETTINGS) as changes:
        require_unchanged(shown, {N_("period"): RENEWAL_YEARS.text(changes.db)})
        changes.set_setting(RENEWAL_YEARS, str(years))


def specimen_history(base: CaseBase, key: str) -> SpecimenHistory:
    with base.reading() as db:
        return specimens.history(db, profiles.profile(db, key).key)


def view_specimens(base: CaseBase, by: Staff, key: str) -> SpecimenHistory:
    """Whoever sees a specimen can practise it, so each viewing is on the record."""
    with base.changing(by) as changes:
        record_viewing(changes, profile(base, key).key)
        return specimen_history(base, key)


def specimen_picture(base: CaseBase, by: Staff, key: str, specimen: str) -> bytes:
    """A PNG of the ink alone, whatever kind of file was enrolled and whatever else was on the paper."""
    if specimen not in (each.key for each in view_specimens(base, by, key).specimens):
        raise InvalidInputError("this person has no such specimen")
    return drawn_specimen(base.specimen_image(specimen))


def set_status(
    base: CaseBase, by: Staff, key: str, specimen: str, status: Status, shown: Shown | None = None
) -> None:
    """Confirm a specimen, or retire it."""
    with _changing(base, by, Permission.CHANGE_SPECIMENS, key) as (changes, found):
        require_unchanged(shown, specimen_history(base, key).shown)
        set_statuses(changes, found.key, {specimen: status})


def undo_addition(
    base: CaseBase, by: Staff, key: str, addition: str | None = None, shown: Shown | None = None
) -> None:
    """By default the latest."""
    with _changing(base, by, Permission.CHANGE_SPECIMENS, key) as (changes, found):
        require_unchanged(shown, specimen_history(base, key).shown)
        specimens.undo_addition(changes, found.key, addition)


@contextmanager
def _changing(
    base: CaseBase, by: Staff, permission: Permission | None, key: str
) -> Iterator[tuple[Changes, Profile]]:
    with base.changing(by, permission) as changes:
        yield changes, profiles.undisputed(changes.db, key)


def _clean(name: str, value: str | bool | None) -> str | bool | None:
    longest = DETAILS[name].longest
    return clean_detail(profiles.as_text(value), DETAILS[name].label, longest) if longest else bool(value)
