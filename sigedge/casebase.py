"""The public API: retrieve, reuse, revise, retain."""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from datetime import date, datetime
from pathlib import Path
from typing import Self, TypeAlias

from sqlite_utils import Database

from sigedge.cases import checking, enrolling, erasing, index, picking, rebuilding, retaining
from sigedge.cases.measuring import Ask, Images, Offers
from sigedge.errors import InvalidInputError, NoSignatureError
from sigedge.features.query import Query
from sigedge.forms.catalogue import Layouts
from sigedge.imaging.decoding import ImageSource, read_pages
from sigedge.imaging.ink import Ink, find_writing, signed_pages
from sigedge.progress import Progress, silently
from sigedge.results import (
    Decision,
    Enrolment,
    Identification,
    Person,
    Retention,
    Specimen,
    Status,
    Strictness,
    Verification,
)
from sigedge.roles import Permission, Staff
from sigedge.store import clock, events, records, spellings
from sigedge.store.changes import Changes
from sigedge.store.database import Store
from sigedge.store.settings import STRICTNESS
from sigedge.text import clean_id, clean_name, clean_note

Signature: TypeAlias = ImageSource | Ink | Query


class CaseBase:
    """The people enrolled in one home folder. Threads may share it, and processes the folder.

    `actor` is who the event log names for each change. Opening measures any specimens that a sync has left,
    unless `catching_up` is false because the caller does so while it runs.
    """

    def __init__(
        self,
        home: str | os.PathLike[str],
        *,
        actor: str = "library",
        progress: Progress = silently,
        catching_up: bool = True,
    ) -> None:
        self.store, self._index, self.actor = Store(Path(home).expanduser()), index.CaseIndex(), actor
        self.home, self.layouts = self.store.home, Layouts(self.store, self.changing)
        with ExitStack() as on_failure:
            on_failure.callback(self.close)
            rebuilding.ensure_current_features(self.store, progress)
            erasing.finish_if_interrupted(self.store)
            if catching_up:
                rebuilding.finish_if_interrupted(self.store, progress)
            on_failure.pop_all()

    def read(self, image: Signature, *, layout: str | None = None, person_id: str | None = None) -> Query:
        """Find and measure a signature once, for several checks. Raises NoSignatureError.

        Of several pieces of handwriting, it is the one most like the specimens of `person_id`, or of anybody.
        """
        if isinstance(image, Query):
            return image
        if isinstance(image, Ink):
            return Query(image)
        signed = signed_pages(
            read_pages(image), lambda page: find_writing(self.layouts.signature(page, layout))
        )
        pages = [writing for writing, _ in signed]
        if len(pages) == len(pages[0].pieces) == 1:
            return Query(pages[0].pieces[0])
        with self.reading() as db:
            return picking.pick(self._index.recall(db), pages, person_id and self.id_meant(person_id))

    def identify(
        self, image: Signature, *, layout: str | None = None, leaving_out: str | None = None
    ) -> Identification:
        """Whose signature is this?

        `layout` names the form that it is on, or else any layout that fits is used. `leaving_out` is the
        key of a specimen to leave out.
        """
        try:
            query = self.read(image, layout=layout)
        except NoSignatureError as advice:
            return Identification(Decision.RETRY, advice.reason_code)
        with self.reading() as db:
            return checking.identify(self._index.recall(db, leaving_out), query)

    def verify(
        self, person_id: str, image: Signature, *, layout: str | None = None, leaving_out: str | None = None
    ) -> Verification:
        """Is this that person's signature? The options are those of `identify`."""
        try:
            query = self.read(image, layout=layout, person_id=person_id)
        except NoSignatureError as advice:
            return Verification(Decision.RETRY, advice.reason_code, note=self.person(person_id).note)
        with self.reading() as db:
            return checking.verify(db, self.id_meant(person_id), query, leaving_out=leaving_out)

    def explain(self, person_id: str, image: Signature, *, layout: str | None = None) -> bytes:
        """A PNG of the signature over the person's nearest specimen. It is for staff's eyes only."""
        query = self.read(image, layout=layout, person_id=person_id)
        with self.reading() as db:
            return checking.explain(db, self.id_meant(person_id), query)

    def enrol(self, person_id: str, images: Images | Offers, name: str | None = None) -> Enrolment:
        """Add a person, or specimens to one. Returns warnings, and refuses only if no image is usable."""
        person_id, name = clean_id(person_id), clean_name(name)
        offers = self.measure(person_id, images)
        with self.changing() as changes:
            return enrolling.enrol(changes, self._index, person_id, name, offers)

    def appraise(self, person_id: str, images: Images | Offers, name: str | None = None) -> Enrolment:
        """What `enrol` would return. It changes nothing."""
        person_id, name = clean_id(person_id), clean_name(name)
        offers = self.measure(person_id, images)
        with self.reading() as db:
            return enrolling.appraise(db, self._index, person_id, name, offers)

    def measure(self, person_id: str, images: Images | Offers, ask: Ask | None = None) -> Offers:
        """For services: the slow part of `enrol` and `appraise`, to do before a transaction."""
        if isinstance(images, Offers):
            return images
        with self.reading() as db:
            person = records.find_key(db, clean_id(person_id))
            cases = index.cases_of(db, person) if person else []
        return Offers.of(images, cases, ask)

    def retain(
        self,
        person_id: str,
        image: Signature,
        vouched: bool = False,
        signed_on: date | None = None,
        *,
        layout: str | None = None,
        check_key: str | None = None,
    ) -> Retention:
        """Offer a checked signature to the person's case, which says whether it kept it, and why.

        `vouched` says that staff saw who the signer is. `signed_on` is today by default.
        `check_key` is for services: the specimen is withdrawn if that check is turned down.
        """
        person_id, day = self.person(person_id).person_id, _day_signed(signed_on)
        try:
            query = self.read(image, layout=layout, person_id=person_id)
            signing = retaining.Signing(person_id, query, vouched, day, check_key)
            with self.reading() as db:
                appraisal = retaining.appraise(db, self._index, signing)
            if not appraisal.keeps:
                return Retention(appraisal.reason)
            offer = retaining.offer_of(signing.query, appraisal.turn)
        except NoSignatureError as advice:
            return Retention(advice.reason_code)
        with self.changing() as changes:
            return retaining.retain(changes, self._index, signing, appraisal, offer)

    def confirm(self, person_id: str, specimen: str) -> None:
        """Staff vouch for a held or retired specimen, by its key: it is compared from now on."""
        self._set_status(person_id, specimen, Status.ACTIVE)

    def retire(self, person_id: str, specimen: str) -> None:
        """Stop comparing with a specimen. `confirm` brings it back."""
        self._set_status(person_id, specimen, Status.RETIRED)

    def rename(self, person_id: str, name: str | None) -> None:
        self._edit(person_id, events.PersonEdited(name=clean_name(name)))

    def set_note(self, person_id: str, note: str | None, *, always_review: bool = False) -> None:
        """Staff see the note with each result. `always_review` turns `no_match` into `review`."""
        self._edit(person_id, events.PersonEdited(note=clean_note(note), always_review=always_review))

    def suspend(self, person_id: str, suspended: bool = True) -> None:
        """A suspended person's signature gives `review` at best."""
        self._edit(person_id, events.PersonEdited(suspended=suspended))

    def erase(self, person_id: str) -> None:
        """Leave nothing of a person: no ID, name, note, image or feature, and no place on any list."""
        with self.changing() as changes:
            erasing.erase(changes, self.id_meant(person_id))
        erasing.finish(self.store)

    def people(self) -> list[Person]:
        """Everybody, in the order of their IDs."""
        with self.reading() as db:
            return records.people(db)

    def person(self, person_id: str) -> Person:
        with self.reading() as db:
            return records.person(db, records.key_of(db, self.id_meant(person_id)))

    def id_meant(self, person_id: str) -> str:
        """For services: the ID in the letter case that it is known by, where that is unambiguous."""
        with self.reading() as db:
            return spellings.id_meant(db, clean_id(person_id))

    def head_count(self) -> int:
        with self.reading() as db:
            return records.head_count(db)

    def specimens(self, person_id: str) -> list[Specimen]:
        """Oldest first, retired ones included."""
        with self.reading() as db:
            return records.specimens(db, records.key_of(db, self.id_meant(person_id)))

    def specimen_image(self, specimen: str) -> bytes:
        """The file that was enrolled, by the specimen's key. It is for staff's eyes only."""
        with self.reading() as db:
            return records.image(db, specimen)

    def strictness(self) -> Strictness:
        with self.reading() as db:
            return STRICTNESS.of(db)

    def set_strictness(self, strictness: str) -> None:
        with self.changing() as changes:
            changes.set_setting(STRICTNESS, strictness)

    def reading(self) -> AbstractContextManager[Database]:
        """For services: one consistent view, which other calls inside the block share."""
        return self.store.reading()

    @contextmanager
    def changing(self, by: Staff | None = None, permission: Permission | None = None) -> Iterator[Changes]:
        """For services: one transaction, which other calls inside the block join. Others wait for it.

        Its entries name `by`, who must have the `permission`, or else whoever the enclosing block names.
        """
        if by and permission:
            by.require(permission)
        with self.store.writing() as db:
            enclosing = self.store.actor
            self.store.actor = actor = by.actor if by else enclosing or self.actor
            try:
                yield Changes(db, actor)
            finally:
                self.store.actor = enclosing

    def close(self) -> None:
        self.store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _set_status(self, person_id: str, specimen: str, status: Status) -> None:
        with self.changing() as changes:
            person = records.undisputed_key_of(changes.db, self.id_meant(person_id))
            enrolling.set_statuses(changes, person, {specimen: status})

    def _edit(self, person_id: str, edit: events.PersonEdited) -> None:
        with self.changing() as changes:
            changes.record(records.undisputed_key_of(changes.db, self.id_meant(person_id)), edit)


def _day_signed(given: date | None) -> date:
    today = clock.now().astimezone().date()
    day = given.date() if isinstance(given, datetime) else today if given is None else given
    if not isinstance(day, date):
        raise InvalidInputError(f"signed_on is a date, not {given!r}")
    if day > today:
        raise InvalidInputError(f"signed_on is {day}, which is after today, {today}")
    return day
