"""Enrol everybody in a folder or a zip. Each person is one transaction."""

import hashlib
import pickle
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import ClassVar, NamedTuple

from sqlite_utils import Database

from sigedge.casebase import CaseBase
from sigedge.cases.measuring import Offer, Offers, digest_of
from sigedge.errors import InvalidInputError, NoSignatureError, UnreadableImageError
from sigedge.imports.owners import Owner, on_disk, planned
from sigedge.imports.plans import Import, ImportChange
from sigedge.imports.scratch import SealedFile
from sigedge.imports.sources import FolderItem, uploaded_folder
from sigedge.language import N_, _, ngettext
from sigedge.people import service as people
from sigedge.people.consent import Means
from sigedge.people.enrolment import Enrolled, ErasedError, holder_shown
from sigedge.progress import Progress
from sigedge.results import Concern, Grade, Status
from sigedge.roles import Permission, Staff
from sigedge.spreadsheets.formats import File
from sigedge.spreadsheets.questions import Question
from sigedge.spreadsheets.roster import RosterError, twins
from sigedge.spreadsheets.tables import Remark
from sigedge.store import records, spellings

_SAID_BY_FILE = (Concern.UNUSABLE, Concern.REPEATED, Concern.HELD)
_ERASED = Question(
    "erased",
    N_("People who were erased, and whose same pictures are here again"),
    {"leave": N_("Leave them out"), "enrol": N_("Enrol them again")},
    "leave",
    is_decision=True,
)


class _Holder(NamedTuple):
    """Who has an ID."""

    keys: tuple[str, ...]  # none for a newcomer, and several in a dispute
    name: str | None

    @classmethod
    def of(cls, db: Database, person_id: str) -> "_Holder":
        key = records.find_key(db, spellings.id_meant(db, person_id))
        person = records.person(db, key) if key else None
        return cls(tuple(records.keys_of(db, person.person_id)), person.name) if person else cls((), None)


class _Foreseen(NamedTuple):
    holder: _Holder
    pictures: bytes  # their digest


class OfferedPicture(NamedTuple):
    place: str
    digest: str
    offer: Callable[[], Offer] | str  # or why there is none
    file: bytes = b""  # where the digest is its own


@dataclass
class _Measures:
    """The slow part of enrolling one person's pictures."""

    offers: Offers | None = None
    repeated: int = 0
    faults: list[tuple[str, str]] = field(default_factory=list)  # each file's place, and the words


