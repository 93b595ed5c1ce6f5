"""The layouts that a case base keeps, by name."""

import json
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import astuple

from sqlite_utils import Database

from sigedge.errors import InvalidInputError
from sigedge.forms.layout import Area, Layout
from sigedge.imaging.decoding import ImageSource, encode_png, read_grey
from sigedge.store import events, log
from sigedge.store.changes import Changes
from sigedge.store.database import Store
from sigedge.text import clean_layout_name


class Layouts:
    def __init__(self, store: Store, changing: Callable[[], AbstractContextManager[Changes]]) -> None:
        self._store, self._changing = store, changing
        self._last: dict[tuple[str, int], Layout] = {}  # finding a blank's landmarks takes a while

    def add(self, name: str, blank: ImageSource, areas: Sequence[Area], *, replace: bool = False) -> None:
        name, file = clean_layout_name(name), encode_png(Layout.of(blank, areas).blank)
        with self._changing() as changes:
            if not replace and changes.db.table("layouts").count_where("name = ?", [name]):
                raise InvalidInputError(f"there is already a layout named {name!r}")
            edges = [astuple(area) for area in areas]
            changes.record(name, events.LayoutSet(areas=edges), file)

    def remove(self, name: str) -> None:
        name = clean_layout_name(name)
        with self._changing() as changes:
            _described(changes.db, name)
            changes.record(name, events.LayoutRemoved())

    def areas(self) -> dict[str, tuple[Area, ...]]:
        """Of every layout, in the order of their names."""
        with self._store.reading() as db:
            rows = db.execute("SELECT name, areas FROM layouts ORDER BY name")
            return {name: _areas(areas) for name, areas in rows}

    def get(self, name: str) -> Layout:
        name = clean_layout_name(name)
        with self._store.reading() as db:
            description = _described(db, name)
            if description not in self._last:
                if not (file := log.file_of(db, description[1])):
                    raise InvalidInputError(f"the blank of the layout {name!r} was damaged: add it again")
                self._last.clear()
                self._last[description] = Layout(read_grey(file), _areas(description[0]))
            return self._last[description]


def _described(db: Database, name: str) -> tuple[str, int]:
    if row := db.execute("SELECT areas, event FROM layouts WHERE name = ?", [name]).fetchone():
        return row[0], row[1]
    raise InvalidInputError(f"there is no layout named {name!r}")


def _areas(stored: str) -> tuple[Area, ...]:
    return tuple(Area(*edges) for edges in json.loads(stored))
