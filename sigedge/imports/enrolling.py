"""Enrol a plan's entries. Each is one transaction, so an interrupted import can simply be run again."""

from collections.abc import Callable
from dataclasses import dataclass, field

from sqlite_utils import Database

from sigedge.casebase import CaseBase
from sigedge.cases.measuring import Offer, Offers, digest_of
from sigedge.errors import InvalidInputError, NoSignatureError, UnreadableImageError
from sigedge.imports.planning import Entry
from sigedge.language import N_
from sigedge.people.consent import Means, consent_of, record_consent
from sigedge.results import Concern, Enrolment, Person, Status
from sigedge.spreadsheets.remarks import Remark
from sigedge.store import events, records
from sigedge.store.changes import Changes
from sigedge.text import folded_words


@dataclass(slots=True)
class Outcome:
    """What became of one entry, or would."""

    entry: Entry
    is_new: bool = False  # the person joins the case base
    added: int = 0
    held: int = 0  # among those added
    repeated: int = 0
    remarks: list[Remark] = field(default_factory=list)

    def remark(self, words: str, about: str | None = None, *, is_error: bool = False) -> None:
        self.remarks.append(Remark(about or self.entry.person_id, words, self.entry.row, is_error))


def preview(base: CaseBase, entry: Entry) -> Outcome:
    """Changes nothing."""
    outcome = Outcome(entry)
    offers = _fresh_offers(base, outcome)
    with base.reading() as db:
        _weigh(db, outcome, offers, base.appraise)
    return outcome


def carry_out(base: CaseBase, entry: Entry, consent: Means | None = None) -> Outcome:
    """`consent` is recorded for a person who has none."""
    outcome = Outcome(entry)
    offers = _fresh_offers(base, outcome)
    with base.changing() as changes:
        if _weigh(changes.db, outcome, offers, base.enrol) and (outcome.added or outcome.repeated):
            _fill_in(changes, entry, consent)
    return outcome


def _fresh_offers(base: CaseBase, outcome: Outcome) -> Offers | None:
    """Files that are already enrolled are not even decoded, so running an import again is quick."""
    with base.reading() as db:
        people = records.keys_of(db, outcome.entry.person_id)
        seen = {digest for person in people for digest in records.digests(db, person)}
    fresh = []
    for item in outcome.entry.files:
        try:
            if digest_of(file := item.read()) in seen:
                outcome.repeated += 1
            else:
                fresh.append(Offer.of(item.place, file))
                seen.add(fresh[-1].digest)
        except (UnreadableImageError, NoSignatureError) as error:
            outcome.remark(str(error), item.place, is_error=True)
    return base.measure(outcome.entry.person_id, fresh) if fresh else None


def _weigh(
    db: Database,
    outcome: Outcome,
    offers: Offers | None,
    enrol: Callable[[str, Offers, str | None], Enrolment],
) -> bool:
    """False where the entry may be somebody other than the person who has its ID."""
    entry = outcome.entry
    try:
        person = _person_meant(db, entry)
    except InvalidInputError as doubt:
        outcome.remark(str(doubt), is_error=offers is not None)
        return False
    if offers:
        enrolment = enrol(entry.person_id, offers, None if person else entry.name)
        outcome.is_new = person is None
        _note(outcome, offers, enrolment)
        if person and outcome.added and not (person.name and entry.name):
            outcome.remark(N_("already enrolled, and added to with no name to check the ID by"))
    return True


def _note(outcome: Outcome, offers: Offers, enrolment: Enrolment) -> None:
    outcome.added, outcome.held = enrolment.added, enrolment.held
    outcome.repeated += len(offers.usable) - enrolment.added
    for position, status in enrolment.statuses.items():
        if status == Status.HELD:
            words = N_("it disagrees with the other specimens, and is held until staff confirm it")
            outcome.remark(words, offers.labels[position])
    for warning in enrolment:
        if warning.concern in (Concern.TOO_SIMPLE, Concern.LOOKALIKE):
            outcome.remark(warning)


def _person_meant(db: Database, entry: Entry) -> Person | None:
    """Names agree whatever their case, accents, punctuation and order."""
    if not records.find_key(db, entry.person_id):
        return None
    person = records.person(db, records.undisputed_key_of(db, entry.person_id))
    if person.name and entry.name and sorted(folded_words(person.name)) != sorted(folded_words(entry.name)):
        raise InvalidInputError(
            f"the roster says {entry.name}, but this ID belongs to {person.name}, so nothing is added to it: "
            "correct the roster, or rename that person"
        )
    return person


def _fill_in(changes: Changes, entry: Entry, consent: Means | None) -> None:
    if not (person := records.find_key(changes.db, entry.person_id)):
        return  # erased while the files were being read
    if entry.name and not records.person(changes.db, person).name:
        changes.record(person, events.PersonEdited(name=entry.name))
    if consent and not consent_of(changes.db, person):
        record_consent(changes, person, consent)
