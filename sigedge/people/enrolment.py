"""What enrolling needs beside `service.enrol`: its guards, the kiosk's draft, and the reading of sheets."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

from sqlite_utils import Database

from sigedge.casebase import CaseBase
from sigedge.cases.measuring import Doubt, Offer, Offers, digest_of
from sigedge.checks.pictures import drawn
from sigedge.confirming import Shown, fingerprint
from sigedge.errors import InvalidInputError, NoSignatureError, SheetError
from sigedge.forms import markers
from sigedge.forms.cards import read_cards
from sigedge.forms.layout import Layout
from sigedge.forms.sheets import Sheet, read_sheet
from sigedge.imaging.decoding import ImageSource, encode_png, read_file, read_pages, read_picture
from sigedge.language import N_, _
from sigedge.reasons import Reason
from sigedge.results import Caution, Concern, Enrolment, Grading, Person, Status
from sigedge.roles import Permission, Staff
from sigedge.store import erasure, events, records, spellings
from sigedge.text import folded_words

FEWEST, MOST = 3, 5
_LABEL = "A signature"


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
    grading: Grading | None  # of all their usable specimens, afterwards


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


def is_other_name(known_as: str | None, name: str | None) -> bool:
    """Names agree whatever their case, accents, punctuation and order."""
    return bool(known_as and name and sorted(folded_words(known_as)) != sorted(folded_words(name)))


def require_same_name(person_id: str, known_as: str | None, name: str | None) -> None:
    if is_other_name(known_as, name):
        words = _(
            "The ID %(id)s belongs to %(known_as)s, not to %(name)s, so nothing is added. "
            "Check the ID, or rename that person.",
            id=person_id,
            known_as=known_as,
            name=name,
        )
        raise OtherNameError(words)


def similar_ids(db: Database, person_id: str) -> list[Caution]:
    words = N_("The ID %(other)s is enrolled too, and looks very like %(id)s. Is this somebody else?")
    return [
        Caution.of(Concern.SIMILAR_ID, _(words, other=other, id=person_id))
        for other in spellings.easily_confused(db, person_id)
    ]


def was_erased(db: Database, person_id: str, offers: Offers) -> bool:
    """Pictures that have been enrolled again since do not count."""
    person = records.find_key(db, person_id)
    fresh = {offer.digest for offer in offers.usable.values()} - records.digests(db, person or "")
    return any(erasure.is_erased_file(db, person_id, digest) for digest in fresh)


class _ErasureWatch:
    """Tells whether an ID may have been erased, when nothing of it is left to ask by."""

    def __init__(self, db: Database, person_id: str) -> None:
        self._person_id, self._subjects = person_id, set[str]()
        self._look(db)

    def is_erased(self, db: Database) -> bool:
        """Whatever came and went between two looks may have had the ID."""
        query = """
            SELECT subject, EXISTS (
                SELECT 1 FROM events AS own
                WHERE own.subject = events.subject AND (position <= ?1 OR +kind = ?2)
            ) FROM events WHERE position > ?1 AND kind IN (?3, ?4) AND NOT instr(detail, '"picture":true')
        """
        for subject, is_known in db.execute(query, [self._position, events.RemarkMade.kind, *erasure.KINDS]):
            if subject in self._subjects or not is_known:
                return True
        self._look(db)
        return False

    def _look(self, db: Database) -> None:
        [self._position] = db.execute("SELECT coalesce(max(position), 0) FROM events").fetchone()
        person_id = spellings.id_meant(db, self._person_id)
        self._subjects |= {*records.keys_of(db, person_id), *erasure.listings(db, person_id)}


class Draft:
    """A guided enrolment. It is in memory until it is saved, so an abandoned one leaves nothing behind."""

    def __init__(
        self, base: CaseBase, person_id: str, name: str | None, key: str | None, approver: Staff | None
    ) -> None:
        """`key` is that of whoever has the ID already."""
        self._base, self.person_id, self.name, self.key, self.approver = base, person_id, name, key, approver
        self.fewest = 1 if key else FEWEST
        self.was_erased = False  # some of these very pictures were erased under this ID
        self.offers: dict[int, Offer] = {}  # by numbers that are never used again
        self._numbers = count(1)
        self.appraisal = Enrolment({}, {})  # what saving would return
        with base.reading() as db:
            self._watch = _ErasureWatch(db, person_id)

    def outlives_an_erasure(self) -> bool:
        """Then it holds the name and the signatures of somebody of whom nothing is to be left."""
        with self._base.reading() as db:
            if self._watch.is_erased(db):
                return True
            is_named = self.appraisal.lookalike and not records.find_key(db, self.appraisal.lookalike)
        if is_named:  # a warning names somebody who has gone
            self._settle(self.offers)
        return False

    @property
    def disagreeing(self) -> list[int]:
        """The numbers of the signatures that would be held, though there is no doubt what was taken."""
        statuses = zip(self.offers, self.appraisal.statuses.values(), strict=True)
        return [number for number, status in statuses if status == Status.HELD and number not in self.unsure]

    @property
    def unsure(self) -> list[int]:
        """The numbers of those that would be held unless staff say that they are the signature."""
        return [number for number, offer in self.offers.items() if offer.doubt]

    @property
    def to_retake(self) -> list[int]:
        """Of a newcomer's first two, nobody can say which is the odd one."""
        return self.disagreeing if self.key or len(self.offers) > 2 else []

    @property
    def shown(self) -> Shown:
        return {
            N_("ID"): self.person_id,
            N_("name"): self.name or "",
            N_("set of signatures"): fingerprint(list(self.offers)),
        }

    @property
    def similar_ids(self) -> list[Caution]:
        with self._base.reading() as db:
            return [] if self.key else similar_ids(db, self.person_id)

    def add(self, image: ImageSource) -> list[str]:
        """A signature, or a sheet of them. Returns why any was left out."""
        if len(self.offers) >= MOST:
            raise InvalidInputError(_("Five signatures are enough, and no more were taken."))
        offers, advice = self._signings_in(image)
        wanted = len(self.offers) + len(offers)
        self._settle(self.offers | {next(self._numbers): offer for offer in offers})
        if len(self.offers) < wanted:
            advice.append(
                _("A signature that repeats another was left out. Ask for a new signature each time.")
            )
        if (surplus := len(self.offers) - MOST) > 0:
            disagreeing = self.disagreeing
            self.remove(*sorted(self.offers, key=lambda number: (number in disagreeing, number))[-surplus:])
        return advice

    def remove(self, *numbers: int) -> None:
        self._settle({number: offer for number, offer in self.offers.items() if number not in numbers})

    def answer(self, number: int, is_signature: bool) -> None:
        """Staff have looked at an unsure one. If it is not the signature, the next piece takes its place."""
        if number not in self.unsure:
            raise InvalidInputError(_("You have already answered for that signature."))
        others = {each: offer for each, offer in self.offers.items() if each != number}
        if is_signature:
            others = self.offers | {number: self.offers[number].readings[0]}
        elif following := self.offers[number].passed_over():
            others[next(self._numbers)] = following
        self._settle(others)

    def picture(self, number: int) -> bytes:
        return drawn(self.offers[number].query.ink_at(0))

    def _settle(self, offers: dict[int, Offer]) -> None:
        """Keep them the right way up, and without repeats."""
        if not offers:
            self.offers, self.appraisal = {}, Enrolment({}, {})
            return
        numbers, measured = list(offers), self._base.measure(self.person_id, offers.values())
        appraisal = self._base.appraise(self.person_id, measured)
        self.offers = {numbers[position]: measured.usable[position] for position in appraisal.statuses}
        self.appraisal = appraisal
        with self._base.reading() as db:
            self.was_erased = was_erased(db, self.person_id, measured)

    def _signings_in(self, image: ImageSource) -> tuple[list[Offer], list[str]]:
        """At least one, and why any signed box was left out. Raises NoSignatureError, saying what to do."""
        file = read_file(image)
        page = read_picture(file)
        if markers.upright(page) is not None:
            return self._in_boxes(read_sheet(page))
        if found := self._base.layouts.find(page):
            if len(found[0].holders) > 1:
                raise InvalidInputError(_("This is a joint card. An admin can import it, under Import."))
            offers, left_out = offers_on_cards(found[0], [page], 1)
            if not offers:
                raise SheetError(left_out[0] if left_out else _("No area of the card is signed."))
            return offers, left_out
        try:
            offer = Offer.of(_LABEL, file)
        except NoSignatureError as advice:
            if advice.reason_code == Reason.SEVERAL_SIGNATURES:
                with suppress(NoSignatureError):
                    return self._in_boxes(read_sheet(page))
            raise
        if offer.doubt in (Doubt.SEVERAL, Doubt.PARTED):
            with suppress(NoSignatureError, SheetError):
                return self._in_boxes(read_sheet(page))
        return [offer], []

    def _in_boxes(self, sheet: Sheet) -> tuple[list[Offer], list[str]]:
        if sheet.person_id and not spellings.is_same(sheet.person_id, self.person_id):
            raise InvalidInputError(_("This sheet was printed for another ID."))
        require_same_name(self.person_id, self.name, sheet.name)
        if not sheet.specimens:
            raise SheetError(_("No box on the sheet holds a signature."))
        return [Offer.of(_LABEL, read_file(picture)) for picture in sheet.specimens], sheet.advice


