"""Cut the signatures from a stack of cards that have one layout, and read their numbers."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import TypeVar

import cv2
import numpy as np

from sigedge.arrays import Floats, Pixels
from sigedge.errors import NoSignatureError
from sigedge.forms.layout import Layout
from sigedge.imaging.alignment import scaling
from sigedge.imaging.ink import Ink, find_ink
from sigedge.imaging.number_fields import FieldReading, read_codes, read_fields
from sigedge.imaging.printed_numbers import PrintedNumbers
from sigedge.imaging.tone import darkness_of, grey_of, reduced
from sigedge.reasons import Reason

Key = TypeVar("Key")

_TO_LEARN_FROM = 9
_MOST_HELD = 12  # pictures, while the blank is being learned
_READ_AT_ONCE = 40  # cards, by one run of Tesseract
_SHOWN_SIDE = 720  # pixels
_SPECKS = 0.004  # the share of an area that dirt may cover
_SLIGHT = (Reason.NO_SIGNATURE, Reason.TOO_SHORT, Reason.TOO_SMALL)


@dataclass(frozen=True)
class Cut:
    """What is written in one area. Without `ink` it is no specimen, and `fault` says why."""

    area: int  # from 1
    holder: int
    picture: Pixels
    ink: Ink | None = None
    fault: Reason | None = None


@dataclass
class CutCard:
    """An area that is empty has no cut. A page with a `fault` has none at all."""

    shown: Pixels  # the whole of it, small and grey
    cuts: list[Cut] = field(default_factory=list)
    numbers: dict[int, FieldReading] = field(default_factory=dict)  # by holder
    fields: dict[int, Pixels] = field(default_factory=dict)  # the pictures of those numbers
    fault: Reason | None = None
    is_blank: bool = False  # as the back of a card is


def read_cards(layout: Layout, pages: Iterable[tuple[Key, Pixels]]) -> Iterator[tuple[Key, CutCard]]:
    """In their order. Where the layout was made from a filled-in card, the first cards show its blank."""
    batch: list[tuple[Key, CutCard]] = []
    for key, picture, learned, view in _found(layout, iter(pages)):
        batch.append((key, _cut(learned, picture, view)))
        if len(batch) == _READ_AT_ONCE:
            yield from _with_numbers(batch)
            batch = []
    yield from _with_numbers(batch)


def _found(
    layout: Layout, pages: Iterator[tuple[Key, Pixels]]
) -> Iterator[tuple[Key, Pixels, Layout, Floats | Reason | None]]:
    first: list[tuple[Key, Pixels, Floats | Reason | None]] = []
    cards: list[tuple[Pixels, Floats]] = []
    for key, picture in pages if layout.is_redacted else ():
        view = _view(layout, picture)
        is_held = isinstance(view, np.ndarray) or (view is not None and len(first) - len(cards) < _MOST_HELD)
        first.append((key, picture if is_held else _small(picture), view))
        cards += [(picture, view)] if isinstance(view, np.ndarray) else []
        if len(cards) == _TO_LEARN_FROM or len(first) == _READ_AT_ONCE:
            break
    layout, cards = layout.learned_from(cards), []
    while first:
        key, picture, view = first.pop(0)
        is_worth_retrying = isinstance(view, Reason) and max(picture.shape) > _SHOWN_SIDE
        yield key, picture, layout, _view(layout, picture) if is_worth_retrying else view
    for key, picture in pages:
        yield key, picture, layout, _view(layout, picture)


def _view(layout: Layout, picture: Pixels) -> Floats | Reason | None:
    """Or why there is none, or None for a blank page."""
    glance = grey_of(picture[:: max(len(picture) // 400, 1), :: max(len(picture) // 400, 1)])
    if (
        min(glance.shape) > 40
        and glance.mean() > 100
        and np.mean(darkness_of(glance)[15:-15, 15:-15] > 50) < 0.0005
    ):
        return None
    try:
        return layout.find(picture)
    except NoSignatureError as advice:
        return advice.reason_code


def _cut(layout: Layout, picture: Pixels, view: Floats | Reason | None) -> CutCard:
    """Its fields are still to be read."""
    if not isinstance(view, np.ndarray):
        return CutCard(_small(picture), fault=view, is_blank=view is None)
    try:
        pictures = layout.cut(picture, view)
    except NoSignatureError as advice:
        return CutCard(_small(picture), fault=advice.reason_code)
    grey, scale = grey_of(picture), 2 * _SHOWN_SIDE / max(layout.blank.shape)
    size = [2 * round(side * scale / 2) for side in layout.blank.shape[::-1]]
    flat = cv2.warpPerspective(grey, view @ scaling(1 / scale), size, flags=cv2.WARP_INVERSE_MAP | 1)
    card = CutCard(reduced(flat, _SHOWN_SIDE), fields=layout.number_pictures(grey, view))
    for number, (area, own) in enumerate(zip(layout.areas, pictures, strict=True), 1):
        try:
            card.cuts.append(Cut(number, area.holder, own, find_ink(own)))
        except NoSignatureError as advice:
            room = cv2.contourArea(
                cv2.perspectiveTransform(layout.corners(area)[None], view).astype(np.float32)
            )
            if advice.reason_code not in _SLIGHT or np.count_nonzero(grey_of(own) < 190) > _SPECKS * room:
                card.cuts.append(Cut(number, area.holder, own, fault=advice.reason_code))
    if not layout.numbers and (coded := read_codes(PrintedNumbers(grey).codes)):
        card.numbers[1] = coded
    return card


def _with_numbers(batch: list[tuple[Key, CutCard]]) -> Iterator[tuple[Key, CutCard]]:
    readings = iter(read_fields([picture for _, card in batch for picture in card.fields.values()]))
    for key, card in batch:
        card.numbers.update(zip(card.fields, readings, strict=False))
        yield key, card


def _small(picture: Pixels) -> Pixels:
    return reduced(grey_of(picture), _SHOWN_SIDE)
