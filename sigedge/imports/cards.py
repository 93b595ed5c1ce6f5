"""Enrol everybody in a stack of signature cards that have one layout."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path, PurePath
from typing import ClassVar

from sigedge.casebase import CaseBase
from sigedge.cases.measuring import MOST_IMAGES, Offer
from sigedge.errors import InvalidInputError, NoSignatureError
from sigedge.forms.catalogue import LayoutSummary
from sigedge.imports import intakes
from sigedge.imports.card_owners import Attribution, CardList, Holder
from sigedge.imports.card_stacks import CardCut, CardPage, CardStack, FedCards, pictures_in
from sigedge.imports.owners import Intake, Owner, roster_in, wrappings
from sigedge.imports.people import OfferedPicture, PeopleImport
from sigedge.imports.sources import FolderItem, OnDisk, Packed
from sigedge.imports.zips import is_zip, opened_zip
from sigedge.language import N_, _, ngettext
from sigedge.people.consent import Means
from sigedge.progress import Progress
from sigedge.reasons import Reason
from sigedge.results import Status
from sigedge.roles import Staff
from sigedge.spreadsheets.formats import File
from sigedge.spreadsheets.roster import RosterError
from sigedge.spreadsheets.tables import Remark
from sigedge.store import events, log, spellings
from sigedge.text import clean_id


@dataclass(frozen=True)
class CardCorrection:
    """What staff have said about one card on the contact sheet."""

    ids: Mapping[int, str] = field(default_factory=dict)  # by holder
    dropped: frozenset[int] = frozenset()  # areas


@dataclass
class Contact:
    """One card on the contact sheet."""

    page: CardPage
    holders: dict[int, Holder]  # of those who have signed
    remarks: list[Remark] = field(default_factory=list)

    @property
    def is_left_out(self) -> bool:
        """Wholly or in part."""
        return any(remark.is_error for remark in self.remarks)

    def words(self, remark: Remark) -> str:
        """After the area or the ID that it is about, if it is not about the whole card."""
        about = remark.about.removeprefix(self.page.place).strip(", ")
        return f"{about}: {_(remark.words)}" if about else _(remark.words)


class CardImport(PeopleImport):
    figures: ClassVar = {"cards": N_("Cards"), **PeopleImport.figures}

    def __init__(
        self,
        pictures: FolderItem | Path | File | list[File] | FedCards,
        layout: str,
        roster: Path | File | None = None,
        *,
        consent: Means | None = None,
        is_at_kiosk: bool = False,
    ) -> None:
        """`pictures` may also be one picture or PDF, or what the scanner has been fed."""
        self._fed = pictures if isinstance(pictures, FedCards) else None
        chosen = Packed(_("Cards from the scanner")) if isinstance(pictures, FedCards) else pictures
        super().__init__(chosen, roster, consent=consent, is_at_kiosk=is_at_kiosk)
        self.layout, self.key = layout, log.new_key()
        self.stack, self.listed = CardStack(), CardList()
        self.contacts: list[Contact] = []  # doubts first
        self.corrections: dict[int, CardCorrection] = {}  # by the card's number
        self._cut_by: LayoutSummary | None = None
        self._cuts: dict[str, list[tuple[CardPage, CardCut]]] = {}  # by ID

    def read(self) -> None:
        self._opened.close()
        self._files, roster = self._found(self._opened)
        if not self._files:
            raise InvalidInputError(
                _("there is nothing to import from %(name)s: it holds no pictures", name=self.name)
            )
        try:
            self.listed = CardList.read(roster, self.answers) if roster else CardList()
        except RosterError as error:
            self.report.remarks += error.remarks
            raise
        self.roster, self._foreseen, self.contacts = self.listed.roster.file, {}, []

    def preview(self, base: CaseBase, by: Staff, progress: Progress) -> None:
        contacts = self._plan(base, progress)
        super().preview(base, by, progress)
        about = defaultdict(list)
        for remark in self.report.remarks:
            about[remark.about].append(remark)
        for contact in contacts:
            page, ids = contact.page, dict.fromkeys(each.person_id for each in contact.holders.values())
            places = [page.place, *map(page.place_of, page.cuts), *filter(None, ids)]
            contact.remarks = [remark for place in places for remark in about.get(place, ())]
        self.contacts = sorted(contacts, key=lambda each: (not each.is_left_out, not each.remarks))

    def stale(self, base: CaseBase) -> Iterator[str]:
        if base.layouts.summaries().get(self.layout) != self._cut_by:
            yield _("the layout %(name)s", name=self.layout)
        yield from super().stale(base)

    def carry_out(self, base: CaseBase, by: Staff, progress: Progress) -> None:
        if not self.is_previewed:
            self._plan(base, progress)
        self.report.counts["cards"], self.contacts = len(self.stack.pages), []
        if self._intake.entries:
            with base.changing(by) as changes:
                changes.record(self.key, events.IntakeBegun(layout=self.layout))
        super().carry_out(base, by, progress)

    def summary(self, is_preview: bool) -> list[str]:
        cards = ngettext("%(num)d card", "%(num)d cards", self.report.counts["cards"])
        lines = [f"{cards}. {line}" for line in super().summary(is_preview)]
        return lines + [f"To undo it: sigedge intake undo {self.key[: intakes.SHORT_KEY]}"] * bool(
            self.report.counts["added"] and not is_preview
        )

    def close(self) -> None:
        super().close()
        self.stack.close()
        if self._fed:
            self._fed.close()

    def correct(self, number: int, correction: CardCorrection) -> None:
        """The next preview goes by it."""
        ids = {holder: clean_id(each) for holder, each in correction.ids.items()}
        if (correction := replace(correction, ids=ids)) != self.corrections.get(number, CardCorrection()):
            self.corrections[number], self.is_previewed = correction, False

    @property
    def _source(self) -> Mapping[str, str]:
        return {"intake": self.key}

    def _pictures(self, base: CaseBase, owner: Owner) -> list[OfferedPicture]:
        with base.reading() as db:
            undone = intakes.undone_digests(db, owner.person_id)
        pictures = []
        for page, cut in self._cuts[owner.person_id]:
            digest = cut.digest
            while digest in undone:  # or it would count as enrolled already
                digest = hashlib.sha256(digest.encode()).hexdigest()
            pictures.append(
                OfferedPicture(page.place_of(cut), digest, partial(self._offer, page, cut, digest))
            )
        return pictures

    def _offer(self, page: CardPage, cut: CardCut, digest: str) -> Offer:
        file, ink = self.stack.content(cut)
        if not ink:
            raise NoSignatureError(Reason.NO_SIGNATURE)
        return Offer.of_ink(page.place_of(cut), file, digest, ink)

    def _found(
        self, opened: ExitStack
    ) -> tuple[list[tuple[PurePath | None, FolderItem]], Path | File | None]:
        """The files, and the list that was given or that lies with them."""
        chosen, roster = self._sources
        if self._fed:
            return [(None, file) for file in self._fed.files], roster
        if isinstance(chosen, Path | File) and is_zip(chosen.name):
            levels = list(wrappings(opened.enter_context(opened_zip(chosen))))
            return [*pictures_in(levels[-1])], roster or next(filter(None, map(roster_in, levels)), None)
        if isinstance(chosen, Path | File):
            chosen = OnDisk(chosen) if isinstance(chosen, Path) else Packed.of(chosen.name, chosen.content)
        finds_roster = self._finds_roster and chosen.is_folder
        return [*pictures_in(chosen)], roster or (roster_in(chosen) if finds_roster else None)

    def _plan(self, base: CaseBase, progress: Progress) -> list[Contact]:
        """Cut the cards, unless that has been done, and give each cut to its owner."""
        layout, summary = base.layouts.get(self.layout), base.layouts.summaries().get(self.layout)
        if summary != self._cut_by:
            self.stack.close()
            self.stack, self.corrections = CardStack(), {}
            self.stack.read(layout, self._files, base.home, progress)
            self._cut_by = summary
        self.report.counts["cards"] = len(self.stack.pages)

        @cache
        def known(person_id: str) -> str | None:
            with base.reading() as db:
                return spellings.known_as(db, person_id)

        clues = [page.clues for page in self.stack.pages]
        attribution = Attribution(clues, layout.holders, self.listed, known, self.answers)
        contacts = [self._contact(page, attribution) for page in self.stack.pages]
        self._cuts, claims = defaultdict(list), defaultdict(list)
        for contact in contacts:
            for number, holder in contact.holders.items():
                claims[holder.person_id and base.id_meant(holder.person_id)].append((contact, number))
        for person_id, own in claims.items():
            if person_id:
                self._settle(base, person_id, own)
        roster = self.listed.roster
        entries = [
            Owner(each, roster.names.get(roster.meant(each)), [], roster.rows.get(each))
            for each in self._cuts
        ]
        remarks = [remark for contact in contacts for remark in self._remarks(contact)]
        self._intake = Intake(entries, [*remarks, *self._remarks_on_the_stack()], roster.file)
        return contacts

    def _wanted(self, page: CardPage) -> list[CardCut]:
        dropped = self.corrections.get(page.number, CardCorrection()).dropped
        return [cut for cut in page.cuts if cut.area not in dropped]

    def _contact(self, page: CardPage, attribution: Attribution) -> Contact:
        typed = self.corrections.get(page.number, CardCorrection()).ids
        holders = {
            number: Holder(typed[number]) if number in typed else attribution.of(page.number - 1, number)
            for number in sorted({cut.holder for cut in page.cuts})
        }
        ids = [each.person_id.casefold() for each in holders.values() if each.person_id]
        if len(set(ids)) < len(ids):
            holders = dict.fromkeys(holders, Holder(doubt=N_("two of its holders have the same ID")))
        return Contact(page, holders)

    def _settle(self, base: CaseBase, person_id: str, claims: list[tuple[Contact, int]]) -> None:
        """Where cards have one number and their signatures disagree, it was misread or is not an ID."""
        cuts = [
            (contact.page, cut)
            for contact, holder in claims
            for cut in self._wanted(contact.page)
            if cut.holder == holder and not cut.fault
        ]
        is_unsure = len({page.number for page, _cut in cuts}) > 1 and any(
            contact.holders[holder].is_from_number for contact, holder in claims
        )
        doubt = None
        if len(cuts) > MOST_IMAGES:
            doubt = _("%(count)d cards have the ID %(id)s", count=len(claims), id=person_id)
        elif is_unsure:
            offers = [self._offer(page, cut, cut.digest) for page, cut in cuts]
            if Status.HELD in base.measure(person_id, offers).screening.statuses.values():
                doubt = _("another card reads as %(id)s too, and their signatures differ", id=person_id)
        for contact, holder in claims if doubt else ():
            contact.holders[holder] = Holder(doubt=doubt)
        if cuts and not doubt:
            self._cuts[person_id] = cuts

    def _remarks(self, contact: Contact) -> Iterable[Remark]:
        page, wanted = contact.page, self._wanted(contact.page)
        if page.fault or not page.cuts:
            yield Remark(page.place, page.fault or N_("no area of it is signed"), is_error=True)
        doubts = (each.doubt for at, each in contact.holders.items() if at in {cut.holder for cut in wanted})
        yield from (Remark(page.place, doubt, is_error=True) for doubt in dict.fromkeys(doubts) if doubt)
        yield from (
            Remark(page.place_of(cut), cut.fault.sentence, is_error=True) for cut in wanted if cut.fault
        )

    def _remarks_on_the_stack(self) -> Iterator[Remark]:
        roster, enrolled = self.listed.roster, set(map(self.listed.roster.meant, self._cuts))
        yield from roster.left_out
        if count := self.stack.blank_pages:
            yield Remark(
                "",
                ngettext("%(num)d blank page was skipped", "%(num)d blank pages were skipped", count),
            )
        for person_id in roster.names:
            if person_id not in enrolled:
                yield Remark(
                    person_id, N_("on the list, but without a usable card"), roster.rows.get(person_id)
                )