def offers_on_cards(
    form: Layout, images: Sequence[ImageSource], holder: int
) -> tuple[list[Offer], list[str]]:
    """From every page. Also why any page, or any area that is written in, gave none."""
    offers, advice = [], []
    pages = (
        (Path(image).name if isinstance(image, str) else _("The card"), page)
        for image in images
        for page in read_pages(image)
    )
    for name, card in read_cards(form, pages):
        advice += [f"{name}: {card.fault.sentence}"] if card.fault else []
        for cut in (each for each in card.cuts if each.holder == holder):
            label, file = _("%(card)s, area %(area)d", card=name, area=cut.area), encode_png(cut.picture)
            offers += [Offer.of_ink(label, file, digest_of(file), cut.ink)] if cut.ink else []
            advice += [f"{label}: {cut.fault.sentence}"] if cut.fault else []
    return offers, advice


@dataclass(frozen=True)
class SheetOutcome:
    """What became of one page. Where there is an `error`, nothing was enrolled from it."""

    page: int
    person_id: str | None = None
    added: int = 0
    warnings: list[str] = field(default_factory=list)
    error: str | None = None


def owner_of(sheet: Sheet, given_id: str | None) -> str:
    if sheet.person_id and given_id and not spellings.is_same(given_id, sheet.person_id):
        raise InvalidInputError(
            _("The sheet's code says %(read)s, not %(given)s.", read=sheet.person_id, given=given_id)
        )
    if person_id := sheet.person_id or given_id:
        return person_id
    if sheet.is_ours:
        raise InvalidInputError("The sheet's code cannot be read. Scan it again, or give the ID.")
    raise InvalidInputError("No corner marks and code were found. Scan the whole sheet, or type the ID.")
