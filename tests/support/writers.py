"""Synthetic people, and pictures that the matcher decides on."""

from functools import cache

import cv2

from sigedge import CaseBase
from sigedge.imaging.decoding import encode_png
from sigedge.synthetic import Writer, in_old_hand


@cache
def picture(writer: int, number: int) -> bytes:
    return encode_png(
        cv2.resize(Writer(writer).sign(number), None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    )


def name_of(writer: int) -> str:
    return f"Synthetic writer #{writer}#"


def writer_named(name: str | None) -> int:
    return int((name or "").split("#")[1])


def writers_on(base: CaseBase) -> set[int]:
    return {writer_named(person.name) for person in base.people()}


def first_decided(base, pictures, *decisions, person_id=None):
    for picture in pictures:
        found = base.identify(picture)
        if found.decision in decisions and (person_id is None or found.candidates[0].person_id == person_id):
            return picture
    raise AssertionError(f"the library gave none of the pictures the decision {' or '.join(decisions)}")


@cache
def old_picture(writer: int) -> bytes:
    """As they signed years ago, with another slant: today's signatures are only like it."""
    return encode_png(in_old_hand(Writer(writer).sign(0)))
