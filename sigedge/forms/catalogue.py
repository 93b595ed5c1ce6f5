"""The layouts that a case base keeps, by name."""

import json
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import astuple
from itertools import chain, repeat
from typing import Any, NamedTuple

from sqlite_utils import Database

from sigedge.arrays import Floats, Pixels
from sigedge.errors import InvalidInputError
from sigedge.forms.layout import Area, Layout
from sigedge.imaging.decoding import ImageSource, encode_png, read_grey
from sigedge.imaging.print_maps import SeenPrint
from sigedge.imaging.tone import grey_of
from sigedge.language import _
from sigedge.store import events, log
from sigedge.store.changes import Changes
from sigedge.store.database import Store
from sigedge.text import clean_layout_name

_MOST_TRIED = 20  # layouts, against a picture that names none


class LayoutSummary(NamedTuple):
    """All of a layout but its blank."""

    areas: tuple[Area, ...]
    numbers: tuple[Area, ...]
    is_redacted: bool
    event: int  # whose file is the blank

    def __str__(self) -> str:
        return "; ".join([*map(str, self.areas), *(f"number {area}" for area in self.numbers)])


class Layouts:
    def __init__(self, store: Store, changing: Callable[[], AbstractContextManager[Changes]]) -> None:
        self._store, self._changing = store, changing
        self._loaded: dict[LayoutSummary, Layout] = {}  # getting ready to find a form takes a while

    def add(
        self,
        name: str,
        blank: ImageSource | Layout,
        areas: Sequence[Area] = (),
        *,
        numbers: Sequence[Area] = (),
        is_filled_in: bool | None = None,
        replace: bool = False,
    ) -> Layout:
        """`blank` may be a filled-in form, of which nothing legible is kept. See `Layout.of`."""
        name = clean_layout_name(name)
        layout = (
            blank
            if isinstance(blank, Layout)
            else Layout.of(blank, areas, numbers, is_filled_in=is_filled_in)
        )
        file = encode_png(layout.blank)
        said: dict[str, Any] = {
            "holders": [area.holder for area in layout.areas] if len(layout.holders) > 1 else None,
            "numbers": [astuple(area) for area in layout.numbers],
            "is_redacted": layout.is_redacted,
        }
        with self._changing() as changes:
            if not replace and name in _summaries(changes.db):
                raise InvalidInputError(_("there is already a layout named %(name)r", name=name))
            edges, said = (
                [area.edges for area in layout.areas],
                {key: each for key, each in said.items() if each},
            )
            changes.record(name, events.LayoutSet(areas=edges, **said), file)
        return layout

    def remove(self, name: str) -> None:
        name = clean_layout_name(name)
        with self._changing() as changes:
            _summary(changes.db, name)
            changes.record(name, events.LayoutRemoved())

    def areas(self) -> dict[str, tuple[Area, ...]]:
        """Of every layout, in the order of their names."""
        return {name: summary.areas for name, summary in self.summaries().items()}

    def summaries(self) -> dict[str, LayoutSummary]:
        with self._store.reading() as db:
            return _summaries(db)

    def get(self, name: str) -> Layout:
        name = clean_layout_name(name)
        with self._store.reading() as db:
            summary = _summary(db, name)
            if not (layout := self._loaded.get(summary)):
                if not (file := log.file_of(db, summary.event)):
                    raise InvalidInputError(
                        _("the blank of the layout %(name)r was damaged: add it again", name=name)
                    )
                layout = Layout(read_grey(file), summary.areas, summary.numbers, summary.is_redacted)
                current = [each for each in self._loaded.items() if each[0] in _summaries(db).values()]
                self._loaded = dict([*current[-_MOST_TRIED:], (summary, layout)])
            return layout

    def find(self, picture: Pixels, name: str | None = None) -> tuple[Layout, Floats] | None:
        """The named layout, or else the one that fits best, with its view. None is for any other paper.

        Raises NoSignatureError where a named one does not fit.
        """
        if name is not None:
            return (layout := self.get(name)), layout.find(picture)
        summaries, fits, seen = self.summaries(), [], None
        for each in sorted(summaries, key=lambda each: -summaries[each].event)[:_MOST_TRIED]:
            with suppress(InvalidInputError):  # a damaged blank must not stop the checks of other paper
                seen = seen or SeenPrint(grey_of(picture))
                if fit := (layout := self.get(each)).fit(seen):
                    fits.append((fit, layout))
        if not fits:
            return None
        fit, layout = max(fits, key=lambda each: each[0].likeness)
        return layout, fit.view

    def signature(self, page: Pixels, name: str | None = None) -> Pixels:
        """The signature alone, where the page is one of the forms. Other paper comes back as it is."""
        found = (name is not None or self.summaries()) and self.find(page, name)
        return found[0].signature(page, found[1]) if found else page


def _summary(db: Database, name: str) -> LayoutSummary:
    if summary := _summaries(db).get(name):
        return summary
    raise InvalidInputError(_("there is no layout named %(name)r", name=name))


def _summaries(db: Database) -> dict[str, LayoutSummary]:
    rows = db.execute("SELECT name, areas, holders, numbers, is_redacted, event FROM layouts ORDER BY name")
    summaries = {}
    for name, areas, holders, numbers, is_redacted, event in rows:
        # Every check reads these, so one that a sync has brought in a wrong shape must not raise.
        with suppress(InvalidInputError, TypeError, ValueError):
            whose = zip(json.loads(areas), chain(json.loads(holders), repeat(1)), strict=False)
            signed = tuple(
                Area(left, top, right, bottom, holder) for (left, top, right, bottom), holder in whose
            )
            numbered = tuple(Area(*each) for each in json.loads(numbers))
            summaries[name] = LayoutSummary(signed, numbered, bool(is_redacted), event)
    return {name: summary for name, summary in summaries.items() if summary.areas}
