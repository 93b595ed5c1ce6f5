"""The images of one enrolment, measured before any transaction starts."""

import hashlib
import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from sigedge.errors import InvalidInputError, NoSignatureError, SigedgeError, UnreadableImageError
from sigedge.features.extraction import Features
from sigedge.features.query import Query
from sigedge.imaging.decoding import ImageSource, encode_png, read_file, read_pages
from sigedge.imaging.ink import first_signed
from sigedge.results import Caution, Concern

MOST_IMAGES = 100


@dataclass(frozen=True)
class Offer:
    label: str  # what warnings call it
    file: bytes
    digest: str
    query: Query
    features: Features


@dataclass(frozen=True)
class Offers:
    usable: list[Offer]
    rejected: dict[int, SigedgeError]  # by position among the images
    warnings: list[Caution]

    @classmethod
    def of(cls, images: Iterable[ImageSource] | ImageSource) -> "Offers":
        """Raises the first image's error where none is usable."""
        listed = [images] if isinstance(images, str | bytes | os.PathLike | np.ndarray) else list(images)
        if not 0 < len(listed) <= MOST_IMAGES:
            raise InvalidInputError(f"an enrolment takes from 1 to {MOST_IMAGES} images, not {len(listed)}")
        offers = cls([], {}, [])
        for position, image in enumerate(listed):
            label = Path(image).name if isinstance(image, str | os.PathLike) else f"Image {position + 1}"
            try:
                offers.usable.append(_measured(label, read_file(image)))
            except (UnreadableImageError, NoSignatureError) as error:
                offers.rejected[position] = error
                offers.warnings.append(Caution.of(Concern.UNUSABLE, f"{label} was not used: {error}"))
        if not offers.usable:
            raise offers.rejected[0]
        return offers


def _measured(label: str, file: bytes) -> Offer:
    digest, pages = hashlib.sha256(file).hexdigest(), read_pages(file)
    number, page, ink = first_signed(pages)
    if number > 0 or next(pages, None) is not None:
        file = encode_png(page)  # the other pages may be other people's, and would outlive their erasure
    query = Query(ink)
    return Offer(label, file, digest, query, query.as_specimen())
