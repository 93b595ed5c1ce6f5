"""Enrol a person from pictures, a draft, sheets or a card."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date
from typing import Any

from sigedge.arrays import Pixels
from sigedge.casebase import CaseBase
from sigedge.cases import grades
from sigedge.cases.measuring import Ask, Images, Offer, Offers
from sigedge.checks.printed_ids import PaperIds, ids_on
from sigedge.confirming import Shown, require_unchanged
from sigedge.errors import InvalidInputError, NoSignatureError, UnknownPersonError, UnreadableImageError
from sigedge.exports import Delivery, Destination, Document, deliver
from sigedge.forms.layout import Layout
from sigedge.forms.sheets import enrolment_sheets, read_sheet
from sigedge.imaging.decoding import ImageSource, read_pages, read_picture
from sigedge.language import N_, _
from sigedge.people import enrolment
from sigedge.people.consent import Means, consent_of, record_consent
from sigedge.people.enrolment import Draft, Enrolled, ErasedError, SheetOutcome
from sigedge.people.profiles import Profile
from sigedge.people.service.records import find, profile
from sigedge.people.wording import OtherName
from sigedge.results import Enrolment, Retention
from sigedge.roles import Permission, Staff
from sigedge.store import events, records, spellings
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
    ask: Ask | None = None,
) -> Enrolled:
    """Add a person, or specimens to one. Every enrolment by staff comes through here.

    Without `images` it only fills in a missing name and consent. A `dry_run` refuses and returns the same,
    and changes nothing. `shown` is `enrolment.holder_shown`. Without `ask`, what may not be the signature
    is held.
    """
    name = clean_name(name)
    offers = None if images is None else base.measure(base.id_meant(person_id), images, ask)
    with base.reading() if dry_run else base.changing(by), base.reading() as db:
        person_id = base.id_meant(person_id)
        require_unchanged(shown, enrolment.holder_shown(records.find_key(db, person_id)))
        key = enrolment.holder_of(db, by, person_id)
        before = records.person(db, key) if key else None
        known_as = before.name if before else None
        if other_name == OtherName.REFUSE:
            enrolment.require_same_name(person_id, known_as, name)
        elif other_name == OtherName.REPLACE and known_as:
            by.require(Permission.EDIT_PERSON)
        was_erased = offers is not None and enrolment.was_erased(db, person_id, offers)
        if was_erased and not even_if_erased:
            raise ErasedError(N_("these same pictures were erased with this ID, so nothing is enrolled"))

        act = base.appraise if dry_run else base.enrol
        done = act(person_id, offers, None if key else name) if offers else Enrolment({}, {})
        done += enrolment.similar_ids(db, person_id) if offers and not before else []
        if not dry_run and (key := records.find_key(db, person_id)):
            with base.changing() as changes:
                if (
                    before
                    and name not in (None, known_as)
                    and (not known_as or other_name == OtherName.REPLACE)
                ):
                    changes.record(key, events.PersonEdited(name=name))
                if consent and (done.added or not consent_of(db, key)):
                    record_consent(changes, key, consent)
        if dry_run:
            graded = grades.foreseen(
                db, key, [offers.usable[at].features for at in done.active] if offers else []
            )
        else:
            graded = grades.of(db, key) if key else None
        return Enrolled(done, person_id, before, key, was_erased, graded)


def retain(
    base: CaseBase, by: Staff, person_id: str, image: ImageSource, vouched: bool, signed_on: date | None
) -> Retention:
    """Offer a signature that was not checked on this device, such as one from last term's paper."""
    by.require(Permission.ADD_SPECIMENS)
    query = base.read(image, person_id=person_id)
    with base.changing(by):
        return base.retain(person_id, query, vouched, signed_on)


def holder_of(base: CaseBase, person_id: str, name: str | None = None) -> Profile | None:
    """Whoever has the ID already. It refuses where that is not the name given."""
    try:
        found = find(base, person_id)
    except UnknownPersonError:
        return None
    if not found.person.disputed:
        enrolment.require_same_name(found.person.person_id, found.person.name, clean_name(name))
    return found


def begin_draft(base: CaseBase, by: Staff, person_id: str, name: str | None = None) -> Draft:
    """For a newcomer. It refuses at once what saving would."""
    found = enrol(base, by, person_id, None, name, shown=enrolment.holder_shown(None), dry_run=True)
    return Draft(base, found.person_id, clean_name(name), None, by.approver)


def begin_adding(base: CaseBase, by: Staff, key: str, shown: Shown | None = None) -> Draft:
    found = profile(base, key)
    require_unchanged(shown, found.shown)
    enrol(base, by, found.person.person_id, None, dry_run=True)
    return Draft(base, found.person.person_id, found.person.name, found.key, by.approver)


