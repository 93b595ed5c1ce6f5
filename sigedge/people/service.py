"""What staff can do with people, their specimens and the paper that they sign.

Each change is one transaction, or part of the caller's. A `key` is a person's, from `find` or a search.
`shown` is the property of that name of whatever the page or the prompt showed.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import date
from typing import Any

from sigedge.arrays import Pixels
from sigedge.casebase import CaseBase
from sigedge.cases import erasing, grades
from sigedge.cases.enrolling import set_statuses
from sigedge.cases.measuring import Ask, Images, Offer, Offers
from sigedge.checks.printed_ids import PaperIds, ids_on
from sigedge.checks.service import record_viewing
from sigedge.confirming import Shown, merged_edits, require_unchanged
from sigedge.errors import InvalidInputError, NoSignatureError, StaleError, UnknownPersonError
from sigedge.exports import Delivery, Destination, Document, deliver
from sigedge.forms.sheets import enrolment_sheets, read_sheet
from sigedge.imaging.decoding import ImageSource, read_pages, read_picture
from sigedge.imaging.ink import drawn_specimen
from sigedge.imaging.ink import sketch as sketch
from sigedge.language import N_, _
from sigedge.people import enrolment, erasure, export, profiles, sheet_stacks, specimens
from sigedge.people.consent import Means, consent_of, record_consent
from sigedge.people.enrolment import Draft, Enrolled, ErasedError, SheetOutcome
from sigedge.people.erasure import ErasurePlan, Footprint
from sigedge.people.profiles import Profile
from sigedge.people.sheet_stacks import EnrolmentStack, SheetState
from sigedge.people.specimens import SpecimenHistory
from sigedge.people.wording import OtherName, PeopleFilter
from sigedge.progress import Progress, silently
from sigedge.results import DETAILS, Caution, Enrolment, Retention, Status
from sigedge.roles import Permission, Staff
from sigedge.store import erasure as store_erasure
from sigedge.store import events, records, spellings
from sigedge.store.changes import Changes
from sigedge.store.settings import RENEWAL_YEARS
from sigedge.text import clean_detail, clean_id, clean_name

_ERASED_AT_ONCE = 50  # in one transaction, which checks have to wait for

# Enrolling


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
                page, owner, 0, sheet.advice, f"No box on the sheet of {owner} holds a signature."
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
    base: CaseBase, layout: str, images: Sequence[ImageSource], holder: int | None = None
) -> tuple[list[Offer], list[str]]:
    """For `enrol`: one holder's signatures on every page, and why any page or area gave none."""
    form = base.layouts.get(layout)
    if holder not in (*form.holders, *[None] * (len(form.holders) == 1)):
        raise InvalidInputError(
            f"say which holder is meant: {layout} has {' and '.join(map(str, form.holders))}"
        )
    offers, advice = enrolment.offers_on_cards(form, images, holder or 1)
    if not offers:
        raise InvalidInputError(advice[0] if advice else "no area of the card is signed")
    return offers, advice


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


# A stack of signed sheets, which is fed, previewed and then saved


def begin_stack(base: CaseBase, by: Staff) -> EnrolmentStack:
    by.require(Permission.ENROL_FROM_SHEETS)
    return EnrolmentStack(latest_erasure(base))


def outlives_an_erasure(base: CaseBase, stack: EnrolmentStack) -> bool:
    """Then it may hold the name and the signatures of somebody of whom nothing is to be left."""
    return stack.latest_erasure != latest_erasure(base)


def feed_stack(
    base: CaseBase,
    by: Staff,
    stack: EnrolmentStack,
    scans: Sequence[tuple[str, ImageSource]],
    person_id: str | None = None,
    progress: Progress = silently,
) -> None:
    """Read each page, and foresee what saving it would do. `person_id` is for a sheet without a code."""
    by.require(Permission.ENROL_FROM_SHEETS)
    given_id = clean_id(person_id) if person_id else None
    for name, scan in scans:
        for sheet in sheet_stacks.sheets_in(name, scan, given_id, progress):
            stack.require_room()
            with sheet.refusing():
                if sheet.person_id and not sheet.error:
                    sheet.enrolled = enrol(
                        base, by, sheet.person_id, sheet.offers(), sheet.name, dry_run=True
                    )
            stack.add(sheet)


def remove_sheet(by: Staff, stack: EnrolmentStack, key: str) -> None:
    by.require(Permission.ENROL_FROM_SHEETS)
    stack.remove(key)


def save_stack(
    base: CaseBase,
    by: Staff,
    stack: EnrolmentStack,
    consent: Means,
    shown: Shown | None = None,
    progress: Progress = silently,
) -> None:
    """Each sheet is one transaction. One whose ID has changed hands since the preview is refused."""
    by.require(Permission.ENROL_FROM_SHEETS)
    require_unchanged(shown, stack.shown)
    for sheet in progress(stack.waiting, N_("Enrolling")):
        if not (foreseen := sheet.enrolled):
            continue
        with sheet.refusing():
            offers = base.measure(foreseen.person_id, sheet.offers())
            with base.changing(by) as changes:
                if outlives_an_erasure(base, stack):
                    raise StaleError(N_("somebody has been erased since the preview"))
                holder = enrolment.holder_shown(foreseen.key)
                done = enrol(base, by, foreseen.person_id, offers, sheet.name, consent=consent, shown=holder)
                keys = [each.key for each in records.specimens(changes.db, done.key or "")]
            sheet.note_saved(done, keys[len(keys) - done.enrolment.added :])


