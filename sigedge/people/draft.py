"""A guided enrolment. It is kept in memory until it is saved, so an abandoned one leaves nothing behind."""

from itertools import count

from sigedge.casebase import CaseBase
from sigedge.cases.measuring import Offer
from sigedge.errors import InvalidInputError
from sigedge.imaging.decoding import ImageSource
from sigedge.language import _
from sigedge.people.consent import Means, record_consent
from sigedge.people.signings import signings_in
from sigedge.results import Enrolment, Status
from sigedge.roles import Permission, Staff
from sigedge.store import records
from sigedge.text import clean_id, clean_name

FEWEST, MOST = 3, 5


class Draft:
    """`by` answers for it, and must be a supervisor where the ID is already enrolled, or on a mandate."""

    def __init__(self, base: CaseBase, person_id: str, name: str | None, by: Staff) -> None:
        self._base, self.person_id, self.name = (
            base.acting_as(by.actor),
            clean_id(person_id),
            clean_name(name),
        )
        with base.reading() as db:
            self.key = records.find_key(db, self.person_id) and records.undisputed_key_of(db, self.person_id)
            if self.key:
                by.require(Permission.ADD_SPECIMENS)
                self.name = records.person(db, self.key).name
            elif records.is_guarded(db, self.person_id):  # whoever signs now could draw on the account
                by.require(Permission.ENROL_SIGNATORY)
        self.offers: dict[int, Offer] = {}  # by numbers that are never used again
        self._numbers = count(1)
        self.appraisal = Enrolment({}, {})  # what saving would return

    @property
    def disagreeing(self) -> list[int]:
        """The numbers of the signatures that would be held."""
        statuses = zip(self.offers, self.appraisal.statuses.values(), strict=True)
        return [number for number, status in statuses if status == Status.HELD]

    @property
    def to_retake(self) -> list[int]:
        """Of a newcomer's first two, nobody can say which is the odd one."""
        return self.disagreeing if self.key or len(self.offers) > 2 else []

    def add(self, image: ImageSource) -> list[str]:
        """A signature, or a sheet of them. Returns why any was left out."""
        if len(self.offers) >= MOST:
            raise InvalidInputError(_("Five signatures are enough, and no more were taken."))
        offers, advice = signings_in(image, self.person_id)
        wanted = len(self.offers) + len(offers)
        self._settle(self.offers | {next(self._numbers): offer for offer in offers})
        if len(self.offers) < wanted:
            advice.append(_("A signature that repeats another was left out. Each must be signed afresh."))
        if (surplus := len(self.offers) - MOST) > 0:
            disagreeing = self.disagreeing
            self.remove(*sorted(self.offers, key=lambda number: (number in disagreeing, number))[-surplus:])
        return advice

    def remove(self, *numbers: int) -> None:
        self._settle({number: offer for number, offer in self.offers.items() if number not in numbers})

    def save(self, consent: Means) -> Enrolment:
        """Any signature that still disagrees is held."""
        if len(self.offers) < FEWEST:
            raise InvalidInputError(_("An enrolment takes at least three signatures."))
        offers = self._base.measure(self.person_id, self.offers.values())
        with self._base.changing() as changes:
            if records.find_key(changes.db, self.person_id) != self.key:
                raise InvalidInputError(_("This ID has been enrolled or erased meanwhile. Start again."))
            enrolment = self._base.enrol(self.person_id, offers, self.name)
            person = records.key_of(changes.db, self.person_id)
            record_consent(changes, person, consent)
        self.key = person
        return enrolment

    def _settle(self, offers: dict[int, Offer]) -> None:
        """Keep them the right way up, and without repeats."""
        if not offers:
            self.offers, self.appraisal = {}, Enrolment({}, {})
            return
        numbers, measured = list(offers), self._base.measure(self.person_id, offers.values())
        appraisal = self._base.appraise(self.person_id, measured)
        self.offers = {numbers[position]: measured.usable[position] for position in appraisal.statuses}
        self.appraisal = appraisal