def save_draft(
    base: CaseBase, by: Staff, draft: Draft, consent: Means, shown: Shown | None = None
) -> Enrolled:
    """Any signature that still disagrees is held."""
    require_unchanged(shown, draft.shown)
    if len(draft.offers) < draft.fewest:
        raise InvalidInputError(
            _("Capture a signature first.") if draft.key else _("At least three signatures are needed.")
        )
    return enrol(
        base,
        replace(by, approver=draft.approver),
        draft.person_id,
        draft.offers.values(),
        None if draft.key else draft.name,
        consent=consent,
        even_if_erased=True,  # the page has said so, and they have agreed afresh
        shown=enrolment.holder_shown(draft.key),
    )


def enrol_sheets(
    base: CaseBase, by: Staff, scan: ImageSource, person_id: str | None = None, **choices: Any
) -> Iterator[SheetOutcome]:
    """`person_id` says whose the sheets without a code are. `choices` go to `enrol`."""

    def enrol_page(page: int, picture: Pixels) -> SheetOutcome:
        owner = enrolment.owner_of(sheet := read_sheet(picture), given_id)
        if not sheet.specimens:
            return SheetOutcome(
                page, owner, 0, sheet.advice, _("No box on the sheet of %(id)s holds a signature.", id=owner)
            )
        done = enrol(base, by, owner, sheet.specimens, sheet.name, **choices)
        return SheetOutcome(
            page, done.person_id, done.enrolment.added, sheet.advice + done.enrolment.warnings
        )

    given_id = None if person_id is None else clean_id(person_id)
    for page, picture in enumerate(read_pages(scan), 1):
        try:
            yield enrol_page(page, picture)
        except (NoSignatureError, InvalidInputError) as error:
            yield SheetOutcome(page, error=str(error))


def ids_on_card(base: CaseBase, image: ImageSource, layout: str | None = None, holder: int = 1) -> PaperIds:
    """There is at least one, known or not."""
    found = ids_on(base, read_picture(image), layout, holder)
    if not (found.known or found.unlisted):
        raise InvalidInputError(_("No ID could be read on the card. Type it."))
    return found


def id_to_enrol(base: CaseBase, images: Sequence[ImageSource], layout: str | None, holder: int = 1) -> str:
    """The one that they all show, for where nobody will compare it with the cards."""
    found = [ids_on_card(base, image, layout, holder) for image in images]
    if len(ids := sorted({each for own in found for each in own.known or own.unlisted})) > 1:
        raise InvalidInputError(f"the ID could be {' or '.join(ids)}: give it")
    if not any(own.known or own.is_coded for own in found):
        raise InvalidInputError(
            f"the ID reads {ids[0]}, which is on no list: compare it with the card, and give it"
        )
    return ids[0]


def signed_on_cards(
    base: CaseBase, layout: str | None, images: Sequence[ImageSource], holder: int | None = None
) -> tuple[list[Offer | ImageSource], list[str]]:
    """For `enrol`: one holder's signatures on every page, and why any page or area gave none.

    With no `layout`, each file has the one that fits its first page. Other paper comes back as it is.
    """
    stacks = (
        [(_layout_that_fits(base, image), [image]) for image in images]
        if layout is None
        else [(_with_holder(base, layout, holder), list(images))]
    )
    signed, advice = list[Offer | ImageSource](), list[str]()
    for form, cards in stacks:
        offers, left_out = enrolment.offers_on_cards(form, cards, holder or 1) if form else (cards, [])
        signed += offers
        advice += left_out
    if not signed:
        raise InvalidInputError(advice[0] if advice else "no area of the card is signed")
    return signed, advice


def _with_holder(base: CaseBase, layout: str, holder: int | None) -> Layout:
    form = base.layouts.get(layout)
    if holder not in (*form.holders, *[None] * (len(form.holders) == 1)):
        raise InvalidInputError(
            f"say which holder is meant: {layout} has {' and '.join(map(str, form.holders))}"
        )
    return form


def _layout_that_fits(base: CaseBase, image: ImageSource) -> Layout | None:
    with suppress(UnreadableImageError):  # enrolling it says why
        if base.layouts.summaries() and (found := base.layouts.find(read_picture(image))):
            if len(found[0].holders) > 1:
                raise InvalidInputError("this is a joint card: say which layout and which holder are meant")
            return found[0]
    return None


def print_sheets(base: CaseBase, by: Staff, names: Mapping[str, str | None], to: Destination) -> Delivery:
    """One for each ID. Where no name is given, somebody who is enrolled gets their own."""
    if not names:
        raise InvalidInputError(_("There is nobody to print a sheet for."))
    with base.reading() as db:
        meant = {each: spellings.id_meant(db, each) for each in names}
        known = {each.person_id: each.name for each in records.people_with_ids(db, meant.values())}
    pdf = enrolment_sheets((each, name or known.get(meant[each])) for each, name in names.items())
    entry = "sheets", events.EnrolmentSheetsPrinted(count=len(names))
    return deliver(base, by, to, Document("enrolment-sheet.pdf", pdf, [entry]))[0]