class PeopleImport(Import):
    permission = Permission.IMPORT_PEOPLE
    figures: ClassVar = {
        "new": N_("New people"),
        "added_to": N_("People with more specimens"),
        "added": N_("New specimens"),
        "held": N_("Specimens on hold"),
        "repeated": N_("Pictures imported before"),
    }

    def __init__(
        self,
        pictures: FolderItem | Path | File | list[File],
        roster: Path | File | None = None,
        *,
        consent: Means | None = None,
        is_at_kiosk: bool = False,
    ) -> None:
        """`pictures` is a folder, a zip or an uploaded folder's files.

        The kiosk also finds a roster in a folder, and does not say where a stick is mounted.
        """
        if isinstance(pictures, list):
            pictures = uploaded_folder((file.name, file.content) for file in pictures)
        elif isinstance(pictures, Path):
            pictures = on_disk(pictures, pictures.parent if is_at_kiosk else None)
        super().__init__(pictures.name)
        self.consent = consent
        self.roster: str | None = None  # the name of the one that was used
        self._sources, self._finds_roster = (pictures, roster), is_at_kiosk
        self._opened, self._kept = ExitStack(), SealedFile()
        self._foreseen: dict[str, _Foreseen] = {}

    def read(self) -> None:
        self._opened.close()
        try:
            opening = planned(*self._sources, self.answers, finds_roster=self._finds_roster)
            self._intake = self._opened.enter_context(opening)
        except RosterError as error:
            self.report.remarks += error.remarks
            raise
        self.roster, self._foreseen = self._intake.roster, {}

    def preview(self, base: CaseBase, by: Staff, progress: Progress) -> None:
        self._go_through(base, by, progress(self._intake.entries, N_("Checking")), dry_run=True)

    def stale(self, base: CaseBase) -> Iterator[str]:
        with base.reading() as db:
            for person_id, foreseen in self._foreseen.items():
                if _Holder.of(db, person_id) != foreseen.holder:
                    yield _("who has the ID %(id)s", id=person_id)

    def carry_out(self, base: CaseBase, by: Staff, progress: Progress) -> None:
        try:
            self._go_through(base, by, progress(self._intake.entries, N_("Enrolling")), dry_run=False)
        finally:
            self.close()

    def summary(self, is_preview: bool) -> list[str]:
        counts, errors = self.report.counts, len(self.report.errors)
        verb = "Would add" if is_preview else "Added"
        grades = [f"{count} {grade}" for grade in Grade if (count := self.report.grades[grade])]
        facts = [
            f"{verb} {_people(counts['new'])} and {_specimens(counts['added'])}",
            counts["added_to"] and f"adding to {_people(counts['added_to'])} already enrolled",
            counts["held"] and f"{counts['held']} on hold until staff confirm them",
            counts["repeated"]
            and ngettext("%(num)d picture", "%(num)d pictures", counts["repeated"]) + " already enrolled",
            errors and ngettext("%(num)d error", "%(num)d errors", errors),
            bool(grades) and f"grades: {', '.join(grades)}",
        ]
        return ["; ".join(fact for fact in facts if isinstance(fact, str))]

    def close(self) -> None:
        self._opened.close()
        self._kept.close()

    @property
    def _source(self) -> Mapping[str, str]:
        """What each specimen's event says of where it came from."""
        return {}

    def _pictures(self, base: CaseBase, owner: Owner) -> list[OfferedPicture]:
        return list(map(_offered, owner.files))

    def _go_through(self, base: CaseBase, by: Staff, owners: Iterable[Owner], *, dry_run: bool) -> None:
        self.report.remarks += [
            *self._intake.remarks,
            *twins(each.person_id for each in self._intake.entries),
        ]
        for owner in owners:
            pictures = self._pictures(base, owner)
            by_digest = {each.digest: each.file for each in pictures if each.digest}
            with base.reading() as db:
                now = _Foreseen(_Holder.of(db, owner.person_id), _digest(list(by_digest)))
                known = {digest for key in now.holder.keys for digest in records.digests(db, key)}
            if dry_run:
                self._foreseen[owner.person_id] = now
            elif self._foreseen.get(owner.person_id, now) != now:
                words = N_("the pictures, or who has this ID, changed after the preview, so nothing is added")
                self._remark(owner, words, is_error=True)
                continue
            key = _digest([owner.person_id, now, sorted(known)])
            if kept := self._kept.get(key):
                measures = _with_files(pickle.loads(zlib.decompress(kept)), by_digest)
            else:  # also where there was no room to keep it
                measures = _measured(base, owner.person_id, pictures, known)
                if dry_run and measures.offers:
                    self._kept.put(base.home, key, zlib.compress(pickle.dumps(_with_files(measures, {})), 1))
            measures.offers = measures.offers and replace(measures.offers, source=self._source)
            self._enrol(base, by, owner, now.holder, measures, dry_run=dry_run)

    def _enrol(
        self, base: CaseBase, by: Staff, owner: Owner, holder: _Holder, measures: _Measures, *, dry_run: bool
    ) -> None:
        for place, words in measures.faults:
            self._remark(owner, words, place, is_error=True)
        self.report.counts["repeated"] += measures.repeated
        if not (measures.offers or measures.repeated):
            return
        try:
            enrolled = people.enrol(
                base,
                by,
                owner.person_id,
                measures.offers,
                owner.name,
                consent=self.consent,
                even_if_erased=self.answers.given.get(_ERASED.name) == "enrol",
                shown=holder_shown(holder.keys[0] if holder.keys else None) if len(holder.keys) < 2 else None,
                dry_run=dry_run,
            )
        except InvalidInputError as doubt:
            if isinstance(doubt, ErasedError):
                self.answers.ask(_ERASED)
            self._remark(owner, str(doubt), is_error=measures.offers is not None)
            return
        if measures.offers:
            self._note(owner, measures.offers, enrolled)
        if change := _change(owner, enrolled):
            self.report.tell(change)

    def _note(self, owner: Owner, offers: Offers, enrolled: Enrolled) -> None:
        enrolment, before = enrolled.enrolment, enrolled.before
        self.report.counts.update(
            new=int(before is None),
            added_to=int(bool(before and enrolment.added)),
            added=enrolment.added,
            held=enrolment.held,
            repeated=len(offers.usable) - enrolment.added,
        )
        if enrolment.added and enrolled.grading:
            self.report.grades[enrolled.grading.grade] += 1
        for position, status in enrolment.statuses.items():
            if status == Status.HELD and position not in enrolment.unsure:
                words = N_(
                    "it looks different from the other specimens, and is on hold until staff confirm it"
                )
                self._remark(owner, words, offers.labels[position])
        for warning in enrolment:
            if warning.concern not in _SAID_BY_FILE:
                self._remark(owner, str(warning))
        if before and enrolment.added and not (before.name and owner.name):
            self._remark(
                owner, N_("already enrolled, and there is no name to confirm that this is the same person")
            )
        if enrolled.was_erased:
            self.answers.ask(_ERASED)
            self._remark(owner, N_("erased before with these same pictures, and now enrolled again"))

    def _remark(self, owner: Owner, words: str, about: str = "", *, is_error: bool = False) -> None:
        self.report.remarks.append(Remark(about or owner.person_id, words, owner.row, is_error))


