"""Retain new specimens: skip repeats, hold what looks like another hand, and retire the surplus."""

import hashlib
import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from sigedge.errors import InvalidInputError, NoSignatureError, SigedgeError, UnreadableImageError
from sigedge.features.extraction import RECORD, Features, extract
from sigedge.imaging.decoding import ImageSource, read_file
from sigedge.imaging.ink import read_ink
from sigedge.matching import upkeep
from sigedge.matching.case import Case
from sigedge.reasoning import checking, memory
from sigedge.results import Decision, Enrolment, Status
from sigedge.store import events, records
from sigedge.store.changes import Changes

MOST_IMAGES = 100
SIMPLEST_LINE = 3.0  # times the signature's longer side


@dataclass(frozen=True)
class Offer:
    """A usable image, measured before any transaction starts."""

    position: int
    file: bytes
    digest: str
    features: Features
    is_simple: bool


@dataclass(frozen=True)
class Offers:
    usable: list[Offer]
    rejected: dict[int, SigedgeError]
    labels: list[str]  # what warnings call each image

    @classmethod
    def of(cls, images: Iterable[ImageSource]) -> "Offers":
        """Raises the first image's error where none is usable."""
        images = list(images)
        if not 0 < len(images) <= MOST_IMAGES:
            raise InvalidInputError(f"an enrolment takes from 1 to {MOST_IMAGES} images, not {len(images)}")
        offers = cls([], {}, [_label(image, position) for position, image in enumerate(images)])
        for position, image in enumerate(images):
            try:
                file = read_file(image)
                ink = read_ink(file)
            except (UnreadableImageError, NoSignatureError) as error:
                offers.rejected[position] = error
                continue
            is_simple = ink.line_length < SIMPLEST_LINE * max(ink.pixels.shape)
            offers.usable.append(
                Offer(position, file, hashlib.sha256(file).hexdigest(), extract(ink), is_simple)
            )
        if not offers.usable:
            raise offers.rejected[0]
        return offers


def enrol(
    changes: Changes, recall: memory.Memory, person_id: str, name: str | None, offers: Offers
) -> Enrolment:
    db = changes.db
    warnings = [f"{offers.labels[at]} was not used: {error}" for at, error in offers.rejected.items()]
    person = records.find_key(db, person_id)
    if person is None:
        warnings += _first_impressions(changes, recall, offers.usable)
        person = changes.add_person(person_id, name)
    elif name and name != (known_as := records.person(db, person).name):
        if known_as:  # more likely a mistyped ID than a new name
            warnings.append(f"This ID belongs to {known_as}, and keeps that name.")
        else:
            changes.edit_person(person, name=name)

    cases = memory.cases_of(db, person)
    known = memory.features_of(cases)
    fresh = _without_repeats(offers.usable, records.digests(db, person), list(known.values()))
    warnings += [
        f"{offers.labels[offer.position]} repeats a specimen, and was not added."
        for offer in offers.usable
        if offer.position not in fresh
    ]
    statuses = _statuses(list(fresh.values()), cases)
    for offer, status in zip(fresh.values(), statuses, strict=True):
        key = events.new_key()
        changes.add_specimen(person, key, status, offer.digest, offer.file)
        known[key] = offer.features
        if status == Status.HELD:
            warnings.append(
                f"{offers.labels[offer.position]} disagrees with the other specimens, "
                "and is held until staff confirm it."
            )
    if fresh:
        _keep_up(changes, person, known)
    return Enrolment(warnings, len(fresh), statuses.count(Status.HELD), offers.rejected)


def set_status(changes: Changes, person: str, specimen: str, status: Status) -> None:
    statuses = {own.key: own.status for own in records.specimens(changes.db, person)}
    if specimen not in statuses:
        raise InvalidInputError(f"this person has no specimen {specimen!r}")
    if statuses.pop(specimen) == status:
        return
    if status == Status.RETIRED and set(statuses.values()) <= {Status.RETIRED}:
        raise InvalidInputError(
            "a person's last specimen cannot be retired: enrol another first, or erase them"
        )
    changes.set_status(person, specimen, status)
    _keep_up(changes, person, memory.features_of(memory.cases_of(changes.db, person)), spared=specimen)


def _label(image: ImageSource, position: int) -> str:
    return Path(image).name if isinstance(image, str | os.PathLike) else f"Image {position + 1}"


def _keep_up(changes: Changes, person: str, known: dict[str, Features], spared: str | None = None) -> None:
    """Rebuild a person's cases, retiring what is over the limit."""
    surplus = [
        key for case in memory.revise(changes.db, person, known) for key in upkeep.surplus(case, spared)
    ]
    for key in surplus:
        changes.set_status(person, key, Status.RETIRED)
    if surplus:
        memory.revise(changes.db, person, known)


def _first_impressions(changes: Changes, recall: memory.Memory, offers: list[Offer]) -> list[str]:
    warnings = []
    if all(offer.is_simple for offer in offers):
        warnings.append("This signature is so simple that it would be easy to imitate.")
    found = checking.identify(changes.db, recall, offers[0].features)
    if found.decision == Decision.MATCH:
        warnings.append(
            f"This signature looks like that of {found.candidates[0].person_id}, who is already enrolled."
        )
    return warnings


def _without_repeats(offers: list[Offer], digests: set[str], known: list[Features]) -> dict[int, Offer]:
    fresh = {}
    for offer in offers:
        if offer.digest not in digests and not upkeep.is_copy(offer.features, np.array(known, RECORD)):
            fresh[offer.position] = offer
            known = [*known, offer.features]
    return fresh


def _statuses(fresh: list[Offer], cases: list[Case]) -> list[Status]:
    if not fresh:
        return []
    if cases:
        active = [case.specimens for case in cases if not case.held]
        trusted = [bool(active) and upkeep.agrees(offer.features, active[0]).any() for offer in fresh]
    else:
        trusted = list(upkeep.main_hand(np.stack([offer.features for offer in fresh])))
    return [Status.ACTIVE if is_trusted else Status.HELD for is_trusted in trusted]
