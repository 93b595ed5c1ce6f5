"""The images of one enrolment, measured and laid the same way up before any transaction starts."""

import hashlib
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum
from pathlib import Path
from typing import TypeAlias

import numpy as np

from sigedge.errors import InvalidInputError, NoSignatureError, SigedgeError, UnreadableImageError
from sigedge.features import compass
from sigedge.features.extraction import Features
from sigedge.features.query import Query
from sigedge.imaging.decoding import ImageSource, count_pages, encode_png, read_file, read_pages, read_picture
from sigedge.imaging.ink import Ink, on_paper, read_ink, signed_pages
from sigedge.imaging.sifting import looks_handwritten
from sigedge.language import N_, _
from sigedge.matching.case import Case
from sigedge.matching.decision import is_same_design
from sigedge.matching.one_to_one import looks
from sigedge.matching.readings import MOST_READINGS, Choice, are_alike, choose
from sigedge.matching.screening import Screening
from sigedge.reasons import Reason
from sigedge.results import Status

MOST_IMAGES = 100
_MOST_TRIED = 3  # of a group that may have been put down the other way


Ask: TypeAlias = Callable[[str, Ink], bool]  # whether this ink, from that image, is the signature


class Doubt(Enum):
    """Why what was taken from a picture may not be the signature."""

    SEVERAL = N_("It has several pieces of handwriting. For cards and forms, use a layout.")
    PARTED = N_("It may hold two signatures, or one with a wide gap.")
    LEFT_OVER = N_("The device is not sure which handwriting is the signature.")
    UNLIKE_HANDWRITING = N_("What the device found in it may not be handwriting.")


@dataclass(frozen=True)
class Offer:
    label: str  # what warnings call it
    file: bytes  # what would be stored
    digest: str  # of the file as it was given, so that every device derives the same key from it
    query: Query
    features: Features
    doubt: Doubt | None = None  # it is held, unless other specimens or staff settle it
    others: tuple["Offer", ...] = ()  # what else the signature may be
    is_cut_out: bool = False  # of a page

    @classmethod
    def of(cls, label: str, file: bytes) -> "Offer":
        """The likeliest signature in a file. Raises NoSignatureError, saying what to do."""
        digest, offers = digest_of(file), list[Offer]()
        for writing, page in signed_pages(read_pages(file)):
            if writing.is_parted and (not writing.joined or are_alike(*map(Query, writing.pieces[:2]))):
                raise NoSignatureError(Reason.SEVERAL_SIGNATURES)
            if writing.has_print or writing.is_parted:
                # Kept whole, a page would be sifted again by every later version, perhaps to another end.
                offers += filter(
                    None, (cls._cut_out(label, digest, ink) for ink in writing.readings[:MOST_READINGS])
                )
            else:
                # The other pages may be other people's, and would outlive their erasure.
                own = file if count_pages(file) == 1 else encode_png(page)
                offers.append(cls.of_ink(label, own, digest, writing.pieces[0]))
            if writing.is_parted and offers:
                offers[-1] = replace(offers[-1], doubt=Doubt.PARTED)
            if len(offers) >= MOST_READINGS:
                break
        if not offers:
            raise NoSignatureError(Reason.NO_SIGNATURE)
        first, *others = sorted(
            map(cls._with_its_doubt, offers[:MOST_READINGS]), key=lambda offer: offer._may_be_print
        )
        return replace(first, doubt=first.doubt or Doubt.SEVERAL, others=tuple(others)) if others else first

    @classmethod
    def of_ink(cls, label: str, file: bytes, digest: str, ink: Ink) -> "Offer":
        """Where the ink has been lifted from the file already."""
        query = Query(ink)
        return cls(label, file, digest, query, query.as_specimen())

    @classmethod
    def _cut_out(cls, label: str, digest: str, ink: Ink) -> "Offer | None":
        """It is measured from what is stored, as a later extractor will measure it."""
        page = on_paper(ink)
        try:
            offer = cls.of_ink(label, encode_png(page), digest, read_ink(page))
        except NoSignatureError:
            return None
        return replace(offer, is_cut_out=True, doubt=Doubt.UNLIKE_HANDWRITING if ink.is_at_head else None)

    @property
    def _may_be_print(self) -> bool:
        """Other specimens cannot vouch for it: two poor scans of a logo are alike without being the same."""
        return self.is_cut_out and self.doubt == Doubt.UNLIKE_HANDWRITING

    @property
    def contenders(self) -> list[Query]:
        """The first few of its readings, which other specimens may choose from."""
        likely = [each.query for each in (self, *self.others) if not each._may_be_print]
        return likely or [self.query]

    def _with_its_doubt(self) -> "Offer":
        ink = self.query.ink_at(0)
        return (
            self
            if looks_handwritten(ink.pixels, ink.pen_width)
            else replace(self, doubt=Doubt.UNLIKE_HANDWRITING)
        )

    @property
    def readings(self) -> list["Offer"]:
        """This one and the others, each as staff would vouch for it."""
        return [replace(each, doubt=None, others=()) for each in (self, *self.others)]

    def vouched(self, ask: Ask) -> "Offer | None":
        """The first of its readings that staff say is the signature."""
        return next((each for each in self.readings if ask(self.label, each.query.ink_at(0))), None)

    def passed_over(self) -> "Offer | None":
        """The next reading, once staff have said that this one is not the signature."""
        if not self.others:
            return None
        return replace(self.others[0], doubt=Doubt.LEFT_OVER, others=self.others[1:])

    def chosen(self, choice: Choice) -> "Offer":
        every = [replace(self, others=()), *self.others]
        taken = every.pop(choice.reading)
        is_alone = (
            choice.is_alone and len(self.contenders) > len(every) and taken.doubt in (None, Doubt.SEVERAL)
        )
        if is_alone or (choice.is_backed and not taken._may_be_print):
            return replace(taken, doubt=None)
        return replace(taken, doubt=taken.doubt or Doubt.SEVERAL, others=tuple(every))

    def turned(self, quarters: int) -> "Offer":
        """Clockwise. It is measured from the turned picture, as a later extractor will measure it."""
        page = np.ascontiguousarray(np.rot90(read_picture(self.file), -quarters))
        try:
            query = Query(read_ink(page))
        except NoSignatureError:
            return self
        return replace(self, file=encode_png(page), query=query, features=query.as_specimen())


