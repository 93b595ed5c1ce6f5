"""What staff can do with the people enrolled. Each change is one transaction, or part of the caller's."""

from sigedge.casebase import CaseBase
from sigedge.cases.measuring import Images, Offers
from sigedge.confirming import Shown, require_unchanged
from sigedge.language import N_
from sigedge.people import enrolment as guards
from sigedge.people.consent import Means, consent_of, record_consent
from sigedge.people.enrolment import Enrolled, ErasedError
from sigedge.people.wording import OtherName
from sigedge.results import Enrolment
from sigedge.roles import Permission, Staff
from sigedge.store import events, records
from sigedge.text import clean_id, clean_name


def enrol(
    base: CaseBase,
    by: Staff,
    person_id: str,
    images: Images | Offers | None,
    name: str | None = None,
    *,
    consent: Means | None = None,
    other_name: OtherName = OtherName.REFUSE,
    even_if_erased: bool = False,
    shown: Shown | None = None,
    dry_run: bool = False,
) -> Enrolled:
    """Add a person, or specimens to one. Every enrolment by staff comes through here.

    Without `images` it only fills in a missing name and consent. A `dry_run` refuses and returns the same,
    and changes nothing. `shown` is `enrolment.holder_shown`.
    """
    person_id, name = clean_id(person_id), clean_name(name)
    offers = None if images is None else base.measure(person_id, images)
    with base.reading() if dry_run else base.changing(by), base.reading() as db:
        require_unchanged(shown, guards.holder_shown(records.find_key(db, person_id)))
        key = guards.holder_of(db, by, person_id)
        before = records.person(db, key) if key else None
        known_as = before and before.name
        if other_name == OtherName.REFUSE:
            guards.require_same_name(person_id, known_as, name)
        elif other_name == OtherName.REPLACE and known_as:
            by.require(Permission.EDIT_PERSON)
        was_erased = offers is not None and guards.was_erased(db, person_id, offers)
        if was_erased and not even_if_erased:
            raise ErasedError(N_("these very pictures were erased with this ID, so nothing is enrolled"))

        act = base.appraise if dry_run else base.enrol
        enrolment = act(person_id, offers, None if key else name) if offers else Enrolment({}, {})
        if not dry_run and (key := records.find_key(db, person_id)):
            with base.changing() as changes:
                if (
                    before
                    and name not in (None, known_as)
                    and (not known_as or other_name == OtherName.REPLACE)
                ):
                    changes.record(key, events.PersonEdited(name=name))
                if consent and (enrolment.added or not consent_of(db, key)):
                    record_consent(changes, key, consent)
        return Enrolled(enrolment, person_id, before, key, was_erased)
