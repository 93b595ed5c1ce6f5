"""The images of one enrolment, measured and laid the same way up before any transaction starts."""

import hashlib
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeAlias

import numpy as np

from sigedge.errors import InvalidInputError, NoSignatureError, SigedgeError, UnreadableImageError
from sigedge.features import compass
from sigedge.features.extraction import Features
from sigedge.features.query import Query
from sigedge.imaging.decoding import ImageSource, encode_png, read_file, read_pages, read_picture
from sigedge.imaging.ink import Ink, find_ink, first_signed
from sigedge.matching.case import Case
from sigedge.matching.decision import is_same_design
from sigedge.matching.one_to_one import looks
from sigedge.matching.screening import Screening
from sigedge.results import Status

MOST_IMAGES = 100
_MOST_TRIED = 3  # of a group that may have been put down the other way


@dataclass(frozen=True)
class Offer:
    label: str  # what warnings call it
    file: bytes  # what would be stored
    digest: str  # of the file as it was given, so that every device derives the same key from it
    query: Query
    features: Features

    @classmethod
    def of(cls, label: str, file: bytes) -> "Offer":
        digest, pages = digest_of(file), read_pages(file)
        number, page, ink = first_signed(pages)
        if number > 0 or next(pages, None) is not None:
            file = encode_png(page)  # the other pages may be other people's, and would outlive their erasure
        return cls.of_ink(label, file, digest, ink)

    @classmethod
    def of_ink(cls, label: str, file: bytes, digest: str, ink: Ink) -> "Offer":
        """Where the ink has been lifted from the file already."""
        query = Query(ink)
        return cls(label, file, digest, query, query.as_specimen())

    def turned(self, quarters: int) -> "Offer":
        """Clockwise. It is measured from the turned picture, as a later extractor will measure it."""
        page = np.ascontiguousarray(np.rot90(read_picture(self.file), -quarters))
        try:
            query = Query(find_ink(page))
        except NoSignatureError:
            return self
        return Offer(self.label, encode_png(page), self.digest, query, query.as_specimen())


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
    def of(cls, images: Images, cases: Sequence[Case] = ()) -> "Offers":
        """Turned to lie as the person's `cases` do, or else as most of them do, or in a tie the first.

        Raises the first image's error where none is usable.
        """
        listed = [images] if isinstance(images, str | bytes | os.PathLike | np.ndarray) else list(images)
        if not 0 < len(listed) <= MOST_IMAGES:
            raise InvalidInputError(f"an enrolment needs from 1 to {MOST_IMAGES} images, not {len(listed)}")
        labels = [_label(image, position) for position, image in enumerate(listed)]
        usable: dict[int, Offer] = {}
        rejected: dict[int, SigedgeError] = {}
        for position, (label, image) in enumerate(zip(labels, listed, strict=True)):
            try:
                usable[position] = image if isinstance(image, Offer) else Offer.of(label, read_file(image))
            except (UnreadableImageError, NoSignatureError) as error:
                rejected[position] = error
        if not usable:
            raise rejected[0]
        screening = Screening.of(queries := _queries(usable, usable), cases)
        if turns := _turns_needed(queries, screening, cases):
            usable |= {position: usable[position].turned(quarters) for position, quarters in turns.items()}
            screening = Screening.of(_queries(usable, screening.distinct), cases)
        return cls(labels, usable, rejected, screening)

    def statuses_beside(self, cases: Sequence[Case]) -> dict[int, Status]:
        """They are compared again only if the person's cases have changed since."""
        if self.screening.is_of(cases):
            return self.screening.statuses
        return Screening.of(_queries(self.usable, self.screening.distinct), cases).statuses


def digest_of(file: bytes) -> str:
    return hashlib.sha256(file).hexdigest()


def _label(image: ImageSource | Offer, position: int) -> str:
    if isinstance(image, Offer):
        return image.label
    return Path(image).name if isinstance(image, str | os.PathLike) else f"Image {position + 1}"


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