Images: TypeAlias = Iterable[ImageSource | Offer] | ImageSource


@dataclass(frozen=True)
class Offers:
    """Images are known by their positions."""

    labels: list[str]
    usable: dict[int, Offer]
    rejected: dict[int, SigedgeError]
    screening: Screening
    source: Mapping[str, str] = field(default_factory=dict)  # for `Changes.add_specimen`

    @classmethod
    def of(cls, images: Images, cases: Sequence[Case] = (), ask: Ask | None = None) -> "Offers":
        """Turned to lie as the person's `cases` do, or else as most of them do, or in a tie the first.

        `ask` settles the doubts that the other images do not. Raises the first image's error where none
        is usable.
        """
        listed = [images] if isinstance(images, str | bytes | os.PathLike | np.ndarray) else list(images)
        if not 0 < len(listed) <= MOST_IMAGES:
            raise InvalidInputError(
                _(
                    "an enrolment needs from 1 to %(most)d images, not %(count)d",
                    most=MOST_IMAGES,
                    count=len(listed),
                )
            )
        labels = [_label(image, position) for position, image in enumerate(listed)]
        usable: dict[int, Offer] = {}
        rejected: dict[int, SigedgeError] = {}
        for position, (label, image) in enumerate(zip(labels, listed, strict=True)):
            try:
                usable[position] = image if isinstance(image, Offer) else Offer.of(label, read_file(image))
            except (UnreadableImageError, NoSignatureError) as error:
                rejected[position] = error
        if doubted := [position for position, offer in usable.items() if offer.doubt]:
            pictures = {position: offer.contenders for position, offer in usable.items()}
            usable |= {each: usable[each].chosen(choose(pictures, each, cases)) for each in doubted}
        for position in [position for position, offer in usable.items() if offer.doubt]:
            if ask and (vouched := usable.pop(position).vouched(ask)):
                usable[position] = vouched
            elif ask:
                rejected[position] = NoSignatureError(Reason.NO_SIGNATURE)
        if not usable:
            raise rejected[0]
        screening = Screening.of(queries := _queries(usable, usable), cases)
        if turns := _turns_needed(queries, screening, cases):
            usable |= {position: usable[position].turned(quarters) for position, quarters in turns.items()}
            screening = Screening.of(_queries(usable, screening.distinct), cases)
        return cls(labels, usable, rejected, screening)

    def statuses_beside(self, cases: Sequence[Case]) -> dict[int, Status]:
        """They are compared again only if the person's cases have changed since."""
        screening = self.screening
        if not screening.is_of(cases):
            screening = Screening.of(_queries(self.usable, screening.distinct), cases)
        statuses = screening.statuses.items()
        return {
            position: Status.HELD if self.usable[position].doubt else status for position, status in statuses
        }


def digest_of(file: bytes) -> str:
    return hashlib.sha256(file).hexdigest()


def _label(image: ImageSource | Offer, position: int) -> str:
    if isinstance(image, Offer):
        return image.label
    return (
        Path(image).name
        if isinstance(image, str | os.PathLike)
        else _("Image %(number)d", number=position + 1)
    )


def _queries(offers: dict[int, Offer], positions: Iterable[int]) -> dict[int, Query]:
    return {position: offers[position].query for position in positions}


def _turns_needed(new: Mapping[int, Query], screening: Screening, cases: Sequence[Case]) -> dict[int, int]:
    """Quarter turns clockwise, by position. A slip that lies the other way would pass for another hand."""
    if not screening.unclear:
        return {}
    active = [case.specimens for case in cases if not case.held]
    usual = active[0] if active else np.stack([new[each].as_specimen() for each in screening.alike[0]])
    return {
        each: quarters
        for group in screening.unclear
        if (quarters := _quarter_turns([new[each] for each in group[:_MOST_TRIED]], usual))
        for each in group
    }


def _quarter_turns(signatures: list[Query], usual: Features) -> int:
    for query in signatures:
        if not _quarters(compass.STEP * (query.compasses @ usual["compass"].T).max(axis=1).argmax()):
            continue
        nearest = max(looks(query, Case.of([""] * len(usual), usual)), key=lambda look: look.resemblance)
        # More than agreement is asked, because each turn is another chance for another hand.
        if is_same_design(nearest):
            return _quarters(nearest.turn)
    return 0


def _quarters(degrees: float) -> int:
    return round(degrees / 90) % 4