def undo_stack(
    base: CaseBase,
    by: Staff,
    stack: EnrolmentStack,
    shown: Shown | None = None,
    progress: Progress = silently,
) -> None:
    """Retire what it added. A newcomer keeps a record, since erasing that would take them off every list."""
    by.require(Permission.CHANGE_SPECIMENS)
    require_unchanged(shown, stack.shown)
    for sheet in progress(stack.saved, N_("Undoing")):
        if not (done := sheet.enrolled) or not done.key:
            continue
        with sheet.refusing():
            with _changing(base, by, None, done.key) as (changes, found):
                if not (done.before and done.before.specimens):
                    specimens.undo_first(changes, found.key, sheet.specimens, done.enrolment.addition)
                elif done.enrolment.addition:
                    specimens.undo_addition(changes, found.key, done.enrolment.addition)
            sheet.state = SheetState.UNDONE


# Finding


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


# A person's record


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


# Specimens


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


# Exporting and erasing. These take an ID, which may be on a list without being enrolled.


def footprint(base: CaseBase, person_id: str) -> Footprint:
    with base.reading() as db:
        return erasure.footprint(db, person_id)


def latest_erasure(base: CaseBase) -> int:
    """A number that changes with each erasure, here or by a sync."""
    with base.reading() as db:
        return store_erasure.latest(db)


def export_person(
    base: CaseBase, by: Staff, person_id: str, to: Destination, shown: Shown | None = None
) -> Delivery:
    by.require(Permission.EXPORT_PERSON)
    with base.reading() as db:
        held = footprint(base, person_id)
        require_unchanged(shown, held.shown)
        subjects = held.subjects
        files = export.contents(db, held.person_id, subjects)
    entry = subjects[0], events.PersonExported()
    document = Document(f"record-{subjects[0][:8]}.zip", export.zipped(files), [entry], has_signatures=True)
    return deliver(base, by, to, document)[0]


def erase(base: CaseBase, by: Staff, person_id: str, shown: Shown | None = None) -> Footprint:
    """Returns what has gone. Call it outside a transaction."""
    with base.changing(by, Permission.ERASE) as changes:
        held = footprint(base, person_id)
        require_unchanged(shown, held.shown)
        erasing.erase(changes, held.person_id)
    erasing.finish(base.store)
    return held


def plan_erasing_listed(
    base: CaseBase, names: Mapping[str, str | None], most: int | None = None
) -> ErasurePlan:
    """By ID. A name, where one is given, guards against a mistyped ID."""
    plan = ErasurePlan()
    for person_id, name in names.items():
        try:
            held = footprint(base, person_id)
        except UnknownPersonError:
            plan.left_out[person_id] = N_("nothing is stored under this ID")
            continue
        if other := next((each for each in held.names if enrolment.is_other_name(each, name)), None):
            plan.left_out[person_id] = _("it belongs to %(other)s, not to %(name)s", other=other, name=name)
        else:
            plan.add(held, most)
    return plan


def plan_erasing_unseen(base: CaseBase, days: int, most: int | None = None) -> ErasurePlan:
    """Those who have not been enrolled, checked or put on a list for so long."""
    plan = ErasurePlan()
    with base.reading() as db:
        since = erasure.cutoff(db, days)
        ids = erasure.ids_unseen_since(db, since)
    for person_id in ids:
        with base.reading() as db, suppress(UnknownPersonError):
            if (held := footprint(base, person_id)).last_seen and held.last_seen < since:
                if why := erasure.why_kept(db, held.person_id):
                    plan.left_out[held.person_id] = why
                else:
                    plan.add(held, most)
    return plan


def erase_many(
    base: CaseBase, by: Staff, person_ids: Sequence[str], shown: Shown, progress: Progress = silently
) -> int:
    """Those of a plan, a few to a transaction. Call it outside one. Returns how many."""
    by.require(Permission.ERASE)
    plan, erased = plan_erasing_listed(base, dict.fromkeys(person_ids)), 0
    require_unchanged(shown, plan.shown)
    ids = list(plan.by_id)
    batches = [ids[at : at + _ERASED_AT_ONCE] for at in range(0, len(ids), _ERASED_AT_ONCE)]
    try:
        for batch in progress(batches, "Erasing"):
            with base.changing(by) as changes:
                now = plan_erasing_listed(base, dict.fromkeys(batch)).footprints
                if not all(map(plan.covers, now)):
                    words = N_(
                        "%(count)d were erased. The rest were not, because one of them has just been seen."
                    )
                    raise StaleError(_(words, count=erased))
                for held in now:
                    with suppress(UnknownPersonError):  # their only listing named somebody before them too
                        erasing.erase(changes, held.person_id)
            erased += len(batch)
    finally:
        erasing.finish(base.store)
    return erased


@contextmanager
def _changing(
    base: CaseBase, by: Staff, permission: Permission | None, key: str
) -> Iterator[tuple[Changes, Profile]]:
    """A transaction on one person, whose ID must not be disputed."""
    with base.changing(by, permission) as changes:
        found = profiles.profile(changes.db, key)
        records.undisputed_key_of(changes.db, found.person.person_id)
        yield changes, found


def _clean(name: str, value: str | bool | None) -> str | bool | None:
    longest = DETAILS[name].longest
    return clean_detail(profiles.as_text(value), DETAILS[name].label, longest) if longest else bool(value)