def _with_files(measures: _Measures, files: Mapping[str, bytes]) -> _Measures:
    """A file that would be stored just as it came is not kept twice: it is taken out, or put back."""
    if not measures.offers:
        return measures
    usable = dict(measures.offers.usable)
    for position, offer in usable.items():
        if not offer.file or digest_of(offer.file) == offer.digest:
            usable[position] = replace(offer, file=files.get(offer.digest, b""))
    return replace(measures, offers=replace(measures.offers, usable=usable))


def _offered(item: FolderItem) -> OfferedPicture:
    try:
        file = item.read()
    except UnreadableImageError as error:
        return OfferedPicture(item.place, "", str(error))
    return OfferedPicture(item.place, digest_of(file), partial(Offer.of, item.place, file), file)


def _measured(base: CaseBase, person_id: str, pictures: list[OfferedPicture], known: set[str]) -> _Measures:
    """Files that are already enrolled are not even decoded, so running an import again is quick."""
    measures, fresh, seen = _Measures(), [], set(known)
    for place, digest, offer, _file in pictures:
        if isinstance(offer, str):
            measures.faults.append((place, offer))
        elif digest in seen:
            measures.repeated += 1
        else:
            try:
                fresh.append(offer())
                seen.add(digest)
            except (UnreadableImageError, NoSignatureError) as error:
                measures.faults.append((place, str(error)))
    measures.offers = base.measure(person_id, fresh) if fresh else None
    return measures


def _digest(facts: object) -> bytes:
    return hashlib.sha256(ascii(facts).encode()).digest()


def _change(owner: Owner, enrolled: Enrolled) -> ImportChange | None:
    before, enrolment = enrolled.before, enrolled.enrolment
    name = (before and before.name) or owner.name
    about = f"{enrolled.person_id} ({name})" if name else enrolled.person_id
    more = _specimens(enrolment.added)
    if enrolment.held:
        more = _("%(specimens)s, %(count)d of them on hold", specimens=more, count=enrolment.held)
    grading = enrolled.grading if enrolment.added else None
    if not before:
        return ImportChange(about, "", _("%(specimens)s to add", specimens=more), grading=grading)
    is_named = bool(name and not before.name)
    if not (enrolment.added or is_named):
        return None
    gains = [_("%(specimens)s to add", specimens=more)] * bool(enrolment.added) + [_("the name")] * is_named
    had = _specimens(before.specimens) + _(", no name") * is_named
    return ImportChange(about, had, ", and ".join(gains), grading=grading)


def _people(count: int) -> str:
    return ngettext("%(num)d person", "%(num)d people", count)


def _specimens(count: int) -> str:
    return ngettext("%(num)d specimen", "%(num)d specimens", count)
