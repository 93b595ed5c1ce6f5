"""The guards of every enrolment, whether it comes from the kiosk, a command, a sheet or an import."""

from dataclasses import dataclass

from sqlite_utils import Database

from sigedge.cases.measuring import Offers
from sigedge.confirming import Shown, fingerprint
from sigedge.errors import InvalidInputError
from sigedge.language import N_, _
from sigedge.results import Enrolment, Person
from sigedge.roles import Permission, Staff
from sigedge.store import erasure, records
from sigedge.text import folded_words


class OtherNameError(InvalidInputError):
    """The ID belongs to somebody with another name, so it has probably been mistyped."""


class ErasedError(InvalidInputError):
    """The very same pictures were enrolled under this ID before, and erased."""


@dataclass(frozen=True)
class Enrolled:
    """What an enrolment did, or would do."""

    enrolment: Enrolment
    person_id: str
    before: Person | None  # None for a newcomer
    key: str | None  # None where a newcomer was not saved
    was_erased: bool  # some of these very pictures have been erased under this ID


def holder_of(db: Database, by: Staff, person_id: str) -> str | None:
    """The key of whoever has the ID, if `by` may enrol under it."""
    if records.find_key(db, person_id):
        person = records.undisputed_key_of(db, person_id)
        by.require(Permission.ADD_SPECIMENS)
        return person
    if records.is_guarded(db, person_id):  # whoever signs now could draw on the account
        by.require(Permission.ENROL_SIGNATORY)
    return None


def holder_shown(key: str | None) -> Shown:
    return {N_("person with this ID"): fingerprint(key)}


def require_same_name(person_id: str, known_as: str | None, name: str | None) -> None:
    """Names agree whatever their case, accents, punctuation and order."""
    if known_as and name and sorted(folded_words(known_as)) != sorted(folded_words(name)):
        words = _(
            "The ID %(id)s belongs to %(known_as)s, not to %(name)s, so nothing is added. "
            "Check the ID, or rename that person.",
            id=person_id,
            known_as=known_as,
            name=name,
        )
        raise OtherNameError(words)


def was_erased(db: Database, person_id: str, offers: Offers) -> bool:
    """Pictures that have been enrolled again since do not count."""
    person = records.find_key(db, person_id)
    fresh = {offer.digest for offer in offers.usable.values()} - records.digests(db, person or "")
    return any(erasure.is_erased_file(db, person_id, digest) for digest in fresh)
